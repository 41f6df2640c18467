"""The relative measure of predictability (Toth, Zhu and Marchok 2001)."""

from typing import Any, Unpack

import numpy as np
import xarray as xr

from verif.api.preparing import Settings, paired
from verif.errors import OptionError
from verif.scores.information import count_with_mean, members_with_mean
from verif.totals.layout import whole
from verif.verification import Request, Verification


def rmop(
    forecast: Any,
    observed: Any = None,
    *,
    days: float = 30,
    decay: float = 1,
    **settings: Unpack[Settings],
) -> xr.DataArray:
    """How closely each case's members agree, as a percentile among recent forecasts.

    The members in the category of their mean are counted (default: of ten equally likely ones).
    The count is ranked among all at the same lead, weighted by area, that started in the ``days``
    before; each day back multiplies their weight by ``decay``. ``Result.predictability`` gives
    how often each count verifies.
    """
    settings.setdefault("categories", 10)
    verification = Verification.of(*paired(forecast, observed, None, [members_with_mean], settings))
    verification.tasks(Request(scores=[members_with_mean]))
    layout = verification.layout
    clock = "start" if "start" in layout.coords else "time"
    if clock not in layout.coords or layout.coords[clock].dtype.kind != "M":
        raise OptionError("RMOP needs the dates on which the forecasts started.")
    name = next(iter(verification.pairs.forecasts))
    [field] = verification.each_case(name, [count_with_mean], ["categories"])
    counts, weights = field.take(whole(layout.shape)), verification.supply.fields.get("weights")
    arrays = np.broadcast_arrays(
        counts,
        1.0 if weights is None else weights.take(whole(layout.shape)),
        layout.coordinate(clock),
        layout.coordinate("lead") if "lead" in layout.coords else 0,
    )
    known = np.isfinite(counts)
    count, weight, start, lead = (array[known] for array in arrays)
    (starts, at), lead, count = (
        np.unique(start, return_inverse=True),
        np.unique(lead, return_inverse=True)[1],
        count.astype(int),
    )
    issued = np.zeros((starts.size, lead.max(initial=0) + 1, count.max(initial=0) + 1))
    np.add.at(issued, (at, lead, count), weight)
    recent = np.zeros(issued.shape)
    for i, now in enumerate(starts):
        age = (now - starts[:i]) / np.timedelta64(1, "D")
        first = np.count_nonzero(age > days)
        recent[i] = np.tensordot(decay ** age[first:], issued[first:i], 1)
    percentiles = np.full(counts.shape, np.nan)
    with np.errstate(invalid="ignore"):
        ranks = 100 * (recent.cumsum(-1) - recent / 2) / recent.sum(-1, keepdims=True)
    percentiles[known] = ranks[at, lead, count]
    return xr.DataArray(percentiles, layout.coords, layout.dims, name="rmop", attrs={"units": "%"})
