"""The one door from any forecasts and observations to matched pairs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import xarray as xr

from verif.audit import Audit
from verif.errors import ReadError, unknown
from verif.pair import periods, position, record, select, units
from verif.pair.aligned import already_paired
from verif.pair.options import Matching
from verif.pair.pairs import Pairs
from verif.pair.record import Matched
from verif.pair.region import Region
from verif.pair.sides import prepared
from verif.read import cases
from verif.read.archives import Archive, read_archive, read_forecasts
from verif.read.contents import Contents, Reading
from verif.read.names import Roles, settings, usual_role


def match(forecast: Any, observed: Any = None, **options: Unpack[Matching]) -> Pairs:
    """Read forecasts and observations, and match them in time, space and units.

    Each side may be paths, tables or arrays; several forecasts are a dictionary or a list of
    paths. Without ``observed``, the observations are those that the forecasts come with.
    """
    for name in options.keys() - Matching.__annotations__.keys():
        raise unknown("option", name, Matching.__annotations__)
    plain = not any(_is_given(value) for name, value in options.items() if name != "keep")
    if plain and (pairs := already_paired(forecast, observed)):
        return pairs
    reading = _reading(options, alone=observed is None)
    if observed is None:
        archives, observations = _read_together(forecast, reading)
    else:
        archives, observations = _read_apart(forecast, observed, options, reading)
    matched = _paired(*prepared(archives, observations, options, reading.audit), reading)
    read = [archive[0] for archive in (*archives.values(), observations) if archive]
    matched = _selected(matched, read, options, reading.audit)
    return Pairs(
        _with_other_names(matched.cases, reading.keep).forecasts,
        matched.observed,
        matched.rows,
        matched.cases.quantities,
        reading.audit,
        units_stated=bool(options.get("units") or options.get("obs_units")),
        inputs=tuple(reading.inputs),
    )


def _with_other_names(side: Contents, asked: Sequence[str]) -> Contents:
    """Coordinates also under the names that options call them by, such as location for station."""
    roles = {name: usual_role(name) for name in asked if name not in side}
    return side.labelled(**{name: side[role] for name, role in roles.items() if role in side})


def _is_given(value: Any) -> bool:
    return value is not None and not (isinstance(value, list | tuple | dict) and not value)


def _reading(options: Matching, alone: bool) -> Reading:
    reading = Reading.of(
        options.get("roles"), options.get("variable"), options.get("dates"), options.get("missing")
    )
    if alone and (name := options.get("obs_variable")):
        reading.roles.patterns["observed"] = [name]
    keep = [*(options.get("keep") or ()), *settings(options.get("where"), "--where")]
    return replace(reading, keep=keep, alone=alone)


def _read_together(forecast: Any, reading: Reading) -> tuple[dict[str, Archive], Archive]:
    """Forecasts, and those of their files' observations that have times of their own."""
    archives = read_forecasts(forecast, reading)
    first = next(iter(archives.values()))[0]
    reading.roles.check()
    if all(archive[0].observed is None for archive in archives.values()):
        raise ReadError(
            f"{first.source} has no observations that verif can recognise. Give their file "
            "with --obs PATH, or name them with --as observed=NAME."
        )
    if first.observed is None or set(first.observed.dims) <= set(first.case_dims):
        return archives, []
    return archives, [replace(first, forecasts={})]


def _read_apart(
    forecast: Any, observed: Any, options: Matching, reading: Reading
) -> tuple[dict[str, Archive], Archive]:
    """Each side helps to read the other, so the observations are read when first needed."""
    roles = reading.roles.of_observations(Roles.parse(options.get("obs_roles")))
    own = replace(
        reading, roles=roles, observations=True, variable=options.get("obs_variable"), inputs=[]
    )
    observations: Archive = []

    def observed_stations(like: xr.DataArray) -> set[str]:
        if not observations:
            beside = replace(own, like=like, other_stations=lambda _: cases.stations(like))
            observations.extend(read_archive(observed, beside))
        return cases.stations(observations[0].first)

    archives = read_forecasts(forecast, replace(reading, other_stations=observed_stations))
    observed_stations(next(iter(archives.values()))[0].first)
    reading.inputs += own.inputs
    roles.check()
    reading.roles.check()
    return archives, observations


def _paired(forecasts: Contents, observed: Contents | None, reading: Reading) -> Matched:
    audit = reading.audit
    forecasts = _with_places(forecasts)
    if observed is None:
        assert forecasts.observed is not None
        matched = Matched(replace(forecasts, observed=None), forecasts.observed)
        if not forecasts.flat or "lead" not in forecasts:
            return matched
        return select.kept(
            matched, forecasts["lead"].notnull(), "with only an observation, and no lead", audit
        )
    if position.lie_on_cases(observed, forecasts) or "time" not in forecasts:
        matched = position.by_labels(forecasts, observed, audit)
    else:
        matched = _covered(record.with_record(forecasts, observed, reading.keep, audit), audit)
    return replace(matched, cases=units.in_units_of(matched.cases, matched.observed, audit))


def _with_places(side: Contents) -> Contents:
    """Number the time series of a table."""
    if not side.flat:
        return side
    keys = cases.place_keys(side.first.coords, side.quantities)
    columns = [side[key].to_numpy() for key in keys if side[key].dims]
    if "end" in side and side["end"].dims:
        columns.append(periods.lengths(side.first))
    numbers = cases.numbered(columns, side.first.sizes["case"])
    return side.labelled(place=cases.along("case", numbers))


def _covered(matched: Matched, audit: Audit) -> Matched:
    """Count the cases that have no row in the record, and cut them from a table."""
    side, rows = matched.cases, matched.rows
    assert rows is not None
    lacking = (rows < 0) if side.flat else (rows < 0) & side["time"].notnull()
    time, held = side["time"], matched.observed["time"].variable
    gaps = lacking & (time >= held.min()) & (time <= held.max())
    audit.dropped(select.count(side, lacking & ~gaps), "cases before or after all observations")
    audit.dropped(select.count(side, gaps), "cases in a gap in the observations")
    if not side.flat or not lacking.any():
        return matched
    at = np.flatnonzero(rows >= 0)
    return Matched(side.isel({"case": at}), matched.observed, rows[at])


def _selected(matched: Matched, read: list[Contents], options: Matching, audit: Audit) -> Matched:
    """Apply the options that choose cases, but for those already spent on the sides as read."""
    for name, wanted in settings(options.get("where"), "--where").items():
        if select.label(matched.cases, name) is not None or name not in read[-1]:
            mask = select.having(matched.cases, name, wanted)
            matched = select.kept(matched, mask, f"with another {name}", audit)
    averaged = "lat" in read[0] and "lat" not in matched.cases
    if (region := options.get("region")) is not None and not averaged:
        mask = Region.parse(region).holds(matched.cases)
        matched = select.kept(matched, mask, "outside the region", audit)
    if (period := options.get("period")) is not None:
        mask = select.in_period(matched.cases, period)
        matched = select.kept(matched, mask, "outside the period", audit)
    return matched
