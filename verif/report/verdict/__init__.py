"""The verdict in plain words. Each topic yields its sentences, or none if it has nothing to say."""

from collections.abc import Iterator
from dataclasses import dataclass

from verif.plots.words import capitalised
from verif.report.prose import Statement
from verif.report.survey import Survey
from verif.report.verdict import faults, rivals, skill, value
from verif.report.verdict.claims import Claim

FEW_CASES = 50


@dataclass(frozen=True)
class Verdict:
    """A headline, and a paragraph on each topic that the numbers speak to."""

    quantity: str
    headline: str
    statements: list[Statement]


def verdict(survey: Survey) -> Verdict:
    """What the numbers say, and no more."""
    claims = Claim.each(survey)
    topics = {
        "Skill": skill.standings(survey, claims),
        "Weakness": skill.weakness(survey, claims),
        "Accuracy": faults.accuracy(survey),
        "When and where": skill.when_and_where(survey, claims),
        "Trend": skill.trend(survey, claims),
        "Best": rivals.best(survey),
        "Bias": faults.bias(survey),
        "Confidence": faults.confidence(survey),
        "Value": value.gains(survey, claims),
        "Evidence": _evidence(survey),
    }
    said = (Statement(topic, " ".join(map(capitalised, s))) for topic, s in topics.items())
    headline = capitalised(skill.headline(survey, claims))
    return Verdict(survey.name, headline, [statement for statement in said if statement.text])


def _evidence(survey: Survey) -> Iterator[str]:
    found = survey.estimates("pooled", survey.loss or "")
    if found is None:
        return
    cases = int(found["n"].max())
    if cases == 1:
        yield "There is only one case."
    elif found["low"].isnull().all():
        yield f"The {cases:,} cases span too few independent times for any interval or test."
    elif cases < FEW_CASES:
        yield f"There are only {cases} cases, so faults and differences may well go undetected."
    if survey.is_short:
        return
    if survey.result.reference == "sample":
        yield "Skill against the sample includes any knowledge of the seasons and of a trend."
    elif survey.result.reference == "climatology" and (share := survey.short_record) > 0:
        yield f"{share:.1%} of the cases have too short a record for a proper climatology."
