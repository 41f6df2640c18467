"""Who would have gained by acting on the forecasts."""

from collections.abc import Iterator, Sequence

import numpy as np
import xarray as xr

from verif.kinds import Event
from verif.report.prose import at_lead, called, for_event
from verif.report.survey import Survey
from verif.report.verdict.claims import Claim
from verif.totals.question import CLIMATES

LEAST_VALUE, MOST_EVENTS = 0.02, 4


def gains(survey: Survey, claims: Sequence[Claim]) -> Iterator[str]:
    """The cost/loss ratios that gain from the best forecaster, taken at face value."""
    if (found := _best_at_first_lead(survey)) is None:
        return
    name, data = found
    marks = {event: _discrimination(survey, name, event) for event in data["event"].values}
    if all(mark is None for mark in marks.values()):
        return
    # Value is against the climate, so failing to beat persistence or a rival is no matter.
    judged = survey.result.reference in CLIMATES and not survey.is_short
    doubtful = judged and not any(claim.holds for claim in claims if claim.name == name)
    spans: dict[str, list[str]] = {}
    peak = 0.0
    for event, mark in marks.items():
        own = data.sel(event=event)
        # Knowing the true climate has some value merely because quantiles are estimated.
        flattered = Event.parse(event).level.quantile and survey.skill_of(name) != "rpss"
        if mark == 1 and not (doubtful and flattered) and (span := _gaining(own["face"])):
            spans.setdefault(span, []).append(for_event(own).lstrip(","))
            peak = max(peak, float(own["face"].max()))
    who, at = called(survey, name), f" {at_lead(data['lead'])}" if "lead" in data.coords else ""
    if not spans:
        yield f"No cost/loss ratio is shown to gain by acting on {who}{at}."
        return
    ranges = ", and ".join(span + " and".join(events) for span, events in spans.items())
    against = "the record's base rate" if survey.has_short_record else "the base rate"
    yield (
        f"Users who took {who} at face value{at} did better than with {against} at cost/loss "
        f"ratios {ranges}. At best they had {peak:.0%} of the gain from a perfect forecast."
    )
    if doubtful:
        yield "Without significant skill, that may have been luck."


def _best_at_first_lead(survey: Survey) -> tuple[str, xr.Dataset] | None:
    """The name and the curves of the best forecaster that has any."""
    if (data := survey.diagram(survey.by_lead, survey.local("value"), "face")) is None:
        return None
    for name in survey.ranking:
        own = data.sel(forecaster=name) if "forecaster" in data.dims else data
        own = own.isel(lead=0, missing_dims="ignore").dropna("event", how="all", subset=["face"])
        if own.sizes["event"]:
            return name, own.isel(event=slice(MOST_EVENTS))
    return None


def _discrimination(survey: Survey, name: str, event: str) -> int | None:
    """Its significance, if it was tested. Value has no test, but there is none without this."""
    for score in ("roc_area", "tss"):
        found = survey.of(name, survey.by_lead, survey.local(score))
        if found is not None and event in found["event"]:
            found = found.sel(event=event).isel(lead=0, missing_dims="ignore")
            return None if np.isnan(found["low"]) else int(found["significance"])
    return None


def _gaining(face: xr.DataArray) -> str:
    """The unbroken range of ratios around the peak."""
    values, ratios = np.nan_to_num(face.values), face["cost_loss"].values
    if values.max() < LEAST_VALUE:
        return ""
    peak, none = values.argmax(), np.r_[-1, np.flatnonzero(values < LEAST_VALUE), values.size]
    first, last = ratios[none[none < peak].max() + 1], ratios[none[none > peak].min() - 1]
    return f"from {first:g} to {last:g}" if first < last else f"near {first:g}"
