"""The optimal linear combination of forecasts (Casey, 1995), as we reconstruct it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import verif
from forecasters import limits

NEGLIGIBLE = 1e-9


@dataclass(frozen=True)
class Combination:
    """Other forecasters' probabilities, weighted for the least Brier score in the inner folds."""

    forecasters: tuple[str | verif.Forecaster, ...] = ("climatology", "persistence", "soi-phase")
    local: bool = False
    """Weights for each place, rather than one set for all."""
    folds: int = 5

    def __post_init__(self) -> None:
        if not self.forecasters:
            raise verif.VerifError("A combination needs forecasters, but the list is empty.")
        limits.check(self, folds=2)

    def fit(self, training: verif.History, targets: Sequence[verif.Target]) -> _Fit:
        members = [verif.forecaster(member) for member in self.forecasters]
        fits, trials = zip(*(self._tried(m, training, targets) for m in members), strict=True)
        weights = {
            target: self._weights(
                np.array([trial[target].probabilities for trial in trials]),
                trials[0][target].category,
                training.places.weights,
            )
            for target in targets
        }
        names = [f"{k}. {type(member).__name__}" for k, member in enumerate(members, 1)]
        return _Fit(names, fits, weights, training.places.weights)

    def _tried(
        self, member: verif.Forecaster, training: verif.History, targets: Sequence[verif.Target]
    ) -> tuple[Any, Any]:
        """Its fit and its inner forecasts. Bare points would be certain of one category."""
        trials = verif.cross_validate(member, training, targets, self.folds)
        if any("point" in trial.kinds for trial in trials.values()):
            member = verif.Dressed(member, self.folds)
            trials = verif.cross_validate(member, training, targets, self.folds)
        return verif.fit(member, training, targets), trials

    def _weights(self, chances: NDArray, category: NDArray, area: NDArray) -> NDArray:
        """(place, member), from ``chances`` (member, year, place, category) where all have them."""
        errors = chances - (category[..., None] == np.arange(chances.shape[-1]))
        common = (category >= 0) & ~np.isnan(errors).any((0, 3))
        if not common.any():
            raise verif.Missing("The combined forecasters share no forecast in the inner folds.")
        errors[:, ~common] = 0
        products = np.einsum("iypk,jypk->pij", errors, errors)
        weights = np.tile(optimal_weights(np.tensordot(area, products, 1)), (len(area), 1))
        if self.local:
            for place in np.flatnonzero(common.any(0)):
                weights[place] = optimal_weights(products[place])
        return weights


def optimal_weights(products: NDArray) -> NDArray:
    """The weights, not negative and adding up to 1, with the least squared error.

    ``products`` (member, member) sums the products of the members' errors.

    >>> optimal_weights(np.diag([1.0, 3.0]))
    array([0.75, 0.25])
    """
    from scipy.optimize import nnls

    sizes, axes = np.linalg.eigh(products / (products.trace() or 1))
    errors = (axes * np.sqrt(sizes.clip(0))).T
    # The error scales with the weights, so a penalty on their sum changes only their size.
    weights = nnls(np.vstack([errors, np.ones(len(errors))]), np.eye(len(errors) + 1)[-1])[0]
    weights[weights < NEGLIGIBLE] = 0
    return weights / weights.sum()


@dataclass(frozen=True)
class _Fit:
    names: list[str]
    fits: Sequence[Any]
    weights: Mapping[verif.Target, NDArray]
    area: NDArray

    def predict(self, known: verif.History, target: verif.Target) -> verif.Prediction:
        edges = known.climatology(target.season).edges
        total = np.zeros((len(edges), known.categories + 1))
        for fitted, weight in zip(self.fits, self.weights[target].T, strict=True):
            # A member without weight may lack data without stopping the rest.
            if (at := weight > 0).any():
                made = fitted.predict(known, target)
                values = np.column_stack([made.probabilities(edges), made.mean])
                total[at] += weight[at, None] * values[at]
        return verif.Prediction.categories(total[:, :-1], total[:, -1])

    def explain(self) -> Iterator[Any]:
        for target, weights in self.weights.items():
            used = tuple(self.names[k] for k in np.flatnonzero(weights.any(0)))
            yield verif.Choice(target, used, part="given weight")
        for fitted in self.fits:
            yield from fitted.explain()

    def details(self) -> Iterator[verif.Detail]:
        for target, weights in self.weights.items():
            columns = {"forecaster": self.names, "weight": np.average(weights, 0, self.area)}
            yield verif.Detail("Weights, averaged over the places", columns, target)
        for fitted in self.fits:
            yield from fitted.details()


FORECASTERS = {"combination": Combination}
