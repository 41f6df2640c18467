"""Whether there is skill, how far ahead, when and where. The first claim is the leading one."""

from collections.abc import Iterator, Sequence

import numpy as np

from verif.report.numbers import typeset
from verif.report.prose import (
    MOST_NAMED,
    at_lead,
    for_event,
    listed,
    of_each,
    quoted,
    reference,
)
from verif.report.survey import Survey
from verif.report.verdict.claims import Claim, first_event

USEFUL = 0.1
"""An interval that reaches this skill leaves doubt."""


def headline(survey: Survey, claims: Sequence[Claim]) -> str:
    """The one sentence that a reader may stop at."""
    against = reference(survey)
    if not survey.forecasters:
        return "No case could be scored."
    if not claims:
        return f"No skill against {against} could be worked out."
    if survey.is_short:
        return "The record is too short to say whether there is skill."
    first, alone = claims[0], len(claims) == 1
    if first.holds:
        return f"{first.who} {'slightly ' * first.is_slight}beats {against}{first.extent()}."
    if not first.is_tested:
        return "There are too few independent times to say whether there is skill."
    if all(claim.is_harmful for claim in claims):
        other = "other " * (len(claims) < len(survey.forecasters))
        return f"{first.who if alone else f'every {other}forecaster'} does worse than {against}."
    who = f"{first.who} shows no" if alone else "no forecaster shows"
    return f"{who} significant skill against {against}."


def standings(survey: Survey, claims: Sequence[Claim]) -> Iterator[str]:
    """The leader with its numbers, and the others in brief."""
    if not claims:
        if survey.forecasters:
            yield "A skill score needs several cases, and a reference that is sometimes wrong."
        return
    if survey.is_short:
        yield _short_record(survey, claims[0])
        return
    first, *others = claims
    standing = _standing(first)
    yield f"{first.who} {standing}: {first.numbers(after=standing)}."
    if first.holds and -1 in first.marks:
        yield f"It is worse than {reference(survey)}{first.extent(-1)}."
    if not first.holds:
        yield from _excuses(survey, first)
    varied = len(set(map(_standing, others))) > MOST_NAMED + 1
    named, rest = (others[:MOST_NAMED], others[MOST_NAMED:]) if varied else (others, [])
    yield from of_each(survey, {claim.name: (_standing(claim), "") for claim in named})
    if rest:
        skilful = sum(claim.holds for claim in rest)
        yield f"Of the other {len(rest)}, there is significant skill in {skilful or 'none'}."


def weakness(survey: Survey, claims: Sequence[Claim]) -> Iterator[str]:
    """Skill on the whole can hide probabilities that mislead."""
    if not claims or not claims[0].holds or survey.is_short:
        return
    if (found := survey.of(claims[0].name, survey.by_lead, "bss")) is None:
        return
    found = found.isel(lead=0, missing_dims="ignore")
    at = f" {at_lead(found['lead'])}" if "lead" in found.coords else ""
    for position in np.flatnonzero(found["high"].values < 0)[:2]:
        worse = found.isel(event=position)
        yield (
            f"{claims[0].who} does worse than {reference(survey)}"
            f"{for_event(worse).lstrip(',')}{at}: {quoted(worse)}."
        )


def when_and_where(survey: Survey, claims: Sequence[Claim]) -> Iterator[str]:
    """Of a forecaster without skill on the whole, only what is significant is worth saying."""
    if claims and not survey.is_short:
        yield from _seasons(survey, claims[0])
        yield from _places(survey, claims[0])


