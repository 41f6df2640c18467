"""Reduces a block of ensemble to a few numbers a case, in one reading of the members.

Each step works on all the lanes of a tile at once, the sort included.
"""

from collections.abc import Collection
from typing import Any

import numpy as np

from verif.kinds.forecast import Array
from verif.totals.compiled import kernel, step
from verif.totals.lanes import LANES, load, spread, store, where
from verif.totals.sorting import network_for, sort
from verif.totals.tiles import Source, fill, in_whole_lanes, source_of, tile_for

PARTS = {"moments": 2, "distances": 2, "ranks": 2}
"""What can be asked for besides ``shares``: the mean and the variance; the mean distance to the
observation and between two members; the members below the observation and those equal to it."""

LARGEST_NETWORK = 2500  # Past this, NumPy's sort is quicker.


def summarise(
    members: Array, observed: Array, levels: Array, parts: Collection[str]
) -> dict[str, Array]:
    """The ``size`` of each case's ensemble (NaN if it is empty), and the parts asked for.

    ``members`` has them on its last axis, in float32 or float64. ``shares`` are the fractions at
    or below each row of ``levels``, which has one column, or one for each case.
    """
    size = members.shape[-1]
    network = network_for(size if "distances" in parts and size <= LARGEST_NETWORK else 0)
    if "distances" in parts and size > LARGEST_NETWORK:
        members = np.array(members, order="C")
        members.sort()
        if np.isneginf(members[..., 0]).any():  # Missing members must all come last.
            members = np.sort(np.where(np.isneginf(members), np.nan, members))
    source, padded = source_of(members), in_whole_lanes(observed)
    levels = levels if "shares" in parts else levels[:0]
    if levels.shape[1] == 1:
        levels = levels.repeat(LANES, 1)
    rows = {part: count * (part in parts) for part, count in PARTS.items()}
    rows |= {"size": 1, "shares": len(levels)}
    found = {part: np.empty((count, padded.size)) for part, count in rows.items()}
    bounds = in_whole_lanes(levels, members.dtype)
    # Missing members become infinite, and must stay above every level.
    np.minimum(bounds, np.finfo(members.dtype).max, out=bounds)
    _summarise(source, padded, bounds, network, *found.values())
    asked = {part: found[part][:, : observed.size] for part in parts}
    return asked | {"size": found["size"][0, : observed.size]}


@kernel
def _summarise(
    source: Source,
    observed: Array,
    levels: Array,
    network: Array,
    moments: Array,
    distances: Array,
    ranks: Array,
    size: Array,
    shares: Array,
) -> None:
    tile, end, second = tile_for(source), source.members * LANES, observed.size
    for first in range(0, source.cases, LANES):
        fill(tile, source, first)
        present = _mark_gaps(tile, end)
        store(size, first, present)
        if moments.size:
            mean, variance = _moments(tile, end, present)
            store(moments, first, mean)
            store(moments, second + first, variance)
        for row in range(len(levels)):
            level = load(levels, row * levels.shape[1] + (first if levels.shape[1] > LANES else 0))
            store(shares, row * second + first, _at_or_below(tile, end, level) / present)
        if ranks.size:
            # In the members' precision, or a float32 0.7 would never tie.
            for lane in range(LANES):
                tile[end + lane] = observed[first + lane]
            below, tied = _ranks(tile, end, load(tile, end))
            store(ranks, first, below)
            store(ranks, second + first, tied)
        if distances.size:
            sort(tile, end, network)
            to_observed, between = _distances(tile, end, load(observed, first), present)
            store(distances, first, to_observed)
            store(distances, second + first, between)


@step
def _mark_gaps(tile: Array, end: int) -> Any:
    """Count the members, and turn missing ones into infinity, which sorts last."""
    count = spread(tile.dtype.type(0))
    for row in range(0, end, LANES):
        member = load(tile, row)
        there = abs(member) < np.inf
        store(tile, row, where(there, member, np.inf))
        count = where(there, count + 1, count)
    return where(count > 0, count, spread(np.nan))


@step
def _moments(tile: Array, end: int, present: Any) -> tuple[Any, Any]:
    # Departures from one of the members lose no digits, and are exactly 0 if all are equal.
    lowest = load(tile, 0)
    for row in range(LANES, end, LANES):
        member = load(tile, row)
        lowest = where(member < lowest, member, lowest)
    total = squares = spread(0.0)
    origin = lowest + total
    for row in range(0, end, LANES):
        member = load(tile, row)
        departure = where(member < np.inf, member - origin, 0)
        total += departure
        squares += departure * departure
    shift = total / present
    return origin + shift, (squares - shift * total) / (present - 1)


@step
def _at_or_below(tile: Array, end: int, level: Any) -> Any:
    count = spread(tile.dtype.type(0))
    for row in range(0, end, LANES):
        count = where(load(tile, row) <= level, count + 1, count)
    return count


@step
def _ranks(tile: Array, end: int, observed: Any) -> tuple[Any, Any]:
    below = reached = spread(tile.dtype.type(0))
    for row in range(0, end, LANES):
        member = load(tile, row)
        below = where(member < observed, below + 1, below)
        reached = where(member <= observed, reached + 1, reached)
    return below, reached - below


@step
def _distances(tile: Array, end: int, observed: Any, present: Any) -> tuple[Any, Any]:
    # Among sorted members, the sum of all distances is a weighted sum of the members themselves.
    distance = between = spread(0.0)
    weight = 1 - present
    for row in range(0, end, LANES):
        member = load(tile, row)
        error = where(member < np.inf, member - observed, 0)
        distance += abs(error)
        between += weight * error
        weight += 2
    return distance / present, where(
        present > 1, 2 * between / (present * (present - 1)), 0 * present
    )
