"""The total that is a tally, and the way from there to the tables of a few groups at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from verif.kinds.forecast import Array
from verif.totals.cells import Cells
from verif.totals.compiled import kernel
from verif.totals.gaps import Counted
from verif.totals.table import Table
from verif.totals.tally import CELL_SHIFT, COUNT, WEIGHT, Room, Tally
from verif.totals.threads import in_threads
from verif.totals.total import Formulas, Frame, Replicates

MOST_ROWS = 32_768
"""For each group on average. Past this, probabilities share fine bins."""
BATCH = 2**15  # Rows of all the groups that are unfolded at once.

Found = TypeVar("Found")


@dataclass(frozen=True)
class Tabled:
    """The total whose formula gets a Table."""

    def start(self) -> Tally:
        return Tally()

    def add(self, tally: Tally, case: Any, cells: Cells, weights: Counted, frame: Frame) -> None:
        tally.add(cells, weights.each, *self.read(case), _room(frame))

    def read(self, case: Any) -> tuple[Array, Array]:
        """The probability and the outcome."""
        return case.probability, case.outcome

    def merge(self, parts: Sequence[Tally], frame: Frame) -> Tally:
        merged = Tally(max(part.precision for part in parts))
        for part in parts:
            merged.absorb(part, _room(frame))
        return merged

    def evaluate(self, tally: Tally, formulas: Formulas, frame: Frame) -> list[Replicates]:
        weights, counts = _by_cell(tally.keys, tally.sums, frame.blocks, frame.groups)
        values = np.full((len(formulas), frame.blocks + (frame.blocks > 1), frame.groups), np.nan)
        for groups, found in on_tables(lambda table: [f(table) for f in formulas], tally, frame):
            values[..., groups] = found
        return [Replicates(each, weights, counts.sum(0)) for each in values]

    def bytes_per_group(self, frame: Frame) -> int:
        return 120 * min(_likely_rows(frame), frame.cases // frame.groups + 1)


@dataclass(frozen=True)
class MiddleTabled(Tabled):
    """The table of the middle category, which is no event of one threshold."""

    def read(self, case: Any) -> tuple[Array, Array]:
        middle = len(case.outcomes) // 2
        return case.probabilities[middle].clip(0, 1), case.outcomes[middle]


def _likely_rows(frame: Frame) -> int:
    return (
        min(2 * frame.blocks * (frame.members + 1), MOST_ROWS) if frame.members > 1 else MOST_ROWS
    )


def _room(frame: Frame) -> Room:
    return Room(MOST_ROWS * frame.groups, frame.cases <= _likely_rows(frame) * frame.groups)


def on_tables(
    function: Callable[[Table], Found], tally: Tally, frame: Frame, by_block: bool = True
) -> list[tuple[Array, Found]]:
    """A function's value for a batch of groups at a time, each with the numbers of its groups."""
    order, ends = _by_group(tally.keys, frame.groups)
    groups, entries = np.flatnonzero(np.diff(ends)), np.diff(ends)
    step = max(BATCH // entries.max(initial=1), 1)
    kept = frame if by_block else replace(frame, blocks=1)

    def of_batch(batch: Array) -> tuple[Array, Found]:
        chosen = order[ends[batch[0]] : ends[batch[-1] + 1]]
        numbers = np.arange(batch.size).repeat(entries[batch])
        chosen = chosen[_sorting(numbers << 20 | tally.keys.take(chosen) >> 1 & 0xFFFFF)]
        keys, sums = tally.keys.take(chosen), tally.sums.take(chosen, axis=0)
        block = (keys >> CELL_SHIFT) // frame.groups * by_block
        with np.errstate(all="ignore"):
            table = Table(kept, numbers, keys >> 1 & 0xFFFFF, block, (keys & 1).astype(bool), sums)
            return batch, function(table)

    return in_threads(of_batch, [groups[i : i + step] for i in range(0, groups.size, step)])


def _sorting(keys: Array) -> Array:
    """A stable ``argsort`` of small integers. Sorting them with their positions is quicker."""
    bits = keys.size.bit_length()
    return np.sort(keys << bits | np.arange(keys.size)) & (1 << bits) - 1


@kernel
def _by_group(keys: Array, groups: int) -> tuple[Array, Array]:
    """The rows in order of their groups, and where each group begins among them."""
    group, ends = np.empty(keys.size, np.uint32), np.zeros(groups + 2, np.int64)
    for i in range(keys.size):
        group[i] = np.uint32(keys[i] >> CELL_SHIFT) % np.uint32(groups)
        ends[group[i] + 2] += 1
    order, ends = np.empty(keys.size, np.int64), np.cumsum(ends)
    for i in range(keys.size):
        order[ends[group[i] + 1]] = i
        ends[group[i] + 1] += 1
    return order, ends[:-1]


@kernel
def _by_cell(keys: Array, sums: Array, blocks: int, groups: int) -> Array:
    """The weights and the counts, each as (block, group)."""
    totals = np.zeros((2, blocks * groups))
    for i in range(keys.size):
        totals[0, keys[i] >> CELL_SHIFT] += sums[i, WEIGHT]
        totals[1, keys[i] >> CELL_SHIFT] += sums[i, COUNT]
    return totals.reshape(2, blocks, groups)
