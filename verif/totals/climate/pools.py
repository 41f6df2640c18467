"""Which rows of a record make up each target's climatological sample."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, Self

import numpy as np

from verif.kinds import Event
from verif.kinds.forecast import Array
from verif.totals.climate.ensembles import describe_pool
from verif.totals.climate.samples import describe_places, pool_bounds, scratch_for
from verif.totals.clock import Clock
from verif.totals.groups import factorised, joint_codes

DAYS_EITHER_SIDE = 15

Pooling = Literal["time of year", "hour", "all"]
"""The first is without the target's own year, and is scored fairly. The others hold it."""


@dataclass(frozen=True)
class Pools:
    """A lane is one series at one hour of the day, and a slot is a month or a day of the year."""

    members: Array
    pool_at: Array
    reach: int
    bounds: Array
    targets: Array
    target_bounds: Array
    fair: bool

    @classmethod
    def of(
        cls,
        series: Array,
        clock: Clock | None,
        monthly: bool,
        pooling: Pooling,
        members: Array,
        targets: Array,
    ) -> Self:
        """``members`` and ``targets`` number the rows that make the samples and that need one."""
        hourly = clock is not None and pooling != "all" and not monthly
        lanes = joint_codes(series, *([clock.second // 3600] if clock and hourly else []))
        slots = years = np.zeros(lanes.size, np.int64)
        length, reach, fair = 1, 0, clock is not None and pooling == "time of year"
        if clock is not None and fair:
            years = clock.year - clock.year.min() + 1
            slots, length = (
                (clock.month - 1, 12) if monthly else (clock.day_of_year, clock.year_length)
            )
            reach = 0 if monthly else DAYS_EITHER_SIDE
        pool, used = factorised(lanes[targets] * length + slots[targets])
        pool_at = np.full((lanes.max() + 1, length), -1, np.int32)
        pool_at.flat[used] = np.arange(used.size)
        order = np.argsort(pool, kind="stable")
        own_year = years[targets] + (not fair)  # A year that no row has leaves nothing out.
        return cls(
            np.array([lanes[members], slots[members], years[members]], np.int64),
            pool_at,
            reach,
            pool_bounds(lanes[members], slots[members], pool_at, reach, used.size),
            np.array([order, own_year[order]], np.int64),
            np.r_[0, np.cumsum(np.bincount(pool))],
            fair,
        )

    def describe(self, values: Array, queries: Array, cuts: Sequence[Event], facts: Array) -> Array:
        """Facts as (fact, target, place), from the members' values as (row, place)."""
        described = np.full((facts.size, *queries.shape), np.nan, values.dtype)
        if len(values):
            by_place = np.array(values.T, float, order="C")
            describe_places(
                by_place,
                by_place.argsort(),
                self.members,
                self.pool_at,
                self.reach,
                self.bounds,
                self.targets,
                self.target_bounds,
                np.array(queries.T, float, order="C"),
                _levels(cuts, values.dtype.type),
                facts,
                self.fair,
                scratch_for(self.bounds, self._last_year, len(cuts)),
                described,
            )
        return described

    def describe_ensembles(self, values: Array, cuts: Sequence[Event]) -> Array:
        """The number of years and then each edge, from values as (row, place, member)."""
        _, places, size = values.shape
        described = np.empty((1 + len(cuts), self.targets.shape[1], places), values.dtype)
        values = np.array(values.transpose(1, 0, 2), order="C")
        values[np.isinf(values)] = np.nan
        rows, years = self._contents()
        levels, every_year = _levels(cuts, values.dtype.type), np.arange(self._last_year + 3)
        for pool, (first, stop) in enumerate(pairwise(self.bounds)):
            targets, own_years = self.targets[:, slice(*self.target_bounds[pool : pool + 2])]
            sample = values.take(rows[first:stop], axis=1).reshape(places, -1)
            bounds = size * np.searchsorted(years[first:stop], every_year)
            described[:, targets] = describe_pool(
                np.sort(sample), sample, bounds, own_years, levels
            )
        return described

    def _contents(self) -> tuple[Array, Array]:
        """The rows of each pool in turn, in order of the years that they count as, and those."""
        lanes, slots, years = self.members
        offsets = np.arange(-self.reach, self.reach + 1)[:, None]
        carry, slots = np.divmod(slots + offsets, self.pool_at.shape[1])
        pools, years = self.pool_at[lanes, slots].ravel(), (years + carry).ravel()
        order = np.lexsort((years, pools))[pools.size - self.bounds[-1] :]
        return order % max(lanes.size, 1), years[order]

    @property
    def _last_year(self) -> int:
        return max(self.members[2].max(initial=0), self.targets[1].max())


def _levels(cuts: Sequence[Event], precision: Any) -> Array:
    """The cuts as the kernels take them."""
    rounding = np.finfo(precision).eps * (1 if precision is np.float32 else 64)
    rows = [
        (
            level.value if level.quantile else precision(level.value),
            level.quantile,
            strict,
            level.all_years,
            rounding,
        )
        for level, strict in ((cut.level, cut.strict) for cut in cuts)
    ]
    return np.array(rows, float).reshape(-1, 5)
