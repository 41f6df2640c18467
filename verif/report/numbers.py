"""Numbers as they are shown."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np


def decimals(values: Iterable[float], units: str = "", digits: int = 3) -> int:
    """How many decimals suit values that are shown together.

    >>> decimals([0.7522, -1.4]), decimals([17900.3], "mm"), decimals([0.00123], "mm")
    (3, 0, 5)
    """
    sizes = np.abs(np.asarray(values, float))
    largest = sizes[np.isfinite(sizes)].max(initial=0)
    places = max(digits - 1 - math.floor(math.log10(largest)), 0) if largest > 1e-12 else digits
    if units == "%":
        return min(places, 1)
    if units:
        return places
    return digits + int(1e-12 < largest < 10.0 ** (1 - digits)) if largest < 10 else places


def decimals_of(estimates: Any, units: str = "") -> int:
    """The same for a table's ``value``, ``low`` and ``high``. Wide intervals need fewer.

    >>> decimals_of({"value": [-0.457], "low": [-21.3], "high": [20.4]}, "mm")
    1
    """
    value, low, high = (np.ravel(estimates[key]) for key in ("value", "low", "high"))
    reaches = (high - low)[np.isfinite(high - low)] / 2
    return decimals([*value, reaches.min() if reaches.size else 0], units)


def typeset(value: float, places: int) -> str:
    """A value for a page, with a true minus sign.

    >>> typeset(-0.5, 2), typeset(17900.3, 0)
    ('−0.50', '17,900')
    """
    text = f"{value:,.{places}f}" if 1e4 <= abs(value) < 1e7 else number(value, places)
    return text.replace("-", "−")


def number(value: float, places: int) -> str:
    """A value, without the sign of a zero.

    >>> number(-0.0001, 2), number(17900.3, 0), number(float("nan"), 2)
    ('0.00', '17900', '-')
    """
    if math.isnan(value):
        return "-"
    return f"{value:z.{places}f}" if abs(value) < 1e7 and places < 8 else f"{value:z.2e}"
