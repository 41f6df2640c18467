"""Telling the cases of a flat table apart, and finding them in another."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from verif.errors import DataError
from verif.kinds.forecast import Array
from verif.read import clock
from verif.read.contents import INNER_DIMS, Contents

MOST_PADDING = 20
"""How many times its rows a long table may grow when it is given a regular shape."""


def along(dim: Hashable, values: Array, attrs: dict[str, Any] | None = None) -> xr.Variable:
    """A coordinate, made without xarray's slow look at every piece of text."""
    return xr.Variable((dim,), values, attrs, fastpath=values.dtype == object)


def array_of(values: xr.Variable, coords: Mapping[Any, Any], name: Hashable) -> xr.DataArray:
    """A DataArray, without the deep copy of each label that its constructor makes."""
    return xr.Dataset({"": values}, coords)[""].rename(name)


def numbered(columns: Iterable[Any], size: int) -> Array:
    """A number for each row, from 0 in order of appearance, equal where all columns are."""
    numbers, count = np.zeros(size, np.int64), 1
    for column in columns:
        codes, distinct = pd.factorize(column)
        if count * (len(distinct) + 1) > 2**62:
            numbers, count = pd.factorize(numbers)[0], size
        numbers *= len(distinct) + 1
        numbers += codes
        numbers += 1
        count *= len(distinct) + 1
    return np.arange(size) if _plainly_differ(numbers, count) else pd.factorize(numbers)[0]


def _plainly_differ(numbers: Array, count: int) -> bool:
    """Whether numbers below ``count`` all differ, where a tally shows it for less than hashing."""
    if not len(numbers) <= count <= 16 * len(numbers):
        return False
    seen = np.zeros(count, bool)
    seen[numbers] = True
    return np.count_nonzero(seen) == len(numbers)


def firsts(numbers: Array) -> Array:
    """The first row with each number that ``numbered`` gave."""
    if not len(numbers) or numbers[-1] == len(numbers) - 1:
        return numbers
    return np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))


def repeated(numbers: Array) -> tuple[int, int] | None:
    """The first two rows to which ``numbered`` gave one number, if there are any."""
    again = numbers != np.arange(len(numbers))
    return (int(numbers[again.argmax()]), int(again.argmax())) if again.any() else None


def numbered_together(tables: Sequence[Sequence[Array]], sizes: Sequence[int]) -> list[Array]:
    """``numbered``, across several tables that have the same columns."""
    numbers = numbered(map(np.concatenate, zip(*tables, strict=True)), sum(sizes))
    return np.split(numbers, np.cumsum(sizes)[:-1])


def positions(wanted: Array, among: Array) -> Array:
    """Where each wanted number is among others that differ from each other, or -1."""
    lookup = np.full(max(wanted.max(initial=0), among.max(initial=0)) + 1, -1)
    lookup[among] = np.arange(len(among))
    return lookup[wanted]


def place_keys(names: Iterable[Hashable], quantities: Sequence[str] = ()) -> list[str]:
    """Those of a table's coordinates that tell one time series from another."""
    names = set(names)
    site = ["station"] if "station" in names else ["lat", "lon"]
    return [name for name in (*site, *quantities) if name in names]


def keys(names: Iterable[Hashable], quantities: Sequence[str] = ()) -> list[str]:
    """Those of a table's coordinates that tell one case from another."""
    names = set(names)
    times = [name for name in ("start", "lead", "time", "end") if name in names]
    return times + place_keys(names, quantities)


def stations(array: xr.DataArray) -> set[str]:
    """The ids of an array's stations, if it has any."""
    if "station" not in array.coords:
        return set()
    return set(pd.unique(array["station"].to_numpy().ravel()))


def described(case: xr.DataArray | xr.Dataset, quantities: Sequence[str] = ()) -> str:
    """One case, for a message: ``station 070093, time 2001-01-31``."""
    names = [*place_keys(case.coords, quantities), "start", "lead", "time"]
    values = {name: case[name].to_numpy() for name in names if name in case.coords}
    return ", ".join(
        f"{name} {clock.written(value[()]) if clock.is_time(value) else value}"
        for name, value in values.items()
        if value.ndim == 0
    )


