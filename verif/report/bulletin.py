"""An outlook on one page: where the odds lean, the thresholds, and how far to trust it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from verif import plots
from verif.kinds.forecast import Array
from verif.plots.geography import degrees, is_located
from verif.plots.outlook import category_titles
from verif.plots.words import capitalised, unit_words, value_words, with_units
from verif.report import captions
from verif.report.numbers import decimals, typeset
from verif.report.parts import Picture, Row, Table
from verif.report.prose import Statement, listed, quoted
from verif.report.rendering import draw, render

if TYPE_CHECKING:
    from verif.hindcast import Outlook

MOST_ROWS = 12
LEANING = 0.05
"""How far a chance must rise above its usual value for the odds to lean that way."""


def write_bulletin(outlook: Outlook, path: Path) -> None:
    """Write the page."""
    table, pictures = outlook.table(), list(_pictures(outlook))
    draw(pictures)
    attrs = outlook.summary["threshold"].attrs
    facts = {
        "Forecast of": attrs.get("long_name", ""),
        "Forecaster": outlook.name,
        "Normal": "{} to {}".format(*outlook.base_years),
        "Study": outlook.study.title,
    }
    headline, odds = _odds(outlook)
    render(
        "bulletin.html",
        path,
        title=f"Outlook for {outlook.case.target.season.dates(outlook.case.year)}",
        dates=capitalised(outlook.dates.partition(", ")[2]),
        facts={name: text for name, text in facts.items() if text},
        headline=headline,
        statements=[Statement("The odds", odds), Statement("Past skill", _trust(outlook))],
        pictures=pictures,
        table=_table(outlook, table),
        audit=[str(entry) for entry in outlook.audit],
    )


def _odds(outlook: Outlook) -> tuple[str, str]:
    """The headline, and the mean chances."""
    places = outlook.study.predictand.places
    chances = places.flatten(outlook.summary["probability"], "category")
    held = np.isfinite(chances).all(1)
    chances, weights = chances[held], places.weights[held] / places.weights[held].sum()
    count = chances.shape[1]
    names = [name.lower() for name in category_titles(count)]
    leaning = np.where(chances.max(1) >= 1 / count + LEANING, chances.argmax(1), -1)
    shares = {name: weights[leaning == k].sum() for k, name in enumerate(names)}
    ranked = sorted((name for name in names if shares[name] >= 0.15), key=lambda n: -shares[n])
    whole = "the area" if outlook.summary["normal"].ndim > 1 else "the places"
    parts = [n + f" in {shares[n]:.0%} of {whole}" * (len(places) > 1) for n in ranked[:2]]
    headline = f"The odds favour {listed(parts)}." if parts else "The odds are close to the usual."
    means = listed(
        [f"{p:.0%} for {name}" for name, p in zip(names, weights @ chances, strict=True)]
    )
    average = "On average the" if len(places) > 1 else "The"
    return headline, f"{average} chances are {means}. In a usual year each is {1 / count:.0%}."


def _trust(outlook: Outlook) -> str:
    if outlook.skill is None:
        return "There is no hindcast of this season and lead, so the skill is unknown."
    rpss, leps = (plots.estimates(outlook.skill, s).squeeze() for s in ("rpss", "leps_skill"))
    meaning = {
        1: "That is significantly better than climatology.",
        0: "That is not significantly better than climatology, so use this outlook with caution.",
        -1: "That is significantly worse than climatology, so do not rely on this outlook.",
    }[int(rpss["significance"])]
    if np.isnan(rpss["low"]):
        meaning = "There are too few years to test that, so use this outlook with caution."
    return (
        f"Hindcasts of this season and lead ({outlook.study.validation}) scored {quoted(rpss)}. "
        f"{meaning} They also scored {quoted(leps)}."
    )


def _pictures(outlook: Outlook) -> Iterator[Picture]:
    if not is_located(outlook.summary):
        if outlook.summary["normal"].size <= MOST_ROWS:
            caption = "Each bar is cut in proportion to the chances."
            yield Picture("chances", partial(plots.chances, outlook), caption)
        return
    caption = "The darker the colour, the higher that category's chance; white is a tie."
    yield Picture("most-likely", partial(plots.most_likely, outlook), caption, is_map=True)
    caption = "In a usual year this chance is 50%."
    yield Picture("above-median", partial(plots.above_median, outlook), caption, is_map=True)
    if outlook.skill is None:
        return
    by_place = outlook.skill.regroup(list(outlook.summary["normal"].dims))
    for score in ("rpss", "leps_skill"):
        data = plots.estimates(by_place, score).isel(forecaster=0, drop=True, missing_dims="ignore")
        data.attrs["title"] = f"Hindcast {data.title}"
        yield Picture(score, partial(plots.score_map, data), captions.of_map(data), is_map=True)


def _table(outlook: Outlook, table: pd.DataFrame) -> Table:
    count, units = outlook.summary.sizes["category"], table["units"].iloc[0]
    chances = [name for name in table if name.startswith("p_")]
    titles = category_titles(count)
    ends = [0, count - 1] if count > 5 else range(count)
    shares = {titles[k]: chances[k] for k in ends} | {"Above median": "above_median"}
    amounts = {"Lower threshold": "threshold_1", "Median": "median"}
    amounts["Upper threshold"] = f"threshold_{count - 1}"
    shown = table.iloc[_spread_out(table)]
    places = decimals(shown["median"], "data")
    columns = {title: _texts(100 * shown[name], 0, "%") for title, name in shares.items()}
    columns |= {with_units(t, units): _texts(shown[name], places) for t, name in amounts.items()}
    if "hindcast_rpss" in shown:
        columns["Hindcast RPSS"] = _texts(shown["hindcast_rpss"], 2)
        columns["Hindcast LEPS"] = _texts(shown["hindcast_leps_skill"], 0, "%")
    dims = list(outlook.summary["normal"].dims)
    labels = [_place(row, dims) + " (dry season)" * row["too_dry"] for _, row in shown.iterrows()]
    rows = [Row(label, cells) for label, *cells in zip(labels, *columns.values(), strict=True)]
    caption = "Chances and thresholds" + f" in {unit_words(units)}" * bool(unit_words(units))
    if len(shown) < len(table):
        caption += f", at {len(shown)} of the {len(table):,} places; the CSV file has them all"
    return Table("plain", "Place", list(columns), rows, caption)


def _texts(values: pd.Series, places: int, sign: str = "") -> list[str]:
    return ["" if np.isnan(v) else typeset(v, places) + sign for v in values]


def _place(row: pd.Series, dims: list) -> str:
    if "lat" in row and "lon" in row and "station" not in row:
        return f"{degrees(round(row['lat'], 2), False)} {degrees(round(row['lon'], 2), True)}"
    return ", ".join(value_words(row[dim]) for dim in dims) or "All"


def _spread_out(table: pd.DataFrame) -> Array:
    """The rows to show, from north to south: each is the furthest from those chosen before."""
    if len(table) <= MOST_ROWS or not {"lat", "lon"} <= set(table):
        return np.arange(min(len(table), MOST_ROWS))
    lat, lon = np.radians(table[["lat", "lon"]].to_numpy(float).T)
    points = np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    gaps = np.where(table["above_median"].notna() & np.isfinite(lat + lon), np.inf, -1)
    chosen: list[int] = []
    while len(chosen) < MOST_ROWS and gaps.max() > 0:
        chosen.append(int(gaps.argmax()))
        gaps = np.fmin(gaps, np.linalg.norm(points - points[chosen[-1]], axis=1))
    return np.array(sorted(chosen, key=lambda row: (-lat[row], lon[row])), int)
