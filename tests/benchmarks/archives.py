"""Large archives from the command line: time against reading them, and peak memory.

The files are written to the temporary folder, which needs 30 GB.
"""

import tempfile
from pathlib import Path

import dask.array
import numpy as np
import pandas as pd
import xarray as xr
from timing import best_times, heading, row, verif_command

import verif

MEMBERS, ROWS, COLUMNS = 51, 90, 180
MONTHS_A_GB = 1e9 / (4 * MEMBERS * ROWS * COLUMNS)
LEAST_IN_BLOCKS = 0.08
"""In GB. A smaller archive is read whole, and its start-up imports less."""
FIXED = {"scores": "crps,rmse,brier,roc_area", "events": ">0.6"}
AS_OPTIONS = ["--score", FIXED["scores"], "--event", FIXED["events"]]
CALIBRATED = ["--score", "crps", "--calibrate", "mean-variance"]


def write(folder, gigabytes, name, compressed=False):
    """Forecasts and observations, with a month in each chunk."""
    months = round(gigabytes * MONTHS_A_GB)
    coords = {
        "time": pd.date_range("1700-01-01", periods=months, freq="MS"),
        "lat": np.linspace(-89, 89, ROWS),
        "lon": np.arange(COLUMNS) * 2.0,
    }
    rng = dask.array.random.default_rng(0)

    def noise(members):
        shape = (months, members, ROWS, COLUMNS)
        values = rng.standard_normal(shape, chunks=(4, -1, -1, -1), dtype="float32")
        return xr.DataArray(values, coords, ("time", "member", "lat", "lon"))

    signal, paths = noise(1)[:, 0], []
    for side, values in {
        "forecast": noise(MEMBERS) + signal,
        "obs": noise(1)[:, 0] + signal,
    }.items():
        dataset = values.round(2).to_dataset(name="t")
        paths.append(folder / f"{side}-{gigabytes}-{name}")
        if name.endswith(".zarr"):
            encoding = {} if compressed else {"compressors": None}
            dataset.to_zarr(paths[-1], encoding={"t": encoding})
        else:
            encoding = {"zlib": True, "complevel": 1, "chunksizes": (1, *values.shape[1:])}
            dataset.to_netcdf(paths[-1], encoding={"t": encoding if compressed else {}})
    return paths


def score(paths, *options):
    return verif_command("score", paths[0], "--obs", paths[1], *options, turns=1)


def against_reading(folder, name, compressed):
    paths, least = (write(folder, size, name, compressed) for size in (2, LEAST_IN_BLOCKS))

    def read():
        return [xr.open_dataset(path)["t"].load() for path in paths]

    arrays = read()
    runners = {"read": read, "verify": lambda: verif.verify(*arrays, **FIXED)}
    times = best_times(runners, budget=12, most=5)
    turns = [[score(each, *AS_OPTIONS) for each in (paths, least)] for _ in range(6)]
    (seconds, small), peak = np.min(turns, 0)[:, 0], np.max(turns, 0)[0, 1]
    beyond_start_up = (seconds - small) * 2 / (2 - LEAST_IN_BLOCKS)
    figures = [beyond_start_up, *times.values(), beyond_start_up / sum(times.values())]
    row(name, *(f"{figure:.2f}" for figure in figures), f"{peak:.0f}")


def run(only=""):
    heading(
        "A 2 GB archive",
        "Format",
        "Command, less start-up, s",
        "Reading, s",
        "Verifying in memory, s",
        "Ratio",
        "Peak memory, MB",
    )
    for name in ("plain.nc", "compressed.nc", "plain.zarr", "compressed.zarr"):
        if only in f"reading {name}":
            with tempfile.TemporaryDirectory() as folder:
                against_reading(Path(folder), name, name.startswith("compressed"))
    heading("Memory", "Archive", "Options", "Seconds", "Peak memory, MB")
    for gigabytes in (size for size in (2, 20) if only in f"memory {size} GB"):
        with tempfile.TemporaryDirectory() as folder:
            paths = write(Path(folder), gigabytes, "plain.nc")
            for options in (AS_OPTIONS, [], ["--by", "lat,lon"], ["--anomalies"], CALIBRATED):
                seconds, peak = score(paths, *options)
                shown = (
                    f"`{' '.join(options)}`" if options else "none: the usual scores, with terciles"
                )
                row(f"{gigabytes} GB", shown, f"{seconds:.1f}", f"{peak:.0f}")
