"""The groups that are calibrated apart, and the blocks of time within each."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from verif.errors import OptionError
from verif.kinds import Forecast
from verif.kinds.forecast import Array
from verif.totals.cells import BLOCKS, time_blocks
from verif.totals.fields import Field
from verif.totals.groups import Groups
from verif.totals.layout import whole, windows, within
from verif.verification.plan import Verification

CASES_AT_ONCE = 2**19


class Folds:
    """What every method needs to know of the cases."""

    def __init__(self, verification: Verification) -> None:
        self.verification, self.layout = verification, verification.layout
        self.by = verification.grouping(None)
        self.groups = Groups.of(self.layout, self.by)
        self.windows = list(windows(whole(self.layout.shape), CASES_AT_ONCE))

    def blocks(self, needed: Sequence[Field]) -> Array:
        """Aligned: each case's block, among the times at which some case has all these values."""
        seen = np.zeros(self.layout.matched.shape, bool)
        for window in self.windows:
            known = np.isfinite(sum(field.take(window) for field in needed))
            within(seen, window)[...] |= known.any(self.layout.place_axes, keepdims=True)
        blocks = time_blocks(self.layout, self.groups, seen)
        if blocks is None or not blocks.any():
            raise OptionError(f"Calibration is cross-validated, and needs {BLOCKS} separate days.")
        return blocks

    def labelled(self, values: xr.Variable, like: Forecast) -> xr.DataArray:
        """With the coordinates of a forecast's cases."""
        coords = {k: c for k, c in like.values.coords.items() if like.dim not in c.dims}
        return xr.DataArray(values, coords)
