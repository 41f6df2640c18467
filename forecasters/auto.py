"""The recommended forecaster: one Bayesian regression for all places and seasons."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

import verif
from forecasters.auto_inputs import HARMONICS, Inputs, completed
from forecasters.cycle import harmonics, seasonal
from forecasters.evidence import Posterior, Prior
from forecasters.memory import Memory, recent
from forecasters.scaling import Scores, standardising
from forecasters.serial import Whitening

MODES = 30
CAUTION = 1.2
"""The noise is taken as this much larger than it seems, since EOFs favour what varies slowly."""
NEARBY_ERRORS, NEARBY_SIGNAL = 3, 2
"""How closely the weights of neighbouring seasons are concentrated on a season's own."""


@dataclass(frozen=True)
class Auto:
    """The recommended method: a regression that learns how far to trust each predictor.

    It also uses the trend and the predictand's own past. Without a signal it gives climatology.
    """

    predictors: tuple[verif.Spec, ...] | None = None

    def fit(self, training: verif.History, targets: Sequence[verif.Target]) -> _Fit:
        inputs = Inputs.of(training, self.predictors)
        models: dict[verif.Target, _Model] = {}
        for target in targets:
            if target not in models:
                tables = inputs.tables(training, target)
                prior = inputs.prior(training, target, tables[target])
                model = _Model.fit(_Sample.of(training, tables), prior, training.places)
                models |= dict.fromkeys(tables, model)
        eofs = [e for target in targets for e in training.table(inputs.needed, target).eofs]
        return _Fit(inputs, {target: models[target] for target in targets}, eofs)


@dataclass(frozen=True, eq=False)
class _Sample:
    """All seasons at one lead, a row for each season of each year, standardised by season."""

    names: tuple[str, ...]
    scalings: Mapping[verif.Target, tuple[np.ndarray, np.ndarray]]
    scores: Mapping[verif.Target, Scores]
    months: np.ndarray
    """(row): the month in which the season begins."""
    length: int
    x: np.ndarray
    covariance: np.ndarray
    z: np.ndarray
    """(row, place): normal scores, with gaps."""
    past: np.ndarray

    @classmethod
    def of(cls, training: verif.History, tables: Mapping[verif.Target, verif.Table]) -> _Sample:
        first, each = next(iter(tables)), tables.items()
        scalings = {target: standardising(table.x) for target, table in each}
        scores = {target: Scores.of(training.climatology(target.season)) for target in tables}
        months = np.concatenate([target.season.begins(table.years) for target, table in each])
        x = np.concatenate([(table.x - scalings[t][0]) / scalings[t][1] for t, table in each])
        whole = x[~np.isnan(x).any(1)]
        known = whole if len(whole) > len(x) / 2 else np.nan_to_num(x)
        covariance = known.T @ known / len(known)
        return cls(
            tables[first].names,
            scalings,
            scores,
            months,
            first.season.length,
            np.array([completed(row, covariance)[0] for row in x]),
            covariance,
            np.concatenate([scores[target].at(table.years) for target, table in each]),
            recent(training, months - first.lead),
        )

    def near(self, month: np.ndarray | int, concentration: float) -> np.ndarray:
        """(..., row): weights that add up to 1, and fall away from a time of year."""
        apart = np.subtract.outer(month, self.months)
        weights = np.exp(concentration * np.cos(2 * np.pi / 12 * apart))
        return weights / weights.sum(-1, keepdims=True)


