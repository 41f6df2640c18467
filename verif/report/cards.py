"""The scorecard, the contest between rivals, and the table of all scores."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise

import numpy as np
import xarray as xr

from verif.plots.words import capitalised, event_words, value_words, with_units
from verif.report.numbers import decimals, decimals_of, typeset
from verif.report.parts import Block, Cell, Row, Table
from verif.report.prose import reference
from verif.report.requests import own_scores
from verif.report.survey import Survey, some
from verif.report.verdict.rivals import LEVEL, margins

MOST_COLUMNS, MOST_ROWS, SIDE_BY_SIDE = 48, 36, 4
MARKS = {"better": "▲", "worse": "▼"}
OFF = {1: "↑", -1: "↓"}
VIEWS = ("lead", "season", "own")


def scorecards(survey: Survey) -> Iterator[Block]:
    """The card comes first, if there is anything to spread it over; else the table does."""
    key = (
        f"▲ significantly better than no skill, ▼ significantly worse; skill is against "
        f"{reference(survey)}. ↑ significantly above the ideal value, ↓ below. "
    )
    if survey.is_short:
        key += "Here that is only a short record's own average, so ▲ is no proof of skill. "
    plain = survey.estimates("pooled", "bss")
    if plain is not None and not plain.tested and plain["low"].notnull().any():
        key += "Estimated edges flatter plain RPSS, BSS and LEPS, so those have no marks. "
    cards: list = [card for view in VIEWS for card in _cards(survey, view)]
    yield Block("", cards, key + "False discoveries are controlled along each row.")
    yield Block("Is the best really better?", [*_contest(survey)])
    tables: list = list(_all_scores(survey))
    title, note = "All scores, with 95% intervals", key * (not cards)
    yield Block(title, tables, note, style="folded" * bool(cards))


def card_scores(survey: Survey) -> list[str]:
    """The leading score first. LEPS never stands without RPSS."""
    own = [getattr(score, "name", str(score).lower()) for score in own_scores(survey.result)]
    scores = [survey.skill or "", "crpss", "rpss", "leps_skill", "msss", "acc", "bss"]
    scores += [survey.local("roc_area"), survey.local("ets"), "bias", "spread_error", "coverage_90"]
    if survey.estimates("pooled", "spread_error") is not None:
        scores.remove("coverage_90")
    if survey.skill == "msss" and survey.loss == "mae":
        scores = [s for s in scores if s not in ("crpss", "rpss", "leps_skill", "bss")]
    if survey.skill == "msss" or survey.is_short:
        scores.append(survey.loss or "")
    scores = list(dict.fromkeys([*scores, *own, *["rpss"] * any("leps" in name for name in own)]))
    if "leps_skill" in scores:
        scores.remove("leps_skill")
        scores.insert(scores.index("rpss") + 1, "leps_skill")
    for plain in {"rpss", "bss"}.intersection(scores):
        # Where estimated edges flatter a plain score, only its fair twin is tested.
        found = survey.estimates("pooled", plain)
        if found is not None and not found.tested and f"fair_{plain}" not in scores:
            scores.insert(scores.index(plain), f"fair_{plain}")
    return scores


def _cards(survey: Survey, view: str) -> Iterator[Table]:
    if view not in survey.views:
        return
    dim = survey.views[view].by[-1]
    found = {
        s: data for s in card_scores(survey) if (data := survey.estimates(view, s)) is not None
    }
    if not found:
        return
    labels = max((data[dim] for data in found.values()), key=len)
    labels = labels[some(range(labels.size), MOST_COLUMNS)]
    groups: dict[str, list[Row]] = {}
    for score, data in found.items():
        title = "RPSS and LEPS" if "leps" in score or score == "rpss" else data.title
        title = title if "leps_skill" in found else data.title
        pooled = survey.estimates("pooled", score)
        if pooled is not None:
            groups.setdefault(title, []).extend(_card_rows(survey, pooled, data, dim, labels))
    corner = with_units(capitalised(str(dim)), labels.attrs.get("units", ""))
    columns, by = ["All", *map(value_words, labels.values)], {"By": capitalised(str(dim))}
    rows = [row for own in groups.values() for row in own]
    if len(columns) <= 5 and len(survey.result.forecasters) > 1:
        heads = [position for position, row in enumerate(rows) if not row.cells]
        for first, end in pairwise([*heads, len(rows)]):
            own = rows[first + 1 : end]
            yield Table("card small", corner, columns, own, rows[first].label, by)
        return
    if len(rows) <= MOST_ROWS:
        yield Table("card", corner, columns, rows, when=by)
        return
    if len(leading := [row for own in list(groups.values())[:3] for row in own]) <= MOST_ROWS:
        groups = {"Leading scores": leading} | groups
    for title, own in groups.items():
        yield Table("card", corner, columns, own, when=by | {"Score": title})


def _card_rows(
    survey: Survey, pooled: xr.Dataset, data: xr.Dataset, dim: Hashable, labels: xr.DataArray
) -> Iterator[Row]:
    data = data.reindex({dim: labels.values})
    for title, at in _by_event(data):
        own, whole = data.sel(at), pooled.sel(at)
        places = decimals(np.append(own["value"], whole["value"]), data.scale, digits=2)
        if "forecaster" not in own.dims:
            yield Row(title, _cells(whole, places) + _cells(own, places))
            continue
        yield Row(title)
        for pen, name in enumerate(own["forecaster"].values):
            cells = [c for part in (whole, own) for c in _cells(part.isel(forecaster=pen), places)]
            if any(cell.text for cell in cells):
                yield Row(name, cells, pen)


def _by_event(data: xr.Dataset) -> Iterator[tuple[str, dict[str, str]]]:
    title = with_units(data.title, data.score_units)
    if "event" not in data.dims:
        yield title, {}
        return
    for event in data["event"].values:
        yield title + f", {event_words(event, data.units)}" * (not data.outcomes), {"event": event}


def _cells(data: xr.Dataset, places: int) -> list[Cell]:
    columns = (data[key].values.ravel() for key in ("value", "low", "high", "significance"))
    return [_cell(numbers, data.direction, places) for numbers in zip(*columns, strict=True)]


def _cell(numbers: Sequence[float], direction: int, places: int) -> Cell:
    value, low, high, mark = numbers
    if np.isnan(value):
        return Cell()
    tone = "" if not mark else {1: "better", -1: "worse", 0: "off"}[int(mark * direction)]
    text, *limits = (typeset(each, places) for each in (value, low, high))
    sign = OFF[int(mark)] if tone == "off" else MARKS.get(tone, "")
    return Cell(text, sign, tone, "" if np.isnan(low) else " to ".join(limits))


def _contest(survey: Survey) -> Iterator[Table]:
    found = survey.estimates("contest", survey.ranked_by or "")
    if len(survey.ranking) < 3 or found is None or (table := margins(survey)).empty:
        return
    places, rows = decimals(table["margin"], found.scale, digits=2) + 1, []
    for rival, margin, low, high, p_value in table.itertuples(index=False):
        chance = "" if np.isnan(p_value) else "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"
        cells = [_cell((margin, low, high, p_value < LEVEL), 1, places), Cell(chance)]
        rows.append(Row(rival, cells, survey.result.forecasters.index(rival)))
    columns = [with_units(f"Its margin in {found.title}", found.score_units), "p-value"]
    caption = f"Differences are paired, on the cases that all have. ▲ marks p under {LEVEL}."
    yield Table("scores", f"“{survey.ranking[0]}” against", columns, rows, caption)


def _all_scores(survey: Survey) -> Iterator[Table]:
    """Over all cases: the usual scores, and any that were asked for."""
    more = card_scores(survey) if own_scores(survey.result) else [survey.skill or ""]
    scores = dict.fromkeys([*survey.usual, *more])
    found = [data for score in scores if (data := survey.estimates("pooled", score)) is not None]
    names = survey.ranking
    for first in range(0, len(names), SIDE_BY_SIDE):
        some_names = names[first : first + SIDE_BY_SIDE]
        rows = [row for data in found for row in _score_rows(data, some_names)]
        which = {"Ranks": f"{first + 1} to {first + len(some_names)}"}
        corner = f"Over {survey.all_leads}" if "lead" in survey.views else "Score"
        yield Table("scores", corner, some_names, rows, when=which)


def _score_rows(data: xr.Dataset, names: Sequence[str]) -> Iterator[Row]:
    data = data.sel(forecaster=list(names)) if "forecaster" in data.dims else data
    for title, at in _by_event(data):
        cells = _cells(data.sel(at), decimals_of(data, data.scale))
        if any(cell.text for cell in cells):
            yield Row(title, cells)