def flattened(array: xr.DataArray, dims: Sequence[Hashable], into: str) -> xr.DataArray:
    """Several dimensions as one, which comes first, with their coordinates along it."""
    sizes = {dim: array.sizes[dim] for dim in dims}

    def flat(variable: xr.Variable) -> xr.Variable:
        rest = {dim: size for dim, size in variable.sizes.items() if dim not in sizes}
        if len(rest) == variable.ndim:
            return variable
        data = variable.to_base_variable().set_dims(sizes | rest).data
        data = data.reshape((int(np.prod(list(sizes.values()))), *rest.values()))
        return xr.Variable((into, *rest), data, variable.attrs, fastpath=True)

    coords = {name: flat(array[name].variable) for name in {*array.coords, *dims} - {into}}
    return array_of(flat(array.variable), coords, array.name)


def as_table(contents: Contents) -> Contents:
    """Contents as a flat table of cases."""
    if contents.flat:
        return contents
    sizes = {dim: contents.first.sizes[dim] for dim in contents.case_dims}

    def flat(array: xr.DataArray) -> xr.DataArray:
        array = array.expand_dims({dim: n for dim, n in sizes.items() if dim not in array.dims})
        return flattened(array, list(sizes), "case")

    return contents.map(flat)


def gathered(array: xr.DataArray, rows: Array, coords: dict[Any, xr.Variable]) -> xr.DataArray:
    """A table's values at some of its rows, or NaN for -1, as the cases with these coordinates."""
    values = array.variable.isel(case=rows)
    if (rows < 0).any():
        values = values.where(along("case", rows >= 0))
    inner = {dim: array[dim].variable for dim in INNER_DIMS if dim in array.indexes}
    return array_of(values, coords | inner, array.name).assign_attrs(array.attrs)


def union(tables: Sequence[Contents], names: Sequence[str]) -> tuple[dict, list[Array]]:
    """The coordinates of the cases that any table has, and each table's cases among them."""
    sizes = [table.first.sizes["case"] for table in tables]

    def column(table: Contents, name: Hashable, size: int) -> Array:
        return np.broadcast_to(table[name].to_numpy(), size)

    columns = [[column(t, name, n) for name in names] for t, n in zip(tables, sizes, strict=True)]
    numbers = numbered_together(columns, sizes)
    count = max(int(own.max(initial=-1)) for own in numbers) + 1
    labels = {k: c for t in tables for k, c in t.first.coords.items() if c.dims in ((), ("case",))}
    coords = {}
    for name, example in labels.items():
        having = [i for i, table in enumerate(tables) if name in table][::-1]
        values = np.concatenate([column(tables[i], name, sizes[i]) for i in having])
        rows = positions(np.arange(count), np.concatenate([numbers[i] for i in having]))
        values = (
            pd.api.extensions.take(values, rows, allow_fill=True) if -1 in rows else values[rows]
        )
        coords[name] = along("case", values, example.attrs)
    coords.pop("case", None)
    return coords, numbers


def unstacked(table: Contents, axes: Sequence[str]) -> tuple[Contents, xr.Variable]:
    """A table with some keys as dimensions, beside ``series``; and which cells hold a case."""
    size = table.first.sizes["case"]
    others = [key for key in keys(table.first.coords, table.quantities) if key not in axes]
    if "lead" in axes:
        others = [key for key in others if key not in ("time", "end")]
    series = numbered((np.broadcast_to(table[key].to_numpy(), size) for key in others), size)
    codes, labels = zip(*(pd.factorize(table[axis].data, sort=True) for axis in axes), strict=True)
    shape = (series.max() + 1, *map(len, labels))
    if np.prod(shape, dtype=float) > max(MOST_PADDING * size, 10**6):
        raise DataError(f"The rows of {table.source} share too few values of {', '.join(axes)}.")
    rows = xr.Variable(("series", *axes), np.full(shape, -1))
    rows.data[series, *codes] = np.arange(size)
    coords = {a: along(a, own, table[a].attrs) for a, own in zip(axes, labels, strict=True)}
    for name, label in table.first.coords.variables.items():
        if label.dims == ("case",) and name not in axes:
            first = label.to_base_variable()[firsts(series)].data
            alike = name in others or np.array_equal(first[series], label.data)
            coords[str(name)] = (
                along("series", first, label.attrs) if alike else label[rows].where(rows >= 0)
            )

    def spread(array: xr.DataArray) -> xr.DataArray:
        inner = {dim: array[dim].variable for dim in INNER_DIMS if dim in array.indexes}
        values = array.variable[{"case": rows}].where(rows >= 0)
        return array_of(values, coords | inner, array.name).assign_attrs(array.attrs)

    return table.map(spread), rows >= 0