@dataclass(frozen=True, eq=False)
class _Model:
    """Normal scores as each place's memory, plus patterns whose sizes the columns forecast."""

    sample: _Sample
    memory: Memory
    gains: np.ndarray
    """(calendar month): what the columns are multiplied by, for a season that begins then."""
    posterior: Posterior
    patterns: np.ndarray
    """(mode, place)"""
    errors: np.ndarray
    """(row, place): the squared errors, and what fitting took from them."""

    @classmethod
    def fit(cls, sample: _Sample, columns: Prior, places: verif.Places) -> _Model:
        z, gaps, months = sample.z, np.isnan(sample.z), sample.months
        eofs = verif.Eofs.fit(np.nan_to_num(z), MODES, places=places, name="the predictand")
        rank, each = np.log(eofs.explained / eofs.explained[0]), np.eye(len(eofs))
        modes = Prior.of(1.25 * rank, 0.5 * rank, 0.5 * each)
        field, doubt = np.zeros_like(z), np.zeros((len(z), len(eofs)))
        # The first pass must find the noise as it goes. The second has the first's errors to go
        # by, and shrinks harder at the times of year in which the first found less.
        for freedom in ([np.full(len(eofs), 0.3), 0.1 * each], []):
            power = sample.near(np.arange(12), NEARBY_SIGNAL) @ (field**2).mean(1) + 1e-12
            gains = power / power[months % 12].mean()
            x = seasonal(sample.x, months, HARMONICS) * gains[months % 12, None]
            memory = Memory.fit(sample.past, z - field, months // 12, places.weights)
            left = np.where(gaps, field, z - memory.of(sample.past))
            errors = (left - field) @ eofs.filters
            white = Whitening.fit(x, errors, eofs.explained, months, sample.length)
            noise = (errors**2 + doubt).sum(0) / (len(z) - len(sample.scores)) * white.excess
            posterior = Posterior.fit(
                white.matrix @ x,
                white.matrix @ (left @ eofs.filters),
                columns,
                modes,
                Prior.of(np.log(CAUTION * noise + 1e-9), *freedom),
            )
            field, doubt = x @ posterior.slopes @ eofs.patterns, posterior.doubt(x)
        squares = (z - field - memory.of(sample.past)) ** 2 + doubt @ eofs.patterns**2
        return cls(sample, memory, gains, posterior, eofs.patterns, squares)

    def slopes(self, season: verif.Season) -> np.ndarray:
        """(column, place): the change in the normal score for one standard deviation."""
        waves = harmonics(season.first - 1, HARMONICS) * self.gains[season.first - 1]
        by_wave = self.posterior.slopes.reshape(-1, len(waves), len(self.patterns))
        return waves @ by_wave @ self.patterns

    def predict(self, row: np.ndarray, past: np.ndarray, target: verif.Target) -> verif.Prediction:
        sample, month, slopes = self.sample, target.season.first - 1, self.slopes(target.season)
        centre, spread = sample.scalings[target]
        row, unknown = completed((row - centre) / spread, sample.covariance)
        near, x = sample.near(month, NEARBY_ERRORS), seasonal(row, month, HARMONICS)
        errors, total = (near @ np.nan_to_num(v) + 1e-9 for v in (self.errors, sample.z**2))
        variance = (
            errors / total
            + self.posterior.doubt(x * self.gains[month]) @ self.patterns**2
            + (unknown @ slopes * slopes).sum(0)
        )
        if (forgotten := np.isnan(past)).any():
            variance += (self.memory.of(sample.past * forgotten) ** 2).mean(0)
        loc = row @ slopes + self.memory.of(past)
        return sample.scores[target].forecast(loc, np.sqrt(variance))


@dataclass(frozen=True)
class _Fit:
    inputs: Inputs
    models: Mapping[verif.Target, _Model]
    eofs: Sequence[verif.Eofs]

    def predict(self, known: verif.History, target: verif.Target) -> verif.Prediction:
        return self.models[target].predict(self.inputs.row(known, target), recent(known)[0], target)

    def explain(self) -> Iterator[verif.Eofs]:
        yield from self.eofs

    def details(self) -> Iterator[verif.Detail]:
        for target, model in self.models.items():
            remembered = model.memory.of(model.sample.past)
            names = np.array([*model.sample.names, "each place's own past"])
            sizes = np.sqrt(np.r_[(model.slopes(target.season) ** 2).mean(1), remembered.var()])
            order = np.argsort(-sizes, kind="stable")
            columns = {"predictor": names[order].tolist(), "typical shift": sizes[order]}
            yield verif.Detail("How far each predictor moves the normal score", columns, target)


FORECASTERS = {"auto": Auto}
