"""Regression estimation of event probabilities: least squares on outcomes of 0 and 1."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

import verif
from forecasters import limits
from forecasters.design import Equations, Screened
from forecasters.events import Outcomes
from forecasters.lda import with_mean
from forecasters.regression import Regression


@dataclass(frozen=True)
class Reep(Screened):
    """Linear regression of whether each category happens (REEP)."""

    floor: float = 0.01
    """A line can fall below 0. It is held at this, and the probabilities are scaled to add to 1."""

    def __post_init__(self) -> None:
        super().__post_init__()
        limits.check(self, floor=(0, 0.99))

    def fit(self, training: verif.History, targets: Sequence[verif.Target]) -> Equations:
        return Equations({t: self._lines(Outcomes.of(self, training, t)) for t in targets})

    def _lines(self, outcomes: Outcomes) -> "_Lines":
        x = outcomes.design.x
        fits = [Regression.fit(x, happened) for happened in outcomes.happened]
        values = np.array([np.column_stack([f.level, f.slopes]) for f in fits])
        values[..., 0] -= (values[..., 1:] * fits[0].centre).sum(-1)
        # A category that never happened has a line at 0, so one with a forecast is enough.
        values[:, np.isnan([fit.df for fit in fits]).all(0)] = np.nan
        return _Lines(**vars(outcomes), values=values, floor=self.floor)


@dataclass(frozen=True, eq=False)
class _Lines(Outcomes):
    values: np.ndarray
    """(category, place, 1 + slot): the intercept, then the slopes."""
    floor: float

    def predict(self, row: np.ndarray) -> verif.Prediction:
        chances = (self.values[..., 0] + (self.values[..., 1:] * row).sum(-1)).T.clip(self.floor, 1)
        return with_mean(chances / chances.sum(1, keepdims=True), self.climate)

    def details(self) -> Iterator[verif.Detail]:
        events = [f"category {k + 1}" for k in range(len(self.values))]
        return self.coefficients(events, self.values)


FORECASTERS = {"reep": Reep}
