"""Scoring on a real cluster of two workers, on loopback."""

import os
import sys
from queue import Queue
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import verif
from verif import registry

distributed = pytest.importorskip("distributed")

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
PLUGIN = '''
import verif

def overshoot(case):
    return case.error.clip(0)

@verif.score(verif.Central, means_of=[overshoot], perfect=0)
def mean_overshoot(overshoot):
    """How far the forecast is too high."""
    return overshoot

@verif.hookimpl
def verif_scores():
    return {"mean_overshoot": mean_overshoot}
'''


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder in which a plugin is installed."""
    folder = tmp_path_factory.mktemp("site")
    (folder / "overshoot_plugin.py").write_text(PLUGIN)
    (metadata := folder / "overshoot_plugin-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: overshoot-plugin\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[verif]\novershoot = overshoot_plugin\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        registry.forget()
        yield folder
    registry.forget()


@pytest.fixture(scope="module")
def cluster(site):
    with distributed.LocalCluster(n_workers=2, **LOOPBACK) as running:
        yield running


def archive():
    rng = np.random.default_rng(0)
    coords = {
        "time": pd.date_range("1990-01-01", periods=120, freq="MS"),
        "lat": [0.0, 30],
        "lon": [0.0, 5],
    }
    observed = xr.DataArray(rng.normal(size=(120, 2, 2)), coords, name="t")
    return observed + xr.DataArray(
        rng.normal(size=(120, 2, 2, 500)), dims=(*coords, "member")
    ), observed


def test_the_command_gets_the_local_answers_with_an_installed_plugin(cluster, cli, tmp_path):
    for name, values in zip(("forecast", "obs"), archive(), strict=True):
        values.to_dataset(name="t").to_netcdf(tmp_path / f"{name}.nc")
    command = [
        "score",
        tmp_path / "forecast.nc",
        "--obs",
        tmp_path / "obs.nc",
        "--score",
        "crpss,roc_area,mean_overshoot",
    ]
    remote = cli(*command, "-o", tmp_path / "remote.csv", "--scheduler", cluster.scheduler_address)
    assert remote.status == cli(*command, "-o", tmp_path / "local.csv").status == 0
    assert cluster.scheduler.task_prefixes["run_chunk"].state_counts["memory"] > 0
    pd.testing.assert_frame_equal(
        *(pd.read_csv(tmp_path / f"{name}.csv") for name in ("remote", "local"))
    )


def test_only_totals_come_back_even_if_a_worker_ends(cluster, tmp_path):
    forecast, observed = archive()
    here, token = os.getpid(), tmp_path / "token"
    token.touch()

    def fatal(chunk, block_id=None):
        assert os.getpid() != here
        if block_id[0] == 3 and token.exists():
            token.unlink()
            os._exit(1)
        return chunk

    lazy = forecast.chunk(time=20)
    lazy.data = lazy.data.map_blocks(fatal, meta=np.empty((0, 0, 0, 0)))
    with distributed.Client(cluster):
        remote = verif.verify(lazy, observed).to_dataframe()
        crps = verif.crps(lazy, observed).compute()
    assert not token.exists()
    pd.testing.assert_frame_equal(remote, verif.verify(forecast, observed).to_dataframe())
    assert crps.item() == pytest.approx(verif.crps(forecast, observed).item())


def test_a_scheduler_that_is_not_an_address_is_refused():
    with pytest.raises(verif.VerifError, match="Cannot reach"), verif.scheduler("nonsense://"):
        pass


def test_a_cluster_without_workers_is_said_to_be_waited_for(monkeypatch):
    said = Queue()
    with distributed.LocalCluster(n_workers=0, **LOOPBACK) as empty, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", SimpleNamespace(write=said.put, flush=lambda: None))
        with verif.scheduler(empty.scheduler_address):
            assert "has no workers" in said.get(timeout=60)
