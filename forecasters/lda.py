"""Linear discriminant analysis for many predictands at once, shared by the methods that use it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

import verif
from forecasters.scaling import standardising


@dataclass(frozen=True, eq=False)
class Discriminants:
    """Normal classes with one covariance and equal priors, since the categories are equally likely.

    >>> x, category = np.array([[0.0], [2], [4], [6]]), np.array([[0], [0], [1], [1]])
    >>> Discriminants.fit(x, category, count=2).probabilities(np.array([3.0]))
    array([[0.5, 0.5]])
    """

    centre: NDArray
    """(column): the predictors' mean, from which the rest is measured."""
    means: NDArray
    """(predictand, category, column)"""
    slopes: NDArray
    """(predictand, category, column)"""

    @classmethod
    def fit(
        cls,
        x: NDArray,
        category: NDArray,
        count: int,
        shrinkage: float = 0,
        used: NDArray | None = None,
    ) -> Discriminants:
        """Fit x (year, column) to each ``category`` (year, predictand), in which -1 is a gap.

        ``used`` (predictand, column) gives each its own columns. ``shrinkage`` is the share by
        which the correlations between columns are reduced.
        """
        # In units of their spread, so that the pseudo-inverse drops no column for being small.
        centre, spread = standardising(x)
        z = (x - centre) / spread
        member = membership(category, count)
        sizes = member.sum(2, keepdims=True)
        # A category that never occurred is put at the centre, which favours no value of x.
        means = member @ z / np.maximum(sizes, 1)
        scatter = (member.sum(1)[:, None] * z.T) @ z - means.mT @ (sizes * means)
        scatter *= 1 - shrinkage * (1 - np.eye(len(centre)))
        if used is not None:
            scatter *= used[:, :, None] & used[:, None, :]
        degrees = (sizes.sum(1) - (sizes > 0).sum(1))[:, None]
        slopes = degrees * means @ np.linalg.pinv(scatter, rcond=1e-10, hermitian=True)
        return cls(centre, means * x.std(0), slopes / spread)

    def probabilities(self, x: NDArray) -> NDArray:
        """(predictand, category), given one value of each column."""
        scores = (self.slopes * (x - self.centre - self.means / 2)).sum(-1)
        odds = np.exp(scores - scores.max(1, keepdims=True))
        return odds / odds.sum(1, keepdims=True)


def membership(category: NDArray, count: int) -> NDArray:
    """Categories (year, place) as 0 or 1 (place, category, year)."""
    return (category.T[:, None] == np.arange(count)[:, None]).astype(float)


def with_mean(probabilities: NDArray, climate: verif.Climatology) -> verif.Prediction:
    """Probabilities, with the climatological mean moved as far as they favour each category."""
    member = membership(climate.categorise(climate.values), climate.count)
    anomalies = np.nan_to_num(climate.values - climate.mean).T[:, None]
    typical = (member * anomalies).sum(2) / np.maximum(member.sum(2), 1)
    shift = ((probabilities - 1 / climate.count) * typical).sum(1)
    return verif.Prediction.categories(
        probabilities + 0 * climate.edges[:, :1], climate.mean + shift
    )
