"""A named distribution, with its parameters for each case."""

from functools import cache
from typing import Any, Self

import numpy as np
import pandas as pd
import xarray as xr

from verif.errors import OptionError, unknown
from verif.kinds.forecast import Array, Factor, Forecast, labelled, unmasked
from verif.kinds.shortcuts import assembled, coords_of, indexes_of, same_labels

_ALIASES = {"normal": "norm", "gaussian": "norm", "student-t": "t", "student_t": "t"}
_SHAPES = {"norm": [], "t": ["df"]}


class Distribution(Forecast):
    """Any continuous distribution of ``scipy.stats``, by its name and its parameters there.

    >>> Distribution("normal", loc=[0.0, 1.0], scale=2.0)
    Distribution(parameter: 2, dim_0: 2)
    """

    dim = "parameter"
    _in_data_units = ("edges",)

    def __init__(
        self,
        family: Any = "normal",
        *,
        loc: Any = 0.0,
        scale: Any = 1.0,
        edges: xr.DataArray | None = None,
        **shapes: Any,
    ) -> None:
        name = str(getattr(family, "name", family))
        self.family = _ALIASES.get(name, name)
        needed = _SHAPES.get(self.family)
        if needed is None:
            needed = (self.scipy.shapes or "").replace(",", " ").split()
        if set(shapes) != set(needed):
            raise OptionError(
                f"The {name} distribution takes {', '.join(['loc', 'scale', *needed])}, "
                f"but was given {', '.join(['loc', 'scale', *shapes])}."
            )
        given = {"loc": loc, "scale": scale} | {shape: shapes[shape] for shape in needed}
        if not any(isinstance(value, xr.DataArray | pd.Series) for value in given.values()):
            given = {k: unmasked(v) for k, v in given.items()}
            shape = np.broadcast_shapes(*map(np.shape, given.values()))
            given = {k: np.broadcast_to(v, shape) if np.ndim(v) else v for k, v in given.items()}
        super().__init__(
            _stacked({key: labelled(value) for key, value in given.items()}), edges=edges
        )

    @property
    def scipy(self) -> Any:
        """The family, as scipy has it."""
        from scipy import stats

        families = {k: v for k, v in vars(stats).items() if isinstance(v, stats.rv_continuous)}
        if self.family not in families:
            raise unknown("continuous distribution", self.family, families)
        return families[self.family]

    @property
    def central(self) -> xr.DataArray:
        loc, scale, *shapes = self._parameters
        if self.family in _SHAPES:
            return loc
        return loc + scale * xr.apply_ufunc(self.scipy.mean, *shapes, dask="parallelized")

    def as_members(self, count: int = 40) -> xr.DataArray:
        """Values at evenly spaced probabilities, along ``member``."""
        levels = xr.DataArray((np.arange(count) + 0.5) / count, dims="member")
        loc, scale, *shapes = self._parameters
        return loc + scale * xr.apply_ufunc(self.scipy.ppf, levels, *shapes, dask="parallelized")

    @property
    def _parameters(self) -> list[xr.DataArray]:
        return [values.drop_vars("parameter") for values in self.values.transpose("parameter", ...)]

    def rescaled(self, scale: Factor = 1, offset: Factor = 0) -> Self:
        name = self.values["parameter"]
        values = self.values * xr.where(name.isin(["loc", "scale"]), scale, 1)
        values = (values + xr.where(name == "loc", offset, 0)).assign_attrs(self.values.attrs)
        return super().rescaled(scale, offset).with_parts(values=values)

    def cumulative(self, values: Array, level: Array) -> Array:
        from scipy import special

        loc, scale, *shapes = np.moveaxis(values, -1, 0)
        # A scale of 0 is a certain value, which the level has or has not reached.
        with np.errstate(divide="ignore", invalid="ignore"):
            z = np.where((scale == 0) & (level == loc), np.inf, (level - loc) / scale)
        if self.family in _SHAPES:
            return special.stdtr(shapes[0], z) if shapes else special.ndtr(z)
        return self.scipy.cdf(z, *shapes)


def _stacked(parameters: dict[str, xr.DataArray]) -> xr.DataArray:
    """Along a first dimension, ``parameter``."""
    largest = max(parameters.values(), key=lambda values: values.size)
    if not all(values is largest or _fits(values, largest) for values in parameters.values()):
        return (
            xr.Dataset(parameters).to_dataarray("parameter").assign_attrs(parameters["loc"].attrs)
        )
    # Several times quicker, and a plain number does not widen float32.
    dtype = np.result_type(
        np.float32, *(p.dtype for p in parameters.values() if p.dims or not largest.dims)
    )
    arrays = [p.data.astype(dtype, copy=False) for p in parameters.values()]
    data = np.stack([a if a.shape else np.broadcast_to(a, largest.shape) for a in arrays])
    named = _named(tuple(parameters))
    return assembled(
        xr.Variable(("parameter", *largest.dims), data, parameters["loc"].attrs, fastpath=True),
        {**coords_of(largest), **coords_of(named)},
        {**indexes_of(largest), **indexes_of(named)},
    )


@cache
def _named(parameters: tuple[str, ...]) -> xr.DataArray:
    return xr.DataArray(list(parameters), [("parameter", list(parameters))])


def _fits(values: xr.DataArray, other: xr.DataArray) -> bool:
    if not coords_of(values).keys() <= coords_of(other).keys():
        return False
    if (values.dims, values.shape) != (other.dims, other.shape):
        return not values.dims
    indexes = indexes_of(other)
    return all(
        name in indexes and same_labels(own, indexes[name])
        for name, own in indexes_of(values).items()
    )
