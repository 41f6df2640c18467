"""The fields of one parameter as one lazy array."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import xarray as xr

from verif.errors import ReadError
from verif.read.formats._slices import in_whole_months, slots, with_periods
from verif.read.formats.grib.grids import grid_of
from verif.read.formats.grib.messages import Field, Offset, message_at, values_at
from verif.read.units import units_attribute

CHUNK_BYTES = 2**26
RAIN = {"tp", "cp", "lsp", "sf", "acpcp", "ncpcp"}

Recipe = tuple[Offset, Offset | None]
"""The field that has a slice's values, and the one to take away from it."""


def variable(path: Path, name: str, fields: list[Field], notes: list[str]) -> xr.DataArray:
    """Lay the fields out by start, lead and member."""
    if len({field.grid for field in fields}) > 1:
        raise ReadError(f"{path} has {name} on more than one grid. Split it, with grib_copy.")
    first = message_at(path, fields[0].offset)
    grid = grid_of(path, first)
    shared = any(isinstance(field.offset, tuple) for field in fields)
    fields = _distinct(path, name, fields, grid.shape, notes)
    fields, recipes = _amounts(fields)
    if differenced := sum(earlier is not None for _, earlier in recipes):
        notes.append(f"{name}: {differenced} running totals became amounts since the step before")
    table = _table(path, name, fields, notes)
    if holes := int((table < 0).sum()):
        notes.append(f"{name}: {holes} of {table.size} fields are absent, and so missing")
    floor = 0 if fields[0].identity[0] in RAIN else -np.inf
    values = _lazy(path, table, recipes, grid.shape, floor, shared)
    attrs = {"long_name": first["name"], **units_attribute(first["units"], notes)}
    if "probabilityType" in first:
        attrs["units"] = "%"
    elif first["stepType"] == "avgad" and "units" in attrs:
        attrs["units"] += " day-1"
    if fields[0].method:
        attrs["cell_methods"] = f"time: {fields[0].method}"
    if "member" in table.dims:
        attrs["verif_role"] = "member"
    coords = {**table.coords, **grid.coords}
    return xr.DataArray(values, coords, table.dims + grid.dims, attrs=attrs)


def _distinct(
    path: Path, name: str, fields: list[Field], shape: tuple[int, ...], notes: list[str]
) -> list[Field]:
    """Drop exact copies, which NCEP's files have. Fields that conflict are an error."""
    kept: dict[tuple[object, ...], Field] = {}
    for field in fields:
        other = kept.setdefault((field.start, field.begin, field.end, field.member), field)
        if other is not field and not np.array_equal(
            values_at(path, field.offset, shape, shared=True),
            values_at(path, other.offset, shape, shared=True),
            equal_nan=True,
        ):
            raise ReadError(
                f"{path}: the messages at bytes {other.offset} and {field.offset} give different "
                f"values of {name} for one member at {field.end}. Keep one, with grib_copy."
            )
    if len(kept) < len(fields):
        notes.append(f"{name}: {len(fields) - len(kept)} fields are copies, and are left out")
    return list(kept.values())


def _amounts(fields: list[Field]) -> tuple[list[Field], list[Recipe]]:
    """Turn totals that share a beginning into the amounts between their ends."""
    if fields[0].method != "sum" or all(field.begin == field.end for field in fields):
        return fields, [(field.offset, None) for field in fields]
    runs: dict[tuple[object, ...], dict[np.datetime64, Field]] = defaultdict(dict)
    steps: dict[tuple[object, ...], set[np.datetime64]] = defaultdict(set)
    for field in fields:
        if field.end > field.begin:
            runs[field.start, field.begin, field.member][field.end] = field
            steps[field.start, field.begin].add(field.end)
    shortest: dict[tuple[object, ...], tuple[Field, Recipe]] = {}
    for (start, begin, member), run in runs.items():
        # The steps of all members, so that one that lacks a step gets a hole, not a longer period.
        ends = sorted(steps[start, begin])
        for before, end in zip([None, *ends], ends, strict=False):
            if end not in run or (before is not None and before not in run):
                continue
            field = run[end] if before is None else run[end]._replace(begin=before)
            rival = shortest.get((start, end, member))
            if rival is None or field.begin > rival[0].begin:
                earlier = None if before is None else run[before].offset
                shortest[start, end, member] = field, (field.offset, earlier)
    return [field for field, _ in shortest.values()], [recipe for _, recipe in shortest.values()]


