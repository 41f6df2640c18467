"""A Dataset's dimensions and coordinates under the names that have a meaning."""

import re
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from verif.errors import ReadError
from verif.read import cells, clock, dates, leads
from verif.read.contents import Reading
from verif.read.labels import start_or_time_error
from verif.read.names import PLAIN_TIMES, STEPS, likeliest, plain, usual_role

AXES = ("start", "lead", "station", "member", "quantile", "category", "forecaster", "time")
COORDINATES = (*AXES, "end", "lat", "lon", "area")
_STANDARD_NAMES = {
    "forecast_reference_time": "start",
    "forecast_period": "lead",
    "realization": "member",
    "latitude": "lat",
    "longitude": "lon",
    "cell_area": "area",
}
_IRI = {"S": "start", "F": "start", "L": "lead", "M": "member", "T": "time", "C": "category"}
_DEGREES = {"lat": re.compile(r"degrees?_?(north|N)"), "lon": re.compile(r"degrees?_?(east|E)")}


def evident_role(name: Hashable, attrs: dict[Any, Any]) -> str | None:
    """The role of a dimension or a coordinate, by its attributes or else by its name."""
    if attrs:
        units = str(attrs.get("units", ""))
        if role := _STANDARD_NAMES.get(str(attrs.get("standard_name"))):
            return role
        if attrs.get("cf_role") == "timeseries_id":
            return "station"
        for role, pattern in _DEGREES.items():
            if pattern.fullmatch(units):
                return role
        if attrs.get("long_name") == "initial time of forecast":
            return "start"
        if usual_role(name) is None and name not in _IRI and " since " in units:
            return "time"
    known = _IRI.get(str(name)) or usual_role(name)
    return known if known in COORDINATES and plain(name) not in ("sample", "id") else None


def bounds_of(variables: Mapping[Any, xr.Variable]) -> set[Any]:
    """The names that variables give for the bounds of their cells."""
    return {v.attrs.get("bounds") or v.encoding.get("bounds") for v in variables.values()} - {None}


def label_names(data: xr.Dataset) -> list[Any]:
    """The variables that say when or where the others are, though they are not coordinates."""
    bounds, roles = bounds_of(data.variables), ("start", "time", "lead", "station", "lat", "lon")
    return [n for n, v in data.items() if n in bounds or evident_role(n, v.attrs) in roles]


def unattached(data: xr.Dataset) -> set[Any]:
    """The coordinates that lie on no variable: bounds, and those of variables left out."""
    shapes = [set(data.variables[name].dims) for name in data.data_vars]
    coords = data.coords.variables
    return {n for n, c in coords.items() if not any(set(c.dims) <= dims for dims in shapes)}


def coordinate_roles(data: xr.Dataset, stated: dict[Any, str], reading: Reading) -> dict[str, Any]:
    """The one dimension or coordinate that has each role."""
    names = [*data.coords, *(dim for dim in data.dims if dim not in data.coords)]
    found = {role: name for name, role in stated.items() if name in names and role in COORDINATES}
    evident: dict[str | None, list[Any]] = {}
    for name in names:
        if name not in stated:
            attrs = data.variables[name].attrs if name in data.coords else {}
            evident.setdefault(evident_role(name, attrs), []).append(name)
    for role in COORDINATES:
        candidates = evident.get(role, [])
        labelled = [name for name in candidates if name in data.coords]
        ids = [name for name in labelled if "cf_role" in data[name].attrs]
        if candidates and role not in found:
            found[role] = likeliest(ids or labelled or candidates)
    if "lat" not in found and "lon" not in found and {"X", "Y"} <= data.indexes.keys():
        found |= {"lat": "Y", "lon": "X"} if abs(data.indexes["Y"]).max() <= 90 else {}
    plain_times = [name for name in evident.get("time", []) if plain(name) in PLAIN_TIMES]
    if "start" not in found and plain_times and "time" in found:
        if found["time"] != plain_times[0] and "lead" in found:
            found["start"] = plain_times[0]
        elif "time" not in stated.values() and _is_start(data, found, reading):
            reading.audit.assumed(f"that {found['time']} is the start, since it has leads")
            found["start"] = found.pop("time")
    return found


