"""The cases of a forecast that is a named distribution."""

from functools import reduce

import numpy as np

from verif.errors import DataError
from verif.kinds import Distribution, Event
from verif.kinds.forecast import Array
from verif.totals.cases.base import Cases
from verif.totals.cases.parametric import family_crps, normal_crps, student_crps
from verif.totals.lazy import lazy
from verif.totals.storage import floating


class DistributionCases(Cases):
    """Any continuous family of scipy's."""

    @lazy
    def presence(self) -> Array:
        loc, scale, *shapes = self._stored
        # A shape may be infinite, as a truncated normal's open end is.
        return reduce(np.add, (shape.clip(-1, 1) for shape in shapes), loc + scale)

    @lazy
    def mean(self) -> Array:  # type: ignore[override]
        loc, scale, *shapes = self._parameters
        if self._forecast.family in ("norm", "t"):
            return loc
        return loc + scale * self._forecast.scipy.mean(*shapes)

    @property
    def variance(self) -> Array:  # type: ignore[override]
        _, scale, *shapes = self._parameters
        if self._forecast.family == "norm":
            return scale**2
        if self._forecast.family == "t":
            return scale**2 * np.where(shapes[0] > 2, shapes[0] / (shapes[0] - 2), np.nan)
        return scale**2 * self._forecast.scipy.var(*shapes)

    @lazy
    def crps(self) -> Array:  # type: ignore[override]
        loc, scale, *shapes = self._stored
        error = np.subtract(self.block["observed"], loc, dtype=float)
        if self._forecast.family == "norm":
            return normal_crps(error, scale)
        if self._forecast.family == "t":
            return student_crps(error, scale, shapes[0])
        return family_crps(error, scale, self._forecast.scipy, shapes)

    @property
    def pit(self) -> Array:
        """The probability that was forecast for anything up to the observation."""
        return self._forecast.cumulative(self._parameters.T, self.observed)

    def below(self, cut: Event) -> Array:
        edge = self.forecast_edge(cut.level)
        return self._forecast.cumulative(
            self._parameters.T, np.nextafter(edge, -np.inf) if cut.strict else edge
        )

    @lazy
    def _parameters(self) -> Array:
        return np.array(self._stored, float)

    @lazy
    def _stored(self) -> list[Array]:
        """The location, the scale and any shapes, in their own precision."""
        values = self.block.spread(floating(self.block.take((self.name, "values"))))
        parameters = [values[..., i].ravel() for i in range(values.shape[-1])]
        if (parameters[1] < 0).any():
            lowest = np.nanmin(parameters[1])
            raise DataError(f"A scale cannot be negative, but {self.name!r} has {lowest:g}.")
        return parameters

    @property
    def _forecast(self) -> Distribution:
        forecast = self.block.setting.forecasts[self.name]
        assert isinstance(forecast, Distribution)
        return forecast
