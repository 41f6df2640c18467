"""The continuous ranked probability score, its skill and its parts."""

import numpy as np

from verif.kinds import Distribution, Ensemble, Point
from verif.kinds.forecast import Array
from verif.scores.declaration import (
    IS_LOSS,
    IS_SKILL,
    POSITIVE,
    Facts,
    score,
    skill,
    with_reference,
)
from verif.totals.cases import Cases, EnsembleCases, EventCases
from verif.totals.collected import Collected
from verif.totals.combined import Combined

VALUED = (Point, Ensemble, Distribution)
IS_CRPS: Facts = IS_LOSS | {"units": "data", "proper": True}


def case_crps(case: Cases) -> Array:
    return case.crps


def case_fair_crps(case: Cases) -> Array:
    return case.fair_crps


def tail_crps(case: EventCases) -> Array:
    assert isinstance(case.cases, EnsembleCases)
    return case.cases.censored_crps(case.event)


@score(
    *VALUED,
    means_of=[case_crps],
    fair_to_climate=True,
    source="Matheson and Winkler 1976",
    **IS_CRPS,
)
def crps(crps: Array) -> Array:
    r"""Continuous ranked probability score; of a point forecast, the absolute error.

    .. math:: \frac{1}{m} \sum_i |x_i - y| - \frac{1}{2m^2} \sum_{i,j} |x_i - x_j|

    >>> round(verif.crps(verif.Ensemble([1.0, 2.0, 6.0]), 3.0).item() * 9, 9)
    8.0
    """
    return crps


@score(
    Ensemble,
    Distribution,
    means_of=[case_fair_crps],
    fair_to_climate=True,
    source="Ferro 2014",
    **IS_CRPS,
)
def fair_crps(crps: Array) -> Array:
    r"""CRPS without the penalty for a small ensemble.

    .. math:: \frac{1}{m} \sum_i |x_i - y| - \frac{1}{2m(m-1)} \sum_{i \ne j} |x_i - x_j|

    >>> verif.fair_crps(xr.DataArray([3.0, 1.0], dims="member"), 4.0).item()
    1.0
    """
    return crps


@score(*VALUED, means_of=with_reference(case_crps), needs=["reference"], **IS_SKILL)
def crpss(forecast: Array, reference: Array) -> Array:
    """CRPS skill score."""
    return skill(forecast, reference)


@score(
    Ensemble,
    Distribution,
    means_of=with_reference(case_fair_crps),
    needs=["reference"],
    source="Ferro 2014",
    **IS_SKILL,
)
def fair_crpss(forecast: Array, reference: Array) -> Array:
    """Skill by the fair CRPS."""
    return skill(forecast, reference)


@score(
    Ensemble, means_of=[tail_crps], needs=["event"], source="Gneiting and Ranjan 2011", **IS_CRPS
)
def threshold_crps(crps: Array) -> Array:
    """Threshold-weighted CRPS: only values within the event count."""
    return crps


def gaps(case: EnsembleCases) -> Array:
    """The widths between the sorted members, with the outliers' distances at the ends."""
    x, y = case.sorted_members, case.observed
    return np.vstack([(x[0] - y).clip(0), np.diff(x, axis=0), (y - x[-1]).clip(0)])


def gaps_above(case: EnsembleCases) -> Array:
    """The part of each width above the observation; at the ends, whether the member is."""
    x, y = case.sorted_members, case.observed
    return np.vstack([y <= x[0], x[1:] - y.clip(x[:-1], x[1:]), y <= x[-1]])


def complete_observation(case: EnsembleCases) -> Array:
    return case.observed + case.complete


def hersbach(gaps: Array, above: Array) -> tuple[Array, Array]:
    """For each interval, its mean width and how often the observation is below it."""

    def divided(a: Array, b: Array) -> Array:
        return np.where(b == 0, 0, a / b)

    widths, frequency = gaps.copy(), divided(above, gaps)
    frequency[..., [0, -1]] = above[..., [0, -1]]
    widths[..., 0] = divided(gaps[..., 0], above[..., 0])
    widths[..., -1] = divided(gaps[..., -1], 1 - above[..., -1])
    return widths, frequency


HERSBACH: Facts = {"units": "data", "source": "Hersbach 2000"}


@score(Ensemble, means_of=[gaps, gaps_above], **IS_LOSS, **HERSBACH)
def crps_reliability(gaps: Array, above: Array) -> Array:
    """The part of the CRPS that is due to unreliable ranks."""
    widths, frequency = hersbach(gaps, above)
    return (widths * (frequency - np.linspace(0, 1, gaps.shape[-1])) ** 2).sum(-1)


@score(Ensemble, means_of=[gaps, gaps_above], **IS_LOSS, **HERSBACH)
def crps_potential(gaps: Array, above: Array) -> Array:
    """The rest: the CRPS that the ensemble would have if it were reliable."""
    widths, frequency = hersbach(gaps, above)
    return (widths * frequency * (1 - frequency)).sum(-1)


@score(
    Ensemble, total=Collected((complete_observation,), ordered=True), bounds=POSITIVE, **HERSBACH
)
def crps_uncertainty(observed: Array, weights: Array) -> Array:
    """The CRPS of the pooled observations as their own forecast."""
    below = np.cumsum(weights)[:-1] / weights.sum()
    return np.diff(observed) @ (below * (1 - below))


@score(
    Ensemble,
    total=Combined(tuple((s.total, s.formula) for s in (crps_uncertainty, crps_potential))),
    perfect=np.inf,
    no_skill=0,
    **HERSBACH,
)
def crps_resolution(uncertainty: Array, potential: Array) -> Array:
    """The uncertainty less the potential CRPS."""
    return uncertainty - potential
