"""The kernels that add a window's cases to rows of sums, a row for each cell."""

from typing import Any

import numpy as np

from verif.kinds.forecast import Array
from verif.totals.cells import Cells
from verif.totals.compiled import kernel, summing_kernel, summing_step

WEIGHT, COUNT, VALUES = 0, 1, 2
"""The columns of a row."""
PLAIN, SIGNED, ABSOLUTE, SQUARED = range(4)
"""What is summed: a, or a form of a - b."""
PRODUCTS, TABLE = range(4, 6)
"""Or, in several columns: a, b, aa, bb and ab; or the four ways in which each is 0 or 1."""
STRETCH = 512

Index = Any
"""Unsigned, since numba would otherwise allow for negative ones, and could not vectorise."""


@summing_kernel
def add_terms(
    cells: Cells,
    weights: Array | None,
    a: Array,
    b: Array,
    form: int,
    origin: float | None,
    rows: Array,
    column: int,
) -> None:
    """Add terms from ``column`` on, and with the first column, the weights and the counts.

    Cases are first added side by side in a short stretch, which vectorises whether a cell's cases
    follow one another, as a pooled score's do, or recur, as a map's do. ``origin`` is what
    products are measured from, and is None for the forms that have one column.
    """
    codes, run = cells.codes, cells.run
    columns = VALUES + (1 if origin is None else 5 if form == PRODUCTS else 4)
    stretch, together = np.empty(columns * STRETCH), max(STRETCH // run, 1)
    for position in range(0, codes.size, together):
        runs = min(together, codes.size - position)
        width = min(run, STRETCH)
        for own in range(columns):
            stretch[own * STRETCH : own * STRETCH + runs * width] = 0
        for repeat in range(cells.repeats):
            first = (repeat * codes.size + position) * run
            for done in range(0, runs * run, STRETCH):
                at, size = np.uint64(first + done), np.uint64(min(STRETCH, runs * run - done))
                if origin is None:
                    _add_one(stretch, at, size, weights, a, b, form)
                else:
                    _add_several(stretch, at, size, weights, a, b, form, origin)
        for each in range(runs):
            row = np.uint64(codes[np.uint64(position + each)])
            if column == VALUES:
                count = _total(stretch, COUNT, each, width)
                rows[row, COUNT] += count
                rows[row, WEIGHT] += (
                    count if weights is None else _total(stretch, WEIGHT, each, width)
                )
            for own in range(columns - VALUES):
                rows[row, np.uint64(column + own)] += _total(stretch, VALUES + own, each, width)


@summing_step
def _total(stretch: Array, column: int, run: int, width: int) -> float:
    first = np.uint64(column * STRETCH + run * width)
    if width == 1:
        return stretch[first]
    total = 0.0
    for i in range(np.uint64(width)):
        total += stretch[first + i]
    return total


@summing_step
def _add_one(
    stretch: Array, first: Index, size: Index, weights: Array | None, a: Array, b: Array, form: int
) -> None:
    for i in range(size):
        x = np.float64(a[first + i])
        there = x == x
        if form != PLAIN:
            x -= b[first + i]
            there = abs(x) < np.inf
            x = x if form == SIGNED else abs(x) if form == ABSOLUTE else x * x
        w = _weight(stretch, i, weights, first + i, there)
        _add(stretch, i, VALUES, w * x if w > 0 else 0.0)


@summing_step
def _add_several(
    stretch: Array,
    first: Index,
    size: Index,
    weights: Array | None,
    a: Array,
    b: Array,
    form: int,
    origin: float,
) -> None:
    for i in range(size):
        x, y = a[first + i] - origin, b[first + i] - origin
        w = _weight(stretch, i, weights, first + i, abs(x) + abs(y) < np.inf)
        x, y = x if w > 0 else 0.0, y if w > 0 else 0.0
        if form == PRODUCTS:
            _add(stretch, i, VALUES, w * x)
            _add(stretch, i, VALUES + 1, w * y)
            _add(stretch, i, VALUES + 2, w * x * x)
            _add(stretch, i, VALUES + 3, w * y * y)
            _add(stretch, i, VALUES + 4, w * x * y)
        else:
            _add(stretch, i, VALUES, w if x + y == 0 else 0.0)
            _add(stretch, i, VALUES + 1, w if x < y else 0.0)
            _add(stretch, i, VALUES + 2, w if x > y else 0.0)
            _add(stretch, i, VALUES + 3, w if x + y == 2 else 0.0)


@summing_step
def _weight(stretch: Array, i: Index, weights: Array | None, case: Index, there: bool) -> float:
    """Count a case and give its weight, or 0 if it is left out."""
    if weights is None:
        _add(stretch, i, COUNT, 1.0 if there else 0.0)
        return 1.0 if there else 0.0
    w: Any = weights[case]
    there &= w == w
    _add(stretch, i, COUNT, 1.0 if there else 0.0)
    _add(stretch, i, WEIGHT, w if there else 0.0)
    return w if there else 0.0


@summing_step
def _add(stretch: Array, i: Index, column: int, term: float) -> None:
    stretch[np.uint64(column * STRETCH) + i] += term


@kernel
def add_bins(
    cells: Cells, weights: Array, bins: Array, ties: Array, shares: Array, rows: Array
) -> None:
    """Add each case's weight to the column of its bin; see ``Bins``."""
    last_bin, run = rows.shape[1] - VALUES - 1, np.uint64(cells.run)
    for entry in range(len(bins)):
        first = np.uint64(0)
        for _ in range(cells.repeats):
            for code in cells.codes:
                row, weight, count = np.uint64(code), 0.0, 0.0
                for i in range(first, first + run):
                    w = weights[i] * shares[entry, i] if shares.size else weights[i]
                    tied = ties[entry, i] if ties.size else 0.0
                    if not (w == w and bins[entry, i] >= 0 and bins[entry, i] + tied <= last_bin):
                        continue
                    weight += weights[i]
                    count += 1
                    column = np.uint64(VALUES + bins[entry, i])
                    if tied == 0:
                        rows[row, column] += w
                    else:
                        for step in range(np.uint64(tied + 1)):
                            rows[row, column + step] += w / (tied + 1)
                if entry == 0:
                    rows[row, WEIGHT] += weight
                    rows[row, COUNT] += count
                first += run
