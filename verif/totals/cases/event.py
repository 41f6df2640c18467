"""What a forecast says about one event in a window of cases."""

from __future__ import annotations

from typing import Any

import numpy as np

from verif.kinds import Event
from verif.kinds.forecast import Array
from verif.totals.cases.base import Cases, Computing
from verif.totals.lazy import lazy
from verif.totals.local import strata
from verif.totals.question import lower_side, of_all_years


class EventCases(Computing):
    """The same cases, for one event."""

    def __init__(self, cases: Cases, event: Event) -> None:
        self.cases, self.event, self.block = cases, event, cases.block
        self.cut = lower_side(event)

    @lazy
    def probability(self) -> Array:
        """The forecast probability."""
        return self.cases.chance(self.event)

    @lazy
    def outcome(self) -> Array:
        """1 where the event happened, else 0."""
        return self.cases.observed_in(self.event)

    @lazy
    def warning(self) -> Array:
        """1 where the central value forecasts the event, else 0."""
        return self.cases.mean_in(self.event)

    @property
    def noise(self) -> Any:
        """The sampling variance of an estimated reference's probability."""
        return self.cases.noise(self.cut)

    @lazy
    def reference(self) -> EventCases:
        """The forecast that skill is measured against."""
        return EventCases(self.cases.reference, self.event)

    @property
    def local(self) -> EventCases:
        """For a local score. Edges from the other years differ from case to case in a way that
        foretells the outcome, and a forecast of values would pass that off as its own skill."""
        # Not lazy: to keep itself would be a cycle, and its window would wait for the collector.
        return self._of_all_years if self.cases.sees_edge_error(self.event.level) else self

    @lazy
    def _of_all_years(self) -> EventCases:
        return EventCases(self.cases, of_all_years(self.event))

    @lazy
    def base_rate(self) -> Array:
        """How often the event happens at this place and time of year, in all years."""
        key = ("base_rate", self.cut)
        if self.cut.level.quantile and key not in self.block.fields:
            return self._sided(np.full(self.block.size, self.cut.level.value))
        return self._sided(self.block[key].astype(float))

    @property
    def stratum(self) -> Array:
        """Equal for the cases whose base rates are alike."""
        return self.block.remember(("stratum", self.event), lambda: strata(self.base_rate))

    def _sided(self, below: Array) -> Array:
        return 1 - below if self.event.above else below
