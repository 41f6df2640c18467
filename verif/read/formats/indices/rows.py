"""What the wide and the long layouts share: cells, names, and the months of a value."""

import re
from pathlib import Path

import numpy as np

from verif.read.formats import _text
from verif.read.formats._series import later
from verif.read.formats._text import NUMBER, Line
from verif.read.names import MONTH_NAMES

Period = tuple[np.datetime64, np.datetime64]

INITIALS = "djfmamjjasondj"
TWO_MONTHS = tuple(INITIALS[i : i + 2] for i in range(12))
THREE_MONTHS = tuple(INITIALS[i : i + 3] for i in range(12))
# The months that each kind of column covers, counted from the month in whose place it stands.
SPANS = {MONTH_NAMES: (0, 1), TWO_MONTHS: (-1, 1), THREE_MONTHS: (-1, 2)}
YEAR = r"(?:1[5-9]|2[01])\d\d"


def cells_of(line: Line) -> list[str]:
    """A line's cells. Fortran's fixed widths let a minus sign touch the number before it."""
    text = line.text if re.search("[,;\t]", line.text) else re.sub(r"(?<=\d)-", " -", line.text)
    cells = _text.split(text)
    while len(cells) > 2 and not cells[-1]:
        cells.pop()
    return cells


def labels_of(line: Line) -> list[str]:
    """A header's cells, in lower case."""
    return [cell.lower() for cell in cells_of(line)]


def slug(text: str) -> str:
    """A variable's name: ``NINO3.4`` becomes ``nino34``."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=\d)[.+](?=\d)", "", text.lower())).strip("_")


def stem(path: Path) -> str:
    """The name of a series that its file does not name."""
    name = slug(path.name.split(".")[0])
    return name if name and name not in ("time", "end") else "series"


def months(line: Line, year: str, month: str, span: tuple[int, int] = (0, 1)) -> Period:
    """The period of a value that is filed under a month."""
    anchor = line.date(year, month).astype("M8[M]")
    return later(anchor, span[0]), later(anchor, span[1])


def check_prose(line: Line, width: int) -> None:
    """A damaged row must not pass for a title or a footnote."""
    cells = cells_of(line)
    numbers = sum(bool(NUMBER.fullmatch(cell)) for cell in cells)
    if len(cells) == width and numbers >= width - 1:
        raise line.error(f"this looks like a row of values, but {cells[0][:30]!r} begins no date")


def unlabelled_span(lines: list[Line]) -> tuple[int, int]:
    """PSL files the ONI and the MEI under months, though each value reaches into others."""
    prose = " ".join(line.text for line in lines[:2] + lines[-12:])
    if re.search(r"\bONI\b", prose):
        return SPANS[THREE_MONTHS]
    return SPANS[TWO_MONTHS if re.search(r"\bMEI\b", prose) else MONTH_NAMES]
