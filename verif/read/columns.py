"""The role of each column of a table."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from verif.errors import ReadError
from verif.read import cells, choice, date_columns, headings
from verif.read.contents import Reading
from verif.read.names import (
    FORECAST_ROLES,
    Columns,
    free,
    likeliest,
    listed,
    mentions,
    plain,
    usual_role,
)

_LABEL_ROLES = ("start", "lead", "time", "end", "station", "lat", "lon", "area", "units")
_NOT_VALUES = {
    *" ".join(date_columns.DATE_PARTS).split(),
    "",
    "unnamed0",
    "index",
    "altitude",
    "elevation",
}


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


def _may_be_values(name: Any) -> bool:
    return usual_role(name) not in _LABEL_ROLES and plain(name) not in _NOT_VALUES


def _spare_numbers(table: pd.DataFrame, columns: Columns) -> list[Any]:
    return [n for n in free(table, columns) if _may_be_values(n) and cells.is_numeric(table[n])]


def _labels(table: pd.DataFrame, columns: Columns) -> None:
    guessed = [role for role in _LABEL_ROLES if not columns[role]]
    for role in guessed:
        candidates = [name for name in free(table, columns, role) if table[name].notna().any()]
        if role == "station" and len(table) > 1:
            # A running number is no station.
            candidates = [n for n in candidates if plain(n) != "id" or not table[n].is_unique]
        if role in ("start", "time", "end"):
            candidates = [
                name for name in candidates if not date_columns.is_time_of_day(table, name)
            ]
        if role == "area":
            candidates = [name for name in candidates if plain(name) != "area"]
        columns[role] = [likeliest(candidates)] if candidates else []
    date_columns.complete(table, columns, guessed)
    naming = free(table, columns, "quantity") + columns["units"]
    columns["quantity"] += [
        name for name in naming if not cells.is_numeric(table[name]) and table[name].nunique() > 1
    ]


def _observations(table: pd.DataFrame, columns: Columns, reading: Reading) -> None:
    stated = columns["observed"] or columns.pop("value", [])
    usual = free(table, columns, "observed")[:1] or free(table, columns, "value")[:1]
    if stated or usual:
        columns["observed"] = stated or usual
        return
    spare = _spare_numbers(table, columns)
    if len(columns["time"]) == 1 and (months := headings.in_month_order(spare)):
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
        columns[role] = columns[role] or free(table, columns, role)[:1]
    if reading.alone and not columns["observed"]:
        columns["observed"] = _mentioning("observed", _spare_numbers(table, columns))
        if {"y", "yhat"} <= set(free(table, columns)):  # Without yhat, y may be a position.
            columns["observed"] = ["y"]
    if not any(columns[role] for role in (*FORECAST_ROLES, "value", "lead")):
        leads = [n for n in _spare_numbers(table, columns) if headings.is_lead(n)]
        columns["lead"] = leads if leads[1:] and leads == _spare_numbers(table, columns) else []
    if len(columns["lead"]) > 1 or len(columns["value"]) > 1:
        return
    if not any(columns[role] for role in FORECAST_ROLES):
        for role in ("member", "quantile", "category"):
            labels = [n for n in free(table, columns, role) if _is_label(table[n], role)]
            if labels and not any(columns[r] for r in FORECAST_ROLES):
                columns[role] = labels[:1]
    if any(is_long(columns, role) for role in FORECAST_ROLES):
        usual = [n for r in ("value", "point", "probability") for n in free(table, columns, r)]
        stated = columns["value"] or columns.pop("point", []) or columns.pop("probability", [])
        columns["value"] = (stated or usual)[:1] or [_chosen(table, columns, reading)]
    elif not any(columns[role] for role in FORECAST_ROLES):
        stated = columns.pop("value", [])
        found = {"point": stated} if stated else _wide(table, columns)
        if found.keys() == {"point"} and _are_probabilities(
            table, found["point"], columns["observed"]
        ):
            found = {"probability": found["point"]}
        columns |= found


def _is_label(column: pd.Series, role: str) -> bool:
    """Whether a column tells rows apart, unlike one called "ENS" that holds a forecast."""
    if not cells.is_numeric(column):
        return bool(column.notna().any())
    values = pd.unique(cells.numbers(column))
    values = values[np.isfinite(values)]
    return not (values % 1).any() or (role == "quantile" and len(values) <= 999)


def _wide(table: pd.DataFrame, columns: Columns) -> Columns:
    """The forecasts of a table that has a row for each case."""
    spare = _spare_numbers(table, columns)
    spare = [name for name in spare if not plain(name).startswith("obs")]
    if categories := headings.in_category_order(spare) or _shares(table, spare):
        return {"category": categories}
    # Beside a column that is called the forecast, soi_m1 and wind_sd describe something else.
    called = {name for name in spare if usual_role(name) in ("point", "value", "probability")}
    own = [name for name in spare if not (called and headings.has_prefix(name))]
    if quantiles := headings.quantiles(own):
        return {"quantile": quantiles}
    if members := headings.members(own):
        return {"member": members}
    if intervals := headings.intervals(own):
        return {"quantile": intervals}
    normals = headings.normals(spare)
    if normals and called <= normals.keys() and not columns["sd"]:
        return {"point": list(normals), "sd": list(normals.values())}
    for role, meaning in (("point", "point"), ("value", "point"), ("probability", "probability")):
        if names := [name for name in free(table, columns, role) if table[name].notna().any()]:
            return {meaning: names}
    if len(spare) == 1 or (spare and _are_probabilities(table, spare, columns["observed"])):
        return {"point": spare}
    if names := _mentioning("point", spare):
        return {"point": names}
    raise ReadError(
        f"cannot tell which of the columns {listed(spare or table.columns)} hold the forecast. Say "
        "so with --as ROLE=NAMES, where ROLE is point (several are rivals), member, "
        "probability, category or quantile; lead, for a column for each lead; or value, for a "
        "column for each station."
    )


def _shares(table: pd.DataFrame, names: list[Any]) -> list[Any]:
    """Numbered columns that add up to one."""
    runs = {stem: run for stem, run in headings.category_runs(names).items() if _add_up(table, run)}
    if len(runs) > 1:
        choices = " or ".join(f"--as category='{stem}*'" for stem in runs)
        raise ReadError(f"there are several forecasts of categories. Choose one with {choices}.")
    return next(iter(runs.values()), [])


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
