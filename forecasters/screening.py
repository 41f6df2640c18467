"""Forward, backward and stepwise screening at each place, by the sweep operator."""

import numpy as np

import verif
from forecasters.regression import COLLINEAR
from forecasters.scaling import standardising

MOST_CANDIDATES = 2_000


def screen(
    x: np.ndarray, y: np.ndarray, method: str, stop: str, threshold: float, most: int
) -> np.ndarray:
    """The columns (place, slot) of ``x`` that each place of ``y`` keeps; -1 fills the rest."""
    if x.shape[1] > MOST_CANDIDATES:
        raise verif.VerifError(
            f"Screening takes up to {MOST_CANDIDATES:,} columns, not {x.shape[1]:,}. "
            "Use a field's PCs, or the points in a box."
        )
    centre, spread = standardising(x)
    rule = (
        _least_f(stop, threshold, np.arange(len(x) + 1).clip(1)),
        float(threshold) if stop == "r2" else 0.0,
        float(threshold) if stop == "cross-validation" else np.nan,
    )
    kept = _screen(
        np.ascontiguousarray((x - centre) / spread),
        np.array(y.T, order="C"),
        rule,
        method != "backward",
        method != "forward",
        most,
    )
    order = np.argsort(~kept, axis=1, kind="stable")[:, : kept.sum(1).max()]
    return np.where(np.take_along_axis(kept, order, 1), order, -1)


def _least_f(stop: str, threshold: float, df: np.ndarray) -> np.ndarray:
    """The partial F that a column must pass, for each number of degrees of freedom left."""
    from scipy.special import fdtri

    if stop == "f-test":
        return fdtri(1, df, 1 - threshold)
    return (df + 1) / (1 - threshold) - df if stop == "mse" else np.zeros(len(df))


@verif.kernel
def _screen(
    x: np.ndarray, y: np.ndarray, rule: tuple, adding: bool, dropping: bool, most: int
) -> np.ndarray:
    columns = x.shape[1]
    kept = np.zeros((len(y), columns), np.bool_)
    for place in range(len(y)):
        data = _centred(x, y[place])
        products, inside, years = data.T @ data, kept[place], len(data)
        total = products[columns, columns]
        if years < 3 or total <= 0:
            continue
        for column in range(0 if adding else columns):
            if products[column, column] > COLLINEAR * years and inside.sum() < years - 2:
                _sweep(products, inside, column)
        for _ in range(4 * columns):
            if dropping and inside.any():
                weakest = _extreme(products, inside, True, years)
                if inside.sum() > most or not _earns(data, products, inside, weakest, total, rule):
                    _sweep(products, inside, weakest)
                    continue
            best = _extreme(products, inside, False, years)
            if not adding or best < 0 or inside.sum() >= min(most, years - 2):
                break
            _sweep(products, inside, best)
            if not _earns(data, products, inside, best, total, rule):
                _sweep(products, inside, best)
                break
    return kept


@verif.kernel
def _centred(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The anomalies of x and, last, of y, in the years that have y."""
    rows = [year for year in range(len(y)) if not np.isnan(y[year])]
    data = np.empty((len(rows), x.shape[1] + 1))
    for column in range(data.shape[1]):
        mean = 0.0
        for row, year in enumerate(rows):
            data[row, column] = x[year, column] if column < x.shape[1] else y[year]
            mean += data[row, column] / len(rows)
        for row in range(len(rows)):
            data[row, column] -= mean
    return data


@verif.kernel
def _sweep(products: np.ndarray, inside: np.ndarray, pivot: int) -> None:
    """Move a column into the equation, or out of it again.

    The block of those inside is then their inverse, and the last column holds their slopes.
    """
    size, divisor = len(products), products[pivot, pivot]
    products[pivot, pivot] = 1
    for column in range(size):
        products[pivot, column] /= divisor
    for row in range(size):
        if row != pivot:
            factor, products[row, pivot] = products[row, pivot], 0
            for column in range(size):
                products[row, column] -= factor * products[pivot, column]
    inside[pivot] = not inside[pivot]


@verif.kernel
def _extreme(products: np.ndarray, inside: np.ndarray, weakest: bool, years: int) -> int:
    """The column inside that explains least, or the one outside that would explain most."""
    found, record = -1, -np.inf
    for column in range(len(inside)):
        if inside[column] == weakest and (weakest or products[column, column] > COLLINEAR * years):
            gain = products[column, -1] ** 2 / products[column, column] * (-1 if weakest else 1)
            if gain > record:
                found, record = column, gain
    return found


@verif.kernel
def _earns(
    data: np.ndarray,
    products: np.ndarray,
    inside: np.ndarray,
    column: int,
    total: float,
    rule: tuple,
) -> bool:
    """Whether a column in the equation passes the stopping rule."""
    least_f, least_share, least_fall = rule
    gain = products[column, -1] ** 2 / products[column, column]
    df = len(data) - 1 - inside.sum()
    if gain <= least_f[df] * products[-1, -1] / df + max(least_share, COLLINEAR) * total:
        return False
    if np.isnan(least_fall):
        return True
    with_it = _press(data, products, inside)
    _sweep(products, inside, column)
    without = _press(data, products, inside)
    _sweep(products, inside, column)
    return with_it < (1 - least_fall) * without


@verif.kernel
def _press(data: np.ndarray, products: np.ndarray, inside: np.ndarray) -> float:
    """The sum of squared errors when each year is left out in turn."""
    columns = [column for column in range(len(inside)) if inside[column]]
    press = 0.0
    for year in data:
        residual, leverage = year[-1], 1 / len(data)
        for a in columns:
            residual -= products[a, -1] * year[a]
            for b in columns:
                leverage += year[a] * products[a, b] * year[b]
        press += (residual / (1 - leverage)) ** 2
    return press
