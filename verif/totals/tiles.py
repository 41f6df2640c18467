"""Brings the values of a few cases at a time into a tile: a row of lanes for each member."""

import math
from typing import NamedTuple

import numpy as np

from verif.kinds.forecast import Array
from verif.totals.compiled import kernel, step
from verif.totals.lanes import LANES, SQUARE, load, prefetch, store, turn

CACHE_LINE = 64
AHEAD = 4
"""How many tiles before their turn values are sent for."""


class Source(NamedTuple):
    """Values as (outer, member, inner), whatever their order in memory."""

    memory: Array
    cases: int
    members: int
    inner: int
    outer_step: int
    member_step: int
    inner_step: int


def source_of(values: Array) -> Source:
    """For values with each case's members on the last axis. They are copied only if need be."""
    if min(values.strides) < 0 or not values.flags.aligned:
        values = values.copy()
    *shape, size = values.shape
    split = len(shape)
    while split and (shape[split - 1] == 1 or values.strides[split - 1] < values.strides[-1]):
        split -= 1
    axes = (*range(split), len(shape), *range(split, len(shape)))
    cube = values.transpose(axes).reshape(math.prod(shape[:split]), size, -1)
    steps = [stride // cube.itemsize for stride in cube.strides]
    extent = 1 + sum((n - 1) * step for n, step in zip(cube.shape, steps, strict=True))
    memory = np.lib.stride_tricks.as_strided(cube, (extent,), (cube.itemsize,), writeable=False)
    return Source(memory, math.prod(shape), size, cube.shape[2], *steps)


@kernel
def tile_for(source: Source) -> Array:
    """A flat tile, with some rows to spare. Rows that straddled cache lines would be slower."""
    memory = np.zeros((source.members + SQUARE + 1) * LANES, source.memory.dtype)
    return memory[-np.int64(memory.ctypes.data) % CACHE_LINE // memory.itemsize :]


def in_whole_lanes(values: Array, dtype: type | np.dtype = float) -> Array:
    """A copy whose last axis is padded to fill the last tile."""
    count = values.shape[-1]
    padded = np.empty((*values.shape[:-1], count + -count % LANES), dtype)
    padded[..., :count], padded[..., count:] = values, 0
    return padded


@step
def fill(tile: Array, source: Source, first: int) -> None:
    """Load the cases from ``first`` on. Past the last, lanes keep what they held."""
    memory, members = source.memory, source.members
    outer, along = divmod(first, source.inner)
    base, line = outer * source.outer_step + along * source.inner_step, CACHE_LINE // tile.itemsize
    reach = base + LANES * source.outer_step + members + SQUARE
    if source.inner_step == 1 and along + LANES <= source.inner:
        for k in range(members):
            row = base + k * source.member_step
            store(tile, k * LANES, load(memory, row))
            for lane in range(0, LANES, line):
                prefetch(memory, row + AHEAD * LANES + lane)
    elif source.member_step == 1 and source.inner == 1 and reach <= memory.size:
        for lane in range(0, LANES, SQUARE):
            row = base + lane * source.outer_step
            for k in range(0, members, SQUARE):
                turn(memory, row + k, source.outer_step, tile, k * LANES + lane)
                for case in range(SQUARE):
                    for part in range(0, SQUARE, line):
                        prefetch(
                            memory, row + (AHEAD * LANES + case) * source.outer_step + k + part
                        )
    else:
        for lane in range(min(LANES, source.cases - first)):
            base = outer * source.outer_step + along * source.inner_step
            for k in range(members):
                tile[np.uint64(k * LANES + lane)] = memory[np.uint64(base + k * source.member_step)]
            outer, along = (outer, along + 1) if along + 1 < source.inner else (outer + 1, 0)