def _table(path: Path, name: str, fields: list[Field], notes: list[str]) -> xr.DataArray:
    """Where each field goes."""
    begins, ends = np.array([(field.begin, field.end) for field in fields]).T
    starts, labels, units = begins, {"time": begins}, None
    if fields[0].start is not None:
        starts = np.array([field.start for field in fields])
        if in_whole_months(begins, ends):
            leads, units = (begins.astype("M8[M]") - starts.astype("M8[M]")).astype(int), "months"
        else:
            leads, units = (ends - starts) / np.timedelta64(1, "h"), "hours"
        labels = {"start": starts, "lead": leads}
    if any(field.member for field in fields):
        labels["member"] = _members(fields, notes)
    table = slots(path, labels)
    if int((table >= 0).sum()) < len(fields):
        raise ReadError(
            f"{path} has {name} for periods of different lengths at one step. "
            "Keep one length, with grib_copy -w stepRange=..."
        )
    table = with_periods(table, starts, begins, ends)
    # A total at step 0 keeps its empty period, to be of a kind with the files of later steps.
    if fields[0].method is None and (begins == ends).all():
        table = table.drop_vars("end")
    return table.assign_coords(lead=table.lead.assign_attrs(units=units)) if units else table


def _members(fields: list[Field], notes: list[str]) -> np.ndarray:
    """The members' own numbers or, where those would clash or leave holes, their ranks."""
    members = [field.member or (0, 0) for field in fields]
    ensembles: dict[object, set[tuple[int, int]]] = defaultdict(set)
    for field, member in zip(fields, members, strict=True):
        ensembles[field.start].add(member)
    if any(lag for _, lag in members):
        notes.append("members that began on different days are gathered under their nominal start")
    numbers = np.array([number for number, _ in members])
    clash = any(len({number for number, _ in own}) < len(own) for own in ensembles.values())
    if not clash and len(set(numbers)) == max(map(len, ensembles.values())):
        return numbers
    notes.append("the members of each start are numbered afresh from 0")
    ranks = {start: {m: i for i, m in enumerate(sorted(own))} for start, own in ensembles.items()}
    return np.array([ranks[f.start][member] for f, member in zip(fields, members, strict=True)])


def _lazy(
    path: Path,
    table: xr.DataArray,
    recipes: list[Recipe],
    shape: tuple[int, ...],
    floor: float,
    shared: bool,
) -> object:
    """A dask array whose chunks hold whole fields, and all their members."""
    import dask.array as da

    placed = np.empty(table.shape, object)
    for at, position in np.ndenumerate(table.values):
        placed[at] = recipes[position] if position >= 0 else None
    chunks = da.core.normalize_chunks(
        tuple(-1 if dim == "member" else "auto" for dim in table.dims) + (-1,) * len(shape),
        table.shape + shape,
        limit=CHUNK_BYTES,
        dtype=np.float32,
    )
    return da.from_array(placed, chunks[: table.ndim], name=False).map_blocks(
        _decode,
        path.resolve(),
        shape,
        floor,
        shared,
        chunks=chunks,
        new_axis=range(table.ndim, len(chunks)),
        meta=np.empty((0,) * len(chunks), np.float32),
    )


def _decode(
    recipes: np.ndarray, path: Path, shape: tuple[int, ...], floor: float, shared: bool
) -> np.ndarray:
    values = np.full(recipes.shape + shape, np.nan, np.float32)
    for at, recipe in np.ndenumerate(recipes):
        if recipe is not None:
            values[at] = values_at(path, recipe[0], shape, shared)
            if recipe[1] is not None:
                # Packing can make a total of rain fall a little from one step to the next.
                values[at] = np.maximum(
                    values[at] - values_at(path, recipe[1], shape, shared), floor
                )
    return values
