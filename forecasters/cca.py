"""Canonical correlation analysis of two sets of EOFs (Barnett and Preisendorfer, 1987)."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

import verif
from forecasters.scaling import Scores, prominence, standardising

FOLDS = 10
MOST_MODES = 30


@dataclass(frozen=True)
class Cca:
    """Canonical correlation, with the numbers of modes chosen by inner cross-validation."""

    predictors: tuple[verif.Spec, ...] | None = None
    x_modes: tuple[int, int] = (1, 8)
    """The fewest and the most EOFs of the predictors."""
    y_modes: tuple[int, int] = (1, 8)
    """The same, of the predictand."""
    modes: tuple[int, int] = (1, 5)
    """The same, of the canonical pairs. Zero of them is climatology."""

    def __post_init__(self) -> None:
        for name, floor in {"x_modes": 1, "y_modes": 1, "modes": 0}.items():
            fewest, most = getattr(self, name)
            if not floor <= fewest <= most <= MOST_MODES:
                raise verif.VerifError(
                    f"{name} is [fewest, most], from {floor} to {MOST_MODES}: not {[fewest, most]}."
                )

    def fit(self, training: verif.History, targets: Sequence[verif.Target]) -> _Fit:
        return _Fit(self.predictors, {target: self._model(training, target) for target in targets})

    def _model(self, training: verif.History, target: verif.Target) -> _Model:
        table = training.table(self.predictors, target)
        if not table.names:
            raise verif.VerifError("cca needs a predictor. Add one to the study, or use auto.")
        scores = Scores.of(training.climatology(target.season))
        # PCs come with a variance of 1. Their own variances restore the field's order of modes.
        weights = np.sqrt(prominence(table.names, table.eofs)) / standardising(table.x)[1]
        x, z = table.x * weights, scores.at(table.years)
        area = np.sqrt(training.places.weights)
        y = np.nan_to_num(z) * area
        sizes = self._sizes(_Pairs.fit(x, y), len(x))
        folds = verif.blocks(table.years, FOLDS)
        inner = [(_Pairs.fit(x[~out], y[~out]), out) for out in folds == np.unique(folds)[:, None]]
        losses = np.hstack([pairs.losses(x[out], y[out], sizes) for pairs, out in inner])
        size = sizes[_simplest_near_best(losses)]
        held_out = np.concatenate([pairs.anomalies(x[out], size) for pairs, out in inner]) / area
        errors, total = (np.nansum(v**2, 0) + 1e-9 for v in (z - held_out, z))
        return _Model(table, scores, weights, area, _Pairs.fit(x, y), size, np.sqrt(errors / total))

    def _sizes(self, pairs: _Pairs, years: int) -> np.ndarray:
        """(candidate, 3): the numbers of modes that the data allow, the simplest first."""
        have = np.clip([len(pairs.x_filters.T), len(pairs.y_patterns)], 1, max(years // 3, 1))
        ranges = (range(a, b + 1) for a, b in (self.x_modes, self.y_modes, self.modes))
        sizes = np.minimum(list(product(*ranges)), [*have, MOST_MODES])
        sizes[:, 2] = sizes.min(1)
        sizes[sizes[:, 2] == 0] = 0
        sizes = np.unique(sizes, axis=0)
        return sizes[np.lexsort([sizes[:, 1], sizes[:, 0], sizes[:, 2]])]


def _simplest_near_best(losses: np.ndarray) -> int:
    """The first candidate within a standard error of the best, from losses (candidate, year)."""
    excess = losses - losses[losses.sum(1).argmin()]
    return int((excess.mean(1) <= excess.std(1) / np.sqrt(losses.shape[1])).argmax())


@dataclass(frozen=True, eq=False)
class _Pairs:
    """Both sides' EOFs and their PCs' correlations, from which any truncation's CCA follows."""

    x_mean: np.ndarray
    x_filters: np.ndarray
    """(column, mode)"""
    y_mean: np.ndarray
    y_patterns: np.ndarray
    """(mode, place), orthogonal."""
    correlations: np.ndarray
    """(x mode, y mode)"""

    @classmethod
    def fit(cls, x: np.ndarray, y: np.ndarray) -> _Pairs:
        (x_pcs, x_patterns), (y_pcs, y_patterns) = _modes(x), _modes(y)
        filters = x_patterns.T / (x_patterns**2).sum(1)
        return cls(x.mean(0), filters, y.mean(0), y_patterns, x_pcs.T @ y_pcs)

    def maps(self, sizes: np.ndarray) -> np.ndarray:
        """(candidate, x mode, y mode): the regression of PCs on PCs through the leading pairs."""
        nx, ny = np.minimum(sizes[:, :2].max(0).clip(1), self.correlations.shape)
        cuts, cut = np.unique(sizes[:, :2], axis=0, return_inverse=True)
        kept = (np.c_[:nx] < cuts[:, :1, None]) & (np.arange(ny) < cuts[:, 1:, None])
        left, strengths, right = np.linalg.svd(self.correlations[:nx, :ny] * kept, False)
        strengths = strengths[cut] * (np.arange(min(nx, ny)) < sizes[:, 2:])
        return (left[cut] * strengths[:, None]) @ right[cut]

    def anomalies(self, x: np.ndarray, size: np.ndarray) -> np.ndarray:
        """(year, place): the forecasts of one truncation."""
        [pcs] = self._pcs(x, size[None])
        return pcs @ self.y_patterns[: pcs.shape[1]]

    def losses(self, x: np.ndarray, y: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """(candidate, year): squared errors less climatology's, without rebuilding the fields."""
        pcs = self._pcs(x, sizes)
        patterns = self.y_patterns[: pcs.shape[2]]
        return (pcs * (pcs * (patterns**2).sum(1) - 2 * (y - self.y_mean) @ patterns.T)).sum(2)

    def _pcs(self, x: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        maps = self.maps(sizes)
        return (x - self.x_mean) @ self.x_filters[:, : maps.shape[1]] @ maps


def _modes(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """PCs (year, mode) of length 1, and their patterns. Constant values have no modes."""
    anomalies = values - values.mean(0)
    squares, pcs = np.linalg.eigh(anomalies @ anomalies.T)
    pcs = pcs[:, squares > 1e-10 * max(squares[-1], 1e-10)][:, ::-1][:, :MOST_MODES]
    return pcs, pcs.T @ anomalies


@dataclass(frozen=True, eq=False)
class _Model:
    table: verif.Table
    scores: Scores
    weights: np.ndarray
    area: np.ndarray
    pairs: _Pairs
    size: np.ndarray
    scale: np.ndarray
    """(place): the inner folds' errors, over the scores' own spread."""


@dataclass(frozen=True)
class _Fit:
    predictors: tuple[verif.Spec, ...] | None
    models: Mapping[verif.Target, _Model]

    def predict(self, known: verif.History, target: verif.Target) -> verif.Prediction:
        model = self.models[target]
        row = known.row(self.predictors, target) * model.weights
        loc = model.pairs.anomalies(row[None], model.size)[0] / model.area
        return model.scores.forecast(loc, model.scale)

    def explain(self) -> Iterator[verif.Eofs | verif.Choice]:
        for target, model in self.models.items():
            yield from model.table.eofs
            for part, count in zip(("x_modes", "y_modes", "modes"), model.size, strict=True):
                yield verif.Choice(target, (f"{part} = {count}",), part)

    def details(self) -> Iterator[verif.Detail]:
        for target, model in self.models.items():
            nx, ny, count = model.size
            found = np.linalg.svdvals(model.pairs.correlations[:nx, :ny])[:count]
            if found.size:
                columns = {"mode": np.arange(1, found.size + 1), "correlation": found}
                yield verif.Detail("Canonical correlations", columns, target)


FORECASTERS = {"cca": Cca}
