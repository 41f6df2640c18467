from dataclasses import dataclass

import numpy as np
import pytest
import xarray as xr

import verif
from verif import Validation
from verif.audit import Audit
from verif.hindcast.sources import Source


@dataclass
class LastYear:
    def fit(self, training, targets):
        return self

    def predict(self, known, target):
        return verif.Point(known.predictand(target.season).isel(year=-1))


@pytest.fixture
def index():
    """1980 to 2009."""
    time = xr.date_range("1980-01", "2009-12", freq="MS")
    return xr.DataArray(np.random.default_rng(0).normal(size=360), {"time": time}, name="rain")


def test_a_season_that_ends_after_the_record_is_not_forecast(index, capsys):
    study = verif.Study(index, seasons=["OND", "NDJ"])
    assert [str(case.target.season) for case in study.cases if case.year == 2009] == ["OND"]
    study.run(1).show()
    assert "Dropped" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("train", "years"), [((1980, 1999), range(2000, 2010)), ((1990, 2009), range(1980, 1990))]
)
def test_a_split_forecasts_the_years_that_it_does_not_train_on(index, train, years):
    study = verif.Study(index, seasons="SON", validation=Validation("split", train=train))
    assert study.years == years
    assert "that 20 of the cases without a forecast are outside" in str(study.run(1).audit)


def test_a_key_of_another_kind_of_validation_is_refused():
    with pytest.raises(verif.VerifError, match='folds is for method = "k-fold"'):
        Validation(folds=4)


def test_a_first_year_with_nothing_before_it_is_counted_and_fails_nothing(index):
    hindcast = verif.Study(index, {}, {"last": LastYear()}, seasons="SON").run(1)
    assert not hindcast.failures
    assert "Noted 1 season that last lacked the data to forecast" in str(hindcast.audit)


def test_a_file_that_ends_early_is_named_once_for_all_that_use_it(index):
    predictors = {"a": index[:-60], "b": {"series": "a", "months": 2}}
    both = {name: verif.forecaster(name, predictors=["a", "b"]) for name in ("mlr", "reep")}
    hindcast = verif.Study(index, predictors, both, seasons="SON").run(1)
    assert str(hindcast.audit) == (
        "Noted 5 seasons that mlr, reep lacked the data to forecast: a has no value for Jul 2005 "
        "or Aug 2005, ..., a has no value for Jul 2009 or Aug 2009"
    )


@pytest.mark.parametrize(("method", "told"), [("leave-one-out", True), ("past", False)])
def test_a_correlation_lowered_by_the_validation_is_explained(index, capsys, method, told):
    study = verif.Study(index, seasons="SON", scores=["correlation"], validation=Validation(method))
    study.run(1).show()
    assert ("Leaving years out" in capsys.readouterr().out) == told


def test_a_point_outside_the_data_is_refused(index, tmp_path):
    index.expand_dims(lat=[40.0, 50.0], lon=[0.0, 10.0]).to_netcdf(tmp_path / "a.nc")
    assert len(Source("a.nc", point={"lat": 45, "lon": 4}).read(tmp_path, Audit()).places) == 1
    with pytest.raises(verif.VerifError, match="lat 4, lon 45 is outside"):
        Source("a.nc", point={"lat": 4, "lon": 45}).read(tmp_path, Audit())


@pytest.mark.filterwarnings("error::FutureWarning")
def test_an_outlook_for_stations_says_what_it_forecasts(index, tmp_path):
    stations = index.expand_dims(station=["a", "b"]).assign_coords(
        lat=("station", [1.0, 2.0]), lon=("station", [3.0, 4.0])
    )
    [outlook] = verif.Study(stations, seasons="SON").outlook("2005-09")
    outlook.save(tmp_path)
    assert outlook.summary["normal"].attrs["long_name"] == "rain"
