"""The coordinates of a table's rows."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from verif.errors import ReadError
from verif.kinds.forecast import Array
from verif.read import cases, cells, clock, dates, leads
from verif.read.columns import is_long
from verif.read.contents import INNER_DIMS, Reading
from verif.read.date_columns import DATE_PARTS
from verif.read.names import PLAIN_TIMES, ROLES, STEPS, Columns, plain

_LIMITS = {"lat": 90, "lon": 720, "area": 1e30, "lead": 1e10}


def row_labels(table: pd.DataFrame, columns: Columns, reading: Reading) -> dict[str, xr.Variable]:
    """Standard coordinates, and each column without a role under its own name."""
    labels = _times(table, columns, reading)
    if "lead" in columns:
        labels["lead"] = _lead(table[columns["lead"][0]])
    if "station" in columns:
        parts = [cells.names(table[name], reading.audit) for name in columns["station"]]
        labels["station"] = cases.along("case", sum((" " + part for part in parts[1:]), parts[0]))
    for role in {"lat", "lon", "area"} & columns.keys():
        found = _within(table[columns[role][0]], _LIMITS[role], role)
        labels[role] = cases.along("case", found)
    if _may_be_start(columns, reading):
        labels = _start_or_time(table, columns, labels, reading)
    return labels | _others(table, columns, reading, labels)


def _others(
    table: pd.DataFrame, columns: Columns, reading: Reading, labels: dict[str, xr.Variable]
) -> dict[str, xr.Variable]:
    """Quantities, columns without a role, and those that an option calls by their own names."""
    role_of = {name: role for role, names in columns.items() for name in names}
    others = {}
    for name in table.columns:
        role = role_of.get(name)
        if str(name) in labels or str(name) in (*INNER_DIMS, "case", "row", "place"):
            continue
        asked = name in reading.keep and role != "forecaster" and not is_long(columns, str(role))
        if asked and role in labels and len(columns[role]) == 1:
            others[str(name)] = labels[role]
        elif asked or name in columns.get("quantity", []) or (not role and name not in ROLES):
            others[str(name)] = cases.along("case", cells.labels(table[name]))
    return others


def _within(column: pd.Series, limit: float, role: str) -> Array:
    found = cells.numbers(column)
    if (beyond := abs(found) > limit).any():
        raise ReadError(
            f"{cells.where(column, beyond.argmax())} has {found[beyond.argmax()]:g} in the column "
            f"{column.name!r}, which no {role} can be. Correct it, or see --as {role}=NAME."
        )
    return found


def _times(table: pd.DataFrame, columns: Columns, reading: Reading) -> dict[str, xr.Variable]:
    labels: dict[str, xr.Variable] = {}
    for role in ("start", "time", "end"):
        if role not in columns:
            continue
        parts = [table[name] for name in columns[role]]
        _refuse_hours_alone(parts[0], role)
        if len(parts) == 1 and _counts(parts[0]):
            labels[role] = cases.along("case", cells.labels(parts[0]))
            continue
        times, ends = dates.from_columns(parts, reading)
        if role == "time" and "start" not in columns and (undated := pd.isna(times)).any():
            raise ReadError(
                f"{cells.where(table, undated.argmax())} has no date. Add it, or remove the row."
            )
        labels[role] = cases.along("case", times)
        if ends is not None and role == "time":
            labels["end"] = cases.along("case", ends)
    if "end" in columns and "time" in labels and _are_last_days(table, columns["end"], labels):
        reading.audit.assumed(f"that each period includes the day in {columns['end'][0]}")
        labels["end"] = cases.along("case", clock.shifted(labels["end"].data, 1, "days"))
    return labels


def _refuse_hours_alone(column: pd.Series, role: str) -> None:
    if not cells.is_numeric(column):
        return
    texts = cells.distinct(column)[1]
    if (
        texts.str.fullmatch(r"0|([01]?\d|2[0-4])00").all()
        and texts.isin(("0600", "600", "1200")).any()
    ):
        raise ReadError(
            f"the column {column.name!r} holds times of day, such as {texts.iloc[-1]}, but none "
            f"is known to hold their dates. Name both, as in --as {role}=DATE,{column.name}."
        )


def _are_last_days(table: pd.DataFrame, names: list[Any], labels: dict[str, xr.Variable]) -> bool:
    """Whether periods end on their last days, as people write them, or as the next begin."""
    if not clock.is_time(labels["end"]) or not dates.are_bare([table[name] for name in names]):
        return False
    begins, ends = (clock.ticks(labels[name].data) for name in ("time", "end"))
    # Periods that follow on from each other show it. Otherwise "end" is as verif writes it.
    at_once, next_day = (np.isin(ends + gap, begins).any() for gap in (0, clock.DAY))
    by_name = plain(names[0]) != "end"
    return bool((begins == ends).any() or (by_name if at_once == next_day else next_day))


def _counts(column: pd.Series) -> bool:
    """Whether a column of times only numbers them."""
    if not cells.is_numeric(column):
        return False
    texts = cells.distinct(column)[1]
    return bool(texts.str.fullmatch(r"\d{1,3}").any() and texts.str.fullmatch(r"\d*").all())


def _lead(column: pd.Series) -> xr.Variable:
    attrs: dict[str, Any] = {}
    if column.dtype.kind == "m":
        found = column.to_numpy()
    elif cells.is_numeric(column) or column.isna().all():
        found = _within(column, _LIMITS["lead"], "lead")
    else:
        words = cells.distinct(column)[1].str.replace(r"^[+\d.\s]+", "", regex=True)
        units = {clock.time_unit(word) for word in words if word}
        if len(units) == 1 and None not in units:
            attrs["units"] = units.pop()
            found = cells.converted(column, _leading_numbers, "a lead")
        else:
            found = cells.converted(column, _durations, "a lead")
    return cases.along("case", *leads.standard(found, column.name, attrs))


def _leading_numbers(texts: pd.Series) -> Array:
    return pd.to_numeric(texts.str.extract(r"([\d.]+)")[0], errors="coerce").to_numpy(float)


def _durations(texts: pd.Series) -> Array:
    return pd.to_timedelta(texts, errors="coerce").to_numpy()


def _may_be_start(columns: Columns, reading: Reading) -> bool:
    if "lead" not in columns or "start" in columns or "time" not in columns:
        return False
    unmarked = (*PLAIN_TIMES, *DATE_PARTS[0].split())
    return "time" not in reading.roles.patterns and plain(columns["time"][0]) in unmarked


def _start_or_time(
    table: pd.DataFrame, columns: Columns, labels: dict[str, xr.Variable], reading: Reading
) -> dict[str, xr.Variable]:
    """Beside a lead, a plain date is the valid time if all of its leads share an observation."""
    name = ",".join(map(str, columns["time"]))
    if not clock.is_time(labels["time"]):
        return labels
    if "observed" in columns:
        keys = ["time", *cases.place_keys(labels, list(map(str, columns.get("quantity", []))))]
        group = cases.numbered((labels[key].data for key in keys), len(table))
        observed = pd.Series(cells.numbers(table[columns["observed"][0]])).groupby(group)
        is_start = bool((observed.max() > observed.min()).any())
    elif plain(columns["lead"][0]) in STEPS or table[columns["lead"][0]].dtype.kind == "m":
        is_start = True
    else:
        raise start_or_time_error(name)
    reading.audit.assumed(f"that {name} is the {'start' if is_start else 'valid time'}")
    if not is_start:
        return labels
    columns["start"] = columns.pop("time")
    return {"start" if key == "time" else key: v for key, v in labels.items() if key != "end"}


def start_or_time_error(name: object) -> ReadError:
    """The error for a date beside a lead, where nothing shows what it is the date of."""
    return ReadError(
        f"beside a lead, {name!r} is ambiguous: it may be when each forecast starts or when it "
        f"is valid. Give --as start={name} or --as time={name}."
    )
