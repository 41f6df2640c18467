"""One sentence on how to read each figure."""

import xarray as xr

_FILLED = "; bars or bands are 95% intervals, and filled points are significant."
_DOTS = "; dots mark a significant departure either way."

MEANINGS = {
    "crpss": "Skill of the whole distribution: 1 is perfect, and 0 only equals the reference",
    "rpss": "Skill of the category probabilities: 1 is perfect, and 0 only equals the reference",
    "leps_skill": "Above 0 beats chance, but LEPS rewards overconfidence, so read it beside RPSS",
    "msss": "The share of the reference's squared error that the forecast's mean removes",
    "bss": "Skill of the event's probability: 1 is perfect, and 0 only equals the reference",
    "acc": "How well departures from the local, seasonal normal are followed, whatever their size",
    "roc_area": "How often an event gets a higher probability than a non-event: 0.5 is chance",
    "bias": "The mean of forecast less observation, which should be 0",
    "normalised_distance": "The mean's error in units of the forecast's spread, which should be 0",
    "spread_error": "Below 1 the forecast is surer than its errors warrant, and above 1 too vague",
    "coverage_90": "The share of observations within the 90% interval, which should be 0.9",
    "outlier_excess": "Above 0, observations fall outside all the members too often",
    "ets": "Hits beyond chance, when the central value is the warning: 1 is perfect, 0 no skill",
    "tss": "Those warnings' hit rate less their false alarm rate: 1 is perfect, 0 no skill",
    "frequency_bias": "Warnings for each event: above 1 it is forecast more often than it happens",
}
DIAGRAMS = {
    "reliability": (
        "Reliable probabilities lie on the diagonal, to within the pale bars that chance allows, "
        "and add to skill in the shaded region; small, loose points have under five cases."
    ),
    "roc": (
        "The further a curve bows towards the top left, the better events are told from "
        "non-events; the key gives the area under it."
    ),
    "value": (
        "A user gains where the solid line is above 0, by acting whenever the probability reaches "
        "their cost/loss ratio; the dashed line needs a threshold chosen with hindsight."
    ),
    "point_value": "A user gains where the solid line is above 0, by acting on each warning.",
    "brier": (
        "The Brier score is uncertainty less resolution plus reliability, so resolution should be "
        "high and reliability low."
    ),
    "corp": (
        "The Brier score is uncertainty less discrimination plus miscalibration, in the isotonic "
        "form that suits a small sample."
    ),
    "rank_histogram": (
        "Flat is right: a U means too little spread, a dome too much, and a slope means bias."
    ),
    "pit": "Flat is right: a U means too narrow a distribution, a dome too wide, a slope bias.",
    "coverage": "On the diagonal, each quantile has the stated share of observations below it.",
    "spread_skill": (
        "On the diagonal the spread foretells the error, and above it the forecast is "
        "overconfident, though a small ensemble's line is flatter just by chance."
    ),
    "pattern": (
        "Each PC's correlation with the field, its share of the variance and, in brackets, its "
        "stability, which is 1 if every fold found the same pattern."
    ),
    "scree": "Filled modes were kept; where bars overlap, the data cannot tell those modes apart.",
    "line": "From a fit to all training years, so it flatters the forecaster and is not skill.",
    "scatter": "From a fit to all training years; a shapeless cloud is what a sound model leaves.",
    "qq": "Points near the line mean that the errors are normal, as the probabilities assume.",
}


def of_curve(data: xr.Dataset) -> str:
    """For a score against lead, season, time or threshold."""
    if data["low"].isnull().all():
        return f"{_meaning(data.score)}; each point has too few independent times for an interval."
    return _meaning(data.score) + (_FILLED if data.tested else "; bars or bands are 95% intervals.")


def of_map(data: xr.Dataset) -> str:
    """For a map of a score."""
    if data["low"].isnull().all():
        return f"{_meaning(data.score)}; there are too few independent times to test it."
    return _meaning(data.score) + (_DOTS if data.tested else "; significance is not marked.")


def _meaning(score: str) -> str:
    return MEANINGS.get(score.removeprefix("local_"), "The forecast's error: lower is better")
