"""Removes each side's own mean, so that a forecast is judged on its departures from it."""

from dataclasses import replace
from functools import reduce

import numpy as np
import xarray as xr

from verif.errors import OptionError
from verif.kinds import Categories, Forecast, Probability
from verif.kinds.forecast import float_type
from verif.pair import Pairs
from verif.scores.errors import error, observation
from verif.totals.casewise import as_variable
from verif.totals.climate.climatology import Climatology
from verif.totals.climate.record import Record
from verif.totals.layout import Layout
from verif.totals.storage import MEMORY_BUDGET, is_lazy
from verif.verification.options import Options
from verif.verification.supply import Supply


def as_anomalies(pairs: Pairs, options: Options) -> Pairs:
    """Both sides less their means over the matched times, by place, time of year and lead."""
    if any(isinstance(f, Probability | Categories) for f in pairs.forecasts.values()):
        raise OptionError("Probabilities have no mean to remove. Leave out --anomalies.")
    forecasts = {name: _held_if_small(forecast) for name, forecast in pairs.forecasts.items()}
    pairs = replace(pairs, forecasts=dict(forecasts))
    layout = Layout.of(pairs)
    supply = Supply(pairs, layout, Options(weights="none"))
    matched = {name: supply.each_case(name, [error, observation]) for name in forecasts}
    observed = reduce(xr.Variable.fillna, [as_variable(own, layout) for _, own in matched.values()])

    def by_lead(values: xr.Variable) -> Record:
        return Record.stacked(values, layout, pairs.quantities).apart(layout, "lead")

    def mean(values: xr.Variable) -> xr.Variable:
        record = by_lead(values).settled()
        climatology = Climatology.of(record, options.base_period)
        [table] = climatology.describe(np.arange(record.rows.size), ["all_years_mean"]).values()
        return as_variable(record.on_cases(table, layout), layout)

    observed_mean = mean(observed)
    for name, forecast in forecasts.items():
        # A rival with fewer cases keeps the observations' anomaly over those as its mean.
        own_mean = mean(as_variable(matched[name][0], layout)) + observed_mean
        forecasts[name] = _shifted(forecast, xr.DataArray(-own_mean))
        forecasts[name].parts.pop("edges", None)
    record = by_lead((observed - observed_mean).astype(float_type(pairs.observed.dtype)))
    labels = {"place": record.series, "time": record.times, "end": record.ends}
    anomalies = xr.DataArray(
        record.values,
        {name: ("row", values) for name, values in labels.items() if values is not None},
        ("row", *record.place_dims),
        attrs=pairs.observed.attrs,
    )
    rows = record.rows if pairs.rows is None else record.rows.where(pairs.rows >= 0, -1)
    pairs.audit.converted("both sides to anomalies, by place, time of year and lead")
    return replace(pairs, forecasts=forecasts, observed=anomalies, rows=rows)


def _shifted(forecast: Forecast, offset: xr.DataArray) -> Forecast:
    """float32 stays so, but moves in two steps: an anomaly has digits that a large mean lacks."""
    if float_type(forecast.values.dtype) == np.float64:
        return forecast.rescaled(offset=offset)
    rounded = offset.astype(np.float32)
    return forecast.rescaled(offset=rounded).rescaled(offset=(offset - rounded).astype(np.float32))


def _held_if_small(forecast: Forecast) -> Forecast:
    small = is_lazy(forecast.values.data) and forecast.values.nbytes <= MEMORY_BUDGET
    return forecast.map(lambda part: part.compute()) if small else forecast
