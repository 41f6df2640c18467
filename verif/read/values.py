"""Percentages, normal distributions, and values that cannot be what they are said to be."""

from collections.abc import Callable
from typing import Any

import numpy as np
import xarray as xr

from verif.errors import DataError, ReadError
from verif.kinds import Categories, Distribution, Forecast, Probability, Quantiles
from verif.read import cases
from verif.read.contents import Reading
from verif.read.names import listed


def as_fractions(forecast: Forecast, reading: Reading, look: bool = True) -> Forecast:
    """Probabilities as fractions, where their units or, if we may look, values show percent."""
    if not isinstance(forecast, Probability | Categories):
        return forecast
    values = forecast.values
    units = str(values.attrs.get("units", "")).lower()
    percent = "%" in units or "percent" in units
    if not percent and look and values.size:
        sample = (
            values.isel({d: slice(200) for d in forecast.case_dims}) if values.chunks else values
        )
        sizes = sample.to_numpy()
        if forecast.dim:
            sizes = sizes.sum(values.get_axis_num(forecast.dim))
        # One slip among fractions is an error, and not a sign that all are percentages.
        percent = (sizes > 1.5).sum() > ((sizes > 0) & (sizes <= 1.5)).sum()
    if not percent:
        return forecast
    reading.audit.converted("probabilities from percent to fractions")
    return forecast.with_parts(values=(values / 100).rename(values.name).assign_attrs(units="1"))


def check_sds(means: list[Any], sds: list[Any], reading: Reading) -> None:
    """Refuse standard deviations that do not go one to one with means."""
    if len(means) != len(sds):
        raise ReadError(
            f"each standard deviation, {listed(sds)}, needs a mean of its own. Name the means in "
            "the same order, with --as point=NAMES."
        )
    pairs = listed(f"{mean} and {sd}" for mean, sd in zip(means, sds, strict=True))
    reading.audit.assumed(f"a normal distribution, with the mean and standard deviation {pairs}")


def normal(mean: xr.DataArray, sd: xr.DataArray) -> Forecast:
    """The forecast that a mean and a standard deviation make."""
    forecast = Distribution("normal", loc=mean, scale=sd)
    return forecast.with_parts(values=forecast.values.rename(mean.name))


def check(forecast: Forecast, line: Callable[[int], str] | None = None) -> None:
    """Refuse impossible probabilities, spreads and quantiles, naming the first such case."""
    values = forecast.values
    if values.chunks or not isinstance(
        forecast, Probability | Categories | Quantiles | Distribution
    ):
        return
    held = values.transpose(*forecast.case_dims, ...).to_numpy()
    held = held if forecast.dim else held[..., None]

    def refuse(wrong: Any, fault: str, remedy: str) -> None:
        if wrong.any():
            position = np.unravel_index(wrong.argmax(), wrong.shape)
            case: xr.DataArray = values.isel(dict(zip(forecast.case_dims, position, strict=True)))
            place = line(int(position[0])) if line else ""
            place = ", ".join(filter(None, [place, cases.described(case)]))
            shown = ", ".join(f"{value:g}" for value in held[position][:25])
            raise DataError(f"{fault} at {place}: {shown}. {remedy}")

    if isinstance(forecast, Distribution):
        refuse(held[..., 1] < 0, "a standard deviation is negative", "Correct it.")
        return
    if isinstance(forecast, Quantiles):
        crossing = held < np.fmax.accumulate(held, axis=-1) - 1e-6 * np.abs(held)
        refuse(crossing.any(-1), "the quantiles cross", "Each must be at least the one before.")
        return
    refuse(
        ((held < -1e-6) | (held > 1 + 1e-6)).any(-1),
        "a probability is outside 0 to 1",
        "Correct it, or give --missing if it is a code for no value.",
    )
    if forecast.dim:
        refuse(
            np.abs(held.sum(-1) - 1) > 0.0101 * held.shape[-1],
            "the categories' probabilities do not add up to 1",
            "Correct them, or name every category with --as category=NAMES.",
        )
