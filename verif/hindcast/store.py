"""Writing a hindcast or an outlook as NetCDF that ``verif score`` reads."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import xarray as xr

from verif.errors import OutputError
from verif.hindcast.study import Study
from verif.kinds import Categories, Distribution, Forecast
from verif.output import FORMAT_VERSION, file_stem, replacing
from verif.version import __version__


def as_dataset(study: Study, name: str, forecast: Forecast, content: str) -> xr.Dataset:
    """A forecast's arrays, each with its role, and a record of how they were made."""
    variables = {
        part: values.assign_attrs(verif_role=part)
        for part, values in forecast.parts.items()
        if part != "values"
    }
    role: dict[str, Any] = {"verif_role": forecast.dim or "point"}
    if isinstance(forecast, Distribution):
        role = {"verif_role": "distribution", "verif_family": forecast.family}
    variables = {"forecast": forecast.values.assign_attrs(role), **variables}
    for part in variables:
        variables[part].attrs["cell_methods"] = f"time: {study.rules.statistic}"
    if isinstance(forecast, Categories):
        variables["forecast"].attrs |= {"long_name": "probability", "units": "1"}
    if "weights" in variables:
        variables["weights"].attrs = {"verif_role": "weights"}
    attributes = {
        "title": f"{study.title}: {name}",
        "verif_format": FORMAT_VERSION,
        "verif_version": __version__,
        "verif_content": content,
        "verif_settings": repr(study.forecasters[name]),
        "verif_validation": str(study.validation),
        "verif_inputs": json.dumps(study.inputs, default=str),
        "comment": "lead is the number of whole months between the last data and the season. "
        "start is the month of issue; the season runs from time up to end.",
    }
    return xr.Dataset(variables, attrs=attributes)


def path_of(folder: Path, name: str) -> Path:
    """Where a forecaster's hindcast goes."""
    return folder / f"{file_stem(name)}.nc"


def protect_inputs(study: Study, folder: Path) -> None:
    """Refuse to write over the study's data, as a forecaster named after its predictor would."""
    inputs = {Path(file).resolve() for file in study.inputs.get("files", ())}
    tables = [folder / "scores.csv", folder / "indices.csv"]
    for path in [*tables, *(path_of(folder, name) for name in study.forecasters)]:
        if path.exists() and path.resolve() in inputs:
            raise OutputError(f"The results would replace the input {path}. Choose another -o.")


def write(dataset: xr.Dataset, path: Path) -> None:
    """Write at full precision, compressed."""
    encoding = {name: {"zlib": True, "complevel": 1} for name in dataset.data_vars}
    with replacing(path) as draft:
        dataset.drop_encoding().to_netcdf(draft, encoding=encoding)
