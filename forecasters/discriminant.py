"""Linear discriminant analysis at each place."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

import verif
from forecasters import limits
from forecasters.lda import Discriminants, with_mean

MOST_COLUMNS = 200
USUAL_PCS = 2
"""Nothing is shrunk or screened here, and forty years support only two or three predictors."""


@dataclass(frozen=True)
class Discriminant:
    """Linear discriminant analysis of each place's categories, on any predictors."""

    predictors: tuple[verif.Spec, ...] | None = None
    shrinkage: float = 0.0
    """From 0 to 1: how far the correlations between the predictors are moved towards 0."""

    def __post_init__(self) -> None:
        limits.check(self, shrinkage=(0, 1))

    def fit(self, training: verif.History, targets: Sequence[verif.Target]) -> _Fit:
        predictors = [_few(training, p, targets[0]) for p in training.resolve(self.predictors)]
        tables = {target: training.table(predictors, target) for target in targets}
        models = {
            target: self._model(table, training.climatology(target.season))
            for target, table in tables.items()
        }
        return _Fit(predictors, tables, models, training.places)

    def _model(self, table: verif.Table, climate: verif.Climatology) -> Discriminants:
        if len(table.names) > MOST_COLUMNS:
            raise verif.VerifError(
                f"Discriminant analysis takes up to {MOST_COLUMNS} predictors, not "
                f"{len(table.names):,}. Reduce a field with pcs or box."
            )
        category = climate.categorise(table.y)
        return Discriminants.fit(table.x, category, climate.count, self.shrinkage)


def _few(training: verif.History, field: verif.Predictor, target: verif.Target) -> verif.Predictor:
    """A predictor that, if it is a field whose PCs were left unsaid, gives only the first few."""
    unsaid = not (field.pcs or field.points) and len(training.names([field.latest], target)) > 1
    return replace(field, pcs=USUAL_PCS) if unsaid else field


@dataclass(frozen=True)
class _Fit:
    predictors: list[verif.Predictor]
    tables: Mapping[verif.Target, verif.Table]
    models: Mapping[verif.Target, Discriminants]
    places: verif.Places

    def predict(self, known: verif.History, target: verif.Target) -> verif.Prediction:
        chances = self.models[target].probabilities(known.row(self.predictors, target))
        return with_mean(chances, known.climatology(target.season))

    def explain(self) -> Iterator[verif.Eofs]:
        for table in self.tables.values():
            yield from table.eofs

    def details(self) -> Iterator[verif.Detail]:
        for target, model in self.models.items():
            fitted = model.slopes.any((1, 2))
            if fitted.any():
                means = np.average(model.means[fitted], 0, self.places.weights[fitted])
                columns = {f"category {k + 1}": model.centre + mean for k, mean in enumerate(means)}
                yield verif.Detail(
                    "The predictors' means before each category, averaged over the places",
                    {"predictor": self.tables[target].names, **columns},
                    target,
                )


FORECASTERS = {"discriminant": Discriminant}
