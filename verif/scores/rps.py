"""Proper scores of probabilities for ordered categories."""

import numpy as np

from verif.kinds import Ensemble
from verif.kinds.forecast import Array
from verif.scores.declaration import (
    ANY_CATEGORIES,
    CHANCES_OF_CATEGORIES,
    FRACTION,
    IS_LOSS,
    IS_SKILL,
    Facts,
    of_reference,
    ratio,
    score,
    skill,
    with_reference,
)
from verif.totals.cases import Cases
from verif.totals.compiled import kernel

IS_PROPER: Facts = {"needs": ["categories"], "proper": True}
IS_RPS: Facts = IS_PROPER | IS_LOSS | {"fair_to_climate": True}
IS_RPSS: Facts = IS_SKILL | {"needs": ["categories", "reference"]}


def case_rps(case: Cases) -> Array:
    total = np.zeros(case.block.size)
    for cut in case.edge_cuts:
        _add_squared_gap(total, case.below(cut), case.observed_in(cut))
    return total - case.cumulative_noise if case.estimated else total


@kernel
def _add_squared_gap(total: Array, probability: Array, outcome: Array) -> None:
    for i in range(total.size):
        total[i] += (np.float64(probability[i]) - outcome[i]) ** 2


def counting_variance(cumulative: Array) -> Array:
    return (cumulative * (1 - cumulative)).sum(0)


def case_fair_rps(case: Cases) -> Array:
    penalty = ratio(counting_variance(case.cumulative), np.asarray(case.size - 1))
    return case.compute(case_rps) - penalty - sum(map(case.edge_noise, case.edge_cuts))


def small_ensemble_penalty(case: Cases) -> Array:
    return counting_variance(case.reference.cumulative) * (1 / case.size - 1 / case.reference.size)


def rps_per_edge(case: Cases) -> Array:
    return case.compute(case_rps) / len(case.edge_cuts)


def case_category_brier(case: Cases) -> Array:
    p = case.probabilities
    squared = ((p - case.outcomes) ** 2).sum(0)
    if not case.estimated:
        return squared
    # A sample of k puts the same share, 1/(k - 1), of every p(1 - p) into its error.
    share = np.nan_to_num(ratio(case.cumulative_noise, counting_variance(case.cumulative)))
    return squared - share * counting_variance(p)


def surprise(case: Cases) -> Array:
    bits = -np.log2((case.probabilities * case.outcomes).sum(0).clip(0))
    # That the other years never saw a category does not make it impossible.
    return np.where(np.isinf(bits), np.nan, bits) if case.estimated else bits


@score(*ANY_CATEGORIES, means_of=[case_rps], source="Epstein 1969", **IS_RPS)
def rps(rps: Array) -> Array:
    r"""Ranked probability score, summed over the categories.

    .. math:: \sum_k (P_k - O_k)^2

    >>> verif.rps(verif.Categories([1.0, 0.0, 0.0], edges=[1, 2]), 2.5).item()
    2.0
    """
    return rps


@score(*ANY_CATEGORIES, means_of=[rps_per_edge], perfect=0, bounds=FRACTION, **IS_PROPER)
def normalised_rps(rps: Array) -> Array:
    """RPS divided by one less than the number of categories."""
    return rps


@score(
    *ANY_CATEGORIES,
    means_of=[rps_per_edge],
    perfect=1,
    bounds=FRACTION,
    source="Zhu and Toth 2002",
    **IS_PROPER,
)
def positive_rps(rps: Array) -> Array:
    """1 less the normalised RPS, so that higher is better."""
    return 1 - rps


@score(*CHANCES_OF_CATEGORIES, means_of=[case_fair_rps], source="Ferro 2014", **IS_RPS)
def fair_rps(rps: Array) -> Array:
    """RPS without the penalty for a small ensemble."""
    return rps


@score(*ANY_CATEGORIES, means_of=with_reference(case_rps), **IS_RPSS)
def rpss(forecast: Array, reference: Array) -> Array:
    """Ranked probability skill score."""
    return skill(forecast, reference)


@score(
    *CHANCES_OF_CATEGORIES, means_of=with_reference(case_fair_rps), source="Ferro 2014", **IS_RPSS
)
def fair_rpss(forecast: Array, reference: Array) -> Array:
    """Skill by the fair RPS."""
    return skill(forecast, reference)


@score(
    Ensemble,
    means_of=[case_rps, of_reference(case_rps), small_ensemble_penalty],
    source="Weigel et al. 2007",
    **IS_RPSS,
)
def debiased_rpss(forecast: Array, reference: Array, penalty: Array) -> Array:
    """RPSS against a reference that is handicapped by the same ensemble size."""
    return skill(forecast, reference + penalty)


@score(
    *ANY_CATEGORIES,
    means_of=[case_category_brier],
    source="Brier 1950",
    perfect=0,
    bounds=(0, 2),
    fair_to_climate=True,
    **IS_PROPER,
)
def category_brier(brier: Array) -> Array:
    """Brier score summed over all categories, without regard to their order."""
    return brier


@score(
    *ANY_CATEGORIES,
    means_of=with_reference(case_category_brier),
    source="Zhu and Toth 2002",
    **IS_RPSS,
)
def category_bss(forecast: Array, reference: Array) -> Array:
    """Skill by the Brier score of all categories."""
    return skill(forecast, reference)


@score(
    *ANY_CATEGORIES,
    means_of=[surprise],
    units="bits",
    source="Roulston and Smith 2002",
    **IS_PROPER,
    **IS_LOSS,
)
def ignorance(bits: Array) -> Array:
    """Minus log2 of the probability given to what happened. Infinite if that was ever 0."""
    return bits


@score(
    *ANY_CATEGORIES,
    means_of=with_reference(surprise),
    needs=["categories", "reference"],
    perfect=np.inf,
    no_skill=0,
    bounds=(-1, np.inf),
    source="Hagedorn and Smith 2009",
)
def interest_rate(forecast: Array, reference: Array) -> Array:
    """Effective interest rate: the gain in each round of betting at the reference's odds."""
    return 2 ** (reference - forecast) - 1
