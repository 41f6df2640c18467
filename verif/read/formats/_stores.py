"""What NetCDF files and Zarr stores share: groups, and values that are filled or packed."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import xarray as xr
from xarray.core import indexing

from verif.read.coordinates import bounds_of, label_names
from verif.read.formats._slices import suffixed
from verif.read.names import usual_role

LARGE = 2**20
"""The number of values from which a variable repays being decoded in place."""
_UNDECODED: dict[str, Any] = dict.fromkeys(
    ["mask_and_scale", "decode_times", "decode_timedelta", "concat_characters", "decode_coords"],
    False,
)
"""One by one, since ``open_groups`` takes no notice of ``decode_cf=False``."""


def open_store(path: Path, **options: Any) -> xr.Dataset:
    """The variables of all groups, whose values are read only when they are needed."""
    stored = xr.open_groups(path, cache=False, **_UNDECODED, **options)
    close = partial(_close, [group._close for group in stored.values()])
    try:
        groups = {name: _decoded(group) for name, group in stored.items()}
        data = _as_one(groups) if len(groups) > 1 else groups["/"]
    except Exception:
        close()
        raise
    data.set_close(close)
    return data


def _close(closers: Iterable[Callable[[], None] | None]) -> None:
    for close in filter(None, closers):
        close()


def _as_one(groups: dict[str, xr.Dataset]) -> xr.Dataset:
    """A name that several groups have is written with its group's, as in ``ecmwf/t2m``."""
    groups = {path: group.set_coords(label_names(group)) for path, group in groups.items()}
    counts = Counter(name for group in groups.values() for name in group)
    parts, observed = [], []
    for path, group in groups.items():
        if not group.data_vars:
            continue
        place = PurePosixPath(path)
        for parent in place.parents:
            group = _with_inherited(group, groups.get(str(parent), xr.Dataset()))
        parts.append(group.rename({n: f"{path}/{n}".lstrip("/") for n in group if counts[n] > 1}))
        observed += list(parts[-1]) if usual_role(place.name) == "observed" else []
    try:
        data = xr.merge(parts, "broadcast_equals", "exact", combine_attrs="override")
    except ValueError:
        data = xr.merge([suffixed(p, k) for k, p in enumerate(parts, 1)], "override", "exact")
    else:
        if len(observed) == 1:
            data[observed[0]].attrs["verif_role"] = "observed"
    return data.assign_attrs(groups["/"].attrs)


def _with_inherited(group: xr.Dataset, above: xr.Dataset) -> xr.Dataset:
    """A group with those coordinates of one above it that fit, and their bounds."""
    fitting = above.coords.to_dataset().drop_vars(group.variables, errors="ignore").variables
    own = {n: v for n, v in fitting.items() if v.sizes.items() <= group.sizes.items()}
    return group.assign_coords(own | {n: fitting[n] for n in bounds_of(own) if n in fitting})


def _is_coded(variable: xr.Variable) -> bool:
    """Whether a large variable has a fill value or is packed, and needs no other decoding."""
    said = variable.encoding
    if variable.size < LARGE or variable.dtype.kind != "f" or "_Unsigned" in said:
        return False
    return bool(_fills(said) or {"scale_factor", "add_offset"} & said.keys())


def _fills(encoding: dict[Any, Any]) -> set[Any]:
    given = [np.ravel(encoding.get(key, [])) for key in ("_FillValue", "missing_value")]
    return {fill for fills in given for fill in fills if fill == fill}


def _decoded(stored: xr.Dataset) -> xr.Dataset:
    # Times are decoded later, since xarray refuses those of the IRI Data Library.
    group = xr.decode_cf(stored, decode_times=False, decode_timedelta=False)
    for name, array in list(group.items()):
        if _is_coded(array.variable):
            values = indexing.LazilyIndexedArray(_Decoded(stored[name].variable, array.variable))
            group[name] = xr.Variable(array.dims, values, array.attrs, array.encoding)
    return group


class _Decoded(xr.backends.BackendArray):
    """The values that xarray would give, without the copies that take most of its time."""

    def __init__(self, stored: xr.Variable, decoded: xr.Variable) -> None:
        self.stored, self.encoding = stored, decoded.encoding
        self.shape, self.dtype = decoded.shape, decoded.dtype

    def __getitem__(self, key: indexing.ExplicitIndexer) -> np.ndarray:
        support = indexing.IndexingSupport.OUTER
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._read)

    def _read(self, key: tuple[Any, ...]) -> np.ndarray:
        stored = self.stored[key].to_numpy()
        gaps = [stored == fill for fill in _fills(self.encoding)]
        values = np.require(stored, self.dtype, "W")
        if "scale_factor" in self.encoding:
            values *= self.encoding["scale_factor"]
        if "add_offset" in self.encoding:
            values += self.encoding["add_offset"]
        for gap in gaps:
            values[gap] = np.nan
        return values
