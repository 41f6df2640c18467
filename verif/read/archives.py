"""Anything that holds forecasts or observations, as named archives with standard coordinates."""

from collections import Counter
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr

from verif.errors import OptionError
from verif.kinds import Forecast
from verif.kinds.forecast import labelled
from verif.read import blocks, filenames, from_names, layout, missing
from verif.read.contents import INNER_DIMS, Contents, Reading
from verif.read.coordinates import coordinate_roles, evident_role, standardised
from verif.read.filenames import Origin
from verif.read.files import naming, open_file
from verif.read.pieces import OverlapError, joined
from verif.read.station_files import File, as_one_archive, at_known_stations
from verif.read.table import from_table
from verif.read.variables import from_dataset

Archive = list[Contents]
"""One for each grid that the archive has had: nearly always, one."""
UNNAMED = "forecast"
LIKELY_MEMBERS = 64
"""How many files may share a block, where each holds one member."""


def are_paths(given: Any) -> bool:
    """Whether something is a path, a glob or NAME=PATH, or a list of them."""
    several = given if isinstance(given, list | tuple) and given else [given]
    return all(isinstance(one, str | PathLike) for one in several)


def read_forecasts(given: Any, reading: Reading) -> dict[str, Archive]:
    """Each archive by its name. Separate paths that share a case are rivals."""
    if isinstance(given, Mapping) and not isinstance(given, xr.Dataset):
        if not given:
            raise OptionError("There are no forecasts to score.")
        return {str(name): read_archive(one, reading, str(name)) for name, one in given.items()}
    if not are_paths(given):
        return {UNNAMED: read_archive(given, reading, UNNAMED)}
    patterns: dict[str, list[str]] = {}
    separate: dict[Path, None] = {}
    order: list[str | Path] = []
    split = map(filenames.split_name, given if isinstance(given, list | tuple) else [given])
    expanded = [(name, pattern, filenames.expand(pattern)) for name, pattern in split]
    stems = Counter(name or _name_of(paths) for name, _, paths in expanded)
    for name, pattern, paths in expanded:
        mixed = Path(pattern).is_dir() and len(set(map(filenames.family, paths))) > 1
        if name is None and (len(paths) == 1 or mixed):
            separate |= dict.fromkeys(paths)
            order += paths
        else:
            name = name or (pattern if stems[_name_of(paths)] > 1 else _name_of(paths))
            patterns.setdefault(name, []).append(pattern)
            order.append(name)
    archives = _rivals(list(separate), reading) if separate else {}
    ranks = {name: order.index(Path(archive[0].source)) for name, archive in archives.items()}
    for name, own in patterns.items():
        if name in archives:
            raise OptionError(f"Two forecasts are called {name!r}. Name each, as NAME=PATH.")
        archives[name], ranks[name] = read_archive(own, reading), order.index(name)
    return {name: archives[name] for name in sorted(archives, key=ranks.__getitem__)}


def read_archive(given: Any, reading: Reading, name: str = "observations") -> Archive:
    """One archive: all the files of some paths, or something in memory."""
    if not are_paths(given):
        source = f"the {name}" if reading.observations or name == UNNAMED else f"forecast {name!r}"
        with naming(source):
            return missing.settled([_in_memory(given, source, reading)], reading)
    patterns = given if isinstance(given, list | tuple) else [given]
    paths = list(dict.fromkeys(path for one in patterns for path in filenames.expand(one)))
    return as_one_archive(_read_files(paths, reading), reading)


def _read_files(paths: Sequence[Path], reading: Reading) -> list[File]:
    pieces = [_read_file(origin, reading) for origin in filenames.origins(paths)]
    return list(map(File, paths, missing.settled(pieces, reading)))


def _read_file(origin: Origin, reading: Reading) -> Contents:
    path = origin.path
    reading.inputs.append(str(path))
    with naming(path):
        data = open_file(path)[1]
        for note in str(data.attrs.get("verif_notes", "")).splitlines():
            reading.audit.assumed(f"for {path.name if origin.files == 1 else 'the files'}: {note}")
        if isinstance(data, pd.DataFrame):
            contents = from_table(data, str(path), reading)
        else:
            contents = _from_open_dataset(data, origin, reading)
        contents = from_names.labelled(contents, origin, reading)
        return replace(layout.with_leads(contents), from_file=True)


