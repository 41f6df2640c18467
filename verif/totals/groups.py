"""Which group each case counts towards."""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import xarray as xr

from verif.errors import OptionError, unknown
from verif.kinds.forecast import Array
from verif.totals.clock import Clock
from verif.totals.layout import Layout, Window, extent, whole, windows
from verif.totals.lazy import lazy

MOST_GROUPS = 50_000_000
SEASONS = np.array(["DJF", "MAM", "JJA", "SON"], object)
FROM_TIME = ("year", "season", "month", "hour")


@dataclass(frozen=True)
class Key:
    """One thing to group by."""

    name: Hashable
    labels: xr.Variable
    codes: Array
    """Aligned: the position of each case's label."""
    axis: int | None = None
    """The case axis, if the key is a whole dimension."""


@dataclass(frozen=True)
class Groups:
    """Every combination of the keys' labels, numbered in C order, over a region of the cases."""

    keys: tuple[Key, ...]
    region: Window

    @classmethod
    def of(cls, layout: Layout, by: Sequence[Hashable]) -> Self:
        """Groups by dimensions, coordinates, or parts of the valid time."""
        groups = cls(
            tuple(_key(layout, name, "season" in by) for name in dict.fromkeys(by)),
            whole(layout.shape),
        )
        if groups.count > MOST_GROUPS:
            raise OptionError(
                f"Grouping by {', '.join(map(str, by))} makes {groups.count:,} groups, and the "
                f"limit is {MOST_GROUPS:,}. Group by less, or score a part at a time."
            )
        return groups

    @property
    def names(self) -> tuple[Hashable, ...]:
        """What the cases are grouped by."""
        return tuple(key.name for key in self.keys)

    @lazy
    def shape(self) -> tuple[int, ...]:
        """The number of labels of each key."""
        sizes = extent(self.region)
        return tuple(key.labels.size if key.axis is None else sizes[key.axis] for key in self.keys)

    @lazy
    def count(self) -> int:
        """The number of groups."""
        return math.prod(self.shape)

    @property
    def place(self) -> Window:
        """Where these groups lie among those of the whole."""
        return tuple(slice(None) if k.axis is None else self.region[k.axis] for k in self.keys)

    def terms(self) -> list[Array]:
        """Aligned arrays that add up to each case's group number."""
        shape, terms = self.shape, []
        for position, key in enumerate(self.keys):
            first = 0 if key.axis is None else self.region[key.axis].start
            terms.append((key.codes - first) * math.prod(shape[position + 1 :]))
        return terms

    def tiles(self, limit: int) -> Iterator[Self]:
        """Parts with about ``limit`` groups at most, as far as whole dimensions can be cut."""
        axes = sorted(key.axis for key in self.keys if key.axis is not None)
        cut = tuple(self.region[axis] for axis in axes)
        uncut = self.count // max(math.prod(extent(cut)), 1)
        for window in windows(cut, max(limit // max(uncut, 1), 1)):
            parts = dict(zip(axes, window, strict=True))
            yield replace(self, region=tuple(parts.get(*part) for part in enumerate(self.region)))

    def coords(self, layout: Layout) -> dict[Hashable, xr.Variable]:
        """The labels, and the coordinates that go with them, such as a station's latitude."""
        coords = {key.name: key.labels for key in self.keys}
        dims = {key.name for key in self.keys if key.axis is not None}
        for name, coord in layout.coords.items():
            if name not in coords and coord.dims and dims.issuperset(coord.dims):
                coords[name] = coord
        for key in self.keys:
            if key.name == "station" and key.axis is None:
                coords |= _station_positions(key, layout, exclude=self.names)
        return coords

    def occupied(self) -> Array:
        """Whether each combination of labels occurs, as some do not in a table of cases."""
        derived = replace(self, keys=tuple(key for key in self.keys if key.axis is None))
        found = np.zeros(derived.count, bool)
        found[sum(derived.terms())] = True
        shape = [key.labels.size if key.axis is None else 1 for key in self.keys]
        return np.broadcast_to(found.reshape(shape), self.shape)


def _key(layout: Layout, name: Hashable, by_season: bool) -> Key:
    if name in layout.dims:
        axis = layout.dims.index(name)
        positions = xr.Variable((name,), np.arange(layout.shape[axis]), fastpath=True)
        return Key(name, layout.coords.get(name, positions), layout.aligned(positions), axis)
    if name in layout.coords:
        codes, labels = factorised(layout.coordinate(name))
        return Key(name, xr.Variable((name,), labels, layout.coords[name].attrs), codes)
    if name not in FROM_TIME:
        raise unknown("dimension or column", str(name), {*map(str, layout.coords), *FROM_TIME})
    clock = Clock.of(layout.coordinate("time")) if "time" in layout.coords else None
    if clock is None:
        raise OptionError(f"Grouping by {name} needs valid times, and these cases have no dates.")
    values = {
        "year": clock.year - (by_season & (clock.month < 3)),  # A season is of the year it begins.
        "season": clock.month % 12 // 3,
        "month": clock.month,
        "hour": clock.second // 3600,
    }[str(name)]
    values, matched = np.broadcast_arrays(values, layout.matched)
    # Times outside the period, or the record, make no group.
    codes, labels = factorised(np.where(matched, values, values.flat[matched.argmax()]))
    return Key(name, xr.Variable((name,), SEASONS[labels] if name == "season" else labels), codes)


def factorised(values: Array) -> tuple[Array, Array]:
    """Each value's position among the distinct ones, and those in order."""
    if (
        values.dtype == np.int64
        and values.size
        and 0 <= values.min() <= values.max() < 4 * values.size
    ):
        # Numbers that are codes already need no hashing, which is ten times slower.
        present = np.zeros(values.max() + 1, bool)
        present[values] = True
        return np.asarray((np.cumsum(present) - 1)[values]), np.flatnonzero(present)
    codes, labels = pd.factorize(values.ravel(), sort=True, use_na_sentinel=False)
    return codes.reshape(values.shape), np.asarray(labels)


def joint_codes(*arrays: Array) -> Array:
    """Numbers from 0 that are equal where all of some broadcastable arrays are."""
    codes = np.zeros((), np.int64)
    for array in arrays:
        own, labels = factorised(np.asarray(array))
        codes = factorised(codes * labels.size + own)[0] if codes.ndim else own
    return codes


def _station_positions(
    key: Key, layout: Layout, exclude: Sequence[Hashable]
) -> dict[Hashable, xr.Variable]:
    positions: dict[Hashable, xr.Variable] = {}
    for name in ("lat", "lon"):
        if name in layout.coords and name not in exclude:
            codes, values = np.broadcast_arrays(key.codes, layout.coordinate(name))
            positions[name] = xr.Variable(("station",), np.full(key.labels.size, np.nan))
            positions[name].data[codes] = values
    return positions
