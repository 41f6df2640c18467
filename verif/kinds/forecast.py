"""What all kinds of forecast have in common."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from copy import copy
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from verif.errors import DataError, DimensionError
from verif.kinds.events import Edges

Array = NDArray[Any]
Factor = float | xr.DataArray


class Forecast:
    """Values for many cases, with a meaning that each kind defines.

    ``parts`` holds every array of the forecast, each on all of the case dimensions: ``values``,
    and for some kinds more. ``edges`` stores the values of equally likely categories (dimension
    ``edge``) that the forecast was issued for, which then replace the observations' own.
    """

    dim: ClassVar[str | None] = None
    """The dimension that one case's values lie along."""
    _in_data_units: ClassVar[tuple[str, ...]] = ("values", "edges")

    def __init__(self, values: xr.DataArray, **parts: xr.DataArray | None) -> None:
        self.parts = {"values": values}
        for name, part in parts.items():
            if part is not None:
                self.parts[name] = self._on_cases(name, part)

    @property
    def values(self) -> xr.DataArray:
        """The numbers that were forecast."""
        return self.parts["values"]

    @property
    def edges(self) -> xr.DataArray | None:
        """The stored values of equally likely categories' edges, if there are any."""
        return self.parts.get("edges")

    @property
    def categories(self) -> Edges | None:
        """The categories that the forecast was issued for, if it says."""
        return None if self.edges is None else Edges.equally_likely(self.edges.sizes["edge"] + 1)

    @property
    def central(self) -> xr.DataArray:
        """The value expected: the mean, or the median of quantiles."""
        if "mean" not in self.parts:
            raise DataError(f"A {self.kind} forecast has no central value.")
        return self.parts["mean"]

    @property
    def case_dims(self) -> tuple[Hashable, ...]:
        """The dimensions that tell one case from another."""
        return tuple(dim for dim in self.values.dims if dim != self.dim)

    @property
    def kind(self) -> str:
        """The kind's name, in lower case."""
        return type(self).__name__.lower()

    def map(self, function: Callable[[xr.DataArray], xr.DataArray]) -> Self:
        """The same kind of forecast, after selecting, moving or relabelling each of its arrays."""
        return self.with_parts(**{name: function(part) for name, part in self.parts.items()})

    def with_parts(self, **parts: xr.DataArray) -> Self:
        """The same forecast with some of its arrays replaced or added."""
        changed = copy(self)
        changed.parts = self.parts | parts
        for name in parts.keys() - {"values"}:
            changed.parts[name] = changed._on_cases(name, parts[name])
        return changed

    def without_cases(self) -> Self:
        """Only what holds for every case, which is light enough to send to any worker."""
        bare = copy(self)
        bare.parts = {
            name: part.isel(dict.fromkeys(self.case_dims, slice(0))).copy()
            for name, part in self.parts.items()
            if name == "edges" or (name == "values" and self.dim == "quantile")
        }
        return bare

    def rescaled(self, scale: Factor = 1, offset: Factor = 0) -> Self:
        """The forecast of ``scale * x + offset``, for a positive scale: a change of units."""

        def moved(part: xr.DataArray) -> xr.DataArray:
            values = part.astype(float_type(part.dtype), copy=False)  # Narrow types would overflow.
            values = values if np.isscalar(scale) and scale == 1 else values * scale
            return (values + offset).assign_attrs(part.attrs)

        in_units = (name for name in self.parts if name in self._in_data_units)
        return self.with_parts(**{name: moved(self.parts[name]) for name in in_units})

    def in_categories(self, edges: xr.DataArray) -> xr.DataArray:
        """The probability of each ``category`` between the values along ``edge``."""
        below = xr.apply_ufunc(
            lambda values, levels: self.cumulative(values[..., None, :], levels),
            self.values if self.dim else self.values.expand_dims("case_value"),
            edges,
            input_core_dims=[[self.dim or "case_value"], ["edge"]],
            output_core_dims=[["edge"]],
        )
        return shares(below)

    def cumulative(self, values: Array, level: Array) -> Array:
        """The probability of at most ``level``, for cases whose values are on the last axis."""
        raise DataError(f"A {self.kind} forecast gives probabilities only for its own edges.")

    def __repr__(self) -> str:
        sizes = ", ".join(f"{dim}: {size}" for dim, size in self.values.sizes.items())
        return f"{type(self).__name__}({sizes})"

    def _on_cases(self, name: str, part: xr.DataArray) -> xr.DataArray:
        if strange := set(part.dims) - {*self.values.dims, "edge"}:
            raise DimensionError(
                f"The forecast's {name} have the dimensions {sorted(map(str, strange))}, which "
                f"its values, on {self.values.dims}, lack."
            )
        sizes = self.values.sizes
        if any(sizes.get(d, n) != n and d not in part.indexes for d, n in part.sizes.items()):
            raise DimensionError(
                f"The forecast's {name}, on {dict(part.sizes)}, do not fit its values, on "
                f"{dict(sizes)}."
            )
        if name == "edges" and "edge" not in part.dims:
            raise DimensionError(f"Edges need an 'edge' dimension, but these have {part.dims}.")
        absent = {dim: self.values.sizes[dim] for dim in self.case_dims if dim not in part.dims}
        shared = {dim: self.values[dim] for dim in part.dims if dim in self.values.indexes}
        indexed = {dim: labels for dim, labels in shared.items() if dim in part.indexes}
        part = part.reindex(indexed, copy=False).expand_dims(absent)
        coords = {k: c for k, c in self.values.coords.items() if set(c.dims) <= set(part.dims)}
        return part.assign_coords(coords)


