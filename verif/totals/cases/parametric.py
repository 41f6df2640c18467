"""The CRPS of distributions that have a location and a scale."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from verif.kinds.forecast import Array
from verif.totals.compiled import kernel

KNOTS, FARTHEST = 512, 8  # For each unit of scale; and where a normal's tail ends.
Z = np.arange(KNOTS * FARTHEST + 2) / KNOTS


def normal_crps(error: Array, scale: Array) -> Array:
    """Gneiting et al. (2005), to 13 digits."""
    return _interpolated(error, scale, _normal_cubics(), 1 / math.sqrt(math.pi))


def student_crps(error: Array, scale: Array, df: Array) -> Array:
    """Jordan, Krüger and Lerch (2019). It needs more than one degree of freedom."""
    if df.size > Z.size and np.fmin.reduce(df) == (common := np.fmax.reduce(df)):
        crps = _interpolated(error, scale, _student_cubics(float(common)), np.nan)
    else:
        crps = np.full(error.size, np.nan)
    rest = np.flatnonzero(np.isnan(crps))
    error, scale, df = error[rest], scale[rest], df[rest].astype(float)
    df = df[:1] if (df == df[:1]).all() else df
    crps[rest] = np.where(scale == 0, np.abs(error), scale * _student(error / scale, df)[0])
    return crps


def integrated_crps(error: Array, scale: Array, family: Any, shapes: Sequence[Array]) -> Array:
    """For any family of scipy's, by quadrature."""
    from properscoring import crps_quadrature

    z, crps = error / scale, np.where(scale == 0, np.abs(error), np.nan)
    for i in np.flatnonzero(np.isfinite(z + sum(shapes))):
        frozen = family(*(float(shape[i]) for shape in shapes))
        low, high = frozen.ppf([1e-9, 1 - 1e-9])
        inside = np.clip(z[i], low, high)
        within = crps_quadrature(inside, frozen.cdf, low, high, tol=np.inf)
        crps[i] = scale[i] * (within + abs(z[i] - inside))
    return crps


def _student(z: Array, df: Array | float) -> tuple[Array, Array]:
    """The CRPS of the standard form, and its slope."""
    from scipy.special import beta, stdtr

    area, slope = beta(0.5, df / 2), 2 * stdtr(df, z) - 1
    peak = np.exp((1 - df) / 2 * np.log1p(z**2 / df))
    tails = 2 * np.sqrt(df) / ((df - 1) * area) * (peak - beta(0.5, df - 0.5) / area)
    return np.where(df > 1, z * slope + tails, np.nan), slope


@lru_cache(maxsize=16)
def _student_cubics(df: float) -> Array:
    return _cubics(*_student(Z, df))


@cache
def _normal_cubics() -> Array:
    slope = np.array([math.erf(z / math.sqrt(2)) for z in Z])
    tails = (math.sqrt(2) * np.exp(-(Z**2) / 2) - 1) / math.sqrt(math.pi)
    return _cubics(Z * slope + tails, slope)


def _cubics(crps: Array, slope: Array) -> Array:
    """A standard form's CRPS between knots. The special functions are ten times slower or more."""
    rise, first, last = np.diff(crps), slope[:-1] / KNOTS, slope[1:] / KNOTS
    return np.column_stack([crps[:-1], first, 3 * rise - 2 * first - last, first + last - 2 * rise])


@kernel
def _interpolated(error: Array, scale: Array, cubics: Array, shortfall: float) -> Array:
    """Far out, the CRPS falls short of the error by a share of the scale."""
    crps = np.empty(error.size)
    for i in range(error.size):
        z = abs(error[i]) / scale[i]
        if z < FARTHEST:
            knot = np.uint32(z * KNOTS)
            t = z * KNOTS - knot
            cubic = cubics[knot, 1] + t * (cubics[knot, 2] + t * cubics[knot, 3])
            crps[i] = scale[i] * (cubics[knot, 0] + t * cubic)
        else:
            crps[i] = abs(error[i]) - scale[i] * shortfall
    return crps
