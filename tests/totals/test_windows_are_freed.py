"""A window's arrays must go when it is done, or memory grows until the collector comes by."""

import gc

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import verif
from verif.totals.cases import Block


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"events": ">0.5"},
        {"anomalies": True},
        {"calibrate": "isotonic"},
        {"reference": "trend"},
    ],
)
def test_no_window_waits_for_the_collector(options):
    rng = np.random.default_rng(0)
    coords = {"time": pd.date_range("1990", periods=120, freq="MS"), "lat": [0.0, 30.0]}
    observed = xr.DataArray(rng.normal(size=(120, 2)) + np.array([0, 2]), coords)
    forecast = observed + xr.DataArray(rng.normal(size=(120, 2, 5)), dims=(*coords, "member"))

    def run():
        verif.verify(forecast, observed, scores="crpss,rpss,local_roc_area,local_ets", **options)

    run()  # Compiling leaves cycles of its own.
    gc.collect()
    gc.disable()
    try:
        run()
        assert not [kept for kept in gc.get_objects() if type(kept) is Block]
    finally:
        gc.enable()
