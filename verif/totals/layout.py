"""The shape of the cases, and the windows in which they are visited."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Any, Self

import numpy as np
import xarray as xr

from verif.kinds.forecast import Array
from verif.kinds.shortcuts import coords_of, indexes_of
from verif.pair.pairs import Pairs
from verif.totals.storage import is_lazy

Window = tuple[slice, ...]
"""A box of cases: a start and a stop along each dimension."""

FEW_CASES = 2**21
SPATIAL = {"lat", "lon", "station", "x", "y", "level", "place", "point", "cell", "site", "region"}


@dataclass(frozen=True)
class Layout:
    """The case dimensions, in the order that the first forecast holds them in memory."""

    dims: tuple[Hashable, ...]
    shape: tuple[int, ...]
    coords: Mapping[Hashable, xr.Variable]
    indexes: Mapping[Hashable, xr.Index]
    time_dims: tuple[Hashable, ...]
    """The time-like dimensions, in the forecast's own order."""
    own_order: tuple[Hashable, ...]
    """All the dimensions, in that order."""
    rows: xr.Variable | None
    chunks: tuple[tuple[int, ...], ...] | None
    """The forecast's, if it is lazy and has too many cases for a few numbers each to be held."""

    @classmethod
    def of(cls, pairs: Pairs) -> Self:
        """The layout of paired forecasts."""
        forecast = next(iter(pairs.forecasts.values()))
        values = forecast.values.variable
        sizes = dict(zip(values.dims, values.shape, strict=True))
        dims = forecast.case_dims
        coords = {
            name: coord
            for name, coord in coords_of(forecast.values).items()
            if forecast.dim not in coord.dims
        }
        time_dims = _time_dims(dims, coords, pairs.rows)
        if isinstance(values.data, np.ndarray):
            strides = dict(zip(values.dims, values.data.strides, strict=True))
            dims = tuple(sorted(dims, key=lambda dim: -abs(strides[dim])))
        dims = dims or ("case",)
        shape = tuple([sizes.get(dim, 1) for dim in dims])
        many = is_lazy(values.data) and math.prod(shape) > FEW_CASES
        return cls(
            dims,
            shape,
            coords,
            indexes_of(forecast.values),
            time_dims,
            forecast.case_dims or dims,
            pairs.rows,
            tuple(values.chunksizes[dim] for dim in dims) if many else None,
        )

    @property
    def place_dims(self) -> tuple[Hashable, ...]:
        """The dimensions that tell one place from another."""
        return tuple(dim for dim in self.dims if dim not in self.time_dims)

    @property
    def place_axes(self) -> tuple[int, ...]:
        """Their positions."""
        return tuple(map(self.dims.index, self.place_dims))

    @property
    def place_by_place(self) -> bool:
        """Whether a window holds long stretches of time for only some of the places."""
        first = self.shape if self.chunks is None else [sizes[0] for sizes in self.chunks]
        box = extent(next(windows(whole(first), 2**16)))
        places, every = (
            math.prod(sizes[i] for i in self.place_axes) for sizes in (box, self.shape)
        )
        return places < min(every, math.prod(box) // places)

    @property
    def matched(self) -> Array:
        """Aligned: whether the cases at each time were paired with a row of the observations."""
        shape = [size if dim in self.time_dims else 1 for dim, size in self.sizes.items()]
        return np.broadcast_to(True if self.rows is None else self.aligned(self.rows) >= 0, shape)

    @property
    def sizes(self) -> dict[Hashable, int]:
        """The length of each dimension."""
        return dict(zip(self.dims, self.shape, strict=True))

    def aligned(self, variable: xr.Variable, last: str | None = None) -> Any:
        """A view of the data with an axis for each dimension, of length 1 where it is constant."""
        dims = self.dims if last is None else (*self.dims, last)
        if variable.dims == dims:
            return variable.data
        order = [variable.dims.index(dim) for dim in dims if dim in variable.dims]
        axes = tuple(slice(None) if dim in variable.dims else None for dim in dims)
        return variable.data.transpose(order)[axes]

    def coordinate(self, name: Hashable) -> Array:
        """A coordinate's values, aligned."""
        variable = self.coords[name]
        return self.aligned(xr.Variable(variable.dims, variable.values, fastpath=True))


def whole(shape: Sequence[int]) -> Window:
    """The window that covers everything."""
    return tuple(slice(0, size) for size in shape)


def extent(window: Window) -> tuple[int, ...]:
    """A window's shape."""
    return tuple([part.stop - part.start for part in window])


def within(array: Any, window: Window) -> Any:
    """The part of an aligned array that a window covers, still ready to broadcast."""
    parts = zip(window, array.shape, strict=False)
    return array[tuple(part if size > 1 else slice(None) for part, size in parts)]


def windows(region: Window, limit: int, multiple: int = 1) -> Iterator[Window]:
    """Cut a region into even windows of at most ``limit`` cells, in the order of memory.

    If it must be cut at all, their number is a ``multiple`` where that can be.

    >>> [extent(window) for window in windows(whole((2, 5, 3)), limit=10)]
    [(1, 2, 3), (1, 3, 3), (1, 2, 3), (1, 3, 3)]
    """
    shape = extent(region)
    if math.prod(shape) <= limit:
        yield region
        return
    axis = next(axis for axis in range(len(shape)) if math.prod(shape[axis + 1 :]) <= limit)
    pieces = math.ceil(shape[axis] / (limit // math.prod(shape[axis + 1 :])))
    pieces = min(pieces + -pieces % multiple, shape[axis])
    ends = [region[axis].start + i * shape[axis] // pieces for i in range(pieces + 1)]
    for outer in product(*(range(part.start, part.stop) for part in region[:axis])):
        for along in pairwise(ends):
            yield (*(slice(i, i + 1) for i in outer), slice(*along), *region[axis + 1 :])


def _time_dims(
    dims: tuple[Hashable, ...], coords: Mapping[Hashable, xr.Variable], rows: xr.Variable | None
) -> tuple[Hashable, ...]:
    if rows is not None:
        return tuple(dim for dim in dims if dim in rows.dims)
    timed = {dim for name in ("time", "start") if name in coords for dim in coords[name].dims}
    timed |= {"time", "start", "case"}.intersection(dims)
    if timed or "time" in coords:
        return tuple(dim for dim in dims if dim in timed or dim == "lead")
    located = {dim for name in ("lat", "lon") if name in coords for dim in coords[name].dims}
    unnamed = [dim for dim in dims if dim not in (*SPATIAL, *located, "lead")]
    return tuple(dim for dim in dims if dim in ("lead", *unnamed[:1]))
