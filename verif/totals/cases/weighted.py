"""The cases of an ensemble whose members are not equally likely."""

import numpy as np

from verif.errors import DataError
from verif.kinds import Event
from verif.kinds.forecast import Array
from verif.totals.cases.edges import with_gaps_of
from verif.totals.cases.ensemble import EnsembleCases
from verif.totals.compiled import kernel, summing_kernel
from verif.totals.lazy import lazy


class WeightedEnsembleCases(EnsembleCases):
    """The size is the effective one; ranks are unweighted."""

    @property
    def presence(self) -> Array:
        return self.mean

    @property
    def sorted_members(self) -> Array:
        """Hersbach's decomposition is for members that are equally likely."""
        return np.full((self.full_size, self.block.size), np.nan)

    @lazy
    def size(self) -> Array:
        return 1 / _expected(self._weights, self._weights)

    @lazy
    def mean(self) -> Array:  # type: ignore[override]
        return self._expected(self._values)

    @property
    def variance(self) -> Array:  # type: ignore[override]
        departures = self._values - self.mean[:, None]
        return self._expected(departures**2) / (1 - 1 / self.size)

    @lazy
    def distance(self) -> Array:
        return self._expected(np.abs(self._values - self.observed[:, None]))

    @lazy
    def crps(self) -> Array:  # type: ignore[override]
        return self._crps_of(self._values, self.observed)

    @lazy
    def spread(self) -> Array:
        return np.where(self.size > 1, 2 * (self.distance - self.crps) / (1 - 1 / self.size), 0)

    def below(self, cut: Event) -> Array:
        level = self._levels()[self.question.cuts.index(cut)]
        shares = self._expected(self._values <= level[:, None])
        return with_gaps_of(level, shares.clip(0, 1))

    def _crps_of(self, members: Array, observed: Array) -> Array:
        errors = np.subtract(self._by_case(members), observed[:, None], dtype=float, order="C")
        # Each error carries its member's number in its last bits: much quicker than an argsort.
        tags, last_bits = errors.view(np.int64), 2 ** self.full_size.bit_length() - 1
        _tag(errors, tags, last_bits)
        errors.sort()
        return _crps(tags, last_bits, self._weights) + 0 * observed

    @lazy
    def _weights(self) -> Array:
        given = self.block.take((self.name, "weights"))
        if (given < 0).any():
            raise DataError(f"Some members of {self.name!r} have negative weights.")
        weights = np.array(self._by_case(self.block.spread(given)), float, order="C")
        _normalise(weights, self._values)
        return weights

    @lazy
    def _values(self) -> Array:
        return self._by_case(self._stored)

    def _expected(self, values: Array) -> Array:
        return _expected(values, self._weights)

    def _by_case(self, values: Array) -> Array:
        return np.ascontiguousarray(values).reshape(self.block.size, -1)


@summing_kernel
def _normalise(weights: Array, members: Array) -> None:
    """Share a weight of 1 among the members that are there."""
    for i in range(len(weights)):
        total = 0.0
        for k in range(weights.shape[1]):
            there = (abs(members[i, k]) < np.inf) & (weights[i, k] > 0)
            weights[i, k] = weights[i, k] if there else 0
            total += weights[i, k]
        for k in range(weights.shape[1]):
            weights[i, k] /= total


@summing_kernel
def _expected(values: Array, weights: Array) -> Array:
    expected = np.empty(len(weights))
    for i in range(len(weights)):
        total = 0.0
        for k in range(weights.shape[1]):
            total += 0 if weights[i, k] == 0 else weights[i, k] * values[i, k]
        expected[i] = total
    return expected


@kernel
def _tag(errors: Array, tags: Array, last_bits: int) -> None:
    for i in range(len(errors)):
        for k in range(errors.shape[1]):
            tags[i, k] = (tags[i, k] & ~last_bits if abs(errors[i, k]) < np.inf else 0) | k


@kernel
def _crps(tags: Array, last_bits: int, weights: Array) -> Array:
    """Twice the quantile score of each member, at the middle of the probability that it holds."""
    crps = np.empty(len(tags))
    for i in range(len(tags)):
        total = lower = 0.0
        for k in range(tags.shape[1]):
            weight = weights[i, tags[i, k] & last_bits]
            error = np.int64(tags[i, k] & ~last_bits).view(np.float64)
            total += weight * error * ((error > 0) - lower - weight / 2)
            lower += weight
        crps[i] = 2 * total
    return crps
