"""The role of each column of a table."""

import re
from calendar import month_name
from collections import defaultdict
from collections.abc import Hashable
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from verif.errors import ReadError
from verif.read import cells, choice, dates
from verif.read.contents import Reading
from verif.read.names import FORECAST_ROLES, likeliest, listed, mentions, named, plain, usual_role

Columns = dict[str, list[Any]]
"""The columns that have each role."""

_LABEL_ROLES = ("start", "lead", "time", "end", "station", "lat", "lon", "area", "units")
DATE_PARTS = ("year yyyy yr", "month mm mon mo", "day dd dy", "hour hh hr", "minute min")
_STEMS = {"start": ("init", "issue", "start", "run", "base", "ref"), "time": ("valid", "target")}
_NOT_VALUES = {*" ".join(DATE_PARTS).split(), "", "unnamed0", "index", "altitude", "elevation"}
_MEMBER = re.compile(r"(member|mem|ensemble|ens|number|reali[sz]ation|pert|run|ge[cp]|[mepr])\d+")
_LEAD = re.compile(r"(lead(time)?|horizon|step|fhr|hour|day|week|month)[ _+]?\d+ ?[a-z]*")
_CONTROLS = ("control", "ctrl", "ctr", "cf")
_QUANTILE = re.compile(r"(?:quantile|percentile|perc|pct|q|p)?[ _]?(\d*[.,]?\d+) ?%?")
_CATEGORY = re.compile(r"(p|prob|c|.*(cat|category|tercile))\d+")
_TERCILES = ("below|lower|bn", "near|normal|middle|nn", "above|upper|an")


def column_roles(table: pd.DataFrame, reading: Reading) -> Columns:
    """What the user says, then what the names say, then what the values leave no doubt of."""
    columns: Columns = defaultdict(list)
    for name, role in reading.roles.among(table.columns).items():
        if role != "value" or usual_role(name) not in _LABEL_ROLES:
            columns[role].append(name)
    if len(columns["observed"]) > 1:  # Such as "*", for a column a station.
        columns["observed"] = [name for name in columns["observed"] if _may_be_values(name)]
    if reading.variable:
        columns["observed" if reading.observations else "value"] = [
            choice.variable(list(table.columns), reading)
        ]
    _labels(table, columns)
    if reading.observations:
        _observations(table, columns, reading)
    else:
        _forecasts(table, columns, reading)
    return {role: names for role, names in columns.items() if names}


def is_long(columns: Columns, role: str) -> bool:
    """Whether one column labels each row's member, quantile or category, beside its value."""
    return role in ("member", "quantile", "category") and len(columns.get(role, [])) == 1


def quantile_levels(labels: list[Any]) -> list[float]:
    """Levels from labels such as q0.1, p10 or 10%."""
    found = [re.search(r"\d*[.,]?\d+(?=\D*$)", str(n)) for n in labels if plain(n) != "median"]
    if not found or not all(found):
        raise ReadError(f"the quantiles {listed(labels)} need names with levels, such as q0.1.")
    levels = [float(level[0].replace(",", ".")) for level in found if level]
    fractions = (level / (100 if max(levels) > 1 else 1) for level in levels)
    return [0.5 if plain(label) == "median" else next(fractions) for label in labels]


def tercile(label: Any) -> int | None:
    """1, 2 or 3, for a name of below, near or above normal."""
    patterns = (f"(p|prob)?({words})(normal)?" for words in _TERCILES)
    return next((k for k, p in enumerate(patterns, 1) if re.fullmatch(p, plain(label))), None)


def in_category_order(labels: list[Any]) -> list[Any] | None:
    """Below, near and above normal in that order, if the labels name them."""
    found = [[label for label in labels if tercile(label) == number] for number in (1, 2, 3)]
    return [names[0] for names in found] if all(len(names) == 1 for names in found) else None


def in_month_order(labels: list[Any]) -> list[Any] | None:
    """January to December, if the labels name all twelve."""
    months = map(str.lower, month_name[1:])
    found = [[n for n in labels if plain(n)[2:] and month.startswith(plain(n))] for month in months]
    return [names[0] for names in found] if all(len(names) == 1 for names in found) else None


def _free(table: pd.DataFrame, columns: Columns, role: str | None = None) -> list[Any]:
    taken = {name for names in columns.values() for name in names}
    return [n for n in table.columns if n not in taken and (role is None or usual_role(n) == role)]


def _may_be_values(name: Any) -> bool:
    return usual_role(name) not in _LABEL_ROLES and plain(name) not in _NOT_VALUES


def _spare_numbers(table: pd.DataFrame, columns: Columns) -> list[Any]:
    return [n for n in _free(table, columns) if _may_be_values(n) and cells.is_numeric(table[n])]


