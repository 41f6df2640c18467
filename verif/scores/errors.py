"""Errors of the central value: a point forecast, an ensemble's mean, or the median of quantiles."""

import numpy as np

from verif.kinds.forecast import Array
from verif.scores.declaration import (
    FRACTION,
    IS_LOSS,
    IS_SKILL,
    Central,
    ratio,
    score,
    skill,
    with_reference,
)
from verif.totals.adding import ABSOLUTE, SIGNED, SQUARED
from verif.totals.cases import Cases
from verif.totals.collected import Collected
from verif.totals.total import Gap


def error(case: Cases) -> Gap:
    return Gap(*case.pair, SIGNED)


def absolute_error(case: Cases) -> Gap:
    return Gap(*case.pair, ABSOLUTE)


def squared_error(case: Cases) -> Array | Gap:
    squared = Gap(*case.pair, SQUARED)
    return squared.values - case.mean_noise if case.estimated else squared


def central_value(case: Cases) -> Array:
    return case.mean


def observation(case: Cases) -> Array:
    return case.observed


def trend_error(case: Cases) -> Array:
    return case.trend.compute(squared_error)


def climate_error(case: Cases) -> Array:
    return case.climate.compute(squared_error)


@score(Central, means_of=[error], perfect=0, units="data")
def bias(error: Array) -> Array:
    """Mean error: the forecast less the observation."""
    return error


@score(Central, means_of=[absolute_error], units="data", **IS_LOSS)
def mae(absolute_error: Array) -> Array:
    """Mean absolute error.

    >>> verif.mae([1.0, 5.0], [2.0, 2.0]).item()
    2.0
    """
    return absolute_error


@score(Central, means_of=[squared_error], units="data squared", fair_to_climate=True, **IS_LOSS)
def mse(squared_error: Array) -> Array:
    """Mean squared error."""
    return squared_error


@score(Central, means_of=[squared_error], units="data", fair_to_climate=True, **IS_LOSS)
def rmse(squared_error: Array) -> Array:
    """Root mean squared error."""
    return np.sqrt(squared_error)


@score(
    Central,
    means_of=with_reference(squared_error),
    needs=["reference"],
    source="Murphy 1988",
    **IS_SKILL,
)
def msss(forecast: Array, reference: Array) -> Array:
    """Mean squared skill score."""
    return skill(forecast, reference)


@score(Central, means_of=[squared_error, trend_error], needs=["trend"], **IS_SKILL)
def msss_over_trend(forecast: Array, trend: Array) -> Array:
    """Mean squared skill score against a linear trend, whatever the reference."""
    return skill(forecast, trend)


@score(Central, means_of=[trend_error, climate_error], needs=["trend", "climate"], **IS_SKILL)
def trend_msss(trend: Array, climate: Array) -> Array:
    """How far a linear trend alone beats the climatology: a fact about the observations."""
    return skill(trend, climate)


@score(
    Central,
    total=Collected((central_value, observation)),
    perfect=1,
    bounds=FRACTION,
    source="Willmott 1981",
)
def agreement(forecast: Array, observed: Array, weights: Array) -> Array:
    r"""Willmott's index of agreement, d.

    .. math:: 1 - \sum (f - y)^2 / \sum (|f - \bar y| + |y - \bar y|)^2
    """
    mean = weights @ observed / weights.sum()
    potential = (np.abs(forecast - mean) + np.abs(observed - mean)) ** 2
    return 1 - ratio(weights @ (forecast - observed) ** 2, weights @ potential)
