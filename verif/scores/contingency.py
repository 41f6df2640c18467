"""Scores of yes-or-no forecasts: a point forecast, or an ensemble's mean, against an event."""

import numpy as np

from verif.kinds.forecast import Array
from verif.scores.categorical import CATEGORY_TABLE, heidke, square
from verif.scores.declaration import (
    ANY_CATEGORIES,
    FRACTION,
    POSITIVE,
    SIGNED,
    Central,
    Facts,
    ratio,
    score,
)
from verif.totals.local import Local
from verif.totals.sums import Contingency


def counts(table: Array) -> Array:
    """Hits, false alarms, misses and correct rejections."""
    return np.moveaxis(table[..., ::-1], -1, 0)


POOLED: Facts = {"total": Contingency(), "needs": ["event"]}
LOCAL: Facts = {
    "total": Local(Contingency()),
    "needs": ["event", "base rate"],
    "source": "Hamill and Juras 2006",
}
IS_EQUITABLE: Facts = {"perfect": 1, "no_skill": 0, "bounds": SIGNED}
IS_ETS: Facts = IS_EQUITABLE | {"bounds": (-1 / 3, 1)}


@score(Central, perfect=1, bounds=FRACTION, **POOLED)
def hit_rate(table: Array) -> Array:
    """The share of events that were forecast."""
    hits, _, misses, _ = counts(table)
    return ratio(hits, hits + misses)


@score(Central, perfect=0, bounds=FRACTION, **POOLED)
def false_alarm_rate(table: Array) -> Array:
    """The share of non-events for which the event was forecast."""
    _, false_alarms, _, rejections = counts(table)
    return ratio(false_alarms, false_alarms + rejections)


@score(Central, perfect=0, bounds=FRACTION, **POOLED)
def false_alarm_ratio(table: Array) -> Array:
    """The share of warnings that were wrong."""
    hits, false_alarms, _, _ = counts(table)
    return ratio(false_alarms, hits + false_alarms)


@score(Central, perfect=1, bounds=POSITIVE, **POOLED)
def frequency_bias(table: Array) -> Array:
    """Warnings for each event."""
    hits, false_alarms, misses, _ = counts(table)
    return ratio(hits + false_alarms, hits + misses)


@score(Central, perfect=1, bounds=FRACTION, source="Gilbert 1884", **POOLED)
def threat_score(table: Array) -> Array:
    """Hits, as a share of the cases that were forecast or observed."""
    hits, false_alarms, misses, _ = counts(table)
    return ratio(hits, hits + false_alarms + misses)


@score(Central, source="Gilbert 1884", **POOLED, **IS_ETS)
def ets(table: Array) -> Array:
    """Equitable threat score: the threat score without the hits due to chance."""
    hits, false_alarms, misses, rejections = counts(table)
    beyond_chance = (hits * rejections - false_alarms * misses) / table.sum(-1)
    return ratio(beyond_chance, beyond_chance + false_alarms + misses)


@score(Central, **LOCAL, **IS_ETS)
def local_ets(table: Array) -> Array:
    """ETS among cases with the same local base rate."""
    return ets.formula(table)


@score(Central, source="Peirce 1884", **POOLED, **IS_EQUITABLE)
def tss(table: Array) -> Array:
    """True skill statistic: the hit rate less the false alarm rate."""
    return hit_rate.formula(table) - false_alarm_rate.formula(table)


@score(Central, **LOCAL, **IS_EQUITABLE)
def local_tss(table: Array) -> Array:
    """TSS among cases with the same local base rate."""
    return tss.formula(table)


@score(Central, source="Heidke 1926", **POOLED, **IS_EQUITABLE)
def hss(table: Array) -> Array:
    """Heidke skill score: of each event, or of all categories if only those are given."""
    return heidke(square(table))


hss.variant(
    *ANY_CATEGORIES,
    when=lambda question: question.stated_edges and not question.stated_events,
    total=CATEGORY_TABLE,
    needs=["categories"],
)(hss.formula)


@score(Central, source="Ferro and Stephenson 2011", **POOLED, **IS_EQUITABLE)
def sedi(table: Array) -> Array:
    """Symmetric extremal dependence index, which stays informative for rare events."""
    h, f = hit_rate.formula(table), false_alarm_rate.formula(table)
    logs = np.log([f, 1 - h, h, 1 - f])
    return (logs[:2].sum(0) - logs[2:].sum(0)) / logs.sum(0)
