"""How a file is understood, in words."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd
import xarray as xr

from verif.audit import Audit
from verif.errors import ReadError, VerifError
from verif.read import cells, clock, filenames, headings
from verif.read.archives import read_archive
from verif.read.contents import Contents, Reading
from verif.read.files import open_file
from verif.read.names import ROLES, listed, named, usual_role

MOST_VARIABLES = 20


def described(pattern: str, reading: Reading) -> list[str]:
    """Lines on a file, or on the archive that a glob stands for."""
    paths = filenames.expand(pattern)
    form, data = open_file(paths[0])
    if isinstance(data, xr.Dataset):
        data.close()  # HDF5 may crash if a file with text in it is open twice.
    lines = [f"{pattern}: {form}" + (f", {len(paths):,} files" if len(paths) > 1 else "")]
    try:
        return [*lines, *_understood(pattern, reading)]
    except ReadError as error:
        if reading.variable or reading.roles.patterns or "--variable NAME" not in str(error):
            return [*lines, *_unclear(data, error)]
    names = [name for name in data if isinstance(data, xr.Dataset) or cells.is_numeric(data[name])]
    for name in names[:MOST_VARIABLES]:
        lines.append(f" with --variable {shlex.quote(str(name))}:")
        try:
            lines += _understood(pattern, replace(reading, variable=str(name), audit=Audit()))
        except VerifError as error:
            lines.append(f"  {error}")
    return lines + [f" and {listed(names[MOST_VARIABLES:])}"] * (len(names) > MOST_VARIABLES)


def _unclear(data: xr.Dataset | pd.DataFrame, error: ReadError) -> Iterator[str]:
    """A file that needs --as is described as far as its names go. A damaged one is an error."""
    if "--as" not in str(error):
        raise error
    names = list(data.variables if isinstance(data, xr.Dataset) else data.columns)
    yield from _meanings({name: usual_role(name) for name in names})
    yield f"  Unclear: {str(error).partition(': ')[2]}"
    if "a column for each station" in str(error):
        yield "  If these are observations, --obs finds the forecast's stations among the columns."


def _understood(pattern: str, reading: Reading) -> Iterator[str]:
    archive = read_archive(pattern, reading)
    reading.roles.check()
    first = archive[0]
    arrays = {f"{f.kind} {name}".strip(): f.values for name, f in first.forecasts.items()}
    arrays |= {} if first.observed is None else {"observed": first.observed}
    for what, array in arrays.items():
        sizes = ", ".join(f"{dim} {size:,}" for dim, size in array.sizes.items())
        yield f"  {what}: {sizes}; units {array.attrs.get('units', 'not given')}"
    if len(archive) > 1:
        yield f"  The grid changes. This is the first of {len(archive)}."
    yield from _ranges(first)
    pooled = "member" in reading.roles.patterns or len(first.forecasts) == 1
    yield from _meanings(first.meanings, pooled)
    yield from (f"  {entry}" for entry in reading.audit)


def _ranges(contents: Contents) -> Iterator[str]:
    for name in ("start", "lead", "time", "end", "station", "lat", "lon", *contents.quantities):
        if name not in contents:
            continue
        values = pd.Series(pd.unique(contents[name].to_numpy().ravel())).dropna()
        if clock.is_time(values.to_numpy()):
            text = f"{clock.written(values.min())} to {clock.written(values.max())}"
        elif values.dtype.kind in "fiu":
            text = f"{values.min():g} to {values.max():g}"
            text += f" {contents[name].attrs.get('units', 'without units')}" * (name == "lead")
        else:
            text = listed(values, 4)
        yield f"  {name:<8} {text} ({len(values):,} value{'s' * (len(values) != 1)})"


def _meanings(meanings: dict[Any, str | None], pooled: bool = True) -> Iterator[str]:
    """The roles, as the options that would give them. One --as member makes one ensemble."""

    def option(role: str, names: list[Any]) -> str:
        return f"--as {role}={shlex.quote(_patterns(names, list(meanings)))}"

    having = {role: [name for name, own in meanings.items() if own == role] for role in ROLES}
    rivals = [] if pooled else list(headings.ensembles(having["member"]).values())
    if rivals[1:]:
        del having["member"]
    options = [option(role, names) for role, names in having.items() if names]
    yield f"  Read as: {' '.join(options) or 'nothing'}"
    if rivals[1:]:
        yield f"  For one ensemble alone: {' or '.join(option('member', run) for run in rivals)}"
    if unused := [name for name, role in meanings.items() if role is None]:
        yield f"  No role: {listed(unused, 20)}"


def _patterns(names: list[Any], among: list[Any]) -> str:
    """Names, with a glob for a numbered run of them if it stands for no others."""
    numbered = [name for name in names if str(name)[-1:].isdecimal()]
    glob = str(numbered[0]).rstrip("0123456789") + "*" if numbered else ""
    if len(numbered) < 3 or named(glob, among) != numbered:
        return ",".join(map(str, names))
    return ",".join([*(str(name) for name in names if name not in numbered), glob])
