"""WFRT verif's NetCDF: variables on ``time`` (the start), ``leadtime`` and ``location``."""

from pathlib import Path

import numpy as np
import xarray as xr

from verif.errors import ReadError
from verif.read import clock
from verif.read.blocks import LAZY_BYTES
from verif.read.formats import netcdf

DIMENSIONS = ("time", "leadtime", "location")
VARIABLES = ("obs", "fcst", "ensemble", "cdf", "x")
LAST_DIMENSIONS = {"ensemble": "member", "cdf": "threshold", "x": "quantile"}


def recognises(path: Path, head: bytes) -> bool:
    """Has one of the format's variables the format's dimensions?"""
    if not netcdf.recognises(path, head) or (head.startswith(b"CDF") and b"leadtime" not in head):
        return False
    import netCDF4

    try:
        with netCDF4.Dataset(path) as file:
            named = [file[name] for name in VARIABLES if name in file.variables]
            return any(variable.dimensions[:3] == DIMENSIONS for variable in named)
    except OSError:
        return False


def read(path: Path, notes: list[str]) -> xr.Dataset:
    """The file's variables, under verif's names and with NaN for what is missing."""
    with netcdf.read(path) as stored:
        data = stored.chunk(time="auto") if path.stat().st_size > LAZY_BYTES else stored.load()
    for dim in (*DIMENSIONS, "threshold", "quantile"):
        if dim in data.dims and not (dim in data.indexes and data.indexes[dim].is_unique):
            raise ReadError(
                f"{path}: the variable {dim!r} must label its dimension, with no value repeated. "
                "Correct it, or fetch the file again."
            )
    data = data.set_coords({"lat", "lon", "altitude"} & data.keys())
    for name, variable in data.data_vars.items():
        if variable.dtype.kind in "fi":
            data[name] = variable.where((variable != -999) & (variable < 1e30))
    last = {data[name].dims[-1]: dim for name, dim in LAST_DIMENSIONS.items() if name in data}
    names = {"time": "start", "leadtime": "lead", "location": "station", "x": "quantiles", **last}
    data = data.assign_coords(
        time=_starts(path, data["time"]),
        leadtime=_hours(data["leadtime"]),
        location=[str(label).removesuffix(".0") for label in data["location"].values],
    )
    if "quantile" in data.indexes:
        data["quantile"] = data["quantile"].values.astype(str).astype(float)
    return data.rename({old: new for old, new in names.items() if old != new and _has(data, old)})


def _has(data: xr.Dataset, name: object) -> bool:
    return name in data.variables or name in data.dims


def _hours(lead: xr.DataArray) -> np.ndarray:
    unit = clock.time_unit(lead.attrs.get("units")) or "hours"
    return lead.values.astype(float) * clock.SECONDS.get(unit, clock.HOUR) / clock.HOUR


def _starts(path: Path, time: xr.DataArray) -> np.ndarray:
    units = time.attrs.get("units", "")
    if not (np.abs(time.values) < 1e19).all():
        raise ReadError(f"{path}: 'time' has a value that was never written. Write the file again.")
    return clock.decoded(time.values, units if "since" in units else "seconds since 1970-01-01")
