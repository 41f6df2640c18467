"""Observations as a table of (row, places...), in which a row is one time of one series."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import xarray as xr

from verif.kinds.forecast import Array, float_type
from verif.pair.pairs import Pairs
from verif.totals.clock import Clock
from verif.totals.fields import Gathered
from verif.totals.groups import joint_codes
from verif.totals.layout import Layout, whole, windows
from verif.totals.storage import Stored, Tables, floating, settle


@dataclass(frozen=True)
class Record:
    """The values that a climatology is made from, and the row that each case has."""

    values: Any
    place_dims: tuple[Hashable, ...]
    rows: xr.Variable
    series: Array
    """Equal for the rows of one time series. A table of stations has one for each."""
    times: Array | None
    ends: Array | None
    rows_at: int = 0
    """Where the axis of rows goes in a table on disk: after the places, if those go in turn."""

    @classmethod
    def of(cls, pairs: Pairs, layout: Layout) -> Self:
        """All the observations, each once."""
        observed = pairs.observed
        if pairs.rows is None:
            record = cls.stacked(observed.variable, layout, pairs.quantities).settled()
            return record._without_repeats() or record.apart(layout, "lead")
        places = tuple(dim for dim in layout.dims if dim in observed.dims)
        rows_at = len(places) * layout.place_by_place
        values = settle(observed.variable.transpose("row", *places).data, rows_at)
        time, end, place = (
            observed[name].to_numpy() if name in observed.coords else None
            for name in ("time", "end", "place")
        )
        series = np.zeros(values.shape[0], np.int64) if place is None else joint_codes(place)
        record = cls(values, places, pairs.rows, series, time, end, rows_at)
        if "lead" not in observed.coords:
            return record
        apart = joint_codes(series, observed["lead"].to_numpy())
        return record._without_repeats() or replace(record, series=apart)

    @classmethod
    def stacked(cls, values: xr.Variable, layout: Layout, quantities: Sequence[str] = ()) -> Self:
        """Values on the cases, with a row for each combination of the time-like dimensions."""
        timed = {*values.dims, *(layout.coords["time"].dims if "time" in layout.coords else ())}
        sizes = {d: n for d, n in layout.sizes.items() if d in layout.time_dims and d in timed}
        places = tuple(dim for dim in layout.place_dims if dim in values.dims)
        shape = tuple(sizes.values())
        rows = xr.Variable(tuple(sizes), np.arange(math.prod(shape)).reshape(shape))
        table = values.set_dims(sizes | {dim: layout.sizes[dim] for dim in places})
        names = ["place"] if "place" in layout.coords else ["station", "lat", "lon", *quantities]
        labels = [found for name in names if (found := by_row(name, rows, layout)) is not None]
        return cls(
            table.data.reshape(rows.size, *table.shape[len(sizes) :]),
            places,
            rows,
            _series(joint_codes(np.zeros(rows.size, np.int64), *labels), rows, layout),
            by_row("time", rows, layout),
            by_row("end", rows, layout),
            len(places) * layout.place_by_place,
        )

    @cached_property
    def clock(self) -> Clock | None:
        """The date of each row, if they have dates."""
        return None if self.times is None else Clock.of(self.times)

    def settled(self) -> Self:
        """The record with its values read."""
        return replace(self, values=settle(self.values, self.rows_at))

    def apart(self, layout: Layout, name: str) -> Self:
        """A stacked record with a series of its own for each value of a coordinate."""
        labels = by_row(name, self.rows, layout)
        return self if labels is None else replace(self, series=joint_codes(self.series, labels))

    def on_cases(self, table: Stored, layout: Layout, rows: xr.Variable | None = None) -> Gathered:
        """A table of this record's places as a field."""
        return Gathered.of(table, self.rows if rows is None else rows, self.place_dims, layout)

    def _without_repeats(self) -> Self | None:
        """One row for the cases that share a valid time, or None if their values differ."""
        if self.times is None:
            return self
        codes = joint_codes(self.series, self.times)
        order = np.argsort(codes, kind="stable")
        firsts = np.flatnonzero(np.diff(codes[order], prepend=-1))
        if firsts.size == codes.size:
            return self
        places = self.values.shape[1:]
        merged = Tables(1, (firsts.size, *places), float_type(self.values.dtype), self.rows_at)
        for tile in windows(whole(places), max(2**22 // codes.size, 1)):
            values = floating(self.values[(order, *tile)])
            highest = np.fmax.reduceat(values, firsts)
            merged[(slice(None), *tile)] = highest[None]
            if (highest > np.fmin.reduceat(values, firsts)).any():
                return None
        kept = order[firsts]
        rows = self.rows.copy(data=np.where(self.rows.data < 0, -1, codes[self.rows.data]))
        ends = None if self.ends is None else self.ends[kept]
        series, times = self.series[kept], self.times[kept]
        [table] = merged
        return replace(self, values=table, rows=rows, series=series, times=times, ends=ends)


def _series(known: Array, rows: xr.Variable, layout: Layout) -> Array:
    """Split further by any label, such as a basin, that tells cases at one time apart."""
    timing = ("time", "start", "lead", "end")
    others = [
        k
        for k, c in layout.coords.items()
        if k not in timing and c.dtype.kind in "OUSiub" and k not in rows.dims
    ]
    times = [
        found for name in timing[:3] if others and (found := by_row(name, rows, layout)) is not None
    ]
    if "place" in layout.coords or not times:
        return known
    labels = [
        joint_codes(found) for name in others if (found := by_row(name, rows, layout)) is not None
    ]
    when = joint_codes(*times)
    distinct = joint_codes(known, when).max()
    for codes in sorted(labels, key=np.max):
        if distinct + 1 < known.size and (more := joint_codes(known, when, codes).max()) > distinct:
            known, distinct = joint_codes(known, codes), more
    return known


def by_row(name: Hashable, rows: xr.Variable, layout: Layout) -> Array | None:
    """A coordinate's value for each entry of ``rows``, if it varies with nothing else."""
    coord = layout.coords.get(name)
    if name in rows.dims and coord is None:
        coord = xr.Variable(name, np.arange(rows.sizes[name]))
    if coord is None or not set(coord.dims) <= set(rows.dims):
        return None
    return xr.Variable(coord.dims, coord.values).set_dims(rows.sizes).values.ravel()
