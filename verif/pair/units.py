"""Putting forecasts into the units of the observations."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from verif.audit import Audit
from verif.errors import PairingError
from verif.kinds import Categories, Forecast, Probability
from verif.read import clock, layout
from verif.read.choice import RAIN
from verif.read.contents import Contents
from verif.read.names import plain
from verif.read.units import SPELLINGS

MEAN_MONTH = 365.2425 * clock.DAY / 12
_DEPTHS: dict[str, float] = {"mm": 1, "kg m-2": 1, "kg/m2": 1, "l/m2": 1, "cm": 10, "m": 1000}
_DEPTHS |= dict.fromkeys(["in", "inch", "inches"], 25.4)
_PER = re.compile(r"(.+?)(?: ?/ ?| per )([a-z]+)|(.+?)[ .]([a-z]+)-1")
_METHOD = re.compile(r"(?:time|\bt|lead\w*|step|period): *(?:\w+: *)*(\w+)")
_NOT_AN_AMOUNT = re.compile(r"depth|height|level|stage|storage|moisture|column|precipitable|swe")


class Water(NamedTuple):
    """A depth of water in millimetres, fallen in a unit of time or in the value's own period."""

    millimetres: float
    per: str | None


def spelt(units: Any) -> str:
    """Units as UDUNITS spells them.

    >>> spelt("°C"), spelt("kg m**-2")
    ('degC', 'kg m-2')
    """
    text = " ".join(str(units or "").split())
    text = SPELLINGS.get(text.lower(), text)
    return re.sub(r"(?<=[a-zA-Z])(\*\*|\^)", "", text.replace("²", "2").replace("³", "3"))


def water(units: Any) -> Water | None:
    """What units would mean for rain.

    >>> water("kg m-2 s-1"), water("inches")
    (Water(millimetres=1, per='seconds'), Water(millimetres=25.4, per=None))
    """
    text = spelt(units).lower().replace("kg.m-2", "kg m-2")
    if text in _DEPTHS:
        return Water(_DEPTHS[text], None)
    found = _PER.fullmatch(text)
    depth, per = (
        (found[1] or found[3], clock.time_unit(found[2] or found[4])) if found else ("", "")
    )
    return Water(_DEPTHS[depth], per) if depth in _DEPTHS and per else None


def method(array: xr.DataArray) -> str | None:
    """What an array says was done over each value's period, such as ``sum`` or ``mean``."""
    found = _METHOD.findall(str(array.attrs.get("cell_methods")).lower())
    return found[-1] if found and found[-1] != "point" else None


def is_rain(array: xr.DataArray) -> bool:
    """Whether an array is called rain."""
    names = (array.name, array.attrs.get("standard_name"), array.attrs.get("long_name"))
    return any(RAIN.search(plain(name)) for name in names)


def is_amount(array: xr.DataArray) -> bool | None:
    """Whether values add up over time, as rain in millimetres does; None if nothing shows."""
    units = array.attrs.get("units")
    depth = water(units)
    if depth and depth.per:
        return False
    if method(array):
        return method(array) == "sum"
    called = _called(array)
    if _NOT_AN_AMOUNT.search(called):
        return False
    if not units:
        return is_rain(array) or None
    return depth is not None and (depth.millimetres < 1000 or is_rain(array) or "evap" in called)


def _called(array: xr.DataArray) -> str:
    return f"{array.name} {array.attrs.get('standard_name')} {array.attrs.get('long_name')}".lower()


def _is_difference(array: xr.DataArray) -> bool:
    """Whether values are departures, for which a kelvin is a degree Celsius."""
    return "anom" in _called(array) or "difference" in str(array.attrs.get("units_metadata"))


def measured(forecast: Forecast) -> xr.DataArray | None:
    """An array of a forecast that is in the data's units, if it has one."""
    if isinstance(forecast, Probability | Categories):
        return forecast.parts.get("mean", forecast.edges)
    return forecast.values


