"""Inner cross-validation, and the two things built on it: dressing and tuning."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from math import prod
from typing import Any, Literal

import numpy as np

from verif.errors import OptionError
from verif.hindcast import contract
from verif.hindcast.contract import Choice, Detail, Fit, Forecaster
from verif.hindcast.history import History
from verif.hindcast.prediction import Kind, Prediction
from verif.hindcast.predictors import Missing
from verif.hindcast.seasons import Target
from verif.hindcast.series import moments
from verif.kinds.forecast import Array
from verif.scores.leps import leps_table

MOST_CANDIDATES = 10_000
Criterion = Literal["rps", "leps", "mse"]


@dataclass(frozen=True, eq=False)
class Trial:
    """A forecaster's inner-fold forecasts of one target, for every training year; else NaN."""

    years: Array
    probabilities: Array
    """(year, place, category)"""
    mean: Array
    observed: Array
    category: Array
    """(year, place): the category observed, by the inner fold's edges, or -1."""
    kinds: set[Kind] = field(default_factory=set)
    """Those of its forecasts, such as ``"point"``."""

    def loss(self, criterion: Criterion) -> Array:
        """(year, place), lower being better: RPS, minus LEPS, or MSE over the variance."""
        if criterion == "mse":
            variance = moments(self.observed)[1] ** 2
            return (self.mean - self.observed) ** 2 / np.where(variance > 0, variance, np.nan)
        count = self.probabilities.shape[-1]
        if criterion == "leps":
            loss = -(self.probabilities * leps_table(count)[self.category]).sum(-1)
        else:
            reached = self.category[..., None] <= np.arange(count)
            loss = ((self.probabilities.cumsum(-1) - reached) ** 2).sum(-1)
        return np.where(self.category < 0, np.nan, loss)


def cross_validate(
    method: Forecaster, training: History, targets: Iterable[Target], folds: int = 5
) -> dict[Target, Trial]:
    """Forecast each training year from inner folds that withhold it.

    Each target's result has ``probabilities``, ``mean``, ``observed`` and the observed
    ``category``, on (year, place), the ``kinds`` of forecast, and ``loss("rps")``.
    """
    trials = {}
    for target in targets:
        climate = training.climatology(target.season)
        shape = climate.values.shape
        chances, mean = np.full((*shape, training.categories), np.nan), np.full(shape, np.nan)
        trials[target] = Trial(climate.years, chances, mean, climate.values, np.full(shape, -1))
    for fold in training.folds(folds, trials):
        try:
            fitted = contract.fit(method, fold.training, trials)
        except Missing:
            continue
        for year, target in fold.cases:
            trial, climate = trials[target], fold.training.climatology(target.season)
            row = trial.years.searchsorted(year)
            trial.category[row] = climate.categorise(trial.observed[row])
            with suppress(Missing):
                prediction = fitted.predict(fold.known(year, target), target)
                trial.probabilities[row] = prediction.probabilities(climate.edges)
                trial.mean[row] = prediction.mean
                trial.kinds.add(prediction.kind)
    return trials


@dataclass(frozen=True)
class Dressed:
    """A forecaster's mean, with probabilities from a Student's t as wide as its inner errors."""

    forecaster: Forecaster
    folds: int = 5

    def fit(self, training: History, targets: Sequence[Target]) -> _Dressing:
        trials = cross_validate(self.forecaster, training, targets, self.folds)
        errors = {target: trial.mean - trial.observed for target, trial in trials.items()}
        fitted = contract.fit(self.forecaster, training, targets)
        return _Dressing(dict.fromkeys(targets, fitted), [], errors)


@dataclass(frozen=True)
class Tuned:
    """A forecaster with the settings that do best in the inner folds, for each season and lead.

    ``choose`` lists the values to try for each setting. Of equals, the first wins.
    """

    forecaster: Forecaster
    choose: Mapping[str, Sequence[Any]]
    by: Criterion = "rps"
    folds: int = 5

    def __post_init__(self) -> None:
        count = prod(map(len, self.choose.values()))
        if not 0 < count <= MOST_CANDIDATES:
            raise OptionError(f"There can be 1 to {MOST_CANDIDATES:,} choices, not {count:,}.")
        self.candidates()

    def candidates(self) -> list[tuple[dict[str, Any], Forecaster]]:
        """Each combination of settings, and the forecaster that has them."""
        each = [dict(zip(self.choose, c, strict=True)) for c in product(*self.choose.values())]
        return [(chosen, contract.forecaster(self.forecaster, **chosen)) for chosen in each]

    def fit(self, training: History, targets: Sequence[Target]) -> _ByTarget:
        candidates = self.candidates()
        losses = defaultdict(list)
        for _, method in candidates:
            for target, trial in cross_validate(method, training, targets, self.folds).items():
                losses[target].append(trial.loss(self.by).astype(np.float32))
        won = defaultdict(list)
        for target in targets:
            won[self._best(np.array(losses[target]), training.places.weights)].append(target)
        fits: dict[Target, Fit] = {}
        choices = []
        for winner, its_targets in won.items():
            settings, method = candidates[winner]
            fits |= dict.fromkeys(its_targets, contract.fit(method, training, its_targets))
            choices += [
                Choice(target, _names(value), part=key)
                for target in its_targets
                for key, value in settings.items()
            ]
        return _ByTarget(fits, choices)

    def _best(self, losses: Array, weights: Array) -> int:
        """The candidate with the least loss (candidate, year, place) on the cases all have."""
        able = np.flatnonzero(~np.isnan(losses).all((1, 2)))
        if not able.size:
            raise Missing(f"No choice of {', '.join(self.choose)} has an inner {self.by} score.")
        common = ~np.isnan(losses[able]).any(0)
        return int(able[(np.where(common, losses[able], 0) @ weights).sum(1).argmin()])


def _names(value: Any) -> tuple[str, ...]:
    items = value if isinstance(value, list | tuple) else [value]
    return tuple(str(getattr(item, "name", "") or item) for item in items)


@dataclass(frozen=True)
class _ByTarget:
    fits: Mapping[Target, Fit]
    choices: list[Choice]

    def predict(self, known: History, target: Target) -> Prediction:
        return self.fits[target].predict(known, target)

    def explain(self) -> Iterator[Any]:
        yield from self.choices
        for fitted in dict.fromkeys(self.fits.values()):
            yield from fitted.explain()

    def details(self) -> Iterator[Detail]:
        for fitted in dict.fromkeys(self.fits.values()):
            yield from fitted.details()


@dataclass(frozen=True)
class _Dressing(_ByTarget):
    errors: Mapping[Target, Array]

    def predict(self, known: History, target: Target) -> Prediction:
        squares = self.errors[target] ** 2
        count = (~np.isnan(squares)).sum(0)
        count = np.where(count > 2, count, np.nan)
        scale = np.sqrt(np.nansum(squares, 0) / count)
        mean = super().predict(known, target).mean
        spread = Prediction.distribution("t", mean, scale, df=count)
        climate = known.climatology(target.season)
        edges = climate.trusted_edges((scale / np.where(climate.std > 0, climate.std, np.nan)) ** 2)
        return Prediction.categories(spread.probabilities(edges), mean)
