"""What a file was found to hold, and what the user said about how to read it."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import xarray as xr

from verif.audit import Audit
from verif.errors import OptionError
from verif.kinds import Forecast
from verif.read.names import Roles, Settings

INNER_DIMS = ("member", "category", "quantile", "parameter", "edge")
"""The dimensions that lie within one case."""
TIME_COORDS = ("start", "lead", "time", "end")
DATE_ORDERS = ("day-first", "month-first")


def _no_stations(_: xr.DataArray) -> Collection[str]:
    return ()


@dataclass
class Reading:
    """How to read one side: the forecasts or the observations."""

    roles: Roles = field(default_factory=Roles)
    observations: bool = False
    variable: str | None = None
    dates: str | None = None
    missing: Sequence[float] = ()
    keep: Sequence[str] = ()
    like: xr.DataArray | None = None
    """The forecast, which helps to choose among several observed variables."""
    other_stations: Callable[[xr.DataArray], Collection[str]] = _no_stations
    """Given an array of this side, the other side's station ids. It may have to read them."""
    alone: bool = True
    """Whether the observations must come from the forecasts' own files."""
    audit: Audit = field(default_factory=Audit)
    inputs: list[str] = field(default_factory=list)
    """The files read so far."""
    codes: Counter[tuple[float, str]] = field(default_factory=Counter)
    """How often each missing-value code has been met under each name, in the archive in hand."""

    @classmethod
    def of(
        cls, roles: Settings | None, variable: str | None, dates: str | None, missing: Any
    ) -> Self:
        """Check the options, as the user spells them."""
        if dates not in (None, *DATE_ORDERS):
            raise OptionError(f"--dates takes day-first or month-first, not {dates!r}.")
        given = missing.split(",") if isinstance(missing, str) else missing
        try:
            codes = [] if given is None else np.array(given, float).ravel().tolist()
        except ValueError as error:
            raise OptionError(
                f"--missing takes numbers, such as -1,999, not {missing!r}."
            ) from error
        return cls(Roles.parse(roles), variable=variable, dates=dates, missing=codes)

    @property
    def variable_option(self) -> str:
        """The option that chooses this side's variable."""
        return "--obs-variable" if self.observations else "--variable"


@dataclass(frozen=True)
class Contents:
    """Forecasts and observations on the same cases, with standard coordinates."""

    source: str
    forecasts: dict[str, Forecast] = field(default_factory=dict)
    observed: xr.DataArray | None = None
    quantities: tuple[str, ...] = ()
    meanings: dict[Hashable, str | None] = field(default_factory=dict)
    """The role of each name in the file."""
    from_file: bool = False
    bare_dates: bool = False
    """Whether a table's dates are written without a time of day."""

    def arrays(self) -> Iterator[xr.DataArray]:
        """Each array of each forecast, and then the observations."""
        for forecast in self.forecasts.values():
            yield from forecast.parts.values()
        if self.observed is not None:
            yield self.observed

    @property
    def first(self) -> xr.DataArray:
        """An array that has all of the case dimensions and their coordinates."""
        return next(self.arrays())

    @property
    def case_dims(self) -> tuple[Hashable, ...]:
        """The dimensions that tell one case from another."""
        return tuple(dim for dim in self.first.dims if dim not in INNER_DIMS)

    @property
    def time_dims(self) -> tuple[Hashable, ...]:
        """The case dimensions along which time passes."""
        dims = {dim for name in TIME_COORDS if name in self for dim in self[name].dims}
        return tuple(dim for dim in self.case_dims if dim in dims)

    @property
    def flat(self) -> bool:
        """Whether the cases are the rows of a table."""
        return self.case_dims == ("case",)

    def __contains__(self, name: Hashable) -> bool:
        return name in self.first.coords

    def __getitem__(self, name: Hashable) -> xr.Variable:
        return self.first.coords.variables[name].to_base_variable()

    def map(self, function: Callable[[xr.DataArray], xr.DataArray]) -> Self:
        """The contents after the same change to each array."""
        return replace(
            self,
            forecasts={name: forecast.map(function) for name, forecast in self.forecasts.items()},
            observed=None if self.observed is None else function(self.observed),
        )

    def labelled(self, **coords: Any) -> Self:
        """The contents with coordinates added or replaced, on each array that can have them."""
        return self.map(
            lambda array: array.assign_coords(
                {name: v for name, v in coords.items() if set(v.dims) <= set(array.dims)}
            )
        )

    def isel(self, indexers: dict[Hashable, Any]) -> Self:
        """Some of the cases."""
        return self.map(lambda array: array.isel(indexers, missing_dims="ignore"))
