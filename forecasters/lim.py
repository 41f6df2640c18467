"""A linear inverse model (Penland and Sardeshmukh, 1995) with a seasonal cycle and a memory."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

import verif
from forecasters import limits
from forecasters.cycle import near, seasonal
from forecasters.scaling import standardising

MEMORY = (slice(1, 4), slice(4, 12))
"""The earlier months, counted back from the present, whose means the next month depends on."""
DEPTH = 12
HARMONICS = 1
FEWEST_STEPS = 36
FOLDS = 5
LARGEST = 3.0
"""Standard deviations past which the quadratic terms stop growing, so that no run explodes."""
MOST_VARIABLES = 100
MOST_MEMBERS = 1000


@dataclass(frozen=True)
class Lim:
    """A seasonal linear inverse model, stepped month by month as an ensemble driven by noise.

    Its state is the predictand, or a field's leading PCs, and the predictors.
    """

    predictors: tuple[verif.Spec, ...] | None = None
    coupled: tuple[verif.Spec, ...] = ()
    """Those that make an oscillator with the predictand, as warm water volume does with ENSO."""
    predictand_pcs: int = 10
    """The PCs of a predictand that has several places."""
    memory: bool = True
    quadratic: bool = True
    """The square of the predictand or its first PC, and its products with the coupled ones."""
    penalty: float = 1.0
    """Multiplies all of the ridge penalties."""
    members: int = 100
    seed: int = 0

    def __post_init__(self) -> None:
        limits.check(self, predictand_pcs=1, penalty=1e-6, members=(2, MOST_MEMBERS), seed=0)

    def fit(self, training: verif.History, targets: Sequence[verif.Target]) -> _Fit:
        state = _State.of(training, self)
        months, values = training.monthly(state.predictors)
        steps = np.flatnonzero(~np.isnan(values[:-1] + values[1:]).any(1))
        if len(steps) < FEWEST_STEPS:
            raise verif.Missing(
                f"lim needs {FEWEST_STEPS} pairs of consecutive training months with the "
                f"predictand and all predictors, but there are {len(steps)}."
            )
        normal = _normal(values, months)
        spread = standardising(values - normal[months % 12])[1]
        values = (values - normal[months % 12]) / spread
        terms = _Terms(self, values.shape[1], state.coupled)
        padded = np.pad(values, ((DEPTH - 1, 0), (0, 0)), constant_values=np.nan)
        windows = padded[np.arange(len(values))[:, None] + np.arange(DEPTH)[::-1]]
        x = terms.of(np.nan_to_num(windows[steps]), months[steps])
        slopes, noise = _regress(x, values[steps + 1] - values[steps], terms.penalties())
        return _Fit(self, state, terms, normal, spread, slopes, noise, months[steps])


def _normal(values: np.ndarray, months: np.ndarray) -> np.ndarray:
    """(calendar month, variable): the means, or zero for what is an anomaly already.

    There they are only sampling error, so they are shrunk by how far they exceed it.
    """
    each = [values[months % 12 == month] for month in range(12)]
    means = np.array([standardising(one)[0] for one in each])
    counts = np.array([(~np.isnan(one)).sum(0).clip(1) for one in each])
    chance = (np.nanmean((values - means[months % 12]) ** 2, 0) / counts).sum(0)
    return means * (1 - 2 * chance / np.maximum((means**2).sum(0), 1e-300)).clip(0)


def _regress(x: np.ndarray, y: np.ndarray, penalties: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Plausible slopes (version, term, variable), and each step's error in a fit without its block.

    The versions lie on both sides of the best slopes, with half of the jackknife's variance: the
    errors hold part of that doubt already.
    """

    def solve(gram: np.ndarray, cross: np.ndarray) -> np.ndarray:
        each = zip(penalties, cross.T, strict=True)
        return np.column_stack([np.linalg.solve(gram + np.diag(p), c) for p, c in each])

    gram, cross = x.T @ x, x.T @ y
    folds = verif.blocks(np.arange(len(x)), FOLDS)
    blocks = [(x[folds == fold], y[folds == fold]) for fold in range(FOLDS)]
    fits = np.array([solve(gram - a.T @ a, cross - a.T @ b) for a, b in blocks])
    errors = np.concatenate([b - a @ fit for (a, b), fit in zip(blocks, fits, strict=True)])
    offsets = np.sqrt((FOLDS - 1) / 2) * (fits - fits.mean(0))
    return solve(gram, cross) + np.concatenate([offsets, -offsets]), errors


@dataclass(frozen=True)
class _Terms:
    """What a month's change in the state is regressed on."""

    settings: Lim
    size: int
    coupled: tuple[int, ...]
    """The variables of the oscillator, of which the predictand's first is the first."""

    def of(self, windows: np.ndarray, months: np.ndarray | int) -> np.ndarray:
        """(run, term), from states (run, months back, variable) in given months."""
        now = windows[:, 0]
        parts = [now, np.ones((len(now), 1))]
        if self.settings.memory:
            parts += [windows[:, span].mean(1) for span in MEMORY]
        if self.settings.quadratic:
            core = now[:, self.coupled].clip(-LARGEST, LARGEST)
            parts.append(core[:, :1] * core - np.eye(1, len(self.coupled)))
        return seasonal(np.hstack(parts), months, HARMONICS)

    def penalties(self) -> np.ndarray:
        """(variable, term): each is the number of months of data that its prior is worth."""
        own, first = np.eye(self.size, dtype=bool), np.arange(self.size) == 0
        core = np.isin(np.arange(self.size), self.coupled)
        now = np.select([own, first | np.outer(core, core)], [0.1, 6.0], 120.0)
        parts = [now, np.full((self.size, 1), 1200.0)]
        if self.settings.memory:
            parts += [np.where(own | first, 80.0, 200.0)] * len(MEMORY)
        if self.settings.quadratic:
            parts.append(np.full((self.size, len(self.coupled)), 200.0))
        steady = np.hstack(parts)[..., None]
        waves = np.repeat(2.5 * steady.clip(6), 2 * HARMONICS, axis=-1)
        return self.settings.penalty * np.dstack([steady, waves]).reshape(self.size, -1)


