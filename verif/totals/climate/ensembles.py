"""The quantiles of a forecast's own climate, from all its members in the other years.

Members are many, so a pool is sorted without noting which year each value is of. A case's own
year is then taken out by counting.
"""

import numpy as np

from verif.kinds.forecast import Array
from verif.totals.climate.samples import between, rank_of_level
from verif.totals.compiled import kernel, summing_kernel


@kernel
def describe_pool(
    ordered: Array, by_year: Array, year_bounds: Array, own_years: Array, cuts: Array
) -> Array:
    """The number of other years and then each cut's edge, as (fact, target, place).

    The values are (place, value), once in rising order and once year by year. Missing ones are NaN.
    """
    found = np.full((1 + len(cuts), own_years.size, len(ordered)), np.nan)
    sizes = np.empty(year_bounds.size - 1, np.int64)
    for place in range(len(ordered)):
        x, values = ordered[place], by_year[place]
        for year in range(sizes.size):
            sizes[year] = _up_to(values[year_bounds[year] : year_bounds[year + 1]], np.inf)
        size, years = sizes.sum(), np.count_nonzero(sizes)
        for target, year in enumerate(own_years):
            own, others = values[year_bounds[year] : year_bounds[year + 1]], size - sizes[year]
            found[0, target, place] = years - (sizes[year] > 0)
            for cut in range(len(cuts) if others else 0):
                rank, fraction = rank_of_level(cuts[cut, 0], others)
                edge = _among_others(x, own, rank)
                if fraction:
                    edge = between(edge, _among_others(x, own, rank + 1), fraction, cuts[cut, 4])
                found[1 + cut, target, place] = edge
    return found


@kernel
def _among_others(ordered: Array, own: Array, rank: int) -> float:
    """The value that has a rank once the own year's values are taken out."""
    at, further = -1, rank
    while further > at:
        at, further = further, rank + _up_to(own, ordered[further])
    return np.float64(ordered[at])


@summing_kernel
def _up_to(values: Array, limit: float) -> int:
    count = 0
    for i in range(values.size):
        count += values[i] <= limit
    return count
