"""What followed the past states that were most like the present (Drosdowsky, 1994)."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

import verif
from forecasters import limits

_LATEST = verif.Predictor("predictand", points=True)


@dataclass(frozen=True)
class Analogue:
    """What followed the nearest past fields or index trajectories, as an ensemble.

    Distance is Euclidean. Each predictor counts equally, and a field's PCs by their variance.
    """

    predictors: tuple[verif.Spec, ...] | None = None
    embedding: int = 3
    """The months of each trajectory. Drosdowsky uses 9 to 12, and one more member than that."""
    members: int = 10
    weighted: bool = False
    """Weight each member by exp(-distance / smallest distance)."""
    shift: bool = False
    """Move each member so that its last month's anomaly is the present one."""
    neighbours: int = 0
    """Also search the seasons up to this many months earlier and later."""

    def __post_init__(self) -> None:
        limits.check(self, members=1, embedding=(1, 120), neighbours=(0, 5))

    def fit(self, training: verif.History, targets: Sequence[verif.Target]) -> "_Fit":
        states = [self._embedded(p) for p in training.resolve(self.predictors)]
        states = states or [self._embedded(verif.Predictor("predictand"))]
        return _Fit(self, states, {t: self._library(training, states, t) for t in targets})

    def _embedded(self, predictor: verif.Predictor) -> verif.Predictor:
        lags = {lag + step for lag in predictor.lags for step in range(self.embedding)}
        return replace(predictor, lags=tuple(sorted(lags)))

    def _library(
        self, training: verif.History, states: list[verif.Predictor], target: verif.Target
    ) -> "_Library":
        mean = training.climatology(target.season).mean
        past, followed = [], []
        for step in range(-self.neighbours, self.neighbours + 1):
            other = target.shifted(step)
            table = training.table(states, other)
            values = table.y + (mean - training.climatology(other.season).mean)
            if self.shift:
                latest = training.table(_LATEST, other, gaps=True)
                values -= _months(training, target) * latest.x[np.isin(latest.years, table.years)]
            past.append(table.x)
            followed.append(values)
        scale = np.concatenate([_scale(training.table([state], target)) for state in states])
        return _Library(np.concatenate(past) * scale, np.concatenate(followed), scale, table.eofs)


def _months(history: verif.History, target: verif.Target) -> int:
    """What a monthly anomaly is multiplied by in the season's value."""
    return target.season.length if history.statistic == "sum" else 1


def _scale(table: verif.Table) -> np.ndarray:
    """Factors for one predictor's columns, which give it a total variance of 1."""
    scale = np.ones(len(table.names))
    for eofs in table.eofs:
        if table.names[0].startswith(eofs.labels[0]):
            scale = np.resize(np.sqrt(eofs.explained), scale.size)
    variance = (table.x * scale).var(0).sum()
    return scale / np.sqrt(variance) if variance > 0 else 0 * scale


@dataclass(frozen=True)
class _Library:
    states: np.ndarray
    followed: np.ndarray
    scale: np.ndarray
    eofs: tuple[verif.Eofs, ...]


@dataclass(frozen=True)
class _Fit:
    settings: Analogue
    states: list[verif.Predictor]
    libraries: Mapping[verif.Target, _Library]

    def predict(self, known: verif.History, target: verif.Target) -> verif.Prediction:
        library = self.libraries[target]
        now = known.row(self.states, target) * library.scale
        distances = np.linalg.norm(library.states - now, axis=1)
        nearest = distances.argsort(kind="stable")[: self.settings.members]
        members = library.followed[nearest]
        if self.settings.shift:
            members = members + _months(known, target) * known.row(_LATEST, target, gaps=True)
        weights = _weights(distances[nearest]) if self.settings.weighted else None
        return verif.Prediction.ensemble(members.T, weights)

    def explain(self) -> Iterator[verif.Eofs]:
        for library in self.libraries.values():
            yield from library.eofs


def _weights(distances: np.ndarray) -> np.ndarray:
    """For rising distances. Exact matches share all the weight."""
    return np.exp(-distances / distances[0]) if distances[0] > 0 else 1.0 * (distances == 0)


FORECASTERS = {"analogue": Analogue}
