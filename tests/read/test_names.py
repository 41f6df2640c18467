"""What only headings, groups and files' names say, against scores worked out in NumPy."""

import gzip
import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.stats import norm

import verif
from verif.errors import VerifError
from verif.pair import match
from verif.read import packing

RNG = np.random.default_rng(2)
DAYS = pd.date_range("2020-01-01", periods=8)
STATIONS = ["Bath", "New York", "York"]
OBSERVED = xr.DataArray(RNG.normal(size=(3, 8)), {"station": STATIONS, "date": DAYS}, name="t")
TRUTH = np.stack([OBSERVED.data[:, lead : lead + 4] for lead in (1, 2)], -1)
MEMBERS = xr.DataArray(
    TRUTH[..., None] + RNG.normal(size=(3, 4, 2, 3)),
    {
        "station": STATIONS,
        "init": DAYS[:4],
        "lead": ("lead", [1, 2], {"units": "days"}),
        "member": [1, 2, 3],
    },
    name="t",
)
MEAN, SD = MEMBERS.mean("member"), MEMBERS.std("member")
MAE = np.abs(MEAN.data - TRUTH).mean()


def crps(members, truth=TRUTH):
    spread = np.abs(members[..., None] - members[..., None, :]).mean()
    return np.abs(members - truth[..., None]).mean() - spread / 2


def table(**arrays):
    rows = xr.Dataset(arrays).to_dataframe().reset_index()
    return rows.rename(columns={"lead": "lead_days"})


def wide(prefix, members=MEMBERS):
    return {f"{prefix}{k}": members.sel(member=k, drop=True) for k in (1, 2, 3)}


