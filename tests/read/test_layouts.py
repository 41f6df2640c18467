"""Tables as hubs, hydrologists and spreadsheets lay them out, and what CF attributes declare."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import verif
from verif.errors import ReadError
from verif.pair import match
from verif.read import blocks, missing
from verif.read.files import open_file
from verif.read.formats import _stores

DAYS = pd.date_range("2020-01-01", periods=40)
HOURS = pd.date_range("2020-01-01", periods=40 * 24, freq="h")
MONTHS = pd.date_range("2000-01-01", periods=40, freq="MS")
Y = np.random.default_rng(0).normal(15, 4, 40).round(1)
BY_HOUR = Y[:, None] + (np.arange(24) - 11.5) / 4
DAILY = {"date": DAYS, "temp": Y}
HOURLY = {"time": HOURS, "temp": BY_HOUR.ravel()}
MONTHLY = {"date": MONTHS, "temp": Y}
EIGHT = Y.reshape(5, 8).mean(1)
NOON = BY_HOUR[:, 12] + 1


@pytest.fixture
def save(tmp_path):
    def save(name, table):
        text = table if isinstance(table, str) else pd.DataFrame(table).to_csv(index=False)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


# Each forecast is 1 too high.
TABLES = {
    "longer names": ({"Observed T (°C)": Y, "Forecast T (°C)": Y + 1, "wind": Y}, None),
    "hydrology": ({"Date": DAYS, "Qobs": Y, "Qsim": Y + 1}, None),
    "spreadsheet errors": ({"obs": [1, "#DIV/0!", 2], "fcst": [2, 9, 3]}, None),
    "a row of units": ("date,obs,fcst\n,[cm],[mm]\n2020-01-01,1,20\n2020-01-02,2,30\n", None),
    "USGS": (
        {"date": DAYS, "flow": Y + 1},
        "#\nsite_no\tdatetime\t1_00060\tcd\n15s\t20d\t14n\t1s\n"
        + "".join(f"0164\t{day:%F}\t{y}\tA\n" for day, y in zip(DAYS, Y, strict=True)),
    ),
    "serial days": ({"date": 43831 + np.arange(40), "fcst": Y + 1}, DAILY),
    "Unix seconds": ({"time": 1577880000 + 86400 * np.arange(40), "fcst": NOON}, HOURLY),
    "day of year": ({"year": 2020, "doy": 1 + np.arange(40), "fcst": Y + 1}, DAILY),
    "24:00": ({"time": DAYS[:-1].strftime("%F 24:00"), "fcst": BY_HOUR[1:, 0] + 1}, HOURLY),
    "Jan-00": ({"Month": MONTHS.strftime("%b-%y"), "fcst": Y + 1}, MONTHLY),
    "init_hour": ({"init_date": DAYS, "init_hour": 6, "lead_hours": 6, "fcst": NOON}, HOURLY),
    "init_time": ({"init_time": "06:00", "init_date": DAYS, "fhr": 6, "fcst": NOON}, HOURLY),
    "valid_hour": ({"valid_date": DAYS, "valid_hour": 12, "fcst": NOON}, HOURLY),
    "init_month": (
        {"init_year": [2000, 2001], "init_month": 5, "lead_months": 1, "fcst": Y[[5, 17]] + 1},
        MONTHLY,
    ),
    "a date is its day": ({"date": DAYS, "fcst": Y + 1}, HOURLY),
    "midnight": ({"time": DAYS.strftime("%F 00:00"), "fcst": BY_HOUR[:, 0] + 1}, HOURLY),
    "a day's maximum": ({"date": DAYS, "Tmax": BY_HOUR.max(1) + 1}, HOURLY),
    "last days": ({"start_date": DAYS[::8], "end_date": DAYS[7::8], "fcst": EIGHT + 1}, DAILY),
    "ends": ({"time": DAYS[:32:8], "end": DAYS[8::8], "fcst": EIGHT[:4] + 1}, DAILY),
    "leads in columns": ({"issued": DAYS[:-2], "Day 1": Y[1:-1] + 1, "Day 2": Y[2:] + 1}, DAILY),
    "years as members": ({"date": DAYS, "1990": Y + 1, "1991": Y + 1}, DAILY),
    "a constant column": ({"date": DAYS, "number": 1, "height": 2.5, "t2m": Y + 1}, DAILY),
}


@pytest.mark.parametrize("name", TABLES)
def test_each_layout_gives_the_right_error(save, name):
    forecast, observed = TABLES[name]
    paths = save("f.csv", forecast), observed and save("o.csv", observed)
    assert verif.mae(*paths, by="none").item() == pytest.approx(1)


def test_a_column_for_each_station_on_both_sides(save):
    forecast = save("f.csv", {"date": DAYS, "Ely": Y + 1, "Bath": Y + 7})
    observed = save("o.csv", {"date": DAYS, "Bath": Y + 5, "Ely": Y})
    errors = verif.mae(forecast, observed, roles="value=*", by="station")
    assert errors.to_series().to_dict() == pytest.approx({"Ely": 1, "Bath": 2})


@pytest.mark.parametrize(
    ("forecast", "observed", "message"),
    [
        ({"year": 2020, "month": 1, "day": [1, 2], "lead": 1, "fcst": 1}, DAILY, "=year,month,day"),
        ({"issued": DAYS, "obs": Y, "day1": Y, "day2": Y}, None, "observations for all of"),
        ({"init": DAYS, "cycle": "12Z", "fhr": 6, "fcst": Y}, HOURLY, "start=init,cycle"),
        (HOURLY, DAILY, "longer periods"),
        ({"year": 2021, "doy": [366], "fcst": 1}, DAILY, "its year lacks"),
    ],
)
def test_what_could_be_misread_is_refused(save, forecast, observed, message):
    with pytest.raises(verif.VerifError, match=message):
        match(save("f.csv", forecast), observed and save("o.csv", observed))


@pytest.mark.parametrize(
    ("kind", "ids", "target"),
    [("output_type", "output_type_id", "inc hosp"), ("type", "quantile", "{} wk ahead inc death")],
)
def test_a_hubs_table_is_scored_by_its_quantiles(save, kind, ids, target):
    rows = [
        (DAYS[0], target.format(week), DAYS[7 * week], "01", *row)
        for week in (1, 2)
        for row in [("mean", None, 99), ("quantile", 0.25, 8), ("quantile", 0.75, 16)]
    ]
    names = ["forecast_date", "target", "target_end_date", "location", kind, ids, "value"]
    truth = save("o.csv", {"date": DAYS[[7, 14]], "location": "01", "value": 10})
    score = verif.wis(save("f.csv", pd.DataFrame(rows, columns=names)), truth, by="none")
    assert score.item() == pytest.approx(0.25 * 2 + 0.25 * 6)


def test_a_median_is_one_of_the_quantiles(save):
    forecast = match(save("f.csv", "obs,q90,median,q10\n1,3,2,0\n")).forecasts["f"].values
    assert forecast[0].to_series().to_dict() == {0.1: 0, 0.5: 2, 0.9: 3}


def test_observed_terciles_may_be_words(save):
    path = save("f.csv", "obs,below,normal,above\nBelow,.5,.3,.2\nabove normal,1,0,0\nNA,1,0,0\n")
    assert verif.rps(path).item() == pytest.approx((0.29 + 2) / 2)


def test_a_spreadsheets_unicode_text_names_its_remedy(tmp_path):
    (tmp_path / "f.txt").write_text("obs\tfcst\n1\t2\n", encoding="utf-16")
    with pytest.raises(ReadError, match="CSV UTF-8"):
        match(tmp_path / "f.txt")


PACKED = {"dtype": "i2", "scale_factor": 0.1, "add_offset": 10.0, "_FillValue": -32767}


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize(
    ("attrs", "encoding", "kept"),
    [
        ({"valid_range": [2.0, 38]}, {}, (2, 38)),
        ({"valid_min": 3}, {}, (3, 39)),
        ({"valid_max": 37.0}, {}, (0, 37)),
        ({"valid_range": np.array([-80, 280], "i2")}, PACKED, (2, 38)),
        ({"valid_range": [2.0, 38]}, PACKED, (2, 38)),
        ({"valid_range": [0, 0.01]}, {}, (0, 39)),  # Left over from other units.
    ],
)
def test_values_outside_a_valid_range_are_missing(
    tmp_path, monkeypatch, lazy, attrs, encoding, kept
):
    monkeypatch.setattr(blocks, "LAZY_BYTES", 0 if lazy else 10**6)
    array = xr.DataArray(np.arange(40.0), {"time": DAYS}, name="t", attrs=attrs)
    array.to_netcdf(tmp_path / "o.nc", encoding={"t": encoding})
    observed = match(array, tmp_path / "o.nc").observed.compute()
    assert (observed.min().item(), observed.max().item()) == pytest.approx(kept)


@pytest.mark.parametrize("block", [80, 8000])
def test_blocks_play_no_part_in_whether_a_range_is_stale(tmp_path, monkeypatch, block):
    monkeypatch.setattr(blocks, "LAZY_BYTES", 0)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", block)
    monkeypatch.setattr(missing, "_BOX_VALUES", 50)
    values = xr.DataArray(np.arange(960.0), {"time": HOURS}, name="t")
    for high, n, line in [(500, 960, "is stale"), (955, 956, "outside its valid range")]:
        values.assign_attrs(valid_max=high).to_netcdf(tmp_path / f"{high}.nc")
        result = verif.verify(tmp_path / f"{high}.nc", values, scores="mae")
        assert result.n["mae"] == n
        assert line in str(result.audit)


@pytest.mark.parametrize("block", [80, 8000])
@pytest.mark.parametrize(("lowest", "n"), [(-20, 959), (-150, 960)])
def test_blocks_play_no_part_in_what_is_a_code(tmp_path, monkeypatch, block, lowest, n):
    monkeypatch.setattr(blocks, "LAZY_BYTES", 0)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", block)
    values = xr.DataArray(np.linspace(0, lowest, 960), {"time": HOURS}, name="t")
    values[5] = -99
    values.to_netcdf(tmp_path / "f.nc")
    result = verif.verify(tmp_path / "f.nc", values, scores="mae")
    assert result.n["mae"] == n
    assert ("the code -99" in str(result.audit)) == (n < 960)


@pytest.mark.parametrize("form", ["nc", "zarr"])
@pytest.mark.parametrize("encoding", [PACKED, {"_FillValue": -5.0}, {"missing_value": 7.0}])
def test_large_variables_are_decoded_as_xarray_does(tmp_path, monkeypatch, form, encoding):
    monkeypatch.setattr(_stores, "LARGE", 10)
    path = tmp_path / f"f.{form}"
    data = xr.Dataset({"t": ("time", np.where(Y > 18, np.nan, Y))}, {"time": DAYS})
    save = data.to_netcdf if form == "nc" else partial(data.to_zarr, consolidated=False)
    save(path, encoding={"t": encoding})
    found = pickle.loads(pickle.dumps(open_file(path)[1]["t"].variable))
    with xr.open_dataset(path, **({"consolidated": False} if form == "zarr" else {})) as expected:
        xr.testing.assert_identical(found[3:], expected["t"].variable[3:])
    assert found.isnull().any()


def test_quality_flags_are_not_the_observations():
    observed = xr.DataArray(Y, {"time": DAYS}, attrs={"ancillary_variables": "qc"})
    assert verif.mae(observed + 1, xr.Dataset({"qc": 0 * observed, "tg": observed})) == (
        pytest.approx(1)
    )


def test_a_station_typed_in_two_ways_is_one(save):
    pairs = match(
        save("f.csv", {"date": DAYS[:3], "site": ["Ely", "ELY", "ely."], "obs": 1, "fc": 2})
    )
    assert pairs.observed.station.values.tolist() == ["Ely"] * 3
