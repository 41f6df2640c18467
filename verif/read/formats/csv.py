"""Delimited text, as spreadsheets and programs save it."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from verif.errors import ReadError
from verif.read import packing
from verif.read.names import usual_role
from verif.read.reader import Reader

if TYPE_CHECKING:
    import pandas as pd

MOST_COLUMNS = 50_000
_SAMPLE_CHARACTERS = 2**20
_SAMPLE_LINES = 200
_DELIMITERS = "\t;|, "
_TEXT_ROLES = ("station", "start", "time", "end", "forecaster")


@dataclass
class _Layout:
    delimiter: str
    header_line: int
    names: list[str]
    sample: list[list[str]]

    @property
    def decimal(self) -> str | None:
        """The decimal mark, where the first rows show it."""
        cells = [cell.strip() for row in self.sample for cell in row]
        for mark in ",.":
            certain = re.compile(rf"-?(\d*[{mark}](\d\d?|\d{{4,}})|(0|\d{{4,}})[{mark}]\d+)")
            if any(map(certain.fullmatch, cells)):
                return mark
        return "," if self.delimiter == ";" and any("," in cell for cell in cells) else None

    def holds_decimals(self, column: int, mark: str) -> bool:
        """Whether a column can be read straight as numbers. Whole ones may be ids or dates."""
        cells = [row[column].strip() for row in self.sample]
        number = re.compile(rf"|NA|nan|NaN|-?\d*[{mark}]?\d+([eE][+-]?\d+)?")
        return (
            usual_role(self.names[column]) not in _TEXT_ROLES
            and any(mark in cell for cell in cells)
            and all(map(number.fullmatch, cells))
        )


def recognises(path: Path, head: bytes) -> bool:
    """Any text."""
    return bool(head) and (b"\0" not in head or path.suffix.lower() in (".csv", ".tsv"))


def read(path: Path) -> pd.DataFrame:
    """The table under the header, indexed by line. What is not plainly a number stays text."""
    import pyarrow as pa

    packing.check_size(path)
    try:
        with io.TextIOWrapper(packing.unpacked(path), "utf-8-sig") as file:
            layout = _layout(file.read(_SAMPLE_CHARACTERS), whole=not file.read(1))
    except UnicodeError as error:
        raise ReadError("the text is not UTF-8. Save it as 'CSV UTF-8'.") from error
    try:
        return _table(path, layout, quick=True)
    except pa.ArrowInvalid:
        # Read as text, a cell that is not a number can be named, if its column is needed at all.
        return _table(path, layout, quick=False)


def _layout(text: str, whole: bool) -> _Layout:
    lines = text.split("\n")[: None if whole else -1][:_SAMPLE_LINES]
    used = {n: line for n, line in enumerate(lines) if re.match(r"(?!#|sep=).*\w", line)}
    layouts = [layout for mark in _DELIMITERS if (layout := _split(used, mark))]
    if not layouts:
        raise ReadError(
            "found no table: a line of column names, and rows under it with as many cells. "
            "See the formats with verif list readers."
        )
    layout = max(layouts, key=lambda one: (one.delimiter != " ", len(one.sample) > len(used) / 2))
    if len(layout.names) > MOST_COLUMNS:
        raise ReadError(f"a table may have {MOST_COLUMNS:,} columns. Save it in long form.")
    return layout


def _split(lines: dict[int, str], delimiter: str) -> _Layout | None:
    rows = {
        number: line.split() if delimiter == " " else next(csv.reader([line], delimiter=delimiter))
        for number, line in lines.items()
    }
    widths = Counter(len(row) for row in reversed(rows.values()) if len(row) > 1)
    if not widths:
        return None
    width = widths.most_common(1)[0][0]
    full = {number: row for number, row in rows.items() if len(row) == width}

    def merit(number: int) -> tuple[int, int]:
        cells = [cell.strip(' "') for cell in full[number]]
        known = sum(usual_role(cell) is not None for cell in cells)
        return known, sum(bool(re.match(r"[^\W\d]", cell)) for cell in cells)

    # Titles may have as many cells as the header, but they come before the first row of data.
    numeric = [n for n, row in full.items() if any(re.match(r'[ "]*-?\d', cell) for cell in row)]
    header = max((n for n in full if not numeric or n <= numeric[0]), key=merit)
    words = merit(header)[1]
    if not words or (delimiter == " " and 2 * len(full) <= len(rows)):
        return None
    names = [cell.strip().strip('"') for cell in full[header]]
    below = [number for number in full if number > header]
    if len(below) > 1 and (units := _units(full[below[0]], full[below[1]])):
        names = [f"{n} ({unit})" if unit else n for n, unit in zip(names, units, strict=True)]
        header = below.pop(0)
    return _Layout(delimiter, header, names, [full[number] for number in below])


def _units(row: list[str], data: list[str]) -> list[str] | None:
    """What a second line of the header says of the numbers under it, if the row is one."""
    from verif.read.cells import NO_VALUE

    if all(re.fullmatch(r"\d+[sdn]", cell) for cell in row):
        return [""] * len(row)  # The USGS gives each column's width and type.
    numeric = [re.fullmatch(r"-?\d*[.,]?\d+", cell.strip()) for cell in data]
    units = [cell.strip(" ()[]") * bool(n) for cell, n in zip(row, numeric, strict=True)]
    has_data = any(re.match(r"\W*\d|.*\d{4}", cell) for cell in row)
    return None if has_data or all(unit.lower() in NO_VALUE for unit in units) else units


def _table(path: Path, layout: _Layout, quick: bool) -> pd.DataFrame:
    import pandas as pd
    import pyarrow as pa
    from pyarrow import csv as arrow

    ragged: list[str] = []
    remarks: list[str] = []

    def set_aside(row: Any) -> str:
        remark = row.actual_columns == 1 and not re.match(r"[\s\"]*[-\d]", row.text)
        (remarks if remark or re.match(r"#|\W*$", row.text) else ragged).append(row.text)
        return "error" if ragged else "skip"

    source: Any = path
    if layout.delimiter == " ":
        with packing.unpacked(path) as file:
            trimmed = re.sub(rb"(?m)^[ \t]+|[ \t]+(?=\r?$)", b"", file.read())
        source = pa.BufferReader(re.sub(rb"[ \t]+", b" ", trimmed))
    decimal, text = layout.decimal, pa.dictionary(pa.int32(), pa.string())
    types = {
        str(k): pa.float64() if quick and layout.holds_decimals(k, decimal or ".") else text
        for k in range(len(layout.names))
    }
    try:
        read = arrow.read_csv(
            source,
            arrow.ReadOptions(
                column_names=list(types), skip_rows=layout.header_line + 1, block_size=2**22
            ),
            arrow.ParseOptions(
                delimiter=layout.delimiter, ignore_empty_lines=False, invalid_row_handler=set_aside
            ),
            arrow.ConvertOptions(
                column_types=types,
                decimal_point=decimal or ".",
                null_values=[""] if not quick else ["", "NA", "NaN", "nan"],
                strings_can_be_null=False,
            ),
        )
    except pa.ArrowInvalid as error:
        if ragged:
            raise _ragged(path, ragged[0], len(types)) from error
        if "skip initial" in str(error):
            raise ReadError("the table has no rows.") from error
        if "UTF8" in str(error):
            raise ReadError("the text is not UTF-8. Save it as 'CSV UTF-8'.") from error
        raise
    # Arrow would keep what it has finished with, which is twice the size of the file.
    pa.default_memory_pool().release_unused()
    table = read.to_pandas(self_destruct=True, split_blocks=True)
    pa.default_memory_pool().release_unused()
    table.columns = [name or f"column {k + 1}" for k, name in enumerate(layout.names)]
    table.index = pd.RangeIndex(layout.header_line + 2, layout.header_line + 2 + len(table))
    table = _without_blanks(table.rename_axis("line"), layout.names)
    table.attrs = {"decimal": decimal} if decimal else {}
    if remarks := [remark for remark in remarks if re.match(r"[^#]*\w", remark)]:
        table.attrs["verif_notes"] = f"that lines such as {remarks[0][:60]!r} are remarks"
    return table


def _without_blanks(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Leave out empty rows, repeats of the header, and columns that have no name."""
    import numpy as np

    blank, header = np.ones((2, len(table)), bool)
    for name, (_, column) in zip(names, table.items(), strict=True):
        if column.dtype.kind == "f":
            blank &= column.isna().to_numpy()
            header[:] = False
        else:
            texts, codes = column.cat.categories.str.strip(), column.cat.codes.to_numpy()
            blank &= (texts == "")[codes]
            header &= (texts == name)[codes]
    table = table.loc[:, [bool(name) for name in names]] if not all(names[1:]) else table
    if not names[0] and all(names[1:]):
        # pandas and R write their index under no name: dates, or else row numbers.
        dated = table.iloc[:1, 0].astype(str).str.match(r"\d{4}-\d\d").all()
        table = table.rename(columns={"column 1": "time" if dated else "index"})
    return table[~(blank | header)] if (blank | header).any() else table


def _ragged(path: Path, text: str, width: int) -> ReadError:
    with io.TextIOWrapper(packing.unpacked(path), "utf-8-sig", "replace") as file:
        line = next((n for n, line in enumerate(file, 1) if line.split() == text.split()), "?")
    return ReadError(
        f"line {line}, {text[:60]!r}, does not have the header's {width} cells. The file may be "
        "cut short, or a cell may hold the separator. Correct or remove the line."
    )


READER = Reader("CSV, TSV and other delimited tables, long or wide", recognises, read, general=True)
