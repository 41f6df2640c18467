"""Ridge regression whose penalties are those that make the data most probable (MacKay, 1992)."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Prior:
    """Log variances that are ``usual + effects @ dials``, where each dial is a standard normal."""

    usual: np.ndarray
    """(item)"""
    effects: np.ndarray
    """(item, dial)"""

    @classmethod
    def of(cls, usual: np.ndarray, *effects: np.ndarray) -> Prior:
        """A prior from several sets of effects."""
        return cls(usual, np.column_stack([np.empty((len(usual), 0)), *effects]))

    def variances(self, dials: np.ndarray) -> np.ndarray:
        """(item): the variances at one setting of the dials."""
        return np.exp((self.usual + self.effects @ dials).clip(-30, 15))


def groups(labels: Sequence[Hashable]) -> np.ndarray:
    """Effects (item, dial) with one dial for all the items that share a label.

    >>> groups(["a", "b", "a"]).T
    array([[1., 0., 1.],
           [0., 1., 0.]])
    """
    distinct = list(dict.fromkeys(labels))
    return np.eye(len(distinct))[[distinct.index(label) for label in labels]]


@dataclass(frozen=True, eq=False)
class Posterior:
    """Normal slopes for several outputs. A slope's prior variance, in units of its output's noise,
    is its column's times its output's.

    >>> one = Prior.of(np.zeros(1))
    >>> Posterior.fit(np.ones((3, 1)), np.array([[1.0], [2], [5]]), one, one, one).slopes
    array([[2.]])
    """

    slopes: np.ndarray
    """(column, output)"""
    axes: np.ndarray
    """(column, axis): directions along which the slopes' errors are independent."""
    doubts: np.ndarray
    """(axis, output): their variances."""

    @classmethod
    def fit(
        cls, x: np.ndarray, y: np.ndarray, columns: Prior, outputs: Prior, noise: Prior
    ) -> Posterior:
        """Regress ``y`` (row, output), whose errors are independent, on ``x`` (row, column)."""
        from scipy.optimize import minimize

        priors, gram, cross, squares = (columns, outputs, noise), x.T @ x, x.T @ y, (y**2).sum(0)
        *cuts, count = np.cumsum([prior.effects.shape[1] for prior in priors])

        def solve(dials: np.ndarray) -> tuple[np.ndarray, ...]:
            variances, scales, errors = map(Prior.variances, priors, np.split(dials, cuts))
            widths = np.sqrt(variances)
            sizes, vectors = np.linalg.eigh(gram * widths * widths[:, None])
            return widths, scales, errors, vectors, sizes.clip(0)[:, None] * scales

        def cost(dials: np.ndarray) -> tuple[float, np.ndarray]:
            """Minus the logarithm of the dials' posterior density, and its gradient."""
            widths, scales, errors, vectors, signal = solve(dials)
            fitted = (vectors.T * widths) @ cross * np.sqrt(scales / errors) / (1 + signal)
            misfit = squares / errors - (fitted**2 * (1 + signal)).sum(0)
            value = np.log1p(signal).sum() + (misfit + len(y) * np.log(errors)).sum()
            excess = vectors**2 @ (signal / (1 + signal)) - (vectors @ fitted) ** 2
            slopes = excess.sum(1), excess.sum(0), len(y) - misfit
            slope = np.concatenate([s @ p.effects for s, p in zip(slopes, priors, strict=True)])
            return (value + dials @ dials) / 2, slope / 2 + dials

        dials = np.zeros(count)
        if count:
            options = {"gtol": 0.1, "maxiter": 50}
            dials = minimize(cost, dials, jac=True, method="L-BFGS-B", options=options).x
        widths, scales, errors, vectors, signal = solve(dials)
        axes, doubts = widths[:, None] * vectors, scales / (1 + signal)
        return cls(axes @ (doubts * (axes.T @ cross)), axes, doubts * errors)

    def doubt(self, x: np.ndarray) -> np.ndarray:
        """(..., output): the variance of ``x @ slopes`` that comes from the slopes' errors."""
        return (x @ self.axes) ** 2 @ self.doubts