@pytest.fixture
def save(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(name, data):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        data.to_netcdf(name) if name.endswith(".nc") else data.to_csv(name, index=False)
        return name

    return save


def scored(forecast, observed=OBSERVED, score="crps", **options):
    result = verif.verify(forecast, observed, scores=score, by=(), intervals=False, **options)
    return result.to_dataframe().set_index("forecaster")["value"].to_dict()


def only(*arguments, **options):
    (value,) = scored(*arguments, **options).values()
    return pytest.approx(value)


def at(station, **arrays):
    return table(**{name: one.sel(station=station, drop=True) for name, one in arrays.items()})


@pytest.mark.parametrize("name", ["f/fc_{}.csv", "f/{}/fc.csv", "f/{}.nc", "f/{}_2020.csv.gz"])
@pytest.mark.parametrize("glob", [False, True])
def test_a_file_for_each_station(save, name, glob):
    for station in STATIONS:
        cube = MEMBERS.sel(station=station, drop=True)
        spelt = station.upper().replace(" ", "_")
        save(name.format(spelt), cube if name.endswith(".nc") else at(station, **wide("m")))
    assert only(name.format("*") if glob else "f") == crps(MEMBERS.data)


def test_a_station_without_observations_is_not_taken_for_its_namesake(save):
    paths = [save(f"fc_{station}.csv", at(station, **wide("m"))) for station in STATIONS]
    assert only(paths, OBSERVED[[0, 2]]) == crps(MEMBERS.data[[0, 2]], TRUTH[[0, 2]])


def test_rivals_with_a_file_for_each_station_on_both_sides(save, cli):
    models = {"a": MEAN, "b": MEAN + 1}
    paths = [save(f"f/{m}_{s}.csv", at(s, fcst=models[m])) for m in models for s in STATIONS]
    observed = [save(f"o/{station}_daily.csv", at(station, t=OBSERVED)) for station in STATIONS]
    arguments = ["score", *paths, "--obs", *observed, "--score", "bias", "-o", "s.csv", "--by=none"]
    assert cli(*arguments).status == 0
    bias = (MEAN.data - TRUTH).mean()
    found = pd.read_csv("s.csv", index_col="forecaster")["value"].to_dict()
    assert found == pytest.approx({"a": bias, "b": bias + 1})


def test_a_small_number_is_a_station_only_if_it_is_called_one(save):
    observed = OBSERVED.assign_coords(station=["1", "2", "3"])
    for word, count in (("model", 2), ("site", 1)):
        paths = [save(f"{word}_{k}.csv", at("Bath", fc=MEAN)) for k in (1, 2)]
        assert len(match(paths, observed, where="station=1").forecasts) == count


def test_files_are_stations_only_if_their_observations_differ(save):
    for station in STATIONS:
        observed = OBSERVED.sel(station=station).data
        save(f"s_{station}.csv", pd.DataFrame({"date": DAYS, "obs": observed, "fc": observed + 1}))
        save(f"m_{station}.csv", pd.DataFrame({"date": DAYS, "obs": OBSERVED[0], "fc": observed}))
    assert set(match("s_*.csv").observed.station.data) == set(STATIONS)
    with pytest.raises(VerifError, match="duplicates"):
        match("m_*.csv")


@pytest.mark.parametrize(
    "name", ["gfs.{start:%Y%m%d}00.f{hours:03}.nc", "{start:%F}_lead{days}.nc"]
)
def test_leads_in_files_names(save, name):
    for start in DAYS[:4]:
        for days in (1, 2):
            piece = MEAN.sel(init=start, lead=days, drop=True)
            save("f/" + name.format(start=start, hours=24 * days, days=days), piece)
    assert only("f", score="mae") == MAE


def test_a_date_in_a_file_for_each_lead_is_not_guessed(save):
    for lead in (1, 2):
        save(f"lead{lead}d.nc", MEAN.sel(lead=lead, drop=True).rename(init="time"))
    with pytest.raises(VerifError, match="--as start=time or --as time=time"):
        match("lead*.nc", OBSERVED)
    assert only("lead*.nc", score="mae", roles="start=time") == MAE


@pytest.mark.parametrize("heading", ["D+{d}", "T+{h}", "f{h:03}", "{h}h", "t2m_day{d}"])
def test_a_column_for_each_lead(save, heading):
    columns = {heading.format(d=d, h=24 * d): MEAN.sel(lead=d, drop=True) for d in (1, 2)}
    assert only(save("f.csv", table(**columns)), score="mae") == MAE


@pytest.mark.parametrize("form", ["csv", "nc"])
@pytest.mark.parametrize(
    ("mean", "sd", "roles"),
    [
        ("mean", "sd", None),
        ("forecast", "Std Dev", None),
        ("t2m_mean", "t2m_spread", None),
        ("a", "b", ["point=a", "sd=b"]),
    ],
)
def test_a_mean_and_a_standard_deviation_are_a_normal(save, form, mean, sd, roles):
    arrays = {mean: MEAN, sd: SD}
    path = save(f"f.{form}", table(**arrays) if form == "csv" else xr.Dataset(arrays))
    z = (TRUTH - MEAN.data) / SD.data
    exact = SD.data * (z * (2 * norm.cdf(z) - 1) + 2 * norm.pdf(z) - np.pi**-0.5)
    assert only(path, roles=roles) == exact.mean()
    assert only(path, roles=f"point={mean}") == MAE


def test_a_negative_standard_deviation_is_refused(save):
    with pytest.raises(VerifError, match="negative at line 2"):
        match(save("f.csv", table(mu=MEAN, sigma=-SD)), OBSERVED)


def test_two_runs_of_members_are_rivals(save):
    path = save("f.csv", table(**wide("ens_"), **wide("gefs_m", MEMBERS + 1), mean=MEAN, sd=SD))
    expected = {"ens": crps(MEMBERS.data), "gefs_m": crps(MEMBERS.data + 1)}
    assert scored(path) == pytest.approx(expected)
    pooled = np.concatenate([MEMBERS, MEMBERS + 1], -1)
    assert only(path, roles="member=ens*,gefs*") == crps(pooled)


def test_a_column_called_the_forecast_outranks_those_of_other_things(save):
    path = save("f.csv", table(forecast=MEAN, **wide("soi_m"), wind=MEAN + 1, wind_sd=SD))
    assert only(path) == MAE


def test_a_variable_for_each_member(save):
    assert only(save("f.nc", xr.Dataset(wide("t2m_m0")))) == crps(MEMBERS.data)


def test_quantiles_may_have_a_prefix(save):
    path = save("f.csv", table(t2m_q10=MEAN - 1, t2m_median=MEAN, t2m_q90=MEAN + 1))
    assert match(path, OBSERVED).forecasts["f"].values["quantile"].data.tolist() == [0.1, 0.5, 0.9]


@pytest.mark.parametrize("form", ["{:04}", "{}"])
def test_a_time_of_day_without_a_colon(save, form):
    times = pd.date_range("2020", periods=60, freq="30min")
    clock = [form.format(100 * time.hour + time.minute) for time in times]
    rows = pd.DataFrame({"date": times.date, "time": clock, "obs": 1, "fc": 2})
    assert (match(save("f.csv", rows)).observed.time == times).all()
    with pytest.raises(VerifError, match="times of day, such as 1200"):
        match(save("f.csv", rows.assign(time=1200).rename(columns={"date": "Datum"})))


@pytest.mark.parametrize("form", ["csv", "nc"])
def test_a_season_beside_a_year_is_that_season(save, form):
    months = pd.date_range("2000", periods=48, freq="MS")
    observed = xr.DataArray(np.arange(48.0), {"time": months}, name="t")
    middles = 12.0 * np.arange(1, 4)[:, None] + [0, 6]
    labels = {"year": [2001, 2002, 2003], "season": ["DJF", "Jun-Aug"]}
    forecast = xr.DataArray(middles + 1, labels, name="fc")
    path = save(f"f.{form}", table(fc=forecast) if form == "csv" else forecast)
    assert verif.mae(path, observed, by="season").data == pytest.approx([1, 1])


def test_groups_of_forecasts_and_observations(save):
    groups = {"forecast": MEMBERS.to_dataset(), "observations": OBSERVED.to_dataset()}
    path = save("f.nc", xr.DataTree.from_dict(groups))
    assert only(path, None) == crps(MEMBERS.data)
    assert only(MEMBERS, path) == crps(MEMBERS.data)


def test_groups_inherit_coordinates_and_may_differ(save):
    bare = MEMBERS.drop_vars("station").to_dataset()
    groups = {"/": xr.Dataset(coords={"station": STATIONS}), "a": bare, "b/c": bare.isel(init=[0])}
    path = save("f.nc", xr.DataTree.from_dict(groups))
    with pytest.raises(VerifError, match="a/t, b/c/t"):
        match(path, OBSERVED)
    assert only(path, variable="a/t") == crps(MEMBERS.data)
    assert only(path, variable="b/c/t") == crps(MEMBERS.data[:, :1], TRUTH[:, :1])


def test_compressed_text_is_read_up_to_the_limit(save, tmp_path, monkeypatch):
    path = save("f.csv.gz", table(**wide("m")))
    assert scored(path) == pytest.approx({"f": crps(MEMBERS.data)})
    (tmp_path / "f.nc.gz").write_bytes(gzip.compress((tmp_path / save("f.nc", MEAN)).read_bytes()))
    with pytest.raises(VerifError, match="Unpack it"):
        match("f.nc.gz", OBSERVED)
    monkeypatch.setattr(packing, "MOST_BYTES", (tmp_path / path).stat().st_size)
    with pytest.raises(VerifError, match="may have"):
        match(path, OBSERVED)


def test_a_gap_in_a_record_is_told_from_its_end():
    observed = table(t=OBSERVED[:, :5]).drop(index=1)
    audit = str(match(table(fc=MEAN), observed).audit)
    assert "3 cases before or after all observations" in audit
    assert "1 case in a gap" in audit


def test_a_file_with_text_in_it_is_never_open_twice(save):
    """HDF5 would end the process, so this one is apart."""
    save("f.nc", xr.Dataset({"a": MEMBERS, "b": MEMBERS}))
    save("o.nc", OBSERVED)
    script = """
import verif, verif.cli, verif.read.blocks
verif.read.blocks.LAZY_BYTES = 0
kept = [verif.verify("f.nc", "o.nc", variable="a", scores="mae") for _ in range(4)]
verif.cli.main(["inspect", "f.nc"])
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize(
    "names",
    [
        "lower_80,forecast,upper_80",
        "Lo.80,Point.Forecast,Hi.80",
        "80%_lower,.mean,80%_upper",
        "yhat-lo-0.8,yhat,yhat-hi-0.8",
        "lower_10,median,upper_90",
    ],
)
def test_a_central_interval_is_two_quantiles_around_a_median(save, names):
    save("f.csv", pd.DataFrame([[10, 1, 4, 6]], columns=["obs", *names.split(",")]))
    # Bracher et al. (2021): (|10 - 4| / 2 + 0.1 * (6 - 1 + 10 * (10 - 6))) / 1.5
    for roles in (None, f"quantile={names}"):
        result = verif.verify("f.csv", scores=["wis", "mae"], roles=roles)
        assert [result.scores[name].item() for name in ("wis", "mae")] == pytest.approx([5, 6])
        assert "central intervals" in str(result.audit)


def test_y_beside_yhat_is_the_observation(save):
    save("f.csv", pd.DataFrame({"ds": DAYS[:2], "yhat": [1, 5], "y": [2, 2]}))
    assert verif.verify("f.csv", scores="mae").scores["mae"].item() == 2


def test_a_code_that_is_plain_in_one_file_is_missing_in_all(save):
    for day, flows in zip(DAYS, [(10, 9999), (20, 9999), (8000, 9999)], strict=False):
        rows = pd.DataFrame({"date": day, "site": ["a", "b"], "obs": flows})
        save(f"f/{day:%Y%m%d}.csv", rows.assign(fcst=flows[0] + 1))
    result = verif.verify("f", scores="mae")
    assert (result.scores["mae"].item(), result.n["mae"].item()) == (1, 3)
    assert "Converted 3 of the code 9999 in obs" in str(result.audit)


def test_folders_of_files_with_the_same_names_are_named_as_typed(save):
    for model in ("ec", "gfs"):
        for day in DAYS[:2]:
            save(f"{model}/t_{day:%Y%m%d}.csv", pd.DataFrame({"date": [day], "obs": 1, "fcst": 2}))
    assert list(match(["ec", "gfs"]).forecasts) == ["ec", "gfs"]


def test_the_options_that_inspect_shows_keep_ensembles_apart(save, cli):
    save("f.csv", table(obs=MEAN, **wide("ec_m"), **wide("gefs_m")))
    out = cli("inspect", "f.csv").out
    options = shlex.split(out.partition("Read as:")[2].partition("\n")[0])
    cli("score", "f.csv", *options, "--score", "crps", "-o", "s.csv")
    assert set(pd.read_csv("s.csv")["forecaster"]) == {"ec_m", "gefs_m"}
    assert "--as member='ec_m*' or --as member='gefs_m*'" in out
