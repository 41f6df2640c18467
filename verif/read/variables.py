"""Which variables of a Dataset are the forecasts and the observations."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import xarray as xr

from verif.errors import ReadError
from verif.kinds import Categories, Distribution, Forecast, Probability, as_forecast
from verif.kinds.events import Edges, Level
from verif.read import choice, headings, values
from verif.read.contents import INNER_DIMS, Contents, Reading
from verif.read.coordinates import (
    bounds_of,
    coordinate_roles,
    evident_role,
    label_names,
    standardised,
    unattached,
)
from verif.read.names import FORECAST_ROLES, listed, usual_role

PARTS = ("edges", "mean", "weights")
_ROLES = (*FORECAST_ROLES, "distribution", "sd", "value")
Hold = Callable[[xr.DataArray], xr.DataArray]
"""Gives a variable the values that it is to have: loaded, or lazy."""


def from_dataset(data: xr.Dataset, source: str, reading: Reading, hold: Hold) -> Contents:
    """Work out what a Dataset's names mean, and take the variables to score."""
    stated = reading.roles.among([*data.variables, *(d for d in data.dims if d not in data)])
    meanings: dict[Any, str | None] = dict.fromkeys([*data.dims, *data.variables])
    suffixes = tuple(v.attrs["verif_suffix"] for v in data.values() if "verif_suffix" in v.attrs)
    meanings = {n: None for n in meanings if n in data.data_vars or not str(n).endswith(suffixes)}
    data = data.set_coords(_labels(data, stated, reading))
    chosen = _chosen(data, stated, reading)
    data = data.drop_vars([name for name in data.data_vars if name not in chosen])
    data = _without_suffix(data)
    data = data.drop_vars(unattached(data) - bounds_of(data.variables))
    if suffixes:
        stated |= reading.roles.among([*data.coords, *data.dims])
    roles = coordinate_roles(data, stated, reading)
    if reading.observations or not ("source" in data.encoding or "forecaster" in stated.values()):
        roles.pop("forecaster", None)
    meanings |= {name: role for role, name in roles.items()} | chosen
    data = standardised(data, roles, reading)
    data = data.assign_coords({k: c.variable.compute() for k, c in data.coords.items() if _lazy(c)})
    # Its own name may show that ecmwf/tp is rain.
    own = {
        name: str(name).rpartition("/")[2] if "source" in data.encoding else name for name in chosen
    }
    arrays = {name: hold(data[name].rename(own[name])) for name in chosen}
    observed = [arrays.pop(name) for name, role in chosen.items() if role == "observed"]
    parts = {role: arrays.pop(name) for name, role in chosen.items() if role in PARTS}
    forecasts = dict(_forecasts(arrays, chosen, parts, reading))
    for name, forecast in forecasts.items():
        looks = "source" in data.encoding or not forecast.values.chunks
        forecasts[name] = values.as_fractions(forecast, reading, looks)
        if "source" in data.encoding:
            values.check(forecasts[name])
    quantities = tuple(name for name in data.coords if stated.get(name) == "quantity")
    return Contents(source, forecasts, _observed(observed), tuple(map(str, quantities)), meanings)


def _lazy(coord: xr.DataArray) -> bool:
    """Whether a coordinate is still in its file, and not dask's."""
    return coord.name not in coord.dims and not coord.chunks


def _labels(data: xr.Dataset, stated: dict[Any, str], reading: Reading) -> list[Any]:
    """The variables that only describe the others."""
    evident = label_names(data)

    def is_label(name: Any, variable: xr.Variable) -> bool:
        if name in stated:
            return stated[name] not in (*_ROLES, "observed")
        if "verif_role" in variable.attrs or name == reading.variable:
            return False
        larger = any(set(variable.dims) < set(data.variables[other].dims) for other in data)
        role = evident_role(name, variable.attrs)
        return (
            name in evident
            or name in reading.keep
            or variable.dtype.kind not in "fiub"
            or (larger and (not variable.dims or role not in (None, *INNER_DIMS, "forecaster")))
            or (larger and role == "member" and variable.ndim == 1)
        )

    return [name for name in data.data_vars if is_label(name, data.variables[name])]


def _chosen(data: xr.Dataset, stated: dict[Any, str], reading: Reading) -> dict[Any, str]:
    """The role of each variable that is needed."""
    given = {name: role for name, role in stated.items() if name in data.data_vars}
    own: dict[Any, Any] = {
        name: v.attrs.get("verif_role") or usual_role(name) for name, v in data.items()
    }

    def having(roles: dict[Any, Any], *wanted: str) -> list[Any]:
        return [name for name, role in roles.items() if role in wanted]

    observed = having(given, "observed") or [n for n in having(own, "observed") if n not in given]
    parts = {name: own[name] for name in having(own, *PARTS)}
    free = [name for name in data.data_vars if name not in (*observed, *parts)]
    default = [name for name in free if name == data.attrs.get("verif_default")]
    ancillary = " ".join(str(v.attrs.get("ancillary_variables", "")) for v in data.values()).split()
    timed = [name for name in free if _has_time(data[name]) and name not in ancillary] or free
    if reading.observations:
        likely = observed or having(given, "value") or default or timed
        return {choice.variable(list(own) if reading.variable else likely, reading): "observed"}
    chosen = {name: given[name] for name in having(given, *_ROLES)}
    if not chosen and not (reading.variable or default or any(map(_is_marked, data.values()))):
        chosen = _by_headings(data, timed)
    if not chosen:
        usual = [name for name in having(own, *_ROLES) if name in free]
        likely = default or (
            usual if len(usual) == 1 and "verif_role" not in data[usual[0]].attrs else timed
        )
        name = choice.variable(free if reading.variable else likely, reading)
        if len(timed) > 1 and not reading.variable:
            reading.audit.assumed(
                f"that {name} is the forecast; --variable chooses among {listed(timed)}"
            )
        own_role = "probability" if own[name] == "probability" else "value"
        chosen = {name: data[name].attrs.get("verif_role", own_role)}
    return chosen | parts | dict.fromkeys(observed[:1] if reading.alone else [], "observed")