def _labels(table: pd.DataFrame, columns: Columns) -> None:
    guessed = [role for role in _LABEL_ROLES if not columns[role]]
    for role in guessed:
        candidates = [name for name in _free(table, columns, role) if table[name].notna().any()]
        if role == "station" and len(table) > 1:
            # A running number is no station.
            candidates = [n for n in candidates if plain(n) != "id" or not table[n].is_unique]
        if role in ("start", "time", "end"):
            candidates = [name for name in candidates if not _is_time_of_day(table[name])]
        if role == "area":
            candidates = [name for name in candidates if plain(name) != "area"]
        columns[role] = [likeliest(candidates)] if candidates else []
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
    naming = _free(table, columns, "quantity") + columns["units"]
    columns["quantity"] += [
        name for name in naming if not cells.is_numeric(table[name]) and table[name].nunique() > 1
    ]


def _refuse_stray_hours(table: pd.DataFrame, columns: Columns) -> None:
    if len(columns["start"]) != 1 or _has_hours(table[start := columns["start"][0]]):
        return
    for name in _free(table, columns):
        hours = plain(name) in (*DATE_PARTS[3].split(), "cycle", "time")
        if hours and cells.distinct(table[name])[1].str.contains("[1-9]").any():
            raise ReadError(
                f"the column {name!r} is ambiguous: it may be the hour of each start. If so, give "
                f"--as start={start},{name}, and otherwise --as start={start}."
            )


def _is_time_of_day(column: pd.Series) -> bool:
    texts = cells.distinct(column.head(50).astype(object))[1]
    return len(texts) > 0 and bool(texts.str.fullmatch(r"\d\d?:\d\d(:\d\d)?").all())


def _parts_among(names: dict[str, Any]) -> list[Any]:
    return [next((names[w] for w in words.split() if w in names), None) for words in DATE_PARTS]


def _has_hours(column: pd.Series) -> bool:
    stamps = cells.distinct(column.head(50).astype(object))[1]
    return bool(stamps.str.contains(r":(?!00)|[ T](?!00)\d\d?:|^\d{10}").any())


def _stemmed_parts(table: pd.DataFrame, columns: Columns, role: str, stem: str) -> list[Any]:
    """One date in columns such as init_date and init_hour, or init_year and init_month."""
    names = [n for n in (*columns[role], *_free(table, columns)) if plain(n).startswith(stem)]
    ends = {plain(name).removeprefix(stem): name for name in names}
    parts = _parts_among(ends)
    if "date" in ends:
        hour = parts[3] or ends.get("time")
        short = hour and cells.distinct(table[hour])[1].str.len().max() <= len("12:00:00")
        parts = [ends["date"], hour] if short and not _has_hours(table[ends["date"]]) else []
    parts = list(takewhile(bool, parts))
    return parts if len(parts) > 1 and set(columns[role]) <= set(parts) else []


def _date_parts(table: pd.DataFrame, columns: Columns) -> list[Hashable]:
    free = {plain(name): name for name in _free(table, columns)}
    parts = _parts_among(free)
    days = [free[word] for word in dates.DAY_OF_YEAR if word in free]
    if days and parts[1] is None and not columns["time"]:
        parts[1:3] = days[:1]
    if "time" in free and _is_time_of_day(table[free["time"]]):
        parts[-2:] = [free["time"]]
    if columns["time"]:
        parts = [] if _has_hours(table[columns["time"][0]]) else parts[3:]
    elif columns["start"]:
        return []
    elif parts[0] is None and parts[1] is not None:
        # A column headed "month" may hold whole dates, such as 2001-01.
        dated = (
            cells.distinct(table[parts[1]])[1].str.contains(rf"\d{{4}}|{dates.SHORT_MONTH}").all()
        )
        return [parts[1]] if dated else []
    elif parts[0] is not None and cells.is_numeric(table[parts[0]]):
        parts = parts if dates.are_dates(cells.numbers(table[parts[0]])) else []
    return list(takewhile(bool, parts))


def _observations(table: pd.DataFrame, columns: Columns, reading: Reading) -> None:
    stated = columns["observed"] or columns.pop("value", [])
    usual = _free(table, columns, "observed")[:1] or _free(table, columns, "value")[:1]
    if stated or usual:
        columns["observed"] = stated or usual
        return
    spare = _spare_numbers(table, columns)
    if len(columns["time"]) == 1 and (months := in_month_order(spare)):
        columns["observed"] = months
        return
    like = reading.like
    if like is not None and "station" in like.coords and not columns["station"]:
        ids = set(pd.unique(like["station"].to_numpy().ravel()))
        if any(str(name) in ids for name in spare):
            columns["observed"] = spare
            return
    columns["observed"] = _mentioning("observed", spare) or [_chosen(table, columns, reading)]


def _mentioning(role: str, names: list[Any]) -> list[Any]:
    found = [name for name in names if mentions(name, role)]
    return found if len(found) == 1 else []


def _chosen(table: pd.DataFrame, columns: Columns, reading: Reading) -> Any:
    """The column of values. One that never changes, such as a height, only describes them."""
    spare = _spare_numbers(table, columns)
    return choice.variable([name for name in spare if table[name].nunique() > 1] or spare, reading)


