"""Arrays in memory that need no matching, recognised in microseconds and left untouched."""

from collections.abc import Hashable
from functools import lru_cache
from typing import Any

import numpy as np
import xarray as xr

from verif.kinds import Forecast, as_forecast
from verif.kinds.forecast import labelled
from verif.kinds.shortcuts import coords_of, indexes_of, same_labels
from verif.pair.pairs import Pairs
from verif.read.contents import INNER_DIMS
from verif.read.coordinates import evident_role

_ARRAYS = (xr.DataArray, np.ndarray, Forecast, float, int)
_DESCRIBING = ("start", "lead", "time", "end", "station", "lat", "lon")


def already_paired(forecast: Any, observed: Any) -> Pairs | None:
    """The pairs, if the arrays have standard names and the same labels and units."""
    named = forecast if isinstance(forecast, dict) else {"forecast": forecast}
    if not named or not all(isinstance(one, _ARRAYS) for one in (observed, *named.values())):
        return None
    if isinstance(observed, Forecast):
        return None
    forecasts = {str(name): as_forecast(one) for name, one in named.items()}
    observed = labelled(observed)
    first, *rivals = forecasts.values()
    cases = first.values
    if (
        first.dim in observed.dims
        or not _fits(observed, cases)
        or not _is_standard(cases, observed)
    ):
        return None
    for rival in rivals:
        same_dims = set(rival.case_dims) == set(first.case_dims)
        if not (same_dims and _fits(rival.values, cases, rival.dim)):
            return None
    for one in forecasts.values():
        units = one.values.attrs.get("units")
        if units and units != observed.attrs.get("units", units):
            return None
        if "verif_role" in one.values.attrs or (units and "%" in str(units)):
            return None
    return Pairs(forecasts, observed)


def _fits(array: xr.DataArray, cases: xr.DataArray, inner: str | None = None) -> bool:
    """Whether an array lies on the cases, and says nothing of them that they do not."""
    sizes = dict(zip(cases.dims, cases.shape, strict=True))
    if any(sizes.get(d) != n and d != inner for d, n in zip(array.dims, array.shape, strict=True)):
        return False
    coords, indexes, own_indexes = coords_of(cases), indexes_of(cases), indexes_of(array)
    for name, coord in coords_of(array).items():
        other = coords.get(name)
        if inner in coord.dims or coord is other:
            continue
        if other is None:
            if coord.dims:
                return False
        elif name in own_indexes and name in indexes:
            if not same_labels(own_indexes[name], indexes[name]):
                return False
        elif name in _DESCRIBING and not coord.equals(other, equiv=_same):
            return False
    return True


def _same(one: Any, other: Any) -> bool:
    if hasattr(one, "dask") or hasattr(other, "dask"):
        return True
    return np.array_equal(one, other, equal_nan=one.dtype.kind in "fM")


def _is_standard(array: xr.DataArray, observed: xr.DataArray) -> bool:
    coords = coords_of(array)
    for name in (*array.dims, *coords):
        # A dimension called "number" holds no members if the observations have it too.
        if (role := _other_name(name)) and not (role in INNER_DIMS and name in observed.dims):
            return False
    if "category" in coords and coords["category"].dtype.kind in "OUS":
        return False  # Their names give their order.
    if "time" not in coords:
        return "start" not in coords and "year" not in array.dims
    if "start" in coords and "lead" not in coords:
        return False
    if "lead" in coords and coords["lead"].dtype.kind == "m":
        return False
    time = coords["time"]
    return time.dtype.kind == "M" or (time.dtype.kind in "iuf" and not np.all(time.values > 1000))


@lru_cache(maxsize=1024)
def _other_name(name: Hashable) -> str | None:
    role = evident_role(name, {})
    return None if role in (name, "forecaster") else role
