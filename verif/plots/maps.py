"""Maps of a score, alone or as small multiples."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import BoundaryNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from verif.plots.geography import Ground
from verif.plots.selection import Source, estimates, select, titled
from verif.plots.style import RIGHT, WIDTH, Sheet, name_axes, plain, wrapped
from verif.plots.words import label_words, shortened, value_words, with_units

MARGIN, GAP, HEAD, FOOT, TALLEST = 0.5, 0.06, 0.21, 0.85, 3.0
"""Inches: left of the maps, between them, above each, below all, and the most for one."""
WIDE = 5.2
"""Inches across a sheet of several maps."""
DIVERGING = np.array([-5, -4, -3, -2, -1, -0.2, 0.2, 1, 2, 3, 4, 5]) / 5
REACHES = np.array([1, 1.5, 2, 2.5, 5, 7.5, 10])


def score_map(result: Source, score: str | None = None, ax: Axes | None = None, **at: Any) -> Axes:
    """A score at each place, with a dot where it is significant. The scale suits every choice."""
    atlas = Atlas(estimates(result, score))
    data, ax = select(atlas.data, at), map_axes(ax, atlas.ground)
    atlas.colour_bar(ax, atlas.paint(ax, data))
    atlas.ground.frame(ax)
    return name_axes(ax, _heading(data))


def score_maps(
    result: Source, score: str | None = None, *, across: Hashable = "season", **at: Any
) -> Figure:
    """A small map for each label ``across``, such as each season or forecaster, on one scale."""
    return Atlas(estimates(result, score), across).draw(**at)


@dataclass
class Atlas:
    """All the maps of one score, on one scale.

    Making axes takes longer than painting them, so each figure is painted over by the next.
    """

    data: xr.Dataset
    across: Hashable = None
    _sheet: tuple[list[str], Figure, list[Axes]] | None = None

    @cached_property
    def ground(self) -> Ground:
        """Where the score has any value."""
        return Ground.of(self.data["value"])

    @cached_property
    def scale(self) -> dict[str, Any]:
        """Keywords for painting."""
        return colours(self.data)

    def draw(self, **at: Any) -> Figure:
        """The maps at some labels: one for each label ``across``, if the data have any."""
        data = select(self.data, at)
        panels = self._panels(data)
        fresh = self._sheet is None or self._sheet[0] != list(panels)
        if self._sheet is None or fresh:
            self._sheet = list(panels), *multiples(self.ground, list(panels))
        _, figure, grid = self._sheet
        for ax, panel in zip(grid, panels.values(), strict=True):
            self.ground.wipe(ax)
            painted = self.paint(ax, panel)
        if fresh:
            self.colour_bar(grid[0], painted)
        head(figure, _heading(data), named=any(panels))
        return figure

    def paint(self, ax: Axes, data: xr.Dataset) -> ScalarMappable:
        """One map's values and significance."""
        self.ground.mark(ax, self.ground.values(data["significance"]) != 0)
        return self.ground.paint(ax, self.ground.values(data["value"]), **self.scale)

    def colour_bar(self, ax: Axes, painted: ScalarMappable) -> None:
        """The scale of all the maps."""
        label = with_units(self.data.attrs["title"], self.data.attrs["score_units"])
        colour_bar(ax, painted, label, self.data["value"].values)

    def _panels(self, data: xr.Dataset) -> dict[str, xr.Dataset]:
        if self.across not in data.dims:
            return {"": data}
        panels = [data.isel({self.across: k}) for k in range(data.sizes[self.across])]
        # The reference itself, among the forecasters, would be a blank map.
        null = np.inf if data.attrs["null"] is None else data.attrs["null"]
        shown = [one for one in panels if (abs(one["value"].values - null) > 1e-9).any()]
        return {label_words(self.across, one[self.across]): one for one in shown or panels[:1]}


def multiples(ground: Ground, names: Sequence[str]) -> tuple[Figure, list[Axes]]:
    """An empty map under each name. Only the lowest on the left has coordinates."""
    figure, grid = _grid(len(names), ground)
    corner = min(grid, key=lambda ax: tuple(ax.get_position(original=True).p0))
    letters = max(int(corner.bbox.width / figure.dpi * 14), 6)
    for ax, name in zip(grid, names, strict=True):
        ground.frame(ax, ticks=ax is corner)
        ax.set_title(plain(shortened(name, letters)), loc="left", y=1, pad=3, size="medium")
    return figure, grid


