"""The Brier score, its skill, and its decompositions."""

import numpy as np

from verif.kinds.forecast import Array
from verif.scores.declaration import (
    ANY_EVENT,
    CHANCES_OF_EVENT,
    FRACTION,
    IS_SKILL,
    Facts,
    ratio,
    score,
    skill,
    with_reference,
)
from verif.totals.adding import SQUARED
from verif.totals.cases import EventCases
from verif.totals.compiled import kernel
from verif.totals.local import Local
from verif.totals.table import Table
from verif.totals.tabled import Tabled
from verif.totals.total import Gap

IS_BRIER: Facts = {
    "needs": ["event"],
    "perfect": 0,
    "bounds": FRACTION,
    "proper": True,
    "fair_to_climate": True,
}
FROM_TABLE: Facts = {"total": Tabled(), "needs": ["event"]}
PENALTY: Facts = {"perfect": 0, "bounds": FRACTION}
REWARD: Facts = {"perfect": 0.25, "bounds": (0, 0.25)}


def case_brier(case: EventCases) -> Array | Gap:
    squared = Gap(case.probability, case.outcome, SQUARED)
    return squared.values - case.noise if case.cases.estimated else squared


def case_fair_brier(case: EventCases) -> Array:
    p = case.probability
    penalty = ratio(p * (1 - p), np.asarray(case.cases.size - 1))
    return case.compute(case_brier) - penalty - case.cases.edge_noise(case.cut)


@score(*ANY_EVENT, means_of=[case_brier], source="Brier 1950", **IS_BRIER)
def brier(brier: Array) -> Array:
    """Brier score: the mean squared error of a probability.

    >>> verif.brier(verif.Probability([0.5, 1.0]), [0, 1]).item()
    0.125
    """
    return brier


@score(*CHANCES_OF_EVENT, means_of=[case_fair_brier], source="Ferro 2014", **IS_BRIER)
def fair_brier(brier: Array) -> Array:
    """Brier score without the penalty for a small ensemble."""
    return brier


@score(*ANY_EVENT, means_of=with_reference(case_brier), needs=["event", "reference"], **IS_SKILL)
def bss(forecast: Array, reference: Array) -> Array:
    """Brier skill score."""
    return skill(forecast, reference)


@score(
    *CHANCES_OF_EVENT,
    means_of=with_reference(case_fair_brier),
    needs=["event", "reference"],
    source="Ferro 2014",
    **IS_SKILL,
)
def fair_bss(forecast: Array, reference: Array) -> Array:
    """Skill by the fair Brier score."""
    return skill(forecast, reference)


def uncertainty(table: Table) -> Array:
    return (table.base_rate * (1 - table.base_rate))[..., 0]


def reliability(bins: Table) -> Array:
    return bins.mean((bins.probability - bins.frequency) ** 2)


def resolution(bins: Table) -> Array:
    return bins.mean((bins.frequency - bins.base_rate) ** 2)


@score(*ANY_EVENT, source="Murphy 1973", **FROM_TABLE, **PENALTY)
def brier_reliability(table: Table) -> Array:
    """How far each probability is from the frequency that follows it.

    Brier = reliability - resolution + uncertainty + within variance - within covariance.
    """
    return reliability(table.binned)


@score(*ANY_EVENT, source="Murphy 1973", **FROM_TABLE, **REWARD)
def brier_resolution(table: Table) -> Array:
    """How far those frequencies are from the pooled base rate."""
    return resolution(table.binned)


@score(
    *ANY_EVENT,
    total=Local(Tabled()),
    needs=["event", "base rate"],
    source="Hamill and Juras 2006",
    **REWARD,
)
def local_brier_resolution(table: Table) -> Array:
    """Resolution among cases with the same local base rate."""
    return resolution(table.binned)


@score(*ANY_EVENT, bounds=(0, 0.25), source="Murphy 1973", **FROM_TABLE)
def brier_uncertainty(table: Table) -> Array:
    """The Brier score of always forecasting the pooled base rate."""
    return uncertainty(table)


@score(*ANY_EVENT, bounds=(0, 0.25), source="Stephenson et al. 2008", **FROM_TABLE)
def brier_within_variance(table: Table) -> Array:
    """The variance of the probabilities within their bins."""
    return table.binned.mean(table.binned.variance)


