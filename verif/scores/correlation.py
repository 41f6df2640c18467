"""Correlations of the central value with the observations."""

import numpy as np

from verif.kinds.forecast import Array
from verif.scores.declaration import SIGNED, Central, Facts, ratio, score
from verif.totals.cases import Cases
from verif.totals.sums import Products

IS_CORRELATION: Facts = {"perfect": 1, "no_skill": 0, "bounds": SIGNED}


def centred_values(case: Cases) -> tuple[Array, Array, float]:
    return *case.pair, case.centre


def anomalies(case: Cases) -> tuple[Array, Array, float]:
    return case.mean - case.all_years_mean, case.observed - case.all_years_mean, 0.0


def variance(mean: Array, square: Array) -> Array:
    """Exactly 0 for a constant, which rounding would leave with a trace."""
    return np.where(square - mean**2 > 1e-13 * square, square - mean**2, 0)


def pearson(a: Array, b: Array, aa: Array, bb: Array, ab: Array) -> Array:
    """From the means of two variables and of their products."""
    return ratio(ab - a * b, np.sqrt(variance(a, aa) * variance(b, bb))).clip(-1, 1)


@score(Central, total=Products(centred_values), needs=["centre"], **IS_CORRELATION)
def correlation(*means: Array) -> Array:
    """Pearson's correlation, pooled: differences between places and seasons count."""
    return pearson(*means)


@score(Central, total=Products(anomalies), needs=["climate"], **IS_CORRELATION)
def acc(*means: Array) -> Array:
    """Anomaly correlation, centred: of departures from the local, seasonal mean.

    That mean is of all years. One without the case's year would rise as the observation falls,
    and any constant forecast would then correlate.
    """
    return pearson(*means)


@score(Central, total=Products(anomalies), needs=["climate"], **IS_CORRELATION)
def uncentred_acc(a: Array, b: Array, aa: Array, bb: Array, ab: Array) -> Array:
    """Anomaly correlation that does not first remove the mean anomalies."""
    return ratio(ab, np.sqrt(aa * bb)).clip(-1, 1)
