"""Runs the pass that some orders need, and a further one only where its outcome calls for it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from verif import progress
from verif.kinds import Ensemble
from verif.kinds.forecast import Array
from verif.pair import Pairs
from verif.totals.adding import COUNT
from verif.totals.cases import Cases
from verif.totals.cells import BLOCKS, time_blocks
from verif.totals.groups import Groups
from verif.totals.layout import Layout, extent, within
from verif.totals.lazy import lazy
from verif.totals.ledger import Entry, Ledger, Totals
from verif.totals.sums import Means
from verif.totals.sweep import ready_for_tiles, sweep
from verif.totals.total import Frame
from verif.totals.visit import Job
from verif.verification.choice import Task
from verif.verification.findings import Findings
from verif.verification.options import Options

TOTALS_BUDGET = 64 * 2**20
"""Larger totals, which maps can need, are made and finished a tile at a time."""


def nothing(case: Cases) -> Any:
    return 0.0


PRESENCE = Means((nothing,))


@dataclass(frozen=True)
class Order:
    """A request, spelt out."""

    by: tuple[Hashable, ...]
    scores: Sequence[Task]
    diagrams: Sequence[Task]
    references: Sequence[Task]
    intervals: bool
    comparisons: bool


@dataclass
class Passes:
    """The passes of one call."""

    pairs: Pairs
    layout: Layout
    options: Options
    job: Job
    census: Counter[tuple[str, str]] = field(default_factory=Counter)

    def run(self, orders: Sequence[Order]) -> list[Findings]:
        """The findings of each order."""
        findings = [
            Findings(
                order, Groups.of(self.layout, order.by), self.layout, self.options, self.census
            )
            for order in orders
        ]
        tiles = {found: self._tiles(found) for found in findings}
        if regions := [tile.region for parts in tiles.values() if len(parts) > 1 for tile in parts]:
            self.job = replace(self.job, fields=ready_for_tiles(self.job.fields, regions))
        if together := [(found, found.groups) for found in findings if len(tiles[found]) == 1]:
            self._pass(together, counted=together[0][0] is findings[0])
        for found in findings:
            if len(tiles[found]) > 1:
                for tile in progress.tracked(tiles[found], "Scoring tiles"):
                    self._pass([(found, tile)], counted=found is findings[0])
        return findings

    def _tiles(self, found: Findings) -> list[Groups]:
        frame = self._frame(found.groups, BLOCKS if found.order.intervals else 1)
        size = sum(entry.total.bytes_per_group(frame) for entry in self._entries(found.order))
        if size * frame.groups <= TOTALS_BUDGET:
            return [found.groups]
        return list(found.groups.tiles(TOTALS_BUDGET // size))

    def _pass(self, parts: Sequence[tuple[Findings, Groups]], counted: bool) -> None:
        ledgers = [self._ledger(found.order, groups) for found, groups in parts]
        totals = self._sweep(ledgers, parts)
        mended = [
            self._mended(*each, totals) for each in zip(ledgers, totals.states, parts, strict=True)
        ]
        if any(new is not old for new, old in zip(mended, ledgers, strict=True)):
            ledgers, totals = mended, self._sweep(mended, parts)
        if counted:
            self.census.update(totals.census)
        for ledger, states, (found, groups) in zip(ledgers, totals.states, parts, strict=True):
            states_of = dict(zip(ledger.entries, states, strict=True))
            found.take(groups, ledger.frame, states_of)

    def _sweep(self, ledgers: Sequence[Ledger], parts: Sequence[tuple[Findings, Groups]]) -> Totals:
        return sweep(replace(self.job, ledgers=tuple(ledgers)), parts[0][1].region)

    def _entries(self, order: Order) -> tuple[Entry, ...]:
        tasks = (*order.scores, *order.diagrams, *order.references)
        entries = [task.entry for task in tasks]
        if self.options.common and len(self.pairs.forecasts) > 1:
            entries += [
                Entry(name, None, PRESENCE, own_cases=True) for name in self.pairs.forecasts
            ]
        return tuple(dict.fromkeys(entries))

    def _frame(self, groups: Groups, blocks: int) -> Frame:
        cases = math.prod(extent(groups.region))
        return Frame(groups.count, blocks, cases, self._members, self.options.bins)

    @lazy
    def _members(self) -> int:
        forecasts = self.pairs.forecasts.values()
        return max(f.values.sizes["member"] if isinstance(f, Ensemble) else 1 for f in forecasts)

    def _ledger(self, order: Order, groups: Groups, seen: Array | None = None) -> Ledger:
        blocks = time_blocks(self.layout, groups, seen) if order.intervals else None
        if blocks is None or not blocks.any():
            return Ledger(self._entries(order), self._frame(groups, 1), tuple(groups.terms()))
        terms = (*groups.terms(), blocks * groups.count)
        return Ledger(self._entries(order), self._frame(groups, BLOCKS), terms)

    def _mended(
        self,
        ledger: Ledger,
        states: list[Any],
        part: tuple[Findings, Groups],
        totals: Totals,
    ) -> Ledger:
        """The ledger for a second pass, if a rival lacks whole groups or gaps emptied blocks."""
        found, groups = part
        has = {
            entry.forecast: state.by_block(ledger.frame)[..., COUNT].any(0)
            for entry, state in zip(ledger.entries, states, strict=True)
            if entry.own_cases
        }
        anyone = sum(has.values()) > 0
        absent = {name: ~own for name, own in has.items() if (anyone & ~own).any()}
        if absent:
            return replace(ledger, absent=absent)
        if ledger.frame.blocks == 1 or not totals.seen:
            return ledger
        assumed = self.layout.matched
        seen = np.zeros(assumed.shape, bool)
        for window, times in totals.seen:
            within(seen, window)[...] |= times
        if not _leaves_blocks_empty(ledger, seen, assumed, groups):
            return ledger
        return self._ledger(found.order, groups, seen)


def _leaves_blocks_empty(ledger: Ledger, seen: Array, assumed: Array, groups: Groups) -> bool:
    """Whether some group lost more than one block because its times turned out to have no case."""
    seen, assumed = within(seen, groups.region), within(assumed, groups.region)
    if (seen == assumed).all():
        return False
    terms = (within(term, groups.region) for term in ledger.terms)
    cells = np.broadcast_to(
        sum(t for t in terms if np.broadcast_shapes(t.shape, seen.shape) == seen.shape), seen.shape
    )
    planned, filled = (
        (np.bincount(cells[mask], minlength=BLOCKS * groups.count) > 0).reshape(BLOCKS, -1).sum(0)
        for mask in (assumed, seen)
    )
    return bool(((filled > 0) & (filled < planned - 1)).any())
