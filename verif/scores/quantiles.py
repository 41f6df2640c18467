"""Scores of quantile forecasts."""

import numpy as np

from verif.errors import OptionError
from verif.kinds import Quantiles
from verif.kinds.forecast import Array
from verif.scores.declaration import FRACTION, IS_LOSS, IS_SKILL, score, skill, with_reference
from verif.totals.cases import Cases, QuantileCases
from verif.totals.total import Statistic


def pinball_loss(case: Cases) -> Array:
    """The mean over the quantiles that a case has. A point forecast is its own median."""
    if isinstance(case, QuantileCases):
        return case.pinball
    if case.estimated or case.question.reference == "sample":
        raise OptionError("wis_skill needs a rival or persistence as its --reference.")
    return np.abs(case.error) / 2


def covered(share: float) -> Statistic:
    def inside(case: QuantileCases) -> Array:
        low, high = case.at(0.5 - share / 2), case.at(0.5 + share / 2)
        observed = case.observed.astype(case.stored.dtype)  # A float32 0.9 holds 0.9.
        return ((low <= observed) & (observed <= high)) + 0 * (low + high)

    return inside


@score(
    Quantiles,
    means_of=[pinball_loss],
    units="data",
    proper=True,
    source="Koenker and Bassett 1978",
    **IS_LOSS,
)
def pinball(loss: Array) -> Array:
    """Pinball loss, averaged over the quantiles."""
    return loss


@score(
    Quantiles,
    means_of=[pinball_loss],
    units="data",
    proper=True,
    source="Bracher et al. 2021",
    **IS_LOSS,
)
def wis(loss: Array) -> Array:
    """Weighted interval score: twice the mean pinball loss, and close to the CRPS."""
    return 2 * loss


@score(Quantiles, means_of=with_reference(pinball_loss), needs=["reference"], **IS_SKILL)
def wis_skill(forecast: Array, reference: Array) -> Array:
    """Skill by the weighted interval score, against a rival or persistence."""
    return skill(forecast, reference)


@score(Quantiles, means_of=[covered(0.5)], perfect=0.5, bounds=FRACTION)
def coverage_50(inside: Array) -> Array:
    """How often the central 50% interval holds the observation."""
    return inside


@score(Quantiles, means_of=[covered(0.9)], perfect=0.9, bounds=FRACTION)
def coverage_90(inside: Array) -> Array:
    """How often the central 90% interval holds the observation."""
    return inside
