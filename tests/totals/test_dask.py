"""Lazy arrays, on this machine and on a cluster."""

from collections import Counter

import dask
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from pytest import approx

import verif
from verif import registry


def archive(times=96):
    rng = np.random.default_rng(0)
    coords = {"time": pd.date_range("1990-01-01", periods=times, freq="MS"), "station": list("abc")}
    observed = xr.DataArray(rng.normal(size=(times, 3)), coords)
    noise = xr.DataArray(rng.normal(size=(times, 3, 6)), dims=(*coords, "member"))
    return observed / 2 + noise, observed


def refuse(*_, **__):
    raise AssertionError("Something was computed.")


def test_one_member_a_chunk():
    assert verif.crps(xr.DataArray([1, 2, 6], dims="member").chunk(1), 3).compute() == approx(8 / 9)


@pytest.mark.parametrize(
    "name", sorted(set(registry.offers("scores").items) - {"next_outlier_excess"})
)
def test_every_score_is_lazy_and_equals_the_eager_one(name):
    forecast, observed = archive()
    if not registry.get("scores", name).suits(verif.Ensemble(forecast)):
        forecast = forecast.quantile([0.05, 0.25, 0.5, 0.75, 0.95], "member")
    options = {"by": "station", "reference": "persistence" if name == "wis_skill" else None}
    with dask.config.set(scheduler=refuse):
        lazy = getattr(verif, name)(forecast.chunk(time=60), observed.chunk(station=2), **options)
    assert lazy.chunks
    eager = getattr(verif, name)(forecast, observed, **options)
    xr.testing.assert_allclose(lazy.compute(), eager)
    assert eager.notnull().all()


@pytest.mark.parametrize(
    ("options", "reads"), [({}, 1), ({"anomalies": True}, 2), ({"calibrate": "mean-variance"}, 2)]
)
def test_each_chunk_is_read_once_or_twice_where_it_must(options, reads):
    forecast, observed = archive()
    counts = Counter()

    def counted(chunk, block_id=None):
        counts[block_id] += 1
        return chunk

    lazy = forecast.chunk(time=20)
    lazy.data = lazy.data.map_blocks(counted, meta=np.empty((0, 0, 0)))
    result = verif.verify(lazy, observed, scores="crps,rpss,brier,roc_area,correlation", **options)
    assert result.low["crps"].notnull().all()
    assert result.reliability.sizes and result.rank_histogram.sizes
    assert len(counts) == 5
    assert max(counts.values()) <= reads


@pytest.mark.parametrize(
    "options",
    [
        {"anomalies": True},
        {"reference": "sample"},
        {"scores": "leps"},
        *({"calibrate": method} for method in ("mean-variance", "isotonic", "relabelling")),
    ],
)
def test_numbers_for_every_case_give_the_same_from_disk(monkeypatch, options):
    forecast, observed = archive(120)
    forecast = xr.concat([forecast, forecast + 1], xr.DataArray([1, 2], dims="lead", name="lead"))
    forecast = forecast.mean("member") if options.get("scores") else forecast
    rivals = {"a": forecast, "b": (2 * forecast).where(forecast.time > forecast.time[4])}
    options = {"scores": "crpss,rpss,brier"} | options
    expected = verif.verify(rivals, observed, **options).to_dataframe()
    for name, value in {
        "totals.layout.FEW_CASES": 0,
        "totals.storage.MEMORY_BUDGET": 0,
        "totals.casewise.VALUES_AT_ONCE": 900,
        "verification.anomalies.MEMORY_BUDGET": 0,
        "verification.calibration.folds.CASES_AT_ONCE": 300,
        "verification.calibration.moments.CASES_AT_ONCE": 300,
    }.items():
        monkeypatch.setattr(f"verif.{name}", value)
    lazy = {name: rival.chunk(time=50) for name, rival in rivals.items()}
    found = verif.verify(lazy, observed, **options).to_dataframe()
    pd.testing.assert_frame_equal(found, expected)
    assert found["value"].notnull().all()


@pytest.mark.parametrize("options", [{}, {"anomalies": True}, {"reference": "sample"}])
def test_an_archive_stored_station_by_station_gives_the_same_from_disk(monkeypatch, options):
    rng = np.random.default_rng(0)
    coords = {"station": list("abc"), "time": pd.date_range("1990", periods=130, freq="MS")}
    observed = xr.DataArray(rng.normal(size=(3, 130)), coords)
    forecast = observed + xr.DataArray(rng.normal(size=(3, 130, 4)), dims=(*coords, "member"))
    forecast, observed = forecast[:, 5:], observed.drop_isel(time=40)
    expected = verif.verify(forecast, observed, **options).to_dataframe()
    monkeypatch.setattr("verif.totals.layout.FEW_CASES", 0)
    monkeypatch.setattr("verif.totals.storage.MEMORY_BUDGET", 0)
    lazy = forecast.chunk(station=1), observed.chunk(time=50)
    pd.testing.assert_frame_equal(verif.verify(*lazy, **options).to_dataframe(), expected)
