"""``verify``: many scores, their intervals and the diagrams, from one pass."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from verif.api.preparing import Settings, from_files, is_named, paired
from verif.api.result import Result
from verif.errors import PairingError
from verif.kinds import Forecast
from verif.kinds.forecast import Array
from verif.pair import Moments, check_same_quantity
from verif.scores import Score
from verif.scores.correlation import correlation, variance
from verif.totals.groups import Groups
from verif.verification import Findings, Request, Verification
from verif.verification.calibration import calibrated
from verif.verification.choice import look_up
from verif.verification.options import Names, names

MOST_GROUPS_AT_ONCE = 500
"""With more, as in a map, diagrams and comparisons wait until they are asked for."""


def verify(
    forecast: Any,
    observed: Any = None,
    *,
    scores: Names | Sequence[str | Score] | None = None,
    by: Names | None = None,
    calibrate: str | None = None,
    intervals: bool = True,
    **settings: Unpack[Settings],
) -> Result:
    """Score forecasts against observations.

    ``forecast`` is an array, a kind such as ``verif.Ensemble``, a table or a path; rivals come in
    a dictionary. ``scores`` defaults to the usual set for the kind, and ``by`` to ``lead``;
    ``by=()`` pools. ``calibrate`` scores each forecast beside its calibrated twin.

    >>> result = verif.verify({"a": [1.0, 2.0], "b": [1.0, 5.0]}, [1.0, 3.0], scores="mae")
    >>> result.scores["mae"].values.tolist()
    [0.5, 1.0]
    """
    wanted = look_up(names(scores)) or None
    verification = Verification.of(*paired(forecast, observed, by, wanted, settings))
    if calibrate:
        verification = verification.widened
        twins = {f"{name} calibrated": f for name, f in calibrated(verification, calibrate).items()}
        verification = verification.changed(forecasts=verification.pairs.forecasts | twins)
    request = Request(by, wanted, (), intervals, comparisons=False)
    if Groups.of(verification.layout, verification.grouping(by)).count <= MOST_GROUPS_AT_ONCE:
        tabled = wanted is None or any("event" in score.needs for score in wanted)
        diagrams = ["rank_histogram", *["reliability", "corp", "roc", "value"] * tabled]
        request = replace(request, diagrams=diagrams, comparisons=True)
    checks = [] if verification.options.anomalies else [_LEVELS]
    findings, *levels = verification.find(request, *checks)
    named = is_named(forecast) or len(verification.pairs.forecasts) > 1
    result = Result(verification, request, findings, named)
    result.settings = {"scores": scores, "by": by, "calibrate": calibrate, **settings}
    counts = Counter[str]()
    for (cause, _), count in findings.census.items():
        counts[cause] += count
    if not counts["scored"] and (from_files(forecast) or counts["no reference"]):
        raise PairingError(f"No case can be scored.\n{result.audit}")
    for name in verification.pairs.forecasts:
        given = {score for forecaster, score, _ in findings.estimates if forecaster == name}
        if lacking := [score.name for score in wanted or () if score.name not in given]:
            result.audit.noted(f"that {name!r} is of a kind that has no {', '.join(lacking)}")
    for found in levels:
        _check_quantities(found, verification)
    return result


def calibrate(
    forecast: Any, observed: Any = None, *, method: str, **settings: Unpack[Settings]
) -> Forecast | dict[str, Forecast]:
    """The forecast, calibrated by lead, each block of time from the others alone.

    ``"mean-variance"`` keeps the kind. ``"relabelling"`` and ``"isotonic"`` give probabilities for
    the ``events`` or ``categories``. Rivals in a dictionary come back in one.
    """
    found = calibrated(Verification.of(*paired(forecast, observed, None, None, settings)), method)
    return found if is_named(forecast) or len(found) > 1 else next(iter(found.values()))


def _level(position: int) -> Score:
    """One of the means that a correlation is made from."""

    def formula(*means: Array) -> Array:
        return means[position]

    return replace(correlation, name=str(position), formula=formula)


_LEVELS = Request(
    (), [_level(i) for i in range(4)], intervals=False, comparisons=False, lenient=True
)


def _check_quantities(found: Findings, verification: Verification) -> None:
    for name in verification.pairs.forecasts:
        if (name, "0", None) in found.estimates:
            means = np.array([found.estimates[name, str(i), None][0] for i in range(4)])
            spreads = np.sqrt(variance(means[:2], means[2:]))
            centre = verification.supply.centre
            forecast, observed = (
                Moments(float(centre + means[i]), float(spreads[i])) for i in range(2)
            )
            check_same_quantity(name, forecast, observed, verification.pairs)
