"""Formats that store a slice at a time: where each goes in a cube, and cubes side by side."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import xarray as xr

from verif.errors import ReadError
from verif.read import clock

MOST_HOLES = 100
"""How many empty slices a cube may have for each full one, so that memory follows the file."""


def in_whole_months(begins: np.ndarray, ends: np.ndarray) -> bool:
    """Is every period one or more calendar months?"""
    return clock.begin_months(begins, ends) and bool((ends > begins).all())


def slots(path: Path, labels: Mapping[str, np.ndarray]) -> xr.DataArray:
    """For each combination of labels, the position of the slice that has them, or -1."""
    axes = {dim: np.unique(values, return_inverse=True) for dim, values in labels.items()}
    shape = [len(axis) for axis, _ in axes.values()]
    count = len(next(iter(labels.values())))
    if np.prod(shape, dtype=float) > MOST_HOLES * count:
        raise ReadError(
            f"{path}: its {count} fields fill under 1% of the combinations of "
            f"{', '.join(labels)}. Split it into files whose forecasts share their leads."
        )
    table = np.full(shape, -1)
    table[tuple(inverse for _, inverse in axes.values())] = np.arange(count)
    return xr.DataArray(table, {dim: axis for dim, (axis, _) in axes.items()}, list(labels))


def with_periods(
    table: xr.DataArray, starts: np.ndarray, begins: np.ndarray, ends: np.ndarray
) -> xr.DataArray:
    """Add ``time`` and ``end`` to a table of slots, given each slice's start and period."""
    others = [dim for dim in table.dims if dim not in ("time", "start", "lead")]
    first = table.max(others)
    unit = "M8[M]" if in_whole_months(begins, ends) else "M8[s]"
    coords = {}
    for name, moments in {"time": begins, "end": ends}.items():
        values = moments[first.values].astype(unit)
        if "lead" in table.dims:
            # A hole lies as far from its start as the other slices of its lead do.
            reach = (moments.astype(unit) - starts.astype(unit))[first.max("start").values]
            guessed = table.start.values.astype(unit)[:, None] + reach
            values = np.where(first.values < 0, guessed, values)
        coords[name] = (first.dims, values.astype("M8[s]"))
    return table.assign_coords(coords)


def side_by_side(arrays: Mapping[str, xr.DataArray]) -> xr.Dataset:
    """One Dataset for arrays whose grids, leads or periods may differ.

    An array that disagrees with the first is ``suffixed``.
    """
    layouts: list[xr.Dataset] = []
    merged = {}
    for name, array in arrays.items():
        layout = array.coords.to_dataset()
        number = next((i for i, seen in enumerate(layouts) if seen.equals(layout)), len(layouts))
        if number == len(layouts):
            layouts.append(layout)
        merged[name] = suffixed(array.to_dataset(name=name), number + 1)[name] if number else array
    return xr.Dataset(merged)


def suffixed(data: xr.Dataset, number: int) -> xr.Dataset:
    """Coordinates with a number, as in ``lead_2``. ``verif_suffix`` says what to take off again."""
    data = data.rename({name: f"{name}_{number}" for name in (*data.dims, *data.coords)})
    return data.assign({n: v.assign_attrs(verif_suffix=f"_{number}") for n, v in data.items()})


def distinct_names(keys: Sequence[tuple[str, ...]]) -> list[str]:
    """Name each variable by the first part of its key, and what tells it from its namesakes.

    >>> distinct_names([("z", "hPa", "500"), ("z", "hPa", "850"), ("t", "hPa", "850")])
    ['z_500', 'z_850', 't']
    """
    names = []
    for key in keys:
        namesakes = [other for other in keys if other[0] == key[0]]
        telling = [part for i, part in enumerate(key) if any(o[i] != part for o in namesakes)]
        names.append("_".join(filter(None, [key[0], *telling])))
    return names
