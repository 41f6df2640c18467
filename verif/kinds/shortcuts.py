"""The few uses of xarray's insides. Its public ways would take most of a small score's time."""

from collections.abc import Hashable, Mapping
from typing import Any

import xarray as xr
from xarray.indexes import PandasIndex


def coords_of(array: xr.DataArray) -> Mapping[Hashable, xr.Variable]:
    """``array.coords.variables``."""
    return array._coords


def indexes_of(array: xr.DataArray) -> Mapping[Hashable, xr.Index]:
    """``array.xindexes``."""
    return array._indexes


def same_labels(one: Any, other: Any) -> bool:
    """Whether two indexes are equal. Most often they are so bit for bit."""
    if type(one) is type(other) is PandasIndex and one.index.dtype == other.index.dtype:
        a, b = one.index.values, other.index.values
        if hasattr(a, "tobytes") and a.tobytes() == b.tobytes():
            return True
    return one.equals(other)


def assembled(
    variable: xr.Variable,
    coords: Mapping[Hashable, xr.Variable],
    indexes: Mapping[Hashable, xr.Index],
    name: Hashable = None,
) -> xr.DataArray:
    """An array from parts that are known to fit. Labelled dimensions get the indexes they lack."""
    coords, indexes = dict(coords), dict(indexes)
    for dim in (coords.keys() - indexes.keys()).intersection(variable.dims):
        indexes[dim] = PandasIndex.from_variables({dim: coords[dim]}, options={})
        coords |= indexes[dim].create_variables({dim: coords[dim]})
    return xr.DataArray(variable, coords, name=name, indexes=indexes, fastpath=True)
