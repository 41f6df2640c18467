"""Arithmetic on arrays of times, in any CF calendar.

Real dates are ``datetime64``; those of other calendars are cftime objects, with NaN for none.
"""

import re
from typing import Any

import numpy as np
import pandas as pd

from verif.kinds.forecast import Array

HOUR = 3600
DAY = 24 * HOUR
SECONDS = {"seconds": 1, "minutes": 60, "hours": HOUR, "days": DAY, "weeks": 7 * DAY}
MONTHS = {"months": 1, "years": 12}
NEVER = np.iinfo(np.int64).min
"""The tick of a missing time."""
REAL = "standard"
_EPOCH = "seconds since 1970-01-01"
_CALENDARS = {"360": "360_day", "365": "noleap", "365_day": "noleap", "366_day": "all_leap"}
_CALENDARS |= {"utc": REAL, "tai": REAL}
_REAL_CALENDARS = (REAL, "gregorian", "proleptic_gregorian")
_SHORT_UNITS = {"s": "seconds", "sec": "seconds", "min": "minutes", "h": "hours", "hr": "hours"}
_SHORT_UNITS |= {"d": "days", "w": "weeks", "mon": "months", "yr": "years", "y": "years"}


def time_unit(text: object) -> str | None:
    """The usual spelling of a unit of time.

    >>> time_unit("Hrs"), time_unit("month"), time_unit("m")
    ('hours', 'months', None)
    """
    word = str(text).strip().lower()
    word = word.removesuffix("s") or word
    return word + "s" if word + "s" in SECONDS | MONTHS else _SHORT_UNITS.get(word)


def is_time(values: Any) -> bool:
    """Whether an array holds dates."""
    return values.dtype.kind == "M" or (values.dtype == object and calendar_of(values) != REAL)


def calendar_of(times: Any) -> str:
    """The name of the calendar that times are in."""
    if times.dtype != object:
        return REAL
    first = next((time for time in np.asarray(times).flat if not pd.isna(time)), None)
    name = getattr(first, "calendar", REAL)
    return "gregorian" if name == REAL and hasattr(first, "calendar") else name


def ticks(times: Any) -> Array:
    """Seconds since 1970 began, in the times' own calendar."""
    times = np.asarray(times)
    if times.dtype != object:
        return times.astype("M8[s]", copy=False).view(np.int64)
    import cftime

    known = ~pd.isna(times)
    seconds = np.full(times.shape, NEVER)
    if known.any():
        seconds[known] = np.round(cftime.date2num(times[known], _EPOCH, calendar_of(times)))
    return seconds


def from_ticks(seconds: Array, calendar: str = REAL) -> Array:
    """The times that ``ticks`` counted."""
    seconds = np.asarray(seconds, np.int64)
    if calendar in _REAL_CALENDARS:
        return seconds.view("M8[s]")
    import cftime

    times = np.full(seconds.shape, np.nan, object)
    times[seconds != NEVER] = cftime.num2date(seconds[seconds != NEVER], _EPOCH, calendar)
    return times


def months(times: Any) -> Array:
    """Whole months since January 1970."""
    times = np.asarray(times)
    if times.dtype != object:
        return times.astype("M8[M]").view(np.int64)
    counts = [NEVER if pd.isna(t) else (t.year - 1970) * 12 + t.month - 1 for t in times.flat]
    return np.array(counts, np.int64).reshape(times.shape)


