"""Finding, or adding up, the observations for each forecast's time or period."""

import re

import numpy as np
import pandas as pd
import xarray as xr

from verif.audit import Audit
from verif.errors import PairingError
from verif.kinds.forecast import Array
from verif.pair import units
from verif.pair.spans import Spans, in_windows, with_edges
from verif.pair.valid import are_monthly, shifted
from verif.read import cases, clock
from verif.read.contents import Contents
from verif.read.names import plain

UNEVEN = 1.15
"""Periods whose lengths differ by less, as months do, are of one kind."""
_DAILY_EXTREME = re.compile(r"t(?:as|2m|emp|emperature)?(max|min)|(max|min)(?:imum)?t(?:emp\w*)?")


def lengths(record: xr.DataArray) -> Array:
    """The length of each period: in months if all are whole months, and else in seconds."""
    time, end = record["time"].to_numpy(), record["end"].to_numpy()
    count = clock.months if clock.begin_months(time, end) else clock.ticks
    return count(end) - count(time)


def with_whole_days(
    forecasts: Contents, observed: Contents, audit: Audit
) -> tuple[Contents, Contents]:
    """Against values through the day, a table's bare date is the whole day and not its midnight."""

    def as_days(side: Contents) -> Contents:
        remedy = "; write 00:00 for midnight" * side.bare_dates
        audit.assumed(f"that each date of {side.source} is a whole day{remedy}")
        return side.labelled(end=shifted(side["time"], 1, "days"))

    if _has_bare_dates(forecasts) and _has_times_of_day(observed):
        return as_days(forecasts), observed
    if _has_bare_dates(observed) and "end" not in forecasts and _has_times_of_day(forecasts):
        return forecasts, as_days(observed)
    return forecasts, observed


def _has_bare_dates(side: Contents) -> bool:
    """Whether dates have no time of day, or mark a value a day that declares a mean or the like."""
    if "end" in side or not clock.is_time(side["time"]):
        return False
    if "lead" in side:
        return side.bare_dates and side["lead"].attrs.get("units") != "hours"
    return side.bare_dates or (
        units.method(side.first) is not None
        and clock.cadence(side["time"]) == (clock.DAY, "seconds")
        and not (clock.ticks(side["time"]) % clock.DAY).any()
    )


def _has_times_of_day(side: Contents) -> bool:
    return not _has_bare_dates(side) and clock.is_time(side["time"]) and _step(side) < clock.DAY


def matched(
    forecasts: Contents, place: xr.Variable, record: xr.DataArray, audit: Audit
) -> tuple[Contents, xr.DataArray, xr.Variable]:
    """The forecasts, the record in their periods, and each case's row."""
    names = [name for name in ("time", "end") if name in forecasts]
    used = {*place.dims, *forecasts.time_dims}
    sizes = {dim: forecasts.first.sizes[dim] for dim in forecasts.case_dims if dim in used}
    shape = tuple(sizes.values())
    place_of, *edges = (
        v.set_dims(sizes).to_numpy().ravel() for v in (place, *(forecasts[n] for n in names))
    )
    rows = np.full(len(place_of), -1)
    known = ~pd.isna(edges[0])
    if (
        clock.is_time(edges[0]) != clock.is_time(record["time"])
        or not known.any()
        or not record.size
    ):
        return forecasts, record, xr.Variable(tuple(sizes), rows.reshape(shape))
    edges = [edge[known] for edge in edges]
    if not clock.is_time(edges[0]):
        held = Spans(Spans.of(record).place, record["time"].to_numpy(), None)
        rows[known] = Spans(place_of[known], edges[0], None).among(held)
    elif "end" in forecasts:
        wanted = Spans(place_of[known], *map(clock.ticks, edges))
        in_months = clock.begin_months(*edges)
        record, rows[known] = _over_periods(wanted, in_months, record, forecasts, audit)
    else:
        wanted = Spans(place_of[known], clock.ticks(edges[0]), None)
        record, rows[known] = _at_times(wanted, record, forecasts, audit)
    found = xr.Variable(tuple(sizes), rows.reshape(shape))
    if not (rows >= 0).any():
        return forecasts, record, found
    if "end" in record.coords and "end" not in forecasts and "time" in forecasts.first.indexes:
        ends = record["end"].variable[{"row": found}].where(found >= 0)
        forecasts = forecasts.labelled(end=ends) if ends.dims == ("time",) else forecasts
    if "end" in record.coords and np.ptp(own := lengths(record)):
        series = cases.numbered([Spans.of(record).place, own], len(own))
        record = record.assign_coords(place=("row", series))
    return forecasts, record, found


def _in_whole(record: xr.DataArray, unit: str) -> xr.DataArray:
    begin, end = (clock.ticks(clock.shifted(record["time"].to_numpy(), k, unit)) for k in (0, 1))
    return with_edges(record, begin, end)