def head(figure: Figure, heading: str, named: bool = True) -> None:
    """Title a sheet of maps. Without names, their place is free for it."""
    across, up = figure.get_size_inches()
    y = 1 if named else 1 - (HEAD - 0.05) / up
    figure.suptitle(wrapped(heading), x=MARGIN / across, y=y, ha="left", va="bottom")


def colours(data: xr.Dataset) -> dict[str, Any]:
    """White at no skill or at the ideal value, and blue for better; else from light to dark."""
    values, null = data["value"].values, data.attrs["null"]
    values = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
    if null is None:
        name = "cividis" if data.attrs["direction"] > 0 else "cividis_r"
        return steps(name, MaxNLocator(8).tick_values(*np.quantile(values, [0.02, 0.98])))
    direction, gaps = data.attrs["direction"], values - null
    # Skill has no lower bound, and a few dreadful places must not wash out the good ones.
    size = max(np.quantile(direction * gaps, 0.997), np.median(np.abs(gaps)))
    if not direction:  # Nor must a ratio to almost no spread, as in a desert.
        most, nearly_all = np.quantile(np.abs(gaps), [0.75, 0.98])
        size = min(nearly_all, 4 * most or np.inf)
    unit = 10.0 ** math.floor(math.log10(size)) if size > 1e-9 else 0.1
    reach = unit * REACHES[np.searchsorted(REACHES, min(size / unit - 1e-9, 10))]
    name = {1: "RdBu", -1: "RdBu_r", 0: "PuOr_r"}[direction]
    return steps(name, null + reach * DIVERGING)


def steps(name: str, edges: Any) -> dict[str, Any]:
    """Keywords that colour each interval between edges alike."""
    return {"cmap": colormaps[name], "norm": BoundaryNorm(edges, 256, extend="both")}


def map_axes(ax: Axes | None, ground: Ground) -> Axes:
    """The caller's axes, or new ones of the map's shape."""
    return _grid(1, ground)[1][0] if ax is None else ax


def colour_bar(ax: Axes, painted: ScalarMappable, label: str, values: Any) -> None:
    """The scale, below the map. It ends in a point where some of the values lie beyond it."""
    figure: Any = ax.figure
    place = {"ax": ax}
    if isinstance(figure, Sheet):
        place = {"cax": figure.place(MARGIN, 0.42, figure.get_figwidth() - MARGIN - RIGHT, 0.1)}
    edges = np.asarray(painted.norm.boundaries)  # type: ignore[attr-defined]
    beyond = np.any(values < edges[0]) + 2 * np.any(values > edges[-1])
    extend = ("neither", "min", "max", "both")[beyond]
    bar = figure.colorbar(
        painted, orientation="horizontal", spacing="proportional", extend=extend, **place
    )
    centred = edges.size == DIVERGING.size and np.ptp(np.diff(edges)) > 1e-6 * np.ptp(edges)
    ticks = np.r_[edges[[1, 3]], edges.mean(), edges[[8, 10]]] if centred else edges[::2]
    bar.set_ticks(ticks, labels=[value_words(round(t, 12) + 0.0).replace("-", "−") for t in ticks])
    bar.minorticks_off()
    bar.set_label(wrapped(label))
    bar.outline.set_linewidth(0.5)


def _heading(data: xr.Dataset) -> str:
    chosen = "forecaster" in data.coords and "forecaster" not in data.dims
    name = f" of {shortened(data['forecaster'].item(), 40)}" if chosen else ""
    return titled(data.attrs["title"] + name, data)


def _grid(count: int, ground: Ground) -> tuple[Sheet, list[Axes]]:
    """A sheet that is not much taller than wide, and its axes."""
    across = WIDTH if count == 1 else WIDE
    room = across - MARGIN - RIGHT
    for columns in range(1, count + 1):
        rows = math.ceil(count / columns)
        width = min((room + GAP) / columns - GAP, TALLEST / ground.shape)
        pitch = width * ground.shape + HEAD
        if rows * pitch <= 1.1 * room:
            break
    sheet = Sheet((across, FOOT + rows * pitch + 0.03))
    cells = (divmod(position, columns) for position in range(count))
    grid = [
        sheet.place(MARGIN + j * (width + GAP), FOOT + (rows - 1 - i) * pitch, width, pitch - HEAD)
        for i, j in cells
    ]
    return sheet, grid
