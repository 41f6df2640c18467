"""What a hindcast's forecasters fitted: patterns, their eigenvalues, and diagnostics."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from verif.plots.geography import Ground, is_located
from verif.plots.maps import DIVERGING, colour_bar, head, map_axes, multiples, steps
from verif.plots.style import GUIDE, INK, Pen, axes, guide, legend, name_axes
from verif.plots.words import capitalised

if TYPE_CHECKING:
    from verif.hindcast import Detail

MOST_RANKS = 20
LOADING = "Correlation with the PC"


def pattern(patterns: xr.Dataset, mode: int = 1, ax: Axes | None = None, *, name: str = "") -> Axes:
    """One mode of a forecaster's ``Findings.patterns``, as correlations with its PC."""
    one = patterns.sel(mode=mode)
    title = f"{name} {_mode_words(one)}".strip()
    if not is_located(one):
        ax, loadings = axes(ax), one["loadings"].values.ravel()
        ax.bar(np.arange(loadings.size) + 1, loadings, color=GUIDE)
        ax.xaxis.set_major_locator(MaxNLocator(7, integer=True))
        return name_axes(ax, title, "Series", LOADING)
    ground = Ground.of(patterns["loadings"])
    ax = map_axes(ax, ground)
    _loadings([ax], ground, patterns.sel(mode=[mode]))
    ground.frame(ax)
    return name_axes(ax, title)


def pattern_maps(patterns: xr.Dataset, *, name: str = "") -> Figure:
    """All the modes, as small multiples."""
    ground = Ground.of(patterns["loadings"])
    names = [_mode_words(patterns.sel(mode=mode)) for mode in patterns["mode"].values]
    figure, grid = multiples(ground, names)
    head(figure, f"Patterns of {name}" if name else "Patterns")
    _loadings(grid, ground, patterns)
    return figure


def scree(patterns: xr.Dataset, ax: Axes | None = None, *, name: str = "") -> Axes:
    """The eigenvalues with their sampling errors (North et al. 1982). Those kept are filled."""
    ax, kept = axes(ax), patterns.sizes["mode"]
    shown = patterns.isel(rank=slice(max(MOST_RANKS, kept + 3)))
    rank, share, error = (
        shown["rank"].values,
        *(100 * shown[k].values for k in ("spectrum", "error")),
    )
    ax.vlines(rank, share - error, share + error, color=INK, linewidth=1)
    ax.plot(rank, share, "o", color=INK, markerfacecolor="white", markersize=4)
    ax.plot(rank[:kept], share[:kept], "o", color=INK, markersize=4, label="kept")
    ax.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    ax.set(xlim=(0.5, rank[-1] + 0.5), ylim=(0, None))
    return name_axes(ax, f"Scree of {name}" if name else "Scree", "Mode", "Share of variance (%)")


def detail(detail: Detail, ax: Axes | None = None) -> Axes:
    """A forecaster's diagnostic: its later columns against its first."""
    ax = axes(ax)
    (across, x), *columns = detail.columns.items()
    keys = []
    for position, (name, y) in enumerate(columns):
        dashes = ("-", "--")[position % 2] if detail.show == "line" else ""
        # In greys, since colours stand for forecasters.
        style = Pen(position).marked(color=(INK, GUIDE)[position % 2], gid=None, linestyle=dashes)
        style.update(markersize=3, linewidth=1)
        keys += ax.plot(np.asarray(x), np.asarray(y), label=name, **style)
    if detail.show == "qq":
        ends = [np.nanmin(x), np.nanmax(x)]
        guide(ax, ends, ends, "normal")
    legend(ax, keys if len(keys) > 1 else [])
    up = capitalised(", ".join(name for name, _ in columns))
    return name_axes(ax, detail.title, capitalised(across), up)


def _mode_words(one: xr.Dataset) -> str:
    stability = float(one["stability"])
    found = f" ({stability:.2f})" * bool(np.isfinite(stability))
    return f"PC{int(one['mode'])}: {float(one['explained']):.0%}{found}"


def _loadings(grid: list[Axes], ground: Ground, patterns: xr.Dataset) -> None:
    scale, loadings = steps("PuOr_r", DIVERGING), patterns["loadings"]
    for ax, one in zip(grid, loadings.transpose("mode", ...), strict=True):
        painted = ground.paint(ax, ground.values(one), **scale)
    colour_bar(grid[0], painted, LOADING, 0)
