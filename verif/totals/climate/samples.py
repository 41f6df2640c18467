"""The kernel that describes each case's climatological sample, without the case's own year.

A place's values are sorted once, and dealt in that order to the pools, one for each time of
year. A case then takes its year out of its pool by arithmetic on the ranks, with no new sort.
"""

import numpy as np

from verif.kinds.forecast import Array
from verif.totals.compiled import kernel, step

FACTS = (
    *("years", "size", "mean", "variance", "crps", "position", "all_years_mean"),
    *("trend", "trend_variance", "trend_leverage"),
)
CUT_FACTS = ("edge", "frequency", "base_rate")
"""These follow FACTS for each cut. A frequency of NaN stands for exactly the quantile's level."""

_FACTS, _CUT_FACTS = len(FACTS), len(CUT_FACTS)


@kernel
def pool_bounds(lanes: Array, slots: Array, pool_at: Array, reach: int, pools: int) -> Array:
    """Where each pool begins, if all are laid end to end."""
    sizes = np.zeros(pools + 1, np.int64)
    for row in range(lanes.size):
        for offset in range(-reach, reach + 1):
            pool = pool_at[lanes[row], (slots[row] + offset) % pool_at.shape[1]]
            sizes[pool + 1] += pool >= 0
    return np.cumsum(sizes)


def scratch_for(bounds: Array, last_year: int, cuts: int) -> tuple[Array, ...]:
    """The working arrays of ``describe_places``."""
    largest = np.diff(bounds).max()
    return (
        *(np.empty(bounds[-1]), np.empty(bounds[-1], np.int32), np.empty_like(bounds[1:])),
        *(np.zeros(largest + 1), np.empty(largest, np.int64), np.empty(last_year + 4, np.int64)),
        *(np.empty(_FACTS + _CUT_FACTS * cuts), np.empty(cuts)),
    )


@step
def describe_places(
    values: Array,
    order: Array,
    members: Array,
    pool_at: Array,
    reach: int,
    bounds: Array,
    targets: Array,
    target_bounds: Array,
    queries: Array,
    cuts: Array,
    wanted: Array,
    fair: bool,
    scratch: tuple[Array, ...],
    out: Array,
) -> None:
    """Fill ``out[fact, target, place]``.

    ``values`` and their ``order`` are (place, row), and ``members`` holds each row's lane, slot
    and year. ``targets`` holds each target's number and year, pool by pool; ``queries`` are the
    values to score against the sample. ``cuts`` has rows of (level, is a quantile, is strict,
    is of all years, the values' relative rounding).
    """
    pooled, years, ends, prefix, by_year, year_bounds, facts, counts = scratch
    moments = False
    for fact in wanted:
        moments |= 1 < fact < _FACTS
    for place in range(len(values)):
        _deal(values[place], order[place], members, pool_at, reach, bounds, ends, pooled, years)
        for pool in range(ends.size):
            x, year = pooled[bounds[pool] : ends[pool]], years[bounds[pool] : ends[pool]]
            held = _index_years(year, year_bounds, by_year)
            sums = _sums(x, year, prefix)
            _all_years(x, by_year[:0], cuts, counts, facts)
            for entry in range(target_bounds[pool], target_bounds[pool + 1]):
                target, own_year = targets[0, entry], targets[1, entry]
                own = by_year[year_bounds[own_year] : year_bounds[own_year + 1]]
                facts[0] = held - (own.size > 0)
                facts[1] = x.size - own.size if fair else np.inf
                if moments:
                    _moments(x, own, own_year, queries[place, target], prefix, sums, fair, facts)
                _cuts(x, own, cuts, counts, facts)
                for i in range(wanted.size):
                    out[i, target, place] = facts[wanted[i]]


@step
def _deal(
    values: Array,
    order: Array,
    members: Array,
    pool_at: Array,
    reach: int,
    bounds: Array,
    ends: Array,
    pooled: Array,
    years: Array,
) -> None:
    length = pool_at.shape[1]
    for pool in range(ends.size):
        ends[pool] = bounds[pool]
    for row in order:
        if not np.isfinite(values[row]):
            continue
        for slot in range(members[1, row] - reach, members[1, row] + reach + 1):
            carry = (slot >= length) - (slot < 0)  # Late December is in January's next year.
            pool = pool_at[members[0, row], slot - carry * length]
            if pool >= 0:
                pooled[ends[pool]], years[ends[pool]] = values[row], members[2, row] + carry
                ends[pool] += 1


@step
def _index_years(year: Array, bounds: Array, by_year: Array) -> int:
    """Sort the ranks by year, and count the years that have any."""
    for i in range(bounds.size):
        bounds[i] = 0
    for i in range(year.size):
        bounds[year[i] + 2] += 1
    held, total = 0, 0
    for i in range(bounds.size):
        held += bounds[i] > 0
        total += bounds[i]
        bounds[i] = total
    for i in range(year.size):
        by_year[bounds[year[i] + 1]] = i
        bounds[year[i] + 1] += 1
    return held


