"""Laying one file's contents out by start and lead, so that it can join the others."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
import xarray as xr

from verif.errors import DataError
from verif.read import cases, clock, leads
from verif.read.contents import Contents, Reading


def in_whole_months(contents: Contents) -> bool:
    """Whether every period is one or more calendar months."""
    if "end" not in contents or not clock.is_time(contents["end"]):
        return False
    return clock.begin_months(contents["time"], contents["end"])


def with_leads(contents: Contents) -> Contents:
    """Add the leads that starts and valid times imply, and make those of one start a dimension."""
    if not all(name in contents and clock.is_time(contents[name]) for name in ("start", "time")):
        return contents
    if "lead" not in contents:
        monthly = in_whole_months(contents) or (
            clock.steps_by_months(contents["time"])
            and contents["time"].size > contents["start"].size
        )
        until = contents["end" if "end" in contents and not monthly else "time"]
        contents = contents.labelled(lead=leads.between(contents["start"], until, monthly))
    if contents.flat or contents["start"].size > 1 or "time" not in contents.first.dims:
        return contents
    lead = contents["lead"]
    if lead.size != contents["time"].size or "lead" in contents.first.dims:
        return contents

    def by_lead(array: xr.DataArray) -> xr.DataArray:
        array = array.squeeze("start") if "start" in array.dims else array
        start = array["start"].to_numpy().reshape(())
        labels = xr.Variable("time", lead.to_numpy().ravel(), lead.attrs)
        return array.assign_coords(start=start, lead=labels).swap_dims(time="lead")

    return contents.map(by_lead)


def as_dimension(contents: Contents, name: str) -> Contents:
    """A coordinate of one value as a dimension, along which the valid times then lie too."""

    def expanded(array: xr.DataArray) -> xr.DataArray:
        attrs = array[name].attrs
        array = array.expand_dims(name)
        array[name].attrs.update(attrs)
        followers = {"start": ("time", "end"), "lead": ("time", "end"), "time": ("end",)}
        followers["station"] = ("lat", "lon")
        for other in followers.get(name, ()):
            if other in array.coords and other not in array.dims:
                variable = array[other].variable
                array = array.assign_coords({other: variable.set_dims((name, *variable.dims))})
        return array

    return contents.map(expanded)


def without_undated(contents: Contents, reading: Reading) -> Contents:
    """Leave out the steps of a dimension of time that have no date."""
    for dim in {"time", "start"} & contents.first.indexes.keys():
        undated = pd.isna(contents[dim].to_numpy())
        if undated.any():
            reading.audit.dropped(undated.sum(), f"times of {contents.source} that have no date")
            contents = contents.isel({dim: np.flatnonzero(~undated)})
    return contents


def refuse_repeats(contents: Contents) -> None:
    """Refuse a cube that has one label twice, or a table that has one case twice."""
    first = contents.first
    columns: dict[Hashable, list] = {
        dim: [first[dim].to_numpy()]
        for dim in ("start", "lead", "time", "station", "lat", "lon")
        if dim in first.indexes and not first.indexes[dim].is_unique
    }
    keys = cases.keys(first.coords, contents.quantities)
    if contents.flat and {"time", "start"} & set(keys):
        columns["case"] = [contents[key].to_numpy() for key in keys if contents[key].ndim]
    for dim, labels in columns.items():
        if dim == "time" and "end" in contents:
            labels.append(contents["end"].to_numpy())
        if labels and (twice := cases.repeated(cases.numbered(labels, first.sizes[dim]))):
            case = first.isel({dim: twice[1]})
            raise DataError(
                f"positions {twice[0]} and {twice[1]} along {dim} are duplicates: both are for "
                f"{cases.described(case, contents.quantities) or case[dim].item()}. Remove one."
            )
