"""Calibration mends a forecast, and never with the case that it is scored on."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from pytest import approx
from sklearn.isotonic import IsotonicRegression

import verif

METHODS = ["relabelling", "isotonic", "mean-variance"]


def overconfident(times=400, skill=1.0):
    rng = np.random.default_rng(0)
    coords = {"time": pd.date_range("2001-01-01", periods=times), "lead": [1, 2]}
    signal = xr.DataArray(rng.normal(size=(times, 2)), coords)
    spread = xr.DataArray(rng.normal(size=(times, 2, 10)), dims=(*coords, "member"))
    bias = xr.DataArray([0.8, -0.8], dims="lead")
    return signal + bias + 0.3 * spread, skill * signal + rng.normal(size=(times, 2))


@pytest.mark.parametrize("method", METHODS)
def test_calibration_improves_each_lead(method):
    result = verif.verify(*overconfident(), scores="brier", events=">0", calibrate=method)
    raw, calibrated = result.scores["brier"].squeeze()
    assert result.forecasters == ["forecast", "forecast calibrated"]
    assert (calibrated < raw - 0.02).all()


def test_mean_and_variance_are_right_afterwards():
    forecast, observed = overconfident()
    calibrated = verif.calibrate(forecast, observed, method="mean-variance")
    assert verif.bias(calibrated, observed).values == approx([0, 0], abs=0.02)
    assert verif.spread_error(calibrated, observed).values == approx([1, 1], abs=0.05)


@pytest.mark.parametrize("method", METHODS)
def test_a_case_is_not_calibrated_by_its_own_block(method):
    forecast, observed = overconfident()
    altered = observed.where(observed.time > observed.time[49], 9)
    first, second = (
        verif.calibrate(forecast, o, method=method, categories=[-1, 1]).values
        for o in (observed, altered)
    )
    xr.testing.assert_allclose(first.isel(time=slice(50)), second.isel(time=slice(50)))
    assert not np.allclose(first, second)


def test_isotonic_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    p = rng.random(160).round(3)
    outcome = rng.random(160) < p**2
    found = verif.calibrate(verif.Probability(p), outcome, method="isotonic")
    expected = IsotonicRegression(out_of_bounds="clip").fit(p[20:], outcome[20:]).predict(p[:20])
    assert str(found.event) == ">0"
    assert found.values.values[:20] == approx(expected)


def test_relabelling_pools_the_bins_by_their_count():
    counts = [[3, 1, 0], [0, 1, 3], [2, 2, 0], [1, 1, 2], [0, 3, 1], [1, 2, 1], [3, 0, 1]]
    forecast = verif.Categories(np.array([[0, 1, 3], *counts]) / 4)
    found = verif.calibrate(
        forecast, [2, 0, 2, 1, 1, 0, 1, 0], method="relabelling", categories="terciles"
    )
    frequencies = np.array([1 / 5, 1 / 8, 3 / 4])  # After 0, 1 and 3 members, in the other seven.
    assert found.values[:, 0].values == approx(frequencies / frequencies.sum())


def test_too_few_times_are_refused():
    with pytest.raises(verif.VerifError, match="cross-validated"):
        verif.verify(*overconfident(5), calibrate="isotonic")


@pytest.mark.parametrize("method", METHODS)
def test_forecasts_that_have_no_observation_yet_are_calibrated_too(method):
    forecast, observed = overconfident()
    observed[-5:] = np.nan
    assert verif.calibrate(forecast, observed, method=method, event=">0").values.notnull().all()


def test_events_that_include_their_threshold_are_calibrated_as_such():
    forecast, observed = (side.round() for side in overconfident())
    both = verif.verify(
        forecast, observed, scores="brier", events=[">=0", ">=1"], calibrate="isotonic"
    )
    one = verif.verify(forecast, observed, scores="brier", event=">=1", calibrate="isotonic")
    assert both.scores["brier"].values[1, 1] == approx(one.scores["brier"].values[1, 0], abs=1e-3)


def test_a_probability_of_another_event_is_refused():
    with pytest.raises(verif.VerifError, match="gives no probability"):
        verif.calibrate(
            verif.Probability(np.full(20, 0.5), ">1"),
            np.arange(20.0),
            method="isotonic",
            event=">2",
        )


@pytest.mark.parametrize("method", METHODS)
def test_a_calibrated_forecast_can_be_written_to(method):
    calibrated = verif.calibrate(*overconfident(), method=method, event=">0")
    assert calibrated.values.values.flags.writeable
