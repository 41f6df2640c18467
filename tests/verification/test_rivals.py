"""Rivals, anomalies and the usual scores."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from pytest import approx

import verif
from verif.totals import storage
from verif.verification import anomalies


def test_rivals_are_scored_on_the_cases_that_all_have():
    forecasts = {"a": [1.0, 1.0, 10.0], "b": [2.0, 2.0, np.nan]}
    result = verif.verify(forecasts, [0.0] * 3, scores="mae")
    assert result.scores["mae"].values.tolist() == [1, 2]
    assert "Dropped 1 case of 'a' that a rival lacks" in str(result.audit)
    assert verif.mae(forecasts, [0.0] * 3, cases="own").values.tolist() == [4, 2]


def test_a_rival_that_lacks_a_whole_group_takes_nothing_from_it():
    a = xr.DataArray([[1.0, 3.0], [5.0, 7.0]], dims=("station", "time"))
    b = a.copy(data=[[2.0, np.nan], [np.nan, np.nan]])
    found = verif.mae({"a": a, "b": b}, a * 0, by="station")
    assert found.values.ravel() == approx([1, 6, 2, np.nan], nan_ok=True)


def test_a_rival_or_any_forecast_can_be_the_reference():
    named = verif.msss({"a": [1.0], "b": [2.0]}, [0.0], reference="b")
    assert named.values.tolist() == [0.75, 0]
    assert verif.msss([1.0], [0.0], reference=np.array([2.0])).item() == 0.75


def seasonal(years=20, members=8):
    rng = np.random.default_rng(0)
    time = pd.date_range("1990-01-01", periods=12 * years, freq="MS")
    climate = 10 * np.cos(time.month.values / 1.9)[:, None] + [0, 20]
    signal = xr.DataArray(
        climate + rng.normal(size=climate.shape), {"time": time, "station": ["a", "b"]}
    )
    spread = xr.DataArray(rng.normal(size=(*climate.shape, members)), dims=(*signal.dims, "member"))
    return signal + spread, signal + rng.normal(size=climate.shape)


def test_anomalies_remove_each_sides_mean_over_the_matched_times():
    forecast, observed = seasonal()
    forecast = forecast.mean("member")[24:] + forecast.time.dt.month
    a, b = (
        x.groupby("time.month") - x.groupby("time.month").mean() for x in (forecast, observed[24:])
    )
    result = verif.verify(forecast, observed, scores="rmse,correlation", anomalies=True)
    expected = [np.sqrt(((a - b) ** 2).mean().item()), xr.corr(a, b).item()]
    assert result.to_dataframe()["value"].tolist() == approx(expected)


def test_with_anomalies_each_side_has_its_own_terciles():
    forecast, observed = seasonal()
    expected = verif.rps(forecast, observed, anomalies=True).item()
    assert verif.rps(3 * forecast + 7, observed, anomalies=True).item() == approx(
        expected, abs=1e-3
    )


def test_float32_anomalies_keep_their_digits_beside_a_large_mean():
    forecast, observed = ((1e5 + side / 100).astype("f4") for side in seasonal())
    a, b = (
        x.groupby("time.month") - x.groupby("time.month").mean()
        for x in (forecast[..., 0].astype(float), observed.astype(float))
    )
    found = verif.mae(forecast[..., 0], observed, anomalies=True).item()
    assert found == approx(abs(a - b).mean().item())
    assert verif.mae(observed, observed, anomalies=True).item() == approx(0, abs=1e-9)


def test_the_edges_of_a_short_archive_do_not_depend_on_its_first_member():
    forecast, observed = seasonal(years=3)
    forecast[..., 0] = np.nan
    expected = verif.rps(forecast[..., 1:], observed, anomalies=True).item()
    assert verif.rps(forecast, observed, anomalies=True).item() == approx(expected)


def test_local_twins_are_usual_only_where_climates_differ():
    forecast, observed = seasonal()
    assert {"acc", "local_roc_area", "local_ets", "fair_crps"} <= set(
        verif.verify(forecast, observed, events=">5").scores
    )
    one = verif.verify(forecast[::12, 0], observed[::12, 0], events=">5")
    assert not {"acc", "local_roc_area"} & set(one.scores)


def test_climatology_alone_has_pooled_skill_and_no_local_skill():
    _, observed = seasonal(40)
    climate = 10 * np.cos(observed.time.dt.month / 1.9) + xr.DataArray([0, 20], dims="station")
    scores = verif.verify(climate, observed, events=">9").scores
    assert scores["correlation"] > 0.95 and scores["ets"] > 0.8
    assert [scores["acc"].item(), scores["local_ets"].item()] == approx([0, 0], abs=0.03)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scores": "crsp"}, "Did you mean 'crps'"),
        ({"scores": "wis"}, "score of quantiles forecasts"),
        ({"reference": "climatolgy"}, "Did you mean 'climatology'"),
        ({"events": "0.2"}, "Cannot read the event"),
        ({"categories": "4,2"}, "rising edges"),
        ({"wieghts": "none"}, "Did you mean 'weights'"),
        ({"calibrate": "magic"}, "isotonic"),
    ],
)
def test_wrong_options_are_explained(options, message):
    with pytest.raises(verif.VerifError, match=message):
        verif.verify(*seasonal(2), **options)


def test_anomalies_of_an_archive_on_disk_are_the_same(monkeypatch):
    forecast, observed = seasonal()
    expected = verif.rpss(forecast, observed, anomalies=True).item()
    monkeypatch.setattr(storage, "MEMORY_BUDGET", 100)
    monkeypatch.setattr(anomalies, "MEMORY_BUDGET", 100)
    found = verif.rpss(forecast.chunk(time=50), observed, anomalies=True)
    assert found.compute().item() == approx(expected)


def test_rivals_on_their_own_cases_are_still_compared_on_common_ones():
    error = np.repeat([0.0, 5.0], 20) + np.arange(40) % 2
    forecasts = {"a": error, "b": np.where(np.arange(40) < 20, error, np.nan)}
    result = verif.verify(forecasts, np.zeros(40), scores="mae", cases="own")
    assert result.scores["mae"].values.tolist() == [3, 0.5]
    assert result.comparisons[["difference", "n", "significant"]].values.tolist() == [
        [0, 20, False]
    ]


def test_a_rival_is_the_reference_only_if_it_is_named():
    forecasts = {"a": [1.0, 3.0], "climatology": [9.0, 9.0]}
    assert verif.msss(forecasts, [0.0, 4.0])[0].item() == 0.75
    assert verif.msss(forecasts, [0.0, 4.0], reference="climatology")[1].item() == 0


def test_cases_and_rivals_that_a_score_cannot_take_are_counted():
    forecasts = {"a": verif.Ensemble([[1.0, 2.0], [1.0, 1.0]]), "b": verif.Point([1.0, 2.0])}
    audit = str(verif.verify(forecasts, [0.0, 3.0], scores="normalised_distance").audit)
    assert (
        "Dropped 1 case of 'a' from scores that are undefined there: normalised_distance" in audit
    )
    assert "'b' is of a kind that has no normalised_distance" in audit
