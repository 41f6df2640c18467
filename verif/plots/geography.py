"""Fields on grids or at stations, with the coastline."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable

from verif.errors import OptionError
from verif.kinds.forecast import Array
from verif.plots.style import FAINT, GUIDE, INK

COASTLINE = Path(__file__).parents[1] / "data" / "coastline.npz"
STEPS = np.array([0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 90, 180])
"""Degrees between ticks."""
MARKS = "significant"
MOST_DOTS = 45
"""Along either side of a map. On a finer grid, only some cells get their mark of significance."""


def is_located(field: xr.DataArray | xr.Dataset) -> bool:
    """Whether the values lie at several known latitudes and longitudes."""
    if not {"lat", "lon"} <= set(field.coords):
        return False
    return int((field["lat"] + field["lon"]).count()) > 1


@dataclass(frozen=True)
class Ground:
    """Where a map's values lie. Longitudes run on without a jump, even across 180° or 0°."""

    dims: tuple[Any, ...]
    lon: Array
    lat: Array
    order: tuple[Any, ...]
    """Puts values that are on ``dims`` in the order of the coordinates."""
    gridded: bool

    @classmethod
    def of(cls, field: xr.DataArray) -> Ground:
        """The ground of a field, cropped to where it has values along any other dimension."""
        if not is_located(field):
            raise OptionError(
                "A map needs scores at several latitudes and longitudes. Group them by place, "
                "as in result.regroup(result.places)."
            )
        lat, lon = field["lat"], field["lon"].copy(data=_unbroken(field["lon"].values))
        dims = tuple(dict.fromkeys([*lat.dims, *lon.dims]))
        held = field.notnull().any([d for d in field.dims if d not in dims]).transpose(*dims).values
        north, east = (
            c.variable.set_dims(dict(zip(dims, held.shape, strict=True))) for c in (lat, lon)
        )
        order: tuple[Any, ...] = (slice(None),) * len(dims)
        gridded = len(dims) == 2 and min(held.shape) > 1 and bool(np.isfinite(north + east).all())
        if gridded and lat.ndim == 1:
            order = np.ix_(_cropped(lat.values, held.any(1)), _cropped(lon.values, held.any(0)))
            gridded = all(_is_regular(c.values) for c in (lat, lon))
        elif gridded:  # A curvilinear grid with a seam would be smeared across the map.
            gridded = all(np.abs(np.diff(east.values, axis=axis)).max() < 90 for axis in (0, 1))
        if not gridded:
            order = (np.isfinite(north + east).values & (held | ~held.any()),)
        return cls(dims, east.values[order], north.values[order], order, gridded)

    def values(self, field: xr.DataArray) -> Array:
        """A field's values, shaped as ``lon`` and ``lat``."""
        if others := [dim for dim in field.dims if dim not in self.dims]:
            raise OptionError(f"One map cannot show every {others[0]}. Select with {others[0]}=.")
        return field.variable.transpose(*self.dims).values[self.order]

    @cached_property
    def extent(self) -> tuple[float, float, float, float]:
        """West, east, south and north, with a margin."""
        west, east, south, north = self.lon.min(), self.lon.max(), self.lat.min(), self.lat.max()
        span = max(east - west, north - south, 0.1)
        margin = span * (0.7 / max(self.lon.shape) + 0.01 if self.gridded else 0.1)
        across, up = max(span / 2 - (east - west), 0) / 2, max(span / 5 - (north - south), 0) / 2
        south, north = max(south - margin - up, -90), min(north + margin + up, 90)
        return west - margin - across, east + margin + across, south, north

    @property
    def stretch(self) -> float:
        """How much longer a degree of latitude is than one of longitude."""
        return 1 / max(math.cos(math.radians(sum(self.extent[2:]) / 2)), 0.3)

    @property
    def shape(self) -> float:
        """The map's height over its width."""
        west, east, south, north = self.extent
        return self.stretch * (north - south) / (east - west)

    def paint(self, ax: Axes, values: Array, **colours: Any) -> ScalarMappable:
        """Colour the cells or the stations that have a value."""
        if self.gridded:
            return ax.pcolormesh(self.lon, self.lat, values, shading="nearest", **colours)
        held = np.isfinite(values)
        style: Any = {"edgecolors": GUIDE, "linewidths": 0.3 * (self.lon.size < 1000), "zorder": 3}
        size = self._station_size(ax)
        return ax.scatter(self.lon[held], self.lat[held], size, values[held], **style | colours)

    def mark(self, ax: Axes, marked: Array) -> None:
        """Put a black dot on some places, with a white rim to show on dark colours."""
        lon, lat, size = self.lon, self.lat, math.sqrt(self._station_size(ax)) / 2.8
        if self.gridded:
            step = math.ceil(max(lon.shape) / MOST_DOTS)
            lon, lat, marked = (each[::step, ::step] for each in (lon, lat, marked))
            size = min(0.42 * _width(ax) / max(lon.shape), 3.5)
        style: Any = {"color": INK, "mec": "white", "mew": size / 7, "zorder": 4}
        ax.plot(lon[marked], lat[marked], "o", markersize=size, label=MARKS, **style)

    def wipe(self, ax: Axes) -> None:
        """Remove what was painted and marked, and leave the frame."""
        for artist in (*ax.collections, *(one for one in ax.lines if one.get_label() == MARKS)):
            artist.remove()

    def frame(self, ax: Axes, ticks: bool = True) -> None:
        """Draw the coastline, and keep the shapes true."""
        west, east, south, north = self.extent
        ax.plot(*_coast(self.extent), color=INK, linewidth=0.5, zorder=2, label="coastline")
        ax.set(xlim=(west, east), ylim=(south, north), aspect=self.stretch, facecolor=FAINT)
        if not self.gridded:
            ax.set_facecolor("#f6f7f9")
        for axis, ends, length in (
            (ax.xaxis, (west, east), _width(ax) / 40),
            (ax.yaxis, (south, north), _width(ax) * self.shape / 11),
        ):
            axis.set_visible(ticks)
            if not ticks:
                continue
            least = (ends[1] - ends[0]) / np.clip(length, 2, 5)
            step = STEPS[min(np.searchsorted(STEPS, least), STEPS.size - 1)]
            at = step * np.arange(math.ceil(ends[0] / step), math.ceil(ends[1] / step))
            axis.set_ticks(at, [degrees(tick, axis is ax.xaxis) for tick in at], size="small")
        for spine in ax.spines.values():
            spine.set(visible=True, color="#9ca3af", linewidth=0.5)

    def _station_size(self, ax: Axes) -> float:
        """In square points. Even a few stations must show their colour around a mark."""
        area = _width(ax) ** 2 * self.shape
        return float(np.clip(area / self.lon.size / 3, 2, 0.7 * math.sqrt(area)))


