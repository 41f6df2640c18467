import numpy as np
import pandas as pd
import pytest
import xarray as xr

import verif
from verif.audit import Audit
from verif.hindcast.sources import Source


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("leads =", "leeds =", "no key 'leeds'. Did you mean 'leads'?"),
        (
            "statistic =",
            "statistc =",
            "[predictand]: There is no key 'statistc'. Did you mean 'statistic'?",
        ),
        ("pcs =", "pc =", "[predictors.sst]: There is no key 'pc'. Did you mean 'pcs'?"),
        ("folds =", "fold =", "[validation]: There is no key 'fold'. Did you mean 'folds'?"),
        (
            "damped =",
            "dampd =",
            "[forecasters.damped]: There is no setting 'dampd'. Did you mean 'damped'?",
        ),
        ("damped =", "dres =", "Did you mean 'dress'?"),
        ('"k-fold"', '"kfold"', "Did you mean 'k-fold'?"),
        ('"persistence"', '"persistance"', "Did you mean 'persistence'?"),
        ("damped = true", 'damped = "yes"', "damped needs true or false, not 'yes'"),
        ("[1972, 1999]", "[1972]", "years needs a list of 2 values"),
        ("[1972, 1999]", "[2030, 2040]", "runs from Jan 1971 to Dec 2000"),
        ("leads = [1]", "leads = [-1]", "Leads are whole months from 0"),
        ("leads = [1]", "scores = ['rpsss']", "Did you mean 'rpss'?"),
        ("leads = [1]", "leads = [1", "a TOML file"),
        ('"soi.nc"', '"nowhere.nc"', "--data"),
        ("pcs = 2", "region = {lat = [70, 80]}", "no point with data in the box"),
        (
            "[forecasters.analogue]",
            "[forecasters.analogue]\npredictors = ['sts']",
            "Did you mean 'sst'?",
        ),
        (
            "[forecasters.analogue]",
            "[forecasters.combination]\nforecasters = ['combination']",
            "part of itself",
        ),
    ],
)
def test_a_mistake_is_named_with_its_remedy(write_study, old, new, message):
    with pytest.raises(verif.VerifError) as error:
        verif.Study.read(write_study((old, new)))
    assert message in str(error.value)


def test_choose_tries_each_subset_with_each_value(write_study):
    more = """
    [forecasters.tuned]
    method = "analogue"
    embedding = 1
    choose = {members = [5, 9], predictors = {from = ["soi", "sst"], most = 2}}
    dress = true
    """
    study = verif.Study.read(write_study(more=more), only=["tuned"])
    tried = [method for _, method in study.forecasters["tuned"].forecaster.candidates()]
    assert {(m.embedding, m.members, m.predictors) for m in tried} == {
        (1, members, predictors)
        for members in (5, 9)
        for predictors in [("soi",), ("sst",), ("soi", "sst")]
    }


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("point = {lat = -24, lon = 131}", lambda rain: rain.sel(lat=-25, lon=130)),
        ("region = {lon = [125, 145]}", lambda rain: rain.sel(lon=[130, 140])),
        (
            "box = {lat = [-36, -20]}",
            lambda rain: (
                rain[:, :2].weighted(np.cos(np.radians(rain.lat[:2]))).mean(["lat", "lon"])
            ),
        ),
    ],
)
def test_a_part_of_the_predictand(write_study, key, expected):
    study = verif.Study.read(write_study(('statistic = "sum"', key)))
    np.testing.assert_allclose(
        study.predictand.to_xarray(), expected(verif.synthetic_records()["rain"])
    )


def test_days_become_totals_of_complete_months(tmp_path):
    days = pd.date_range("1972-01-01", "1972-04-29")
    rain = xr.DataArray(np.full(days.size, 2.0), {"time": days}).drop_sel(time="1972-03-05")
    rain.to_netcdf(tmp_path / "days.nc")
    record = Source("days.nc").read(tmp_path, Audit(), total=True)
    np.testing.assert_array_equal(record.values.ravel(), [62, 58, np.nan, np.nan])


def test_cpt_seasons_are_forecast_from_a_model_s_hindcast(tmp_path, reference_data):
    (tmp_path / "cpt.toml").write_text("""
    years = [1980, 2020]
    seasons = "Jun-Sep"
    leads = 1
    forecasters = ["analogue"]
    predictand = {file = "SEASONAL_CPCCMAPURD_PRCP_OBS_JUN-SEP_None_2021-05.tsv", statistic = "sum"}
    predictors.model = {file = "SEASONAL_CANCM4I_*.tsv", model = true, pcs = 3}
    validation = {method = "k-fold", folds = 3}
    """)
    study = verif.Study.read(tmp_path / "cpt.toml", reference_data / "archives" / "cpt_grid")
    table = study.fold().training.table(None, study.targets[0])
    assert table.years.tolist() == list(range(1980, 2021))
    assert study.run(1).mean("analogue").notnull().any(["lat", "lon"]).all()


@pytest.mark.parametrize("layout", ["a row a value", "a column a month", "a column a station"])
def test_stations_are_read_alike_in_each_layout(tmp_path, layout):
    rain = np.random.default_rng(0).gamma(2, 40, size=(24, 2)).round(1)
    rain[5, 1] = -1
    months = pd.date_range("2001-01", periods=24, freq="MS")
    wide = pd.DataFrame(rain, months.rename("Date"), pd.Index(["Alma", "Bega"], name="Station"))
    long = wide.stack().rename("rain").reset_index()
    by_month = long.assign(Year=long["Date"].dt.year, month=long["Date"].dt.strftime("%b"))
    table, roles = {
        "a row a value": (long.set_index("Date"), None),
        "a column a month": (
            by_month.pivot(index=["Station", "Year"], columns="month", values="rain"),
            None,
        ),
        "a column a station": (wide, {"observed": "*"}),
    }[layout]
    table.to_csv(tmp_path / "rain.csv")
    record = Source("rain.csv", roles=roles, missing=(-1,)).read(tmp_path, Audit())
    assert record.first == 12 * 2001
    np.testing.assert_array_equal(record.values, np.where(rain < 0, np.nan, rain))


def test_a_reader_s_advice_is_given_in_the_study_s_keys(tmp_path):
    (tmp_path / "rain.csv").write_text("Date,Alma,Bega\n2001-01-01,1,2\n2001-02-01,3,4\n")
    with pytest.raises(verif.VerifError, match=r'variable = "NAME".*observed = "\*"'):
        Source("rain.csv").read(tmp_path, Audit())
