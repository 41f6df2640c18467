"""A finished hindcast: its forecasts, their verification, and what was fitted."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import xarray as xr

import verif
from verif.audit import Audit
from verif.errors import PluginError
from verif.hindcast import contract, indices, store
from verif.hindcast.findings import Findings, Notes, gather
from verif.hindcast.league import league
from verif.hindcast.prediction import Prediction
from verif.hindcast.predictors import Missing
from verif.hindcast.study import Study
from verif.kinds import Forecast
from verif.output import write_csv
from verif.pair.quantity import QuantityError
from verif.verification.census import DROPPED

if TYPE_CHECKING:
    from verif.api import Result

IMPLIED = (DROPPED["empty"], DROPPED["not common"].partition("{of}")[2])
"""The causes that a terminal is spared: the arrays' padding, and the echo of a rival's gaps."""
LEAVING_OUT = ("leave-one-out", "block", "k-fold")
NEGATIVE = (
    "Leaving years out moves the training mean away from them, which lowers a weak forecast's "
    "correlation, and climatology's to as low as -1. Judge weak skill by the RPSS."
)


@dataclass(eq=False)
class Hindcast:
    """Each forecaster's forecasts on (year, season, lead, places...), with each fold's edges.

    The years include those only trained on, whose observations belong to the climatology.
    """

    study: Study
    forecasts: dict[str, Forecast]
    observed: xr.DataArray
    edges: xr.DataArray
    failures: dict[str, str]
    """Why a forecaster has no forecasts."""
    audit: Audit
    notes: dict[str, list[Notes]] = field(default_factory=dict, repr=False)

    def probabilities(self, name: str) -> xr.DataArray:
        """A forecaster's probability of each ``category``."""
        return (
            self.forecasts[name].in_categories(self.edges).where(self.edges.notnull().all("edge"))
        )

    def mean(self, name: str) -> xr.DataArray:
        """The value that a forecaster expected; NaN if it gives only probabilities."""
        forecast, places = self.forecasts[name], self.study.predictand.places
        means = Prediction.of(forecast, places, "year", "season", "lead").mean
        cases = self.edges.isel(edge=0)
        flat = np.moveaxis(means.reshape(len(places), *cases.shape[:3]), 0, -1)
        return cases.copy(data=places.label(flat, *cases.dims[:3]).to_numpy())  # type: ignore[arg-type]

    def verify(self, by: Iterable[str] = ("season", "lead"), **options: Any) -> Result:
        """Score the forecasters side by side. The options are those of ``verif.verify``."""
        if not self.forecasts:
            raise PluginError("\n".join(self.problems))
        options = {"scores": self.study.scores, "by": list(by)} | options
        try:
            result = verif.verify(self.forecasts, self.observed, **options)
        except QuantityError as error:
            raise PluginError(
                f"{error.args[0]} A forecaster must give the season's own value in the "
                "predictand's units, not an anomaly or a standardised value."
            ) from None
        result.pairs.audit.extend(self.audit)
        return result

    @cached_property
    def result(self) -> Result:
        """The verification by season and lead."""
        return self.verify()

    @cached_property
    def by_lead(self) -> Result:
        """The same verification, over all seasons."""
        return self.result.regroup(["lead"])

    def show(self) -> None:
        """Print what was done, the forecasters' scores by lead, and the audit."""
        study, results = self.study, {"lead": self.by_lead}
        if len(study.leads) == 1 < len(study.seasons):
            results["season"] = self.result
        notes = [str(entry) for entry in self.result.audit if not entry.text.endswith(IMPLIED)]
        if "correlation" in (study.scores or ()) and study.validation.method in LEAVING_OUT:
            notes.insert(0, NEGATIVE)
        print(study.describe(), league(results, study.scores, notes), sep="\n\n")

    def _repr_html_(self) -> str:
        return self.by_lead._repr_html_()

    def scores(self) -> pd.DataFrame:
        """The tidy table by season and lead, with more rows where the season is ``all``."""
        return _with_all_seasons(self.result, self.by_lead)

    def index_scores(self) -> pd.DataFrame:
        """The same for the expected value's mean over the study's ``boxes``, and its ``pcs``."""
        measure = indices.Indices(self.study, self.observed)
        means = {name: measure.of(self.mean(name)) for name in self.forecasts}
        result = verif.verify(
            {name: mean for name, mean in means.items() if mean.notnull().any()},
            measure.of(self.observed),
            scores=list(indices.SCORES),
            by=["index", "season", "lead"],
        )
        return _with_all_seasons(result, result.regroup(["index", "lead"]))

    @property
    def timing(self) -> pd.DataFrame:
        """For each ``season`` and ``lead``, the ``timing`` in words."""
        rows = [(str(t.season), t.lead, t.timing) for t in self.study.targets]
        return pd.DataFrame(rows, columns=["season", "lead", "timing"])

    @property
    def problems(self) -> list[str]:
        """One sentence for each forecaster that failed."""
        return contract.problems(self.failures)

    @cached_property
    def findings(self) -> dict[str, Findings]:
        """What each forecaster fitted. The first use fits each once more, to all training years."""
        training, found = self.study.fold().training, {}
        targets = [
            t for t in training.targets if not training.climatology(t.season).too_short.all()
        ]
        for name in self.forecasts:
            try:
                fitted = contract.fit(self.study.forecasters[name], training, targets)
                told = fitted.explain(), fitted.details()
            except Missing:
                told = [], []
            except Exception as error:
                told, self.failures[name] = ([], []), contract.describe(error)
            found[name] = gather(*told, self.notes[name])
        return found

    def save(self, folder: str | Path, report: bool = True, **options: Any) -> list[Path]:
        """Write NAME.nc for each forecaster, scores.csv, indices.csv if asked, and report.html.

        The options are those of ``Result.report``, such as ``figures``.
        """
        folder, written = Path(folder), []
        store.protect_inputs(self.study, folder)
        for name, unscored in self._unscored().items():
            dataset = store.as_dataset(self.study, name, self.forecasts[name], "hindcast")
            dataset["observed"] = self.observed.assign_attrs(verif_role="observed")
            dataset["unscored"] = unscored.assign_attrs(long_name="left out, as a rival lacks it")
            written.append(store.path_of(folder, name))
            store.write(dataset, written[-1])
        written.append(folder / "scores.csv")
        write_csv(self.scores(), written[-1])
        if self.study.boxes or self.study.pcs:
            written.append(folder / "indices.csv")
            write_csv(self.index_scores(), written[-1])
        if report:
            written.append(folder / "report.html")
            self.result.report(written[-1], hindcast=self, **options)
        return written

    def _unscored(self) -> dict[str, xr.DataArray]:
        """Each forecaster's cases that another, which has that season and lead, lacks."""
        made = {
            name: forecast.values.notnull().any([forecast.dim] if forecast.dim else [])
            for name, forecast in self.forecasts.items()
        }
        common: Any = True
        for present in made.values():
            within = [dim for dim in present.dims if dim not in ("season", "lead")]
            common = common & (present | ~present.any(within))
        return {name: (present & ~common).drop_attrs(deep=False) for name, present in made.items()}


def _with_all_seasons(by_season: Result, pooled: Result) -> pd.DataFrame:
    tables = [by_season.to_dataframe(), pooled.to_dataframe().assign(season="all")]
    return pd.concat(tables, ignore_index=True)
