"""Made-up archives of many shapes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import xarray as xr
from scipy import special

GRIDS = {
    1_000: (50, 4, 5),
    2_000: (100, 4, 5),
    36_000: (100, 18, 20),
    720_000: (100, 60, 120),
    7_200_000: (1000, 60, 120),
}
LEVELS = np.array([0.05, 0.1, 0.25, 0.4, 0.5, 0.6, 0.75, 0.9, 0.95])


@dataclass(frozen=True)
class Shape:
    """One input. The default is the cube of the headline figures."""

    cases: int = 720_000
    members: int = 51
    dtype: str = "float32"
    member_axis: str = "middle"
    values: str = "clean"
    by: str = "pooled"
    grid: tuple[int, int, int] | None = None

    def __str__(self):
        plain = vars(Shape())
        words = {
            "members": "{} members",
            "member_axis": "members {}",
            "by": "by {}",
            "grid": "as {}",
        }
        unusual = [
            words.get(k, "{}").format(v)
            for k, v in vars(self).items()
            if v != plain[k] and k != "cases"
        ]
        return ", ".join([f"{self.cases:,}", *unusual])


class Inputs:
    """The arrays of a shape, each made when it is first wanted."""

    def __init__(self, shape):
        self.shape, self.rng = shape, np.random.default_rng(0)
        times, rows, columns = shape.grid or GRIDS[shape.cases]
        self.coords = {
            "time": pd.date_range("1901-01-01", periods=times, freq="MS" if times <= 1000 else "h"),
            "lead" if shape.by == "lead" else "lat": np.linspace(-59, 59, rows)
            if shape.by != "lead"
            else np.arange(rows),
            "lon": np.linspace(0, 357, columns),
        }
        self.signal = self._normal(times, rows, columns)
        self.by = {"pooled": (), "lead": ("lead",), "month": ("month",), "map": ("lat", "lon")}[
            shape.by
        ]
        self.dims = [dim for dim in self.coords if dim not in self.by]

    @cached_property
    def observed(self):
        return self._labelled(self._weather(self.signal + self._normal(*self.signal.shape), 0.02))

    @cached_property
    def point(self):
        return self._labelled(self._weather(self.signal.copy(), 0.02))

    @cached_property
    def ensemble(self):
        axis = {"first": 0, "middle": 1, "last": 3}[self.shape.member_axis]
        members = self._normal(*np.insert(self.signal.shape, axis, self.shape.members))
        members += np.expand_dims(self.signal, axis)
        dims = np.insert(np.array(list(self.coords), object), axis, "member")
        return xr.DataArray(self._weather(members, 0.005), self.coords, tuple(dims))

    @cached_property
    def outcome(self):
        return (self.observed > 0.6).astype(self.shape.dtype).where(self.observed.notnull())

    @cached_property
    def probability(self):
        return self._labelled(special.ndtr(self.signal - 0.6))

    @cached_property
    def categories(self):
        below = special.ndtr(np.array([-0.6, 0.6], self.shape.dtype) - self.signal[..., None])
        shares = np.diff(below, prepend=below.dtype.type(0), append=below.dtype.type(1))
        return xr.DataArray(shares, self.coords, (*self.coords, "category"))

    @cached_property
    def quantiles(self):
        values = self.signal[..., None] + special.ndtri(LEVELS).astype(self.shape.dtype)
        return xr.DataArray(values, self.coords | {"quantile": LEVELS})

    @cached_property
    def scale(self):
        return self._labelled(1 + abs(self.signal) / 10)

    @cached_property
    def form(self):
        """A distribution's shape."""
        return self._labelled(3 + abs(self.signal))

    def mean(self, each):
        """A peer's score for each case, averaged as verif is asked to."""
        each = each if isinstance(each, xr.DataArray) else self._labelled(each)
        if self.by == ("month",):
            return each.groupby("time.month").mean(self.dims)
        return each.mean(self.dims, skipna=self.shape.values == "gaps")

    def _normal(self, *shape):
        return self.rng.standard_normal(shape, dtype=self.shape.dtype)

    def _weather(self, values, gaps):
        if self.shape.values == "gaps":
            values.flat[self.rng.integers(values.size, size=int(values.size * gaps))] = np.nan
        if self.shape.values == "mostly zeros":
            values -= 1
            np.maximum(values, 0, out=values)
        return values

    def _labelled(self, values):
        return xr.DataArray(values, self.coords)
