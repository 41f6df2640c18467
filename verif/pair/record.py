"""The observations as a record of rows, and the row that each case verifies against."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import xarray as xr

from verif.audit import Audit
from verif.errors import DimensionError, PairingError
from verif.kinds.forecast import Array
from verif.pair import periods
from verif.pair.places import SITE
from verif.pair.weighted import as_slice
from verif.read import cases, clock, layout
from verif.read.contents import Contents
from verif.read.names import listed


@dataclass(frozen=True)
class Matched:
    """Forecasts with observations: on their cases, or in a record that ``rows`` points into."""

    cases: Contents
    observed: xr.DataArray
    rows: xr.Variable | None = None


def with_record(
    forecasts: Contents, observed: Contents, keep: Sequence[str], audit: Audit
) -> Matched:
    """Match forecasts with observations that have times of their own."""
    observed = _at_own_labels(observed, forecasts, audit)
    forecasts, observed = periods.with_whole_days(forecasts, observed, audit)
    if forecasts.flat or observed.flat:
        forecasts, record, place = _by_keys(forecasts, observed, audit)
    else:
        forecasts, observed = on_shared_labels(forecasts, observed, observed.time_dims, audit)
        record, place = _rows_of(observed, observed.time_dims), xr.Variable((), 0)
    record = _each_once(record, observed.source)
    labels = {name: record[name].variable for name in keep if name in record.coords}
    forecasts, in_periods, rows = periods.matched(forecasts, place, record, audit)
    if not (rows >= 0).any():
        raise PairingError(
            f"No forecast has an observation: the two do not overlap. {forecasts.source} is valid "
            f"{span(forecasts.first)}, and {observed.source} has observations {span(record)}."
        )
    spatial = {
        str(k): c.variable for k, c in record.coords.items() if c.dims and "row" not in c.dims
    }
    if in_periods.sizes["row"] == record.sizes["row"]:
        spatial |= {name: v[{"row": rows}] for name, v in labels.items() if "row" in v.dims}
    forecasts = forecasts.labelled(**{k: v for k, v in spatial.items() if k not in forecasts})
    return Matched(forecasts, _bare(in_periods), rows)


def _at_own_labels(observed: Contents, forecasts: Contents, audit: Audit) -> Contents:
    """Observations of one level or station serve that alone, though arrays in memory broadcast."""
    for dim in forecasts.case_dims if forecasts.from_file else ():
        if dim in (*forecasts.time_dims, *observed.case_dims) or forecasts.first.sizes[dim] == 1:
            continue
        if dim in observed and not observed[dim].dims and not observed.flat:
            observed = layout.as_dimension(observed, str(dim))
        elif dim not in observed:
            audit.assumed(f"the same observations for each {dim}; --where {dim}=VALUE chooses one")
    return observed


def span(array: xr.DataArray) -> str:
    """The first and the last of some times or periods, for a message."""
    time = array["time"].variable.to_base_variable()
    known = np.flatnonzero(time.notnull())
    if not len(known):
        return "at no time"
    stamps = time.to_numpy().ravel()
    texts = []
    for at in known[[stamps[known].argmin(), stamps[known].argmax()]]:
        text = clock.written(stamps[at])
        if "end" in array.coords:
            end = array["end"].variable.set_dims(time.sizes).to_numpy().flat[at]
            text += f" (until {clock.written(end)})"
        texts.append(text)
    return f"from {texts[0]} to {texts[1]}"


def on_shared_labels(
    forecasts: Contents, observed: Contents, apart: Sequence[Hashable], audit: Audit
) -> tuple[Contents, Contents]:
    """Cut both sides to the labels that they share, on each dimension of the observations."""
    for dim in [dim for dim in observed.case_dims if dim not in apart]:
        size = observed.first.sizes[dim]
        if dim not in forecasts.case_dims:
            if dim in forecasts and dim in observed and forecasts[dim].ndim == 0 and size > 1:
                observed = observed.isel({dim: np.flatnonzero(observed[dim] == forecasts[dim])})
            if observed.first.sizes[dim] != 1:
                raise DimensionError(
                    f"The observations have a dimension {dim!r} of {size}, which the forecast, on "
                    f"{forecasts.case_dims}, lacks. Choose one with --where {dim}=VALUE, or say "
                    "what it is with --as."
                )
            observed = observed.isel({dim: 0})
        elif dim in forecasts.first.indexes and dim in observed.first.indexes:
            wanted, held = forecasts.first.indexes[dim], observed.first.indexes[dim]
            if wanted.equals(held):
                continue
            if not held.is_unique:
                raise DimensionError(f"The observations have the same {dim} twice. Remove one.")
            at = held.get_indexer(wanted)
            _count_unmatched(dim, wanted, at >= 0, held, audit)
            forecasts = forecasts.isel({dim: as_slice(np.flatnonzero(at >= 0))})
            observed = observed.isel({dim: as_slice(at[at >= 0])})
        elif size != forecasts.first.sizes[dim]:
            raise DimensionError(
                f"The shapes differ: the forecast has {dict(forecasts.first.sizes)} and the "
                f"observations have {dict(observed.first.sizes)}. Give {dim!r} the same length on "
                "both sides, or labels to match it by."
            )
    return forecasts, observed


def _count_unmatched(
    name: Hashable, wanted: Array, found: Array, held: Array, audit: Audit
) -> None:
    if not found.any():
        remedy = " Match their ids with --crosswalk FILE." if name == "station" else ""
        raise PairingError(
            f"The two sides do not overlap in {name}: the forecast has {listed(wanted, 4)}, and "
            f"the observations have {listed(held, 4)}.{remedy}"
        )
    what = "stations" if name in ("station", SITE) else f"values of {name}"
    audit.dropped((~found).sum(), f"{what} that have no observations", wanted[~found])


def _by_keys(
    forecasts: Contents, observed: Contents, audit: Audit
) -> tuple[Contents, xr.DataArray, xr.Variable]:
    """With a table on either side, series are found by their stations and quantities."""
    names = ["station" if "station" in forecasts and "station" in observed else SITE]
    names += [*forecasts.quantities, *observed.quantities]
    names += [
        str(dim)
        for side in (forecasts, observed)
        for dim in side.case_dims
        if dim not in side.time_dims
    ]
    keys = [name for name in dict.fromkeys(names) if name in forecasts and name in observed]
    for side, other in ((forecasts, observed), (observed, forecasts)):
        for name in {*names, "station"} - {*keys, SITE}:
            several = name in side and len(pd.unique(side[name].to_numpy().ravel())) > 1
            if several and (side is observed or name in ("station", *side.quantities)):
                raise PairingError(
                    f"{side.source} has several values of {name}, and {other.source} does not say "
                    f"which it is for. Choose one with --where {name}=VALUE, or see --as."
                )
    for key in keys:
        wanted, held = (pd.unique(side[key].to_numpy().ravel()) for side in (forecasts, observed))
        found = pd.Index(wanted).isin(held)
        _count_unmatched(key, wanted, found, held, audit)
        if not found.all():
            kept = pd.Index(forecasts[key].to_numpy()).isin(held)
            forecasts = forecasts.isel({forecasts[key].dims[0]: np.flatnonzero(kept)})
    record = _rows_of(observed, observed.case_dims)
    size = record.sizes["row"]
    sizes = {dim: n for key in keys for dim, n in forecasts[key].sizes.items()}
    count = int(np.prod(list(sizes.values())))
    held, wanted = cases.numbered_together(
        [
            [np.broadcast_to(record[key].to_numpy(), size) for key in keys],
            [forecasts[key].set_dims(sizes).to_numpy().ravel() for key in keys],
        ],
        [size, count],
    )
    place = xr.Variable(tuple(sizes), wanted.reshape(tuple(sizes.values())))
    for name in ("lat", "lon"):
        if name not in forecasts and name in record.coords and sizes:
            where = np.broadcast_to(record[name].to_numpy(), size)[cases.positions(wanted, held)]
            forecasts = forecasts.labelled(**{name: place.copy(data=where.reshape(place.shape))})
    return forecasts, record.assign_coords(place=("row", held)), place


def _rows_of(observed: Contents, dims: Sequence[Hashable]) -> xr.DataArray:
    assert observed.observed is not None
    sizes = {dim: observed.first.sizes[dim] for dim in dims}
    array = observed.observed
    array = array.expand_dims({dim: size for dim, size in sizes.items() if dim not in array.dims})
    array = array.assign_coords({n: observed[n] for n in ("time", "end", "lead") if n in observed})
    record = cases.flattened(array, dims, "row") if dims else array.expand_dims("row")
    size = record.sizes["row"]
    shared = [n for n in ("time", "end") if n in record.coords and not record[n].dims]
    record = record.assign_coords(
        {n: ("row", np.repeat(record[n].to_numpy(), size)) for n in shared}
    )
    if "time" in record.coords and (undated := record["time"].isnull().to_numpy()).any():
        record = record.isel(row=np.flatnonzero(~undated))
    return record


def _numbers(record: xr.DataArray, names: Sequence[str]) -> Array:
    columns = (record[n].to_numpy() for n in names if n in record.coords and record[n].dims)
    return cases.numbered(columns, record.sizes["row"])


def _merged(record: xr.DataArray, numbers: Array) -> tuple[xr.DataArray, int | None]:
    """One row for each number, and a row whose values differ from its fellows', if any does."""
    firsts = cases.firsts(numbers)
    if len(firsts) == len(numbers):
        return record, None
    if record.chunks:
        return record.isel(row=firsts), None
    order = np.argsort(numbers, kind="stable")
    starts = np.flatnonzero(np.diff(numbers[order], prepend=-1))
    values = record.to_numpy()[order]
    highest = np.fmax.reduceat(values, starts)
    differ = (highest > np.fmin.reduceat(values, starts)).reshape(len(starts), -1).any(axis=1)
    clash = int(firsts[differ.argmax()]) if differ.any() else None
    return record.isel(row=firsts).copy(False, highest), clash


