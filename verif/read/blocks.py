"""A file's values: in memory if the archive is small, and otherwise read a block at a time."""

import math
from collections.abc import Callable, Hashable
from contextlib import nullcontext
from pathlib import Path
from threading import Lock
from typing import Any
from uuid import uuid4

import numpy as np
import xarray as xr

from verif.cluster import active_client
from verif.errors import ReadError
from verif.kinds.forecast import Array
from verif.read import missing
from verif.read.contents import INNER_DIMS, Reading
from verif.read.filenames import Origin
from verif.read.files import naming

LAZY_BYTES = 2**26
"""The size from which one file's variable stays on disk."""
LAZY_BYTES_OF_MANY = 2**22
"""The same for the variable of all the files of an archive together."""
BLOCK_BYTES = 2**24
"""Twice this takes twice as long a byte to read: each block then needs fresh pages of memory."""
MOST_BLOCK_BYTES = 2**28
"""Past this, the file's own chunks are split, at the price of reading each more than once."""
MOST_VALUES = 10**13

_ONE_AT_A_TIME = Lock()
"""HDF5 crashes if one thread opens or closes a file while another reads. Zarr needs no lock."""
_AUDITING = Lock()


def held(
    array: xr.DataArray, origin: Origin, reading: Reading, close: Callable | None
) -> xr.DataArray:
    """A variable of an open file, without its missing-value codes."""
    if array.size > MOST_VALUES:
        raise ReadError(f"{array.name} has {array.size:,} values; the limit is {MOST_VALUES:,}.")
    small = array.nbytes * origin.files <= (LAZY_BYTES_OF_MANY if origin.files > 1 else LAZY_BYTES)
    if small and not active_client():
        return array.copy(False, _loaded(array, reading))
    if array.chunks:
        return missing.without_declared(array, reading.missing)
    import dask.array

    blocks = _Blocks(array, origin.path, reading, close)
    shape = block_shape(array, BLOCK_BYTES // origin.members)
    data = dask.array.from_array(
        blocks,
        tuple(shape[dim] for dim in array.dims),
        name=f"read-{uuid4().hex}",
        lock=False,
        fancy=False,
        meta=np.empty((0,) * array.ndim, blocks.dtype),
    )
    return array.copy(False, data)


def _loaded(array: xr.DataArray, reading: Reading) -> Array:
    array = array.compute()
    found, outside = missing.within(array.data, missing.trusted_range(array, reading.audit))
    if outside:
        reading.audit.converted(f"{outside:,} of {array.name} outside its valid range to missing")
    return missing.cleaned(found, array.name, reading)


def block_shape(array: xr.DataArray, budget: int) -> dict[Hashable, int]:
    """Whole cases, in whole chunks of the file, taken in the order that they lie on disk."""
    stored = array.encoding.get("chunksizes") or array.encoding.get("chunks") or ()
    stored = stored if len(stored) == array.ndim else (1,) * array.ndim
    shape = {
        dim: size if dim in INNER_DIMS else min(size, chunk)
        for (dim, size), chunk in zip(array.sizes.items(), stored, strict=True)
    }
    outer = [dim for dim in array.dims if dim not in INNER_DIMS]

    def size() -> int:
        return math.prod(shape.values()) * max(array.dtype.itemsize, 4)

    for dim in outer:
        shape[dim] = math.ceil(shape[dim] / math.ceil(size() / MOST_BLOCK_BYTES))
    for dim in reversed(outer):
        shape[dim] = min(array.sizes[dim], shape[dim] * max(budget // size(), 1))
    return shape


class _Blocks:
    """What dask reads from. With ``close``, the file is open only while a block is read."""

    def __init__(
        self, array: xr.DataArray, path: Path, reading: Reading, close: Callable | None
    ) -> None:
        self.variable, self.name, self.path, self.close = array.variable, array.name, path, close
        self.shape, self.ndim = array.shape, array.ndim
        self.dtype = np.result_type(array.dtype, np.float32)
        self.codes, self.audit = reading.missing, reading.audit
        self.conventional: missing.Codes | None = None
        self.limits = missing.trusted_range(array, reading.audit)

    def __getitem__(self, key: Any) -> Array:
        block, outside = self._read(lambda: self.variable[key].to_numpy())
        whole = block.shape == self.shape
        block, codes = missing.without_codes(block, self.codes, None if whole else self._judged)
        # There are no counts, since a block may be read twice.
        found = [f"the values of {self.name} outside its valid range"] * bool(outside)
        for what in found + [f"the code {code:g} in {self.name}" for code in codes]:
            with _AUDITING:
                self.audit.converted(f"{what} to missing")
        return block

    def _read(self, read: Callable[[], Array]) -> tuple[Array, int]:
        with naming(self.path), nullcontext() if self.path.is_dir() else _ONE_AT_A_TIME:
            values = read()
            if self.close:
                self.close()
        return missing.within(values.astype(self.dtype, copy=False), self.limits)

    def _judged(self) -> missing.Codes:
        """The same conventional codes for every block."""
        if self.conventional is None:
            sample = self._read(lambda: missing.sample(self.variable))[0]
            self.conventional = missing.conventional_codes(sample, self.codes)
        return self.conventional
