"""The cases of forecasts that state their probabilities."""

import numpy as np

from verif.errors import DataError
from verif.kinds import Event, Probability
from verif.kinds.forecast import Array
from verif.totals.cases.base import Cases
from verif.totals.compiled import kernel
from verif.totals.lazy import lazy

ROUNDING = 0.0051  # Of each probability that was written to two decimals.
SLACK = 1e-6


class ProbabilityCases(Cases):
    """The probability of one event."""

    of_values, lone = False, True

    @lazy
    def presence(self) -> Array:
        return _checked(self.block[self.name, "values"], self.name)

    def below(self, cut: Event) -> Array:
        return self.chance(cut)

    def chance(self, event: Event) -> Array:
        forecast = self.block.setting.forecasts[self.name]
        assert isinstance(forecast, Probability)
        if (forecast.event or self.question.events[0]).above == event.above:
            return self.presence
        return np.subtract(1, self.presence, dtype=float)


class CategoryCases(Cases):
    """The probabilities of ordered categories."""

    of_values = False

    @property
    def presence(self) -> Array:
        return self._running[-1]

    @lazy
    def mean(self) -> Array:  # type: ignore[override]
        return np.asarray(self.block[self.name, "mean"], float)

    def below(self, cut: Event) -> Array:
        edges = self.block.setting.forecasts[self.name].categories or self.question.edges
        assert edges is not None
        return self._running[edges.levels.index(cut.level)] / self._running[-1]

    @lazy
    def _running(self) -> Array:
        running = np.array(_checked(self.block.rows((self.name, "values")), self.name))
        for category in range(1, len(running)):
            running[category] += running[category - 1]
        low, high = np.fmin.reduce(running[-1]), np.fmax.reduce(running[-1])
        if max(1 - low, high - 1) > ROUNDING * len(running):
            raise DataError(
                f"The probabilities of {self.name!r} must add up to 1, but a case's add up to "
                f"{low if 1 - low > high - 1 else high:.4g}. Is a category missing, or are they "
                "cumulative?"
            )
        return running


def _checked(probability: Array, name: str) -> Array:
    if _all_fractions(probability.ravel()):
        return probability
    low, high = np.nanmin(probability), np.nanmax(probability)
    if low < -SLACK or high > 1 + SLACK:
        raise DataError(
            f"Probabilities must lie between 0 and 1, but {name!r} has "
            f"{low if low < -SLACK else high:g}. Divide percentages by 100, and make missing "
            "values NaN."
        )
    return probability.clip(0, 1)


@kernel
def _all_fractions(values: Array) -> bool:
    zero, one, others = values.dtype.type(0), values.dtype.type(1), False
    for i in range(values.size):
        others |= (values[i] < zero) | (values[i] > one)
    return not others
