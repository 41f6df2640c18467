import numpy as np
import pandas as pd
import pytest
import xarray as xr

import verif

TARGET = verif.Target(verif.Season.parse("Sep"), 1)


def forecast(values, **settings):
    index = xr.DataArray(
        values.ravel(), {"time": pd.date_range("1951", periods=values.size, freq="MS")}
    )
    method = verif.forecaster("analogue", **settings)
    fold = verif.Study(index, {"soi": index}, seasons="Sep", leads=1).fold(1951 + len(values) - 1)
    return verif.fit(method, fold.training, [TARGET]).predict(fold.known(*fold.cases[0]), TARGET)


@pytest.fixture
def years():
    return np.random.default_rng(0).normal(size=(40, 12))


def test_the_members_are_scikit_learn_s_nearest_neighbours(years):
    from sklearn.neighbors import NearestNeighbors

    distances, rows = NearestNeighbors().fit(years[:-1, 3:7]).kneighbors(years[-1:, 3:7], 5)
    ours = forecast(years, embedding=4, members=5, weighted=True)
    np.testing.assert_allclose(ours.values, years[rows, 8])
    np.testing.assert_allclose(ours.weights, np.exp(-distances / distances.min()))


def test_an_exact_match_takes_all_the_weight(years):
    years[-1, :7] = years[12, :7]
    assert forecast(years, weighted=True).mean == pytest.approx([years[12, 8]])


def test_a_shifted_member_continues_from_the_present_value(years):
    nearest = np.linalg.norm(years[:-1, 4:7] - years[-1, 4:7], axis=1).argmin()
    expected = years[-1, 6] + years[nearest, 8] - years[nearest, 6]
    assert forecast(years, members=1, shift=True).mean == pytest.approx([expected])


def test_a_planted_signal_is_found_in_a_field():
    method = verif.forecaster("analogue", predictors=["sst"], neighbours=1)
    hindcast = verif.synthetic_study({"a": method}, verif.synthetic_records(2), seasons="SON").run(
        1
    )
    assert xr.corr(hindcast.mean("a"), hindcast.observed, "year").mean() > 0.5


def test_it_passes_the_check():
    verif.check_forecaster("analogue", weighted=True, shift=True, neighbours=1)
