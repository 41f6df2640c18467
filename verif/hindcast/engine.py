"""Fits and forecasts in each outer fold, and puts the folds together."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import xarray as xr

from verif.audit import Audit
from verif.hindcast import causes, contract
from verif.hindcast.contract import Forecaster
from verif.hindcast.cubes import Cube
from verif.hindcast.findings import Notes
from verif.hindcast.folds import Case, Split
from verif.hindcast.history import Fold
from verif.hindcast.inner import Dressed
from verif.hindcast.parallel import each
from verif.hindcast.prediction import Prediction
from verif.hindcast.predictors import Missing
from verif.hindcast.result import Hindcast
from verif.hindcast.study import Study
from verif.kinds.forecast import Array

DRESSED = "the point forecasts of {} to probabilities, by their errors in inner folds"


@dataclass
class Attempt:
    """What one forecaster did in one fold."""

    predictions: dict[Case, Prediction] = field(default_factory=dict)
    notes: Notes = field(default_factory=Notes)
    missing: Counter[str] = field(default_factory=Counter)
    """How many forecasts were not made, by what they lacked."""
    failure: str | None = None
    dressed: bool = False
    """Whether it gave point forecasts, which were then given probabilities."""


@dataclass
class Outcome:
    """What happened in one fold."""

    edges: dict[Case, Array]
    too_short: Array
    """(place): whether it has too few training years in any of the fold's seasons."""
    too_dry: Array
    attempts: dict[str, Attempt]


def run(study: Study, workers: int | None = None) -> Hindcast:
    """Run every fold. A forecaster that fails is set aside, and the others go on."""
    outcomes = each(run_fold, study, study.splits(), workers)
    edges = {case: value for outcome in outcomes for case, value in outcome.edges.items()}
    spans = (study.years, study.training_years)
    years = range(min(span.start for span in spans), max(span.stop for span in spans))
    cube = Cube(years, study.seasons, study.leads, study.predictand.places)
    hindcast = Hindcast(
        study,
        forecasts={},
        observed=_observed(study, cube),
        edges=cube.label(edges, "edge"),
        failures=dict(study.failures),
        audit=Audit(list(study.audit)),
    )
    too_short = np.logical_or.reduce([outcome.too_short for outcome in outcomes])
    too_dry = np.logical_or.reduce([outcome.too_dry for outcome in outcomes])
    hindcast.audit.extend(causes.masked(study, too_short, too_dry))
    hindcast.audit.extend(causes.only_trained_on(study, years))
    lacking = {}
    for name in study.forecasters:
        attempts = [outcome.attempts.pop(name) for outcome in outcomes]
        missing = sum((attempt.missing for attempt in attempts), Counter[str]())
        made = {case: one for attempt in attempts for case, one in attempt.predictions.items()}
        failure = next((attempt.failure for attempt in attempts if attempt.failure), None)
        if failure or all(np.isnan(one.values).all() for one in made.values()):
            hindcast.failures[name] = failure or next(iter(missing), _nothing(study, bool(made)))
            continue
        hindcast.forecasts[name] = cube.forecast(made, edges).with_parts(edges=hindcast.edges)
        hindcast.notes[name] = [attempt.notes for attempt in attempts]
        lacking[name] = missing
        if any(attempt.dressed for attempt in attempts):
            hindcast.audit.converted(DRESSED.format(name))
    hindcast.audit.extend(causes.lacking(lacking))
    return hindcast


def run_fold(study: Study, split: Split) -> Outcome:
    """Try each forecaster on the cases of one fold."""
    fold = study.fold(split)
    climates = {case: fold.training.climatology(case.target.season) for case in fold.cases}
    return Outcome(
        {case: climate.edges for case, climate in climates.items()},
        np.any([climate.too_short for climate in climates.values()], axis=0),
        np.any([climate.too_dry for climate in climates.values()], axis=0),
        {name: attempt(method, fold) for name, method in study.forecasters.items()},
    )


def attempt(method: Forecaster, fold: Fold) -> Attempt:
    """Fit a forecaster, and make each of a fold's forecasts that has enough training years.

    One that gives points is dressed, or else it would be certain of one category.
    """
    done = _attempt(method, fold)
    if any(prediction.kind == "point" for prediction in done.predictions.values()):
        return replace(_attempt(Dressed(method), fold), dressed=True)
    return done


def _attempt(method: Forecaster, fold: Fold) -> Attempt:
    short = {case: fold.training.climatology(case.target.season).too_short for case in fold.cases}
    cases = [case for case in fold.cases if not short[case].all()]
    done = Attempt()
    if not cases:
        return done
    try:
        fitted = contract.fit(method, fold.training, dict.fromkeys(case.target for case in cases))
        done.notes = Notes.of(fitted.explain())
        for case in cases:
            try:
                prediction = fitted.predict(fold.known(*case), case.target)
                done.predictions[case] = prediction.without(short[case])
            except Missing as lack:
                done.missing[str(lack)] += 1
    except Missing as lack:
        done.missing[str(lack)] += len(cases)
    except Exception as error:
        return Attempt(failure=contract.describe(error))
    return done


def _observed(study: Study, cube: Cube) -> xr.DataArray:
    """On (year, season, places...), since they are the same at every lead."""
    whole = study.fold()
    targets = [target for target in study.targets if target.lead == study.leads[0]]
    cases = [Case(year, target) for year in cube.years for target in targets]
    observed = cube.label({case: whole.observed(*case) for case in cases})
    return observed.isel(lead=0).drop_vars(["lead", "start"])


def _nothing(study: Study, tried: bool) -> str:
    if tried:
        return "All of its forecasts are NaN."
    return (
        f"No fold has the {study.rules.fewest_years} training years that a place needs. "
        "Use more years, or lower fewest_years."
    )
