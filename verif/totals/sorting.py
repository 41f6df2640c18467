"""Sorts every lane of a tile at once, with a network: a fixed list of comparisons, no branches.

Rows go in fours, which stay in registers. A network that sorts values also sorts ordered fours, if
each comparison becomes a merge (Knuth 1998, exercise 5.3.4-38).
"""

import math
from functools import cache
from typing import Any

import numpy as np

from verif.kinds.forecast import Array
from verif.totals.compiled import step
from verif.totals.lanes import LANES, load, store, where


@cache
def network_for(members: int) -> Array:
    """Where the fours to merge lie, by Batcher's merge exchange (Knuth 1998, algorithm 5.2.2M)."""
    pairs, size = [], math.ceil(members / 4)
    half = 1 << max(size - 1, 1).bit_length() - 1
    bit = half
    while bit:
        reach, parity, gap = half, 0, bit
        while gap > 0:
            pairs += [(i, i + gap) for i in range(size - gap) if i & bit == parity]
            reach, parity, gap = reach // 2, bit, reach - bit
        bit //= 2
    return np.array(pairs, np.uint32).reshape(-1, 2) * np.uint32(4 * LANES)


@step
def sort(tile: Array, end: int, network: Array) -> None:
    """Sort the rows before ``end``. The three after it are overwritten."""
    for spare in range(3):
        store(tile, end + spare * LANES, np.inf)
    for i in range(0, end, 4 * LANES):
        a, b, c, d = _four(tile, i)
        (a, b), (c, d) = _ordered(a, b), _ordered(c, d)
        _put(tile, i, _merged(a, b, c, d))
    for pair in range(len(network)):
        i, j = network[pair, 0], network[pair, 1]
        (a, b, c, d), (e, f, g, h) = _four(tile, i), _four(tile, j)
        (a, c, e, g), (b, d, f, h) = _merged(a, c, e, g), _merged(b, d, f, h)
        (b, c), (d, e), (f, g) = _ordered(b, c), _ordered(d, e), _ordered(f, g)
        _put(tile, i, (a, b, c, d))
        _put(tile, j, (e, f, g, h))


@step
def _ordered(a: Any, b: Any) -> tuple[Any, Any]:
    return where(a < b, a, b), where(a > b, a, b)


@step
def _merged(a: Any, b: Any, c: Any, d: Any) -> tuple[Any, ...]:
    """Of two ordered pairs."""
    (a, c), (b, d) = _ordered(a, c), _ordered(b, d)
    b, c = _ordered(b, c)
    return a, b, c, d


@step
def _four(tile: Array, at: int) -> tuple[Any, ...]:
    return (
        load(tile, at),
        load(tile, at + LANES),
        load(tile, at + 2 * LANES),
        load(tile, at + 3 * LANES),
    )


@step
def _put(tile: Array, at: int, rows: tuple[Any, ...]) -> None:
    for row in range(4):
        store(tile, at + row * LANES, rows[row])
