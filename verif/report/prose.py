"""The phrases that the verdict is made of."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import xarray as xr

from verif.plots.words import amount_words, event_words, unit_words
from verif.report.numbers import decimals, typeset
from verif.report.survey import Survey

MOST_NAMED = 3
"""The forecasters that one sentence names, from the best."""
REFERENCES = {
    "climatology": "climatology",
    "sample": "the sample's own climatology",
    "persistence": "persistence",
    "trend": "the trend",
}


Finding = tuple[str, str]
"""What is said of a forecaster, beginning with a verb, and the numbers behind it."""


class Statement(NamedTuple):
    """One paragraph of the verdict."""

    topic: str
    text: str


def called(survey: Survey, name: str) -> str:
    """A forecaster in a sentence."""
    return "the forecast" if len(survey.result.forecasters) == 1 else f"“{name}”"


def reference(survey: Survey) -> str:
    """What skill is measured against."""
    return REFERENCES.get(survey.result.reference) or f"“{survey.result.reference}”"


def at_lead(lead: xr.DataArray) -> str:
    """Such as ``at a lead of 3 days``."""
    return f"at a lead of {amount_words(lead)}"


def lead_words(lead: xr.DataArray) -> str:
    """Such as ``3 days``; or ``lead 3``, where a bare number would say nothing."""
    return "lead " * (not lead.attrs.get("units")) + amount_words(lead)


def for_event(found: xr.Dataset) -> str:
    """Which event is meant, unless the observations are simply outcomes."""
    if "event" not in found.coords or found.outcomes:
        return ""
    words = event_words(found["event"].item(), found.units)
    before = {"upper": "the", "lower": "the", "at": "values of"}.get(words.split()[0], "values")
    return f", for {before} {words}"


def listed(items: Sequence[str], last: str = "and") -> str:
    """Items in a sentence.

    >>> listed(["a"]), listed(["a", "b", "c"])
    ('a', 'a, b and c')
    """
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def of_each(survey: Survey, findings: Mapping[str, Finding | None]) -> Iterator[str]:
    """A sentence for each finding, with the forecasters that share it."""
    sharing: dict[str, dict[str, str]] = {}
    for name, finding in findings.items():
        if finding:
            sharing.setdefault(finding[0], {})[called(survey, name)] = finding[1]
    for said, numbers in sharing.items():
        names, (verb, _, rest) = list(numbers), said.partition(" ")
        if len(names) == 1:
            yield f"{names[0]} {said}{f' ({numbers[names[0]]})' * bool(numbers[names[0]])}."
            continue
        each = [f"{name} ({numbers[name]})" if numbers[name] else name for name in names]
        if len(names) == len(survey.forecasters) and not any(numbers.values()):
            if " no " in said:
                none = "neither" if len(names) == 2 else f"none of the {len(names)}"
                yield f"{none} {said.replace(' no ', ' ', 1)}."
                continue
            each = ["both" if len(names) == 2 else f"all {len(names)}"]
        elif len(names) > MOST_NAMED + 1:
            each[MOST_NAMED:] = [f"{len(names) - MOST_NAMED} others"]
        plural = {"is": "are", "has": "have", "misses": "miss"}.get(verb, verb.removesuffix("s"))
        yield f"{listed(each)} {plural} {rest}."


def amount(value: float, units: str = "") -> str:
    """A number to two digits, with its units."""
    return f"{typeset(value, _places([value], units))} {unit_words(units)}".strip()


def quoted(found: xr.Dataset, title: str = "") -> str:
    """One value of a score, with its interval."""
    value, low, high = (float(found[key]) for key in ("value", "low", "high"))
    return f"{title or found.title} {with_interval(value, low, high, found.score_units)}"


def with_interval(value: float, low: float, high: float, units: str = "") -> str:
    """A value and its interval, with enough digits to tell them apart.

    >>> with_interval(0.289, 0.217, 0.354)
    '0.29 (95% interval 0.22 to 0.35)'
    """
    places = _places([value, low, high], units) + (0 < high - low < 0.1 * abs(value))
    places += any(0 < abs(limit) < 0.5 * 10.0**-places for limit in (low, high))
    text = f"{typeset(value, places)} {unit_words(units)}".strip().replace(" %", "%")
    if not np.isnan(low):
        text += f" (95% interval {typeset(low, places)} to {typeset(high, places)})"
    return text


def _places(values: Sequence[float], units: str) -> int:
    places = decimals(values, "data", digits=2)
    return places if units or places == 0 else min(max(places, 2), 3)
