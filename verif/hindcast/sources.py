"""The files that a study names."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from verif.audit import Audit
from verif.errors import OptionError, ReadError, VerifError
from verif.hindcast.places import Box, Places
from verif.hindcast.series import Record, area_mean, as_record
from verif.hindcast.settings import build
from verif.kinds import Ensemble, Point
from verif.kinds.forecast import Array
from verif.read.archives import read_archive
from verif.read.contents import Reading
from verif.read.series import read_series

NEAR_DEGREES = 3
"""How far a point may be from its place, unless the places are further apart than that."""


@dataclass(frozen=True)
class _Site:
    lat: float
    lon: float


@dataclass(frozen=True)
class Source:
    """A file, and the part of it that is wanted."""

    file: str
    variable: str | None = None
    roles: Any = None
    """What ``--as`` says on the command line. The next two are named as their options."""
    dates: str | None = None
    missing: tuple[float, ...] | None = None
    region: Any = None
    point: Any = None
    """The place nearest to ``{lat, lon}``."""
    model: bool = False
    """The file is a dynamical model's hindcast."""

    def read(self, folder: Path, audit: Audit, box: Any = None, total: bool = False) -> Record:
        """The record; with a ``box``, its mean there. Days make a month's mean, or ``total``."""
        path = folder / self.file
        if not path.exists() and not any(path.parent.glob(path.name)):
            raise ReadError(f"There is no file {path}. Name the folder of the data with --data.")
        reading = replace(
            Reading.of(self.roles, self.variable, self.dates, self.missing), audit=audit
        )
        try:
            values = _runs(path, reading) if self.model else _monthly(path, reading, total)
        except VerifError as error:
            raise type(error)(_in_keys(str(error))) from error
        record = replace(as_record(values, self.file), source=self.file)
        if self.region is not None:
            record = _cut(record, Box.parse(self.region))
        if self.point is not None:
            record = _nearest(record, build(_Site, self.point), audit)
        return record if box is None else _averaged(_cut(record, Box.parse(box)))


def _in_keys(message: str) -> str:
    """A reader's advice, with its options spelt as the keys of a study.

    >>> print(_in_keys("Give --as time=day,hour, or --missing -1."))
    Give roles = { time = "day,hour" }, or missing = [-1].
    """
    value = r"([^\s'.,]+(?:[.,][^\s'.,]+)*)"
    stations = ', or if each column is a station, take all with roles = { observed = "*" }'
    for option, key in {
        r"--obs-variable NAME": f'variable = "NAME"{stations}',
        rf"--(?:obs-)?as (\w+)='?{value}'?": r'roles = { \1 = "\2" }',
        rf"--(?:obs-)?(variable|dates) {value}": r'\1 = "\2"',
        rf"--missing[ =]{value}": r"missing = [\1]",
    }.items():
        message = re.sub(option, key, message)
    return message


def _runs(path: Path, reading: Reading) -> xr.DataArray:
    reading = replace(reading, alone=False)
    forecasts = [one for piece in read_archive(path, reading) for one in piece.forecasts.values()]
    if len(forecasts) != 1 or not isinstance(forecasts[0], Point | Ensemble):
        raise ReadError(f"{path} must hold one model's values or members, on one grid.")
    values = forecasts[0].values
    if "start" not in values.coords or "case" in values.dims:
        raise ReadError(f"{path} must be a grid or stations, and say when each run started.")
    return values


def _monthly(path: Path, reading: Reading, total: bool) -> xr.DataArray:
    """An observed record. Daily values become monthly ones, which are missing if any day is."""
    values, audit = read_series(path, reading), reading.audit
    steps = pd.to_timedelta(np.diff(values["time"]))
    if steps.empty or steps.min() != pd.Timedelta(days=1):
        return values
    months = values.drop_vars("end", errors="ignore").resample(time="MS")
    count, sums = months.count(), months.sum(keep_attrs=True)
    audit.converted(f"the days of {path} to {'totals' if total else 'means'} of complete months")
    complete = sums.where(count == count["time"].dt.days_in_month)
    return complete if total else (complete / count).assign_attrs(values.attrs)


def _cut(record: Record, box: Box) -> Record:
    """The part of a record in a box, without the rows and columns of a grid that lie outside."""
    inside = record.places.inside(box)
    kept = (record.places.label(inside) == 1).assign_attrs(record.places.kept.attrs)
    for dim in kept.dims:
        lines = kept.any([other for other in kept.dims if other != dim])
        kept = kept.isel({dim: lines.to_numpy()})
    return replace(record, values=record.values[:, inside], places=Places(kept))


def _averaged(record: Record) -> Record:
    mean = area_mean(record.values, record.places.weights)[:, None]
    return replace(record, values=mean, places=record.places.as_one())


def _nearest(record: Record, site: _Site, audit: Audit) -> Record:
    lat, lon = record.places.lat, record.places.lon
    if lat is None or lon is None:
        raise OptionError(f"A point needs latitudes and longitudes, which {record.source} lacks.")
    distances = _degrees_from(site.lat, site.lon, lat, lon)
    at = int(distances.argmin())
    spacing = np.sort(_degrees_from(lat[at], lon[at], lat, lon))[:2].max()
    if not distances[at] <= max(spacing, NEAR_DEGREES):
        raise OptionError(
            f"The point at lat {site.lat:g}, lon {site.lon:g} is outside {record.source}, whose "
            f"nearest place with data is at lat {lat[at]:g}, lon {lon[at]:g}. Move the point."
        )
    audit.assumed(
        f"the place at lat {lat[at]:g}, lon {lon[at]:g} of {record.source} for the point at "
        f"lat {site.lat:g}, lon {site.lon:g}"
    )
    return replace(record, values=record.values[:, [at]], places=record.places.as_one())


def _degrees_from(lat: float, lon: float, lats: Array, lons: Array) -> Array:
    """Distances, which are infinite for a place without a position."""
    east = ((lons - lon + 180) % 360 - 180) * np.cos(np.radians(lat))
    return np.nan_to_num(np.hypot(lats - lat, east), nan=np.inf)
