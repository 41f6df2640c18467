"""The columns of a table that together make one date."""

from collections.abc import Hashable
from itertools import takewhile
from typing import Any

import pandas as pd

from verif.errors import ReadError
from verif.read import cells, dates
from verif.read.names import Columns, free, plain

DATE_PARTS = ("year yyyy yr", "month mm mon mo", "day dd dy", "hour hh hr", "minute min")
_STEMS = {"start": ("init", "issue", "start", "run", "base", "ref"), "time": ("valid", "target")}


def complete(table: pd.DataFrame, columns: Columns, guessed: list[str]) -> None:
    """Add the other parts of the start and the time, where the user has not named them."""
    for role in _STEMS.keys() & guessed:
        stemmed = (_stemmed_parts(table, columns, role, stem) for stem in _STEMS[role])
        columns[role] = next(filter(None, stemmed), columns[role])
    if "time" in guessed and len(columns["time"]) < 2:
        columns["time"] += _date_parts(table, columns)
    if {"start", "time"} <= set(guessed) and not columns["time"]:
        if columns["lead"]:
            _refuse_stray_hours(table, columns)
        elif columns["end"] and columns["start"] and plain(columns["start"][0]).startswith("start"):
            columns["time"] = columns.pop("start")
    if "end" in guessed and not columns["time"]:
        columns["end"] = []  # An end without a beginning makes no period.


def is_time_of_day(table: pd.DataFrame, name: Any) -> bool:
    """Whether a column holds 12:00 or, if it is called time and is beside a date, 1200 or 12."""
    first = cells.distinct(table[name].head(50).astype(object))[1]
    if not len(first):
        return False
    if first.str.fullmatch(r"\d\d?:\d\d(:\d\d)?").all():
        return True
    days = DATE_PARTS[2].split()
    if plain(name) != "time" or not any(
        plain(n).endswith("date") or plain(n) in days for n in table
    ):
        return False
    texts = cells.distinct(table[name])[1]
    texts = texts[~texts.str.lower().isin(cells.NO_VALUE)]
    hour = r"([01]?\d|2[0-4])"
    form = rf"0|{hour}?[0-5]\dZ?" if texts.str.contains(r"\d{3}").any() else f"{hour}Z?"
    return bool(texts.str.fullmatch(form).all())


def _refuse_stray_hours(table: pd.DataFrame, columns: Columns) -> None:
    if len(columns["start"]) != 1 or _has_hours(table[start := columns["start"][0]]):
        return
    for name in free(table, columns):
        hours = plain(name) in (*DATE_PARTS[3].split(), "cycle", "time")
        if hours and cells.distinct(table[name])[1].str.contains("[1-9]").any():
            raise ReadError(
                f"the column {name!r} is ambiguous: it may be the hour of each start. If so, give "
                f"--as start={start},{name}, and otherwise --as start={start}."
            )


def _parts_among(names: dict[str, Any]) -> list[Any]:
    return [next((names[w] for w in words.split() if w in names), None) for words in DATE_PARTS]


def _has_hours(column: pd.Series) -> bool:
    stamps = cells.distinct(column.head(50).astype(object))[1]
    return bool(stamps.str.contains(r":(?!00)|[ T](?!00)\d\d?:|^\d{10}").any())


def _stemmed_parts(table: pd.DataFrame, columns: Columns, role: str, stem: str) -> list[Any]:
    """One date in columns such as init_date and init_hour, or init_year and init_month."""
    names = [n for n in (*columns[role], *free(table, columns)) if plain(n).startswith(stem)]
    ends = {plain(name).removeprefix(stem): name for name in names}
    parts = _parts_among(ends)
    if "date" in ends:
        hour = parts[3] or ends.get("time")
        short = hour and cells.distinct(table[hour])[1].str.len().max() <= len("12:00:00")
        parts = [ends["date"], hour] if short and not _has_hours(table[ends["date"]]) else []
    parts = list(takewhile(bool, parts))
    return parts if len(parts) > 1 and set(columns[role]) <= set(parts) else []


def _date_parts(table: pd.DataFrame, columns: Columns) -> list[Hashable]:
    spare = {plain(name): name for name in free(table, columns)}
    parts = _parts_among(spare)
    days = [spare[word] for word in dates.DAY_OF_YEAR if word in spare]
    if days and parts[1] is None and not columns["time"]:
        parts[1:3] = days[:1]
    elif "season" in spare and parts[1] is None and dates.are_seasons(table[spare["season"]]):
        parts[1] = spare["season"] if parts[0] is not None else None
    if "time" in spare and is_time_of_day(table, spare["time"]):
        parts[-2:] = [spare["time"]]
    if columns["time"]:
        parts = [] if _has_hours(table[columns["time"][0]]) else parts[3:]
    elif columns["start"]:
        # Other parts may only spell the start out, but a season says when it is for.
        return parts[:2] if plain(parts[1]) == "season" and not columns["lead"] else []
    elif parts[0] is None and parts[1] is not None:
        # A column headed "month" may hold whole dates, such as 2001-01.
        dated = (
            cells.distinct(table[parts[1]])[1].str.contains(rf"\d{{4}}|{dates.SHORT_MONTH}").all()
        )
        return [parts[1]] if dated else []
    elif parts[0] is not None and cells.is_numeric(table[parts[0]]):
        parts = parts if dates.are_dates(cells.numbers(table[parts[0]])) else []
    return list(takewhile(bool, parts))
