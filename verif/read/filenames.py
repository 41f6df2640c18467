"""Paths, globs and NAME=PATH, and what a file's name says of its contents."""

import glob
import re
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from verif.errors import ReadError
from verif.read import packing

MOST_FILES = 200_000
_DATE = re.compile(
    r"(?<!\d)((?:18|19|20|21)\d\d)"
    r"(?:([-_.]?)(0[1-9]|1[0-2])(?:\2(0[1-9]|[12]\d|3[01])(?:[T_]?([01]\d|2[0-3])(?:00){0,2})?)?)?"
    r"(?!\d)"
)
_MEMBER = re.compile(
    r"(?<![a-z])(?:member|mem|ensemble|ens|number|reali[sz]ation|gep|[mer])[-_]?(\d{1,3})(?!\d)",
    re.IGNORECASE,
)
_LEAD = re.compile(
    r"(?<![a-z])(lead(?:time)?|fhr?|f(?=\d{3})|step|day)[-_]?(\d{1,3})(?:(h|d)[a-z]*)?(?![a-z\d])",
    re.IGNORECASE,
)
_OUTLOOK = re.compile(r"_[^_]+_lead\d+$")
_STORES = ("zarr.json", ".zgroup")
_BY_PRODUCTS = (".idx", ".md", ".html", ".png", ".json", ".toml")


@dataclass(frozen=True)
class Origin:
    """One file among those of an archive."""

    path: Path
    date: np.datetime64 | None = None
    """The one date in its name, as precise as it is written."""
    member: int | None = None
    lead: tuple[int, str | None] | None = None
    """A number, and its unit if the name shows it."""
    files: int = 1
    members: int = 1
    """How many members the archive's files share among them."""
    dates: int = 1
    """How many different dates their names have."""


def split_name(given: str | PathLike[str]) -> tuple[str | None, str]:
    """The two parts of ``NAME=PATH``. A path that exists is never taken apart."""
    text = str(given)
    found = re.fullmatch(r"([^=/\\]+)=(.+)", text)
    if found is None or glob.glob(text) or Path(text).exists():  # noqa: PTH207
        return None, text
    return found[1], found[2]


def expand(pattern: str | PathLike[str]) -> list[Path]:
    """The files that a path, a glob or a folder stands for, in order."""
    if re.match(r"\w+://", str(pattern)):
        raise ReadError(f"{pattern} is not a local file. Download it first.")
    path = Path(pattern).expanduser()
    matches = [path] if path.exists() else map(Path, glob.iglob(str(path), recursive=True))  # noqa: PTH207
    files = sorted(file for match in matches for file in _files_in(match))
    if not files:
        raise ReadError(f"There is no file {'in ' * path.is_dir()}{pattern}. Check the path.")
    if len(files) > MOST_FILES:
        raise ReadError(f"{pattern} has over {MOST_FILES:,} files. Join some of them first.")
    return files


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir() or path.suffix == ".parquet" or any((path / n).exists() for n in _STORES):
        return [] if path.suffix == ".idx" else [path]
    return [
        file
        for child in path.iterdir()
        if not re.match(r"\.|readme|licen[cs]e", child.name.lower())
        and child.suffix not in _BY_PRODUCTS
        and not (child.suffix == ".csv" and child.with_suffix(".nc").exists())  # An outlook's table
        and not (child.is_symlink() and child.is_dir())
        for file in _files_in(child)
    ]


def origins(paths: Sequence[Path]) -> list[Origin]:
    """Each file, with the date, member and lead that its name, or else its folder's, gives."""
    dates = [_date(stem(path)) for path in paths]
    members = [_member(stem(path)) for path in paths]
    if len({path.parent for path in paths}) > 1:
        folders = [" ".join(path.parent.parts[-2:]) for path in paths]
        if None in dates:
            dates = [_date(folder) for folder in folders]
        if None in members:
            members = [_member(folder) for folder in folders]
    models = len(paths) == 2 and all(re.fullmatch(r"[a-z]\d", stem(p).lower()) for p in paths)
    if None in members or len(set(members)) < 2 or models:
        members = [None] * len(paths)
    counts = len(set(members)), len(set(dates))
    return [
        Origin(path, date, member, _lead(path, date is not None), len(paths), *counts)
        for path, date, member in zip(paths, dates, members, strict=True)
    ]


def family(path: Path) -> str:
    """A file's stem without its date, member and lead, and an outlook's season.

    >>> family(Path("gefs_20200101_m03.nc"))
    'gefs'
    """
    name = _OUTLOOK.sub("", stem(path))
    name = _LEAD.sub("", name) if _lead(path, _date(name) is not None) else name
    return _MEMBER.sub("", _DATE.sub("", name)).strip("-_. ")


def stem(path: Path) -> str:
    """A file's name without the suffixes of its format and its compression."""
    return packing.bare(path).stem


def _date(text: str) -> np.datetime64 | None:
    found = _DATE.findall(text)
    found = [parts for parts in found if parts[3]] or found
    if len(found) != 1:
        return None
    year, _, month, day, hour = found[0]
    try:
        return np.datetime64("-".join(filter(None, [year, month, day])) + (hour and f"T{hour}"))
    except ValueError:
        return None


def _member(text: str) -> int | None:
    found = _MEMBER.findall(text)
    return int(found[-1]) if found else None


def _lead(path: Path, dated: bool) -> tuple[int, str | None] | None:
    """Without a date beside it, a name such as f024 or day3 may only number the files."""
    found = _LEAD.search(stem(path).lower())
    if found is None or not (dated or found[1].startswith(("lead", "fh"))):
        return None
    return int(found[2]), {"f": "hours", "h": "hours", "d": "days"}.get(found[3] or found[1][0])
