"""Forecasting a field through its leading PCs (Aguilar-Martinez and Hsieh, 2009).

Overlapping seasons are pooled, the predictors are compressed to extended EOFs, a model is learnt
for each PC and lead, and the field is rebuilt. The methods differ only in that model.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

import verif
from forecasters import limits
from forecasters.cycle import near
from forecasters.scaling import prominence, standardising

ALL_SEASONS = 6
FEWEST_YEARS = 5


@dataclass(frozen=True, eq=False)
class Learnt:
    """A model of one PC."""

    predict: Callable[[np.ndarray], np.ndarray]
    """From inputs (sample, input) to values (sample)."""
    held_out: np.ndarray
    """Each training sample as forecast by a model that did not see its year."""
    settings: Mapping[str, float]
    """Those that were chosen."""


@dataclass(frozen=True)
class Modal:
    """The settings and the steps that ``pc-regression``, ``svr`` and ``bnn`` share."""

    predictors: tuple[verif.Spec, ...] | None = None
    predictand_pcs: int = 5
    """The predictand's PCs that are forecast."""
    compress: int = 12
    """More columns than this are reduced to so many extended EOFs."""
    neighbours: int = ALL_SEASONS
    """The seasons on each side that share a model. 6 is one model for the whole year."""

    def __post_init__(self) -> None:
        limits.check(self, predictand_pcs=1, compress=1, neighbours=0)

    def learn(self, x: np.ndarray, pcs: np.ndarray, years: np.ndarray) -> list[Learnt]:
        """A model for each of ``pcs`` (sample, mode), from ``x``. All have unit variance."""
        raise NotImplementedError

    def fit(self, training: verif.History, targets: Sequence[verif.Target]) -> _Fit:
        # A dynamical model's columns mean something else in each season, so none are pooled.
        modelled = any(p.series in training.models for p in training.resolve(self.predictors))
        reach = 0 if modelled else min(self.neighbours, ALL_SEASONS)
        pools = {
            target: tuple(sorted({target.shifted(step) for step in range(-reach, reach + 1)}))
            for target in targets
        }
        distinct = dict.fromkeys(pools.values())
        models = {pool: self._model(training, pool) for pool in distinct}
        return _Fit(self.predictors, {target: models[pool] for target, pool in pools.items()})

    def _model(self, training: verif.History, pool: tuple[verif.Target, ...]) -> _Model:
        sample = _Sample.of(training, self.predictors, pool)
        seasons = tuple(target.season for target in pool)
        eofs = training.shared(
            ("predictand modes", seasons, self.predictand_pcs),
            lambda: self._eofs(training, seasons),
        )
        pcs = eofs.project(sample.anomalies)
        complete = ~np.isnan(pcs[:, 0])
        sample, pcs = sample.rows(complete), pcs[complete]
        if len(set(sample.years)) < FEWEST_YEARS:
            raise verif.Missing(f"Under {FEWEST_YEARS} training years have half of the places.")
        inputs = self._inputs(sample)
        learnt = self.learn(inputs.project(sample.x), pcs, sample.years)
        return _Model(sample, inputs, eofs, pcs, learnt)

    def _eofs(self, training: verif.History, seasons: Sequence[verif.Season]) -> verif.Eofs:
        climates = [training.climatology(season) for season in seasons]
        months = np.concatenate([s.begins(c.years) for s, c in zip(seasons, climates, strict=True)])
        anomalies = np.concatenate([climate.values - climate.mean for climate in climates])
        name = "predictand" + f" {'+'.join(map(str, seasons))}" * (len(seasons) < 12)
        return verif.Eofs.fit(
            anomalies[months.argsort()], self.predictand_pcs, places=training.places, name=name
        )

    def _inputs(self, sample: _Sample) -> verif.Eofs:
        """The predictors' own modes. With few columns that is only a rotation."""
        if not sample.names:
            raise verif.VerifError("A forecast of the predictand's PCs needs a predictor.")
        centre, spread = standardising(sample.x)
        # PCs come with equal variance, and a second PCA could then as well drop the first.
        scale = np.sqrt(prominence(sample.names, sample.eofs)) / spread
        eofs = verif.Eofs.fit(sample.x * scale, self.compress, name="the predictors")
        return replace(eofs, mean=centre, filters=scale[:, None] * eofs.filters)


