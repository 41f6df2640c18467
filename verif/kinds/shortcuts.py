"""The few uses of xarray's insides. Its public ways would take most of a small score's time."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import xarray as xr
from xarray.indexes import PandasIndex

Coords = Mapping[Any, xr.Variable]
Indexes = Mapping[Hashable, xr.Index]


def coords_of(array: xr.DataArray) -> Coords:
    """``array.coords.variables``."""
    return array._coords


def indexes_of(array: xr.DataArray) -> Indexes:
    """``array.xindexes``."""
    return array._indexes


def same_labels(one: Any, other: Any) -> bool:
    """Whether two indexes are equal."""
    if type(one) is type(other) is PandasIndex and one.index.dtype == other.index.dtype:
        a, b = one.index.values, other.index.values
        # Objects, such as dates of two calendars, may refuse to be compared.
        plain = isinstance(a, np.ndarray) and a.dtype != object
        if plain and a.shape == b.shape and (a == b).all():
            return True
    return one.equals(other)


def assembled(
    variable: xr.Variable, coords: Coords, indexes: Indexes, name: Hashable = None
) -> xr.DataArray:
    """An array from parts that are known to fit. It gets its own copies of the coordinates."""
    coords, indexes = _indexed(coords, indexes)
    return xr.DataArray(variable, coords, name=name, indexes=indexes, fastpath=True)


def gathered(variables: Coords, coords: Coords, indexes: Indexes, attrs: Any = None) -> xr.Dataset:
    """The same for several variables."""
    if variables.keys() & coords.keys():
        return xr.Dataset(variables, coords, attrs)  # Which says what is wrong.
    coords, indexes = _indexed(coords, indexes)
    everything = {**variables, **coords}
    return xr.Dataset._construct_direct(everything, set(coords), attrs=attrs, indexes=indexes)


def _indexed(coords: Coords, indexes: Indexes) -> tuple[dict[Hashable, Any], dict[Hashable, Any]]:
    """Copies, with an index for each labelled dimension that lacks one."""
    # An index cannot be written to, so its labels can be shared.
    coords = {name: coord.copy(deep=name not in indexes) for name, coord in coords.items()}
    indexes = dict(indexes)
    for dim in [name for name, coord in coords.items() if coord.dims == (name,)]:
        if dim not in indexes:
            indexes[dim] = PandasIndex.from_variables({dim: coords[dim]}, options={})
            coords |= indexes[dim].create_variables({dim: coords[dim]})
    return coords, indexes
