"""Scores as files."""

from __future__ import annotations

import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xarray as xr

from verif.errors import OutputError
from verif.output import FORMAT_VERSION, replacing, write_csv
from verif.version import __version__

if TYPE_CHECKING:
    from verif.api.result import Result

SUFFIXES = (".csv", ".json", ".nc")


def save(result: Result, path: Path) -> None:
    """CSV holds the tidy table alone. JSON and NetCDF also say how it was made."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise OutputError(f"Cannot tell a format from {path}. End it in {', '.join(SUFFIXES)}.")
    if suffix == ".csv":
        write_csv(result.to_dataframe(), path)
        return
    with replacing(path) as draft:
        if suffix == ".json":
            table = result.to_dataframe()
            rows = table.astype(object).where(table.notna(), None)
            records = rows.mask(table.isin([math.inf]), "Infinity").to_dict("records")
            text = json.dumps(provenance(result) | {"scores": records}, indent=1, default=str)
            draft.write_text(text, encoding="utf-8")
        else:
            _dataset(result).to_netcdf(draft)


def provenance(result: Result) -> dict[str, Any]:
    """The version, the options, the inputs and the audit."""
    plain = (str, int, float, list, tuple, dict, Path)
    given = {key: value for key, value in result.settings.items() if value is not None}
    return {
        "verif_format": FORMAT_VERSION,
        "verif_version": __version__,
        "inputs": list(result.pairs.inputs),
        "options": {k: v if isinstance(v, plain) else type(v).__name__ for k, v in given.items()},
        "audit": [str(entry) for entry in result.audit],
    }


def _dataset(result: Result) -> xr.Dataset:
    parts = {"": result.scores, "_low": result.low, "_high": result.high, "_n": result.n}
    variables = {
        f"{name}{end}": part[name] for name in result.scores for end, part in parts.items()
    }
    attrs = {
        key: value if isinstance(value, str | int) else json.dumps(value, default=str)
        for key, value in provenance(result).items()
    }
    return xr.Dataset(variables, attrs=attrs)
