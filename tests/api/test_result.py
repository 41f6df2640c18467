"""The tidy table, and the files that it is saved in."""

import json

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from pytest import approx

import verif


@pytest.fixture
def result():
    observed = xr.DataArray(
        np.arange(20.0).reshape(10, 2), {"lead": [1, 2]}, ("time", "lead"), attrs={"units": "mm"}
    )
    forecasts = {"=1+1": observed + 1 / 3, "b": observed - 2}
    return verif.verify(forecasts, observed, scores="bias,hit_rate", events=">5")


def test_the_table_has_the_rows_asked_for_and_no_others(result):
    rows = result.to_dataframe()
    assert list(rows) == ["forecaster", "score", "event", "lead", "value", "low", "high", "n"]
    assert rows[["score", "event"]].drop_duplicates().values.tolist() == [
        ["bias", ""],
        ["hit_rate", ">5"],
    ]
    assert rows.query("score == 'bias'")["value"].tolist() == approx([1 / 3, 1 / 3, -2, -2])
    assert result.scores["bias"].attrs["units"] == "mm"


def test_csv_keeps_every_digit_and_no_formula(result, tmp_path):
    result.save(tmp_path / "scores.csv")
    rows = pd.read_csv(tmp_path / "scores.csv", converters={"value": float})
    assert rows["value"].tolist() == result.to_dataframe()["value"].tolist()
    assert rows["forecaster"][0] == "'=1+1"


def test_json_and_netcdf_say_how_they_were_made(result, tmp_path):
    result.save(tmp_path / "scores.json")
    result.save(tmp_path / "scores.nc")
    saved, dataset = (
        json.loads((tmp_path / "scores.json").read_text()),
        xr.load_dataset(tmp_path / "scores.nc"),
    )
    assert saved["verif_format"] == dataset.attrs["verif_format"] == 1
    assert (
        saved["options"]
        == json.loads(dataset.attrs["options"])
        == {"scores": "bias,hit_rate", "events": ">5"}
    )
    assert saved["scores"][0]["value"] == dataset["bias"].values[0, 0] == approx(1 / 3)


def test_an_earlier_file_survives_a_failure(result, tmp_path, monkeypatch):
    path = tmp_path / "scores.nc"
    path.write_text("earlier")

    def interrupted(_, draft):
        draft.write_text("half")
        raise KeyboardInterrupt

    monkeypatch.setattr(xr.Dataset, "to_netcdf", interrupted)
    with pytest.raises(KeyboardInterrupt):
        result.save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_an_unknown_format_is_refused(result, tmp_path):
    with pytest.raises(verif.VerifError, match=r"\.csv, \.json, \.nc"):
        result.save(tmp_path / "scores.xlsx")


def test_a_single_score_keeps_labels_that_can_be_selected():
    coords = {"time": [0, 1], "lat": [10.0, 20.0], "lon": [5.0, 6.0]}
    observed = xr.DataArray(np.arange(8.0).reshape(2, 2, 2), coords)
    errors = verif.mae({"a": 2 * observed, "b": observed}, observed, by=["lat", "lon"])
    assert errors.sel(forecaster="a", lat=20, lon=5).item() == 4
    points = observed.stack(point=["lat", "lon"])
    assert verif.mae(2 * points, points, by="point").unstack().sel(lat=20, lon=5).item() == 4


def test_an_event_that_always_happens_has_no_economic_value():
    result = verif.verify(verif.Probability(np.linspace(0, 1, 7), ">0"), np.full(7, 2.0))
    assert result.value["face"].isnull().all()
    assert result.value["potential"].isnull().all()


def test_a_group_without_cases_leaves_the_others_their_economic_value():
    observed = xr.DataArray([[0.0, 1.0], [np.nan, np.nan]], dims=("lead", "time"))
    face = verif.verify(verif.Probability(observed.fillna(0)), observed).value["face"].squeeze()
    assert face[0].values == approx(1)
    assert face[1].isnull().all()
