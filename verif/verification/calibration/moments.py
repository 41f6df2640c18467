"""Removes the bias of each place and month, and scales the spread to the errors that remain."""

import math
from dataclasses import replace

import numpy as np

from verif.errors import OptionError
from verif.kinds import Distribution, Ensemble, Forecast, Point
from verif.kinds.forecast import Array, float_type
from verif.scores.errors import central_value, observation
from verif.scores.spread import expected_squared_error
from verif.totals.cases import Cases
from verif.totals.casewise import as_variable
from verif.totals.cells import BLOCKS
from verif.totals.clock import Clock
from verif.totals.fields import OnCases
from verif.totals.groups import Groups
from verif.totals.layout import within
from verif.totals.storage import Tables
from verif.totals.total import leave_out
from verif.verification.calibration.folds import CASES_AT_ONCE, Folds


def mean_and_variance(folds: Folds, name: str) -> Forecast:
    """The forecast, of the same kind."""
    verification, layout = folds.verification, folds.layout
    forecast = verification.pairs.forecasts[name]
    if not isinstance(forecast, Point | Ensemble | Distribution):
        raise OptionError(
            "mean-variance needs values, not probabilities or quantiles. Try isotonic."
        )
    fields = verification.each_case(name, [central_value, observation, _expected])
    blocks, lowest = folds.blocks(fields[:2]), np.inf
    clock = Clock.of(layout.coordinate("time")) if "time" in layout.coords else None
    seasonal = clock is not None and np.unique(clock.year).size >= BLOCKS
    climates = Groups.of(layout, [*folds.by, *verification.places, *["month"] * seasonal])
    months = climates.shape[-1] if seasonal else 1
    dtype = float_type(forecast.values.dtype)
    corrections = Tables(2, layout.shape, dtype)
    times = max(math.prod(layout.matched.shape), BLOCKS * months)
    for tile in Groups.of(layout, layout.place_dims).tiles(max(CASES_AT_ONCE // times, 1)):
        region, own = tile.region, replace(climates, region=tile.region)
        mean, observed, expected = (field.take(region) for field in fields)
        terms = (*own.terms(), blocks * own.count)
        cells = np.broadcast_to(sum(within(term, region) for term in terms), mean.shape)
        bias, factor = _fitted(cells, (own.count // months, months), mean - observed, expected)
        corrections[region] = np.array([factor, mean - bias - factor * mean])
        lowest = np.fmin.reduce(observed, axis=None, initial=lowest)
    scale, offset = (
        folds.labelled(as_variable(OnCases(table), layout, dtype), forecast)
        for table in corrections
    )
    edges = {key: part for key, part in forecast.parts.items() if key == "edges"}
    twin = forecast.rescaled(scale, offset).with_parts(**edges)
    is_rain = lowest == 0 and not isinstance(forecast, Distribution)
    return twin.with_parts(values=twin.values.clip(0)) if is_rain else twin


def _expected(case: Cases) -> Array:
    return expected_squared_error(case) if hasattr(case, "variance") else case.mean * np.nan


def _fitted(
    cells: Array, shape: tuple[int, int], error: Array, expected: Array
) -> tuple[Array, Array]:
    """For each case, its bias and the factor of its spread. A cell is (block, place, month)."""

    def in_other_blocks(chosen: Array, *columns: Array | None) -> list[Array]:
        at, size = cells[chosen], BLOCKS * math.prod(shape)
        sums = (np.bincount(at, c if c is None else c[chosen], size) for c in columns)
        return [leave_out(each.reshape(BLOCKS, *shape).astype(float))[1:] for each in sums]

    count, total = in_other_blocks(np.isfinite(error), None, error)
    bias = total / count
    n, errors, squares, claimed = in_other_blocks(
        np.isfinite(error + expected), None, error, error**2, expected
    )
    # A case outside the sample strays further from the sample's mean than one inside it.
    actual = (squares - 2 * bias * errors + n * bias**2).clip(0) * (count + 1) / (count - 1)
    actual, claimed = (np.where(count > 1, each, 0).sum(-1) for each in (actual, claimed))
    factor = np.sqrt(actual / claimed)
    return bias.ravel()[cells], np.where(np.isfinite(factor), factor, 1).ravel()[cells // shape[1]]
