"""The total for the few scores that are not sums: it keeps a few numbers for every case."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from verif.errors import OptionError
from verif.kinds.forecast import Array
from verif.totals.cells import Cells
from verif.totals.gaps import Counted
from verif.totals.total import Formulas, Frame, Replicates, Statistic

MOST_CASES = 50_000_000
"""In one pass. Maps are cut into tiles, so for them this is the limit for each point."""

Kept = list[list[Array]]
"""For each window: the cells, the weights, and each statistic."""


@dataclass(frozen=True)
class Collected:
    """The formula gets one group's statistics and then its weights, and returns one number."""

    statistics: tuple[Statistic, ...]
    ordered: bool = False
    """Whether the cases must come in rising order of the first statistic."""

    def start(self) -> Kept:
        return []

    def add(self, kept: Kept, case: Any, cells: Cells, weights: Counted, frame: Frame) -> None:
        if frame.cases > MOST_CASES:
            raise OptionError(
                f"A score that is not a sum can take {MOST_CASES:,} cases, and there are "
                f"{frame.cases:,}. Leave it out, group by a dimension, or score a shorter period."
            )
        arrays = [cells.each, weights.each, *map(case.compute, self.statistics)]
        gaps = np.isnan(np.vstack(arrays[1:])).any(0)
        kept.append([array[..., ~gaps] for array in arrays] if gaps.any() else arrays)

    def merge(self, parts: Sequence[Kept], frame: Frame) -> Kept:
        return [arrays for part in parts for arrays in part]

    def evaluate(self, kept: Kept, formulas: Formulas, frame: Frame) -> list[Replicates]:
        values = np.full((len(formulas), frame.blocks + (frame.blocks > 1), frame.groups), np.nan)
        totals, counts = np.zeros((frame.blocks, frame.groups)), np.zeros(frame.groups)
        for group, blocks, weights, arrays in self.groups(kept, frame):
            totals[:, group], counts[group] = (
                np.bincount(blocks, weights, frame.blocks),
                weights.size,
            )
            values[:, 0, group] = [formula(*arrays, weights) for formula in formulas]
            for block in np.flatnonzero(totals[:, group] < totals[:, group].sum()):
                others = blocks != block
                remaining = [array[..., others] for array in (*arrays, weights)]
                values[:, 1 + block, group] = [formula(*remaining) for formula in formulas]
        return [Replicates(each, totals, counts) for each in values]

    def groups(self, kept: Kept, frame: Frame) -> Iterator[tuple[int, Array, Array, list[Array]]]:
        """Each group that has cases, with their blocks, weights and statistics."""
        cells, weights, *arrays = (np.concatenate(parts, -1) for parts in zip(*kept, strict=True))
        blocks, groups = np.divmod(cells, frame.groups)
        order = np.argsort(groups, kind="stable")
        for group, (first, stop) in enumerate(pairwise(np.r_[0, np.cumsum(np.bincount(groups))])):
            if first < stop:
                chosen = order[first:stop]
                chosen = chosen[np.argsort(arrays[0][chosen])] if self.ordered else chosen
                yield group, blocks[chosen], weights[chosen], [a[..., chosen] for a in arrays]

    def bytes_per_group(self, frame: Frame) -> int:
        return 16 * (2 + len(self.statistics)) * (frame.cases // frame.groups + 1)
