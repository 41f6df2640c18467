"""A study: what is forecast, from what, by which methods, and how that is validated."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import xarray as xr

from verif import registry
from verif.audit import Audit
from verif.errors import DataError, OptionError, unknown
from verif.hindcast.basis import Basis
from verif.hindcast.contract import Forecaster, forecaster, problems
from verif.hindcast.folds import Case, Split, Validation
from verif.hindcast.history import NEVER, Fold, History, Rules
from verif.hindcast.places import Box, Places
from verif.hindcast.predictors import PREDICTAND, Predictor, Spec, resolve
from verif.hindcast.seasons import MONTHS, Season, Target, month_name, parse_month
from verif.hindcast.series import Record, Series, as_record
from verif.hindcast.settings import conform, within
from verif.kinds import Edges
from verif.output import printable

if TYPE_CHECKING:
    from verif.hindcast.outlook import Outlook
    from verif.hindcast.result import Hindcast

LONGEST_LEAD = 120
MOST_CASES = 100_000_000


class Study:
    """Monthly records, and the forecasts to make from them. ``Study.read`` takes a TOML file.

    ``predictors`` maps names to DataArrays on ``time``, or to ``Predictor``s made from earlier
    ones. ``years`` are those in which the seasons begin; ``issued`` gives years of issue instead.
    """

    def __init__(
        self,
        predictand: xr.DataArray | Record,
        predictors: Mapping[str, xr.DataArray | Record | Spec] | None = None,
        forecasters: Mapping[str, Forecaster | str] | Iterable[str] = ("climatology",),
        *,
        years: tuple[int, int] | None = None,
        issued: tuple[int, int] | None = None,
        seasons: str | Iterable[str | Season] = "all",
        months: int = 3,
        leads: int | Iterable[int] = 0,
        statistic: Literal["mean", "sum"] = "mean",
        categories: str | int = "terciles",
        validation: Validation | None = None,
        fewest_years: int = 10,
        dry: float | None = None,
        boxes: Mapping[str, Box | Mapping[str, Any]] | None = None,
        pcs: int = 0,
        scores: Iterable[str] | None = None,
        title: str = "Hindcast",
    ) -> None:
        self.title, self.audit, self.inputs = title, Audit(), dict[str, Any]()
        self.records = {PREDICTAND: _named_by_season(as_record(predictand, PREDICTAND), statistic)}
        if not isinstance(self.records[PREDICTAND], Series):
            raise DataError("The predictand must be observed month by month, not a forecast.")
        self.rules = Rules(
            self._define(predictors or {}),
            conform("statistic", statistic, Literal["mean", "sum"]),
            _count(categories),
            max(fewest_years, 2),
            dry,
        )
        names = forecasters if isinstance(forecasters, Mapping) else {n: n for n in forecasters}
        self.forecasters = {name: forecaster(method) for name, method in names.items()}
        if len({name.casefold() for name in names}) < len(names):
            raise OptionError(
                "Forecasters name files, so their names must differ in more than case."
            )
        self.failures: dict[str, str] = {}
        """Why a forecaster that the study names could not be made."""
        self.seasons, self.leads = _seasons(seasons, months), _leads(leads)
        if (span := self.predictand.span) > 1 and {s.length for s in self.seasons} != {span}:
            raise OptionError(
                f"Each value of {self.predictand.source} covers {span} months, so the seasons "
                "must be as long."
            )
        self.validation = validation or Validation()
        self.boxes = {name: Box.parse(box) for name, box in (boxes or {}).items()}
        for box in self.boxes.values():
            self.predictand.places.inside(box)
        self.pcs, self.scores = max(pcs, 0), None if scores is None else tuple(scores)
        for score in self.scores or ():
            registry.get("scores", score)
        self.cases = self._cases(years, issued)
        if (count := len(self.cases) * len(self.predictand.places)) > MOST_CASES:
            raise OptionError(
                f"A study can hold {MOST_CASES:,} cases in memory, but this one has {count:,}. "
                "Use a region, or fewer seasons or leads."
            )

    @staticmethod
    def read(
        path: str | Path, data: str | Path | None = None, only: Iterable[str] | None = None
    ) -> Study:
        """The study in a TOML file, whose paths are relative to it or to ``data``."""
        from verif.hindcast.studyfile import read_study

        return read_study(Path(path), None if data is None else Path(data), only)

    def run(self, workers: int | None = None) -> Hindcast:
        """Make every forecast. Folds run on an active dask ``Client``, or else on all cores."""
        from verif.hindcast.engine import run

        return run(self, workers)

    def outlook(self, issued: str, workers: int | None = None) -> list[Outlook]:
        """Each forecaster's outlooks for a month of issue, ``YYYY-MM``, from the data before it."""
        from verif.hindcast.issuing import issue

        outlooks, failures = issue(self, issued, workers)
        if failures:
            raise DataError("\n".join(problems(failures)))
        return outlooks

    @property
    def predictand(self) -> Series:
        """The monthly record that is forecast."""
        return self.records[PREDICTAND]  # type: ignore[return-value]

    @property
    def targets(self) -> tuple[Target, ...]:
        """Every season at every lead."""
        return tuple(Target(season, lead) for season in self.seasons for lead in self.leads)

    @property
    def years(self) -> range:
        """The years in which the seasons that are forecast begin."""
        years = [case.year for case in self.cases]
        return range(min(years), max(years) + 1)

    @property
    def training_years(self) -> range:
        """The years that a fold trains on, unless it withholds them."""
        earliest, latest = (int(year) for year in self.predictand.months[[0, -1]] // 12)
        past, years = self.validation.method == "past", self.years
        first, last = self.validation.train or (earliest if past else years[0], years[-1])
        return range(min(max(first, earliest), latest), max(min(last, latest), earliest) + 1)

    def describe(self) -> str:
        """The title, years, seasons and validation, and what each lead means."""
        season, years = self.seasons[0], self.years
        seasons = (
            "all twelve seasons" if len(self.seasons) == 12 else ", ".join(map(str, self.seasons))
        )
        lines = [printable(self.title), f"{years[0]}-{years[-1]}, {seasons}; {self.validation}"]
        lines += [f"Lead {n}: for {season}, {Target(season, n).timing}" for n in self.leads]
        return "\n".join(textwrap.fill(line, 80) for line in lines)

    def due(self, issued: str) -> tuple[Case, ...]:
        """The forecasts that are issued in a month, ``YYYY-MM``."""
        month = parse_month(issued)
        due = [target for target in self.targets if (target.issued(0) - month) % 12 == 0]
        if not due:
            months = [MONTHS[m] for m in sorted({t.issued(0) % 12 for t in self.targets})]
            raise OptionError(
                f"The study's seasons and leads are issued in {', '.join(months)}, not in "
                f"{MONTHS[month % 12]}. Change the month, or add a season or a lead."
            )
        return tuple(Case((month + target.lead) // 12, target) for target in due)

    def splits(self) -> list[Split]:
        """What each outer fold forecasts and withholds."""
        return self.validation.splits(self.cases)

    def fold(self, split: Split | int | None = None, years: range | None = None) -> Fold:
        """An outer fold; for a year, the one that first forecasts it; else all training years."""
        if isinstance(split, int):
            split = next(s for s in self.splits() if any(c.year == split for c in s.cases))
        split = split or Split((), frozenset())
        span = years or self.training_years
        # The last training season may run into the next year.
        until = min(split.until or NEVER, 12 * span.stop + 11)
        withheld = sorted(split.withheld)
        records = {
            name: record.before(until).keeping(lambda m: ~np.isin(m // 12, withheld))
            for name, record in self.records.items()
        }
        basis = Basis(records, np.arange(span.start, min(span.stop, (until - 1) // 12 + 1)))
        targets = tuple(dict.fromkeys(case.target for case in split.cases)) or self.targets
        training = History(records, self.rules, basis, targets, until)
        return Fold(training, split.cases, History(self.records, self.rules, basis, targets))

    def _define(self, given: Mapping[str, Any]) -> dict[str, Predictor]:
        if PREDICTAND in given:
            raise OptionError(f"{PREDICTAND!r} is the name of what is forecast. Choose another.")
        defined = {PREDICTAND: Predictor(PREDICTAND, name=PREDICTAND)}
        for name, spec in given.items():
            with within(f"The predictor {name!r}"):
                if not isinstance(spec, str | Predictor | Mapping):
                    spec = {"data": spec}
                if isinstance(spec, Mapping) and "data" in spec:
                    self.records[name], defined[name] = (
                        as_record(spec["data"], name),
                        Predictor(name),
                    )
                    spec = {key: spec[key] for key in spec if key != "data"} | {"series": name}
                defined[name] = replace(resolve(spec, defined), name=name)
        return defined

    def _cases(self, years: tuple[int, int] | None, issued: tuple[int, int] | None) -> list[Case]:
        if years and issued:
            raise OptionError("Give either years or issued, not both.")
        months = self.predictand.months[~np.isnan(self.predictand.values).all(1)]
        recorded = int(months[0] // 12), int(months[-1] // 12)
        first, last = years or issued or self.validation.usual_years(*recorded)
        cases = [
            Case(year, target)
            for year in range(max(first, recorded[0]), min(last + 11, recorded[1]) + 1)
            for target in self.targets
            if first <= (target.issued(year) // 12 if issued else year) <= last
            and target.season.months(year)[-1] <= months[-1]
        ]
        if not cases:
            raise DataError(
                f"The study is of {first}-{last}, but {self.predictand.source} runs from "
                f"{month_name(months[0])} to {month_name(months[-1])}. Change the years."
            )
        if first < recorded[0] or last > recorded[1]:
            self.audit.assumed(
                "the years {}-{} at most, which the predictand covers".format(*recorded)
            )
        return cases


def _named_by_season(record: Record, statistic: str) -> Record:
    """The predictand with the labels of its seasons: a total is not per month."""
    labels = {key: str(value) for key, value in record.places.kept.attrs.items()}
    if "long_name" in labels:
        labels["long_name"] = re.sub(r"(?i)\b(monthly|daily)\b", "seasonal", labels["long_name"])
    if "units" in labels and statistic == "sum":
        labels["units"] = re.sub(r"\s*(/\s*mon(th)?| month\^?-1)$", "", labels["units"])
    return replace(record, places=Places(record.places.kept.assign_attrs(labels)))


def _count(categories: str | int) -> int:
    edges = Edges.parse(categories)
    if not edges.climatological:
        raise unknown("kind of category for a study", str(categories), ["terciles", "quintiles"])
    return edges.count


def _seasons(given: str | Iterable[str | Season], months: int) -> tuple[Season, ...]:
    if given in ("all", ("all",)):
        return tuple(Season(first, months) for first in range(1, 13))
    seasons = tuple(dict.fromkeys(map(Season.parse, [given] if isinstance(given, str) else given)))
    if not seasons:
        raise OptionError("A study needs at least one season, or seasons = 'all'.")
    return seasons


def _leads(given: int | Iterable[int]) -> tuple[int, ...]:
    leads = tuple(sorted(set(given))) if isinstance(given, Iterable) else (given,)
    if not leads or leads[0] < 0 or leads[-1] > LONGEST_LEAD:
        raise OptionError(f"Leads are whole months from 0 to {LONGEST_LEAD}, not {list(leads)}.")
    return leads
