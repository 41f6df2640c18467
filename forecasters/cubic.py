"""Additive cubics of a pair of lagged climate indices (Hossain et al., 2018)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

import verif
from forecasters import limits
from forecasters.design import Design, Equations
from forecasters.regression import COLLINEAR, Regression
from forecasters.transforms import LinearEquation, Transform, transformed

Function = Literal["linear", "quadratic", "cubic", "exponential", "power", "logarithmic"]
DEGREES = {"quadratic": 2, "cubic": 3}
MOST_COLUMNS = 200


@dataclass(frozen=True)
class Cubic:
    """Additive cubics of the best pair of indices that are not correlated with each other."""

    predictors: tuple[verif.Spec, ...] | None = None
    function: Function = "cubic"
    significance: float = 0.05
    """A pair whose mutual correlation has a smaller p-value is not tried. 0 tries all."""
    select_by: Literal["cross-validation", "fit"] = "cross-validation"
    """The pair with the least error when each training year is left out, or with the best R."""
    extrapolate: bool = False
    """False holds each index within its range in the training years."""

    def __post_init__(self) -> None:
        limits.check(self, significance=(0, 1))

    def fit(self, training: verif.History, targets: Sequence[verif.Target]) -> Equations:
        return Equations({target: self._equation(training, target) for target in targets})

    def _equation(self, training: verif.History, target: verif.Target) -> _Curve:
        table = training.table(self.predictors, target)
        self._check(table)
        climate = training.climatology(target.season)
        transform: Transform = "log" if self.function in ("exponential", "power") else "none"
        y = transformed(table.y, transform, climate)
        pairs = uncorrelated_pairs(table.x, self.significance)
        terms = _Terms.over(table.x, self.function, self.extrapolate)
        tried = terms.of(table.x[:, pairs].swapaxes(0, 1), pairs)
        best = _errors(tried, y, self.select_by == "cross-validation").argmin(0)
        design = Design(self.predictors, table, used=pairs[best])
        regression = Regression.fit(terms.of(design.x, pairs[best]), y)
        return _Curve(design, y, regression, transform, climate, training.places, terms)

    def _check(self, table: verif.Table) -> None:
        if not 1 <= len(table.names) <= MOST_COLUMNS:
            raise verif.VerifError(
                f"Pairs are chosen from 1 to {MOST_COLUMNS} columns, not {len(table.names)}."
            )
        negative = np.flatnonzero((table.x <= 0).any(0))
        if self.function in ("power", "logarithmic") and negative.size:
            raise verif.VerifError(
                f"The {self.function} function needs positive predictors, but "
                f"{table.names[negative[0]]!r} is not always so. Leave it out, or keep it in its "
                "own units with anomalies = false."
            )


def uncorrelated_pairs(x: np.ndarray, significance: float) -> np.ndarray:
    """(pair, 2): columns whose correlation is not significant. Without any, (column, 1)."""
    from scipy.special import betainc

    centred = x - x.mean(0)
    lengths = np.linalg.norm(centred, axis=0)
    unit = centred / np.where(lengths > 0, lengths, np.inf)
    p_values = betainc(len(x) / 2 - 1, 0.5, (1 - (unit.T @ unit) ** 2).clip(0, 1))
    pairs = np.argwhere(np.triu(p_values >= significance, 1))
    return pairs if len(pairs) else np.arange(x.shape[1])[:, None]


def _errors(terms: np.ndarray, y: np.ndarray, left_out: bool) -> np.ndarray:
    """(pair, place): the sum of squared errors of each pair's terms (pair, year, term)."""
    present = ~np.isnan(y)
    # A gap stands at the mean, so that all places share each pair's decomposition.
    anomalies = np.where(present, y - np.nansum(y, 0) / present.sum(0).clip(1), 0)
    vectors, sizes, _ = np.linalg.svd(terms - terms.mean(1, keepdims=True), full_matrices=False)
    bases = vectors * (sizes > COLLINEAR * sizes[:, :1])[:, None]
    leverages = (1 / len(y) + (bases**2).sum(2)) * left_out
    weights = 1 / (1 - leverages).clip(COLLINEAR) ** 2
    return np.array(
        [
            weight @ ((anomalies - basis @ (basis.T @ anomalies)) ** 2 * present)
            for basis, weight in zip(bases, weights, strict=True)
        ]
    )


@dataclass(frozen=True, eq=False)
class _Terms:
    """Turns indices into the terms of a function. Each array has a value for each column."""

    function: Function
    origin: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def over(cls, x: np.ndarray, function: Function, extrapolate: bool) -> _Terms:
        low, high = x.min(0), x.max(0)
        # Powers of an index far from 0, such as a pressure, would be all but collinear.
        origin = np.where((low > 0) | (high < 0), x.mean(0), 0) * (function in DEGREES)
        reach = np.inf if extrapolate else 0
        return cls(function, origin, low - reach, high + reach)

    @property
    def logarithmic(self) -> bool:
        return self.function in ("power", "logarithmic")

    @property
    def powers(self) -> range:
        return range(1, DEGREES.get(self.function, 1) + 1)

    def of(self, x: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """(n, year, term), from the values (n, year, slot) of some columns (n, slot)."""
        origin, low, high = (a[columns][:, None] for a in (self.origin, self.low, self.high))
        x = x.clip(low, high) - origin
        if self.logarithmic:
            return np.log(np.where(x > 0, x, np.nan))
        return np.stack([x, x * x, x * x * x][: len(self.powers)], -1).reshape(*x.shape[:2], -1)

    def names(self, name: str, column: int) -> list[str]:
        if self.logarithmic:
            return [f"log({name})"]
        name = f"({name} {-self.origin[column]:+.6g})" if self.origin[column] else name
        return [name + f"^{power}" * (power > 1) for power in self.powers]


@dataclass(frozen=True, eq=False)
class _Curve(LinearEquation):
    curve: _Terms

    def predict(self, row: np.ndarray) -> verif.Prediction:
        assert self.design.used is not None
        return super().predict(self.curve.of(row[:, None], self.design.used)[:, 0])

    def terms(self, place: int) -> tuple[str, ...]:
        assert self.design.used is not None
        names, columns = self.design.names, self.design.used[place]
        return tuple(term for c in columns for term in self.curve.names(names[c], c))


FORECASTERS = {"cubic": Cubic}
