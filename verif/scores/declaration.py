"""How a score is declared."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, Literal

from verif.errors import PluginError
from verif.kinds import Categories, Distribution, Ensemble, Forecast, Point, Probability, Quantiles
from verif.kinds.forecast import Array
from verif.totals.question import Question
from verif.totals.sums import Means
from verif.totals.total import Statistic, Total

NEEDS = {
    "event": "an event: statistics get EventCases",
    "categories": "categories",
    "cuts": "the edges and the events' thresholds, all in one statistic",
    "reference": "the reference forecast",
    "reference mean": "the reference's central value, for an event or categories",
    "climate": "the climatology, whatever the reference",
    "trend": "the climatology's trend",
    "base rate": "the local base rate",
    "position": "the forecast's place in the climatology",
    "centre": "a typical observation, to measure departures from",
    "next": "the next forecast for the same time",
}

Facts = dict[str, Any]
"""Keywords of ``score`` that several scores share."""

UNBOUNDED, POSITIVE, FRACTION = (-math.inf, math.inf), (0.0, math.inf), (0.0, 1.0)
SKILL, SIGNED = (-math.inf, 1.0), (-1.0, 1.0)


class Central:
    """Stands for every forecast that has a central value: a mean, or else a median."""


def has_mean(forecast: Forecast) -> bool:
    """Whether a forecast is ``Central``."""
    return not isinstance(forecast, Probability | Categories) or "mean" in forecast.parts


CHANCES_OF_CATEGORIES = (Ensemble, Categories, Quantiles, Distribution)
CHANCES_OF_EVENT = (Ensemble, Probability, Categories, Quantiles, Distribution)
ANY_CATEGORIES, ANY_EVENT = (Point, *CHANCES_OF_CATEGORIES), (Point, *CHANCES_OF_EVENT)


@dataclass(frozen=True, eq=False)
class Score:
    """A formula on totals, with what is needed to compute it and to read it."""

    name: str
    formula: Callable[..., Any]
    kinds: tuple[type, ...]
    total: Total
    needs: frozenset[str] = frozenset()
    perfect: float | None = None
    """None for a description, such as the uncertainty, which no forecast can improve."""
    bounds: tuple[float, float] = UNBOUNDED
    no_skill: float | None = None
    units: Literal["", "data", "data squared", "%", "bits"] = ""
    proper: bool | None = None
    fair_to_climate: bool = False
    """Whether an estimated climatology can be given this score without a handicap."""
    source: str = ""
    trials: Callable[..., Any] | None = None
    """For a share: from the same total, the independent trials that it is worth at most."""
    variants: list[tuple[Callable[[Question], bool], Score]] = field(default_factory=list)
    variant_of: Score | None = None

    @property
    def description(self) -> str:
        """The formula's docstring."""
        return inspect.getdoc((self.variant_of or self).formula) or self.name

    @cached_property
    def summary(self) -> str:
        """Its first line."""
        return self.description.partition("\n")[0]

    @property
    def null(self) -> float | None:
        """What a p-value tests against: no skill, or else a perfect value with room either side."""
        inside = self.perfect is not None and self.bounds[0] < self.perfect < self.bounds[1]
        return self.no_skill if self.no_skill is not None else self.perfect if inside else None

    @property
    def direction(self) -> int:
        """1 if higher is better, -1 if lower is, and 0 if neither."""
        if self.perfect is None:
            return 0
        if self.no_skill is not None:
            return 1 if self.perfect > self.no_skill else -1
        return (self.perfect >= self.bounds[1]) - (self.perfect <= self.bounds[0])

    def renamed(self, name: str) -> Score:
        """The score under the name that a plugin registers."""
        forms = [(when, variant.renamed(name)) for when, variant in self.variants]
        return replace(self, name=name, variants=forms)

    def suits(self, forecast: Forecast) -> bool:
        """Whether this form of the score is defined for a forecast."""
        return isinstance(forecast, self.kinds) or (Central in self.kinds and has_mean(forecast))

    def form_for(self, forecast: Forecast, question: Question) -> Score | None:
        """The form of this score that a forecast gets, if any."""
        for applies, variant in self.variants:
            if variant.suits(forecast) and applies(question):
                return variant
        return self if self.suits(forecast) else None

    def variant(
        self,
        *kinds: type,
        when: Callable[[Question], bool] = lambda _: True,
        means_of: Sequence[Statistic] = (),
        total: Total | None = None,
        needs: Collection[str] = (),
        trials: Callable[..., Any] | None = None,
    ) -> Callable[[Callable[..., Any]], Score]:
        """Declare another form of the same score, for some kinds of forecast."""

        def declare(formula: Callable[..., Any]) -> Score:
            summed = total or Means(tuple(means_of))
            form = replace(self, formula=formula, kinds=kinds, total=summed, needs=frozenset(needs))
            self.variants.append((when, replace(form, trials=trials, variants=[], variant_of=self)))
            return self.variants[-1][1]

        return declare


def score(
    *kinds: type,
    means_of: Sequence[Statistic] = (),
    total: Total | None = None,
    needs: Collection[str] = (),
    **facts: Any,
) -> Callable[[Callable[..., Any]], Score]:
    """Declare a score for some kinds of forecast, as a formula on the means of some statistics.

    A statistic takes a window of cases and gives a value for each. verif does the weights,
    groups, gaps, dask and intervals. ``needs`` names what the statistics use besides the forecast
    and the observations, and ``facts`` are the fields of ``Score``, such as ``perfect``.
    """
    if strange := set(needs) - NEEDS.keys():
        raise PluginError(f"A score cannot need {sorted(strange)}. Choose from {list(NEEDS)}.")

    def declare(formula: Callable[..., Any]) -> Score:
        summed = total or Means(tuple(means_of))
        return Score(formula.__name__, formula, kinds, summed, frozenset(needs), **facts)

    return declare


@cache
def of_reference(statistic: Statistic) -> Statistic:
    """The same statistic, of the reference forecast."""

    def referred(case: Any) -> Array:
        return case.reference.compute(statistic)

    return referred


def with_reference(statistic: Statistic) -> tuple[Statistic, Statistic]:
    """A statistic of the forecast, and of the reference: what a skill score compares."""
    return statistic, of_reference(statistic)


def ratio(numerator: Array, denominator: Array) -> Array:
    """NaN where the denominator is 0."""
    return numerator / (denominator / (denominator != 0))


def skill(mean: Array, reference_mean: Array) -> Array:
    """1 less the ratio of two mean scores."""
    return 1 - ratio(mean, reference_mean)


IS_SKILL: Facts = {"perfect": 1, "no_skill": 0, "bounds": SKILL}
IS_LOSS: Facts = {"perfect": 0, "bounds": POSITIVE}
