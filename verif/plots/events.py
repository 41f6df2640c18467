"""The diagrams of one event: reliability, ROC and economic value."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from verif.kinds.forecast import Array
from verif.plots.selection import Line, Source, diagram, lines, select, titled
from verif.plots.style import GUIDE, INK, axes, guide, key, legend, name_axes

TENTHS = np.linspace(0, 1, 6)
FLOOR, STRIP = -0.36, 0.2
"""Where the sharpness histogram stands, below the diagram, and its height."""
MOST_BINS, MOST_POINTS = 13, 250
FEWEST_CASES = 5
"""A bin with fewer is a small point, off the curve."""
LOWEST_VALUE = -0.2
SQUARE = 3.3


def reliability(result: Source, ax: Axes | None = None, **at: Any) -> Axes:
    """Observed frequency against probability, with consistency bars, and sharpness below."""
    data, ax = select(diagram(result, "reliability"), at), axes(ax, SQUARE)
    drawn = list(lines(data, "frequency", ["bin"]))
    keys = [key(line.pen, line.name) for line in drawn if line.name]
    guide(ax, [0, 1], [0, 1], "perfect")
    if rates := [float(line.data["base_rate"]) for line in drawn]:
        keys += _attributes(ax, float(np.mean(rates))) if np.ptp(rates) < 0.02 else []
    for line in drawn:
        held = np.isfinite(line.data["frequency"].values)
        probability, frequency, low, high = (
            line.data[name].values[held] for name in ("probability", "frequency", "low", "high")
        )
        ax.vlines(probability, low, high, linewidth=3, alpha=0.25, **line.pen.area())
        solid = line.data["count"].values[held] >= FEWEST_CASES
        small = line.pen.marked(linestyle="", markersize=2.5)
        ax.plot(probability, frequency, label=line.name, **small)
        style = line.pen.marked(markersize=4.5 if held.sum() <= MOST_BINS else 3)
        ax.plot(probability[solid], frequency[solid], **style)
    _sharpness(ax, drawn)
    ax.set(xlim=(-0.05, 1.05), ylim=(FLOOR, 1.03), xticks=TENTHS, yticks=TENTHS)
    legend(ax, keys)
    return name_axes(ax, titled("Reliability", data), "Forecast probability", "Observed frequency")


def corp(result: Source, ax: Axes | None = None, **at: Any) -> Axes:
    """The isotonic reliability curve, which needs no bins (Dimitriadis et al. 2021)."""
    data, ax = select(diagram(result, "corp"), at), axes(ax, SQUARE)
    _unit_square(ax, list(lines(data, "frequency", ["point"])), "probability", "frequency")
    title = titled("Isotonic reliability", data)
    return name_axes(ax, title, "Forecast probability", "Observed frequency")


def roc(result: Source, ax: Axes | None = None, **at: Any) -> Axes:
    """Hit rate against false alarm rate, with the area under each curve.

    A forecast of only yes or no is one point. It has no area here, since ``roc_area`` ranks a
    point forecast's values instead.
    """
    data, ax = select(diagram(result, "roc"), at), axes(ax, SQUARE)
    drawn = []
    for line in lines(data, "hit_rate", ["point"]):
        x, y = _finite(line, "false_alarm_rate", "hit_rate")
        if not x.size:
            continue
        thresholds = line.data["threshold"].values
        if np.isin(thresholds[np.isfinite(thresholds)], (0, 1)).all():
            warned = line.data.isel(point=[int((thresholds >= 1).sum()) - 1])
            name = f"{line.name} (yes or no)" if line.name else "yes or no"
            drawn.append(Line(name, line.pen, warned))
        else:
            area = f"{np.trapezoid(y, x):.2f}"
            name = f"{line.name} ({area})" if line.name else f"area {area}"
            drawn.append(line._replace(name=name))
    _unit_square(ax, drawn, "false_alarm_rate", "hit_rate")
    return name_axes(ax, titled("ROC", data), "False alarm rate", "Hit rate")


def value(result: Source, ax: Axes | None = None, **at: Any) -> Axes:
    """Economic value against the cost/loss ratio: at face value, and dashed, the potential."""
    data, ax = select(diagram(result, "value"), at), axes(ax, SQUARE)
    drawn, ratios = list(lines(data, "face", ["cost_loss"])), data["cost_loss"].values
    for line in drawn:
        face = line.pen.marked(markevery=max(ratios.size // 8, 1), markersize=3.5)
        ax.plot(ratios, line.data["face"].values, label=line.name, **face)
        faint = line.pen.line(linestyle=(0, (3, 2)), linewidth=0.8)
        ax.plot(ratios, line.data["potential"].values, **faint)
    guide(ax, [0, 1], [0, 0], "no value")
    top = max(np.nanmax(np.append(data["potential"].values, 0)) * 1.1, 0.1)
    ax.set(xlim=(0, 1), ylim=(LOWEST_VALUE * top, top), xticks=TENTHS)
    potential = ax.plot([], [], color=INK, linestyle=(0, (3, 2)), linewidth=0.8, label="potential")
    legend(ax, [*(key(line.pen, line.name or "face value") for line in drawn), *potential])
    title = titled(data.attrs.get("title", "Economic value"), data)
    return name_axes(ax, title, "Cost/loss ratio", "Value (1 for a perfect forecast)")


def _attributes(ax: Axes, rate: float) -> list[Any]:
    """Points in the shaded region add to the Brier skill (Hsu and Murphy 1986)."""
    x = [0, rate, rate, 1]
    no_skill = [(each + rate) / 2 for each in x]
    ax.fill_between(x, no_skill, [0, 0, 1, 1], color="#f1f3f5", linewidth=0, zorder=0)
    return [
        guide(ax, [0, 1], [rate / 2, (1 + rate) / 2], "no skill", "--"),
        guide(ax, [0, 1], [rate, rate], "base rate", ":"),
    ]


def _sharpness(ax: Axes, drawn: Sequence[Line]) -> None:
    """The share of the forecasts nearest to each tenth."""
    shares = [
        np.bincount(np.floor(10 * p + 0.5 + 1e-9).astype(int), share, 11)
        for p, share in (_finite(line, "probability", "share") for line in drawn)
    ]
    # A forecast that never changes would flatten all the others.
    peaks, width = [share.max() for share in shares], 0.08 / max(len(drawn), 1)
    tallest = max((peak for peak in peaks if peak < 0.999), default=1)
    for order, (line, share) in enumerate(zip(drawn, shares, strict=True)):
        lefts = np.arange(11) / 10 - 0.04 + order * width
        edges = np.column_stack([lefts, lefts + width]).ravel()
        heights = np.column_stack([np.fmin(share / tallest, 1) * STRIP, 0 * share]).ravel()[:-1]
        ax.stairs(FLOOR + heights, edges, baseline=FLOOR, fill=True, **line.pen.area())
    ax.axhline(-0.04, color=GUIDE, linewidth=0.5)
    more = " or more" * int(max(peaks, default=0) > tallest + 1e-9)
    note = f"Share of forecasts; a full bar is {tallest:.0%}{more}"
    ax.text(-0.03, -0.07, note, color=GUIDE, size="small", va="top")


def _unit_square(ax: Axes, drawn: Sequence[Line], across: str, up: str) -> None:
    guide(ax, [0, 1], [0, 1], "diagonal")
    for line in drawn:
        x, y = _finite(line, across, up)
        if x.size > MOST_POINTS:  # Both rise, so their sum measures the way along the curve.
            kept = np.unique(np.searchsorted(x + y, np.linspace(0, x[-1] + y[-1], MOST_POINTS)))
            kept = np.union1d(kept, np.flatnonzero(np.diff(x + y) > 0.01))
            x, y = x[kept], y[kept]
        style = line.pen.marked(markevery=0.12 if x.size > 30 else None)
        style["markersize"] = 7 if x.size == 1 else 3.5
        ax.plot(x, y, label=line.name, **style)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xticks=TENTHS, yticks=TENTHS)
    legend(ax, [key(line.pen, line.name) for line in drawn if line.name])


def _finite(line: Line, across: str, up: str) -> tuple[Array, Array]:
    x, y = line.data[across].values, line.data[up].values
    held = np.isfinite(x + y)
    return x[held], y[held]
