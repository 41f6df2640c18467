"""Checking a forecaster's settings."""

import numpy as np

import verif


def check(settings: object, **limits: float | tuple[float, float]) -> None:
    """Refuse a setting, or a list of values to try, below its least or outside (least, most).

    A setting that is None has been left to its default.
    """
    for name, limit in limits.items():
        if (given := getattr(settings, name)) is None:
            continue
        least, most = limit if isinstance(limit, tuple) else (limit, np.inf)
        values = np.atleast_1d(given)
        if not (values.size and (np.isfinite(values) & (values >= least) & (values <= most)).all()):
            needed = f"at least {least:g}" if most == np.inf else f"from {least:g} to {most:g}"
            raise verif.VerifError(f"{name} must be {needed}, not {given}.")