def stated(side: Contents, forecast_units: str | None, observed_units: str | None) -> Contents:
    """The units that the user gives, in place of any in the file."""
    forecasts = dict(side.forecasts)
    if forecast_units:
        forecasts = {name: _relabelled(one, forecast_units) for name, one in forecasts.items()}
    if side.observed is not None and observed_units:
        side = replace(side, observed=side.observed.assign_attrs(units=observed_units))
    return replace(side, forecasts=forecasts)


def in_units_of(side: Contents, observed: xr.DataArray, audit: Audit) -> Contents:
    """Forecasts move, and not observations, so that no value on a threshold is rounded off it."""
    target = observed.attrs.get("units")
    forecasts = dict(side.forecasts)
    for name, forecast in side.forecasts.items():
        array = measured(forecast)
        own = None if array is None else array.attrs.get("units")
        who = "the forecast" if name in ("", "forecast") else name
        if array is not None and bool(own) != bool(target) and side.from_file:
            lacking = "the observations" if own else who
            audit.assumed(f"the other side's units, {own or target}, for {lacking}")
        if not own or not target or spelt(own) == spelt(target):
            continue
        scale, offset = _conversion(str(own), str(target), side, observed)
        if _is_difference(forecast.values) or _is_difference(observed):
            offset = 0
        if isinstance(scale, xr.DataArray):
            scale = scale.astype(np.result_type(forecast.values.dtype, np.float32))
        changed = isinstance(scale, xr.DataArray) or (scale, offset) != (1, 0)
        forecasts[name] = _relabelled(
            forecast.rescaled(scale, offset) if changed else forecast, target
        )
        audit.converted(f"{who} from {own} to {target}")
    return replace(side, forecasts=forecasts)


def _relabelled(forecast: Forecast, units: str) -> Forecast:
    names = forecast.parts.keys() & forecast._in_data_units
    return forecast.with_parts(**{n: forecast.parts[n].assign_attrs(units=units) for n in names})


def _conversion(own: str, target: str, side: Contents, observed: xr.DataArray) -> tuple[Any, float]:
    source, wanted = water(own), water(target)
    # Metres a second are a speed, unless they are of rain.
    if source and wanted and (source.per == wanted.per or _is_water(side.first, observed)):
        spans = (
            1
            if source.per == wanted.per
            else _span(wanted.per, side, observed) / _span(source.per, side, observed)
        )
        return source.millimetres / wanted.millimetres * spans, 0
    import cf_units

    try:
        with cf_units.suppress_errors():
            zero, large = cf_units.Unit(spelt(own)).convert(np.array([0, 1e9]), spelt(target))
    except ValueError as error:
        raise PairingError(
            f"{side.source} is in {own!r} and the observations are in {target!r}, and the one "
            "cannot be converted to the other. Choose other variables or, if a label is wrong, "
            "give --units or --obs-units."
        ) from error
    return float(f"{(large - zero) / 1e9:.13g}"), float(f"{zero:.13g}")


def _is_water(*arrays: xr.DataArray) -> bool:
    depths = [water(array.attrs.get("units")) for array in arrays]
    return any(map(is_rain, arrays)) or all(d is None or d != (1000, "seconds") for d in depths)


def _span(per: str | None, side: Contents, observed: xr.DataArray) -> Any:
    """The seconds in a unit of time, or in each case's period."""
    if per in clock.SECONDS:
        return clock.SECONDS[per]
    months = layout.in_whole_months(side)
    if per and not months:
        return MEAN_MONTH * clock.MONTHS[per]
    if "end" not in side:
        step = clock.cadence(observed["time"]) if "time" in observed.coords else None
        if step is None or step[1] == "months":
            raise PairingError(
                "One side is a rate and the other an amount, but nothing says over how long it "
                "fell. Give both the same kind of units, with --units or --obs-units."
            )
        return step[0]
    time, end = xr.broadcast(xr.DataArray(side["time"]), xr.DataArray(side["end"]))
    seconds = (clock.ticks(end) - clock.ticks(time)).astype(float)
    if per:
        seconds *= clock.MONTHS[per] / np.maximum(clock.months(end) - clock.months(time), 1)
    return xr.DataArray(np.where(seconds > 0, seconds, np.nan), dims=time.dims)
