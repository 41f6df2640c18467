"""Totals within strata of the local base rate, so that knowing the climate is not skill."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from verif.kinds.forecast import Array
from verif.totals.cells import Cells
from verif.totals.compiled import kernel
from verif.totals.gaps import Counted
from verif.totals.total import Formulas, Frame, Replicates, Total, leave_out

HALVINGS = 4
STRATA = 20 + 2 * (HALVINGS + 1)


@kernel
def strata(base_rate: Array) -> Array:
    """Twentieths. The outer two are halved again and again, and never and always stand alone.

    Among rare events, a rate of 1% and one of 4% are different climates.
    """
    found = np.empty(base_rate.size, np.int64)
    for i in range(base_rate.size):
        # The nudge keeps a rate that lies on an edge in one stratum, whatever its rounding.
        rate = base_rate[i] * 20 + 1e-5 if base_rate[i] >= 0 else 0.0
        found[i] = HALVINGS + int(rate) + (rate > 1e-4)
        for halving in range(1, HALVINGS + 1):
            found[i] += (20 - rate <= 0.5**halving) - (rate < 0.5**halving)
    return found


@dataclass(frozen=True)
class Local:
    """Scores each stratum alone, and averages them by their weight (Hamill and Juras 2006)."""

    total: Total

    def start(self) -> Any:
        return self.total.start()

    def add(self, state: Any, case: Any, cells: Cells, weights: Counted, frame: Frame) -> None:
        cells = Cells.numbered(cells.each * STRATA + case.stratum)
        self.total.add(
            state, case.local, cells, weights.without_gaps(case.base_rate), by_stratum(frame)
        )

    def merge(self, parts: Sequence[Any], frame: Frame) -> Any:
        return self.total.merge(parts, by_stratum(frame))

    def evaluate(self, state: Any, formulas: Formulas, frame: Frame) -> list[Replicates]:
        return [_averaged(each) for each in self.total.evaluate(state, formulas, by_stratum(frame))]

    def bytes_per_group(self, frame: Frame) -> int:
        return STRATA * (self.total.bytes_per_group(by_stratum(frame)) + 16 * frame.blocks)


def _averaged(each: Replicates) -> Replicates:
    weights, values = (a.reshape(len(a), -1, STRATA) for a in (each.weights, each.values))
    shares = np.where(np.isfinite(values), leave_out(weights), 0)
    mean = np.where(shares > 0, shares * values, 0).sum(-1) / shares.sum(-1)
    return Replicates(mean, weights.sum(-1), each.counts.reshape(-1, STRATA).sum(-1))


def by_stratum(frame: Frame) -> Frame:
    """The frame in which each stratum of a group is a group."""
    return replace(frame, groups=frame.groups * STRATA)
