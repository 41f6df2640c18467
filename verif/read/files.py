"""Opening a file with the reader that knows it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import xarray as xr

from verif import registry
from verif.errors import ReadError, VerifError
from verif.read import packing

HEAD_BYTES = 8192


def open_file(path: Path) -> tuple[str, xr.Dataset | pd.DataFrame]:
    """The name of a file's format, and what its reader makes of it."""
    with naming(path):
        head = b"" if path.is_dir() else _head(path)
        readers = registry.offers("readers")
        # Plugins come last on the shelf and first here, and any text may be a table.
        names = sorted(readers.items, key=lambda n: (readers.items[n].general, n == "csv"))
        names.sort(key=lambda name: readers.plugins[name] == "verif" or readers.items[name].general)
        for name in names:
            if readers.items[name].recognises(path, head):
                return name, registry.get("readers", name).read(path)
        packed = head.startswith((b"\x1f\x8b", b"PK", b"BZh"))
        advice = "Unpack it, or save a spreadsheet as CSV." if packed else "See verif list readers."
        if head.startswith((b"\xff\xfe", b"\xfe\xff")):
            advice = "It seems to be text in UTF-16: save it as 'CSV UTF-8'."
        raise ReadError(" ".join(["no reader knows this format.", advice, *readers.failures]))


def _head(path: Path) -> bytes:
    head = b""
    if path.is_file():
        with packing.unpacked(path) as file:
            head = file.read(HEAD_BYTES)
    if not head.strip():
        raise ReadError("the file is empty, or is not an ordinary file.")
    if path.suffix in packing.SUFFIXES and b"\0" in head:
        raise ReadError("only UTF-8 text is read while it is compressed. Unpack it.")
    return head


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Name the file in any error, and blame it for whatever a library raises on reading it."""
    try:
        yield
    except VerifError as error:
        if str(source) in str(error):
            raise
        raise type(error)(f"{source}: {error}") from error
    except Exception as error:
        if not isinstance(source, Path):
            raise
        reason = getattr(error, "strerror", None) or f"{type(error).__name__}: {error}"
        raise ReadError(
            f"{source}: cannot read it ({reason[:300]}). If it is cut short or damaged, copy or "
            "download it again."
        ) from error
