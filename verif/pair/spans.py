"""Periods as numbers, and the windows that a record's periods add up to."""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from verif.kinds.forecast import Array
from verif.pair import units, weighted
from verif.read import cases, clock


@dataclass(frozen=True)
class Spans:
    """For each case or row: its series, and the ticks at which it begins and perhaps ends."""

    place: Array
    begin: Array
    end: Array | None

    @classmethod
    def of(cls, record: xr.DataArray) -> "Spans":
        """Those of a record's rows."""
        place = record["place"].to_numpy() if "place" in record.coords else 0
        end = clock.ticks(record["end"]) if "end" in record.coords else None
        return cls(np.broadcast_to(place, record.sizes["row"]), clock.ticks(record["time"]), end)

    def among(self, rows: "Spans", ends: bool = False) -> Array:
        """The row that begins, and perhaps ends, just as each of these does, or -1."""
        columns = [[side.place, side.begin, *([side.end] if ends else [])] for side in (self, rows)]
        sizes = [len(self.begin), len(rows.begin)]
        return cases.positions(*cases.numbered_together(columns, sizes))  # type: ignore[arg-type]

    def overlap(self) -> bool:
        """Whether any two periods of a series share some time."""
        assert self.end is not None
        order = np.lexsort((self.begin, self.place))
        place, begin, end = self.place[order], self.begin[order], self.end[order]
        return bool(((place[1:] == place[:-1]) & (begin[1:] < end[:-1])).any())

    def last_before(self, place: Array, tick: Array) -> Array:
        """The last of these that begins no later than each tick of a series, or -1."""
        first, span = self.begin.min(), np.ptp(self.begin) + 3
        own = self.place * span + (self.begin - first + 1)
        order = np.argsort(own, kind="stable")
        wanted = place * span + (tick.clip(first - 1, self.begin.max() + 1) - first + 1)
        at = np.searchsorted(own[order], wanted, "right") - 1
        return np.where((at >= 0) & (self.place[order[at]] == place), order[at], -1)


def with_edges(record: xr.DataArray, begin: Array, end: Array) -> xr.DataArray:
    """A record whose rows are for the periods between these ticks."""
    calendar = clock.calendar_of(record["time"])
    edges = {"time": begin, "end": end}
    return record.assign_coords(
        {n: ("row", clock.from_ticks(t, calendar)) for n, t in edges.items()}
    )


def in_windows(record: xr.DataArray, wanted: Spans, in_months: bool, how: str) -> xr.DataArray:
    """Every complete window of the kinds that the forecasts have, in all years of the record."""
    held = Spans.of(record)
    record = record.isel(row=weighted.as_slice(np.lexsort((held.begin, held.place))))
    held = Spans.of(record)
    assert held.end is not None
    first, end = _windows(held, wanted, in_months, clock.calendar_of(record["time"]))
    last = held.last_before(held.place[first], end - 1)
    breaks = np.concatenate([[0], np.cumsum(held.begin[1:] != held.end[:-1])])
    whole = (held.end[last] == end) & (breaks[last] == breaks[first])
    first, last = first[whole], last[whole]
    if not len(first):
        return record.isel(row=slice(0))
    counts = last - first + 1
    window = np.repeat(np.arange(len(first)), counts)
    rows = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts - first, counts)
    if how in ("maximum", "minimum"):
        values = _extremes(record.data, first, last, np.maximum if how == "maximum" else np.minimum)
    else:
        depth = units.water(record.attrs.get("units"))
        by_length = depth is not None and depth.per in clock.SECONDS
        shares = (held.end - held.begin)[rows] * 1.0 if by_length else np.ones(len(rows))
        shares = shares if how == "sum" else shares / np.bincount(window, shares)[window]
        values = weighted.summed(
            record.data, weighted.matrix(shares, window, rows, (len(first), len(breaks)))
        )
    places = {k: c.variable for k, c in record.coords.items() if "row" not in c.dims}
    places |= {"place": record["place"].variable[first]} if "place" in record.coords else {}
    places["time"] = record["time"].variable[first]
    windows = xr.DataArray(values, places, record.dims, record.name, record.attrs)
    return with_edges(windows, held.begin[first], held.end[last])


def _extremes(values: Array, first: Array, last: Array, extreme: np.ufunc) -> Array:
    found = values[first]
    for step in range(1, int((last - first).max()) + 1):
        found = extreme(found, values[np.minimum(first + step, last)])
    return found


def _windows(held: Spans, wanted: Spans, in_months: bool, calendar: str) -> tuple[Array, Array]:
    """The first row and the end of each window like a forecast's, by season or by time of day."""
    assert wanted.end is not None
    begin, end, own = wanted.begin, wanted.end, held.begin
    cycle, possible = clock.DAY, np.ones(len(own), bool)
    if in_months:
        cycle, possible = 12, clock.into_month(clock.from_ticks(own, calendar)) == 0
        begin, end, own = (clock.months(clock.from_ticks(t, calendar)) for t in (begin, end, own))
    firsts, ends = [], []
    for length in np.unique(end - begin):
        phases = np.unique(begin[end - begin == length] % cycle)
        firsts.append(np.flatnonzero(possible & np.isin(own % cycle, phases)))
        ends.append(own[firsts[-1]] + length)
    first, last = np.concatenate(firsts), np.concatenate(ends)
    order = np.argsort(first, kind="stable")
    last = clock.ticks(clock.from_months(last, calendar)) if in_months else last
    return first[order], last[order]