def from_months(counts: Array, calendar: str = REAL) -> Array:
    """The beginnings of the months that ``months`` counted."""
    counts = np.asarray(counts, np.int64)
    if calendar in _REAL_CALENDARS:
        return counts.view("M8[M]").astype("M8[s]")
    import cftime

    firsts = [
        np.nan if n == NEVER else cftime.datetime(1970 + n // 12, n % 12 + 1, 1, calendar=calendar)
        for n in counts.ravel().tolist()
    ]
    return from_ticks(ticks(np.array(firsts, object)), calendar).reshape(counts.shape)


def into_month(times: Any) -> Array:
    """Seconds since each time's month began."""
    return ticks(times) - ticks(from_months(months(times), calendar_of(times)))


def begin_months(*edges: Any) -> bool:
    """Whether all the known times of some arrays are the beginnings of months."""
    distinct = [pd.unique(np.asarray(edge).ravel()) for edge in edges]
    return not any(into_month(edge[~pd.isna(edge)]).any() for edge in distinct)


def shifted(times: Any, amount: Any, unit: str) -> Array:
    """Times moved on. Months and years lead to the beginning of a calendar month or year.

    >>> shifted(np.array(["2001-01-16"], "M8[s]"), 1, "months")
    array(['2001-02-01T00:00:00'], dtype='datetime64[s]')
    """
    amount = np.asarray(amount, float)
    known = ~pd.isna(np.asarray(times)) & np.isfinite(amount)
    amount = np.nan_to_num(amount, posinf=0, neginf=0)
    if unit in MONTHS:
        counts = (months(times) // MONTHS[unit] + np.floor(amount).astype(int)) * MONTHS[unit]
        return from_months(np.where(known, counts, NEVER), calendar_of(times))
    seconds = ticks(times) + np.round(amount * SECONDS[unit]).astype(np.int64)
    return from_ticks(np.where(known, seconds, NEVER), calendar_of(times))


def real_dates(times: Any) -> Array:
    """The real dates of the same names. There is none for 30 February."""
    month = months(times)
    real = from_ticks(ticks(from_months(month)) + into_month(times))
    return np.where(months(real) == month, real, np.datetime64("NaT", "s"))


def decoded(numbers: Array, units: str, calendar: str = REAL) -> Array:
    """Times from CF numbers, and from months or years since a date, which CF leaves vague.

    >>> decoded(np.array([1.5]), "months since 2001-01-01", "360")
    array(['2001-02-15T00:00:00'], dtype='datetime64[s]')
    """
    import cftime

    step, origin = re.split(r"\s+since\s+", units.strip(), maxsplit=1, flags=re.IGNORECASE)
    origin = re.sub(r"^(\d{4})$", r"\1-01", origin)
    origin = re.sub(r"^(\d{1,4}-\d\d?)$", r"\1-01", origin)
    calendar = _CALENDARS.get(calendar.lower(), calendar.lower())
    unit = time_unit(step)
    known = np.isfinite(numbers) & (np.abs(numbers) < 9e18)
    amounts = np.where(known, numbers, 0).astype(float)
    if unit in MONTHS:
        first = cftime.num2date(0, f"days since {origin}", calendar)
        count = (first.year - 1970) * 12 + first.month - 1 + (amounts * MONTHS[unit]).round(3)
        begin, end = (ticks(from_months(np.floor(count) + k)) for k in (0, 1))
        return from_ticks(np.where(known, begin + np.round(count % 1 * (end - begin)), NEVER))
    per = SECONDS[unit] if unit else 1 / {"milli": 1e3, "micro": 1e6, "nanos": 1e9}[step[:5]]
    seconds = amounts * per
    if numbers.dtype == np.float32:
        # Single precision misses the hour by a minute or two after some decades.
        hours = np.round(seconds / HOUR) * HOUR
        seconds = np.where(np.abs(hours - seconds) <= np.abs(seconds) * 2e-7, hours, seconds)
    seconds += cftime.date2num(cftime.num2date(0, f"days since {origin}", calendar), _EPOCH)
    return from_ticks(np.where(known, np.round(seconds), NEVER), calendar)


def cadence(times: Any) -> tuple[int, str] | None:
    """The usual step of a series, in months where it has one value a month or fewer.

    >>> cadence(np.array(["2001-01-16", "2001-02-15", "2001-03-16"], "M8[s]"))
    (1, 'months')
    """
    distinct = pd.unique(np.asarray(times).ravel())
    distinct = np.sort(distinct[~pd.isna(distinct)])
    if distinct.size < 2:
        return None
    steps, apart = np.diff(ticks(distinct)), np.diff(months(distinct))
    days = into_month(distinct) // DAY
    if apart.min() > 0 and np.ptp(days) <= 3:
        return int(np.gcd.reduce(apart)), "months"
    lengths, counts = np.unique(steps, return_counts=True)
    return int(lengths[counts.argmax()]), "seconds"


def steps_by_months(times: Any) -> bool:
    """Whether a series has one value a month, or fewer."""
    step = cadence(times)
    return step is not None and step[1] == "months"


def written(time: Any) -> str:
    """One time for a message, without a time of day that says nothing."""
    return str(time).replace("T", " ")[:19].removesuffix(":00").removesuffix(" 00:00")
