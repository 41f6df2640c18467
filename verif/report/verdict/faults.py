"""How large the errors are, and whether the forecasts are biased or too sure of themselves."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from verif.kinds import Categories, Point, Probability, Quantiles
from verif.report.prose import Finding, amount, at_lead, called, for_event, lead_words, of_each
from verif.report.survey import Survey

SMALL_BIAS = 0.1
"""As a share of the RMSE. Removing a smaller bias would gain under 1% of the squared error."""
SMALL_CHANCE = 0.02
LARGE_BIAS, FEW_GROUPS = 0.3, 0.1
"""Among many leads, seasons and places, a smaller bias or a smaller share of them may be chance."""
TOLERANCE = {"spread_error": 0.1, "reliability_slope": 0.1, "coverage_90": 0.05}
"""How far each may be from its ideal, as a share of that, and still be called right."""
GROUPS = {"lead": "at some leads", "season": "in some seasons", "maps": "at some places"}


def accuracy(survey: Survey) -> Iterator[str]:
    """The size of the best forecaster's errors, in the data's units."""
    name = next(iter(survey.ranking), "")
    found = survey.of(name, survey.by_lead, "mae") if name else None
    if found is None or isinstance(forecast := survey.result.pairs.forecasts[name], Categories):
        return
    centre = "median" if isinstance(forecast, Quantiles) else "mean"
    start = f"{called(survey, name)} is out by"
    if not isinstance(forecast, Point):
        start = f"the {centre} of {start}"
    if "lead" not in found.dims:
        yield f"{start} {amount(float(found['value']), found.units)} on average."
        return
    errors = found["value"].dropna("lead")
    first, last = (amount(float(error), found.units) for error in errors[[0, -1]])
    later = f", and by {last} at {lead_words(errors['lead'][-1])}" * (errors.size > 1)
    yield f"On average, {start} {first} {at_lead(errors['lead'][0])}{later}."


def bias(survey: Survey) -> Iterator[str]:
    """Whether the values run too high or low, or the probabilities do."""
    if survey.result.settings.get("anomalies"):
        return iter(["Each side's own mean was removed, so bias is not judged."])
    return of_each(survey, {name: _bias(survey, name) for name in survey.ranking})


def confidence(survey: Survey) -> Iterator[str]:
    """Whether the forecasts claim more certainty than they have, or less."""
    return of_each(survey, {name: _confidence(survey, name) for name in survey.ranking})


def _bias(survey: Survey, name: str) -> Finding | None:
    found, rmse = (survey.of(name, "pooled", score) for score in ("bias", "rmse"))
    if found is not None and rmse is not None:
        size = abs(float(found["value"]))
        small = size <= SMALL_BIAS * float(rmse["value"])
        said, numbers = "is biased", f"by {amount(size, found.units)} on average"
    elif (found := _worst(survey.of(name, "pooled", "probability_bias"))) is not None:
        size = abs(float(found["value"]))
        small = size < SMALL_CHANCE
        said = "gives probabilities that are too"
        numbers = f"by {100 * size:.0f} points on average{for_event(found)}"
    else:
        return None
    if np.isnan(found["low"]):
        return None
    if (mark := int(found["significance"])) and not small:
        return f"{said} {'high' if mark > 0 else 'low'}", numbers
    hidden = next(filter(None, (_bias_within(survey, name, view) for view in GROUPS)), None)
    return hidden or ("shows only a slight bias" if mark else "shows no significant bias", "")


def _bias_within(survey: Survey, name: str, view: str) -> Finding | None:
    """Biases of opposite signs, by day and night or on coasts and hills, cancel in the mean."""
    found, rmse = (survey.of(name, view, score) for score in ("bias", "rmse"))
    if found is None or rmse is None:
        return None
    sizes = abs(found["value"])
    biased = (found["significance"] != 0) & (sizes > LARGE_BIAS * rmse["value"])
    if biased.sum() < FEW_GROUPS * sizes.count():
        return None
    most = amount(float(sizes.where(biased).max()), found.units)
    leads = ["lead"] * (view == "maps" and "lead" in found.dims)
    count, total = (int(each.any(leads).sum()) for each in (biased, sizes.notnull()))
    return f"is biased {GROUPS[view]}", f"{count:,} of {total:,}, by up to {most}"


def _confidence(survey: Survey, name: str) -> Finding | None:
    """Too little spread at first and too much later would cancel, so the leads are tried too."""
    chances = isinstance(survey.result.pairs.forecasts[name], Categories | Probability)
    scores = ["reliability_slope"] if chances else ["spread_error", "coverage_90"]
    score = next((s for s in scores if survey.of(name, "pooled", s) is not None), "")
    pooled, by_lead = (_worst(survey.of(name, view, score)) for view in ("pooled", "lead"))
    # Where the event never happens there is no skill score, and the slope is 0 for any forecast.
    if pooled is None or np.isnan(pooled["low"]) or (chances and not survey.skill):
        return None
    for view, found in (("pooled", pooled), ("lead", by_lead)):
        if found is not None and _is_off(found):
            where = f" {GROUPS[view]}" if view == "lead" else ""
            fault = f"is {'over' if found['significance'] < 0 else 'under'}confident{where}"
            if _is_only_bias(survey, name, view, found):
                fault = f"misses by more than the spread allows{where}, but only through bias"
            return fault, _ratio(found)
    if pooled["significance"]:
        return "is about as confident as is warranted", _ratio(pooled)
    return "shows no significant over- or underconfidence", ""


def _is_off(found: xr.Dataset) -> bool:
    gap = abs(float(found["value"]) / found.null - 1)
    return bool(found["significance"]) and gap >= TOLERANCE[found.score]


def _is_only_bias(survey: Survey, name: str, view: str, found: xr.Dataset) -> bool:
    """Whether too small a spread would match the error, once the bias is taken from that."""
    bias, rmse = (survey.of(name, view, score) for score in ("bias", "rmse"))
    if found.score != "spread_error" or found["value"] > 1 or bias is None or rmse is None:
        return False
    share = bias["value"] / rmse["value"]
    share = share.sel(lead=found["lead"]) if view == "lead" else share
    return bool(found["value"] ** 2 > (1 - TOLERANCE[found.score]) ** 2 * (1 - share**2))


def _ratio(found: xr.Dataset) -> str:
    value = float(found["value"])
    at = f" {at_lead(found['lead'])}" if "lead" in found.coords else ""
    if found.score == "coverage_90":
        return f"the 90% interval holds {value:.0%}{at}"
    return f"{found.title.lower()} {amount(value)}{at}{for_event(found)}"


def _worst(found: xr.Dataset | None) -> xr.Dataset | None:
    """The event and lead that are furthest from the ideal, significant ones first."""
    if found is None or not found["value"].ndim:
        return found
    gaps = abs(found["value"] - found.null)
    return found.isel((gaps + gaps.max() * abs(found["significance"])).argmax(...))  # type: ignore[arg-type]
