"""A table, long or wide, as forecasts and observations on one dimension of cases."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from verif.errors import DataError, ReadError
from verif.kinds import Categories, Distribution, Ensemble, Forecast, Point, Probability, Quantiles
from verif.kinds.forecast import Array
from verif.read import cases, cells, dates, missing, reshape, values
from verif.read.columns import column_roles, is_long
from verif.read.contents import Contents, Reading
from verif.read.headings import ensembles, in_category_order, intervals, quantile_levels
from verif.read.labels import row_labels
from verif.read.names import FORECAST_ROLES, Columns, listed, units_in

KINDS: dict[str, Any] = {
    "point": Point,
    "member": Ensemble,
    "probability": Probability,
    "category": Categories,
    "quantile": Quantiles,
    "sd": Distribution,
}


def from_table(table: pd.DataFrame, source: str, reading: Reading) -> Contents:
    """Work out what a table's columns mean, and gather its rows into cases."""
    table = reshape.of_one_output_type(_tidied(table), reading)
    columns = column_roles(table, reading)
    meanings: dict[Any, str | None] = dict.fromkeys(table.columns)
    meanings |= {name: role for role, names in columns.items() for name in names}
    table, columns = reshape.melted(reshape.with_category_numbers(table, columns), columns, reading)
    if "sd" in columns:
        values.check_sds(columns.get("point", []), columns["sd"], reading)
    rows = _Rows(table, columns, reading)
    forecasts = dict(rows.forecasts())
    observed = rows.observed() if "observed" in columns else None
    unused = [
        n for n, role in meanings.items() if not role and n in table and n not in reading.keep
    ]
    if not reading.observations and (unused := [n for n in unused if cells.is_numeric(table[n])]):
        reading.audit.assumed(f"that these columns are not forecasts: {listed(unused)}")
    bare = dates.are_bare([table[name] for name in columns.get("time", columns.get("start", []))])
    return Contents(source, forecasts, observed, rows.quantities, meanings, bare_dates=bare)


def _tidied(table: pd.DataFrame) -> pd.DataFrame:
    if isinstance(table.index, pd.DatetimeIndex | pd.PeriodIndex) and table.index.name is None:
        table = table.rename_axis("time")
    if set(table.index.names) - {None, "line", *table.columns}:
        table = table.reset_index()
    if table.columns.has_duplicates:
        twice = table.columns[table.columns.duplicated()][0]
        raise ReadError(f"two columns are called {twice!r}. Rename one.")
    if table.empty:
        raise ReadError("the table has no rows.")
    return table


