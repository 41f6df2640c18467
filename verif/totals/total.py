"""What every kind of total has in common."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from verif.kinds.forecast import Array
from verif.totals.adding import ABSOLUTE, SIGNED
from verif.totals.cells import Cells
from verif.totals.compiled import kernel
from verif.totals.gaps import Counted


class Gap(NamedTuple):
    """A statistic that is a difference, which can then be summed without being stored."""

    first: Array
    second: Array
    form: int
    """SIGNED, ABSOLUTE or SQUARED."""

    @property
    def values(self) -> Array:
        """For each case."""
        gap = np.subtract(self.first, self.second, dtype=float)
        return gap if self.form == SIGNED else np.abs(gap) if self.form == ABSOLUTE else gap**2


Statistic = Callable[[Any], Array | Gap]
"""A function from a window's cases to a value for each. NaN leaves a case out."""
Formulas = Sequence[Callable[..., Any]]


@dataclass(frozen=True)
class Frame:
    """What totals are kept for. Cell ``block * groups + group`` holds a group in a block."""

    groups: int
    blocks: int
    cases: int
    """In all groups together, at most."""
    members: int = 1
    bins: tuple[float, ...] | None = None
    """The inner edges of the bins of probability, if the user chose them."""


@dataclass(frozen=True)
class Replicates:
    """A score from all of a group's cases, and again without each block of time."""

    values: Array
    """(1 + blocks, group), or (1, group) where there is just one block."""
    weights: Array
    """(block, group)."""
    counts: Array
    """The number of cases in each group."""

    def snapped(self, target: float, within: float | Array) -> "Replicates":
        """With values that miss a target only by rounding put on it. They are no evidence."""
        values = np.where(np.abs(self.values - target) < within, target, self.values)
        return Replicates(values, self.weights, self.counts)


class Total(Protocol):
    """A way to sum up cases so that the sums of any two sets of them can be merged."""

    def start(self) -> Any:
        """The state before any case."""

    def add(self, state: Any, case: Any, cells: Cells, weights: Counted, frame: Frame) -> None:
        """Take in a window's cases."""

    def merge(self, parts: Sequence[Any], frame: Frame) -> Any:
        """A new state for the cases of all the parts, which stay as they are."""

    def evaluate(self, state: Any, formulas: Formulas, frame: Frame) -> list[Replicates]:
        """Apply the formulas of the scores that share this total."""

    def bytes_per_group(self, frame: Frame) -> int:
        """Roughly the memory that the state needs."""


def leave_out(blocks: Array) -> Array:
    """The sum over the first axis, and then the sums without each of its entries.

    Added afresh, since a difference would leave rounding where there should be exactly nothing.
    """
    if len(blocks) == 1:
        return blocks
    rows = np.ascontiguousarray(blocks).reshape(len(blocks), -1)
    return _leave_out(rows).reshape(-1, *blocks.shape[1:])


@kernel
def _leave_out(blocks: Array) -> Array:
    sums = np.empty((len(blocks) + 1, blocks.shape[1]))
    for first in range(0, blocks.shape[1], 512):  # A stretch that stays in the cache.
        stretch = slice(first, first + 512)
        earlier, later = sums[0, stretch], np.zeros(sums[0, stretch].size)
        earlier[:] = 0
        for block in range(len(blocks)):
            own, without = blocks[block, stretch], sums[block + 1, stretch]
            for i in range(own.size):
                without[i] = earlier[i]
                earlier[i] += own[i]
        for block in range(len(blocks) - 1, -1, -1):
            own, without = blocks[block, stretch], sums[block + 1, stretch]
            for i in range(own.size):
                without[i] += later[i]
                later[i] += own[i]
    return sums
