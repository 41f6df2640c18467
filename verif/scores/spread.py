"""Whether a forecast's spread matches its errors."""

import numpy as np

from verif.kinds import Distribution, Ensemble
from verif.kinds.forecast import Array
from verif.scores.crps import case_crps
from verif.scores.declaration import IS_SKILL, POSITIVE, Facts, ratio, score, skill, with_reference
from verif.scores.errors import squared_error
from verif.totals.cases import Cases
from verif.totals.collected import Collected

SPREAD = (Ensemble, Distribution)


def variance(case: Cases) -> Array:
    return case.variance


def expected_squared_error(case: Cases) -> Array:
    """The mean of a few members strays from the truth by more than they stray from it."""
    return case.variance * (1 + 1 / case.size)


def standardised_error(case: Cases) -> Array:
    return ratio(case.error, np.sqrt(case.variance))


def relative_spread(case: Cases) -> Array:
    """Against the climate's, or the split would be between calm places and wild ones."""
    return ratio(case.variance, case.climate.variance)


@score(*SPREAD, means_of=[variance], bounds=POSITIVE, units="data")
def spread(variance: Array) -> Array:
    """Root mean variance of the forecast."""
    return np.sqrt(variance)


@score(
    *SPREAD,
    means_of=[expected_squared_error, squared_error],
    perfect=1,
    bounds=POSITIVE,
    source="Fortin et al. 2014",
)
def spread_error(expected: Array, actual: Array) -> Array:
    r"""Spread over RMSE, allowing for the ensemble's size. Under 1 is overconfident.

    .. math:: \sqrt{\frac{m + 1}{m} \overline{s^2} / \overline{(\bar x - y)^2}}
    """
    return np.sqrt(ratio(expected, actual))


@score(*SPREAD, means_of=[standardised_error], perfect=0, source="Zhu and Toth 2002")
def normalised_distance(distance: Array) -> Array:
    """The error of the mean, in standard deviations of the forecast. Best seen as a map."""
    return distance


BY_SPREAD: Facts = IS_SKILL | {
    "total": Collected((relative_spread, *with_reference(case_crps)), ordered=True),
    "needs": ["climate", "reference"],
    "source": "Toth, Zhu and Marchok 2001",
}


def skill_in_first_third(spread: Array, forecast: Array, reference: Array, weights: Array) -> Array:
    # The nudges keep ties together, and an exact third exact, whatever their rounding.
    edge = spread[np.searchsorted(np.cumsum(weights), weights.sum() / 3 * (1 - 1e-12))]
    chosen = weights * (np.abs(spread - spread[0]) <= abs(edge - spread[0]) + 1e-9 * abs(edge))
    return skill(chosen @ forecast, chosen @ reference)


@score(*SPREAD, **BY_SPREAD)
def small_spread_crpss(*cases: Array) -> Array:
    """CRPSS in the third of cases whose spread is smallest for their climate."""
    return skill_in_first_third(*cases)


@score(*SPREAD, **BY_SPREAD)
def large_spread_crpss(*cases: Array) -> Array:
    """CRPSS in the third of cases whose spread is largest for their climate."""
    return skill_in_first_third(*(values[::-1] for values in cases))
