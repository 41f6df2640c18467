"""What every kind of forecast says about a window of cases."""

from __future__ import annotations

from functools import reduce
from typing import Any

import numpy as np

from verif.errors import OptionError
from verif.kinds import Event, Level
from verif.kinds.forecast import Array
from verif.totals.cases.block import Block
from verif.totals.cases.edges import local_edges, meets, steps
from verif.totals.lazy import lazy
from verif.totals.question import lower_side
from verif.totals.total import Gap, Statistic


class Computing:
    """What statistics are given."""

    block: Block

    def compute(self, statistic: Statistic, values: Array | Gap | None = None) -> Array:
        """A statistic's values in float64, made once however many scores share it.

        ``values`` are what it gave, if it has just been called.
        """
        computed = self.__dict__.setdefault("_computed", {})
        if statistic not in computed:
            values = statistic(self) if values is None else values
            values = values.values if isinstance(values, Gap) else np.asarray(values, float)
            values = values if values.ndim else np.full(self.block.size, values)
            computed[statistic] = np.ascontiguousarray(values)
        return computed[statistic]


class Cases(Computing):
    """One forecast and the observations. Arrays end in an axis of cases; NaN leaves a case out."""

    mean: Array
    """The central value: the mean, or the median of quantiles."""
    variance: Array
    crps: Array
    of_values = True
    """Whether probabilities are read from the forecast at each edge, rather than stated."""
    lone = False
    """Whether a case is one number, which statistics can use as it is."""
    size: Any = np.inf
    """The number of members. A probability that was not counted from any is exact."""
    estimated = False
    """Whether this is a reference made from a short record, which must be scored fairly."""
    mean_noise: Any = 0.0
    """What an estimated reference adds to its squared error just by being estimated."""

    def __init__(self, block: Block, name: str) -> None:
        self.block, self.name = block, name
        self.question = block.setting.question

    @property
    def presence(self) -> Array:
        """Finite where there is a forecast."""
        return self.mean

    @property
    def observed(self) -> Array:
        """The observations."""
        return self.block.remember("float64", lambda: np.asarray(self.block["observed"], float))

    @property
    def stored_mean(self) -> Array:
        """The central value in the precision that the forecast was stored in."""
        return self.mean

    @property
    def pair(self) -> tuple[Array, Array]:
        """The central value and the observation, with no conversion that can be spared."""
        return self.mean, self.block["observed"]

    @lazy
    def error(self) -> Array:
        """The central value less the observation."""
        return np.subtract(*self.pair, dtype=float)

    @property
    def fair_crps(self) -> Array:
        """The CRPS that an ensemble would have with unlimited members."""
        return self.crps

    @lazy
    def reference(self) -> Cases:
        """The forecast that skill is measured against."""
        name, setting = self.question.reference, self.block.setting
        if self.question.rival:
            return setting.views[name](self.block, name)
        return setting.references[name](self.block, self.name)

    @lazy
    def climate(self) -> Cases:
        """The climatology, as a forecast."""
        return self.block.setting.references["climatology"](self.block, self.name)

    @lazy
    def trend(self) -> Cases:
        """The climatology with its trend, as a forecast."""
        return self.block.setting.references["trend"](self.block, self.name)

    @property
    def all_years_mean(self) -> Array:
        """The climatological mean, with the case's own year in it."""
        return self.block["all_years_mean"]

    @property
    def centre(self) -> Any:
        """A typical observation. Squares of departures from it lose fewer digits."""
        return self.block.take("centre").item()

    @property
    def position(self) -> Array:
        """The share of the climatology below the central value; ties count half."""
        return np.asarray(self.block["position", self.name], float)

    @property
    def observed_position(self) -> Array:
        """The same for the observation."""
        return np.asarray(self.block["position"], float)

    @property
    def edge_cuts(self) -> tuple[Event, ...]:
        """For each edge, the event of being at or below it."""
        if self.question.edges is None:
            raise OptionError("This score needs categories. Give them with --categories.")
        return self.question.cuts[: self.question.edges.count - 1]

    @lazy
    def cumulative(self) -> Array:
        """The probability of being at or below each edge, as (edge, case)."""
        return np.array([self.below(cut) for cut in self.edge_cuts], float)

    @lazy
    def observed_cumulative(self) -> Array:
        """1 where the observation is at or below an edge, else 0, as (edge, case)."""
        return np.array([self.observed_in(cut) for cut in self.edge_cuts], float)

    @property
    def cumulative_noise(self) -> Any:
        """The sampling variance of an estimated reference's probabilities, summed over edges."""
        return sum(self.noise(cut) for cut in self.edge_cuts)

    @lazy
    def probabilities(self) -> Array:
        """The probability of each category, as (category, case)."""
        return steps(self.cumulative)

    @lazy
    def outcomes(self) -> Array:
        """1 for the category observed, else 0, as (category, case)."""
        return steps(self.observed_cumulative)

    @lazy
    def category(self) -> Array:
        """The category observed, counting from 0."""
        return len(self.edge_cuts) - reduce(np.add, map(self.observed_in, self.edge_cuts))

    @lazy
    def mean_category(self) -> Array:
        """The category of the central value."""
        return len(self.edge_cuts) - reduce(np.add, map(self.mean_in, self.edge_cuts))

    def below(self, cut: Event) -> Array:
        """The forecast probability of a cut, which is an event ``<=`` or ``<`` a level."""
        return self.mean_in(cut)

    def noise(self, cut: Event) -> Any:
        """The sampling variance of that probability, where a reference has estimated it."""
        return 0.0

    def edge_noise(self, cut: Event) -> Any:
        """What a reference of exactly 1/K loses to a forecast that sees where an edge is off."""
        return 0.0

    def sees_edge_error(self, level: Level) -> bool:
        """Whether the forecast's probability is read at a quantile of the other years."""
        supplied = (("own edge", level, self.name), ("stored", level))
        views = self.block.setting.views
        return (
            level.quantile
            and views[self.name].of_values
            and not any(k in self.block.fields for k in supplied)
        )

    def chance(self, event: Event) -> Array:
        """The forecast probability of an event."""
        below = self.below(lower_side(event))
        return 1 - below if event.above else below

    def observed_in(self, event: Event) -> Array:
        """1 where the event happened, else 0."""
        observed = self.block["observed"]
        if self.question.outcomes and event.above:
            return observed
        key = ("outcome", event, self.name if event.level.quantile else None)
        return self.block.remember(key, lambda: meets(observed, event, self.edge(event.level)))

    def mean_in(self, event: Event) -> Array:
        """1 where the central value forecasts an event, else 0."""
        return meets(self.stored_mean, event, self.forecast_edge(event.level))

    def edge(self, level: Level) -> Any:
        """A level in the observations' units. NaN where categories have equal edges."""
        if not level.quantile:
            return level.value
        key = ("edges", self.name)
        return self.block.remember(key, lambda: local_edges(self.block, self.name))[level]

    def forecast_edge(self, level: Level) -> Any:
        """The same, but in the forecast's own climate when anomalies are scored."""
        key = ("own edge", level, self.name)
        return self.block[key] if key in self.block.fields else self.edge(level)
