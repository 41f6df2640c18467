"""NetCDF, classic or HDF5."""

from __future__ import annotations

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

from verif.errors import ReadError
from verif.read.formats import saved
from verif.read.reader import Reader

if TYPE_CHECKING:
    import xarray as xr


def recognises(path: Path, head: bytes) -> bool:
    """Any of NetCDF's signatures."""
    return head.startswith((b"CDF\x01", b"CDF\x02", b"CDF\x05", b"\x89HDF\r\n"))


def read(path: Path) -> xr.Dataset:
    """The file's variables, whose values are read only when they are needed."""
    import xarray as xr

    from verif.read.formats._stores import open_store

    # Naming the engine by its class spares xarray from importing every installed one.
    dataset = open_store(path, engine=xr.backends.NetCDF4BackendEntrypoint)
    with path.open("rb") as file:
        classic = file.read(3) == b"CDF"
    if classic and path.stat().st_size < _least_size(path):
        dataset.close()
        raise ReadError("the file is cut short. Copy or download it again.")
    return saved.as_scored(dataset) if "verif_format" in dataset.attrs else dataset


def _least_size(path: Path) -> int:
    """The size that a classic file's header implies. The library reads zeros past its end."""
    import netCDF4

    def padded(size: int) -> int:
        return size + -size % 4

    def named(name: str) -> int:
        return 4 + padded(len(name.encode()))

    def attributes(owner: Any) -> int:
        values = {name: owner.getncattr(name) for name in owner.ncattrs()}
        return 8 + sum(
            named(name) + 8 + padded(len(value) if isinstance(value, str | bytes) else value.nbytes)
            for name, value in values.items()
        )

    with netCDF4.Dataset(path) as file:
        header = 24 + sum(named(name) + 4 for name in file.dimensions) + attributes(file)
        return header + sum(
            named(name) + 16 + 4 * v.ndim + attributes(v) + math.prod(v.shape) * v.dtype.itemsize
            for name, v in file.variables.items()
        )


READER = Reader(
    "NetCDF: CF, IRI Data Library and Copernicus layouts", recognises, read, general=True
)
