"""What the parsers of text formats share: numbered lines, numbers, and errors that say where."""

import math
import re
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from verif.errors import ReadError
from verif.read import packing
from verif.read.names import MONTH_NAMES

BLANKS = frozenset({"", "*", "na", "n/a", "nan", "null"})
NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
RESTORE = "Correct that line, or fetch the file again."


class Line(NamedTuple):
    """One line of a file, which knows its place."""

    path: Path
    number: int
    text: str

    def error(self, problem: str, remedy: str = RESTORE) -> ReadError:
        """The error for a fault on this line."""
        return ReadError(f"{self.path}, line {self.number}: {problem}. {remedy}")

    def value(self, cell: str) -> float:
        """The number in one of this line's cells, or NaN for a blank."""
        if cell.lower() in BLANKS:
            return math.nan
        if not NUMBER.fullmatch(cell) or math.isinf(float(cell)):
            raise self.error(f"a number is needed where it has {cell[:30]!r}")
        return float(cell)

    def date(self, year: str, month: str = "1", day: str = "1") -> np.datetime64:
        """The day that some of this line's cells spell. The month may be a name."""
        year, month, day = (part.removesuffix(".0") for part in (year, month, day))
        name = month[:3].lower()
        try:
            count = MONTH_NAMES.index(name) + 1 if name in MONTH_NAMES else int(month)
            if re.fullmatch(r"\d{4}", year):
                return np.datetime64(f"{year}-{count:02}-{int(day):02}")
        except ValueError:
            pass
        raise self.error(f"year {year[:12]!r}, month {month[:12]!r}, day {day[:12]!r} is no date")


def decoded(content: bytes) -> str:
    """A file's bytes as text."""
    return content.decode("utf-8-sig", errors="replace").replace("\N{MINUS SIGN}", "-")


def lines_of(path: Path, content: bytes) -> list[Line]:
    """The lines that hold more than spaces and separators."""
    texts = re.split(r"\r\n?|\n", decoded(content))
    return [Line(path, n, text) for n, text in enumerate(texts, 1) if text.strip(" \t,;")]


def read_lines(path: Path) -> list[Line]:
    """A whole file's lines, unless it is empty or breaks off in the middle of a number."""
    packing.check_size(path)
    with packing.unpacked(path) as file:
        content = file.read()
    lines = lines_of(path, content)
    if not lines:
        raise ReadError(f"{path} is empty. Fetch the file again.")
    if not content[-1:].isspace() and _breaks_off(lines[-200:]):
        raise lines[-1].error(
            "the file seems to break off in the middle of a number",
            "Fetch it again or, if that number is whole, end the line with a line break.",
        )
    return lines


def _breaks_off(lines: Sequence[Line]) -> bool:
    """Is the last number shorter than those above it, in a file that writes all alike?"""
    texts = [line.text for line in lines if ":" not in line.text or line is lines[-1]]
    *rows, final = [re.split(r"[\s,;]+|(?<=\d)(?=-)", text.strip()) for text in texts]
    last = final[-1]
    above = [row[-1] for row in rows if len(row) >= len(final) and NUMBER.fullmatch(row[-1])]
    if len(above) < 3 or not NUMBER.fullmatch(last):
        return False
    decimals = {len(cell.partition(".")[2]) for cell in above}
    if len(decimals) == 1:
        return len(last.partition(".")[2]) < min(decimals)
    widths = {len(cell.lstrip("-")) for cell in above}
    return 0 not in decimals and len(widths) == 1 and len(last.lstrip("-")) < min(widths)


def split(text: str, decimal_commas: bool = True) -> list[str]:
    """The cells of a line, whichever of the usual separators it has.

    >>> split("1971; 48,2;"), split('"1971",48.2,'), split(" 1971  48.2")
    (['1971', '48.2', ''], ['1971', '48.2', ''], ['1971', '48.2'])
    """
    # Beside a decimal point, a comma may group thousands.
    decimal_commas = decimal_commas and not re.search(r"\d\.\d", text)
    for separator in ";\t,":
        if separator in text:
            cells = [cell.strip(' "\xa0') for cell in text.split(separator)]
            return [cell.replace(",", ".") for cell in cells] if decimal_commas else cells
    return text.split()


def values(line: Line, cells: Sequence[str]) -> np.ndarray:
    """The numbers in many cells of a line, at NumPy's speed unless one is unusual."""
    with suppress(ValueError):
        found = np.array(cells, float)
        if "_" not in line.text and np.isfinite(found).all():
            return found
    return np.array([line.value(cell) for cell in cells])


def refuse_repeats(keys: Iterable[Hashable], lines: Iterable[Line], what: str) -> None:
    """Stop at the first line whose key an earlier one has."""
    seen: dict[Hashable, int] = {}
    for key, line in zip(keys, lines, strict=True):
        if key in seen:
            raise line.error(
                f"{what} {key} is already on line {seen[key]}", "Remove or correct one of the two."
            )
        seen[key] = line.number
