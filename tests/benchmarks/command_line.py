"""Whole commands: starting up, tables, many files, reports and hindcasts."""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv
from inputs import Inputs, Shape
from timing import command, heading, row, verif_command

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


def write_table(path, stations, days):
    rng, rows = np.random.default_rng(0), stations * days
    observed = rng.normal(size=rows)
    table = {
        "station": np.tile([f"{number:06}" for number in range(stations)], days),
        "date": pd.date_range("2001-01-01", periods=days).date.repeat(stations),
        "obs": observed.round(2),
        "forecast": (observed + rng.normal(size=rows)).round(2),
    }
    pyarrow.csv.write_csv(pyarrow.table(table), path)
    return path


def write_files(folder):
    """The cube as one file, and as a file for each time."""
    inputs = Inputs(Shape())
    inputs.observed.to_dataset(name="t").to_netcdf(folder / "obs.nc")
    inputs.ensemble.to_dataset(name="t").to_netcdf(folder / "cube.nc")
    for position in range(inputs.ensemble.sizes["time"]):
        inputs.ensemble[[position]].to_dataset(name="t").to_netcdf(
            folder / f"part-{position:03}.nc"
        )


def commands(folder):
    small, large = (
        write_table(folder / "small.csv", 2, 500),
        write_table(folder / "large.csv", 1000, 5000),
    )
    write_files(folder)
    observed = ["--obs", folder / "obs.nc"]
    yield "`verif --help`", ["--help"]
    yield "`verif score`, a CSV of 1,000 rows", ["score", small]
    yield (
        "`verif score --score mae`, a CSV of five million rows",
        ["score", large, "--score", "mae"],
    )
    yield "`verif score`, the same with the usual scores", ["score", large]
    yield "`verif score`, the cube in one file", ["score", folder / "cube.nc", *observed]
    yield "`verif score`, the cube in 100 files", ["score", folder / "part-*.nc", *observed]
    yield (
        "`verif score --by lat,lon`, the cube",
        ["score", folder / "cube.nc", *observed, "--by", "lat,lon"],
    )
    yield (
        "`verif score --calibrate isotonic`, the cube",
        ["score", folder / "cube.nc", *observed, "--calibrate", "isotonic"],
    )
    yield (
        "`verif report`, the cube",
        ["report", folder / "cube.nc", *observed, "-o", folder / "report.html"],
    )
    yield "`verif demo`", ["demo", "-o", folder / "demo"]
    yield "`verif inspect`, the cube", ["inspect", folder / "cube.nc"]
    yield "`verif check mlr`", ["check", "mlr"]
    if data := os.environ.get("VERIF_REFERENCE_DATA"):
        where = ["--data", Path(data) / "climate", "-o", folder / "study"]
        for study, name in [("australia", "sst-pool"), ("australia", "auto"), ("nino34", "lim")]:
            yield (
                f"`verif hindcast {study}.toml --only {name} --no-report`",
                ["hindcast", EXAMPLES / f"{study}.toml", "--only", name, "--no-report", *where],
            )
        issued = ["--only", "auto", "--issued", "1997-08", "--overwrite"]
        yield (
            "`verif outlook australia.toml --only auto`",
            ["outlook", EXAMPLES / "australia.toml", *issued, *where],
        )


def run(only=""):
    heading("Whole commands", "Command", "Seconds", "Peak memory, MB")
    seconds, peak = command(sys.executable, "-c", "import xskillscore", turns=5)
    row('`python -c "import xskillscore"`', f"{seconds:.2f}", f"{peak:.0f}")
    with tempfile.TemporaryDirectory() as folder:
        for name, arguments in commands(Path(folder)):
            if only in name:
                seconds, peak = verif_command(*arguments, turns=5 if len(arguments) < 3 else 2)
                row(name, f"{seconds:.2f}", f"{peak:.0f}")