def _at_times(
    wanted: Spans, record: xr.DataArray, forecasts: Contents, audit: Audit
) -> tuple[xr.DataArray, Array]:
    """For forecasts that name a moment: the observation at it, or the one whose period holds it."""
    if "end" not in record.coords and are_monthly(record["time"].variable):
        record = _in_whole(record, "months")
    held = Spans.of(record)
    step = _step(forecasts)
    rows = wanted.among(held)
    if held.end is not None and UNEVEN * step < np.median(held.end - held.begin):
        raise _too_long(forecasts, record)
    if held.end is None and (rows < 0).all() and step >= clock.DAY:
        own = clock.cadence(record["time"]) or (1, "months")
        if own == (12, "months") == clock.cadence(forecasts["time"]):
            held = Spans.of(_in_whole(record, "years"))
        elif own[1] == "months" or own[0] >= clock.DAY:
            days = held.begin // clock.DAY * clock.DAY
            held = Spans(held.place, days, days + clock.DAY)
    if held.end is None:
        return record, rows
    # A reading that gathered over several days belongs to no one of them.
    usual = held.end - held.begin <= UNEVEN * np.median(held.end - held.begin)
    if (rows < 0).any():
        within = held.last_before(wanted.place, wanted.begin)
        within = np.where((wanted.begin < held.end[within]) & usual[within], within, -1)
        if (within > rows).any():
            audit.assumed("that each forecast is for the day, month or year that holds its time")
        rows = within
    return record, np.where(usual[rows], rows, -1)


def _by_lead(forecasts: Contents) -> bool:
    return "lead" in forecasts and len(np.unique(forecasts["lead"])) > 1


def _step(forecasts: Contents) -> float:
    """The seconds between one value of a forecast and the next."""
    if _by_lead(forecasts) and (unit := forecasts["lead"].attrs.get("units")) in clock.SECONDS:
        return float(np.nanmin(np.diff(np.unique(forecasts["lead"]))) * clock.SECONDS[unit])
    step = clock.cadence(forecasts["time"])
    return np.inf if step is None else step[0] * (units.MEAN_MONTH if step[1] == "months" else 1)


def _too_long(forecasts: Contents, record: xr.DataArray) -> PairingError:
    first, end = (clock.written(record[name].to_numpy()[0]) for name in ("time", "end"))
    return PairingError(
        f"The observations are for longer periods, such as {first} to {end}, than the values of "
        f"{forecasts.source}. Gather its leads with --windows, or give observations that are "
        "dated as finely as the forecasts."
    )


def _over_periods(
    wanted: Spans, in_months: bool, record: xr.DataArray, forecasts: Contents, audit: Audit
) -> tuple[xr.DataArray, Array]:
    """For forecasts of a period: the observation of that period, or those within it together."""
    assert wanted.end is not None
    how = _method(record, forecasts, daily=(wanted.end - wanted.begin).max() <= clock.DAY)
    dated = record if "end" in record.coords else _with_usual_periods(record, wanted, how == "sum")
    if dated is None:
        return record, _stamped_within(wanted, record)
    held = Spans.of(dated)
    assert held.end is not None
    own, asked = held.end - held.begin, wanted.end - wanted.begin
    if own.min() > UNEVEN * asked.max():
        raise _too_long(forecasts, dated)
    shorter = own < asked.max() / (UNEVEN if in_months else 1)
    if shorter.all() or (shorter.any() and not held.overlap()):
        record = in_windows(dated, wanted, in_months, how)
        edges = clock.from_ticks(
            np.array([wanted.begin[0], wanted.end[0]]), clock.calendar_of(dated["time"])
        )
        example = " to ".join(map(clock.written, edges))
        audit.converted(
            f"the observations to their {how} over each forecast's period, such as {example}"
        )
        return record, wanted.among(Spans.of(record), ends=True)
    rows = wanted.among(held, ends=True)
    if dated is not record and how != "sum" and (rows < 0).all():
        return record, _stamped_within(wanted, record)
    return dated, rows


def _method(record: xr.DataArray, forecasts: Contents, daily: bool) -> str:
    """What makes one observation of several: sum, mean, maximum or minimum."""
    arrays = [units.measured(forecast) for forecast in forecasts.forecasts.values()]
    like = next((array for array in arrays if array is not None), forecasts.first)
    if (own := units.method(like)) in ("maximum", "minimum"):
        return str(own)
    if daily and (extreme := _DAILY_EXTREME.fullmatch(plain(like.name))):
        return f"{extreme[1] or extreme[2]}imum"
    alike = units.spelt(like.attrs.get("units")) == units.spelt(record.attrs.get("units"))
    amount = (own == "sum" and alike) or units.is_amount(record)
    if amount is None:
        amount = units.is_amount(like)
    rate = (depth := units.water(like.attrs.get("units"))) is not None and depth.per
    return "sum" if amount and (rate or own != "mean") else "mean"


def _with_usual_periods(record: xr.DataArray, wanted: Spans, amount: bool) -> xr.DataArray | None:
    """An accumulation ends at its stamp, and a date begins there. None for sparse stamps."""
    assert wanted.end is not None
    step = clock.cadence(record["time"])
    if step == (1, "months"):
        return _in_whole(record, "months")
    if step is None or step[1] == "months" or step[0] > (wanted.end - wanted.begin).max():
        return None
    stamps = clock.ticks(record["time"])
    timed = (stamps % clock.DAY).any()
    centred = (
        step[0] == clock.DAY
        and not np.isin(wanted.begin % clock.DAY, stamps[:99] % clock.DAY).any()
    )
    if centred and (not amount or (stamps % clock.DAY == clock.DAY // 2).all()):
        stamps = stamps // clock.DAY * clock.DAY
    elif timed and amount:
        stamps = stamps - step[0]
    return with_edges(record, stamps, stamps + step[0])


def _stamped_within(wanted: Spans, record: xr.DataArray) -> Array:
    assert wanted.end is not None
    held = Spans.of(record)
    rows = held.last_before(wanted.place, wanted.end - 1)
    return np.where(held.begin[rows] >= wanted.begin, rows, -1)
