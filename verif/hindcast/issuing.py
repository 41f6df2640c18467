"""Making a month's outlooks, from all the data before it and none after."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from dataclasses import replace

import numpy as np
import xarray as xr

from verif.audit import Audit
from verif.errors import DataError
from verif.hindcast.cubes import Cube
from verif.hindcast.engine import DRESSED, Attempt, attempt
from verif.hindcast.folds import Case, Split
from verif.hindcast.history import Fold
from verif.hindcast.outlook import SKILL, Outlook
from verif.hindcast.prediction import Prediction
from verif.hindcast.result import Hindcast
from verif.hindcast.seasons import month_name
from verif.hindcast.study import Study
from verif.kinds.forecast import Array
from verif.pair.units import is_rain, water


def issue(
    study: Study, issued: str, workers: int | None = None
) -> tuple[list[Outlook], dict[str, str]]:
    """The outlooks due in a month, and why any forecaster has none."""
    cases = study.due(issued)
    month = cases[0].issued
    past = _before(study, month, cases)
    years = range(min(study.training_years.start, month // 12), month // 12 + 1)
    fold = past.fold(Split(cases, frozenset(), month), years)
    if any(fold.training.climatology(case.target.season).too_short.all() for case in cases):
        raise DataError(
            f"An outlook needs {study.rules.fewest_years} years of {study.predictand.source}, "
            f"from {years.start} on and before {month_name(month)}. Issue a later one."
        )
    made, failures = {}, dict(study.failures)
    for name, method in study.forecasters.items():
        done = attempt(method, fold)
        empty = any(np.isnan(one.values).all() for one in done.predictions.values())
        if done.failure or done.missing or empty:
            failures[name] = done.failure or " ".join(done.missing) or "Its forecast is all NaN."
        else:
            made[name] = done
    outlooks = [
        _outlook(past, fold, name, case, done) for name, done in made.items() for case in cases
    ]
    if outlooks and past.cases:
        past.forecasters = {name: study.forecasters[name] for name in made}
        hindcast = past.run(workers)
        for outlook in outlooks:
            _add_skill(outlook, hindcast)
    return outlooks, failures


def _before(study: Study, month: int, due: Iterable[Case]) -> Study:
    """The study of the targets that are due, as it could have been run in a month."""
    past, targets = copy(study), {case.target for case in due}
    past.records = {name: record.before(month) for name, record in study.records.items()}
    past.cases = [
        case
        for case in study.cases
        if case.target in targets and case.target.season.months(case.year)[-1] < month
    ]
    past.seasons = tuple(dict.fromkeys(case.target.season for case in due))
    return past


def _outlook(study: Study, fold: Fold, name: str, case: Case, done: Attempt) -> Outlook:
    prediction, audit = done.predictions[case], Audit(list(study.audit))
    climate, places = fold.training.climatology(case.target.season), fold.training.places
    if _is_amount(study):
        prediction = _not_negative(prediction, audit)
    cube = Cube(range(case.year, case.year + 1), (case.target.season,), (case.target.lead,), places)
    edges = {case: climate.edges}
    forecast = cube.forecast({case: prediction}, edges).with_parts(edges=cube.label(edges, "edge"))
    chances = prediction.probabilities(climate.edges)
    median = climate.quantiles(np.array([0.5])) + 0 * climate.edges[:, :1]
    likeliest = chances >= chances.max(1, keepdims=True) - 1e-9
    plain = {
        "probability": places.label(chances.T, "category"),
        "most_likely": places.label(np.where(likeliest.sum(1) == 1, chances.argmax(1) + 1, np.nan)),
        "above_median": places.label(_above(prediction, median)),
        "too_dry": places.label(climate.too_dry) == 1,
    }
    in_units = {
        "expected": places.label(prediction.mean),
        "threshold": places.label(climate.edges.T, "edge"),
        "median": places.label(median[:, 0]),
        "normal": places.label(climate.mean),
    }
    summary = xr.Dataset(
        {key: part.drop_attrs(deep=False) for key, part in plain.items()} | in_units
    )
    if done.dressed:
        audit.converted(DRESSED.format(name))
    for words, masked in {
        "places too dry in this season": climate.too_dry,
        f"places with under {climate.fewest_years} years": climate.too_short,
    }.items():
        audit.dropped(masked.sum(), words, places.names(masked))
    base_years = int(climate.years[0]), int(climate.years[-1])
    return Outlook(study, name, case, forecast.map(_by_start), summary, base_years, audit=audit)


def _is_amount(study: Study) -> bool:
    """Whether the predictand is rain or another total, and not its anomaly."""
    labels, past = study.predictand.places.kept, study.predictand.values
    adds = study.rules.statistic == "sum" or is_rain(labels) or water(labels.attrs.get("units"))
    # Packing leaves some records a trace below zero.
    return bool(adds) and np.nanmin(past) > -1e-3 * np.nanmax(past)


def _not_negative(prediction: Prediction, audit: Audit) -> Prediction:
    """Zero in place of less. Edges lie above zero, so the chances stay those of the hindcast."""
    if prediction.kind in ("ensemble", "quantiles"):
        negative = (prediction.values < 0).any(1)
        prediction = replace(prediction, values=prediction.values.clip(0))
    elif (negative := prediction.mean < 0).any():
        prediction = replace(prediction, expected=prediction.mean.clip(0))
    if negative.any():
        audit.converted(f"negative amounts to zero, at {negative.sum():,} of the places")
    return prediction


def _by_start(part: xr.DataArray) -> xr.DataArray:
    """On ``start`` and ``lead``, along which a folder of outlooks joins into one archive."""
    one = part.isel(year=0, season=0, lead=0).drop_vars(["year", "season"])
    dates = {key: (("start", "lead"), one[key].to_numpy()[None, None]) for key in ("time", "end")}
    return one.expand_dims(["start", "lead"]).assign_coords(dates)


def _above(prediction: Prediction, median: Array) -> Array:
    """The chance of exceeding the median (place, 1).

    Categories that have no edge there are interpolated as normal scores.
    """
    from scipy.special import ndtr, ndtri

    if prediction.kind != "categories":
        return prediction.probabilities(median)[:, 1]
    count = prediction.values.shape[1]
    below = prediction.values.cumsum(1)[:, [count // 2 - 1, (count - 1) // 2]] + 0 * median
    middle = ndtr(ndtri(below.clip(1e-3, 1 - 1e-3)).mean(1))
    return 1 - middle.clip(below[:, 0], below[:, 1])


def _add_skill(outlook: Outlook, hindcast: Hindcast) -> None:
    name, target = outlook.name, outlook.case.target
    if name not in hindcast.forecasts:
        outlook.audit.assumed(f"no hindcast skill: {hindcast.failures[name]}")
        return
    season: dict[str, list] = {"season": [str(target.season)]}
    own = copy(hindcast)
    own.forecasts = {
        name: hindcast.forecasts[name].map(lambda a: a.sel(season | {"lead": [target.lead]}))
    }
    own.observed = hindcast.observed.sel(season)
    outlook.skill = own.verify(by=(), scores=list(SKILL))
    normal = outlook.summary["normal"]
    maps = outlook.skill.regroup(list(normal.dims)).scores
    for score in SKILL:
        values = maps[score].isel(forecaster=0, drop=True, missing_dims="ignore")
        outlook.summary[f"hindcast_{score}"] = values.reset_coords(drop=True).reindex_like(normal)
