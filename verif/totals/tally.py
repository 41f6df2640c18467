"""Sums by (cell, forecast probability, outcome), for only those combinations that occur."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from verif.kinds.forecast import Array
from verif.totals.cells import Cells
from verif.totals.compiled import kernel

MILLION = 1_000_000
CELL_SHIFT = 21  # A key holds the cell, 20 bits of probability in millionths, and the outcome.
WEIGHT, COUNT, SUM, SQUARES = range(4)
EXACT, FINE, COARSE = range(3)
"""Precisions: a row for each millionth; for each thousandth, but finer near 0 and 1; for each
hundredth."""
FEW_ROWS = 2**13
"""Up to here, looking a key up is quicker than keeping it again."""


class Room(NamedTuple):
    """What a tally may hold."""

    rows: int
    """Past this, the precision is lowered."""
    for_every_case: bool = False
    """Whether it could as well have a row for each case, and so may repeat its keys."""


@dataclass
class Tally:
    """A hash table whose rows keep their own sums of probability, so that merging them is safe."""

    precision: int = EXACT
    size: int = 0
    _keys: Array = field(default_factory=lambda: np.empty(0, np.int64))
    _sums: Array = field(default_factory=lambda: np.empty((0, 4)))
    _slots: Array = field(default_factory=lambda: np.empty(0, np.int32))
    """The row for each hash. Without any, every key gets a new row."""

    @property
    def keys(self) -> Array:
        """In the order first seen."""
        return self._keys[: self.size]

    @property
    def sums(self) -> Array:
        """For each key: the weight, the count, and the weighted sums of p and p squared."""
        return self._sums[: self.size]

    def add(
        self, cells: Cells, weights: Array, probability: Array, outcome: Array, room: Room
    ) -> None:
        """Take in cases."""
        for part, rows in self._rows(_keys(cells, weights, probability, outcome), room):
            _add_cases(rows, weights[part], probability[part], self._sums)

    def absorb(self, other: "Tally", room: Room) -> None:
        """Take in another tally's rows, which must be no coarser."""
        for part, rows in self._rows(other.keys, room):
            _add_rows(rows, other.sums[part], self._sums)

    def _rows(self, keys: Array, room: Room) -> Iterator[tuple[slice, Array]]:
        """The row of each key, made if it is new, for as many keys at a time as there is space."""
        done = 0
        while done < keys.size:
            if self.size == self._keys.size:
                self._grow(room, keys.size - done)
            rest = keys[done:] if self.precision == EXACT else _rounded(keys[done:], self.precision)
            rows, self.size = _look_up(rest, self._slots, self._keys, self.size)
            yield slice(done, done := done + rows.size), rows
            while self.size > room.rows and self.precision < COARSE:
                coarser = Tally(self.precision + 1)
                coarser.absorb(self, room)
                vars(self).update(vars(coarser))

    def _grow(self, room: Room, waiting: int) -> None:
        keys, sums = self.keys, self.sums
        if room.for_every_case and self.size >= FEW_ROWS:
            capacity, slots = 2 * (self.size + waiting), 0
        else:
            capacity = max(4 * self.size, 2560)
            if self.precision < COARSE:
                capacity = min(capacity, room.rows + 1)
            slots = 2 << capacity.bit_length()
        self._keys, self._sums = np.empty(capacity, np.int64), np.zeros((capacity, 4))
        self._slots = np.full(slots, -1, np.int32)
        self._sums[: self.size] = sums
        _look_up(keys, self._slots, self._keys, 0)


@kernel
def _keys(cells: Cells, weights: Array, probability: Array, outcome: Array) -> Array:
    keys, run = np.empty(weights.size, np.int64), cells.run
    for position in range(cells.repeats * cells.codes.size):
        cell = cells.first + cells.codes[position % cells.codes.size] << CELL_SHIFT
        for i in range(np.uint64(position * run), np.uint64((position + 1) * run)):
            low_bits = (
                2 * np.rint(np.float64(probability[i]) * MILLION) + outcome[i] + 0 * weights[i]
            )
            there = (low_bits >= 0) & (low_bits <= 2 * MILLION + 1)  # More would alter the cell.
            keys[i] = cell | np.int32(low_bits if there else 0.0) if there else -1
    return keys


@kernel
def _rounded(keys: Array, precision: int) -> Array:
    rounded = np.empty(keys.size, np.int64)
    for i in range(keys.size):
        level = np.float64(np.int32(keys[i] >> 1 & 0xFFFFF))  # Floats divide many at a time.
        margin = min(level, MILLION - 1 - level)
        width = 1.0 if 0 <= margin < 1e2 else 10.0 if margin < 1e3 else 1e2 if margin < 1e4 else 1e3
        width = 1e4 if precision == COARSE else width
        excess = np.int32(level - np.floor(level / width) * width)
        rounded[i] = keys[i] - 2 * excess if keys[i] >= 0 else -1
    return rounded


@kernel
def _look_up(keys: Array, slots: Array, known: Array, size: int) -> tuple[Array, int]:
    """The rows of the keys, until the table is full, and its new size."""
    rows, mask = np.empty(keys.size, np.int32), np.uint64(slots.size - 1)
    for i in range(keys.size):
        key, row = keys[i], -1
        if key >= 0 and slots.size:
            slot = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(36) & mask
            while slots[slot] >= 0 and known[np.uint32(slots[slot])] != key:
                slot = slot + np.uint64(1) & mask
            row = slots[slot]
        if key >= 0 and row < 0:
            if size == known.size:
                return rows[:i], size
            if slots.size:
                slots[slot] = size
            row, known[size] = size, key
            size += 1
        rows[i] = row
    return rows, size


@kernel
def _add_cases(rows: Array, weights: Array, probability: Array, sums: Array) -> None:
    for i in range(rows.size):
        if rows[i] >= 0:
            row, weighted = np.uint32(rows[i]), weights[i] * probability[i]
            sums[row, WEIGHT] += weights[i]
            sums[row, COUNT] += 1
            sums[row, SUM] += weighted
            sums[row, SQUARES] += weighted * probability[i]


@kernel
def _add_rows(rows: Array, added: Array, sums: Array) -> None:
    for i in range(rows.size):
        for column in range(4):
            sums[rows[i], column] += added[i, column]