def shares(cumulative: xr.DataArray) -> xr.DataArray:
    """Probabilities by ``category``, from those of being at or below each ``edge``."""
    return xr.apply_ufunc(
        lambda below: np.diff(below, prepend=0, append=1),
        cumulative,
        input_core_dims=[["edge"]],
        output_core_dims=[["category"]],
    )


def float_type(dtype: np.dtype) -> np.dtype:
    """The type in which values are compared with thresholds."""
    return np.dtype(np.float32 if dtype.kind == "f" and dtype.itemsize <= 4 else np.float64)


def labelled(values: Any, dim: str | int | None = None, role: str | None = None) -> xr.DataArray:
    """Numbers as a DataArray, whose dimension or axis ``dim`` is renamed to its ``role``."""
    if isinstance(values, pd.Series):
        values = values.to_xarray()
    if not isinstance(values, xr.DataArray):
        values = _unlabelled(values, role, dim if isinstance(dim, int) else -1)
    elif role is not None:
        values = _renamed(values, values.dims[dim] if isinstance(dim, int) else dim, role)
    if role is not None and role not in values.dims:
        raise _lacking(values, role)
    if values.dtype.kind not in "fiub":
        raise DataError(f"Forecasts and observations must be numbers, not {values.dtype} values.")
    return values


def unmasked(values: Any) -> Any:
    """With NaN for what is masked, in an array or in a list of them."""
    if np.ma.isMaskedArray(values):
        return np.ma.filled(values.astype(np.result_type(values, np.float32)), np.nan)
    if isinstance(values, list | tuple) and any(
        issubclass(kind, list | tuple | np.ma.MaskedArray) for kind in set(map(type, values))
    ):
        return [unmasked(each) for each in values]
    return values


def _unlabelled(values: Any, role: str | None, axis: int) -> xr.DataArray:
    if not hasattr(values, "dask"):
        try:
            values = np.asarray(unmasked(values))
            values = values.astype(float) if values.dtype == object else values
        except (TypeError, ValueError) as error:
            raise DataError(
                f"These are not an array of numbers ({error}). Pad with NaN."
            ) from error
    dims = [f"dim_{i}" for i in range(values.ndim - (role is not None))]
    if role is not None and values.ndim:
        dims.insert(axis % values.ndim, role)
    return xr.DataArray(values, dims=dims)


def _renamed(values: xr.DataArray, dim: Hashable, role: str) -> xr.DataArray:
    if dim not in values.dims:
        raise _lacking(values, dim)
    if dim != role and role in values.dims:
        raise DimensionError(f"This forecast has both {dim!r} and {role!r}. Rename or select one.")
    return values if dim == role else values.drop_vars(role, errors="ignore").rename({dim: role})


def _lacking(values: xr.DataArray, dim: Hashable) -> DimensionError:
    return DimensionError(
        f"This kind of forecast needs a {dim!r} dimension, but has {values.dims}. "
        "Name the one that holds each case's values with dim=."
    )