def _from_open_dataset(data: xr.Dataset, origin: Origin, reading: Reading) -> Contents:
    data.encoding["source"] = str(origin.path)
    # Dataset.close works only once, but a lazy variable opens its file again for each block.
    close = data._close or data.close
    if any(
        evident_role(name, c.attrs) == "member" for name, c in data.coords.items() if not c.dims
    ):
        origin = replace(origin, members=min(origin.files, LIKELY_MEMBERS))
    try:
        # Many open files would fill the memory. One with text may crash HDF5 if opened again.
        text = any(v.dtype.kind in "OUT" for v in data.variables.values())
        between = close if origin.files > 1 or text else None
        hold = partial(blocks.held, origin=origin, reading=reading, close=between)
        contents = from_dataset(data, str(origin.path), reading, hold)
    finally:
        close()
    contents = layout.without_undated(contents, reading)
    layout.refuse_repeats(contents)
    return contents


def _in_memory(given: Any, source: str, reading: Reading) -> Contents:
    if isinstance(given, pd.Series):
        unlabelled = isinstance(given.index, pd.RangeIndex)
        given = given.to_numpy() if unlabelled else given.to_frame(given.name or "value")
    if isinstance(given, pd.DataFrame):
        return layout.with_leads(from_table(given, source, reading))
    if isinstance(given, Forecast):
        contents = _of_kind(given, source, reading)
    else:
        if not isinstance(given, xr.Dataset):
            array = labelled(given)
            role = "observed" if reading.observations else array.attrs.get("verif_role", "value")
            name = "values" if array.name is None or array.name in array.coords else array.name
            given = array.assign_attrs(verif_role=role).to_dataset(name=name)
        given = given.copy()
        given.encoding = {}
        contents = from_dataset(
            given, source, reading, partial(missing.without_declared, codes=reading.missing)
        )
    contents = layout.without_undated(contents, reading)
    return layout.with_leads(contents)


def _of_kind(forecast: Forecast, source: str, reading: Reading) -> Contents:
    """A forecast whose kind is stated, so that only its cases' names are in question."""
    data = xr.Dataset({f"{name} ": part for name, part in forecast.parts.items()})
    stated = reading.roles.among([*data.coords, *data.dims])
    roles = coordinate_roles(data, stated, reading)
    roles = {role: name for role, name in roles.items() if role not in (*INNER_DIMS, "forecaster")}
    data = standardised(data, roles, reading)
    changed = copy(forecast)
    changed.parts = {
        name: data[f"{name} "].rename(part.name) for name, part in forecast.parts.items()
    }
    changed.parts["values"] = missing.without_declared(changed.values, reading.missing)
    return Contents(source, {"": changed})


def _rivals(paths: Sequence[Path], reading: Reading) -> dict[str, Archive]:
    """Files as one archive; failing that, as one for each family of names, or for each file."""
    files = at_known_stations(_read_files(paths, reading), reading)
    families: dict[tuple[Path, str, str], list[File]] = {}
    for file in files:
        key = file.path.parent, filenames.family(file.path), file.path.suffix
        families.setdefault(key, []).append(file)
    for groups in ([files], list(families.values())):
        try:
            archives = [joined([file.contents for file in group]) for group in groups]
        except OverlapError:
            continue
        if len(groups) < len(paths):
            reading.audit.assumed(
                f"that {len(paths)} files are pieces of {len(groups)} archive"
                + "s" * (len(groups) > 1)
            )
        names = _names_of([[file.path for file in group] for group in groups])
        return dict(zip(names, archives, strict=True))
    names = _names_of([[path] for path in paths])
    return {name: [file.contents] for name, file in zip(names, files, strict=True)}


def _name_of(paths: Sequence[Path]) -> str:
    if len(paths) == 1:
        return filenames.stem(paths[0])
    families = {filenames.family(path) for path in paths}
    return (len(families) == 1 and families.pop()) or paths[0].resolve().parent.name or UNNAMED


def _names_of(groups: Sequence[Sequence[Path]]) -> list[str]:
    """Stems or, where those are the same, what tells the files apart."""
    for names in (
        [_name_of(group) for group in groups],
        [f"{group[0].parent.name}/{_name_of(group)}" for group in groups],
        [group[0].name for group in groups],
    ):
        if max(Counter(names).values()) == 1:
            return names
    return [str(group[0]) for group in groups]