def _is_marked(array: xr.DataArray) -> bool:
    """Whether an array shows its own kind."""
    roles = {evident_role(dim, array[dim].attrs) for dim in array.dims}
    return bool(roles & {*INNER_DIMS}) or array.attrs.get("verif_role", "observed") != "observed"


def _by_headings(data: xr.Dataset, names: list[Any]) -> dict[Any, str]:
    """Variables that are all the members of one ensemble, or all means and their spreads."""
    if any("verif_suffix" in data[name].attrs for name in names):
        return {}
    members, normals = headings.members(names), headings.normals(names)
    if len(members) == len(names) and len(headings.ensembles(members)) == 1:
        return dict.fromkeys(members, "member")
    if 2 * len(normals) == len(names):
        return dict.fromkeys(normals, "point") | dict.fromkeys(normals.values(), "sd")
    return {}


def _has_time(array: xr.DataArray) -> bool:
    """Whether a variable changes with time, unlike a mask or an elevation."""
    roles = {evident_role(dim, array[dim].attrs) for dim in array.dims}
    return "verif_suffix" in array.attrs or bool(roles & {"time", "start", "lead"})


def _without_suffix(data: xr.Dataset) -> xr.Dataset:
    """Of a file whose variables have different layouts, only the chosen variable's."""
    first = next(iter(data.data_vars.values()))
    suffixes = {name[name.rindex("_") :] for name in map(str, data.coords) if "_" in name}
    suffix = first.attrs.get("verif_suffix")
    if suffix is None:
        twins = {s for s in suffixes if s[1:].isdecimal()} if "verif_notes" in data.attrs else ()
        return data.drop_vars([name for name in data.coords if str(name).endswith(tuple(twins))])
    data = data.drop_vars([name for name in data.coords if not str(name).endswith(suffix)])
    return data.rename({n: str(n).removesuffix(suffix) for n in {*data.coords, *first.dims}})


def _observed(arrays: list[xr.DataArray]) -> xr.DataArray | None:
    if not arrays:
        return None
    inner = [dim for dim in INNER_DIMS if dim in arrays[0].dims]
    if several := [dim for dim in inner if arrays[0].sizes[dim] > 1]:
        raise ReadError(
            f"the observations, {arrays[0].name}, have a {several[0]} dimension, as only a "
            "forecast may. Check the order of the files, or save one value for each case."
        )
    return arrays[0].squeeze(inner).drop_vars(INNER_DIMS, errors="ignore")


def _forecasts(
    arrays: dict[Any, xr.DataArray],
    roles: dict[Any, str],
    parts: dict[str, xr.DataArray],
    reading: Reading,
) -> Iterator[tuple[str, Forecast]]:
    """Variables that each hold one member, category or quantile are stacked. Others are rivals."""
    named: dict[str, tuple[str, xr.DataArray]] = {}
    if sds := [name for name in arrays if roles[name] == "sd"]:
        means = [name for name in arrays if roles[name] == "point"]
        values.check_sds(means, sds, reading)
        for mean, sd in zip(means, sds, strict=True):
            normal = values.normal(arrays.pop(mean), arrays.pop(sd)).values
            named[str(mean)] = "distribution", normal.assign_attrs(verif_family="normal")
    for role in dict.fromkeys(roles[name] for name in arrays):
        own = {name: array for name, array in arrays.items() if roles[name] == role}
        if role in INNER_DIMS and role not in next(iter(own.values())).dims:
            stacked = xr.concat(list(own.values()), role, coords="minimal", compat="override")
            own = {role: stacked.assign_coords({role: list(own)})}
        named |= {str(name): (role, array) for name, array in own.items()}
    for name, (role, array) in named.items():
        name = name if len(named) > 1 else ""
        if "forecaster" not in array.dims:
            yield name, _forecast(array, role).with_parts(**parts)
            continue
        for position, label in enumerate(array["forecaster"].to_numpy().astype(str)):
            one = array.isel(forecaster=position, drop=True)
            yield f"{label} {name}".strip(), _forecast(one, role)


def _forecast(array: xr.DataArray, role: str) -> Forecast:
    if role == "probability" and "category" not in array.dims:
        return Probability(array, array.attrs.get("verif_event"))
    if role == "distribution":
        names = array["parameter"].to_numpy().astype(str)
        parameters: Any = {n: array.isel(parameter=k, drop=True) for k, n in enumerate(names)}
        return Distribution(array.attrs["verif_family"], **parameters)
    if "category" in array.dims:
        if order := headings.in_category_order(array["category"].to_numpy().tolist()):
            array = array.sel(category=order)
        return Categories(array, edges=_edges(array.attrs.get("verif_edges")))
    if "quantile" in array.coords and "quantile" in array.dims:
        levels = np.round(headings.quantile_levels(array["quantile"].to_numpy().tolist()), 7)
        array = array.assign_coords(quantile=levels)
    return as_forecast(array)


def _edges(text: str | None) -> Any:
    if text is None:
        return None
    parts = str(text).split(",")
    return Edges(tuple(Level(float(part.lstrip("q")), part.startswith("q")) for part in parts))