@step
def _sums(x: Array, year: Array, prefix: Array) -> tuple[float, ...]:
    """Sums of departures from the median: squares, pair distances, and those for a trend."""
    centre = x[x.size // 2] if x.size else 0.0
    squares = pairs = t = tt = tx = 0.0
    for i in range(x.size):
        departure = x[i] - centre
        prefix[i + 1] = prefix[i] + departure
        squares += departure**2
        pairs += (2 * i - x.size + 1) * departure
        t, tt, tx = t + year[i], tt + float(year[i]) ** 2, tx + year[i] * departure
    return centre, squares, pairs, t, tt, tx


@step
def _moments(
    x: Array,
    own: Array,
    own_year: int,
    query: float,
    prefix: Array,
    sums: tuple[float, ...],
    fair: bool,
    facts: Array,
) -> None:
    centre, squares, pairs, t, tt, tx = sums
    n, k, total, y = x.size, float(x.size - own.size), prefix[x.size], query - centre
    below, up_to = _rank(x, query, True), _rank(x, query, False)
    distance = (2 * below - n) * y + total - 2 * prefix[below]
    position = (below + up_to) / 2
    for j in range(own.size):
        i, departure = own[j], x[own[j]] - centre
        total -= departure
        squares -= departure**2
        tx -= own_year * departure
        pairs -= (2 * i - n + 1) * departure + prefix[n] - prefix[i] - prefix[i + 1]
        pairs += (2 * j - own.size + 1) * departure
        distance -= abs(departure - y)
        position -= (x[i] < query) + (x[i] == query) / 2
    t, tt = t - own.size * own_year, tt - own.size * float(own_year) ** 2
    scatter = max(squares - total**2 / k, 0.0)
    facts[2] = centre + total / k
    facts[3] = scatter / (k - fair)
    facts[4] = distance / k - pairs / (k * (k - fair))
    facts[5] = position / k if np.isfinite(query) else np.nan
    facts[6] = centre + prefix[n] / n
    t_scatter, product, ahead = tt - t**2 / k, tx - t * total / k, own_year - t / k
    facts[7] = facts[2] + ahead * product / t_scatter if fair else np.nan
    facts[8] = max(scatter - product**2 / t_scatter, 0.0) / (k - 2)
    facts[9] = 1 / k + ahead**2 / t_scatter


@step
def _all_years(x: Array, nothing: Array, cuts: Array, counts: Array, facts: Array) -> None:
    for c in range(len(cuts)):
        level, quantile, strict = cuts[c, 0], cuts[c, 1] > 0, cuts[c, 2] > 0
        if quantile:
            counts[c], rate = _quantile(x, nothing, level, strict, cuts[c, 4])
            facts[_FACTS + _CUT_FACTS * c + 2] = level if np.isnan(rate) else rate
        else:
            counts[c] = _rank(x, level, strict)
            facts[_FACTS + _CUT_FACTS * c + 2] = counts[c] / x.size


@step
def _cuts(x: Array, own: Array, cuts: Array, counts: Array, facts: Array) -> None:
    for c in range(len(cuts)):
        level, at = cuts[c, 0], _FACTS + _CUT_FACTS * c
        if cuts[c, 3] > 0:
            facts[at], facts[at + 1] = counts[c], np.nan
        elif cuts[c, 1] > 0:
            facts[at], facts[at + 1] = _quantile(x, own, level, cuts[c, 2] > 0, cuts[c, 4])
        else:
            others = counts[c] - _rank(own, counts[c], True)
            facts[at], facts[at + 1] = level, others / (x.size - own.size)


@step
def _quantile(
    x: Array, own: Array, level: float, strict: bool, rounding: float
) -> tuple[float, float]:
    """The value at i/(k + 1), and if others tie with it, the frequency up to it."""
    k = x.size - own.size
    if k == 0:
        return np.nan, np.nan
    rank, fraction = rank_of_level(level, k)
    edge = x[_skipping(own, rank)]
    above = x[_skipping(own, rank + 1)] if fraction else edge
    if above > edge:
        return between(edge, above, fraction, rounding), np.nan
    below, up_to = _rank(x, edge, True), _rank(x, edge, False)
    below, up_to = below - _rank(own, below, True), up_to - _rank(own, up_to, True)
    return edge, (below if strict else up_to) / k if up_to - below > 1 else np.nan


@step
def rank_of_level(level: float, size: int) -> tuple[int, float]:
    """The rank of the value at or below a quantile, and how far on towards the next that lies."""
    at = min(max(level * (size + 1) - 1, 0.0), size - 1.0)
    rank = int(at + 1e-9)
    return rank, at - rank if at - rank > 1e-9 else 0.0


@step
def between(low: float, high: float, fraction: float, rounding: float) -> float:
    """A third of the way from 0 to 0.3 must be 0.1, which an observation can equal."""
    value = low + fraction * (high - low)
    decimal = np.rint(value * 1e4) / 1e4
    near = high > low and abs(decimal - value) < rounding * (abs(low) + abs(high))
    return decimal if near else value


@step
def _skipping(own: Array, index: int) -> int:
    """The rank in the pool of the value that has this rank among the other years."""
    for j in range(own.size):
        index += own[j] <= index
    return index


@step
def _rank(x: Array, value: float, strict: bool) -> int:
    """How many of some sorted values are below one, or up to it."""
    first, size = 0, x.size
    while size > 0:
        half = size // 2
        passed = (x[first + half] < value) | ((x[first + half] == value) & (not strict))
        first += (size - half) * passed
        size = half
    return first
