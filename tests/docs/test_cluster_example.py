"""The manual's commands for starting a cluster, as they are written but on free ports."""

import os
import re
import shlex
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

distributed = pytest.importorskip("distributed")

PAGE = Path(__file__).parents[2] / "docs" / "performance.md"


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        return [str(server.getsockname()[1]) for server in (a, b)]


def test_the_commands_start_a_cluster_and_score_on_it(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    time = pd.date_range("2000", periods=24, freq="MS")
    observed = xr.Dataset({"t": ("time", np.arange(24.0))}, {"time": time})
    observed.to_netcdf("obs.nc")
    Path("forecasts").mkdir()
    for year, part in (observed + 2).groupby("time.year"):
        part.to_netcdf(f"forecasts/{year}.nc")

    [block] = re.findall(r"```sh\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    ports = dict(zip(("8786", "8787"), free_ports(), strict=True))
    block = re.sub("878[67]", lambda port: ports[port[0]], block)
    *services, (program, *arguments) = (
        shlex.split(line.rstrip("&")) for line in block.splitlines()
    )
    with ExitStack() as running:
        for words in services:
            running.callback(running.enter_context(subprocess.Popen(words)).terminate)
        with distributed.Client(arguments[-1], timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            done = cli(*arguments, "--score", "mae")
            assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > 0
    assert (program, done.status) == ("verif", 0)
    assert "mae  2.00" in done.out
