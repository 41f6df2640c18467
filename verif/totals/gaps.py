"""Leaving cases out, which is done by giving them a weight of NaN."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from verif.kinds.forecast import Array
from verif.totals.compiled import kernel, summing_kernel
from verif.totals.lazy import lazy


@dataclass(eq=False)
class Counted:
    """How much each case of a window counts. Gaps are looked for only if that is asked."""

    size: int
    given: Array | None = None
    """The weights to begin with. None stands for ones."""
    required: Array | None = None
    """Values that must be finite, in the cases that ``among`` counts."""
    among: Counted | None = None

    def where_finite(self, values: Array) -> Counted:
        """Without the cases that lack these values."""
        return Counted(self.size, None, values, self)

    def without_gaps(self, values: Array) -> Counted:
        """Without the cases where these are NaN. A score may well be infinite."""
        return Counted(self.size, blanked(self.each, values)) if count_gaps(values) else self

    @property
    def each(self) -> Array:
        """The weight of every case."""
        return _ones(self.size) if self.unequal is None else self.unequal

    @lazy
    def unequal(self) -> Array | None:
        """The same, or None if all are 1, which a sum then need not read."""
        if self.among is None or self.required is None:
            return self.given
        if _all_finite(self.required):
            return self.among.unequal
        return _where_finite(self.among.each, self.required)

    def beside(self, a: Array, b: Array) -> Array | None:
        """``unequal``, for a sum that itself leaves out the cases in which a or b is not finite."""
        if self.among is not None and (self.required is a or self.required is b):
            return self.among.beside(a, b)
        return self.unequal

    @property
    def left_out(self) -> int:
        """The number of cases that do not count."""
        return 0 if self.unequal is None else count_gaps(self.unequal)


@lru_cache(maxsize=8)
def _ones(size: int) -> Array:
    return np.ones(size)


@summing_kernel
def count_gaps(values: Array) -> int:
    """How many values are NaN."""
    gaps = 0
    for i in range(values.size):
        gaps += values[i] != values[i]
    return gaps


@kernel
def _all_finite(values: Array) -> bool:
    infinity, others = values.dtype.type(np.inf), False
    for i in range(values.size):
        others |= not abs(values[i]) < infinity
    return not others


@kernel
def _where_finite(weights: Array, values: Array) -> Array:
    kept = np.empty(weights.size)
    for i in range(weights.size):
        kept[i] = weights[i] if abs(values[i]) < np.inf else np.nan
    return kept


@kernel
def blanked(weights: Array, values: Array) -> Array:
    """The weights, with NaN where the values are."""
    kept = np.empty(weights.size)
    for i in range(weights.size):
        kept[i] = weights[i] if values[i] == values[i] else np.nan
    return kept