@dataclass(frozen=True, eq=False)
class _State:
    """The variables that are stepped forward, and how the first of them make the predictand."""

    predictors: tuple[verif.Predictor, ...]
    coupled: tuple[int, ...]
    eofs: verif.Eofs | None
    cycle: np.ndarray
    """(calendar month, place)"""
    rest: np.ndarray
    """(month, place): the training months' anomalies that the PCs leave out."""
    first: int
    """The month in which those begin."""
    span: int
    """The months that each of the predictand's values covers."""

    @classmethod
    def of(cls, training: verif.History, settings: Lim) -> _State:
        pcs = settings.predictand_pcs if len(training.places) > 1 else None
        [own] = training.resolve([verif.Predictor("predictand", pcs=pcs)])
        core = list(dict.fromkeys(p.latest for p in training.resolve(settings.coupled)))
        others = [p.latest for p in training.resolve(settings.predictors)]
        # An index in its own units lets its normal be judged here. PCs are always anomalies.
        distinct = dict.fromkeys([own, *core, *others])
        predictors = [replace(p, anomalies=False) for p in distinct]
        months, values = training.monthly(predictors)
        if values.shape[1] > MOST_VARIABLES:
            raise verif.VerifError(
                f"lim steps up to {MOST_VARIABLES} variables, not {values.shape[1]}. "
                "Name fewer predictors, or fewer PCs."
            )
        count = len(training.names([own]))
        coupled = (0, *range(count, count + len(training.names(p for p in core if p != own))))
        eofs, cycle = training.eofs(own) if pcs else None, training.cycle()[0]
        series = training.series()
        anomalies = series.values - cycle[months % 12]
        rest = anomalies - (eofs.rebuild(values[:, :count]) if eofs else anomalies)
        return cls(tuple(predictors), coupled, eofs, cycle, rest, series.first, series.span)

    def season(
        self, states: np.ndarray, months: np.ndarray, draw: np.random.Generator
    ) -> np.ndarray:
        """(member, place): the mean over consecutive months of states (month, member, variable)."""
        mean = states.mean(0)
        if self.eofs is None:
            return mean[:, :1]
        # What the PCs leave out is drawn from the same season of a training year.
        starts = np.arange((months[0] - self.first) % 12, len(self.rest) - len(months) + 1, 12)
        rests = self.rest[starts[:, None] + np.arange(len(months))].mean(1)
        counts = (~np.isnan(rests)).sum(0)
        rests = np.take_along_axis(rests, np.isnan(rests).argsort(0, kind="stable"), 0)
        shares = (draw.permutation(len(mean))[:, None] + 0.5) / len(mean)
        drawn = np.take_along_axis(rests, (shares * counts).astype(int), 0)
        return (
            self.cycle[months % 12].mean(0) + self.eofs.rebuild(mean[:, : len(self.eofs)]) + drawn
        )


@dataclass(frozen=True, eq=False)
class _Fit:
    settings: Lim
    state: _State
    terms: _Terms
    normal: np.ndarray
    """(calendar month, variable)"""
    spread: np.ndarray
    slopes: np.ndarray
    """(version, term, variable)"""
    noise: np.ndarray
    """(step, variable): held-out errors of one month."""
    months: np.ndarray
    """(step): the month from which each step was taken."""

    def predict(self, known: verif.History, target: verif.Target) -> verif.Prediction:
        known.row(self.state.predictors, target)  # Names the record, if the last month is missing.
        seen, values = known.monthly(self.state.predictors, last=DEPTH)
        past = (values - self.normal[seen % 12]) / self.spread
        draw = np.random.default_rng([self.settings.seed, known.issued])
        months = known.issued + np.arange(target.lead + target.season.length)
        # An index such as the ONI holds a whole season in its last month.
        count = 1 if self.state.span > 1 else target.season.length
        states = self._run(np.nan_to_num(past[::-1]), months, draw)[-count:]
        normal = self.normal[months[-count:, None] % 12]
        states = normal + states * np.nan_to_num(self.spread, posinf=0)
        members = self.state.season(states, months[-count:], draw)
        members *= count if known.statistic == "sum" else 1
        return verif.Prediction.ensemble(members.T)

    def _run(self, past: np.ndarray, months: np.ndarray, draw: np.random.Generator) -> np.ndarray:
        """(month, member, variable), from the states (months back, variable) before them."""
        versions, count = len(self.slopes), self.settings.members
        pairs = -(-count // (2 * versions))
        windows, states = np.broadcast_to(past, (2 * pairs * versions, *past.shape)), []
        for month in months - 1:
            terms = self.terms.of(windows, month).reshape(2 * pairs, versions, -1)
            change = (terms.swapaxes(0, 1) @ self.slopes).swapaxes(0, 1)
            # Opposite shocks in pairs leave the mean almost free of sampling error.
            shocks = draw.choice(self.noise[near(self.months, month)], (pairs, versions))
            change += np.concatenate([shocks, -shocks])
            states.append(windows[:, 0] + change.reshape(len(windows), -1))
            windows = np.concatenate([states[-1][:, None], windows[:, :-1]], axis=1)
        return np.array(states)[:, :count]

    def explain(self) -> Iterator[verif.Eofs]:
        if self.state.eofs:
            yield self.state.eofs


FORECASTERS = {"lim": Lim}
