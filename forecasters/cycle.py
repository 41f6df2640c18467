"""The time of year, for methods that learn from several seasons at once."""

import numpy as np


def harmonics(months: np.ndarray | int, count: int) -> np.ndarray:
    """(..., wave): 1, then the cosine and the sine of each harmonic of the year."""
    angles = 2 * np.pi / 12 * np.multiply.outer(months, (np.arange(2 * count + 1) + 1) // 2)
    return np.where(np.arange(2 * count + 1) % 2, np.sin(angles), np.cos(angles))


def seasonal(x: np.ndarray, months: np.ndarray | int, count: int) -> np.ndarray:
    """Columns (..., column) times each wave, column by column, so that slopes follow the year."""
    return (x[..., None] * harmonics(months, count)[..., None, :]).reshape(*x.shape[:-1], -1)


def near(months: np.ndarray, month: int) -> np.ndarray:
    """Which months are nearest to a time of year, or one further from it.

    >>> near(np.array([0, 1, 2, 11, 12]), 0)
    array([ True,  True, False,  True,  True])
    """
    apart = np.abs((months - month + 6) % 12 - 6)
    return apart <= apart.min() + 1
