"""One forecast for all places, as plain arrays: the kinds, without the cost of their labels."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import prod
from typing import Any, Literal

import numpy as np
import xarray as xr

from verif.errors import DataError, DimensionError
from verif.hindcast.places import Places
from verif.kinds import Categories, Distribution, Ensemble, Forecast, Point, Quantiles, as_forecast
from verif.kinds.forecast import Array

Kind = Literal["point", "ensemble", "categories", "quantiles", "distribution"]


@dataclass(frozen=True, eq=False)
class Prediction:
    """``values`` (place, n) of some kind. Make one with the class methods. NaN is no forecast.

    >>> Prediction.ensemble([[1.0, 2.0, 6.0, 7.0]]).probabilities(np.array([[2.0, 6.5]]))
    array([[0.5 , 0.25, 0.25]])
    """

    kind: Kind
    values: Array
    labels: tuple[Any, ...] = ()
    """The quantiles' levels, or the distribution's family and the names of its parameters."""
    weights: Array | None = None
    expected: Array | None = None

    @classmethod
    def point(cls, values: Any) -> Prediction:
        """One value for each place."""
        return cls("point", np.asarray(values, float).reshape(-1, 1))

    @classmethod
    def ensemble(cls, members: Any, weights: Any = None) -> Prediction:
        """Members (place, member), perhaps with weights (member) or (place, member)."""
        members = np.asarray(members, float)
        shares = None if weights is None else np.broadcast_to(weights, members.shape).astype(float)
        return cls("ensemble", members, weights=shares)

    @classmethod
    def categories(cls, probabilities: Any, mean: Any = None) -> Prediction:
        """Probabilities (place, category) for the fold's edges, perhaps with the mean expected."""
        expected = None if mean is None else np.asarray(mean, float)
        return cls("categories", np.asarray(probabilities, float), expected=expected)

    @classmethod
    def quantiles(cls, values: Any, levels: Any) -> Prediction:
        """Quantiles (place, quantile) at rising levels."""
        return cls("quantiles", np.asarray(values, float), tuple(map(float, levels)))

    @classmethod
    def distribution(cls, family: str, loc: Any, scale: Any, **shapes: Any) -> Prediction:
        """A family of ``scipy.stats``, such as ``"norm"``, or ``"t"`` with ``df``."""
        values = np.stack(np.broadcast_arrays(loc, scale, *shapes.values()), axis=-1)
        labels = (family, "loc", "scale", *shapes)
        return cls("distribution", np.atleast_2d(values).astype(float), labels)

    @classmethod
    def of(
        cls, forecast: Prediction | Forecast | xr.DataArray, places: Places, *dims: str
    ) -> Prediction:
        """Whatever a forecaster may return, as a prediction. Other ``dims`` join the places."""
        if isinstance(forecast, Prediction):
            return forecast
        if not isinstance(forecast, Forecast | xr.DataArray):
            raise DataError(
                f"predict must return a verif.Prediction or a kind of forecast, such as "
                f"verif.Ensemble, not {type(forecast).__name__}."
            )
        forecast = as_forecast(forecast)
        parts = {}
        for name in forecast.parts.keys() - {"edges"}:
            part = forecast.parts[name]
            along = {dim: part.sizes[dim] for dim in [forecast.dim] if dim in part.dims}
            flat = places.flatten(part, *dims, *along)
            parts[name] = flat.reshape(prod(flat.shape[: 1 + len(dims)]), *along.values())
        values = parts["values"]
        if isinstance(forecast, Ensemble):
            return cls.ensemble(values, parts.get("weights"))
        if isinstance(forecast, Categories) and (
            forecast.fixed_edges is None or forecast.fixed_edges.climatological
        ):
            return cls.categories(values, parts.get("mean"))
        if isinstance(forecast, Quantiles):
            return cls.quantiles(values, forecast.levels)
        if isinstance(forecast, Distribution):
            names = map(str, forecast.values["parameter"].to_numpy())
            return cls.distribution(forecast.family, **dict(zip(names, values.T, strict=True)))
        if isinstance(forecast, Point):
            return cls.point(values)
        raise DataError("Probabilities in a hindcast must be for all of the fold's categories.")

    def checked(self, places: int, categories: int) -> Prediction:
        """Itself, if it is a possible forecast for so many places and categories."""
        values = self.values
        if values.ndim != 2 or len(values) != places:
            raise DimensionError(
                f"A forecast needs one row for each of the {places} places, but this {self.kind} "
                f"forecast has the shape {values.shape}."
            )
        if self.expected is not None and self.expected.shape != (places,):
            raise DimensionError(f"The mean needs the shape {(places,)}: {self.expected.shape}.")
        if np.isinf(values).any():
            raise DataError("A forecast cannot be infinite. Use NaN where there is none.")
        if self.weights is not None and (self.weights < 0).any():
            raise DataError("The members' weights cannot be negative.")
        if self.kind == "distribution" and (values[:, 1] < 0).any():
            raise DataError("A distribution's scale cannot be negative.")
        if self.kind == "quantiles" and (np.diff(values) < 0).any():
            raise DataError("Quantiles cannot fall as their level rises.")
        if self.kind != "categories":
            return self
        if values.shape[1] != categories:
            raise DimensionError(f"The study has {categories} categories, not {values.shape[1]}.")
        if (values < -1e-6).any() or (np.abs(values.sum(1) - 1) > 1e-4).any():
            raise DataError("Probabilities must lie between 0 and 1, and add up to 1.")
        gaps = 0 * values.sum(1, keepdims=True)
        return replace(self, values=values.clip(0, 1) + gaps)

    @property
    def mean(self) -> Array:
        """The value expected at each place; of quantiles, the median; NaN if there is none."""
        values = self.values
        if self.expected is not None:
            return self.expected
        if self.kind == "categories":
            return np.full(len(values), np.nan)
        if self.kind == "ensemble":
            return (self._shares() * np.nan_to_num(values)).sum(1) + self._nan_if_empty()
        if self.kind == "quantiles":
            return values @ [np.interp(0.5, self.labels, row) for row in np.eye(len(self.labels))]
        if self.kind == "distribution" and self.labels[0] not in ("norm", "t"):
            return self._prototype().scipy.mean(*values.T[2:], *values.T[:2])  # type: ignore[attr-defined]
        return values[:, 0]

    def probabilities(self, edges: Array) -> Array:
        """The probabilities (place, category) between edges (place, edge); NaN without edges."""
        if self.kind == "categories":
            return self.values + 0 * edges[:, :1]
        if self.kind == "ensemble":
            below = ((self.values[:, None] <= edges[..., None]) * self._shares()[:, None]).sum(-1)
            below = below.clip(0, 1) + self._nan_if_empty()[:, None]
        else:
            below = self._prototype().cumulative(self.values[:, None], edges)
        return np.diff(below + 0 * edges, prepend=0, append=1)

    def without(self, masked: Array) -> Prediction:
        """A copy with no forecast at some places. It shares no array with the forecaster."""
        return replace(
            self,
            values=np.where(masked[:, None], np.nan, self.values),
            weights=None if self.weights is None else self.weights.copy(),
            expected=None if self.expected is None else np.where(masked, np.nan, self.expected),
        )

    def in_categories(self, edges: Array) -> Prediction:
        """The same forecast as probabilities and a mean."""
        return Prediction.categories(self.probabilities(edges), self.mean)

    def _shares(self) -> Array:
        weights = ~np.isnan(self.values) * (1.0 if self.weights is None else self.weights)
        weights = np.nan_to_num(weights)
        total = weights.sum(1, keepdims=True)
        return weights / np.where(total > 0, total, 1)

    def _nan_if_empty(self) -> Array:
        return np.where(self._shares().any(1), 0, np.nan)

    def _prototype(self) -> Forecast:
        """A forecast of the same kind, which knows the kind's distribution function."""
        key = (self.kind, self.labels)
        if key not in _PROTOTYPES:
            _PROTOTYPES[key] = self.labelled(xr.DataArray(self.values[0], dims="value"))
        return _PROTOTYPES[key]

    def labelled(self, values: xr.DataArray, **parts: Any) -> Forecast:
        """A forecast of this kind, from labelled values whose cases lie along ``value``."""
        if self.kind == "ensemble":
            return Ensemble(values, "value", **parts)
        if self.kind == "categories":
            return Categories(values, "value", **parts)
        if self.kind == "quantiles":
            return Quantiles(values, "value", levels=self.labels, **parts)
        if self.kind == "point":
            return Point(values.isel(value=0), **parts)
        family, *names = self.labels
        parameters = {name: values.isel(value=i) for i, name in enumerate(names)}
        return Distribution(family, **parameters, **parts)


_PROTOTYPES: dict[tuple[Kind, tuple[Any, ...]], Forecast] = {}
