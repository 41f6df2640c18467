"""The meaning of a CPT field's blocks: places, periods, members and categories."""

from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from verif.read.formats import _text
from verif.read.formats._slices import in_whole_months, slots, with_periods
from verif.read.formats._text import Line
from verif.read.formats.cpt.blocks import Block, moment, period
from verif.read.units import units_attribute


class Slice(NamedTuple):
    """The values of one period: a grid's block, or a row of stations."""

    line: Line
    tags: dict[str, str]
    date: str
    values: np.ndarray


def field(blocks: list[Block], ncats: str | None, notes: list[str]) -> xr.DataArray:
    """The blocks of one field as one array."""
    first = blocks[0]
    dims, places = _places(first)
    for block in blocks[1:]:
        _check_alike(block, first)
    slices = [one for block in blocks for one in _slices(block)]
    table = _table(slices)
    values = np.full((*table.shape, *slices[0].values.shape), np.nan)
    for at, position in np.ndenumerate(table.values):
        if position >= 0:
            values[at] = slices[position].values
    array = xr.DataArray(values, table.coords, table.dims + dims).assign_coords(places)
    if holes := int((table < 0).sum()):
        notes.append(f"{holes} of {table.size} fields are absent, and so missing")
    if "category" in table.dims:
        return _probabilities(array, table, slices, ncats, notes)
    array.attrs = units_attribute(first.tags.get("units", ""), notes)
    if "standard_name" in first.tags:
        array.attrs["long_name"] = first.tags["standard_name"].replace("_", " ")
    if "member" in table.dims:
        array.attrs["verif_role"] = "member"
    return array


def _slices(block: Block) -> list[Slice]:
    if not block.gridded:
        rows = zip(block.rows, block.labels, block.values, strict=True)
        return [Slice(line, block.tags, date, values) for line, date, values in rows]
    if "t" not in block.tags:
        raise block.header.error(
            "this grid has no date (cpt:T)",
            "Give a file of forecasts or observations, not one of skill or loadings.",
        )
    return [Slice(block.header, block.tags, block.tags["t"], block.values)]


def _places(block: Block) -> tuple[tuple[str, ...], dict[str, Any]]:
    """The dimensions of one slice, and their coordinates."""
    if block.gridded:
        lon = _degrees([block.column_line] * len(block.columns), block.columns, 360)
        lat = _degrees(block.rows, block.labels, 90)
        _text.refuse_repeats(lon, [block.column_line] * len(lon), "the longitude")
        _text.refuse_repeats(lat, block.rows, "the latitude")
        steps = np.sign(np.diff(lat))
        if (turns := np.flatnonzero(steps != steps[:1])).size:
            raise block.rows[turns[0] + 1].error("the latitudes are out of order")
        return ("lat", "lon"), {"lat": lat, "lon": lon}
    kind, count = block.tags["col"].lower(), len(block.columns)
    _text.refuse_repeats(block.columns, [block.column_line] * count, f"the {kind}")
    coords: dict[str, Any] = {kind: block.columns}
    if kind == "station":
        if ("x" in block.extras) != ("y" in block.extras):
            raise block.column_line.error("the stations need both a cpt:X and a cpt:Y row")
        for name, tag, limit in (("lat", "y", 90), ("lon", "x", 360)):
            if tag in block.extras:
                line, cells = block.extras[tag]
                if len(cells := [cell for cell in cells if cell]) != count:
                    raise line.error(f"there are {count} stations, but {len(cells)} positions")
                coords[name] = (kind, _degrees([line] * count, cells, limit))
        if len(names := block.extras.get("name", (None, []))[1]) >= count:
            coords["station_name"] = (kind, names[:count])
    return (kind,), coords


def _degrees(lines: list[Line], cells: list[str], limit: int) -> np.ndarray:
    degrees = [line.value(cell) for line, cell in zip(lines, cells, strict=True)]
    for line, cell, value in zip(lines, cells, degrees, strict=True):
        if not abs(value) <= limit:
            raise line.error(f"{cell[:30]!r} is no {'latitude' if limit == 90 else 'longitude'}")
    return np.array(degrees)


