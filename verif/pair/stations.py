"""Giving both sides the same station ids."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from verif.audit import Audit
from verif.errors import OptionError, PairingError, ReadError
from verif.kinds.forecast import Array
from verif.read import cases, cells
from verif.read.contents import Contents
from verif.read.files import naming, open_file
from verif.read.names import listed, usual_role


def _by_station(side: Contents, name: str, look_up: Any, dtype: type) -> Contents:
    """Add a coordinate that depends on the station alone."""
    station = side["station"]
    codes, distinct = pd.factorize(station.to_numpy().ravel())
    values: Array = np.array([look_up(one) for one in distinct], dtype)[codes]
    return side.labelled(**{name: station.copy(data=values.reshape(station.shape))})


def renamed(side: Contents, ids: Mapping[str, str]) -> Contents:
    """Some stations under other ids."""
    return _by_station(side, "station", lambda one: ids.get(one, one), object)


def spelt_like(side: Contents, model: Contents, audit: Audit) -> Contents:
    """A spreadsheet turns 070093 into 70093. Ids that differ only so, or by case, are one."""
    own, wanted = cases.stations(side.first), cases.stations(model.first)
    loose = {cells.folded(one).lstrip("0"): one for one in sorted(wanted - own)}
    keys = {one: cells.folded(one).lstrip("0") for one in sorted(own - wanted)}
    ids = {one: loose[key] for one, key in keys.items() if key in loose}
    if not ids or len(set(ids.values())) < len(ids):
        return side
    audit.assumed(f"that these are the same stations: {listed(map(' = '.join, ids.items()), 4)}")
    return renamed(side, ids)


def with_crosswalk(sides: list[Contents], crosswalk: Any, audit: Audit) -> list[Contents]:
    """Give every side the observations' ids, and any positions that the crosswalk has."""
    table = _table_of(crosswalk)
    roles = {name: usual_role(name) for name in table}
    columns = [cells.text(table[name]) for name in table if roles[name] not in ("lat", "lon")]
    with naming("the crosswalk"):
        positions = {r: cells.numbers(table[n]) for n, r in roles.items() if r in ("lat", "lon")}
    named = [side for side in sides if "station" in side]
    if not named or not columns:
        raise OptionError("--crosswalk needs station ids in it and in a file: see --as station=.")
    wanted = _column_of(named[-1], columns)

    def crossed(side: Contents) -> Contents:
        if (own := _column_of(side, columns)) is not wanted:
            ids = _one_to_one(own, wanted, cases.stations(side.first))
            side = renamed(side, ids)
            audit.converted(f"{len(ids):,} station ids of {side.source}, by the crosswalk")
        for role in positions.keys() - set(side.first.coords):
            side = _by_station(
                side, role, dict(zip(wanted, positions[role], strict=True)).get, float
            )
        return side

    return [crossed(side) if "station" in side else side for side in sides]


def _table_of(crosswalk: Any) -> pd.DataFrame:
    if isinstance(crosswalk, Mapping):
        return pd.DataFrame(list(crosswalk.items()))
    table = crosswalk if isinstance(crosswalk, pd.DataFrame) else open_file(Path(crosswalk))[1]
    if not isinstance(table, pd.DataFrame):
        raise ReadError(f"The crosswalk {crosswalk} must be a table, with each side's ids.")
    return table


def _column_of(side: Contents, columns: list[Array]) -> Array:
    ids = cases.stations(side.first)
    best = max(columns, key=lambda column: len(ids.intersection(column)))
    if ids.isdisjoint(best):
        raise PairingError(
            f"The crosswalk has no station of {side.source}, such as {listed(sorted(ids), 5)}. "
            "It needs a line of column names, and then a row for each station."
        )
    return best


def _one_to_one(own: Array, wanted: Array, used: set[str]) -> dict[str, str]:
    pairs = {(old, new) for old, new in zip(own, wanted, strict=True) if old in used and new}
    ids = dict(pairs)
    if len(set(ids.values())) < len(pairs):
        raise PairingError("The crosswalk matches one station with several. Keep one of its rows.")
    return ids
