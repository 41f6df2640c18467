"""The section on a hindcast: how it was validated, and what its forecasters fitted."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr

from verif import plots
from verif.plots.geography import is_located
from verif.plots.words import capitalised
from verif.report import captions
from verif.report.numbers import decimals, typeset
from verif.report.parts import Block, Picture, Row, Table
from verif.report.survey import some

if TYPE_CHECKING:
    from verif.hindcast import Detail, Findings, Hindcast

MOST_MODES, MOST_PATTERNS, MOST_TARGETS, MOST_PLOTTED, MOST_ROWS = 12, 12, 12, 2, 60


def blocks(hindcast: Hindcast) -> Iterator[Block]:
    """Each block is left out if the forecasters have nothing to put in it."""
    findings = hindcast.findings
    yield Block("How it was validated", [_validation(hindcast), _methods(hindcast)])
    yield Block("Patterns", list(_patterns(findings)), "From all training years.", "wide")
    choices: list = [table for name, found in findings.items() for table in _choices(name, found)]
    yield Block("What was chosen", choices)
    details = [part for name, found in findings.items() for part in _details(name, found)]
    yield Block("Diagnostics", details, "From one more fit, to all training years.")


def _validation(hindcast: Hindcast) -> Table:
    study = hindcast.study
    season = str(study.seasons[0])
    timing = hindcast.timing.query("season == @season")
    facts = {
        "Years": f"{study.years[0]} to {study.years[-1]}",
        "Seasons": ", ".join(map(str, study.seasons)),
        "Validation": capitalised(f"{study.validation}: {len(study.splits())} fits of each method"),
        "Kept from each fit": (
            "The years that it forecasts, in every series. Normals, category edges, patterns and "
            "the choice of predictors are all made again without them."
        ),
    }
    if study.validation.method not in ("past", "split"):
        facts["Side effect"] = (
            "Withholding a year moves the fit away from it, so where there is no signal, "
            "correlations come out below 0."
        )
    facts |= {f"Lead {lead}": f"For {season}, {words}" for _, lead, words in timing.values}
    return Table("plain", "", [], [Row(name, [text]) for name, text in facts.items()])


def _methods(hindcast: Hindcast) -> Table:
    rows = []
    for name, method in hindcast.study.forecasters.items():
        about = (type(method).__doc__ or "").strip().partition("\n")[0]
        fields = (field.name for field in dataclasses.fields(method) if field.init)  # type: ignore[arg-type]
        settings = "; ".join(f"{key} = {_setting(getattr(method, key))}" for key in fields)
        pen = list(hindcast.forecasts).index(name) if name in hindcast.forecasts else None
        rows.append(Row(name, [about, settings], pen))
    return Table("plain", "Forecaster", ["Method", "Settings"], rows)


def _setting(value: Any) -> str:
    """Nested settings without their defaults, which would bury the rest."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_setting, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key}: {_setting(each)}' for key, each in value.items())}}}"
    if dataclasses.is_dataclass(value):
        own = {
            f.name: v
            for f in dataclasses.fields(value)
            if (v := getattr(value, f.name)) is not f.default
        }
        return _setting(own)
    return str(value)


def _patterns(findings: dict[str, Findings]) -> Iterator[Picture]:
    """Those that several forecasters share are shown once."""
    distinct: dict[str, xr.Dataset] = {}
    for forecaster, found in findings.items():
        for name, patterns in found.patterns.items():
            if not any(
                patterns["loadings"].equals(other["loadings"]) for other in distinct.values()
            ):
                distinct[f"{name} ({forecaster})" if name in distinct else name] = patterns
    for name, patterns in list(distinct.items())[:MOST_PATTERNS]:
        when, first = {"Patterns of": name}, patterns.isel(mode=slice(MOST_MODES))
        caption = captions.DIAGRAMS["pattern"]
        if is_located(patterns):
            draw = partial(plots.pattern_maps, first, name=name)
            yield Picture("patterns", draw, caption, when, is_map=True)
        else:
            for mode in first["mode"].values[:3].tolist():
                yield Picture(
                    "pattern", partial(plots.pattern, first, mode, name=name), caption, when
                )
        scree = partial(plots.scree, patterns, name=name)
        yield Picture("scree", scree, captions.DIAGRAMS["scree"], when)


def _choices(name: str, found: Findings) -> Iterator[Table]:
    caption = "What the folds chose, and how often"
    for part, table in found.choices.groupby("part", sort=False):
        rows = []
        for (season, lead), own in table.groupby(["season", "lead"], sort=False):
            shares = [f"{row.chosen} ({row.share:.0%})" for row in own.head(5).itertuples()]
            more = [f"and {len(own) - 5} more"] * (len(own) > 5)
            rows.append(Row(f"{season}, lead {lead}", [", ".join(shares + more)]))
        when = {"Forecaster": name} | ({"For": str(part)} if part else {})
        yield Table("plain", "Target", [f"Chosen by “{name}”"], rows, caption, when)


def _details(name: str, found: Findings) -> Iterator[Picture | Table]:
    targets = list(dict.fromkeys(detail.target for detail in found.details if detail.target))
    for detail in found.details:
        when, target = {"Forecaster": name}, detail.target
        if target is not None:
            if target not in some(
                targets, MOST_TARGETS if detail.show == "table" else MOST_PLOTTED
            ):
                continue
            when["Target"] = f"{target.season}, lead {target.lead}"
        if detail.show == "table":
            yield _tabled(detail, when)
        else:
            yield Picture(
                detail.title, partial(plots.detail, detail), captions.DIAGRAMS[detail.show], when
            )


def _tabled(detail: Detail, when: dict[str, str]) -> Table:
    corner, *names = detail.columns
    columns = [_texts(values) for values in detail.columns.values()]
    rows = [Row(label, cells) for label, *cells in zip(*columns, strict=True)]
    cut = f" (the first {MOST_ROWS} of {len(rows):,} rows)" * (len(rows) > MOST_ROWS)
    return Table(
        "plain",
        corner,
        names,
        rows[:MOST_ROWS],
        f"{', '.join(when.values())}: {detail.title}{cut}",
        when,
    )


def _texts(column: Any) -> list[str]:
    values = np.asarray(column)
    if values.dtype.kind != "f":
        return [str(value) for value in values]
    whole = bool((np.nan_to_num(values) % 1 == 0).all())
    return [
        "" if np.isnan(value) else typeset(value, 0 if whole else min(decimals([value], "data"), 5))
        for value in values
    ]
