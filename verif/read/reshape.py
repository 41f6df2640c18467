"""Tables whose rows or columns must be rearranged before each can have one role."""

from typing import Any

import pandas as pd

from verif.errors import ReadError
from verif.read import cells, headings
from verif.read.contents import Reading
from verif.read.names import Columns, listed, plain, units_in

_OUTPUT_TYPES = {"quantile": "quantile", "sample": "member", "median": "", "mean": "", "point": ""}
"""The hubs' kinds of row, by preference, and what the id of each is."""


def of_one_output_type(table: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """A forecast hub's table mixes quantiles, samples and points. Keep the fullest kind."""
    names = {plain(name): name for name in table.columns}
    kind = names.get("outputtype", names.get("type") if "quantile" in names else None)
    if kind is None or "value" not in names or reading.observations:
        return table
    kinds = pd.Series(cells.text(table[kind])).str.lower()
    chosen = next((one for one in _OUTPUT_TYPES if (kinds == one).any()), None)
    if chosen is None:
        return table
    kept = (kinds == chosen).to_numpy()
    reading.audit.dropped((~kept).sum(), f"rows whose {kind} is not {chosen}")
    table = table[kept].drop(columns=kind)
    if (ids := names.get("outputtypeid", names.get("quantile"))) is not None:
        role = _OUTPUT_TYPES[chosen]
        table = table.rename(columns={ids: role}) if role else table.drop(columns=ids)
    if (target := names.get("target")) is not None:
        # "2 wk ahead inc death" is one quantity at every lead.
        targets = pd.Series(cells.text(table[target]), table.index)
        table = table.assign(**{target: targets.str.replace(r"^\d+ \w+ ahead ", "", regex=True)})
    return table


def with_category_numbers(table: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """Observations such as "below" and "above" as the numbers of their terciles."""
    for name in columns.get("observed", []):
        if table[name].dtype.kind not in "fiub" and not cells.is_numeric(table[name]):
            words = cells.distinct(table[name])[1].tolist()
            numbers = {
                word: headings.tercile(word) for word in words if word.lower() not in cells.NO_VALUE
            }
            if numbers and None not in numbers.values():
                table = table.copy(deep=False)
                table[name] = pd.Series(cells.text(table[name])).map(numbers).to_numpy(float)
    return table


def melted(table: pd.DataFrame, columns: Columns, reading: Reading) -> tuple[Any, Columns]:
    """A table with a column for each station, lead or calendar month, as a long one."""
    role = next((r for r in ("observed", "lead", "value") if len(columns.get(r, [])) > 1), None)
    if role is None:
        return table, columns
    wide = columns[role]
    labels = {own: names for own, names in columns.items() if own != role}
    keys: list[Any]
    if role == "observed" and wide == headings.in_month_order(wide):
        key, keys, new = "month", list(range(1, 13)), {"time": [*labels["time"], "month"]}
    else:
        _refuse_unmatched(role, columns, reading)
        key = "lead" if role == "lead" else "station"
        keys, new = list(map(headings.lead if role == "lead" else str, wide)), {key: [key]}
    held = role if role == "observed" else "point"
    name = f"{held} ({units})" if (units := units_in(wide[0])) else held
    shared = table[[name for names in labels.values() for name in names]]
    parts = [
        shared.assign(**{key: label, name: cells.numbers(table[column])})
        for column, label in zip(wide, keys, strict=True)
    ]
    return pd.concat(parts), labels | new | {held: [name]}


def _refuse_unmatched(role: str, columns: Columns, reading: Reading) -> None:
    """Refuse a run of columns that the table's own observations cannot go with."""
    wide = listed(columns[role])
    if role == "observed":
        if not reading.observations or "station" in columns:
            raise ReadError(f"only one of {wide} can be the observations.")
    elif reading.alone and "observed" in columns and (role == "value" or "time" not in columns):
        raise ReadError(
            f"{columns['observed'][0]} cannot hold the observations for all of {wide}. "
            "Give a table of them with --obs PATH."
        )
