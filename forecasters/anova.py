"""A regression's tables and residuals, as plain labelled data."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

import verif
from forecasters.design import Design
from forecasters.regression import Regression


def details(
    fit: Regression,
    y: np.ndarray,
    design: Design,
    terms: Callable[[int], tuple[str, ...]],
    places: verif.Places,
) -> Iterator[verif.Detail]:
    """All about the equation of the only place, or of the place with the median R2."""
    able = np.flatnonzero(~np.isnan(fit.df))
    if not able.size:
        return
    explained = 1 - fit.unexplained[able] / fit.total[able]
    place = int(able[np.argsort(explained)[len(able) // 2]])
    where = f" at {places.name(place)}, which has the median R2" * (len(places) > 1)
    rows = ~np.isnan(y[:, place])
    residuals, years = fit.residuals[rows, place], design.table.years[rows]
    fitted = y[rows, place] - residuals
    sources = _variance_table(fit, place)
    yield verif.Detail("Goodness of fit" + where, _goodness(fit, place, residuals))
    yield verif.Detail("Analysis of variance" + where, sources)
    yield verif.Detail("Coefficients" + where, _coefficients(fit, place, terms(place)))
    series = {"year": years, "observed": y[rows, place], "fitted": fitted}
    yield verif.Detail("Fitted values" + where, series, show="line")
    yield verif.Detail("Residuals" + where, {"year": years, "residual": residuals}, show="line")
    against = {"fitted": fitted, "residual": residuals}
    yield verif.Detail("Residuals against fitted values" + where, against, show="scatter")
    normal = _quantiles(residuals / np.sqrt(fit.variance[place]))
    yield verif.Detail("Q-Q plot of the residuals" + where, normal, show="qq")


def _goodness(fit: Regression, place: int, residuals: np.ndarray) -> dict[str, list]:
    total, variance, count = fit.total[place], fit.variance[place], fit.count[place]
    return {
        "years": [int(count)],
        "R2": [1 - fit.unexplained[place] / total],
        "adjusted R2": [1 - variance / (total / (count - 1))],
        "standard error": [np.sqrt(variance)],
        "Durbin-Watson": [(np.diff(residuals) ** 2).sum() / (variance * fit.df[place])],
    }


def _variance_table(fit: Regression, place: int) -> dict[str, object]:
    from scipy.special import fdtrc

    df = np.array([fit.count[place] - 1 - fit.df[place], fit.df[place], fit.count[place] - 1])
    total, unexplained = fit.total[place], fit.unexplained[place]
    squares = np.array([total - unexplained, unexplained, total])
    means = squares / np.where(df > 0, df, np.nan)
    ratio = means[0] / fit.variance[place]
    return {
        "source": ["regression", "residual", "total"],
        "df": df.astype(int),
        "sum of squares": squares,
        "mean square": means,
        "F": [ratio, np.nan, np.nan],
        "p": [fdtrc(df[0], df[1], ratio), np.nan, np.nan],
    }


def _coefficients(fit: Regression, place: int, names: tuple[str, ...]) -> dict[str, object]:
    from scipy.special import stdtr, stdtrit

    filled, df = slice(len(names)), fit.df[place]
    inverse = fit.inverse[min(place, len(fit.inverse) - 1)][filled, filled]
    at_zero = fit.leverage(np.zeros(fit.slopes.shape[1]))[place]
    values = np.array([fit.intercept[place], *fit.slopes[place, filled]])
    errors = np.sqrt(fit.variance[place] * np.array([at_zero, *inverse.diagonal()]))
    errors[errors == 0] = np.nan  # A constant column has no slope to estimate.
    reach = stdtrit(df, 0.975) * errors
    spread = fit.spread[min(place, len(fit.spread) - 1), filled]
    return {
        "term": ["intercept", *names],
        "coefficient": values,
        "standard error": errors,
        "t": values / errors,
        "p": 2 * stdtr(df, -np.abs(values / errors)),
        "95% low": values - reach,
        "95% high": values + reach,
        "VIF": np.array([np.nan, *inverse.diagonal() * spread]),
    }


def _quantiles(standard: np.ndarray) -> dict[str, np.ndarray]:
    from scipy.special import ndtri

    levels = np.arange(1, len(standard) + 1) / (len(standard) + 1)
    return {"normal quantile": ndtri(levels), "standardised residual": np.sort(standard)}
