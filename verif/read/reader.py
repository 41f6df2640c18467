"""What a file format must provide."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr


@dataclass(frozen=True)
class Reader:
    """Turns a file into a Dataset or a table. verif then works out what each name means."""

    description: str
    recognises: Callable[[Path, bytes], bool]
    """Given the path and its first few kilobytes, unpacked (none, for a folder): is it this?"""
    read: Callable[[Path], xr.Dataset | pd.DataFrame]
    general: bool = False
    """A container such as CSV, tried only when no more particular format claims the file."""
