"""What plain arrays, and DataArrays of no stated kind, are taken for."""

import dask
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from pytest import approx

import verif


def test_an_extra_axis_holds_members_or_probabilities():
    assert verif.crps([[1, 2, 6]], [3]).item() == approx(8 / 9)
    assert verif.crps(np.array([[1, 1], [2, 2], [6, 6]]), np.array([3, 3])).item() == approx(8 / 9)
    assert verif.rps([[0.5, 0.3, 0.2]], [0.0], categories=[0.5, 1.5]).item() == approx(0.29)
    assert verif.rps([[0.0, 1.0, 1.0]], [0.0], categories=[0.5, 1.5]).item() == approx(4 / 9)


def test_an_unknown_dimension_is_not_averaged_into_a_crps():
    forecast = xr.DataArray([[1.0, 2, 6]], dims=("time", "draw"))
    with pytest.raises(verif.VerifError, match="dim='draw'"):
        verif.crps(forecast, forecast.mean("draw"))
    assert verif.mae(forecast, forecast.mean("draw")).item() == 2


def test_only_the_first_unnamed_axis_is_time():
    observed = np.arange(10.0)[:, None] + [0, 100]
    assert verif.msss(observed + 0.5, observed, reference="persistence").item() == 0.75


def test_fractions_beside_fractions_are_not_probabilities():
    assert verif.roc_area([0.1, 0.2, 0.8, 0.9], [0.2, 0.1, 0.7, 0.6], event="<0.3").item() == 1


def test_probabilities_stay_probabilities_in_later_requests():
    p, rain = np.tile([0.2, 0.9], 20), np.tile([0.0, 3.0], 20)
    result = verif.verify(p, rain, event=">0", scores="brier", calibrate="isotonic")
    [again] = result.more(verif.Request(scores=["brier"]), bins=5)
    assert result.scores["brier"].values.ravel() == approx([0.025, 0])
    assert again.scores["brier"].values.ravel() == approx([0.025, 0])


def test_lazy_probabilities_of_outcomes():
    p, outcome = (xr.DataArray(x, dims="time").chunk(1) for x in ([0.5, 1.0], [0.0, 1.0]))
    with dask.config.set(scheduler=lambda *_, **__: pytest.fail("Something was computed.")):
        lazy = verif.brier(p, outcome)
    assert lazy.compute().item() == 0.125


def test_named_categories_are_put_in_order():
    forecast = xr.DataArray(
        [[0.1, 0.1, 0.8]], {"category": ["above", "normal", "below"]}, ("time", "category")
    )
    assert verif.rps(
        forecast, xr.DataArray([0.0], dims="time"), categories=[1, 2]
    ).item() == approx(0.05)


def test_a_place_that_stayed_dry_has_no_outcomes():
    assert verif.verify(verif.Ensemble([[0.0, 4.0]]), [0.0]).scores["crps"].item() == 1


@pytest.mark.parametrize("reference", [2.0, np.array([2.0, 2.0]), verif.Point([2.0, 2.0])])
def test_a_reference_can_be_a_number_or_an_array(reference):
    assert verif.msss([1.0, 1.0], [0.0, 0.0], reference=reference).item() == 0.75


def test_a_reference_can_be_fixed_probabilities():
    thirds = verif.Categories([1 / 3] * 3)
    found = verif.rpss(
        verif.Categories([[0.5, 0.3, 0.2]]), [0.0], categories=[1, 2], reference=thirds
    )
    assert found.item() == approx(0.478)


def test_weights_keep_the_names_and_the_shape_of_the_data():
    error = xr.DataArray(
        [[1.0, 3.0]], {"time": pd.date_range("2001", periods=1), "latitude": [0.0, 60]}
    )
    for weights in (np.cos(np.deg2rad(error.latitude)), np.array([[2, 1]]), np.array([2, 1])):
        assert verif.mae(error, 0 * error, weights=weights).item() == approx(5 / 3)


@pytest.mark.parametrize(
    ("forecast", "options"),
    [
        (np.empty((0, 3)), {}),
        ([[1.0, 2.0], [3.0]], {}),
        ([1.0, 2.0], {"event": 0.5}),
        ([1.0, 2.0], {"calibrate": True}),
        ([1.0, 2.0], {"by": xr.DataArray([1, 2])}),
    ],
)
def test_other_input_gets_a_message(forecast, options):
    with pytest.raises(verif.VerifError):
        verif.verify(forecast, np.ones(len(forecast)), **options)


def test_masked_values_are_missing_in_lists_and_in_parameters():
    masked = np.ma.array([1.0, 1e20], mask=[False, True])
    assert verif.mae([masked, masked], np.zeros((2, 2))).item() == 1
    assert verif.mae([[1.0, np.ma.masked]], np.zeros((1, 2))).item() == 1
    assert verif.mae(verif.Distribution(loc=masked, scale=[1.0, 1.0]), np.zeros(2)).item() == 1
