"""Calibration, by lead. Each block of time is corrected from the other blocks alone."""

import numpy as np

from verif.errors import unknown
from verif.kinds import Forecast
from verif.verification.calibration.folds import Folds
from verif.verification.calibration.moments import mean_and_variance
from verif.verification.calibration.probabilities import isotonic_regression, relabelling
from verif.verification.plan import Verification

METHODS = {
    "relabelling": relabelling,
    "isotonic": isotonic_regression,
    "mean-variance": mean_and_variance,
}
ALIASES = {"relabel": "relabelling", "relabeling": "relabelling", "mva": "mean-variance"}


def calibrated(verification: Verification, method: str) -> dict[str, Forecast]:
    """Each forecast of a verification, calibrated."""
    method = str(method).lower().replace("_", "-").replace(" ", "-")
    if (method := ALIASES.get(method, method)) not in METHODS:
        raise unknown("method of calibration", method, METHODS)
    pairs, folds = verification.pairs, Folds(verification)
    pairs.audit.converted(f"forecasts by {method} calibration, cross-validated in time")
    with np.errstate(all="ignore"):
        return {name: METHODS[method](folds, name) for name in pairs.forecasts}
