"""Indices with a row for each period."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import xarray as xr

from verif.read.formats._series import later, series
from verif.read.formats._text import NUMBER, Line
from verif.read.formats.indices.rows import (
    SPANS,
    THREE_MONTHS,
    YEAR,
    Period,
    cells_of,
    check_prose,
    labels_of,
    months,
    slug,
    stem,
    unlabelled_span,
)
from verif.read.names import MONTH_NAMES

DATING = {"year", "yr", "month", "mon", "mo", "day", "seas", "season", "date", "week"}
# Columns that make a table an archive of forecasts, which the general reader knows better.
ARCHIVE = re.compile(r"obs|f(ore)?ca?st|lead|member|station|location|prob|ens|lat$|lon$")
MONTH, DAY = r"(?:0?[1-9]|1[0-2])", r"(?:0?[1-9]|[12]\d|3[01])"
COMPACT_DAY = rf"{YEAR}[01]\d[0-3]\d"


@dataclass(frozen=True)
class Dating:
    """One way in which the first cells of a long file's rows give their period."""

    pattern: str
    cells: int
    period: Callable[..., Period]

    def fits(self, cells: list[str]) -> bool:
        """Does a row begin in this way, and have a value after that?"""
        dated = re.fullmatch(self.pattern, " ".join(cells[: self.cells]), re.IGNORECASE)
        return bool(dated) and len(cells) > self.cells


def _season(line: Line, season: str, year: str) -> Period:
    return months(line, year, str(THREE_MONTHS.index(season.lower()) + 1), SPANS[THREE_MONTHS])


def _day(line: Line, year: str, month: str, day: str) -> Period:
    date = line.date(year, month, day)
    return date, later(date)


def _first_and_last(line: Line, *days: str) -> Period:
    first, last = (line.date(day[:4], day[4:6], day[6:]) for day in days)
    if last < first:
        raise line.error(f"the period ends on {last}, before it begins on {first}")
    return first, later(last)


def _centred_week(line: Line, day: str) -> Period:
    centre = line.date(day[5:], day[2:5], day[:2])
    return later(centre, -3), later(centre, 4)


ISO_MONTH = Dating(rf"{YEAR}-{MONTH}-01", 1, lambda line, d: months(line, *d.split("-")[:2]))
COMPACT_MONTH = Dating(rf"{YEAR}[01]\d", 1, lambda line, d: months(line, d[:4], d[4:]))
FIRST_AND_LAST = Dating(f"{COMPACT_DAY} {COMPACT_DAY}", 2, _first_and_last)
DAILY = Dating(f"{YEAR} {MONTH} {DAY}", 3, _day)
DATINGS = (
    DAILY,
    Dating(f"{YEAR} ({MONTH}|{'|'.join(MONTH_NAMES)})", 2, months),
    Dating(f"({'|'.join(THREE_MONTHS)}) {YEAR}", 2, _season),
    Dating(rf"\d\d({'|'.join(MONTH_NAMES)}){YEAR}", 1, _centred_week),
    ISO_MONTH,
    COMPACT_MONTH,
    FIRST_AND_LAST,
)


def is_long(lines: list[Line]) -> bool:
    """Is this one of the providers' layouts, rather than any table that has dates?"""
    dating = _dating(lines)
    if dating is None:
        return False
    first = next(i for i, line in enumerate(lines) if dating.fits(cells_of(line)))
    numeric = [cells for cells in map(cells_of, lines) if NUMBER.fullmatch(cells[0])]
    if sum(not dating.fits(cells) for cells in numeric) > 2 + len(numeric) // 20:
        return False
    heading = " ".join(line.text for line in lines[:first]).lower()
    words = re.findall(r"[a-z][\w.+]*", heading)
    if re.search(r"missing value.*psl\.noaa|^\W*year\W+month\W+soi\W+phase\W*$", heading):
        return True
    width, labels = len(cells_of(lines[first])), labels_of(lines[first - 1]) if first else []
    dates = [tuple(cells_of(line)[: dating.cells]) for line in lines[first:]]
    if dating is ISO_MONTH or any(map(ARCHIVE.match, labels)) or len(set(dates)) < len(dates) - 2:
        return False
    if re.search("[,;\t]", lines[first].text):
        bare = dating in (COMPACT_MONTH, FIRST_AND_LAST) and not DATING.intersection(words)
        return bare and width == dating.cells + 1
    return sum(label in DATING for label in labels) in (0, dating.cells)


def _dating(lines: list[Line]) -> Dating | None:
    """The way of dating that most of the first rows follow."""
    rows = [cells_of(line) for line in lines[:80]]
    dated = sum(any(dating.fits(row) for dating in DATINGS) for row in rows)
    for dating in DATINGS:
        fitting = [row for row in rows if dating.fits(row)]
        # A column of small whole numbers is a day only if the months repeat.
        if dating is DAILY and len({tuple(row[:2]) for row in fitting}) == len(fitting):
            continue
        if len(fitting) > dated / 2:
            return dating
    return None


def read_long(lines: list[Line]) -> xr.Dataset:
    """A table with a row a period."""
    dating = _dating(lines)
    if dating is None:
        raise lines[0].error("no rows of dates and values follow", "See docs/formats.md.")
    dated = [i for i, line in enumerate(lines) if dating.fits(cells_of(line))]
    above, rows, below = lines[: dated[0]], lines[dated[0] : dated[-1] + 1], lines[dated[-1] + 1 :]
    table = [cells_of(row) for row in rows]
    width = int(np.median([len(cells) for cells in table]))
    for line in above + below:
        check_prose(line, width)
    # The Bureau's RMM file ends each row with the name of a method.
    remark = all(not NUMBER.fullmatch(cells[-1]) for cells in table) and width > dating.cells + 1
    values = []
    for row, cells in zip(rows, table, strict=True):
        if not dating.fits(cells) or len(cells) != width:
            raise row.error(
                f"a date and {width - dating.cells} values are needed, as in the others"
            )
        values.append([row.value(cell) for cell in cells[dating.cells : width - remark]])
    periods = [dating.period(r, *c[: dating.cells]) for r, c in zip(rows, table, strict=True)]
    columns = dict(zip(_names(above, len(values[0]), lines[0]), np.array(values).T, strict=True))
    edges = np.array(periods).T
    if dating is ISO_MONTH:
        before, after = unlabelled_span(above)
        edges = np.array([later(edges[0], before), later(edges[0], after)])
    return series(columns, edges, rows)


def _names(above: list[Line], count: int, first: Line) -> list[str]:
    """The names of the columns of values, from the last line above them that has enough."""
    for line in reversed(above):
        words = re.split(r"[\s,;]+", re.split("missing value", line.text.lower())[0])
        names = [name for name in map(slug, words) if name and name not in DATING]
        if names[:2] == ["sst", "ssta"] and len(above) > 1:
            regions = [slug(word) for word in above[-2].text.split()]
            names = [name for region in regions for name in (region, "anom")]
        elif not DATING.intersection(map(slug, words)):
            continue
        if len(names) == count or (len(names) > count and "missing value" in line.text.lower()):
            if names.count("anom") > 1:
                names = [f"{names[i - 1]}_anom" if n == "anom" else n for i, n in enumerate(names)]
            if len({*names[:count], "time", "end"}) == count + 2:
                return names[:count]
    if count > 1:
        raise (above[-1] if above else first).error(
            f"the {count} columns of values need a header with a different name for each",
            "Put one above the first row.",
        )
    return [stem(first.path)]
