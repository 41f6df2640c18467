"""All that the report asks of the data, in as few passes as it can."""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr

from verif.kinds import Categories, Edges, Ensemble, Point, Probability
from verif.totals.clock import Clock
from verif.verification import Request
from verif.verification.options import names

if TYPE_CHECKING:
    from verif.api import Result

SKILLS = ["crpss", "rpss", "leps_skill", "msss", "bss"]
LOSSES = ["crps", "wis", "mae", "rps", "brier"]
CARD = [*SKILLS, *LOSSES, "acc", "bias", "rmse", "spread_error", "coverage_90"]
BRIER = ["brier_resolution", "brier_reliability", "brier_uncertainty"]
CORP = ["corp_discrimination", "corp_miscalibration", "brier_uncertainty"]
FEW_CASES, MOST_OWN_GROUPS = 50_000, 60
DIAGRAMS = ["rounded_reliability", "roc", "rank_histogram", "pit", "coverage", "spread_skill"]
QUANTILES = (0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99)
MOST_MAP_VALUES = 500_000
"""Places times leads, seasons and forecasters. Past this, maps pool the seasons or the leads."""


def usual_scores(result: Result) -> list[str]:
    """The scores that these forecasts get unasked. They show which local twins are needed."""
    if own_scores(result):
        result = result.more(_ask(result, _leads(_cases(result)), None))[0]
    return list(result.declarations)


def own_scores(result: Result) -> list[Any]:
    """Those that the user asked for by name."""
    return list(names(result.settings.get("scores")))


def has_own_events(result: Result) -> bool:
    """Whether the user named any."""
    return bool(result.settings.get("events") or result.settings.get("event"))


def on_own_cases(result: Result) -> Result:
    """The same verification, with each rival on all the cases that it has."""
    return result.more(Request(result.by, own_scores(result) or None), cases="own")[0]


def local(score: str, usual: Collection[str]) -> str:
    """A score's local twin, if differing base rates or estimated edges flatter it."""
    return f"local_{score}" if any(name.startswith("local_") for name in usual) else score


def gather(result: Result, usual: Collection[str]) -> dict[str, Result]:
    """The scores and diagrams under each grouping that the cases allow, by its name."""
    requests = _requests(result, usual)
    if len(result.forecasters) > 1:
        requests["contest"] = _ask(result, [], [*SKILLS, *LOSSES], comparisons=True)
    apart = requests.pop("contest", None) if result.settings.get("cases") == "own" else None
    views = dict(zip(requests, result.more(*requests.values()), strict=True))
    if apart:  # Rivals can be ranked only on the cases that they share.
        views["contest"] = result.more(apart, cases="common")[0]
    if events := _thresholds(result):
        # Where normals differ, so does the base rate of any fixed threshold.
        differ = "acc" in usual and "q" not in events[0]
        scores = [f"local_{score}" if differ else local(score, usual) for score in ("ets", "tss")]
        request = _ask(result, _leads(_cases(result)), [*scores, "frequency_bias"])
        views["thresholds"] = result.more(request, events=events)[0]
    return views


def _ask(
    result: Result,
    by: Sequence[Hashable],
    scores: Sequence[Any] | None,
    diagrams: Sequence[str] = (),
    comparisons: bool = False,
) -> Request:
    once = scores and list({getattr(score, "name", score): score for score in scores}.values())
    keys = (*result.pairs.quantities, *by)
    return Request(keys, once, diagrams, comparisons=comparisons, lenient=True)


def _requests(result: Result, usual: Collection[str]) -> dict[str, Request]:
    cases = _cases(result)
    lead, season = _leads(cases), _seasons(cases)
    card, diagnosis = _card(result, usual), _diagnosis(result)
    diagrams = [local("value", usual), *DIAGRAMS * (not _all_points(result))]
    diagrams += ["middle_rounded_reliability", "middle_roc"] * len(_middle(result))
    checks = ["trend_msss", "msss_over_trend"] * (_clock(cases) is not None)
    checks += ["fair_crpss"] * any(isinstance(f, Ensemble) for f in result.pairs.forecasts.values())
    checks += ["probability_bias", "reliability_slope"] * (not _all_points(result))
    # By lead comes first, since it settles that a sample climatology is each lead's own.
    asked = {"lead": _ask(result, lead, card + diagnosis, diagrams)} if lead else {}
    asked["pooled"] = _ask(result, [], [*usual, *card, *checks, *diagnosis * (not lead)], diagrams)
    if season:
        asked["season"] = _ask(result, season, card)
    if season and lead:
        asked["lead and season"] = _ask(result, [*lead, *season], SKILLS)
    if time := _times(cases):
        asked["time"] = _ask(result, time, [*SKILLS, *LOSSES])
    own = [key for key in result.by if key not in (*result.pairs.quantities, "lead", "season")]
    if len(own) == 1 and result.n.sizes.get(own[0], 1) <= MOST_OWN_GROUPS:
        asked["own"] = _ask(result, own, card)
    for name, by in _map_groupings(result, cases, lead, season).items():
        asked[name] = _ask(result, by, _map_scores(result, seasonal=name != "maps"))
    return asked


