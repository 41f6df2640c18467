"""One real forecast with its hindcast skill beside it, and the files that it is kept in."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import xarray as xr

from verif.audit import Audit
from verif.errors import OutputError
from verif.hindcast import store
from verif.hindcast.folds import Case
from verif.hindcast.seasons import month_name
from verif.hindcast.series import area_mean
from verif.hindcast.study import Study
from verif.kinds import Forecast
from verif.output import file_stem, write_csv

if TYPE_CHECKING:
    from verif.api import Result

SKILL = ("rpss", "leps_skill")
SUFFIXES = (".nc", ".csv", ".html")


@dataclass(eq=False)
class Outlook:
    """One forecaster's forecast of one season, with all that a bulletin shows."""

    study: Study
    name: str
    case: Case
    forecast: Forecast
    """On (start, lead, places...), with the edges of its categories."""
    summary: xr.Dataset
    """On the places: ``probability`` (category), ``most_likely`` (from 1; NaN if masked or tied),
    ``above_median``, ``expected``, ``threshold`` (edge), ``median``, ``normal``, ``too_dry`` and,
    if there is a hindcast, ``hindcast_rpss`` and ``hindcast_leps_skill``."""
    base_years: tuple[int, int]
    """The first and last year behind the thresholds."""
    skill: Result | None = None
    """The study's hindcast of this season and lead, over all places, from data before the issue."""
    audit: Audit = field(default_factory=Audit)

    @property
    def dates(self) -> str:
        """The season, the issue and the last data, spelt out."""
        (year, target), issued = self.case, self.case.issued
        return (
            f"{target.season.dates(year)}, issued in {month_name(issued)} with data to "
            f"{month_name(issued - 1)} (lead {target.lead})"
        )

    def describe(self) -> list[str]:
        """A few lines for a terminal."""
        places = self.study.predictand.places
        chances = area_mean(
            places.flatten(self.summary["probability"], "category").T, places.weights, 0
        )
        names = category_names(chances.size)
        lines = [
            f"{self.name}: {self.dates}",
            "  Mean chances: "
            + ", ".join(f"{n} {p:.0%}" for n, p in zip(names, chances, strict=True)),
        ]
        if self.skill is not None:
            rpss, leps = (self.skill.scores[score].item() for score in SKILL)
            lines.append(f"  Hindcast skill: RPSS {rpss:.3f}, LEPS {leps:.1f}%")
        return lines + [f"  {entry}" for entry in self.audit]

    def table(self) -> pd.DataFrame:
        """A row for each place, with thresholds in the data's units."""
        summary, names = self.summary, category_names(self.study.rules.categories)
        columns = {f"p_{n}": summary["probability"].isel(category=k) for k, n in enumerate(names)}
        for k in range(len(names) - 1):
            columns[f"threshold_{k + 1}"] = summary["threshold"].isel(edge=k)
        flat = xr.Dataset(columns).assign(summary.drop_dims(["category", "edge"]))
        table = flat.expand_dims(forecaster=[self.name]).to_dataframe().reset_index()
        table = table[table["normal"].notna()].reset_index(drop=True)
        table["most_likely"] = table["most_likely"].map(dict(enumerate(names, 1)))
        table.insert(1, "issued", month_name(self.case.issued))
        table.insert(2, "season", self.case.target.season.dates(self.case.year))
        table.insert(3, "lead", self.case.target.lead)
        return table.assign(units=summary["threshold"].attrs.get("units", ""))

    def save(self, folder: str | Path, overwrite: bool = False) -> list[Path]:
        """Write the NetCDF file, which ``verif score`` verifies, the table and the bulletin."""
        from verif.report.bulletin import write_bulletin

        paths = _paths(Path(folder), self.study, self.name, self.case)
        if not overwrite:
            _refuse_to_replace(paths.values())
        write_bulletin(self, paths[".html"])
        dataset = store.as_dataset(self.study, self.name, self.forecast, "outlook")
        dataset.attrs |= {"verif_dates": self.dates, "verif_base_years": list(self.base_years)}
        store.write(dataset.merge(self.summary, compat="override"), paths[".nc"])
        write_csv(self.table(), paths[".csv"])
        return list(paths.values())


def category_names(count: int) -> list[str]:
    """What the categories are called, from the lowest."""
    return ["below", "near", "above"] if count == 3 else [f"category_{k + 1}" for k in range(count)]


def refuse_to_reissue(study: Study, issued: str, folder: Path) -> None:
    """Stop, before any work, if one of a month's outlooks is already in a folder."""
    for name in study.forecasters:
        for case in study.due(issued):
            _refuse_to_replace(_paths(folder, study, name, case).values())


def _paths(folder: Path, study: Study, name: str, case: Case) -> dict[str, Path]:
    year, month = divmod(case.issued, 12)
    issued = f"{year}-{month + 1:02}"
    which = f"_{case.target.season}_lead{case.target.lead}" * (len(study.due(issued)) > 1)
    return {suffix: folder / f"{file_stem(name)}_{issued}{which}{suffix}" for suffix in SUFFIXES}


def _refuse_to_replace(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.exists():
            raise OutputError(
                f"The outlook {path} has already been issued. To replace it, add --overwrite."
            )
