"""The scheme of Drosdowsky and Chambers (1998): rainfall PCs from SST PCs, and back to the grid."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

import verif
from forecasters import limits
from forecasters.lda import Discriminants, with_mean
from forecasters.lda_search import Criterion, inner_skill, subsets

Projection = Literal["cautious", "sharp"]


@dataclass(frozen=True)
class SstDiscriminant:
    """Discriminants for the predictand's rotated PCs, on the best of the SST's rotated PCs."""

    predictors: tuple[verif.Spec, ...] | None = None
    """The pool. By default the study's ``sst``, or without one, all of its predictors."""
    lags: tuple[int, ...] = (0, 2)
    """For each predictor that has none of its own. At lead 1 these are the paper's 1 and 3."""
    predictand_pcs: int = 9
    north: bool = False
    """Drop last PCs until the cut falls between eigenvalues that North's errors tell apart."""
    select: bool = True
    """False uses the whole pool for every PC."""
    most: int = 2
    select_by: Criterion = "leps"
    least_skill: float = 0.0
    """The inner skill, in percent, that predictors must exceed to replace climatology."""
    projection: Projection = "cautious"

    def __post_init__(self) -> None:
        limits.check(self, predictand_pcs=1, most=1, least_skill=0)

    def fit(self, training: verif.History, targets: Sequence[verif.Target]) -> _Fit:
        specs = self.predictors
        if specs is None:
            specs = ("sst",) if "sst" in training.predictors else training.predictors
        pool = [self._lagged(training, spec) for spec in specs]
        regions = verif.Predictor("predictand", pcs=self.predictand_pcs)
        regions = self._rotated(training, *training.resolve([regions]))
        models = {target: self._model(training, pool, regions, target) for target in targets}
        return _Fit(self, pool, training.eofs(regions), models)

    def _lagged(self, training: verif.History, spec: verif.Spec) -> verif.Predictor:
        [predictor] = training.resolve([spec])
        has_lags = predictor.lags != (0,) or (isinstance(spec, Mapping) and "lags" in spec)
        if not has_lags and predictor.series not in training.models:
            predictor = replace(predictor, lags=self.lags)
        return self._rotated(training, predictor)

    def _rotated(self, training: verif.History, predictor: verif.Predictor) -> verif.Predictor:
        """A predictor whose PCs, if it has any, are rotated and of standardised anomalies."""
        if not (predictor.pcs or predictor.pick) and (predictor.box or predictor.points):
            return predictor
        predictor = replace(predictor, standardise=True, rotate=True)
        if self.north and predictor.series not in training.models:
            eofs = training.eofs(predictor)
            if len(eofs) > 1:
                clear = np.flatnonzero(separated(eofs)[: len(eofs)])
                return replace(predictor, pcs=int(clear.max(initial=0)) + 1)
        return predictor

    def _model(
        self,
        training: verif.History,
        pool: list[verif.Predictor],
        regions: verif.Predictor,
        target: verif.Target,
    ) -> Model:
        table, count = training.table(pool, target), training.categories
        category = _categories(training, regions, target.season, table.years)
        used = np.full((category.shape[1], len(table.names)), True)
        skill = np.full(len(used), np.nan)
        if self.select:
            candidates = subsets(len(table.names), self.most)
            for pc, outcomes in enumerate(category.T):
                skills = inner_skill(table.x, outcomes, count, candidates, self.select_by)
                best = np.where(skills > self.least_skill, skills, 0).argmax()
                used[pc], skill[pc] = candidates[best], skills[best]
        discriminants = Discriminants.fit(table.x, category, count, used=used)
        return Model(table, category, used, skill, discriminants)


def _categories(
    training: verif.History, regions: verif.Predictor, season: verif.Season, years: NDArray
) -> NDArray:
    """The category (year, PC) of each of the predictand's monthly PCs, averaged over a season."""
    just_after = verif.Target(season, lead=-season.length)
    means = training.table([replace(regions, months=season.length)], just_after, gaps=True)
    climate = replace(training.climatology(season), values=means.x, dry=None)
    return climate.categorise(means.x[np.isin(means.years, years)])


def separated(eofs: verif.Eofs) -> NDArray:
    """Whether each eigenvalue exceeds the next by more than its error (North et al., 1982)."""
    return -np.diff(eofs.spectrum, append=0) > eofs.errors


def to_places(chances: NDArray, loadings: NDArray, projection: Projection) -> NDArray:
    """The PCs' probabilities (PC, category) at each place, weighted by squared loadings.

    A negative loading reverses the categories. The variance that the PCs leave unexplained goes
    to climatology, unless the projection is sharp. The paper states only the weights.

    >>> to_places(np.array([[0.9, 0.1]]), np.array([[0.5, -1.0]]), "cautious")
    array([[0.6, 0.4],
           [0.1, 0.9]])
    """
    chance = 1 / chances.shape[1]
    squares, shifts = loadings.T**2, chances - chance
    shift = (squares * (loadings.T > 0)) @ shifts + (squares * (loadings.T < 0)) @ shifts[:, ::-1]
    explained = squares.sum(1, keepdims=True)
    return chance + shift / np.maximum(explained, 1 if projection == "cautious" else 1e-12)


@dataclass(frozen=True, eq=False)
class Model:
    """What was fitted for one season and lead."""

    table: verif.Table
    category: NDArray
    """(year, PC): what is forecast."""
    used: NDArray
    """(PC, column): the predictors chosen."""
    skill: NDArray
    """(PC): their inner skill, which flatters them, since they were chosen for it."""
    discriminants: Discriminants

    @property
    def chosen(self) -> list[tuple[str, ...]]:
        """The names of each PC's predictors."""
        return [tuple(self.table.names[i] for i in np.flatnonzero(row)) for row in self.used]


@dataclass(frozen=True)
class _Fit:
    settings: SstDiscriminant
    pool: list[verif.Predictor]
    regions: verif.Eofs
    models: Mapping[verif.Target, Model]

    def predict(self, known: verif.History, target: verif.Target) -> verif.Prediction:
        chances = self.models[target].discriminants.probabilities(known.row(self.pool, target))
        chances = to_places(chances, self.regions.loadings, self.settings.projection)
        return with_mean(chances, known.climatology(target.season))

    def explain(self) -> Iterator[verif.Eofs | verif.Choice]:
        yield from self._eofs()
        if self.settings.select:
            for target, model in self.models.items():
                for names, region in zip(model.chosen, self.regions.labels, strict=True):
                    yield verif.Choice(target, names, part=region)

    def details(self) -> Iterator[verif.Detail]:
        for eofs in self._eofs():
            columns = {
                "mode": np.arange(eofs.spectrum.size) + 1,
                "variance, %": 100 * eofs.spectrum,
                "North's error, %": 100 * eofs.errors,
                "clear of the next": separated(eofs),
            }
            kept = {name: values[: len(eofs)] for name, values in columns.items()}
            yield verif.Detail(f"Eigenvalues of {eofs.name}, before rotation", kept)
        if self.settings.select:
            for target, model in self.models.items():
                choices = {
                    "PC": self.regions.labels,
                    "predictors": [", ".join(names) or "none" for names in model.chosen],
                    f"inner {self.settings.select_by.upper()} skill (inflated), %": model.skill,
                }
                yield verif.Detail("Predictors chosen on all training years", choices, target)

    def _eofs(self) -> list[verif.Eofs]:
        of_pool = (eofs for model in self.models.values() for eofs in model.table.eofs)
        return list(dict.fromkeys([*of_pool, self.regions]))


FORECASTERS = {"sst-discriminant": SstDiscriminant}