def _forecasts(table: pd.DataFrame, columns: Columns, reading: Reading) -> None:
    for role in ("observed", "forecaster"):
        columns[role] = columns[role] or _free(table, columns, role)[:1]
    if reading.alone and not columns["observed"]:
        columns["observed"] = _mentioning("observed", _spare_numbers(table, columns))
    if not any(columns[role] for role in (*FORECAST_ROLES, "value", "lead")):
        leads = [n for n in _spare_numbers(table, columns) if _LEAD.fullmatch(str(n).lower())]
        columns["lead"] = leads if leads[1:] and leads == _spare_numbers(table, columns) else []
    if len(columns["lead"]) > 1 or len(columns["value"]) > 1:
        return
    if not any(columns[role] for role in FORECAST_ROLES):
        for role in ("member", "quantile", "category"):
            labels = [n for n in _free(table, columns, role) if _is_label(table[n], role)]
            if labels and not any(columns[r] for r in FORECAST_ROLES):
                columns[role] = labels[:1]
    if any(is_long(columns, role) for role in FORECAST_ROLES):
        usual = [n for r in ("value", "point", "probability") for n in _free(table, columns, r)]
        stated = columns["value"] or columns.pop("point", []) or columns.pop("probability", [])
        columns["value"] = (stated or usual)[:1] or [_chosen(table, columns, reading)]
    elif not any(columns[role] for role in FORECAST_ROLES):
        stated = columns.pop("value", [])
        role, names = ("point", stated) if stated else _wide(table, columns)
        if role == "point" and _are_probabilities(table, names, columns["observed"]):
            role = "probability"
        columns[role] = names


def _is_label(column: pd.Series, role: str) -> bool:
    """Whether a column tells rows apart, unlike one called "ENS" that holds a forecast."""
    if not cells.is_numeric(column):
        return bool(column.notna().any())
    values = pd.unique(cells.numbers(column))
    values = values[np.isfinite(values)]
    return not (values % 1).any() or (role == "quantile" and len(values) <= 999)


def _wide(table: pd.DataFrame, columns: Columns) -> tuple[str, list[Any]]:
    spare = _spare_numbers(table, columns)
    if terciles := in_category_order(spare):
        return "category", terciles
    shares = [name for name in spare if _CATEGORY.fullmatch(plain(name))]
    runs: dict[str, list[Any]] = defaultdict(list)
    for name in shares:
        runs[str(name).rstrip("0123456789")].append(name)
    runs = {stem: run for stem, run in runs.items() if len(run) > 1 and _add_up(table, run)}
    if len(runs) == 1:
        return "category", runs.popitem()[1]
    if runs:
        choices = " or ".join(f"--as category='{stem}*'" for stem in runs)
        raise ReadError(f"there are several forecasts of categories. Choose one with {choices}.")
    # Traces named after the years that drove them, or a DataFrame's unnamed columns.
    years = [name for name in spare if re.fullmatch(r"(19|20)\d\d", str(name))]
    if len(traces := years or [name for name in spare if isinstance(name, int)]) > 1 and (
        years or _count_up(traces)
    ):
        return "member", traces
    levels = [name for name in spare if _QUANTILE.fullmatch(str(name).lower())]
    if len(levels) > 1 and not _count_up(levels) and max(quantile_levels(levels)) <= 1:
        median = [] if 0.5 in quantile_levels(levels) else named("median", spare)
        return "quantile", levels + median
    members = [name for name in spare if _MEMBER.fullmatch(plain(name))]
    if len(members) > 1:
        return "member", [name for name in spare if plain(name) in _CONTROLS] + members
    for role, meaning in (("point", "point"), ("value", "point"), ("probability", "probability")):
        if names := [name for name in _free(table, columns, role) if table[name].notna().any()]:
            return meaning, names
    spare = [name for name in spare if name not in named("obs*", spare)]
    if len(spare) == 1 or (spare and _are_probabilities(table, spare, columns["observed"])):
        return "point", spare
    if names := _mentioning("point", spare):
        return "point", names
    raise ReadError(
        f"cannot tell which of the columns {listed(spare or table.columns)} hold the forecast. Say "
        "so with --as ROLE=NAMES, where ROLE is point, member, probability, category or quantile; "
        "lead, for a column for each lead; or value, for a column for each station."
    )


def _count_up(names: list[Any]) -> bool:
    numbers = sorted(float(re.sub(r"[^\d.]", "", str(name).replace(",", "."))) for name in names)
    return numbers[0] <= 1 and bool((np.diff(numbers) == 1).all())


def _add_up(table: pd.DataFrame, names: list[Any]) -> bool:
    totals = np.sum([cells.numbers(table[name].head(200)) for name in names], axis=0)
    return any(np.isclose(totals, whole, rtol=0.03).mean() > 0.5 for whole in (1, 100))


def _are_probabilities(table: pd.DataFrame, names: list[Any], observed: list[Any]) -> bool:
    if not observed or not cells.is_numeric(table[observed[0]]):
        return False
    outcomes = cells.numbers(table[observed[0]])
    if not (np.isin(outcomes, (0, 1)) | np.isnan(outcomes)).all():
        return False
    values = np.array([cells.numbers(table[name]) for name in names])
    return not ((values < 0) | (values > 1)).any() and bool((values % 1 > 0).any())