@dataclass(frozen=True, eq=False)
class _Sample:
    """The tables of pooled seasons, end to end, with each season's own anomalies."""

    x: np.ndarray
    anomalies: np.ndarray
    months: np.ndarray
    """In which each season begins."""
    names: tuple[str, ...]
    eofs: tuple[verif.Eofs, ...]

    @classmethod
    def of(
        cls,
        training: verif.History,
        predictors: tuple[verif.Spec, ...] | None,
        pool: tuple[verif.Target, ...],
    ) -> _Sample:
        tables = {}
        for target in pool:
            with suppress(verif.Missing):
                tables[target.season] = training.table(predictors, target)
        # If every season lacks data, this raises the error that says which.
        first = next(iter(tables.values()), None) or training.table(predictors, pool[0])
        return cls(
            np.concatenate([table.x for table in tables.values()]),
            np.concatenate([t.y - training.climatology(s).mean for s, t in tables.items()]),
            np.concatenate([season.begins(table.years) for season, table in tables.items()]),
            first.names,
            first.eofs,
        )

    @property
    def years(self) -> np.ndarray:
        return self.months // 12

    def rows(self, kept: np.ndarray) -> _Sample:
        return replace(
            self, x=self.x[kept], anomalies=self.anomalies[kept], months=self.months[kept]
        )


@dataclass(frozen=True, eq=False)
class _Model:
    sample: _Sample
    inputs: verif.Eofs
    eofs: verif.Eofs
    pcs: np.ndarray
    learnt: list[Learnt]

    @property
    def held_out(self) -> np.ndarray:
        return np.column_stack([model.held_out for model in self.learnt])

    def anomaly(self, row: np.ndarray) -> np.ndarray:
        x = self.inputs.project(row[None])
        return self.eofs.rebuild(np.concatenate([model.predict(x) for model in self.learnt]))

    def unexplained(self, season: verif.Season) -> np.ndarray:
        """(place): held-out squared error over variance, in a season and the two beside it.

        It is measured on the field itself, so it includes the modes that are not forecast.
        """
        nearby = near(self.sample.months, season.begins(0))
        observed = self.sample.anomalies[nearby]
        errors = self.eofs.rebuild(self.held_out[nearby]) - observed
        variance = np.nansum(observed**2, 0)
        return np.nansum(errors**2, 0) / np.where(variance > 0, variance, np.nan)

    def summary(self) -> dict[str, object]:
        settings = [model.settings for model in self.learnt]
        squares = ((self.held_out - self.pcs) ** 2).mean(0)
        return {
            "PC": self.eofs.labels,
            "share of variance": self.eofs.explained,
            "inner RMSE, in standard deviations": np.sqrt(squares / self.pcs.var(0)),
            **{key: [chosen[key] for chosen in settings] for key in settings[0]},
        }


class _Fit:
    def __init__(
        self, predictors: tuple[verif.Spec, ...] | None, models: Mapping[verif.Target, _Model]
    ) -> None:
        self.predictors, self.models = predictors, models
        self.unexplained = {t: model.unexplained(t.season) for t, model in models.items()}
        self.distinct = {model: target for target, model in reversed(list(models.items()))}

    def predict(self, known: verif.History, target: verif.Target) -> verif.Prediction:
        anomaly = self.models[target].anomaly(known.row(self.predictors, target))
        return around(known.climatology(target.season), anomaly, self.unexplained[target])

    def explain(self) -> Iterator[verif.Eofs | verif.Choice]:
        yield from dict.fromkeys(e for m in self.distinct for e in (m.eofs, *m.sample.eofs))
        for model, target in self.distinct.items():
            for label, learnt in zip(model.eofs.labels, model.learnt, strict=True):
                if chosen := tuple(f"{key} = {value:g}" for key, value in learnt.settings.items()):
                    yield verif.Choice(target, chosen, label)

    def details(self) -> Iterator[verif.Detail]:
        for model, target in sorted(self.distinct.items(), key=lambda item: item[1]):
            yield verif.Detail("The model of each PC", model.summary(), target)


def around(
    climate: verif.Climatology, anomaly: np.ndarray, unexplained: np.ndarray
) -> verif.Prediction:
    """Categories from normal errors that hold a share of the climate's variance."""
    share = unexplained.clip(1e-12)
    mean = climate.mean + anomaly
    errors = verif.Prediction.distribution("norm", mean, climate.std * np.sqrt(share))
    edges = climate.trusted_edges(share) + 0 * climate.edges
    return verif.Prediction.categories(errors.probabilities(edges), mean)