def _is_start(data: xr.Dataset, found: dict[str, Any], reading: Reading) -> bool:
    """Whether a dimension called time, beside one of leads, holds the starts."""
    if "lead" not in found or found["lead"] not in data.dims or found["time"] not in data.indexes:
        return False
    time, lead = data[found["time"]], data[found["lead"]]
    if "valid" in str(time.attrs.get("long_name")).lower() or time.name not in data.dims:
        return False
    if not (clock.is_time(time) or " since " in str(time.attrs.get("units"))):
        return False
    if any(time.name in v.dims and lead.name not in v.dims for v in data.data_vars.values()):
        return False
    duration = lead.dtype.kind == "m" or "timedelta" in str(lead.attrs.get("dtype"))
    if duration or plain(lead.name) in STEPS or (reading.alone and "units" in lead.attrs):
        return True
    if "source" in data.encoding and not reading.alone:
        raise start_or_time_error(time.name)
    return False


def standardised(data: xr.Dataset, roles: dict[str, Any], reading: Reading) -> xr.Dataset:
    """Coordinates renamed to their roles, with real times, leads and station ids."""
    stacked = [dim for dim in data.dims if isinstance(data.indexes.get(dim), pd.MultiIndex)]
    data = data.reset_index(stacked) if stacked else data
    data = data.assign_coords(_decoded(data, roles, reading))
    data = data.drop_vars(unattached(data))
    renames = {name: role for role, name in roles.items() if name != role}
    asked = [name for name in renames if name in reading.keep and name not in data.coords]
    data = data.assign_coords({name: data[name].variable for name in asked})
    # A bare dimension gives way to the coordinate that labels it.
    for name, role in list(renames.items()):
        if role in data.variables and role not in renames:
            renames[role] = f"{role}_label"
        elif role in data.dims and role not in renames:
            data = data.rename_dims({role: f"{role}_position"})
        if name in reading.keep and name not in COORDINATES and name in data.coords:
            data = data.assign_coords({f"{name} ": data[name].variable.to_base_variable()})
            renames[f"{name} "] = name
    if renames:
        # In two steps, since one name may take the place of another.
        data = data.rename({old: f"\0{new}" for old, new in renames.items()})
        data = data.rename({f"\0{new}": new for new in renames.values()})
    return _on_axes(data)


def _decoded(data: xr.Dataset, roles: dict[str, Any], reading: Reading) -> dict[Any, xr.Variable]:
    variables = {role: data[name].variable for role, name in roles.items() if name in data.coords}
    changed = {}
    for role in variables.keys() & {"start", "time", "end"}:
        variable, name = variables[role], roles[role]
        times, ends = _times(variable, name, reading)
        bounds = variable.attrs.get("bounds") or variable.encoding.get("bounds")
        if role == "time" and bounds in data.variables:
            edges = data[bounds].variable.transpose(*variable.dims, ...)
            inherited = {k: v for k, v in variable.attrs.items() if k in ("units", "calendar")}
            edges = xr.Variable(edges.dims, edges.to_numpy(), inherited | edges.attrs)
            times, ends = _period(_times(edges, bounds, reading)[0])
        changed[name] = xr.Variable(variable.dims, times)
        if role == "time" and ends is not None and "end" not in roles:
            changed["end"] = xr.Variable(variable.dims, ends)
    if "lead" in variables:
        lead = variables["lead"]
        if lead.dtype.kind in "fium":
            standard = leads.standard(lead.to_numpy(), roles["lead"], lead.attrs)
            changed[roles["lead"]] = xr.Variable(lead.dims, *standard)
    if "station" in variables and variables["station"].dtype != object:
        ids = variables["station"].to_numpy()
        ids = np.char.decode(ids, errors="replace") if ids.dtype.kind == "S" else ids
        ids = cells.text(pd.Series(ids.ravel())).reshape(ids.shape)
        changed[roles["station"]] = xr.Variable(variables["station"].dims, ids)
    if "time" not in roles and "start" not in roles and "year" in data.indexes:
        changed |= _of_years(data, reading)
    return changed


