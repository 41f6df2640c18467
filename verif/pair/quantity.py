"""Noticing that forecasts and observations are plainly not of the same quantity."""

import math
from typing import NamedTuple

import numpy as np

from verif.errors import PairingError
from verif.pair import units
from verif.pair.pairs import Pairs
from verif.read import clock

FEWEST_CASES = 10
FREEZING = 273.15
LARGEST_BIAS = 12
"""Between a side that is centred on zero and one that is not: more than any bias in degrees."""
LARGEST_RATIO = 8
SMALLEST_RATIO = 2.5
"""Twice the rain is a bias, whatever the length of the period."""


class QuantityError(PairingError):
    """Its arguments are what was found, and then the advice for a file."""

    def __str__(self) -> str:
        return " ".join(self.args)


class Moments(NamedTuple):
    """The mean and the standard deviation of one side, over the matched cases."""

    mean: float
    sd: float


def check_same_quantity(name: str, forecast: Moments, observed: Moments, pairs: Pairs) -> None:
    """Stop where no bias could explain the difference between the two sides."""
    if pairs.units_stated or not all(map(math.isfinite, (*forecast, *observed))):
        return
    if cause := _kelvin(forecast, observed) or _other_cause(name, forecast, observed, pairs):
        raise QuantityError(
            f"The forecast {name!r} and the observations do not look like the same quantity: "
            f"their means are {forecast.mean:.4g} and {observed.mean:.4g}, and their standard "
            f"deviations {forecast.sd:.3g} and {observed.sd:.3g}.",
            f"{cause} To score them as they are, give --units and --obs-units the same value.",
        )


def _kelvin(forecast: Moments, observed: Moments) -> str | None:
    low, high = sorted([forecast, observed])
    if abs(high.mean - low.mean - FREEZING) > 20 or abs(low.mean) > 60 or max(low.sd, high.sd) > 40:
        return None
    own, other = ("K", "degC") if high is forecast else ("degC", "K")
    return (
        f"One seems to be in kelvin and the other in Celsius: give --units {own} --obs-units "
        f"{other}, or --anomalies if one side holds anomalies."
    )


def _other_cause(name: str, forecast: Moments, observed: Moments, pairs: Pairs) -> str | None:
    values = pairs.forecasts[name].values
    dated = "time" in values.coords and clock.is_time(values["time"])
    cases = math.prod(values.sizes[dim] for dim in pairs.forecasts[name].case_dims)
    if not dated or cases < FEWEST_CASES or not forecast.sd or not observed.sd:
        return None
    low, high = sorted([forecast, observed], key=lambda side: abs(side.mean))
    smaller, larger, option = (
        ("forecast", "observations", "--units")
        if low is forecast
        else ("observations", "forecast", "--obs-units")
    )
    rain = any(units.is_rain(side) or units.is_amount(side) for side in (values, pairs.observed))
    ratio = _ratio(low, high, rain)
    for unit, count in _lengths(pairs, name).items():
        if min(count, ratio) > SMALLEST_RATIO and 0.7 < ratio / count < 1.4:
            return (
                f"The {larger} may be totals over the period, and the {smaller} means for each "
                f"of its {count:.3g} {unit}s: state the units of each, as in {option} mm/{unit} "
                "with mm for the other side."
            )
    if ratio > LARGEST_RATIO and high.sd / low.sd > LARGEST_RATIO / 2:
        return (
            f"One is about {ratio:.3g} times the other, so their units seem not to be what the "
            "files say, or one holds running totals: give --units and --obs-units, or "
            "--accumulated."
        )
    if _are_anomalies(low, high, rain):
        return f"The {smaller} may be anomalies, and the {larger} not: give --anomalies."
    return None


def _ratio(low: Moments, high: Moments, rain: bool) -> float:
    """How many times one positive quantity is the other, if its spread grows too; or else 1."""
    positive = min(low.mean / low.sd, high.mean / high.sd) > (0.15 if rain else 0.7)
    if not positive or high.sd < max(1.25, high.mean / low.mean / 4) * low.sd:
        return 1
    return high.mean / low.mean


def _are_anomalies(low: Moments, high: Moments, rain: bool) -> bool:
    """Whether one side is centred on zero, and the other further away than any bias."""
    if rain and low.mean < 0.1 * low.sd and high.mean > max(high.sd / 2, 10 * abs(low.mean)):
        return True
    apart = abs(high.mean - low.mean)
    return abs(low.mean) < 2 * low.sd and apart > max(LARGEST_BIAS, 4 * low.sd, high.sd)


def _lengths(pairs: Pairs, name: str) -> dict[str, float]:
    """The usual length of the cases' periods, and of a month, in months and in days."""
    values = pairs.forecasts[name].values
    if "end" not in values.coords:
        return {}
    known = values["end"].notnull().to_numpy()
    seconds = float(np.mean((clock.ticks(values["end"]) - clock.ticks(values["time"]))[known]))
    return {"month": seconds / units.MEAN_MONTH, "day": seconds / clock.DAY}