def trend(survey: Survey, claims: Sequence[Claim]) -> Iterator[str]:
    """Whether a straight line has skill, and the forecast any more than that."""
    if survey.is_short or survey.result.reference == "trend":
        return
    for claim in claims:
        alone, over = (
            survey.of(claim.name, "pooled", s) for s in ("trend_msss", "msss_over_trend")
        )
        if alone is None or int(alone["significance"]) != 1:
            continue
        yield f"A straight-line trend alone beats climatology: {quoted(alone, 'MSSS')}."
        if over is not None:
            does = {1: "also beats", 0: "does not significantly beat", -1: "does worse than"}
            leads = f"over {survey.all_leads}, " * bool(claim.marks)
            mark = int(over["significance"])
            yield f"{leads}{claim.who} {does[mark]} that trend: {quoted(over, 'MSSS')}."
        return


def _standing(claim: Claim) -> str:
    pooled, against = claim.pooled, reference(claim.survey)
    if claim.holds:
        return f"has {'slight ' * claim.is_slight}skill{claim.extent()}"
    if not claim.is_tested:
        return "has too few independent times to be tested"
    if claim.is_harmful:
        return f"is worse than {against}"
    if float(pooled["high"]) >= USEFUL:
        return "may have skill, but the evidence is too weak to say"
    if max(abs(float(pooled[limit])) for limit in ("low", "high")) < 1e-9:
        return f"scores the same as {against}"
    return "has no significant skill"


def _short_record(survey: Survey, claim: Claim) -> str:
    dated = "time" in survey.result.pairs.forecasts[claim.name].values.coords
    cause = "With under five other years of observations" if dated else "Without dates"
    cure = "add earlier years of observations" if dated else "give the cases their valid times"
    return (
        f"{cause}, the climatology is only the record's own average, which any forecast that knows "
        f"the seasons may beat. Against it, {claim.who} scores {claim.numbers()}. That is no proof "
        f"of skill. To settle it, {cure}, or choose another --reference."
    )


def _excuses(survey: Survey, claim: Claim) -> Iterator[str]:
    """What other scores say for a forecaster that shows no skill."""
    fair, leps = (survey.of(claim.name, "pooled", s) for s in ("fair_crpss", "leps_skill"))
    if claim.pooled.score == "crpss" and fair is not None:
        if (mark := int(fair["significance"])) == 1:
            yield f"With more members it would have skill: {quoted(fair)}."
        elif claim.is_harmful and not mark:
            yield f"With more members it would not be significantly worse: {quoted(fair)}."
    if claim.pooled.score == "rpss" and leps is not None and int(leps["significance"]) == 1:
        yield f"It does pass by LEPS, which rewards overconfidence: {quoted(leps)}."


def _seasons(survey: Survey, claim: Claim) -> Iterator[str]:
    """The range, and no best season: most differences between seasons are chance."""
    found = first_event(survey.of(claim.name, "season", claim.pooled.score))
    if found is None or found["low"].isnull().all():
        return
    found = found.dropna("season", subset=["value"])
    good = found["season"].values[found["significance"].values == 1].tolist()
    if found.sizes["season"] < 2 or not (good or claim.holds):
        return
    ends = found["value"].sortby(found["value"])[[0, -1]]
    low, high = (f"{typeset(float(end), 2)} in {end['season'].item()}" for end in ends)
    over = f"over {survey.all_leads}, " * bool(claim.marks)
    which = "every season" if len(good) == found.sizes["season"] else listed([*map(str, good)])
    yield (
        f"{over}the {found.title} of {claim.who} runs from {low} to {high}, "
        f"and is significantly above 0 in {which or 'no season'}."
    )


def _places(survey: Survey, claim: Claim) -> Iterator[str]:
    found = first_event(survey.of(claim.name, "maps", claim.pooled.score))
    if found is None or found["low"].isnull().all():
        return
    at = ""
    if "lead" in found.dims:
        found = found.dropna("lead", how="all", subset=["value"]).isel(lead=0)
        at = f"{at_lead(found['lead'])}, "
    count, total = int((found["significance"] == 1).sum()), int(found["value"].count())
    if count or claim.holds:
        share = "all" if count == total else f"{count:,} of the" if count else "none of the"
        yield f"{at}{claim.who} has significant skill at {share} {total:,} places."
