"""Totals are kept by cell: a group within a block of time."""

from collections.abc import Sequence
from functools import reduce
from math import prod
from typing import NamedTuple, Self

import numpy as np

from verif.kinds.forecast import Array
from verif.totals.clock import Clock
from verif.totals.compiled import kernel
from verif.totals.groups import Groups, factorised
from verif.totals.layout import Layout, Window, extent, within

BLOCKS = 8


class Cells(NamedTuple):
    """The cell of each case in a window.

    ``first + codes[i]`` holds for the i-th run of cases, and the whole pattern then repeats.
    """

    codes: Array
    run: int
    repeats: int
    first: int
    span: int
    """The number of cells from the first to the last."""

    @classmethod
    def of(cls, terms: Sequence[Array], window: Window) -> Self:
        """From aligned arrays that add up to each case's cell."""
        shape = extent(window)
        if not terms:
            return cls(np.zeros(1, np.int64), prod(shape), 1, 0, 1)
        codes = reduce(np.add, (_simplest(within(term, window)) for term in terms))
        varying = [axis for axis, size in enumerate(codes.shape) if size > 1] or [0]
        low, high = varying[0], varying[-1] + 1
        pattern = np.empty(codes.shape[:low] + shape[low:high] + codes.shape[high:], np.int64)
        pattern[...] = codes
        return cls.numbered(pattern.ravel(), prod(shape[high:]), prod(shape[:low]))

    @classmethod
    def numbered(cls, cells: Array, run: int = 1, repeats: int = 1) -> Self:
        """From the numbers of the cells, which are overwritten."""
        return cls(cells, run, repeats, *_rebased(cells))

    @property
    def each(self) -> Array:
        """The cell of every case."""
        cells = np.empty((self.repeats, self.codes.size, self.run), np.int64)
        cells[...] = (self.first + self.codes)[:, None]
        return cells.ravel()


def _simplest(term: Array) -> Array:
    """One value, if all are the same, as the blocks of time mostly are."""
    same = term.flat[0] == term.flat[-1] and term.min() == term.max()
    return term[(slice(1),) * term.ndim] if same else term


@kernel
def _rebased(cells: Array) -> tuple[int, int]:
    low, high = cells[0], cells[0]
    for i in range(cells.size):
        low, high = min(low, cells[i]), max(high, cells[i])
    for i in range(cells.size):
        cells[i] -= low
    return low, high - low + 1


def time_blocks(layout: Layout, groups: Groups, seen: Array | None) -> Array | None:
    """Cut each group's times into contiguous blocks; of whole years, where there are enough.

    ``seen`` is aligned, and true at the times that have a case, if that is known yet. A group with
    fewer separate days or starts than blocks gets a single block. No blocks at all mean that the
    cases have no order in time.
    """
    scales = _time_scales(layout)
    if not scales:
        return None
    seen = layout.matched if seen is None else seen
    timed = [layout.dims.index(dim) for dim in layout.time_dims]
    terms = [t for t in groups.terms() if t.size == prod(t.shape[axis] for axis in timed)]
    arrays = np.broadcast_arrays(sum(terms), seen, *scales.values())
    group, seen, *values = (array.ravel() for array in arrays)
    group = factorised(group)[0]
    blocks, enough = np.zeros(group.size, np.int64), np.ones(group.size, bool)
    for name, value in zip(scales, values, strict=True):
        rank, count = _ranks(group, value, seen)
        if name == "start":
            enough = count >= BLOCKS
        else:
            blocks = np.where(count >= BLOCKS, rank * BLOCKS // count.clip(1), blocks)
    return (blocks * enough).reshape(arrays[0].shape)


def _time_scales(layout: Layout) -> dict[str, Array]:
    """Aligned numbers that order the cases in time, from fine to coarse."""
    names = [name for name in ("time", "start") if name in layout.coords]
    if not names:
        ordered = [dim for dim in layout.time_dims if dim != "lead"]
        return {"order": Groups.of(layout, ordered[:1]).keys[0].codes} if ordered else {}
    times = layout.coordinate(names[0])
    clock = Clock.of(times)
    scales = {"order": times} if clock is None else {"day": clock.date, "year": clock.year}
    return scales | ({"start": layout.coordinate("start")} if "start" in names else {})


def _ranks(group: Array, values: Array, seen: Array) -> tuple[Array, Array]:
    """Each value's place among the distinct ones seen in its group, and their number."""
    codes, labels = factorised(values)
    which, keys = factorised(group * labels.size + codes)
    counted = np.bincount(which, seen) > 0
    count = np.bincount(keys // labels.size, counted).astype(np.int64)
    rank = (np.cumsum(counted) - 1)[which] - (np.cumsum(count) - count)[group]
    return rank.clip(0), count[group]