@dataclass
class _Rows:
    """A table's rows, and the case that each belongs to."""

    table: pd.DataFrame
    columns: Columns
    reading: Reading

    def __post_init__(self) -> None:
        self.quantities = tuple(map(str, self.columns.get("quantity", [])))
        self.labels = row_labels(self.table, self.columns, self.reading)
        size = len(self.table)
        self.long = next((role for role in FORECAST_ROLES if is_long(self.columns, role)), None)
        keys = cases.keys(self.labels, self.quantities)
        if self.long or "forecaster" in self.columns or {"time", "start"} & set(keys):
            self.case = cases.numbered((self.labels[key].data for key in keys), size)
        else:
            self.case = np.arange(size)
        self.firsts = cases.firsts(self.case)
        self.one_each = len(self.firsts) == size
        self.coords = {
            name: label if self.one_each else label[self.firsts]
            for name, label in self.labels.items()
        }

    def observed(self) -> xr.DataArray:
        """Each case's observation, on which its rows must agree."""
        name = self.columns["observed"][0]
        found = self._numbers([name])[:, 0]
        if not self.one_each:
            if self.reading.observations:
                self._refuse_repeats(np.arange(len(found)), self.case)
            known = np.flatnonzero(~np.isnan(found))
            rows = cases.positions(np.arange(len(self.firsts)), self.case[known])
            rows = np.append(known, -1)[rows]
            if (differs := found[known] != found[rows[self.case[known]]]).any():
                row = known[differs.argmax()]
                raise self._clash(row, rows[self.case[row]], "give different observations for")
            found = np.append(found, np.nan).astype(found.dtype)[rows]
        return self._array(found, name)

    def forecasts(self) -> Iterator[tuple[str, Forecast]]:
        """Each forecast in the table, by the name of its forecaster or its column."""
        groups = list(self._groups())
        for role, label, names in groups:
            found = self._numbers(names)
            for forecaster, rows in self._forecasters(found):
                name = " ".join(filter(None, [forecaster, label if len(groups) > 1 else ""]))
                yield name, self._forecast(role, names, found, rows)

    def _groups(self) -> Iterator[tuple[str, str, list[Any]]]:
        """The role, the name and the columns of each forecast that a row holds."""
        for role in FORECAST_ROLES:
            if not (names := self.columns.get(role)):
                continue
            label = KINDS[role].__name__.lower()
            if role == self.long:
                yield role, label, self.columns["value"]
            elif role == "point" and "sd" in self.columns:
                for mean, sd in zip(names, self.columns["sd"], strict=True):
                    yield "sd", str(mean), [mean, sd]
            elif KINDS[role].dim is None:
                yield from ((role, str(name), [name]) for name in names)
            elif role == "member" and role not in self.reading.roles.patterns:
                yield from ((role, stem or label, run) for stem, run in ensembles(names).items())
            else:
                yield role, label, names

    def _forecasters(self, found: Array) -> Iterator[tuple[str, Array]]:
        """The rows of each forecaster. Those that hold only an observation are nobody's."""
        filled = ~np.isnan(found).all(axis=1)
        if "forecaster" not in self.columns:
            yield "", np.flatnonzero(filled) if self.long else np.arange(len(found))
            return
        column = self.table[self.columns["forecaster"][0]]
        codes, names = pd.factorize(cells.names(column, self.reading.audit))
        for code, name in enumerate(names):
            if (rows := np.flatnonzero((codes == code) & filled)).size:
                if not name:
                    raise ReadError(f"{cells.where(column, rows[0])} names no {column.name}.")
                yield name, rows

    def _forecast(self, role: str, names: list[Any], found: Array, rows: Array) -> Forecast:
        kind = KINDS[role]
        if role == self.long:
            block, labels = self._pivoted(role, found[rows, 0], rows)
        else:
            block, labels = found, names
            if not self.one_each or len(rows) < len(found):
                self._refuse_repeats(rows, self.case[rows])
                block = np.full((len(self.firsts), len(names)), np.nan, found.dtype)
                block[self.case[rows]] = found[rows]
        array = self._array(block if kind.dim else block[:, 0], names[0], kind.dim)
        if role == "quantile":
            levels = quantile_levels(labels)
            if intervals(labels):
                pairs = listed(f"{n} at {level:g}" for n, level in zip(labels, levels, strict=True))
                self.reading.audit.assumed(f"that central intervals give the quantiles {pairs}")
            array = array.assign_coords(quantile=levels)
        elif role == "member":
            array = array.assign_coords(member=labels)
        if role == "sd":
            forecast = values.normal(*array.transpose("parameter", ...))
        else:
            forecast = values.as_fractions(kind(array), self.reading)
        values.check(
            forecast, lambda case: cells.where(self.table, rows[(self.case[rows] == case).argmax()])
        )
        return forecast

    def _pivoted(self, role: str, found: Array, rows: Array) -> tuple[Array, list[Any]]:
        column = self.table[self.columns[role][0]]
        slots, distinct = pd.factorize(cells.labels(column)[rows], sort=True)
        if not rows.size:
            raise ReadError(f"the column {self.columns['value'][0]!r} has no values.")
        if (slots < 0).any():
            raise ReadError(f"{cells.where(column, rows[slots.argmin()])} has no {column.name}.")
        case, labels = self.case[rows], distinct.tolist()
        if role == "category" and distinct.dtype == object:
            order = in_category_order(labels) or sorted(labels, key=_number_within)
            slots, labels = np.array([order.index(label) for label in labels])[slots], order
        most = cases.MOST_PADDING * len(self.table)
        if len(self.firsts) * len(labels) > most and role == "member":
            # Members whose ids differ from case to case are numbered within each.
            self._refuse_repeats(rows, case * len(labels) + slots)
            slots = pd.Series(case).groupby(case).cumcount().to_numpy()
            labels = list(range(slots.max() + 1))
        if len(self.firsts) * len(labels) > max(most, 10**7):
            raise ReadError(
                f"the cases share too few of the {len(labels):,} values of {column.name!r} for "
                f"it to be their {role}. Name the right column with --as {role}=NAME."
            )
        block = np.full((len(self.firsts), len(labels)), np.nan, found.dtype)
        block[case, slots] = found
        if np.count_nonzero(~np.isnan(block)) < len(rows):
            self._refuse_repeats(rows, case * len(labels) + slots)
        return block, labels

    def _numbers(self, names: list[Any]) -> Array:
        found = [cells.numbers(self.table[name]) for name in names]
        block = found[0][:, None] if len(found) == 1 else np.stack(found).T
        return missing.cleaned(block, listed(names, 3), self.reading)

    def _array(self, block: Array, name: Any, dim: str | None = None) -> xr.DataArray:
        units = units_in(name)
        if "units" in self.columns and self.columns["units"][0] not in self.quantities:
            units = max(cells.distinct(self.table[self.columns["units"][0]])[1], default=units)
        variable = xr.Variable(
            ("case", dim)[: block.ndim], block, {"units": units} if units else {}
        )
        return cases.array_of(variable, self.coords, str(name))

    def _refuse_repeats(self, rows: Array, slots: Array) -> None:
        if twice := cases.repeated(pd.factorize(slots)[0]):
            raise self._clash(rows[twice[0]], rows[twice[1]], "are duplicates: both are for")

    def _clash(self, one: int, other: int, fault: str) -> DataError:
        one, other = sorted((one, other))
        case = xr.Dataset(coords={name: label[one] for name, label in self.labels.items()})
        pair = self.table.iloc[[one, other]]
        taken = {name for names in self.columns.values() for name in names}
        apart = [name for name in pair if name not in taken and pair[name].nunique() > 1]
        remedy = "Remove one."
        if apart:
            remedy = (
                f"Remove one or, if {listed(apart, 5)} tells them apart, give it a role such as "
                f"station, lead, member, forecaster or quantity: --as quantity={apart[0]}."
            )
        return DataError(
            f"{cells.where(self.table, one)} and {cells.where(self.table, other)} {fault} "
            f"{cases.described(case, self.quantities) or 'one case'}. {remedy}"
        )


def _number_within(label: str) -> float:
    digits = "".join(filter(str.isdecimal, label))
    if not digits:
        raise ReadError(f"the category {label!r} has no place in an order. Number them from 1.")
    return int(digits)
