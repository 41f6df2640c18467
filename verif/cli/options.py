"""The options that ``score``, ``report`` and ``inspect`` share, each declared once."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, get_type_hints

import typer

from verif.cli.optionfile import OptionFile
from verif.cli.plugins import Plugins


def _option(metavar: str, text: str, *flags: str) -> Any:
    return typer.Option(*flags, metavar=metavar, help=text, show_default=False)


Text = str | None
Texts = list[str] | None


@dataclass
class ReadingOptions:
    """What a file leaves unsaid. Fields are named as the keywords of ``verif.verify``."""

    roles: Annotated[
        Texts,
        _option(
            "ROLE=NAMES",
            "What columns, variables or dimensions are: observed, point, member, probability, "
            "category, quantile, sd, value, forecaster, start, lead, time, end, station, lat, "
            "lon, area or quantity. Repeatable.",
            "--as",
        ),
    ] = None
    variable: Annotated[
        Text, _option("NAME", "The forecast variable, where a file has several.")
    ] = None
    dates: Annotated[
        Text, _option("ORDER", "day-first or month-first, for dates such as 01/02/2003.")
    ] = None
    missing: Annotated[
        Text, _option("CODES", "Numbers that stand for no value, such as -1,999.")
    ] = None
    plugins: Plugins = None


@dataclass
class ScoringOptions(ReadingOptions):
    """How to pair and score."""

    obs: Annotated[
        Texts,
        _option("PATH", "The observations: a path or a glob. Default: those in the forecast file."),
    ] = None
    scores: Annotated[
        Texts, _option("A,B", "Default: the usual set for the kind of forecast.", "--score")
    ] = None
    by: Annotated[
        Texts,
        _option(
            "A,B", "Dimensions or columns, or month, season, year. Default: lead. 'none' pools."
        ),
    ] = None
    events: Annotated[
        Texts,
        _option("EVENT", "Such as '>0.2', or '>q0.9' for a local quantile. Repeatable.", "--event"),
    ] = None
    categories: Annotated[
        Text, _option("EDGES", "terciles, quintiles, a count of bins, or edges such as 0.2,4.4.")
    ] = None
    reference: Annotated[
        Text,
        _option("NAME", "climatology (default), sample, persistence, trend, or a rival's name."),
    ] = None
    period: Annotated[Text, _option("A/B", "The valid times to score, both ends included.")] = None
    base_period: Annotated[
        Text, _option("A/B", "The years that make the climatology. Default: all.")
    ] = None
    anomalies: Annotated[
        bool | None,
        typer.Option(
            "--anomalies", help="Remove each side's own mean, by place, time of year and lead."
        ),
    ] = None
    cases: Annotated[
        Text,
        _option(
            "WHICH", "common (default) scores rivals on the cases that all have; own does not."
        ),
    ] = None
    where: Annotated[Texts, _option("COLUMN=VALUE", "Keep the matching cases. Repeatable.")] = None
    region: Annotated[
        Text, _option("S,N,W,E", "A box such as 5S,5N,160E,150W, or a mask file.")
    ] = None
    weights: Annotated[Text, _option("NAME", "area (default on a grid), none, or a variable.")] = (
        None
    )
    calibrate: Annotated[
        Text,
        _option(
            "METHOD",
            "Also score each forecast after mean-variance, relabelling or isotonic calibration.",
        ),
    ] = None
    intervals: Annotated[bool, typer.Option(help="Whether to give 95% intervals.")] = True
    bins: Annotated[Text, _option("EDGES", "For reliability: a count of bins, or their edges.")] = (
        None
    )
    cost_loss: Annotated[Text, _option("RATIOS", "The cost/loss ratios for economic value.")] = None
    ties: Annotated[
        Text,
        _option(
            "RULE",
            "share (default), or drop the cases where all members tie, in the rank histogram.",
        ),
    ] = None
    obs_roles: Annotated[
        Texts, _option("ROLE=NAMES", "--as, for the observations alone.", "--obs-as")
    ] = None
    obs_variable: Annotated[
        Text, _option("NAME", "The observed variable, where a file has several.")
    ] = None
    units: Annotated[Text, _option("UNITS", "The forecasts' units, in place of the file's.")] = None
    obs_units: Annotated[
        Text, _option("UNITS", "The observations' units, in place of the file's.")
    ] = None
    lead_units: Annotated[Text, _option("UNIT", "hours, days, weeks, months or years.")] = None
    lead_offset: Annotated[
        float | None, _option("NUMBER", "Added to each lead to give its valid time.")
    ] = None
    accumulated: Annotated[
        bool | None,
        typer.Option(
            help="Whether the forecasts are running totals. Default: as their values show.",
            show_default=False,
        ),
    ] = None
    windows: Annotated[
        Texts,
        _option(
            "A-B", "Gather leads into windows, such as 1-14,15-28 or weeks3-4, or into 'months'."
        ),
    ] = None
    calendar: Annotated[
        Text, _option("dates", "Match 360-day dates with the real dates of the same name.")
    ] = None
    site: Annotated[
        Text, _option("LAT,LON", "Where observations without a position were made.")
    ] = None
    crosswalk: Annotated[
        Text, _option("FILE", "A table of the two sides' station ids, or of their lat and lon.")
    ] = None
    interpolation: Annotated[
        Text, _option("METHOD", "From a grid to stations: nearest (default) or bilinear.")
    ] = None
    pairs: Annotated[Path | None, _option("FILE", "Save the matched pairs, as .csv or .nc.")] = None
    scheduler: Annotated[Text, _option("ADDRESS", "Run on a dask.distributed cluster.")] = None
    options: OptionFile = None


def sharing(command: Callable[..., None]) -> Callable[..., None]:
    """Spell out the fields of a command's parameter ``shared`` as options of its own."""
    hints = get_type_hints(command, include_extras=True)
    group = hints["shared"]
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "shared"]
    added = [
        inspect.Parameter(
            f.name, inspect.Parameter.KEYWORD_ONLY, default=f.default, annotation=f.type
        )
        for f in fields(group)
    ]

    def spelt_out(**given: Any) -> None:
        command(shared=group(**{one.name: given.pop(one.name) for one in added}), **given)

    spelt_out.__doc__ = command.__doc__
    spelt_out.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    return spelt_out
