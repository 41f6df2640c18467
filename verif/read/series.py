"""An observed record as one array, for a hindcast to learn from."""

from dataclasses import replace
from os import PathLike

import pandas as pd
import xarray as xr

from verif.errors import ReadError
from verif.read import cases
from verif.read.archives import read_archive
from verif.read.contents import Contents, Reading


def read_series(path: str | PathLike[str], reading: Reading | None = None) -> xr.DataArray:
    """An observed record, of an index, stations or a grid, on ``time`` and its places."""
    reading = replace(reading or Reading(), observations=True)
    archive = read_archive(path, reading)
    reading.roles.check()
    record = archive[0]
    if len(archive) > 1 or "time" not in record:
        raise ReadError(f"{path}: an observed record needs times, and one grid throughout.")
    series = record.first
    if not record.flat:
        return series if "time" in series.dims else series.swap_dims({record.time_dims[0]: "time"})
    return _as_cube(record)


def _as_cube(record: Contents) -> xr.DataArray:
    places = cases.place_keys(record.first.coords)
    names = [name for name in ("time", "end", "station", "lat", "lon") if name in record]
    table = pd.DataFrame({"value": record.first.data} | {n: record[n].to_numpy() for n in names})
    if table.duplicated(["time", *places]).any():
        raise ReadError(f"{record.source} holds several quantities. Save one of them by itself.")
    cube = table.set_index(["time", *places])["value"].to_xarray().sortby("time")
    for name, dim in {"end": "time", "lat": "station", "lon": "station"}.items():
        if name in table and dim in cube.dims:
            cube[name] = table.groupby(dim)[name].first().to_xarray()
    return cube.rename(record.first.name).assign_attrs(record.first.attrs)
