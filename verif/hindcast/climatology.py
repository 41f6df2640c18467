"""One season's training values, and the equally likely categories that they define."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from verif.hindcast.prediction import Prediction
from verif.hindcast.series import moments
from verif.kinds.forecast import Array


@dataclass(frozen=True, eq=False)
class Climatology:
    """The predictand's ``values`` (year, place) in the ``years`` that a fold may train on.

    >>> climate = Climatology(np.arange(8), np.arange(8.0)[:, None], count=3, fewest_years=5)
    >>> climate.edges, climate.categorise(np.array([[2.0], [2.1], [9.0]])).ravel()
    (array([[2., 5.]]), array([0, 1, 2]))
    """

    years: Array
    values: Array
    count: int
    """The number of categories."""
    fewest_years: int
    dry: float | None = None

    def __post_init__(self) -> None:
        self.years.flags.writeable = self.values.flags.writeable = False

    @cached_property
    def sizes(self) -> Array:
        """The number of years with a value, at each place."""
        return (~np.isnan(self.values)).sum(0)

    @cached_property
    def mean(self) -> Array:
        """The mean at each place."""
        return moments(self.values)[0]

    @cached_property
    def std(self) -> Array:
        """The standard deviation at each place."""
        return moments(self.values)[1]

    @property
    def too_short(self) -> Array:
        """Whether each place has too few years to be forecast."""
        return self.sizes < self.fewest_years

    @property
    def too_dry(self) -> Array:
        """Whether each place has enough years, and yet no categories."""
        return np.isnan(self.edges[:, 0]) & ~self.too_short

    @cached_property
    def edges(self) -> Array:
        """(place, edge), NaN at a place with too few years or too dry for these categories."""
        edges = self.quantiles(np.arange(1, self.count) / self.count)
        # Categories cannot be equally likely if the driest value alone fills the first.
        lowest = self.quantiles(np.zeros(1))
        masked = self.too_short | (np.diff(edges, prepend=lowest) <= 0).any(1)
        if self.dry is not None:
            masked |= self.mean < self.dry
        edges[masked] = np.nan
        edges.flags.writeable = False
        return edges

    def trusted_edges(self, unexplained: Array) -> Array:
        """Edges to read a distribution at, given the share (place) of variance in its errors.

        They are the sample's for a perfect forecast, and a fitted normal's for a useless one,
        which would otherwise score above zero by knowing where the sample's are off.
        """
        from scipy.special import ndtri

        levels = np.arange(1, self.count) / self.count
        normal = self.mean[:, None] + self.std[:, None] * ndtri(levels)
        # A place too dry for categories keeps its mean, which is still scored.
        edges = np.where(np.isnan(self.edges), normal, self.edges)
        return edges + unexplained.clip(0, 1)[:, None] * (normal - edges)

    def quantiles(self, levels: Array) -> Array:
        """(place, level), for levels (level) or (place, level). Value i sits at i/(n + 1)."""
        last = np.maximum(self.sizes - 1, 0)[:, None]
        position = np.round(levels * (last + 2) - 1, 9).clip(0, last)
        below = np.nan_to_num(position).astype(int)
        low = np.take_along_axis(self._sorted, below, 1)
        high = np.take_along_axis(self._sorted, np.minimum(below + 1, last), 1)
        return low + (position - below) * (high - low)

    def categorise(self, values: Array) -> Array:
        """The category, from 0, of values (..., place); -1 for a gap or a masked place."""
        category = (values[..., None] > self.edges).sum(-1)
        return np.where(np.isnan(values + self.edges[:, 0]), -1, category)

    def normal_scores(self, values: Array) -> Array:
        """Values (..., place) moved to a standard normal by their rank; ties share theirs."""
        from scipy.special import ndtri

        each = values[..., None]
        rank = ((self._sorted < each).sum(-1) + (self._sorted <= each).sum(-1) + 1) / 2
        return np.where(np.isnan(values), np.nan, ndtri(rank / (self.sizes + 1)))

    def from_normal_scores(self, loc: Array, scale: Array | float) -> Prediction:
        """The categories and the mean of a normal forecast of each place's normal score.

        A standard normal gives exactly climatology. A normal fitted to the values themselves
        would gain false skill from knowing where the sample's edges are off.
        """
        from scipy.special import ndtr, ndtri

        loc, scale = (np.broadcast_to(a, self.sizes.shape)[:, None] for a in (loc, scale))
        edges = ndtri(np.arange(1, self.count) / self.count)
        below = ndtr((edges - loc) / np.maximum(scale, 1e-9))
        even = ndtri((np.arange(20) + 0.5) / 20)
        shift = self.quantiles(ndtr(loc + scale * even)) - self.quantiles(ndtr(even))
        probabilities = np.diff(below, prepend=0, append=1)
        return Prediction.categories(probabilities, self.mean + shift.mean(1))

    @cached_property
    def _sorted(self) -> Array:
        """(place, year), with gaps last, and one more gap so that it is never empty."""
        return np.sort(np.column_stack([self.values.T, np.full(self.sizes.size, np.nan)]))
