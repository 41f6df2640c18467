"""The folds' plain arrays, as labelled ones on (year, season, lead, places...)."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import xarray as xr

from verif.hindcast.folds import Case
from verif.hindcast.places import Places
from verif.hindcast.prediction import Prediction
from verif.hindcast.seasons import Season, as_dates
from verif.kinds import Forecast
from verif.kinds.forecast import Array

DIMS = ("year", "season", "lead")


@dataclass(frozen=True)
class Cube:
    """The axes of a hindcast."""

    years: range
    seasons: tuple[Season, ...]
    leads: tuple[int, ...]
    places: Places

    def label(self, arrays: Mapping[Case, Array], dim: str | None = None) -> xr.DataArray:
        """Arrays (place) or (place, ``dim``) for some of the cases. The rest is NaN."""
        years, seasons, leads = self.years, self.seasons, self.leads
        width = max(array.shape[1] for array in arrays.values()) if dim else 1
        full = np.full(
            (len(years), len(seasons), len(leads), max(width, 1), len(self.places)), np.nan
        )
        for (year, target), array in arrays.items():
            rows = np.atleast_2d(array.T)
            at = year - years.start, seasons.index(target.season), leads.index(target.lead)
            full[at][: len(rows)] = rows
        values = self.places.label(full, *DIMS, dim or "value")
        begins = np.array([[season.begins(year) for season in seasons] for year in years])
        return (values if dim else values.isel(value=0)).assign_coords(
            year=list(years),
            season=list(map(str, seasons)),
            lead=("lead", list(leads), {"units": "months"}),
            time=(DIMS[:2], as_dates(begins)),
            end=(DIMS[:2], as_dates(begins + np.array([season.length for season in seasons]))),
            start=(DIMS, as_dates(begins[..., None] - leads)),
        )

    def forecast(self, made: Mapping[Case, Prediction], edges: Mapping[Case, Array]) -> Forecast:
        """One forecaster's predictions as one forecast; as categories, if their kinds differ."""
        if len({(prediction.kind, prediction.labels) for prediction in made.values()}) > 1:
            made = {case: one.in_categories(edges[case]) for case, one in made.items()}
        parts = {}
        if any(one.kind == "categories" and one.expected is not None for one in made.values()):
            parts["mean"] = self.label({case: one.mean for case, one in made.items()})
        if any(one.weights is not None for one in made.values()):
            weights = {
                case: np.ones_like(one.values) if one.weights is None else one.weights
                for case, one in made.items()
            }
            parts["weights"] = self.label(weights, "value").fillna(0)
        values = self.label({case: one.values for case, one in made.items()}, "value")
        return next(iter(made.values())).labelled(values, **parts)
