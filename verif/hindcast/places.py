"""The places of a grid, of stations or of one index, as one flat axis."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from verif.audit import EXAMPLES_SHOWN
from verif.errors import DimensionError, OptionError, unknown
from verif.kinds.forecast import Array


@dataclass(frozen=True)
class Box:
    """Latitudes in any order, and longitudes from west to east, in degrees. Edges are inside."""

    lat: tuple[float, float] = (-90, 90)
    lon: tuple[float, float] = (0, 360)

    @classmethod
    def parse(cls, given: Box | Mapping[str, Any]) -> Box:
        """Read ``{lat = [south, north], lon = [west, east]}``."""
        if isinstance(given, Box):
            return given
        try:
            sides = {key: (float(a), float(b)) for key, (a, b) in given.items()}
        except (AttributeError, TypeError, ValueError):
            raise OptionError(
                f"Cannot read the box {given!r}. Write {{lat = [-5, 5], lon = [190, 240]}}."
            ) from None
        for key in sides.keys() - {"lat", "lon"}:
            raise unknown("side of a box", key, ["lat", "lon"])
        return cls(**sides)

    def holds(self, lat: Array, lon: Array) -> Array:
        """Whether each point is inside."""
        slack = 1e-4  # Coordinates are often float32.
        west, east = self.lon
        width = 360 if east - west >= 360 else (east - west) % 360
        within = (lon - west + slack) % 360 <= width + 2 * slack
        return within & (lat >= min(self.lat) - slack) & (lat <= max(self.lat) + slack)

    def __str__(self) -> str:
        return "lat {:g} to {:g}, lon {:g} to {:g}".format(*self.lat, *self.lon)


@dataclass(frozen=True, eq=False)
class Places:
    """Labels flat arrays and flattens labelled ones. Places that never have data are left out."""

    kept: xr.DataArray
    """True at each place of the flat axis; it also carries the coordinates and the units."""

    @cached_property
    def _index(self) -> Array:
        return np.flatnonzero(self.kept.to_numpy())

    def __len__(self) -> int:
        return self._index.size

    @cached_property
    def lat(self) -> Array | None:
        """Each place's latitude, if it has one."""
        return self._coordinate("lat")

    @cached_property
    def lon(self) -> Array | None:
        """Each place's longitude, if it has one."""
        return self._coordinate("lon")

    @cached_property
    def weights(self) -> Array:
        """Each place's area on a grid, and otherwise 1, with a mean of 1."""
        area = self._coordinate("area")
        if area is None and self.lat is not None and self.kept.ndim > 1:
            area = np.cos(np.radians(self.lat)).clip(1e-9)
        return np.ones(len(self)) if area is None else area / area.mean()

    def inside(self, box: Box) -> Array:
        """Whether each place is in a box, which must hold at least one."""
        if self.lat is None or self.lon is None:
            raise OptionError(f"A box ({box}) needs a field with latitudes and longitudes.")
        inside = box.holds(self.lat, self.lon)
        if not inside.any():
            raise OptionError(f"There is no point with data in the box {box}. Widen it.")
        return inside

    def name(self, place: int) -> str:
        """A place by its coordinates."""
        at = np.unravel_index(self._index[place], self.kept.shape or 1)
        labels = [
            f"{dim} {self.kept[dim].to_numpy()[index]}"
            for dim, index in zip(self.kept.dims, at, strict=False)
            if dim in self.kept.coords
        ]
        return " ".join(labels) or f"place {place + 1}"

    def names(self, chosen: Array) -> tuple[str, ...]:
        """The names of the first few ``chosen`` places, as examples for an audit."""
        return tuple(map(self.name, np.flatnonzero(chosen)[: EXAMPLES_SHOWN + 1]))

    def as_one(self) -> Places:
        """The one place of an index that is made from these."""
        return Places(xr.DataArray(True, attrs=self.kept.attrs))

    def label(self, values: Array, *dims: str) -> xr.DataArray:
        """An array whose last axis is the places, as a DataArray on ``dims`` and the places'."""
        leading = values.shape[:-1]
        full = np.full((*leading, self.kept.size), np.nan, np.result_type(values, np.float32))
        full[..., self._index] = values
        return xr.DataArray(
            full.reshape((*leading, *self.kept.shape)),
            dims=(*dims, *self.kept.dims),
            coords=self.kept.coords,
            attrs=self.kept.attrs,
        )

    def flatten(self, values: xr.DataArray, *dims: Hashable) -> Array:
        """A labelled array as (place, ``dims``...). What lacks the places is the same at each."""
        if strange := set(values.dims) - {*self.kept.dims, *dims}:
            raise DimensionError(
                f"A forecast for one season has the dimensions {(*self.kept.dims, *dims)}, "
                f"but this one also has {sorted(map(str, strange))}."
            )
        indexes = self.kept.indexes
        if not all(
            indexes[d].equals(labels) for d, labels in values.indexes.items() if d in indexes
        ):
            values = values.reindex({d: indexes[d] for d in values.indexes if d in indexes})
        sizes = {**self.kept.sizes, **{dim: values.sizes[dim] for dim in dims}}
        if any(values.sizes[dim] != sizes[dim] for dim in values.dims):
            raise DimensionError(f"A forecast needs the sizes {sizes}, not {dict(values.sizes)}.")
        full = values.variable.set_dims(sizes).transpose(*sizes).to_numpy()
        return full.reshape(self.kept.size, *full.shape[self.kept.ndim :])[self._index]

    def _coordinate(self, name: str) -> Array | None:
        if name not in self.kept.coords:
            return None
        return self.flatten(self.kept.coords[name].reset_coords(drop=True)).astype(float)
