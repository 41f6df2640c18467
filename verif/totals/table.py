"""The table of forecast probability by outcome, behind ROC, reliability and economic value."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from verif.kinds.forecast import Array
from verif.totals.lazy import lazy
from verif.totals.tally import COUNT, MILLION, SQUARES, SUM, WEIGHT
from verif.totals.total import Frame, leave_out

MOST_DISTINCT = 101
"""The distinct probabilities that a reliability diagram shows. Past this, it has ten bins."""


@dataclass(frozen=True)
class Table:
    """Sums as (replicate, group, row), with each group's rows in order of rising probability.

    Groups with fewer rows than others end in empty ones.
    """

    frame: Frame
    group: Array
    """This and the next four describe the sparse entries, sorted by group and level."""
    level: Array
    """The probability, or its bin's lower edge, in millionths."""
    block: Array
    outcome: Array
    sums: Array

    @lazy
    def events(self) -> Array:
        """The weight of the cases in which the event happened."""
        return self._unfolded(self.sums[:, WEIGHT] * self.outcome)

    @lazy
    def non_events(self) -> Array:
        """The weight of the others."""
        return self._unfolded(self.sums[:, WEIGHT] * ~self.outcome)

    @lazy
    def weight(self) -> Array:
        """The weight of all cases."""
        return self.events + self.non_events

    @lazy
    def count(self) -> Array:
        """The number of cases."""
        return self._unfolded(self.sums[:, COUNT])

    @lazy
    def probability(self) -> Array:
        """The mean forecast, or NaN in an empty row."""
        return self._unfolded(self.sums[:, SUM]) / self.weight

    @lazy
    def frequency(self) -> Array:
        """How often the event happened, or NaN in an empty row."""
        return self.events / self.weight

    @lazy
    def base_rate(self) -> Array:
        """How often the event happened in all rows together, as (replicate, group, 1)."""
        return self.events.sum(-1, keepdims=True) / self.weight.sum(-1, keepdims=True)

    @property
    def variance(self) -> Array:
        """Of the forecasts within each row."""
        return (self._unfolded(self.sums[:, SQUARES]) / self.weight - self.probability**2).clip(0)

    @property
    def covariance(self) -> Array:
        """Of forecast and outcome within each row."""
        product = self._unfolded(self.sums[:, SUM] * self.outcome) / self.weight
        return product - self.probability * self.frequency

    @lazy
    def threshold(self) -> Array:
        """The least probability that falls in each row, as (group, row)."""
        thresholds = np.full(self._shape[1:], np.nan)
        thresholds[self.group, self._row] = self.level / MILLION
        return thresholds

    def mean(self, values: Array) -> Array:
        """The mean over the cases of a value that is given for each row."""
        return np.where(self.weight > 0, self.weight * values, 0).sum(-1) / self.weight.sum(-1)

    @lazy
    def binned(self) -> Table:
        """The table in the bins of a reliability diagram: few distinct values, or else tenths."""
        edges = np.arange(10) / 10 if self.frame.bins is None else np.array([0, *self.frame.bins])
        edges = np.rint(edges * MILLION).astype(np.int64)
        level = edges[np.searchsorted(edges, self.level, "right") - 1]
        if self.frame.bins is None:
            last_row = self._row[np.r_[np.flatnonzero(np.diff(self.group)), -1]]
            few = last_row < max(MOST_DISTINCT, self.frame.members + 1)
            if few.all():
                return self
            level = np.where(few[self.group], self.level, level)
        return replace(self, level=level)

    @lazy
    def _row(self) -> Array:
        new_group = np.r_[True, self.group[1:] != self.group[:-1]]
        rows = np.cumsum(new_group | np.r_[True, self.level[1:] != self.level[:-1]])
        return rows - rows[new_group][self.group]

    @lazy
    def _shape(self) -> tuple[int, int, int]:
        return self.frame.blocks, int(self.group[-1]) + 1, int(self._row.max()) + 1

    @lazy
    def _position(self) -> Array:
        return (self.block * self._shape[1] + self.group) * self._shape[2] + self._row

    def _unfolded(self, values: Array) -> Array:
        dense = np.bincount(self._position, values, np.prod(self._shape))
        return leave_out(dense.reshape(self._shape))
