"""The cases of a quantile forecast."""

import numpy as np

from verif.errors import DataError
from verif.kinds import Event, Quantiles
from verif.kinds.forecast import Array
from verif.totals.cases.base import Cases
from verif.totals.compiled import kernel
from verif.totals.lanes import LANES, load, spread, store, where
from verif.totals.lazy import lazy
from verif.totals.storage import floating
from verif.totals.tiles import Source, fill, in_whole_lanes, source_of, tile_for


class QuantileCases(Cases):
    """Each case uses the quantiles that it has."""

    @lazy
    def presence(self) -> Array:
        highest, fall = self._summary[:2]
        if fall.any():
            pairs = zip(self.levels[:, 0], self.quantiles[:, fall.argmax()], strict=True)
            raise DataError(
                f"The quantiles of {self.name!r} cross: one case has "
                f"{', '.join(f'{value:g} at {level:g}' for level, value in pairs)}. Check the "
                "levels' order, or sort each case's values."
            )
        return highest

    @property
    def pinball(self) -> Array:
        """The pinball loss, averaged over the quantiles."""
        return self._summary[2]

    @lazy
    def stored(self) -> Array:
        """The quantiles in their own precision, on the last axis."""
        return self.block.spread(floating(self.block.take((self.name, "values"))))

    @property
    def levels(self) -> Array:
        """The probability of not exceeding each quantile, as (quantile, 1)."""
        return self._forecast.levels[:, None]

    @lazy
    def quantiles(self) -> Array:
        """As (quantile, case)."""
        return self.block.rows((self.name, "values"))

    @lazy
    def mean(self) -> Array:  # type: ignore[override]
        return self.at(0.5)

    def at(self, level: float) -> Array:
        """The quantile at a level, between its neighbours if need be; NaN beyond them."""
        levels = self.levels[:, 0]
        position = np.interp(round(level, 7), levels, np.arange(levels.size), np.nan, np.nan)
        if np.isnan(position):
            return np.full(self.block.size, np.nan)
        low, high = self.quantiles[int(position)], self.quantiles[int(np.ceil(position))]
        return low + position % 1 * (high - low)

    def below(self, cut: Event) -> Array:
        edge = np.broadcast_to(self.forecast_edge(cut.level), self.block.size)
        edge = np.nextafter(edge, -np.inf) if cut.strict else edge
        below = self._forecast.cumulative(self.quantiles.T, edge)
        return np.where(np.isnan(self.quantiles.sum(0)), np.nan, below)

    @lazy
    def _summary(self) -> Array:
        observed = in_whole_lanes(self.block["observed"])
        found = _summarise(source_of(self.stored), self.levels.ravel(), observed)
        return found[:, : self.block.size]

    @property
    def _forecast(self) -> Quantiles:
        forecast = self.block.setting.forecasts[self.name]
        assert isinstance(forecast, Quantiles)
        return forecast


@kernel
def _summarise(source: Source, levels: Array, observed: Array) -> Array:
    """Each case's highest value, any fall that is more than rounding, and its pinball loss."""
    found, tile = np.empty((3, observed.size)), tile_for(source)
    for first in range(0, source.cases, LANES):
        fill(tile, source, first)
        highest = spread(-np.inf)
        fall = loss = count = spread(0.0)
        for k in range(source.members):
            quantile = load(tile, k * LANES)
            fall = where(quantile < highest - 1e-5 * abs(highest), highest - quantile, fall)
            highest = where(quantile > highest, quantile, highest)
            there, error = quantile <= np.inf, quantile - load(observed, first)
            loss += where(there, where(error > 0, 1 - levels[k], spread(-levels[k])) * error, 0)
            count = where(there, count + 1, count)
        store(found, first, highest)
        store(found, observed.size + first, fall)
        store(found, 2 * observed.size + first, loss / count)
    return found
