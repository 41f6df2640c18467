"""What a report was made from, how to make it again, and its numbers as files."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from verif.kinds import Ensemble, Forecast
from verif.kinds.forecast import Array
from verif.output import csv_text
from verif.plots.words import amount_words, capitalised, unit_words, value_words
from verif.report.prose import listed, reference
from verif.report.rendering import data_address
from verif.report.survey import Survey

if TYPE_CHECKING:
    from verif.api import Result
    from verif.hindcast import Hindcast

MOST_ROWS, MOST_INPUTS = 40_000, 12
PLAIN = (str, int, float, list, tuple, dict)


class Run(NamedTuple):
    """The command or the Python that repeats a run, and the files that it read."""

    command: str
    inputs: list[str]


class Download(NamedTuple):
    """A table within the page. Without an address, it was too long."""

    name: str
    about: str
    address: str


def title(result: Result) -> str:
    """From what was observed, or else from the only file, or else from the forecasts' names."""
    name = result.pairs.observed.attrs.get("long_name")
    if not name and (inputs := result.pairs.inputs):
        name = listed(result.forecasters) if inputs[1:] else Path(inputs[0]).name
    return f"Forecast verification: {name}" if name else "Forecast verification"


def facts(surveys: Sequence[Survey]) -> dict[str, str]:
    """What was scored, in a few words each."""
    if not surveys:
        return {}
    result, views = surveys[0].result, surveys[0].views
    forecasts = result.pairs.forecasts.values()
    kinds = dict.fromkeys(
        f"ensemble of {f.values.sizes['member']}" if isinstance(f, Ensemble) else f.kind
        for f in forecasts
    )
    counts = views["pooled"].to_dataframe()
    quantities = list(result.pairs.quantities)
    scored = counts.groupby(quantities)["n"].max().sum() if quantities else counts["n"].max()
    found = {"Forecasts": listed(list(kinds)), "Cases": f"{scored:,}"}
    found["Valid"] = _valid(list(forecasts))
    if "lead" in views:
        leads = views["lead"].n["lead"]
        found["Leads"] = f"{value_words(leads.values[0])} to {amount_words(leads[-1])}"
    found |= {"Units": unit_words(result.units), "Reference": reference(surveys[0])}
    return {
        name: capitalised(text) if name == "Forecasts" else text
        for name, text in found.items()
        if text
    }


def _valid(forecasts: Sequence[Forecast]) -> str:
    """From the first time that was forecast to the last."""
    coords = forecasts[0].values.coords
    if "time" not in coords:
        return ""
    made = reduce(or_, map(_forecast_times, forecasts))
    times = pd.Series(coords["time"].values[made]).dropna()
    if times.empty:
        return ""
    ends = [value_words(time).partition(" ")[0] for time in (times.min(), times.max())]
    if "end" in coords and all(end.endswith("-01") for end in ends):
        ends = [end[:-3] for end in ends]
    return " to ".join(dict.fromkeys(ends))


def _forecast_times(forecast: Forecast) -> Array:
    """Whether each valid time has a forecast. An archive on disk is not read again to see."""
    values, time = forecast.values.variable, forecast.values["time"]
    if values.chunks:
        return np.ones(time.shape, bool)
    others = [dim for dim in values.dims if dim not in time.dims]
    return values.notnull().any(others).transpose(*time.dims).to_numpy()


def audit(result: Result, surveys: Sequence[Survey], hindcast: Hindcast | None) -> list[str]:
    """That of the result, and whatever more the report's own scores left out or assumed."""
    own = [*surveys[0].views[surveys[0].by_lead].audit] if surveys else []
    entries = {entry.text: entry for entry in [*result.audit, *own]}
    return [*map(str, entries.values()), *(hindcast.problems if hindcast else ())]


def run(result: Result, hindcast: Hindcast | None, command: str | None) -> Run:
    """The command that was given; else one that would do the same."""
    inputs = list(hindcast.study.inputs.get("files", ()) if hindcast else result.pairs.inputs)
    if len(inputs) > MOST_INPUTS:
        inputs[MOST_INPUTS - 2 : -1] = [f"… {len(inputs) - MOST_INPUTS + 1:,} more …"]
    if not command and hindcast and "study" in hindcast.study.inputs:
        only = ",".join(hindcast.study.forecasters)
        command = shlex.join(
            ["verif", "hindcast", hindcast.study.inputs["study"], "--only", only, "-o", "DIR"]
        )
    if not command:
        options = (
            f", {key}={value!r}" if isinstance(value, PLAIN) else f", {key}=..."
            for key, value in result.settings.items()
            if value is not None
        )
        command = f'verif.verify(forecast, observed{"".join(options)}).report("report.html")'
    return Run(command, [str(name) for name in inputs])


def downloads(
    result: Result, surveys: Sequence[Survey], hindcast: Hindcast | None
) -> Iterator[Download]:
    """The scores as they were asked for, and the report's own."""
    own = hindcast is not None and result is hindcast.result
    asked = hindcast.scores() if hindcast and own else result.to_dataframe()
    tables = {"scores.csv": ("as they were asked for", asked)}
    views = surveys[0].views if surveys else {}
    for view, name in {"pooled": "pooled", "lead": "by lead", "season": "by season"}.items():
        if view in views:
            tables[f"scores-{name.replace(' ', '-')}.csv"] = (name, views[view].to_dataframe())
    for name, (about, table) in tables.items():
        text = csv_text(table).encode(errors="replace") if len(table) <= MOST_ROWS else None
        address = "" if text is None else data_address(text, "text/csv")
        yield Download(name, f"{len(table):,} rows, {about}", address)
