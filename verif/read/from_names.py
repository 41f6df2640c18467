"""The member, lead and start that only a file's name gives."""

import numpy as np
import xarray as xr

from verif.read import clock
from verif.read.contents import Contents, Reading
from verif.read.filenames import Origin
from verif.read.labels import start_or_time_error
from verif.read.names import PLAIN_TIMES, plain

_SOON = 62 * clock.DAY
"""A date in a file's name is its start only if its first valid time follows within this."""


def labelled(contents: Contents, origin: Origin, reading: Reading) -> Contents:
    """A file's contents, with what they lack and its name has."""
    if not reading.observations:
        contents = _with_lead(_with_member(contents, origin, reading), origin, reading)
    return _with_date(contents, origin, reading)


def _with_member(contents: Contents, origin: Origin, reading: Reading) -> Contents:
    if origin.member is None or "member" in contents or "member" in contents.first.dims:
        return contents
    reading.audit.assumed("that the files' names give their members")
    return contents.labelled(member=xr.Variable((), origin.member))


def _with_lead(contents: Contents, origin: Origin, reading: Reading) -> Contents:
    if origin.lead is None or "lead" in contents or "lead" in contents.first.dims:
        return contents
    if "time" in contents:
        if "start" in contents or origin.date is not None or origin.files == 1:
            return contents
        name = next((n for n, role in contents.meanings.items() if role == "time"), None)
        if plain(name) in PLAIN_TIMES and not (reading.alone or "time" in reading.roles.patterns):
            raise start_or_time_error(name)
    reading.audit.assumed("that the files' names give their leads")
    lead, unit = origin.lead
    return contents.labelled(lead=xr.Variable((), lead, {"units": unit} if unit else {}))


def _with_date(contents: Contents, origin: Origin, reading: Reading) -> Contents:
    if origin.date is None or "start" in contents:
        return contents
    date = np.array(origin.date, "M8[s]")
    span = {"Y": "years", "M": "months"}.get(np.datetime_data(origin.date.dtype)[0])
    if "time" not in contents and "lead" not in contents:
        if origin.dates == 1:
            return contents
        reading.audit.assumed("that the date in each file's name is its valid time")
        ends = {"end": xr.Variable((), clock.shifted(date, 1, span))} if span else {}
        return contents.labelled(time=xr.Variable((), date), **ends)
    if reading.observations or ("time" in contents and not _starts(origin, span, contents)):
        return contents
    reading.audit.assumed("that the date in each file's name is its start")
    calendar = clock.calendar_of(contents["time"]) if "time" in contents else clock.REAL
    month = clock.from_months(clock.months(date), calendar)
    return contents.labelled(
        start=xr.Variable((), clock.shifted(month, clock.into_month(date), "seconds"))
    )


def _starts(origin: Origin, span: str | None, contents: Contents) -> bool:
    """A lone file may be named after its first valid time, which is then no start."""
    time, alone = contents["time"], origin.dates == 1
    if alone and contents.observed is not None:
        return False
    if not clock.is_time(time) or span == "years" or (span and not clock.steps_by_months(time)):
        return False
    first = clock.real_dates(np.min(time.to_numpy(), keepdims=True))
    return bool(int(alone) <= (clock.ticks(first) - clock.ticks(origin.date)).item() <= _SOON)