def _card(result: Result, usual: Collection[str]) -> list[Any]:
    if _all_points(result):
        return [*CARD, local("ets", usual), local("tss", usual), *own_scores(result)]
    area = local("roc_area", usual)
    fair = ["fair_rpss", "fair_bss"] * (not _has_stored_edges(result))
    return [*CARD, *fair, area, *_middle(result) * (area == "roc_area"), *own_scores(result)]


def _diagnosis(result: Result) -> list[str]:
    if _all_points(result):
        return []
    first = next(iter(result.pairs.forecasts.values()))
    few = math.prod(first.values.sizes[dim] for dim in first.case_dims) <= FEW_CASES
    return ["spread", "outlier_excess", "reliability_slope", *BRIER, *CORP * few]


def _middle(result: Result) -> list[str]:
    terciles = result.categories == Edges.equally_likely(3) and not has_own_events(result)
    return ["middle_roc_area"] * (terciles and not _all_points(result))


def _all_points(result: Result) -> bool:
    return all(isinstance(forecast, Point) for forecast in result.pairs.forecasts.values())


def _cases(result: Result) -> xr.DataArray:
    """An array with the cases' coordinates."""
    return next(iter(result.pairs.forecasts.values())).values


def _map_scores(result: Result, seasonal: bool) -> list[Any]:
    # At one place, only a fixed threshold's base rate changes with the seasons.
    fixed = not all(event.level.quantile for event in result.events)
    scores = [*SKILLS, f"{'local_' * fixed}roc_area", *_middle(result), "acc"]
    scores = ["msss", "bss", "acc"] if _all_points(result) else scores
    return scores if seasonal else [*scores, "bias", "rmse", "normalised_distance", *LOSSES]


def _map_groupings(
    result: Result, cases: xr.DataArray, lead: list[str], season: list[str]
) -> Mapping[str, list[Hashable]]:
    places = [key for key in result.places if key not in result.pairs.quantities]
    if {"lat", "lon"} <= set(cases.coords):
        located = {"station", "lat", "lon", *cases["lat"].dims, *cases["lon"].dims}
        places = [key for key in places if key in located]
    if not places:
        return {}
    size = len(result.forecasters) * math.prod(_count(cases, key) for key in places)
    if lead and size * _count(cases, "lead") <= MOST_MAP_VALUES:
        places, size = [*lead, *places], size * _count(cases, "lead")
    years = _clock(cases)
    long = years is not None and np.unique(years.year).size >= 8
    if season and long and size * cases.sizes.get("season", 4) <= MOST_MAP_VALUES:
        return {"maps": places, "seasonal maps": [*season, *places]}
    return {"maps": places}


def _has_stored_edges(result: Result) -> bool:
    """Whether every event is a category that was issued as equally likely everywhere."""
    stored = any(forecast.edges is not None for forecast in result.pairs.forecasts.values())
    return stored and not has_own_events(result)


def _count(cases: xr.DataArray, name: Hashable) -> int:
    return cases.sizes.get(name) or len(set(cases[name].values.flat))


def _leads(cases: xr.DataArray) -> list[str]:
    return ["lead"] * ("lead" in (*cases.dims, *cases.coords) and _count(cases, "lead") > 1)


def _clock(cases: xr.DataArray) -> Clock | None:
    """Of the valid times, if they are dates."""
    if "time" not in cases.coords:
        return None
    clock = Clock.of(cases["time"].values.ravel())
    return None if clock is None else clock[clock.year != 0]


def _seasons(cases: xr.DataArray) -> list[str]:
    if "season" in cases.coords:
        return ["season"] * (_count(cases, "season") > 1)
    clock = _clock(cases)
    return ["season"] * (clock is not None and np.unique(clock.month % 12 // 3).size > 2)


def _times(cases: xr.DataArray) -> list[str]:
    """The coarsest unit of time of which there are enough to draw."""
    if (clock := _clock(cases)) is None:
        return []
    if np.unique(clock.year).size >= 5:
        return ["year"]
    if np.unique(clock.year * 12 + clock.month).size >= 6:
        return ["year", "month"]
    name = "start" if "start" in cases.coords else "time"
    return [name] * (4 <= _count(cases, name) <= 400)


def _thresholds(result: Result) -> list[str]:
    """Round values across the observations' range; or quantiles, where no value suits all."""
    forecasts, observed = result.pairs.forecasts.values(), result.pairs.observed
    if all(isinstance(f, Probability | Categories) and "mean" not in f.parts for f in forecasts):
        return []
    if (
        any(forecast.edges is not None for forecast in forecasts)
        or result.pairs.quantities
        or result.settings.get("anomalies")
    ):
        return [f">q{level}" for level in QUANTILES[:5]]
    step = math.ceil((observed.size / 50_000) ** (1 / max(observed.ndim, 1))) | 1
    sample = np.asarray(observed.variable[(slice(None, None, step),) * observed.ndim], float)
    sample = sample[np.isfinite(sample)]
    if np.unique(sample).size < 5:
        return []
    levels = np.quantile(sample, [q for q in QUANTILES if (1 - q) * sample.size >= 4 or q < 0.8])
    gaps = np.abs(np.gradient(levels))
    rounded = {
        round(v, -math.floor(math.log10(g))) if g else v for v, g in zip(levels, gaps, strict=True)
    }
    return [f">{level + 0.0:.10g}" for level in sorted(rounded)] * (len(rounded) > 2)