@score(*ANY_EVENT, bounds=(-0.5, 0.5), source="Stephenson et al. 2008", **FROM_TABLE)
def brier_within_covariance(table: Table) -> Array:
    """Twice their covariance with the outcome within their bins."""
    return 2 * table.binned.mean(table.binned.covariance)


@score(*ANY_EVENT, perfect=0.25, bounds=(-1, 0.25), source="Stephenson et al. 2008", **FROM_TABLE)
def brier_generalised_resolution(table: Table) -> Array:
    """Resolution with the two within-bin terms, so that three terms add up to the score."""
    bins = table.binned
    return resolution(bins) + bins.mean(2 * bins.covariance - bins.variance)


def frequency_noise(bins: Table) -> Array:
    """The sampling variance of the bins' frequencies."""
    variance = bins.frequency * (1 - bins.frequency) / (bins.count - 1)
    return bins.mean(np.where(bins.count > 1, variance, 0))


def base_rate_noise(table: Table) -> Array:
    return ratio(uncertainty(table), table.count.sum(-1) - 1)


FERRO_FRICKER: Facts = FROM_TABLE | {"source": "Ferro and Fricker 2012"}


@score(*ANY_EVENT, perfect=0, **FERRO_FRICKER)
def unbiased_brier_reliability(table: Table) -> Array:
    """Reliability less what sampling alone adds. It can be negative."""
    return reliability(table.binned) - frequency_noise(table.binned)


@score(*ANY_EVENT, perfect=0.25, no_skill=0, **FERRO_FRICKER)
def unbiased_brier_resolution(table: Table) -> Array:
    """Resolution less what sampling alone adds. It can be negative."""
    return resolution(table.binned) - frequency_noise(table.binned) + base_rate_noise(table)


@score(*ANY_EVENT, bounds=(0, 0.5), **FERRO_FRICKER)
def unbiased_brier_uncertainty(table: Table) -> Array:
    """Uncertainty with what sampling takes from it."""
    return uncertainty(table) + base_rate_noise(table)


def recalibrated(table: Table) -> Array:
    """The isotonic fit of the outcome on the probability, for each row."""
    rows = table.weight.shape[-1]
    fitted = isotonic(table.events.reshape(-1, rows), table.weight.reshape(-1, rows))
    return fitted.reshape(table.weight.shape)


def brier_of(table: Table, probability: Array) -> Array:
    return table.mean(probability**2 + (1 - 2 * probability) * table.frequency)


@score(*ANY_EVENT, source="Dimitriadis et al. 2021", **FROM_TABLE, **PENALTY)
def corp_miscalibration(table: Table) -> Array:
    """What isotonic recalibration would take off the Brier score. It needs no bins."""
    brier = brier_of(table, table.probability) + table.mean(table.variance - 2 * table.covariance)
    return (brier - brier_of(table, recalibrated(table))).clip(0)


@score(*ANY_EVENT, source="Dimitriadis et al. 2021", **FROM_TABLE, **REWARD)
def corp_discrimination(table: Table) -> Array:
    """How far the recalibrated forecast beats the pooled base rate."""
    return (uncertainty(table) - brier_of(table, recalibrated(table))).clip(0)


@kernel
def isotonic(events: Array, weights: Array) -> Array:
    """Rising frequencies along each row of two tables, by pooling adjacent violators."""
    fitted = np.full(events.shape, np.nan)
    happened, total = np.empty(events.shape[1]), np.empty(events.shape[1])
    first = np.empty(events.shape[1], np.int64)
    for table in range(len(events)):
        top = -1
        for row in range(events.shape[1]):
            if weights[table, row] > 0:
                top += 1
                happened[top], total[top], first[top] = events[table, row], weights[table, row], row
                while top and happened[top - 1] / total[top - 1] > happened[top] / total[top]:
                    top -= 1
                    happened[top] += happened[top + 1]
                    total[top] += total[top + 1]
        for pool in range(top + 1):
            for row in range(first[pool], first[pool + 1] if pool < top else events.shape[1]):
                fitted[table, row] = happened[pool] / total[pool]
    return fitted
