"""The forecasts that anyone could make from the observations alone.

Those that are estimated are scored fairly: as if from a record without end.
"""

import math
from typing import Any

import numpy as np

from verif.kinds import Event
from verif.kinds.forecast import Array
from verif.totals.cases.base import Cases
from verif.totals.cases.parametric import normal_crps
from verif.totals.cases.point import PointCases
from verif.totals.lazy import lazy


class ClimateCases(Cases):
    """The climatology of each case's place and time of year."""

    estimated = True

    @property
    def presence(self) -> Array:
        return self.block["mean" if "mean" in self.block.fields else "observed"]

    @lazy
    def mean(self) -> Array:  # type: ignore[override]
        return np.asarray(self.block["mean"], float)

    @property
    def variance(self) -> Array:  # type: ignore[override]
        return self.block["variance"]

    @property
    def mean_noise(self) -> Any:
        return self.block["variance"] / self.block["size"]

    @property
    def crps(self) -> Array:  # type: ignore[override]
        return self.block["crps"]

    def below(self, cut: Event) -> Array:
        if not self._estimated(cut):
            return np.full(self.block.size, cut.level.value)
        frequency = np.asarray(self.block["frequency", cut], float)
        if cut.level.quantile:
            return np.where(np.isnan(frequency), cut.level.value, frequency)
        return frequency

    def noise(self, cut: Event) -> Any:
        if not self._estimated(cut):
            return 0.0
        frequency = self.block["frequency", cut]
        return np.fmax(frequency * (1 - frequency) / (self.block["size"] - 1), 0)

    def edge_noise(self, cut: Event) -> Any:
        if not (self._estimated(cut) and self.sees_edge_error(cut.level)):
            return 0.0
        level, untied = cut.level.value, np.isnan(self.block["frequency", cut])
        return untied * level * (1 - level) / (self.block["size"] + 2)

    def _estimated(self, cut: Event) -> bool:
        """Stored edges are those of equally likely categories."""
        return not cut.level.quantile or ("frequency", cut) in self.block.fields


class AnomalyClimateCases(ClimateCases):
    """Removing the mean of k + 1 years fits every forecast a little to the years that score it.

    For normal errors it takes 1/(k + 1) from a squared error, half that from a CRPS, and about
    0.6/k from a Brier score. The reference gets the same, or a forecast without skill would win.
    """

    @property
    def mean_noise(self) -> Any:
        return super().mean_noise + self.variance * self._fitted

    @property
    def crps(self) -> Array:  # type: ignore[override]
        return super().crps * (1 - self._fitted / 2)

    def noise(self, cut: Event) -> Any:
        return super().noise(cut) * 1.6

    @property
    def _fitted(self) -> Array:
        return 1 / (self.block["size"] + 1)


class SampleCases(ClimateCases):
    """The place's scored observations, over all seasons. Quantiles stay climatological."""

    estimated, mean_noise = False, 0.0

    @property
    def presence(self) -> Array:
        return self.block["observed"]

    @lazy
    def mean(self) -> Array:  # type: ignore[override]
        return np.asarray(self.block["sample", "mean"], float)

    @property
    def crps(self) -> Array:  # type: ignore[override]
        return self.block["sample", "crps"]

    def below(self, cut: Event) -> Array:
        if cut.level.quantile:
            return super().below(cut)
        return np.asarray(self.block["sample", ("frequency", cut)], float)

    def noise(self, cut: Event) -> Any:
        return 0.0


class TrendCases(Cases):
    """A normal distribution around a straight line through the other years."""

    estimated = True

    @lazy
    def mean(self) -> Array:  # type: ignore[override]
        return np.asarray(self.block["trend"], float)

    @property
    def mean_noise(self) -> Array:
        return self.block["trend_variance"] * self.block["trend_leverage"]

    @property
    def crps(self) -> Array:  # type: ignore[override]
        return normal_crps(self.error, self._scale) / np.sqrt(1 + self.block["trend_leverage"])

    def below(self, cut: Event) -> Array:
        from scipy.special import ndtr

        return ndtr(self._z(cut))

    def noise(self, cut: Event) -> Any:
        leverage = self.block["trend_leverage"]
        return np.exp(-(self._z(cut) ** 2)) / (2 * math.pi) * leverage / (1 + leverage)

    @lazy
    def _scale(self) -> Array:
        return np.sqrt(self.block["trend_variance"] + self.mean_noise, dtype=float)

    def _z(self, cut: Event) -> Array:
        gap = self.edge(cut.level) - self.mean
        return np.where(
            (gap == 0) & (self._scale == 0), -np.inf if cut.strict else np.inf, gap / self._scale
        )


class PersistenceCases(PointCases):
    """The last observation, as a point forecast."""

    size = np.inf

    def forecast_edge(self, level: Any) -> Any:
        return self.edge(level)

    @property
    def stored_mean(self) -> Array:
        return self.block["persistence"]
