"""Zarr stores, of version 2 or 3."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from verif.read.reader import Reader

if TYPE_CHECKING:
    import xarray as xr


def recognises(path: Path, head: bytes) -> bool:
    """A folder with a group's metadata."""
    return path.is_dir() and any((path / name).exists() for name in ("zarr.json", ".zgroup"))


def read(path: Path) -> xr.Dataset:
    """The store's variables, whose values are read only when they are needed."""
    import xarray as xr

    from verif.read.formats._stores import open_store

    return open_store(path.resolve(), engine=xr.backends.ZarrBackendEntrypoint, consolidated=False)


READER = Reader("Zarr, in the same layouts as NetCDF", recognises, read, general=True)
