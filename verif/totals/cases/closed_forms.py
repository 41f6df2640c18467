"""The CRPS of standard forms, by scipy's names and shapes (Jordan, Krüger and Lerch 2019).

Where a formula does not hold, as when there is no mean, it gives NaN.
"""

from collections.abc import Callable

import numpy as np
from scipy import special

from verif.kinds.forecast import Array


def logistic(z: Array) -> Array:
    return np.abs(z) + 2 * np.log1p(np.exp(-np.abs(z))) - 1


def laplace(z: Array) -> Array:
    return np.abs(z) + np.exp(-np.abs(z)) - 3 / 4


def uniform(z: Array) -> Array:
    below = z.clip(0, 1)
    return np.abs(z - below) + below * (below - 1) + 1 / 3


def expon(z: Array) -> Array:
    return np.abs(z) + 2 * np.expm1(-z.clip(0)) + 1 / 2


def gamma(z: Array, a: Array) -> Array:
    x, of_a = z.clip(0), special.gammaln(a)
    z_density = np.exp(a * np.log(x) - x - of_a)
    spread = np.exp(special.gammaln(a + 0.5) - of_a) / np.sqrt(np.pi)
    return (z - a) * (2 * special.gammainc(a, x) - 1) + 2 * z_density - spread


def beta(z: Array, a: Array, b: Array) -> Array:
    x, mean, area = z.clip(0, 1), a / (a + b), special.betaln(a, b)
    edge = np.exp(a * np.log(x) + b * np.log1p(-x) - area)
    spread = np.exp(special.betaln(2 * a, 2 * b) - 2 * area)
    return (z - mean) * (2 * special.betainc(a, b, x) - 1) + 2 * (edge - spread) / (a + b)


def lognorm(z: Array, s: Array) -> Array:
    normal = np.log(z.clip(0)) / s
    partial = special.ndtr(normal - s) - special.ndtr(-s / np.sqrt(2))
    return z * (2 * special.ndtr(normal) - 1) - 2 * np.exp(s**2 / 2) * partial


def fisk(z: Array, c: Array) -> Array:
    s, below = np.where(c > 1, 1 / c, np.nan), special.expit(c * np.log(z.clip(0)))
    partial = special.betainc(1 + s, 1 - s, below)
    return z * (2 * below - 1) - (2 * partial + s - 1) / np.sinc(s)


def loglaplace(z: Array, c: Array) -> Array:
    s, side = np.where(c > 1, 1 / c, np.nan), np.where(z < 1, 1, -1)
    tail = z.clip(0) ** (side * c)
    return side * (z * (tail - 1) + (1 - tail * z.clip(0)) / (1 + side * s)) + s / (4 - s**2)


def truncnorm(z: Array, a: Array, b: Array) -> Array:
    # Mirrored so that the mass lies on the left, where the normal's tail keeps its digits.
    z, a, b = np.where(a > 0, -z, z), np.where(a > 0, -b, a), np.where(a > 0, -a, b)
    x, first = z.clip(a, b), special.ndtr(a)
    mass = special.ndtr(b) - first
    spread = (special.ndtr(b * np.sqrt(2)) - special.ndtr(a * np.sqrt(2))) / mass**2
    inside = x * (2 * (special.ndtr(x) - first) - mass) + np.exp(-(x**2) / 2) * np.sqrt(2 / np.pi)
    return np.abs(z - x) + inside / mass - spread / np.sqrt(np.pi)


def gumbel_r(z: Array) -> Array:
    # Far to the right the integral is -z - gamma to the last digit, and its argument underflows.
    integral = np.where(z < 40, special.exp1(np.exp(-z)), z - np.euler_gamma)
    return 2 * integral - z + np.euler_gamma - np.log(2)


def genextreme(z: Array, c: Array) -> Array:
    c = np.where(c > -1, np.where(np.abs(c) < 1e-7, 1e-7, c), np.nan)  # Near enough to Gumbel's.
    rate = np.exp(np.log1p((-c * z).clip(-1)) / c)
    partial = special.gamma(1 + c) * (2.0**-c - 2 * special.gammainc(1 + c, rate))
    return (1 / c - z) * (1 - 2 * np.exp(-rate)) + partial / c


def genpareto(z: Array, c: Array) -> Array:
    c, x = np.where(c < 1, c, np.nan), z.clip(0)
    log_above = np.where(c == 0, -x, -np.log1p((c * x).clip(-1)) / c)
    return np.abs(z) + 2 * np.expm1((1 - c) * log_above) / (1 - c) + 1 / (2 - c)


CLOSED_FORMS: dict[str, Callable[..., Array]] = {
    form.__name__: form
    for form in (
        *(logistic, laplace, uniform, expon, gamma, beta, lognorm, fisk, loglaplace, truncnorm),
        *(gumbel_r, genextreme, genpareto),
    )
}