def _each_once(record: xr.DataArray, source: str) -> xr.DataArray:
    merged, clash = _merged(record, _numbers(record, ("place", "time", "end")))
    if clash is not None:
        raise PairingError(
            f"{source} has different observations for {cases.described(record.isel(row=clash))}. "
            "Remove the duplicates."
        )
    return merged


def _bare(record: xr.DataArray) -> xr.DataArray:
    along = [name for name, c in record.coords.items() if c.dims in ((), ("row",))]
    return record.drop_vars(set(along) - {"time", "end", "place"})


def as_record(matched: Matched) -> Matched:
    """Observations that lie on the cases as a record, which outlasts a cut of the cases."""
    if matched.rows is not None:
        return matched
    side = replace(matched.cases, observed=matched.observed)
    dims = side.time_dims or side.case_dims[:1]
    sizes = {dim: side.first.sizes[dim] for dim in dims}
    record = _rows_of(side, dims)
    series = ["place"] if side.flat else []
    dated = np.ones(tuple(sizes.values()), bool)
    numbers = np.arange(dated.size)
    if "time" in side:
        dated = side["time"].notnull().set_dims(sizes).data
        numbers = _numbers(record, [*series, "time", "end"])
    merged, clash = _merged(record, numbers)
    # Only reading lazy observations will show whether they differ from lead to lead.
    unread = bool(record.chunks) and merged is not record
    if unread or clash is not None:
        merged, numbers = record, np.arange(len(numbers))
        series += ["lead"] * (not unread)
    if "end" in side and not side.flat and len(np.unique(periods.lengths(merged))) > 1:
        merged = merged.assign_coords(length=("row", periods.lengths(merged)))
        series.append("length")
    rows = np.full(dated.shape, -1)
    rows[dated] = numbers
    merged = merged.assign_coords(place=("row", _numbers(merged, series))) if series else merged
    leads = {"lead": record["lead"].variable} if unread and "lead" in record.coords else {}
    return Matched(matched.cases, _bare(merged).assign_coords(leads), xr.Variable(dims, rows))