def _check_alike(block: Block, first: Block) -> None:
    """The blocks of a field must agree on all but their dates, members and categories."""
    for tag in ("m", "c", "s"):
        if (tag in block.tags) != (tag in first.tags):
            raise first.header.error(f"cpt:{tag.upper()} is in only some of this field's blocks")
    if block.tags.get("units") != first.tags.get("units"):
        raise block.header.error(f"the units differ from those on line {first.header.number}")
    same = block.gridded == first.gridded and block.columns == first.columns
    if same and (not block.gridded or block.labels == first.labels):
        return
    ours, theirs = _places(block)[1], _places(first)[1]
    if not (block.gridded and first.gridded) or not all(
        np.array_equal(ours[name], theirs[name]) for name in ours
    ):
        raise block.header.error(
            f"this block's places differ from those of the block on line {first.header.number}"
        )


def _table(slices: list[Slice]) -> xr.DataArray:
    """Where each slice goes."""
    begins, ends = np.array([period(one.line, one.date) for one in slices]).T
    starts, labels, units = begins, {"time": begins}, None
    if "s" in slices[0].tags:
        starts = np.array([moment(one.line, one.tags["s"]) for one in slices])
        unit, units = ("M", "months") if in_whole_months(begins, ends) else ("D", "days")
        leads = begins.astype(f"M8[{unit}]") - starts.astype(f"M8[{unit}]")
        labels = {"start": starts, "lead": leads.astype(int)}
    for dim, tag in (("member", "m"), ("category", "c")):
        if tag in slices[0].tags:
            labels[dim] = np.array([_count(one, tag) for one in slices])
    shown = {dim: values.astype(str) for dim, values in labels.items()}
    keys = (
        ", ".join(f"{dim} {shown[dim][i].removesuffix('T00:00:00')}" for dim in shown)
        for i in range(len(slices))
    )
    _text.refuse_repeats(keys, (one.line for one in slices), "the field for")
    table = with_periods(slots(slices[0].line.path, labels), starts, begins, ends)
    return table.assign_coords(lead=table.lead.assign_attrs(units=units)) if units else table


def _count(one: Slice, tag: str) -> int:
    value = one.line.value(one.tags[tag])
    if not (0 <= value < 1e6 and value.is_integer()):
        raise one.line.error(f"cpt:{tag.upper()} must be a count, not {one.tags[tag][:30]!r}")
    return int(value)


def _probabilities(
    array: xr.DataArray,
    table: xr.DataArray,
    slices: list[Slice],
    ncats: str | None,
    notes: list[str],
) -> xr.DataArray:
    """Categories' chances as fractions, once every period is known to have them all."""
    count = int(ncats[:9]) if ncats and ncats.isdecimal() else table.sizes["category"]
    present, last = (table >= 0).sum("category"), table.max("category").values
    short = (present != count) | (int(table.category.max()) != count) | (count < 2)
    if (broken := last[(short & (present > 0)).values]).size:
        raise slices[broken[0]].line.error(
            f"this period needs one block for each category, cpt:C from 1 to {max(count, 2)}"
        )
    # Both are met with, whatever cpt:units says.
    whole = 100 if (array.sum("category") > 50).any() else 1
    for one in slices:
        if ((one.values < 0) | (one.values > whole)).any():
            raise one.line.error(
                f"a probability here is outside 0 to {whole}",
                "Correct it or, if it stands for no value, give it as cpt:missing.",
            )
    if whole == 100:
        notes.append("probabilities were turned from percent into fractions")
    return (array / whole).assign_attrs(verif_role="category", **_edges(slices, count))


def _edges(slices: list[Slice], count: int) -> dict[str, str]:
    """Categories that are not equally likely have their edges at other quantiles."""
    given = {_count(one, "c"): one.line.value(one.tags.get("clim_prob", "")) for one in slices}
    shares = np.array([given[category] for category in sorted(given)])
    with np.errstate(all="ignore"):
        shares /= shares.sum()
    # CPT writes terciles as 0.33, 0.34 and 0.33.
    if not (np.abs(shares - 1 / count) > 0.011).any():
        return {}
    return {"verif_edges": ",".join(f"q{edge:.4g}" for edge in shares.cumsum()[:-1])}
