"""Text files that are compressed, as the end of their names says."""

from pathlib import Path
from typing import BinaryIO

from verif.errors import ReadError

SUFFIXES = (".gz", ".bz2", ".zst")
MOST_BYTES = 4 * 2**30
"""Of a text file, once it is unpacked."""


def unpacked(path: Path) -> BinaryIO:
    """A file's bytes, as they were before any compression."""
    import pyarrow

    return pyarrow.input_stream(path)


def bare(path: Path) -> Path:
    """The path that a file had before any compression."""
    return path.with_suffix("") if path.suffix in SUFFIXES else path


def check_size(path: Path) -> None:
    """Refuse a text that is too large to hold."""
    size = path.stat().st_size
    if path.suffix in SUFFIXES:
        with unpacked(path) as file:
            size = 0
            while size <= MOST_BYTES and (more := len(file.read(2**24))):
                size += more
    if size > MOST_BYTES:
        raise ReadError(f"a text file may have {MOST_BYTES >> 30} GB. Save it as NetCDF or Zarr.")
