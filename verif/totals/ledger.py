"""The totals that one grouping of the cases needs, and what has been added to them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from verif.kinds import Event
from verif.kinds.forecast import Array
from verif.totals.layout import Window
from verif.totals.total import Frame, Total


class Entry(NamedTuple):
    """One total, of one forecast, for one event or for none."""

    forecast: str
    event: Event | None
    total: Total
    own_cases: bool = False
    """Whether to take all of the forecast's cases, whatever its rivals have."""


@dataclass(frozen=True)
class Ledger:
    """What to add up, and in which cells."""

    entries: tuple[Entry, ...]
    frame: Frame
    terms: tuple[Array, ...]
    """Aligned arrays that add up to each case's cell."""
    absent: Mapping[str, Array] = field(default_factory=dict)
    """The groups in which a forecast has no case at all, and so takes none from its rivals."""

    @property
    def nbytes(self) -> int:
        """Roughly the memory that the totals need."""
        each = sum(entry.total.bytes_per_group(self.frame) for entry in self.entries)
        return each * self.frame.groups


@dataclass
class Totals:
    """All that a pass over some of the cases leaves."""

    states: list[list[Any]]
    """For each ledger and entry."""
    census: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Cases by what happened to them, and by forecast."""
    seen: list[tuple[Window, Array]] = field(default_factory=list)
    """The times at which a window had a case to score."""

    @classmethod
    def start(cls, ledgers: Sequence[Ledger]) -> Totals:
        """Before any case."""
        return cls([[entry.total.start() for entry in ledger.entries] for ledger in ledgers])

    @classmethod
    def merged(cls, ledgers: Sequence[Ledger], *parts: Totals) -> Totals:
        """The totals of all the parts' cases."""
        if len(parts) == 1:
            return parts[0]
        states = [
            [
                entry.total.merge([part.states[i][j] for part in parts], ledger.frame)
                for j, entry in enumerate(ledger.entries)
            ]
            for i, ledger in enumerate(ledgers)
        ]
        census = sum((part.census for part in parts), Counter[tuple[str, str]]())
        return cls(states, census, [seen for part in parts for seen in part.seen])
