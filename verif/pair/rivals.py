"""Rival forecasts, and any observations that came with them, on the same cases."""

from collections.abc import Hashable
from dataclasses import replace
from functools import reduce

import numpy as np
import xarray as xr

from verif.errors import DimensionError, PairingError
from verif.pair.places import SITE
from verif.read import cases, leads
from verif.read.contents import INNER_DIMS, TIME_COORDS, Contents


def together(sides: list[Contents]) -> Contents:
    """All the forecasts on the cases that any of them has."""
    if len(sides) == 1:
        return sides[0]
    sides = leads.in_same_units(sides)
    richest = max(sides, key=lambda side: len(side.time_dims))
    sides = [_at_times_of(side, richest) for side in sides]
    sides = _as_cubes(sides) or _as_tables(sides)
    forecasts = {name: one for side in sides for name, one in side.forecasts.items()}
    quantities = tuple(dict.fromkeys(name for side in sides for name in side.quantities))
    return replace(sides[0], forecasts=forecasts, observed=_observed(sides), quantities=quantities)


def _at_times_of(side: Contents, model: Contents) -> Contents:
    """A forecast that has only valid times, once for each start and lead of another."""
    if side.time_dims != ("time",) or "start" in side or "time" not in model or model.flat:
        return side
    if model.time_dims == ("time",) or not side.first.indexes["time"].is_unique:
        return side
    time = model["time"].set_dims({dim: model.first.sizes[dim] for dim in model.time_dims})
    rows = side.first.indexes["time"].get_indexer(time.to_numpy().ravel()).reshape(time.shape)
    at = xr.Variable(time.dims, rows)
    names = [name for name in (*TIME_COORDS, *map(str, time.dims)) if name in model]
    moved = side.map(lambda array: array.drop_vars("time").isel(time=at).where(at >= 0))
    coords = {name: model[name] for name in names}
    if "end" in moved:
        coords["end"] = (
            moved["end"].where(at >= 0, coords["end"])
            if "end" in model
            else moved["end"].where(at >= 0)
        )
    return moved.labelled(**coords)


def _as_cubes(sides: list[Contents]) -> list[Contents] | None:
    """The sides on the union of their labels, if each label means the same to all."""
    dims = sides[0].case_dims
    if any(set(side.case_dims) != set(dims) for side in sides):
        return None
    labels = {}
    for dim in dims:
        indexes = [side.first.indexes[dim] for side in sides if dim in side.first.indexes]
        if len(indexes) < len(sides) and len({side.first.sizes[dim] for side in sides}) > 1:
            return None
        if not all(index.equals(indexes[0]) for index in indexes):
            labels[dim] = reduce(lambda one, other: one.union(other), indexes)
    if labels:
        sides = [side.map(lambda array: _reindexed(array, labels)) for side in sides]
    keys = {*cases.keys(sides[0].first.coords, sides[0].quantities), SITE} - {"lat", "lon"}
    keys |= {"lat", "lon"} if sides[0].flat and "station" not in sides[0] else set()
    coords: dict[Hashable, xr.Variable] = {}
    for side in sides:
        for name, coord in side.first.coords.items():
            if set(coord.dims) & set(INNER_DIMS):
                continue
            own, known = side[name], coords.setdefault(name, side[name])
            if name in keys and ((own != known) & own.notnull() & known.notnull()).any():
                return None
            if known.dims == own.dims and known.isnull().any():
                coords[name] = known.fillna(own)
    if "lead" in labels and _label_one_time_twice(coords):
        return None
    return [side.labelled(**{str(name): coord for name, coord in coords.items()}) for side in sides]


def _reindexed(array: xr.DataArray, labels: dict) -> xr.DataArray:
    return array.reindex({dim: own for dim, own in labels.items() if dim in array.dims}, copy=False)


def _label_one_time_twice(coords: dict[Hashable, xr.Variable]) -> bool:
    """Whether two leads, such as 0 and 0.5 months, are the same period."""
    if "time" not in coords or "lead" not in coords["time"].dims:
        return False
    periods = [coords[n].transpose(..., "lead").data for n in ("time", "end") if n in coords]
    known = coords["time"].notnull().transpose(..., "lead").data
    starts = np.nonzero(known.reshape(-1, known.shape[-1]))[0]
    numbers = cases.numbered([starts, *(period[known] for period in periods)], len(starts))
    return cases.repeated(numbers) is not None


def _as_tables(sides: list[Contents]) -> list[Contents]:
    """A side with fewer keys, such as one without leads, stands for each case that fits it."""
    tables = [cases.as_table(side) for side in sides]
    keys = [_keys(side, table) for side, table in zip(sides, tables, strict=True)]
    if not all("end" in own for own in keys):
        keys = [[key for key in own if key != "end"] for own in keys]
    most = max(keys, key=len)
    if not all(own and set(own) <= set(most) for own in keys):
        shapes = "; ".join(
            f"{', '.join(s.forecasts) or s.source}: {dict(s.first.sizes)}" for s in sides
        )
        raise DimensionError(f"The forecasts do not lie on the same cases. They have {shapes}.")
    coords, _ = cases.union(
        [t for t, own in zip(tables, keys, strict=True) if len(own) == len(most)], most
    )
    count, moved = len(coords[most[0]]), []
    for table, own in zip(tables, keys, strict=True):
        size = table.first.sizes["case"]
        columns = [np.broadcast_to(table[key].to_numpy(), size) for key in own]
        wanted, held = cases.numbered_together(
            [[coords[k].data for k in own], columns], [count, size]
        )
        rows = cases.positions(wanted, held)
        moved.append(table.map(lambda array, rows=rows: cases.gathered(array, rows, coords)))  # type: ignore[misc]
    return moved


def _keys(side: Contents, table: Contents) -> list[str]:
    """A case is known by its valid time, however its lead is labelled."""
    keys = cases.keys(table.first.coords, side.quantities)
    if {"start", "time"} <= set(keys):
        keys = [key for key in keys if key != "lead"]
    if SITE in table and "station" not in table:
        keys = [key for key in keys if key not in ("lat", "lon")] + [SITE]
    described = {dim for key in keys for dim in side[key].dims} | {"lead"}
    return keys + [str(d) for d in side.case_dims if d not in described and d in side.first.indexes]


def _observed(sides: list[Contents]) -> xr.DataArray | None:
    """The observations of all the files, which must agree."""
    having = [(side.source, side.observed) for side in sides if side.observed is not None]
    if not having:
        return None
    source, observed = having[0]
    for other_source, other in having[1:]:
        if not (observed.chunks or other.chunks):
            _refuse_different(observed, other, f"{source} and {other_source}")
        observed = (
            observed.copy(False, observed.variable.fillna(other.variable).data)
            if set(other.dims) <= set(observed.dims)
            else other
        )
    return observed


def _refuse_different(observed: xr.DataArray, other: xr.DataArray, sources: str) -> None:
    differ = abs(observed.variable - other.variable) > 1e-5 * abs(other.variable) + 1e-9
    if not differ.any():
        return
    at = dict(zip(differ.dims, np.unravel_index(differ.data.argmax(), differ.shape), strict=True))
    one, two = (array.isel(at, missing_dims="ignore") for array in (observed, other))
    raise PairingError(
        f"{sources} give different observations, {one.item():g} and {two.item():g}, for "
        f"{cases.described(one)}. Name those to use with --obs or, if each file is of one "
        "station, give them all as one glob, in quotes."
    )
