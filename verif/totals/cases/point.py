"""The cases of a point forecast."""

import numpy as np

from verif.kinds.forecast import Array
from verif.totals.cases.base import Cases
from verif.totals.lazy import lazy


class PointCases(Cases):
    """A single value is an ensemble of one."""

    size, lone = 1.0, True

    @property
    def presence(self) -> Array:
        return self.stored_mean

    @lazy
    def mean(self) -> Array:  # type: ignore[override]
        return np.asarray(self.stored_mean, float)

    @property
    def pair(self) -> tuple[Array, Array]:
        return self.stored_mean, self.block["observed"]

    @lazy
    def crps(self) -> Array:  # type: ignore[override]
        return np.abs(self.error)

    @property
    def stored_mean(self) -> Array:
        return self.block[self.name, "values"]
