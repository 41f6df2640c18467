"""A file for each station, whose id is only in its name or its folder's."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from verif.read import cases
from verif.read.contents import Contents, Reading
from verif.read.filenames import family
from verif.read.names import listed, usual_role
from verif.read.pieces import OverlapError, joined

Words = tuple[str, ...]


class File(NamedTuple):
    """What a file holds, and its path without any station's id."""

    path: Path
    contents: Contents


def at_known_stations(files: list[File], reading: Reading) -> list[File]:
    """Files of one series each, at those stations of the other side that their names hold."""
    if not _are_series(files) or (reading.observations and len(files) == 1):
        return files
    paths = [file.path for file in files]
    # The likely id tells a table of observations that its columns are stations.
    likely, example = _differences(paths), files[0].contents.first
    ids = reading.other_stations(
        example.assign_coords(station=likely[0]) if len(set(likely)) > 1 else example
    )
    if len(ids) < 2:
        return files
    if found := _split([family(path) for path in paths], ids):
        paths = [
            path.with_name((rest or path.resolve().parent.name or "forecast") + path.suffix)
            for path, (_, rest) in zip(paths, found, strict=True)
        ]
    elif found := _split([path.parent.name for path in paths], ids):
        paths = [p.parent.parent / rest / p.name for p, (_, rest) in zip(paths, found, strict=True)]
    else:
        return files
    return list(map(File, paths, _at(files, [station for station, _ in found], reading)))


def as_one_archive(files: list[File], reading: Reading) -> list[Contents]:
    """Files joined. Those that observe other values at the same times are of other stations."""
    files = at_known_stations(files, reading)
    try:
        return joined([file.contents for file in files])
    except OverlapError:
        ids = _differences([file.path for file in files])
        observed = reading.observations or reading.alone
        if not (observed and _are_series(files) and len(set(ids)) > 1 and _disagree(files)):
            raise
    return joined(_at(files, ids, reading))


def _are_series(files: Sequence[File]) -> bool:
    return all(
        "station" not in one and "lat" not in one and (one.flat or one.case_dims == one.time_dims)
        for _, one in files
    )


def _at(files: Sequence[File], ids: Sequence[str], reading: Reading) -> list[Contents]:
    reading.audit.assumed(f"that the files' names give their stations: {listed(sorted({*ids}), 4)}")
    return [
        contents.labelled(station=xr.Variable((), np.array(station, object)))
        for (_, contents), station in zip(files, ids, strict=True)
    ]


def _disagree(files: Sequence[File]) -> bool:
    """Whether observations differ more often, and by more, than copies of one record would.

    Files without any, which can then only be inspected, are judged by their own values.
    """
    tables = [cases.as_table(contents) for _, contents in files]
    keys = cases.keys(tables[0].first.coords, tables[0].quantities)
    if not keys or any(cases.keys(t.first.coords, t.quantities) != keys for t in tables):
        return False
    arrays = [[*table.arrays()][-1].transpose("case", ...).to_numpy() for table in tables]
    values = pd.Series(np.concatenate([array.reshape(len(array), -1)[:, 0] for array in arrays]))
    by_case = values.groupby(np.concatenate(cases.union(tables, keys)[1]))
    apart = (by_case.max() - by_case.min())[by_case.count() > 1]
    return bool((apart > values.std() / 20).mean() > 0.1)


def _words(text: str) -> Words:
    return tuple(re.findall(r"[^\W_]+", text))


def _key(words: Words) -> Words:
    return tuple(word.casefold().lstrip("0") for word in words)


def _only_numbers(before: Words, inner: Words) -> bool:
    """Whether words end as model_2 does, and not as site_2 does."""
    small = re.fullmatch(r"\d\d?", "".join(inner))
    return bool(small and before) and usual_role(before[-1]) != "station"


def _differences(paths: Sequence[Path]) -> list[str]:
    """What tells files apart, besides their dates, leads and members.

    >>> _differences([Path("fc_Ely_2001.csv"), Path("fc_St Ives_2001.csv")])
    ['Ely', 'St Ives']
    """
    names = [family(path) for path in paths]
    if len(set(names)) == 1:
        names = [path.parent.name for path in paths]
    parts = [re.split(r"([-_. ]+)", name) for name in names]
    for _ in ("from the front", "and from the back"):
        columns = list(zip(*parts, strict=False))[:-1]
        shared = len(list(takewhile(lambda column: len(set(column)) == 1, columns)))
        parts = [own[shared:][::-1] for own in parts]
    return ["".join(own) for own in parts]


def _split(names: Sequence[str], ids: Iterable[str]) -> list[tuple[str, str]] | None:
    """Each name's station and its other words. Names with known ids show where others' stand.

    >>> _split(["fc_ely", "fc_York", "fc_New_York"], ["Ely", "York"])
    [('Ely', 'fc'), ('York', 'fc'), ('New York', 'fc')]
    """
    known = {_key(_words(one)): one for one in sorted(ids)}
    cuts = {
        name: {
            (words[:i], words[j:]): words[i:j] for i, j in combinations(range(len(words) + 1), 2)
        }
        for name, words in zip(names, map(_words, names), strict=True)
    }
    frames = Counter(
        frame
        for own in cuts.values()
        for frame, inner in own.items()
        if _key(inner) in known and not _only_numbers(frame[0], inner)
    )
    found = {}
    for name, own in cuts.items():
        merits = {
            frame: (is_id and frames[frame] > 1, frames[frame], is_id, len(inner))
            for frame, inner in own.items()
            for is_id in [_key(inner) in known]
            if frame in frames
        }
        if not merits:
            return None
        before, after = frame = max(merits, key=merits.__getitem__)
        found[name] = known.get(_key(own[frame]), " ".join(own[frame])), "_".join(before + after)
    return [found[name] for name in names]
