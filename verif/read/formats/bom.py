"""Station records from the Bureau of Meteorology's Climate Data Online."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xarray as xr

from verif.read.formats import _text
from verif.read.formats._series import later, series, without_gaps
from verif.read.formats._text import Line
from verif.read.names import MONTH_NAMES
from verif.read.reader import Reader

# The word that a header has for a quantity, the variable's name, its units and its products.
QUANTITIES = (
    ("rainfall|precipitation", "rain", "mm", ("0001", "0009")),
    ("maximum temp", "tmax", "degC", ("0002", "0010")),
    ("minimum temp", "tmin", "degC", ("0004", "0011")),
    ("solar", "solar", "MJ m-2", ("0003", "0016")),
)
DAILY_METHODS = {"rain": "sum", "solar": "sum", "tmax": "maximum", "tmin": "minimum"}
COLUMNS = {
    "product": "^product",
    "station": "station.number",
    "period": "^period|^days",
    "value": "|".join(words for words, *_ in QUANTITIES),
    **{month: f"^{month}[a-z]{{0,6}}$" for month in MONTH_NAMES},
}


class Row(NamedTuple):
    """A line, and its cells by what they hold."""

    line: Line
    cells: dict[str, str]


def recognises(path: Path, head: bytes) -> bool:
    """Is one of the first lines the Bureau's header?"""
    return any(map(_is_header, _text.lines_of(path, head)[:20]))


def read(path: Path) -> xr.Dataset:
    """One station's record, as one variable on ``time``."""
    lines = _text.read_lines(path)
    top = next((i for i, line in enumerate(lines) if _is_header(line)), 0)
    header, columns = lines[top], _columns(lines[top])
    rows = [Row(line, _cells(line, columns)) for line in lines[top + 1 :]]
    wide, daily = set(MONTH_NAMES) <= set(columns), "day" in columns
    if not rows or not (wide or {"month", "value"} <= set(columns)):
        raise header.error("the Bureau's header, with rows of values under it, is needed")
    station = _station(rows)
    name, attrs = _quantity(header, rows[0].cells.get("product", ""), daily)
    notes: list[str] = []
    data = _monthly(name, rows, wide) if wide or not daily else _daily(name, rows, notes)
    if unchecked := sum(cells.get("quality", "").upper() == "N" for _, cells in rows):
        notes.append(f"{unchecked} values have not passed quality control yet, but are kept")
    data[name].attrs = attrs
    return data.assign_coords(station=station).assign_attrs(
        verif_default=name, verif_notes="\n".join(notes)
    )


def _is_header(line: Line) -> bool:
    own = re.search("(?i)product.code|bureau.of.meteorology", line.text)
    return bool(own) and {"station", "year"} <= set(_columns(line))


def _columns(header: Line) -> list[str]:
    """What each column holds. Those that verif has no use for keep their headings."""
    labels = [label.lower().replace("_", " ") for label in _text.split(header.text)]
    while labels and not labels[-1]:
        labels.pop()
    return [next((k for k, v in COLUMNS.items() if re.search(v, text)), text) for text in labels]


def _cells(line: Line, columns: list[str]) -> dict[str, str]:
    cells = _text.split(line.text)
    if len(cells) < len(columns) or any(cells[len(columns) :]):
        raise line.error(f"the header has {len(columns)} columns, but this row has {len(cells)}")
    return dict(zip(columns, cells, strict=False))


def _station(rows: list[Row]) -> str:
    """The station's six digits, with any zeros that a spreadsheet took away."""
    found = [(c.get("product", "").upper(), c["station"].removesuffix(".0")) for _, c in rows]
    for (line, _), (product, station) in zip(rows, found, strict=True):
        if not station.isdecimal():
            raise line.error(f"a station number is needed, not {station[:30]!r}")
        if (product, station.zfill(6)) != (found[0][0], found[0][1].zfill(6)):
            raise line.error(
                f"the product or station differs from that on line {rows[0].line.number}",
                "Keep each station's record in a file of its own, as the Bureau gives it.",
            )
    return found[0][1].zfill(6)


def _quantity(header: Line, product: str, daily: bool) -> tuple[str, dict[str, str]]:
    for words, name, units, products in QUANTITIES:
        if re.search(words, header.text.lower()) or product[-4:] in products:
            method = DAILY_METHODS[name] if daily or name == "rain" else "mean"
            return name, {"units": units, "cell_methods": f"time: {method}"}
    raise header.error(
        f"the product {product[:30]!r} is not of rainfall, temperature or solar exposure",
        "Save it as a plain table, with a column of dates and one of values.",
    )


def _value(row: Line, cell: str, name: str) -> float:
    value = row.value(cell)
    if name == "rain" and value < 0:
        raise row.error(f"rainfall cannot be {cell}", "Leave the cell empty if it is missing.")
    return value


def _monthly(name: str, rows: list[Row], wide: bool) -> xr.Dataset:
    entries = [
        (line, line.date(cells["year"], month), _value(line, cells[column], name))
        for line, cells in rows
        for month, column in (
            [(m, m) for m in MONTH_NAMES] if wide else [(cells["month"], "value")]
        )
    ]
    lines, dates, values = zip(*entries, strict=True)
    months = np.array(dates).astype("M8[M]")
    return without_gaps(series({name: values}, (months, later(months)), lines), "M")


def _daily(name: str, rows: list[Row], notes: list[str]) -> xr.Dataset:
    dates, values, lengths = [], [], []
    for line, cells in rows:
        dates.append(line.date(cells["year"], cells["month"], cells["day"]))
        values.append(_value(line, cells["value"], name))
        lengths.append(line.value(cells.get("period", "")))
        if lengths[-1] < 0 or lengths[-1] > 999 or lengths[-1] % 1 > 0:
            raise line.error(f"a period is a whole number of days, not {cells['period']}")
    days, lines = np.array(dates), [row.line for row in rows]
    data = without_gaps(series({name: values, "days": lengths}, (days, later(days)), lines), "D")
    several = (data["days"] > 1) & data[name].notnull()
    if name == "rain":
        notes.append("each day is as the Bureau dates it: its rain fell in the 24 hours to 9 am")
        return _gathered(data, np.flatnonzero(several), notes)
    if several.any():
        notes.append(f"{int(several.sum())} extremes of several days are set to missing")
    return data[[name]].where(~several)


def _gathered(data: xr.Dataset, readings: np.ndarray, notes: list[str]) -> xr.Dataset:
    """Make each amount that gathered over several days one period, in place of those days."""
    rain, begins = data["rain"].values, data.time.values.copy()
    kept = np.ones(len(rain), bool)
    for last in readings:
        first = last - int(data["days"].values[last]) + 1
        # A day with an amount of its own was read, whatever the period says.
        read = [day for day in range(max(first, 0), last) if rain[day] > 0 or not kept[day]]
        first = read[-1] + 1 if read else first
        if rain[last] == 0:
            rain[max(first, 0) : last] = 0
        else:
            kept[max(first, 0) : last] = False
            begins[last] -= np.timedelta64(last - first, "D")
    if count := int((begins != data.time.values).sum()):
        notes.append(
            f"{count} amounts cover several days, and count only in windows that hold them"
        )
    return data[["rain"]].assign_coords(time=begins).isel(time=kept)


READER = Reader("The Bureau of Meteorology's daily and monthly station files", recognises, read)
