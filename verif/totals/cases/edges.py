"""Where each case's edges lie, and which side of them a value is on."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from verif.kinds import Event, Level
from verif.kinds.forecast import Array
from verif.totals.cases.block import Block

_RELATIONS = {">": np.greater, ">=": np.greater_equal, "<": np.less, "<=": np.less_equal}


def local_edges(block: Block, name: str) -> dict[Level, Array]:
    """The value of each quantile: as a forecast stores it, or a rival, or else the climate's."""
    question, found = block.setting.question, {}
    for level in {cut.level for cut in question.cuts if cut.level.quantile}:
        plain = replace(level, all_years=False)  # Stored edges serve for both.
        choices = ("edge", plain, name), ("stored", plain), ("edge", level)
        keys = [key for key in choices if key in block.fields]
        if keys:
            found[level] = block[keys[0]]
    edges = question.edges
    if edges is not None and edges.climatological and edges.count > 2:
        rising = np.all([found[a] < found[b] for a, b in pairwise(edges.levels)], axis=0)
        if not rising.all():
            found |= {level: np.where(rising, found[level], np.nan) for level in edges.levels}
    return found


def meets(values: Array, event: Event, edge: Any) -> Array:
    """1 or 0, comparing in the values' own precision, so that a float32 0.7 is not above 0.7."""
    edge = np.asarray(edge, values.dtype)
    return with_gaps_of(edge, _RELATIONS[event.relation](values, edge).astype(np.float32))


def with_gaps_of(edge: Array, values: Array) -> Array:
    """The values, with NaN where there is no edge."""
    if edge.ndim and np.isnan(edge.min()):
        return np.where(np.isnan(edge), values.dtype.type(np.nan), values)
    return values


def steps(cumulative: Array) -> Array:
    """Shares as (category, case), from those at or below each edge."""
    shares = np.empty((len(cumulative) + 1, cumulative.shape[1]))
    shares[:-1], shares[-1] = cumulative, 1
    shares[1:] -= cumulative
    return shares
