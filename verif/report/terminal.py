"""The table of scores, in 80 columns."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len, set_cell_size

from verif.output import printable
from verif.report.digest import Digest, Row

if TYPE_CHECKING:
    from verif.api import Result

WIDTH, GAP = 80, "  "
LONGEST_NAME, LONGEST_LABEL = 22, 40


def as_text(result: Result) -> str:
    """The scores with their intervals, cut to a screenful, and the audit."""
    digest = Digest.of(result)
    parts = [
        _wrapped([digest.heading]),
        *_panels(digest.rows, digest.names),
        _wrapped(digest.notes),
    ]
    return "\n\n".join(part for part in parts if part)


def _panels(rows: list[Row], names: list[str]) -> Iterator[str]:
    """As many forecasters side by side as fit, and the rest below."""
    first = 0
    while first < len(names):
        ends = range(min(len(names), first + 8), first, -1)
        for end in ends:
            lines = _panel(rows, names, slice(first, end))
            if max(map(cell_len, lines)) <= WIDTH:
                break
        yield "\n".join(_fitted(line, WIDTH).rstrip() for line in lines)
        first = end


def _panel(rows: list[Row], names: list[str], part: slice) -> list[str]:
    """Without the scores that none of these forecasters has."""
    rows = [(label, cells[part]) for label, cells in rows if not cells or any(cells[part])]
    rows = [
        row for row, after in zip(rows, [*rows[1:], ("", [])], strict=True) if row[1] or after[1]
    ]
    width = min(
        max((cell_len(printable(label)) for label, cells in rows if cells), default=0),
        LONGEST_LABEL,
    )
    labels = [_fitted(label, width if cells else WIDTH) for label, cells in [("", [""]), *rows]]
    columns = [
        _aligned([cells[position] if cells else "" for _, cells in rows], name)
        for position, name in enumerate(names[part])
    ]
    return [GAP.join(line).rstrip() for line in zip(labels, *columns, strict=True)]


def _aligned(cells: list[str], name: str) -> list[str]:
    """A column under its name, with the values' decimal points in line."""
    wholes = [len(cell.replace("*", ".").replace(" ", ".").partition(".")[0]) for cell in cells]
    cells = [" " * (max(wholes) - whole) + cell for whole, cell in zip(wholes, cells, strict=True)]
    width = max([*map(len, cells), min(cell_len(printable(name)), LONGEST_NAME)])
    return [_fitted(cell, width) for cell in (name, *cells)]


def _fitted(text: str, width: int) -> str:
    """Padded to a width, or shortened in the middle, since names often differ at the end."""
    text = printable(text)
    if cell_len(text) <= width:
        return set_cell_size(text, width)
    tail = set_cell_size(text[::-1], width // 2 - 1)[::-1]
    return f"{set_cell_size(text, width - width // 2)}~{tail}"


def _wrapped(notes: Sequence[str]) -> str:
    wrapper = textwrap.TextWrapper(WIDTH, subsequent_indent="  ", break_on_hyphens=False)
    return "\n".join(wrapper.fill(printable(note)) for note in notes)
