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
    error, scale, df = error[rest], scale[rest], _once_if_same(df[rest])
    crps[rest] = np.where(scale == 0, np.abs(error), scale * _student(error / scale, df)[0])
    return crps


def family_crps(error: Array, scale: Array, family: Any, shapes: Sequence[Array]) -> Array:
    """For any family of scipy's: in closed form where there is one, and else by quadrature."""
    from verif.totals.cases.closed_forms import CLOSED_FORMS

    z, shapes = error / scale, [_once_if_same(shape) for shape in shapes]
    valid = ~np.isnan(family.support(*shapes)[0])
    form = CLOSED_FORMS.get(family.name)
    crps = np.where(valid, form(z, *shapes) if form else np.nan * z, np.nan)
    for i in np.flatnonzero(~np.isfinite(crps) & np.isfinite(z) & valid):
        crps[i] = _integrated(z[i], family(*(shape[i % shape.size] for shape in shapes)))
    return np.where(scale == 0, np.abs(error), scale * crps)


def _once_if_same(shape: Array) -> Array:
    return (shape[:1] if (shape == shape[:1]).all() else shape).astype(float)


def _integrated(z: float, standard: Any) -> float:
    from properscoring import crps_quadrature

    low, high = standard.ppf([1e-9, 1 - 1e-9])
    inside = np.clip(z, low, high)
    return crps_quadrature(inside, standard.cdf, low, high, tol=np.inf) + abs(z - inside)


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
