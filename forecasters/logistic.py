"""Logistic regression of whether each category edge is exceeded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

import verif
from forecasters import limits
from forecasters.design import Equations, Screened
from forecasters.events import Outcomes
from forecasters.lda import with_mean
from forecasters.scaling import standardising

MOST_STEPS = 50
LONGEST_STEP = 3.0


@dataclass(frozen=True)
class Logistic(Screened):
    """Logistic regression on the category edges, with slopes in common so that none cross."""

    penalty: float = 1.0
    """Ridge on the slopes of standardised predictors, which stay finite if classes separate."""

    def __post_init__(self) -> None:
        super().__post_init__()
        limits.check(self, penalty=0)

    def fit(self, training: verif.History, targets: Sequence[verif.Target]) -> Equations:
        return Equations({t: self._odds(Outcomes.of(self, training, t)) for t in targets})

    def _odds(self, outcomes: Outcomes) -> "_Odds":
        x = outcomes.design.x
        centre, spread = standardising(x.swapaxes(0, 1))
        standard = (x - centre[:, None]) / spread[:, None]
        exceeded = 1 - outcomes.happened.cumsum(0)[:-1].T
        intercepts, slopes = fit_logistic(standard, exceeded, self.penalty)
        slopes = slopes / spread
        intercepts = intercepts - (slopes * centre).sum(1, keepdims=True)
        return _Odds(**vars(outcomes), intercepts=intercepts, slopes=slopes)


def fit_logistic(
    x: np.ndarray, events: np.ndarray, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """Intercepts (place, event) and shared slopes (place, column), by Newton's method.

    ``x`` is (place, year, column), and ``events`` (place, year, event) are 0, 1 or NaN.
    """
    from scipy.special import expit

    places, years, count = events.shape
    dummies = np.broadcast_to(np.tile(np.eye(count), (years, 1)), (len(x), years * count, count))
    stacked = np.concatenate([dummies, x.repeat(count, axis=1)], axis=2)
    present = ~np.isnan(events).reshape(places, -1, 1)
    outcome = np.nan_to_num(events).reshape(places, -1, 1)
    ridge = np.diag([0.0] * count + [penalty] * x.shape[2]) + 1e-9 * np.eye(stacked.shape[2])
    weights = np.zeros((places, stacked.shape[2], 1))
    for _ in range(MOST_STEPS):
        chance = expit(stacked @ weights)
        gradient = stacked.mT @ (present * (outcome - chance)) - ridge @ weights
        curvature = stacked.mT @ (present * chance * (1 - chance) * stacked) + ridge
        step = np.linalg.solve(curvature, gradient)
        length = np.abs(step).max(1, keepdims=True)
        weights += step / np.maximum(length / LONGEST_STEP, 1)
        if length.max() < 1e-6:
            break
    weights[present.sum((1, 2)) < 3 * count] = np.nan
    return weights[:, :count, 0], weights[:, count:, 0]


@dataclass(frozen=True, eq=False)
class _Odds(Outcomes):
    intercepts: np.ndarray
    slopes: np.ndarray

    def predict(self, row: np.ndarray) -> verif.Prediction:
        from scipy.special import expit

        below = expit(-self.intercepts - (self.slopes * row).sum(1, keepdims=True))
        return with_mean(np.diff(np.sort(below), prepend=0, append=1), self.climate)

    def details(self) -> Iterator[verif.Detail]:
        values = np.array([np.column_stack([each, self.slopes]) for each in self.intercepts.T])
        events = [f"log odds above category {k + 1}" for k in range(len(values))]
        return self.coefficients(events, values)


FORECASTERS = {"logistic": Logistic}