def _of_years(data: xr.Dataset, reading: Reading) -> dict[str, xr.Variable]:
    """The periods of a dimension of years: whole ones, or any seasons that go with them."""
    parts = [data["year"]]
    if _times(parts[0].variable, "year", reading)[1] is None:
        return {}
    if "season" in data.coords and dates.are_seasons(pd.Series(data["season"].data.ravel())):
        parts = list(xr.broadcast(*parts, data["season"]))
    edges: Any = dates.from_columns(
        [pd.Series(p.data.ravel(), name=p.name) for p in parts], reading
    )
    time, end = (xr.Variable(parts[0].dims, edge.reshape(parts[0].shape)) for edge in edges)
    return {"time": time, "end": end}


def _times(variable: xr.Variable, name: Hashable, reading: Reading) -> tuple[Any, Any]:
    """The beginnings of some times, and their ends if they are periods."""
    values, units = variable.to_numpy(), str(variable.attrs.get("units", ""))
    if units == "julian_day":
        values, units = values.astype(float) - 2440587.5, "days since 1970-01-01"
    if clock.is_time(values):
        return clock.from_ticks(clock.ticks(values), clock.calendar_of(values)), None
    if values.dtype.kind in "fiu" and " since " in units.lower():
        calendar = str(variable.attrs.get("calendar", clock.REAL))
        half = float(variable.attrs.get("pointwidth", 0)) / 2
        try:
            if not half or (half == 0.5 and not (values % 1).any()):
                return clock.decoded(values, units, calendar), None
            begin, end = (clock.decoded(values + side, units, calendar) for side in (-half, half))
            return begin, end
        except (ValueError, KeyError, OverflowError) as error:
            raise ReadError(
                f"the times in {name}, in {units!r} and the calendar {calendar!r}, make no dates. "
                "Give them units such as 'days since 2000-01-01'."
            ) from error
    if values.dtype.kind == "m" or (values.dtype.kind in "fiub" and not dates.are_dates(values)):
        return values, None
    try:
        times, ends = dates.from_columns([pd.Series(values.ravel(), name=name)], reading)
    except ReadError:
        if values.dtype.kind in "fiu":
            return values, None
        raise
    return times.reshape(values.shape), None if ends is None else ends.reshape(values.shape)


def _period(bounds: Any) -> tuple[Any, Any]:
    begin, end = bounds[..., 0], bounds[..., -1]
    if (begin == end).all():
        return begin, None
    # Some providers end a month on its last day, and not at the beginning of the next.
    after = clock.shifted(end, 1, "days")
    if not clock.into_month(begin).any() and (clock.into_month(after) < clock.DAY).all():
        end = clock.shifted(end, 1, "months")
    return begin, end


def _on_axes(data: xr.Dataset) -> xr.Dataset:
    """Let each coordinate that alone runs along a bare dimension be that dimension."""

    def along(role: str) -> Hashable | None:
        return data[role].dims[0] if role in data.coords and data[role].ndim == 1 else None

    timed = along("time") or along("start")
    if timed and timed in (along("station"), along("lat")) and len(data[timed]) > 1:
        renames = {} if timed == "case" else {timed: "case"}
        return data.drop_indexes(timed, errors="ignore").rename_dims(renames)
    for role in (*AXES, "lat", "lon"):
        dim = along(role)
        shared = role in ("lat", "lon") and along("lat") == along("lon")
        if dim and dim not in (*COORDINATES, "case", "year", "season") and not shared:
            data = data.swap_dims({dim: role})
        elif dim == role and role not in data.indexes:
            data = data.set_xindex(role)
    return data
