"""Weighted sums by cell, and the totals that are made of them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from verif.kinds.forecast import Array
from verif.totals import adding
from verif.totals.adding import COUNT, VALUES, WEIGHT, add_bins, add_terms
from verif.totals.cells import Cells
from verif.totals.gaps import Counted
from verif.totals.total import Formulas, Frame, Gap, Replicates, Statistic, leave_out


@dataclass
class Sums:
    """A row for each of the cells from ``first`` on: the weight, the count, and then the values."""

    first: int = 0
    rows: Array = field(default_factory=lambda: np.zeros((0, VALUES)))
    shapes: tuple[tuple[int, ...], ...] = ()
    """Of each statistic's values for one case."""

    def reach(self, first: int, last: int, columns: int) -> None:
        """Make room for the cells ``first`` to ``last``. A chunk of time touches few blocks."""
        if len(self.rows):
            first, last = min(first, self.first), max(last, self.first + len(self.rows) - 1)
        if self.rows.shape != (last - first + 1, columns):
            rows = np.zeros((last - first + 1, columns))
            if len(self.rows):
                rows[self.first - first :][: len(self.rows)] = self.rows
            self.first, self.rows = first, rows

    def of(self, cells: Cells, columns: int) -> Array:
        """The rows from a window's first cell on."""
        self.reach(cells.first, cells.first + cells.span - 1, columns)
        return self.rows[cells.first - self.first :]

    def by_block(self, frame: Frame) -> Array:
        """As (block, group, column)."""
        self.reach(0, frame.blocks * frame.groups - 1, self.rows.shape[1])
        return self.rows.reshape(frame.blocks, frame.groups, -1)


class _Summed(ABC):
    def start(self) -> Sums:
        return Sums()

    def merge(self, parts: Sequence[Sums], frame: Frame) -> Sums:
        merged = Sums(shapes=parts[0].shapes)
        first, stop = min(p.first for p in parts), max(p.first + len(p.rows) for p in parts)
        merged.reach(first, stop - 1, parts[0].rows.shape[1])
        for part in parts:
            merged.rows[part.first - first :][: len(part.rows)] += part.rows
        return merged

    def evaluate(self, sums: Sums, formulas: Formulas, frame: Frame) -> list[Replicates]:
        blocks = sums.by_block(frame)
        totals = leave_out(blocks)
        arguments = self.arguments(totals, sums)
        weights, counts = blocks[..., WEIGHT].copy(), totals[0, :, COUNT].copy()
        return [Replicates(formula(*arguments), weights, counts) for formula in formulas]

    def arguments(self, totals: Array, sums: Sums) -> list[Array]:
        """What the formulas get."""
        return [totals[..., VALUES:]]

    def bytes_per_group(self, frame: Frame) -> int:
        return 8 * frame.blocks * (VALUES + self.columns(frame))

    @abstractmethod
    def columns(self, frame: Frame) -> int:
        """Roughly how many values a row has."""


@dataclass(frozen=True)
class Means(_Summed):
    """The means of some statistics, over the cases that have them all.

    A statistic may give rows of values; the formula then gets those on its last axis.
    """

    statistics: tuple[Statistic, ...]

    def add(self, sums: Sums, case: Any, cells: Cells, weights: Counted, frame: Frame) -> None:
        lone = self.statistics[0](case) if len(self.statistics) == 1 else None
        if isinstance(lone, Gap):
            sums.shapes = ((),)
            rows = sums.of(cells, VALUES + 1)
            add_terms(cells, weights.beside(*lone[:2]), *lone, None, rows, VALUES)
            return
        arrays = [case.compute(statistic, lone) for statistic in self.statistics]
        columns = [row for array in arrays for row in array.reshape(-1, weights.size)]
        if len(columns) > 1:
            for column in columns:
                weights = weights.without_gaps(column)
        sums.shapes = tuple(array.shape[:-1] for array in arrays)
        rows = sums.of(cells, VALUES + len(columns))
        for position, column in enumerate(columns, VALUES):
            add_terms(cells, weights.unequal, column, column, adding.PLAIN, None, rows, position)

    def arguments(self, totals: Array, sums: Sums) -> list[Array]:
        arguments, first = [], VALUES
        for shape in sums.shapes:
            own, weight = (slice(first, first + shape[0]), [WEIGHT]) if shape else (first, WEIGHT)
            arguments.append(totals[..., own] / totals[..., weight])
            first += shape[0] if shape else 1
        return arguments

    def columns(self, frame: Frame) -> int:
        return len(self.statistics)


@dataclass(frozen=True)
class Products(_Summed):
    """The means of a and b, and of aa, bb and ab: one statistic gives both, and an origin."""

    pair: Callable[[Any], tuple[Array, Array, float]]

    def add(self, sums: Sums, case: Any, cells: Cells, weights: Counted, frame: Frame) -> None:
        a, b, origin = self.pair(case)
        rows = sums.of(cells, VALUES + 5)
        add_terms(cells, weights.beside(a, b), a, b, adding.PRODUCTS, origin, rows, VALUES)

    def arguments(self, totals: Array, sums: Sums) -> list[Array]:
        return [totals[..., VALUES + i] / totals[..., WEIGHT] for i in range(5)]

    def columns(self, frame: Frame) -> int:
        return 5


@dataclass(frozen=True)
class Contingency(_Summed):
    """The weight of correct rejections, misses, false alarms and hits, on the last axis."""

    def add(self, sums: Sums, case: Any, cells: Cells, weights: Counted, frame: Frame) -> None:
        rows, pair = sums.of(cells, VALUES + 4), (case.warning, case.outcome)
        add_terms(cells, weights.unequal, *pair, adding.TABLE, 0.0, rows, VALUES)

    def columns(self, frame: Frame) -> int:
        return 4


class Bins(NamedTuple):
    """Where each case falls among ``size`` bins. NaN leaves it out."""

    size: int
    first: Array
    """One bin for each case, or rows of them."""
    ties: Array | None = None
    """How many of the following bins share the case equally with the first."""
    share: Array | None = None
    """How much of the case each row stands for."""


@dataclass(frozen=True)
class Histogram(_Summed):
    """The weight in each bin, which the formula gets on its last axis."""

    statistic: Callable[[Any], Bins]
    typical_size: int | None = None
    """For planning memory. The default is a bin for each rank."""

    def add(self, sums: Sums, case: Any, cells: Cells, weights: Counted, frame: Frame) -> None:
        size, first, ties, share = self.statistic(case)
        first, ties, share = (
            np.asarray([] if part is None else part, dtype).reshape(-1, weights.size)
            for part, dtype in [(first, np.float32), (ties, np.float32), (share, float)]
        )
        add_bins(cells, weights.each, first, ties, share, sums.of(cells, VALUES + size))

    def columns(self, frame: Frame) -> int:
        return self.typical_size or frame.members + 1
