"""Facts about the climate of each place and time of year, made a tile of places at a time."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from verif.kinds import Event
from verif.kinds.forecast import Array, float_type
from verif.totals.climate.base_period import in_base_period
from verif.totals.climate.pools import Pooling, Pools
from verif.totals.climate.record import Record
from verif.totals.climate.samples import CUT_FACTS, FACTS
from verif.totals.layout import Window, extent, whole, windows
from verif.totals.storage import Stored, Tables, floating
from verif.totals.threads import CORES, in_threads

FEWEST_YEARS = 5
TILE_VALUES = 2**23
BATCH_ROWS = 2**17

Fact = str | tuple[str, Event]
"""One of FACTS, or one of CUT_FACTS with its cut."""


@dataclass(frozen=True)
class Climatology:
    """The climate of a record: by time of year, or else each place's own sample."""

    record: Record
    pooling: Pooling = "time of year"
    base: Array | None = None
    """Whether each row is in the base period."""

    @classmethod
    def of(cls, record: Record, base_period: str | Sequence[Any] | None) -> Self:
        """By time of year, from the years of a base period."""
        return cls(record, base=in_base_period(record, base_period))

    def describe(
        self, targets: Array, facts: Collection[Fact], queries: Stored | None = None
    ) -> dict[Fact, Stored]:
        """Each fact as (target, places...), for some rows of the record.

        ``queries``, of that shape too, replace the rows' own values in ``crps`` and ``position``.
        Values with a last axis of members can be asked for edges alone.
        """
        values = self.record.values
        places = values.shape[1 : 1 + len(self.record.place_dims)]
        shape, dtype = (targets.size, *places), float_type(values.dtype)
        depth = max(math.prod(values.shape[len(shape) :]), 4)
        tables = Tables(len(facts), shape, dtype, self.record.rows_at)
        jobs = []
        for rows, positions in self._batches(targets):
            batch = _Batch(self, rows, positions, targets[positions], [*facts], tables, queries)
            width = TILE_VALUES // max(depth * rows.size, (len(facts) + 2) * positions.size)
            if math.prod(shape) * depth > 2**16:  # Enough work to share among the cores.
                width = min(width, math.ceil(math.prod(shape[1:]) / CORES))
            jobs += [(batch, tile) for tile in windows(whole(shape[1:]), max(width, 1))]
        in_threads(lambda job: job[0].fill(job[1]), jobs)
        return dict(zip(facts, tables, strict=True))

    @cached_property
    def monthly(self) -> bool:
        """Whether the time of year is the month."""
        return self.record.clock is not None and self.record.clock.monthly

    def _batches(self, targets: Array) -> Iterator[tuple[Array, Array]]:
        """Whole series, few enough to pool at once: their rows, and their targets' positions."""
        series = self.record.series
        sizes = np.bincount(series)
        batch = (np.cumsum(sizes.clip(32)) // BATCH_ROWS)[series]
        members, wanted = _split(batch), _split(batch[targets])
        return ((members[number], positions) for number, positions in wanted.items())


@dataclass(frozen=True)
class _Batch:
    climatology: Climatology
    rows: Array
    positions: Array
    targets: Array
    facts: list[Fact]
    tables: Tables
    queries: Stored | None

    def fill(self, tile: Window) -> None:
        values = self.climatology.record.values[(_sliced(self.rows), *tile)]
        values = floating(values).reshape(self.rows.size, -1, *values.shape[1 + len(tile) :])
        targets = np.searchsorted(self.rows, self.targets)
        where = (_sliced(self.positions), *tile)
        describe = partial(self._describe, values, targets, where)
        described = describe(self.climatology.pooling)
        if self.climatology.pooling == "time of year" and self.climatology.record.clock:
            short = ~(described[0] >= FEWEST_YEARS)
            if short.any():
                short &= np.atleast_3d(np.isfinite(values))[targets].any(-1)
            if short.any():
                described = np.where(short, describe("hour"), described)
        self.tables[where] = described[1:].reshape(len(self.facts), -1, *extent(tile))

    def _describe(self, values: Array, targets: Array, where: Any, pooling: Pooling) -> Array:
        record, base = self.climatology.record, self.climatology.base
        members = np.arange(self.rows.size) if base is None else np.flatnonzero(base[self.rows])
        clock = record.clock and record.clock[self.rows]
        series, monthly = record.series[self.rows], self.climatology.monthly
        pools = Pools.of(series, clock, monthly, pooling, members, targets)
        cuts = list(dict.fromkeys(fact[1] for fact in self.facts if isinstance(fact, tuple)))
        if values.ndim == 3:
            return pools.describe_ensembles(values[_sliced(members)], cuts)
        numbers = np.array([_number(fact, cuts) for fact in ("years", *self.facts)])
        queries = values[targets] if self.queries is None else self.queries[where]
        queries = queries.reshape(targets.size, -1)
        return pools.describe(values[_sliced(members)], queries, cuts, numbers)


def _number(fact: Fact, cuts: Sequence[Event]) -> int:
    if isinstance(fact, str):
        return FACTS.index(fact)
    return len(FACTS) + len(CUT_FACTS) * cuts.index(fact[1]) + CUT_FACTS.index(fact[0])


def _split(labels: Array) -> dict[int, Array]:
    order = np.argsort(labels, kind="stable")
    parts = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    return {labels[part[0]]: part for part in parts if part.size}


def _sliced(rising: Array) -> Array | slice:
    """Rising positions as a slice, which copies nothing, if they leave no gap."""
    gapless = rising.size and rising[-1] - rising[0] == rising.size - 1
    return slice(rising[0], rising[-1] + 1) if gapless else rising
