"""The text and NetCDF formats of the Weather Forecast Research Team's verif (Nipen et al.)."""

from pathlib import Path

import numpy as np
import xarray as xr

from verif.kinds.events import Level
from verif.read.formats.wfrt import netcdf, text
from verif.read.reader import Reader
from verif.read.units import units_attribute

ROLES = {"obs": "observed", "fcst": "point", "ensemble": "member", "quantiles": "quantile"}


def recognises(path: Path, head: bytes) -> bool:
    """Has the file this format's own names for its columns or dimensions?"""
    return netcdf.recognises(path, head) or text.recognises(path, head)


def read(path: Path) -> xr.Dataset:
    """The observations, and each kind of forecast that the file has."""
    with path.open("rb") as file:
        binary = netcdf.recognises(path, file.read(4096))
    notes: list[str] = []
    data = (netcdf if binary else text).read(path, notes)
    described = units_attribute(str(data.attrs.get("units", "")), notes)
    if "long_name" in data.attrs:
        described["long_name"] = str(data.attrs["long_name"])
    for name in ROLES.keys() & data.keys():
        data[name].attrs = {**described, "verif_role": ROLES[name]}
    if "cdf" in data:
        data = data.drop_dims("threshold").assign(_probabilities(data["cdf"].sortby("threshold")))
    data["lead"].attrs = {"units": "hours"}
    reach = (data["lead"].variable.astype(float) * 3600).round().astype(int)
    valid = data["start"].variable + reach * np.timedelta64(1, "s")
    forecasts = [n for n in ("fcst", "ensemble", "quantiles", "categories") if n in data]
    data.attrs = {"verif_notes": "\n".join(notes)}
    if forecasts:
        data.attrs["verif_default"] = forecasts[0]
    return data.assign_coords(time=valid)


def _probabilities(cdf: xr.DataArray) -> dict[str, xr.DataArray]:
    """The chance of not exceeding each threshold, and of the categories between them."""
    # By way of text, so that a float32 0.2 stays 0.2.
    levels = [Level(float(str(threshold))) for threshold in cdf["threshold"].values]
    cdf = cdf.drop_vars("threshold").drop_attrs(deep=False)
    found = {
        f"p{level}": cdf.isel(threshold=i).assign_attrs(
            verif_role="probability", verif_event=f"<={level}"
        )
        for i, level in enumerate(levels)
    }
    if len(levels) > 1:
        steps = cdf.pad(threshold=1, constant_values=(0, 1)).diff("threshold")
        # Rounding can leave a step just below zero. A larger fall is a fault, and stays one.
        steps = steps.where((steps >= 0) | (steps < -1e-6), 0)
        found["categories"] = (
            steps.where(cdf.notnull().all("threshold"))
            .rename(threshold="category")
            .assign_attrs(verif_role="category", verif_edges=",".join(map(str, levels)))
        )
    return found


READER = Reader("WFRT verif's text and NetCDF files", recognises, read)
