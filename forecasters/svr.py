"""Support vector regression of a field's PCs (Aguilar-Martinez and Hsieh, 2009)."""

from dataclasses import dataclass
from itertools import product

import numpy as np

import verif
from forecasters import limits
from forecasters.modes import Learnt, Modal


@dataclass(frozen=True)
class SupportVectors(Modal):
    """Support vector regression of the predictand's leading PCs, with a nested grid search."""

    cost: tuple[float, ...] = (0.25, 1.0, 4.0)
    """Values of C to try. The PCs have unit variance."""
    epsilon: tuple[float, ...] = (0.1, 0.3, 0.6)
    """Errors that cost nothing."""
    gamma: tuple[float, ...] = (0.05, 0.2, 0.8)
    """The kernel is exp(-gamma * the mean square difference of the inputs)."""
    folds: int = 7

    def __post_init__(self) -> None:
        super().__post_init__()
        limits.check(self, cost=1e-6, epsilon=0, gamma=1e-6, folds=2)

    def learn(self, x: np.ndarray, pcs: np.ndarray, years: np.ndarray) -> list[Learnt]:
        kernels = {gamma: gaussian(x, x, gamma) for gamma in self.gamma}
        folds = verif.blocks(years, self.folds)
        return [self._searched(x, kernels, pc.copy(), folds) for pc in pcs.T]

    def _searched(
        self, x: np.ndarray, kernels: dict[float, np.ndarray], y: np.ndarray, folds: np.ndarray
    ) -> Learnt:
        from forecasters.svr_solver import held_out, solve  # Only these need the compiler.

        trials = {
            (cost, epsilon, gamma): held_out(kernels[gamma], y, folds, float(cost), float(epsilon))
            for cost, epsilon, gamma in product(self.cost, self.epsilon, self.gamma)
        }
        best = min(trials, key=lambda point: ((trials[point] - y) ** 2).sum())
        cost, epsilon, gamma = best
        weights, bias = solve(kernels[gamma], y, float(cost), float(epsilon))
        return Learnt(
            lambda new: gaussian(new, x, gamma) @ weights + bias,
            trials[best],
            {"cost": cost, "epsilon": epsilon, "gamma": gamma},
        )


def gaussian(a: np.ndarray, b: np.ndarray, gamma: float) -> np.ndarray:
    """The kernel between each row of ``a`` and each of ``b``."""
    squares = (a**2).sum(1)[:, None] + (b**2).sum(1) - 2 * a @ b.T
    return np.exp(-gamma / a.shape[1] * squares)


FORECASTERS = {"svr": SupportVectors}
