"""The maps of an outlook."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.patches import Patch

from verif.plots.geography import Ground
from verif.plots.maps import MARGIN, colour_bar, map_axes, steps
from verif.plots.style import GUIDE, RIGHT, WIDTH, Sheet, axes, legend, name_axes, plain
from verif.plots.words import shortened

if TYPE_CHECKING:
    from verif.hindcast import Outlook

WET = ("rain", "precip", "prcp", "flow", "runoff", "moisture", "snow")
WET_UNITS = ("mm", "in", "inch", "inches", "kg")
MASK = "#5b6472"
CHANCES = np.array([20, 25, 30, 35, 40, 45, 55, 60, 65, 70, 75, 80])


def most_likely(outlook: Outlook, ax: Axes | None = None) -> Axes:
    """The most likely category, darker as its chance rises. For rain, brown is dry."""
    summary = outlook.summary
    ground, count = Ground.of(summary["normal"]), summary.sizes["category"]
    ax = map_axes(ax, ground)
    category = ground.values(summary["most_likely"])
    chance = 100 * ground.values(summary["probability"].max("category"))
    edges = np.array([100 / count, *np.arange(100 // count // 10 * 10 + 10, 100, 10)[:4], 100])
    # The lowest category, those between, and the highest.
    sides = np.select([category == 1, category == count, category > 1], [0, 2, 1], np.nan)
    ground.paint(ax, chance * 0, cmap=ListedColormap(["white"]))
    for side, (name, shades) in enumerate(_shades(summary, edges.size - 1).items()):
        scale = {"cmap": shades, "norm": BoundaryNorm(edges, shades.N, clip=True)}
        painted = ground.paint(ax, np.where(sides == side, chance, np.nan), **scale)
        if side != 1 or count > 2:
            _side_bar(ax, painted, side, edges, name)
    _finish(ax, ground, summary)
    return name_axes(ax, f"Most likely {'tercile' if count == 3 else 'category'}, and its chance")


def above_median(outlook: Outlook, ax: Axes | None = None) -> Axes:
    """The chance of exceeding the median."""
    summary = outlook.summary
    ground = Ground.of(summary["normal"])
    ax, scale = map_axes(ax, ground), steps(palette(summary), CHANCES)
    chance = 100 * ground.values(summary["above_median"])
    colour_bar(ax, ground.paint(ax, chance, **scale), "Chance (%)", chance)
    _finish(ax, ground, summary)
    return name_axes(ax, "Chance of above the median")


def chances(outlook: Outlook, ax: Axes | None = None) -> Axes:
    """The chance of each category as a bar, for places that are on no map."""
    summary = outlook.summary
    found = summary["probability"].transpose(..., "category")
    rows, count = found.values.reshape(-1, found.shape[-1]), found.shape[-1]
    ax, shades = axes(ax, 0.25 * len(rows) + 0.2), colormaps[palette(summary)]
    bars = [
        ax.barh(
            range(len(rows)),
            100 * rows[:, k],
            0.7,
            100 * rows[:, :k].sum(1),
            label=name,
            color=shades(0.2 + 0.6 * k / (count - 1)),
            edgecolor=GUIDE,
            linewidth=0.5,
        )
        for k, name in enumerate(category_titles(count))
    ]
    names = summary[found.dims[0]].values if found.ndim == 2 else [""] * len(rows)
    ax.set_yticks(range(len(rows)), [plain(shortened(str(name), 20)) for name in names])
    ax.set(xlim=(0, 100), ylim=(len(rows) - 0.5, -0.5))
    legend(
        ax,
        [
            Patch(facecolor=bar[0].get_facecolor(), edgecolor=GUIDE, label=bar.get_label())
            for bar in bars
        ],
    )
    return name_axes(ax, "Chance of each category", "Chance (%)")


def category_titles(count: int) -> list[str]:
    """From the lowest."""
    if count == 3:
        return ["Below normal", "Near normal", "Above normal"]
    return ["Lowest category", *(f"Category {k}" for k in range(2, count)), "Highest category"]


def palette(summary: xr.Dataset) -> str:
    """Brown to green for water, and blue to red for anything else."""
    attrs = summary["threshold"].attrs
    names = f"{attrs.get('long_name', '')} {attrs.get('standard_name', '')}".lower()
    unit = str(attrs.get("units", "")).replace("/", " ").partition(" ")[0]
    return "BrBG" if unit in WET_UNITS or any(word in names for word in WET) else "RdBu_r"


def _shades(summary: xr.Dataset, count: int) -> dict[str, ListedColormap]:
    depth, both = np.linspace(0.1, 0.48, count), colormaps[palette(summary)]
    names = (
        category_titles(3) if summary.sizes["category"] == 3 else ["Lowest", "Between", "Highest"]
    )
    shades = [both(0.5 - depth), colormaps["Purples"](0.1 + 1.3 * depth), both(0.5 + depth)]
    return {name: ListedColormap(own) for name, own in zip(names, shades, strict=True)}


def _side_bar(ax: Axes, painted: Any, side: int, edges: Any, name: str) -> None:
    if isinstance(ax.figure, Sheet):
        width = (WIDTH - MARGIN - RIGHT + 0.2) / 3
        strip = ax.figure.place(MARGIN + side * width, 0.42, width - 0.2, 0.1)
    else:
        strip = ax.inset_axes((0.35 * side, -0.16, 0.3, 0.035))
    bar = ax.figure.colorbar(painted, cax=strip, orientation="horizontal", ticks=edges[1:-1])
    bar.set_label(plain(f"{name} (%)"), size="small")
    bar.ax.tick_params(labelsize="small")
    bar.minorticks_off()
    bar.outline.set_linewidth(0.5)  # type: ignore[operator]


def _finish(ax: Axes, ground: Ground, summary: xr.Dataset) -> None:
    dry = ground.values(summary["too_dry"])
    if dry.any():
        ground.paint(ax, np.where(dry, 0, np.nan), cmap=ListedColormap([MASK]), label="too dry")
        mask = Patch(color=MASK, label="Dry season")
        ax.legend(handles=[mask], loc="lower left", fontsize="small", handlelength=1, borderpad=0.3)
    ground.frame(ax)