def degrees(value: float, longitude: bool) -> str:
    """A coordinate for a reader.

    >>> degrees(190, True), degrees(-5, False), degrees(180, True)
    ('170°W', '5°S', '180°')
    """
    value = round((value + 180) % 360 - 180 if longitude else value, 4)
    side = "" if abs(value) in (0, 180) else ("WE" if longitude else "SN")[int(value > 0)]
    return f"{abs(value):g}°{side}"


def _width(ax: Axes) -> float:
    """In points."""
    return ax.bbox.width * 72 / ax.figure.dpi


def _unbroken(lon: Array) -> Array:
    """Longitudes cut at the widest gap between them, unless they go round the world."""
    around = np.unique(lon[np.isfinite(lon)] % 360)
    gaps = np.diff(around, append=around[0] + 360)
    west = around[(gaps.argmax() + 1) % around.size]
    if around.size > 2 and gaps.max() < 1.5 * np.median(gaps):
        return lon
    return (lon - west + 1e-3) % 360 + west - 1e-3


def _cropped(coordinate: Array, held: Any) -> Array:
    """Positions in rising order, from just before the first value to just past the last."""
    order = np.argsort(coordinate)
    found = np.flatnonzero(held[order])
    return order[max(found[0] - 1, 0) : found[-1] + 2] if found.size else order


def _is_regular(coordinate: Array) -> bool:
    """Scattered places that were grouped by latitude and longitude make no grid."""
    steps = np.diff(np.sort(_unbroken(coordinate) if np.ptp(coordinate) > 180 else coordinate))
    return bool(steps.max() < 3 * steps.min())


@cache
def _coast(extent: tuple[float, float, float, float]) -> tuple[Array, Array]:
    """The lines that come near a map, so that files carry no others."""
    with np.load(COASTLINE) as coast:
        lon = np.concatenate(
            [np.append(coast["lon"] + 360 * turn, np.nan) for turn in range(-1, 3)]
        )
        lat = np.tile(np.append(coast["lat"], np.nan), 4)
    west, east, south, north = extent
    near = (lon > west - 10) & (lon < east + 10) & (lat > south - 10) & (lat < north + 10)
    kept = near | np.roll(near, 1)
    return np.where(near, lon, np.nan)[kept], lat[kept]
