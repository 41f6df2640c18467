"""What a forecaster is given: the records, without what it must not see."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

import numpy as np
import xarray as xr

from verif.errors import unknown
from verif.hindcast.basis import Basis, Signal
from verif.hindcast.climatology import Climatology
from verif.hindcast.eofs import Eofs
from verif.hindcast.folds import Case, Validation
from verif.hindcast.places import Places
from verif.hindcast.predictors import PREDICTAND, Missing, Predictor, Spec, Table, resolve
from verif.hindcast.seasons import Season, Target, month_name
from verif.hindcast.series import Record, Runs, Series
from verif.kinds.forecast import Array

T = TypeVar("T")

FEWEST_ROWS = 5
NEVER = 12 * 10_000
Specs = Iterable[Spec] | Spec | None


@dataclass(frozen=True)
class Rules:
    """What every fold of a study shares. It holds no data."""

    predictors: Mapping[str, Predictor]
    statistic: Literal["mean", "sum"]
    categories: int
    fewest_years: int
    dry: float | None


@dataclass(frozen=True, eq=False)
class History:
    """Monthly records. ``fit`` gets them without the fold's years, ``predict`` up to the issue.

    Anomalies, EOFs and categories are always those of the training years, in both.
    """

    _records: Mapping[str, Record]
    _rules: Rules
    _basis: Basis
    targets: tuple[Target, ...]
    """The seasons and leads that the fold forecasts."""
    issued: int = NEVER
    """The first month without data: for ``predict``, the month of issue."""
    _hidden: tuple[int, ...] = ()
    """The years that an inner fold withholds, beyond those gone from the records."""
    _training: History | None = None
    _climatologies: dict[Season, Climatology] = field(default_factory=dict)

    @property
    def places(self) -> Places:
        """The predictand's places."""
        return self._records[PREDICTAND].places

    @property
    def categories(self) -> int:
        """The number of equally likely categories."""
        return self._rules.categories

    @property
    def statistic(self) -> Literal["mean", "sum"]:
        """How a season's value is made from its months."""
        return self._rules.statistic

    @property
    def predictors(self) -> tuple[str, ...]:
        """The names of the study's indices, fields and models: what is used unless told."""
        return tuple(name for name in self._records if name != PREDICTAND)

    @property
    def models(self) -> tuple[str, ...]:
        """Those that are a dynamical model's hindcast, and so have no lags or annual cycle."""
        return tuple(name for name, record in self._records.items() if isinstance(record, Runs))

    def year(self, target: Target) -> int:
        """In ``predict``, the year in which the season being forecast begins."""
        return (self.issued + target.lead) // 12

    def predictand(self, season: Season) -> xr.DataArray:
        """A season's values on ``year`` and the places, in the years that have any.

        If none has, as before a record's first season, this raises ``Missing``.
        """
        years, values = self.seasonal(season)
        if not years.size:
            raise Missing(f"{self._records[PREDICTAND].source} has no earlier {season}.")
        return self.places.label(values, "year").assign_coords(year=years)

    def seasonal(self, season: Season) -> tuple[Array, Array]:
        """The same as plain arrays: the years, and values (year, place)."""
        years = self._years()
        values = self.observed(season, years)
        present = ~np.isnan(values).all(1)
        return years[present], values[present]

    def observed(self, season: Season, years: Array | int) -> Array:
        """The predictand (..., place) in given years; NaN if any month is missing or withheld."""
        series = self._series(PREDICTAND)
        if series.span > 1:
            return self._at(series, season.months(years)[..., -1:])[..., 0, :]
        total = self._at(series, season.months(years)).sum(-2)
        return total if self.statistic == "sum" else total / season.length

    def climatology(self, season: Season) -> Climatology:
        """A season's training values, with the fold's category edges."""
        if self._training is not None:
            return self._training.climatology(season)
        if season not in self._climatologies:
            rules = self._rules
            self._climatologies[season] = Climatology(
                *self.seasonal(season), rules.categories, rules.fewest_years, rules.dry
            )
        return self._climatologies[season]

    def series(self, name: str = PREDICTAND) -> Series:
        """A monthly record in its own units, over the training years or up to the issue."""
        series = self._series(name)
        months = self._months()
        return replace(series, values=self._at(series, months), first=int(months[0]))

    def monthly(self, predictors: Specs, last: int | None = None) -> tuple[Array, Array]:
        """Consecutive months, or the ``last`` few, and the predictors (month, column) in each.

        A month's row is what a forecast issued in the next month would see. Gaps are NaN.
        """
        months = self._months() if last is None else np.arange(self.issued - last, self.issued)
        return months, self._columns(self.resolve(predictors), months + 1, None)

    def table(self, predictors: Specs, target: Target, gaps: bool = False) -> Table:
        """Predictors beside the predictand. ``None`` is all of the study's.

        Years that lack a predictor are left out, unless ``gaps`` are wanted.
        """
        if self._training is not None:
            return self._training.table(predictors, target, gaps)
        chosen = self.resolve(predictors)
        climate = self.climatology(target.season)
        x = self._columns(chosen, target.issued(climate.years), target)
        rows = np.full(len(x), True) if gaps else ~np.isnan(x).any(1)
        names = self.names(chosen, target)
        if rows.sum() < FEWEST_ROWS:
            sources = ", ".join(dict.fromkeys(self._records[p.series].source for p in chosen))
            raise Missing(
                f"At least {FEWEST_ROWS} training years need both the predictand and all of "
                f"{sources}, but {rows.sum()} have them for {target}."
            )
        signals = [self._signal(predictor, target) for predictor in chosen]
        eofs = tuple(dict.fromkeys(signal.eofs for signal in signals if signal.eofs))
        return Table(climate.years[rows], x[rows], climate.values[rows], names, eofs)

    def row(self, predictors: Specs, target: Target, gaps: bool = False) -> Array:
        """The table's columns for the forecast being made. A gap raises ``Missing``."""
        chosen = self.resolve(predictors)
        row = self._columns(chosen, np.array([self.issued]), target)[0]
        if not gaps and np.isnan(row).any():
            raise Missing(self._lack(chosen, target))
        return row

    def names(self, predictors: Specs, target: Target | None = None) -> tuple[str, ...]:
        """The names of the predictors' columns."""
        return tuple(
            name
            for predictor in self.resolve(predictors)
            for name in predictor.names(self._signal(predictor, target).names)
        )

    def resolve(self, predictors: Specs) -> list[Predictor]:
        """Predictors with the study's definitions filled in."""
        specs = self.predictors if predictors is None else predictors
        specs = [specs] if isinstance(specs, str | Predictor | Mapping) else specs
        return [self._resolved(spec) for spec in specs]

    def eofs(self, predictor: Spec) -> Eofs:
        """The EOFs of a field's monthly anomalies, computed once for the whole outer fold."""
        [field] = self.resolve([predictor])
        eofs = self._basis.signal(field).eofs or self._basis.signal(replace(field, pcs=1)).eofs
        assert eofs is not None
        return eofs

    def cycle(self, name: str = PREDICTAND) -> tuple[Array, Array]:
        """The mean and standard deviation (calendar month, place) behind a series' anomalies."""
        self._series(name)
        return self._basis.cycle(name)

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something once for the outer fold, its other forecasters and its inner folds."""
        return self._basis.shared(("shared", key), compute)

    def folds(self, count: int = 5, targets: Iterable[Target] | None = None) -> list[Fold]:
        """Inner folds: the training years in ``count`` blocks, each withheld in turn."""
        targets = self.targets if targets is None else tuple(targets)
        cases = [
            Case(int(year), target)
            for target in targets
            for year in self.climatology(target.season).years
        ]
        return [
            Fold(self._without(split.withheld, targets), split.cases, self)
            for split in Validation("k-fold", folds=count).splits(cases)
        ]

    def _resolved(self, spec: Spec) -> Predictor:
        def compute() -> Predictor:
            predictor = resolve(spec, self._rules.predictors)
            modelled = isinstance(self._records[predictor.series], Runs)
            return predictor.latest if modelled else predictor

        return compute() if isinstance(spec, Mapping) else self._basis.shared(spec, compute)

    def _without(self, years: Iterable[int], targets: tuple[Target, ...]) -> History:
        hidden = (*self._hidden, *years)
        return replace(self, targets=targets, _hidden=hidden, _climatologies={})

    def _years(self) -> Array:
        if self._training is None:
            return self._basis.years
        first = min(self._series(PREDICTAND).first // 12, *self._basis.years[:1])
        return np.arange(first, max(self.issued // 12, first) + 1)

    def _months(self) -> Array:
        years = self._years()
        last = min(12 * years[-1] + 12, self.issued)
        return np.arange(min(12 * years[0], last - 1), last)

    def _series(self, name: str) -> Series:
        found = {
            name: record for name, record in self._records.items() if isinstance(record, Series)
        }
        if name not in found:
            raise unknown("monthly series", name, found)
        return found[name]

    def _at(self, series: Series, months: Array) -> Array:
        values = series.at(months)
        unseen = self._unseen(months, self.issued)
        if series.span > 1:
            unseen |= self._unseen(months - series.span + 1, self.issued)
        values[unseen] = np.nan
        return values

    def _unseen(self, months: Array, end: int) -> Array:
        unseen = months >= end
        if self._hidden:
            unseen |= (months[..., None] // 12 == self._hidden).any(-1)
        return unseen

    def _signal(self, predictor: Predictor, target: Target | None) -> Signal:
        modelled = isinstance(self._records[predictor.series], Runs)
        return self._basis.signal(predictor, target if modelled else None)

    def _columns(self, chosen: list[Predictor], issued: Array, target: Target | None) -> Array:
        parts = [self._read(predictor, issued, target) for predictor in chosen]
        return np.concatenate([np.empty((len(issued), 0)), *parts], axis=1)

    def _read(self, predictor: Predictor, issued: Array, target: Target | None) -> Array:
        record, signal = self._records[predictor.series], self._signal(predictor, target)
        if isinstance(record, Runs):
            assert target is not None
            runs = record.keeping(lambda starts: ~self._unseen(starts, self.issued + 1))
            fields = [runs.forecast(target, year) for year in (issued + target.lead) // 12]
            return signal.of(np.reshape(fields, (len(issued), len(runs.places))), issued)
        months = predictor.window(issued)
        if self._records is self._basis.records:
            return predictor.columns(self._at(self._basis.monthly(predictor), months))
        return predictor.columns(signal.of(self._at(record, months), months))

    def _lack(self, chosen: list[Predictor], target: Target) -> str:
        """A sentence for each file that lacks something for this forecast."""
        lacks: dict[str, set[int]] = defaultdict(set)
        for predictor in chosen:
            record = self._records[predictor.series]
            if not np.isnan(self._read(predictor, np.array([self.issued]), target)).any():
                continue
            if isinstance(record, Runs):
                season = target.season.dates(self.year(target))
                lacks[f"{record.source} has no run for {season} by"].add(self.issued)
            else:
                months = np.unique(predictor.window(self.issued))
                absent = np.isnan(self._read(predictor.latest, months + 1, target)).any(1)
                lacks[f"{record.source} has no value for"].update(months[absent])
        return " ".join(
            f"{words} {' or '.join(map(month_name, sorted(absent)))}."
            for words, absent in lacks.items()
        )


@dataclass(frozen=True, eq=False)
class Fold:
    """A ``training`` history, and the (year, target) ``cases`` withheld from it, by issue."""

    training: History
    cases: tuple[Case, ...]
    _whole: History

    def known(self, year: int, target: Target) -> History:
        """What is known when a case's forecast is issued."""
        issued, whole = target.issued(year), self._whole
        records = whole._records
        if records is not self.training._records:
            records = {name: record.before(issued) for name, record in records.items()}
        return replace(
            self.training,
            _records=records,
            issued=min(issued, whole.issued),
            _hidden=whole._hidden,
            _training=self.training,
        )

    def observed(self, year: int, target: Target) -> Array:
        """What happened at each place."""
        return self._whole.observed(target.season, year)
