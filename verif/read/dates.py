"""Dates from text and from bare numbers."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from verif.errors import ReadError
from verif.kinds.forecast import Array
from verif.read import cells, clock
from verif.read.contents import DATE_ORDERS, Reading
from verif.read.names import MONTH_NAMES, listed, plain

LAST_SHORT_YEAR = 2040
"""Two-digit years are read as the latest that is not after this one."""
DAY_OF_YEAR = ("doy", "dayofyear", "yday", "jday", "julianday")
_END_OF_DAY = r"[ T]24:00"
_YEAR_LAST = r"^(\d\d?)([./-]) ?(\d\d?)[./-] ?(\d{4}|\d\d)\b(.*)$"
SHORT_MONTH = r"[A-Za-z]{3}-\d\d"
"""As spreadsheets write a month: Jan-01."""
_WHOLE_MONTH = (
    r"\d{4}[-/.]\d\d?|\d\d?[-/.]\d{4}|\d{6}|[^\W\d]{3,9}[ ,-]+\d{4}|\d{4}[ -][^\W\d]{3,9}|"
    + SHORT_MONTH
)
_COUNTS = {
    "a spreadsheet's days": (r"[1-4]\d{4}(\.\d+)?", "1899-12-30", clock.DAY),
    # Later ones could be read as a date and an hour, such as 1850010100.
    "Unix seconds": (r"\d{9}|1([0-7]\d|8[0-4])\d{7}", "1970-01-01", 1),
}
_REWRITES = {
    r"^(\d{4})$": r"\1-01-01",
    r"^(\d{4})(?:[-/.]|(?=\d\d))(\d\d?)$": r"\1-\2-01",
    r"^(\d\d?)[-/.](\d{4})$": r"\2-\1-01",
    r"^(\d{4})(\d\d)(\d\d)[T_ ]?(\d\d)Z?$": r"\1-\2-\3 \4:00",
    r"^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)?$": r"\1-\2-\3 \4:\5",
}


class Dates(NamedTuple):
    """Times, and their ends if each names a whole month, season or year."""

    times: Array
    ends: Array | None = None


def are_dates(values: Array) -> bool:
    """Whether bare numbers are years, or dates run together such as 20010131."""
    known = values[np.isfinite(values)]
    if not known.size or (known % 1).any():
        return False
    digits = len(str(int(known.max())))
    years = known // 10 ** max(digits - 4, 0)
    return digits in (4, 6, 8, 10, 12, 14) and 1500 <= years.min() <= years.max() <= 2500


def are_bare(columns: list[pd.Series]) -> bool:
    """Whether a date, or a year, a month and a day, are written without a time of day."""
    if len(columns) not in (1, 3) or columns[0].dtype.kind == "M":
        return False
    return not cells.distinct(columns[0])[1].str.contains(r":|\d{9}|\d[T_ ]\d\dZ?$|^\d{5}\.").any()


def are_seasons(column: pd.Series) -> bool:
    """Whether a column holds seasons such as JJA or Jun-Aug."""
    texts = cells.distinct(column)[1]
    return len(texts) > 0 and all(_season(text) for text in texts)


def _from_column(column: pd.Series, reading: Reading) -> tuple[Array, str | None]:
    """The dates in one column, and the unit that each names the whole of, if any."""
    if column.dtype.kind == "M":
        return pd.to_datetime(column, utc=True).dt.tz_localize(None).to_numpy("M8[s]"), None
    if column.dtype == object and clock.is_time(column.to_numpy()):
        return column.to_numpy(), None
    texts = cells.distinct(column)[1]
    texts = texts[~texts.str.lower().isin(cells.NO_VALUE)]
    times = cells.converted(column, lambda texts: _parsed(texts, column, reading), "a date")
    if texts.str.fullmatch(r"\d{4}").all():
        return times, "years"
    return times, "months" if texts.str.fullmatch(_WHOLE_MONTH).all() else None


def from_columns(columns: list[pd.Series], reading: Reading) -> Dates:
    """The dates in a year, a month, a day and so on, or in a date and a time of day."""
    first, *rest = columns
    times, span = _from_column(first, reading)
    if rest and span == "years" and are_seasons(rest[0]):
        return _in_seasons(times, rest[0], reading)
    if rest and span == "years" and plain(rest[0].name) in DAY_OF_YEAR:
        times, span = _on_day(times, rest.pop(0), "year"), None
    if rest and span == "years":
        month = cells.converted(rest.pop(0), _month_numbers, "a month")
        times, span = clock.shifted(times, month - 1, "months"), "months"
    if rest and span == "months":
        times, span = _on_day(times, rest.pop(0), "month"), None
    for column, unit in zip(rest, ("hours", "minutes"), strict=False):
        times = clock.shifted(times, cells.converted(column, _hours, "a time of day"), unit)
    return Dates(times, clock.shifted(times, 1, span) if span else None)


def _in_seasons(years: Array, column: pd.Series, reading: Reading) -> Dates:
    """As in NOAA's tables, a season that crosses New Year has the year of its middle."""
    codes, texts = cells.distinct(column)
    first, length = np.array([_season(text) for text in texts], float).T
    if (crossing := first + length > 12).any():
        reading.audit.assumed(
            f"that the year of {listed(texts[crossing])} is that of its middle month: "
            "DJF 2001 begins in December 2000"
        )
    first -= 12 * (first + length // 2 >= 12)
    edges = (np.append(months, np.nan)[codes] for months in (first, first + length))
    return Dates(*(clock.shifted(years, months, "months") for months in edges))


def _season(text: str) -> tuple[int, int] | None:
    """A season's first month, from 0, and its length. Two initials may fit twice, as MA does.

    >>> _season("djf"), _season("Jun-Sept"), _season("MAR")
    ((11, 3), (5, 4), None)
    """
    ends = re.fullmatch(r"([a-z]{3})[a-z]* ?[-/\u2013] ?([a-z]{3})[a-z]*", text.lower())
    if ends and ends[1] in MONTH_NAMES and ends[2] in MONTH_NAMES:
        first, last = map(MONTH_NAMES.index, ends.groups())
        return first, (last - first) % 12 + 1
    first = "".join(month[0] for month in MONTH_NAMES * 2).find(text.lower())
    return (first, len(text)) if first >= 0 and 3 <= len(text) <= 12 else None


def _on_day(firsts: Array, day: pd.Series, span: str) -> Array:
    dated = clock.shifted(firsts, cells.numbers(day) - 1, "days")
    if (wrong := (dated < firsts) | (dated >= clock.shifted(firsts, 1, f"{span}s"))).any():
        raise ReadError(
            f"{cells.where(day, wrong.argmax())} has the day {day.iloc[wrong.argmax()]}, "
            f"which its {span} lacks. Correct it."
        )
    return dated


def _parsed(texts: pd.Series, column: pd.Series, reading: Reading) -> Array:
    for what, (pattern, origin, seconds) in _COUNTS.items():
        if len(texts) and texts.str.fullmatch(pattern).all():
            reading.audit.assumed(f"that {column.name} counts {what}, from {origin}")
            counts = texts.to_numpy(object).astype(float) * seconds
            return np.datetime64(origin, "s") + counts.round().astype("m8[s]")
    texts = _year_first(texts.str.replace(r"^(\d{8,})\.0+$", r"\1", regex=True), column, reading)
    for pattern, rewritten in _REWRITES.items():
        texts = texts.str.replace(pattern, rewritten, regex=True)
    late = texts.str.contains(_END_OF_DAY).to_numpy(bool)
    texts = texts.str.replace(_END_OF_DAY, " 00:00", regex=True)
    times = pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce").dt.as_unit("s")
    # The lenient parser would take a missing year from today, and swap a month with a day.
    spelt = times.isna() & texts.str.contains(r"\d{4}") & texts.str.contains(r"[A-Za-z]{2}|:")
    if spelt.any():
        lenient = pd.to_datetime(texts[spelt], format="mixed", utc=True, errors="coerce")
        times = times.copy()
        times[spelt] = lenient.dt.as_unit("s")
    return times.dt.tz_localize(None).to_numpy("M8[s]") + late * np.timedelta64(1, "D")


def _year_first(texts: pd.Series, column: pd.Series, reading: Reading) -> pd.Series:
    def full(year: str) -> str:
        if len(year) == 4:
            return year
        reading.audit.assumed(f"that two-digit years are no later than {LAST_SHORT_YEAR}")
        return str(LAST_SHORT_YEAR - (LAST_SHORT_YEAR - int(year)) % 100)

    texts = texts.mask(texts.str.fullmatch(SHORT_MONTH), "1-" + texts)
    if texts.str.match(short := r"^(\d\d?[ -][A-Za-z]{3,9}[ -])(\d\d)\b").any():
        texts = texts.str.replace(short, lambda found: found[1] + full(found[2]), regex=True)
    chosen = texts.str.match(_YEAR_LAST)
    if not chosen.any():
        return texts
    parts = texts[chosen].str.extract(_YEAR_LAST)
    order = reading.dates or _order(parts, texts[chosen], column)
    day, month = (parts[0], parts[2]) if order == "day-first" else (parts[2], parts[0])
    return texts.mask(chosen, parts[3].map(full) + "-" + month + "-" + day + parts[4])


def _order(parts: pd.DataFrame, texts: pd.Series, column: pd.Series) -> str:
    first, second = parts[0].astype(int), parts[2].astype(int)
    if (first > 12).any() or (second > 12).any():
        return DATE_ORDERS[int((second > 12).sum() > (first > 12).sum())]
    if (parts[1] == ".").all() or (first == second).all():
        return "day-first"
    raise ReadError(
        f"the dates in the column {column.name!r}, such as {texts[first != second].iloc[0]}, are "
        "ambiguous: the day or the month may be first. Give --dates day-first or month-first."
    )


def _month_numbers(texts: pd.Series) -> Array:
    known = {name: number for number, name in enumerate(MONTH_NAMES, 1)}
    known |= {f"{number:{width}}": number for number in range(1, 13) for width in ("", "02")}
    words = texts.str.lower().str.replace(r"[.,]0*$|(?:^([a-z]{3})[a-z]+)", r"\1", regex=True)
    return np.array([known.get(word, np.nan) for word in words], float)


def _hours(texts: pd.Series) -> Array:
    def hours(text: str) -> float:
        found = re.fullmatch(r"(\d\d?)(?::?(\d\d)(?::(\d\d))?|[.,]0*)?Z?", text)
        if found is None:
            return np.nan
        return sum(int(part or 0) / 60**k for k, part in enumerate(found.groups()))

    # Beside 1230, 30 is half past midnight.
    if texts.str.fullmatch(r"\d{3,4}").any():
        texts = texts.str.zfill(4)
    return np.array([hours(text) for text in texts], float)
