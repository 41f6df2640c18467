import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import verif
from verif import registry

PLUGINS = Path(__file__).parents[2] / "plugins"
KINDS = """
[forecasters.weighted]
method = "analogue"
weighted = true
embedding = 24

[forecasters.mlr]
"""


def test_each_saved_hindcast_scores_as_it_did_beside_its_rivals(cli, write_study, tmp_path):
    out = tmp_path / "out"
    run = cli("hindcast", write_study(more=KINDS), "-o", out, "--no-report")
    assert run.status == 0
    assert "Lead 1: for SON, data to Jul, issued in Aug" in run.out
    assert max(len(line) for line in run.out.splitlines() if "Wrote" not in line) <= 80
    scores = pd.read_csv(out / "scores.csv").fillna({"event": ""})
    assert list(scores) == [
        "forecaster",
        "score",
        "event",
        "season",
        "lead",
        "value",
        "low",
        "high",
        "n",
    ]
    assert set(scores["season"]) == {"SON", "DJF", "all"}
    keys = ["score", "event", "season", "lead"]
    for name, ours in scores[scores["season"] != "all"].groupby("forecaster"):
        again = verif.verify(out / f"{name}.nc", by=["season", "lead"]).to_dataframe()
        both = ours.merge(again.fillna({"event": ""}), on=keys)
        assert {"rpss", "leps_skill", "rmse"} <= set(both["score"])
        for column in ("value", "low", "n"):
            np.testing.assert_allclose(both[f"{column}_x"], both[f"{column}_y"], atol=1e-9)


def test_rpss_is_the_plain_formula_on_each_fold_s_edges(write_study):
    hindcast = verif.Study.read(write_study(), only=["damped"]).run(1)
    below = hindcast.probabilities("damped").cumsum("category").isel(category=[0, 1])
    happened = (hindcast.observed <= hindcast.edges).rename(edge="category")
    area = np.cos(np.radians(below.lat))
    ours, thirds = (
        ((p - happened) ** 2).weighted(area).mean()
        for p in (below, xr.DataArray([1 / 3, 2 / 3], dims="category"))
    )
    assert hindcast.by_lead.scores["rpss"].item() == pytest.approx(1 - ours / thirds)


def test_boxes_and_pcs_are_scored(write_study):
    extra = 'statistic = "sum"\npcs = 2\nboxes.south = {lat = [-36, -30]}'
    hindcast = verif.Study.read(write_study(('statistic = "sum"', extra))).run(1)
    table = hindcast.index_scores().set_index(["forecaster", "score", "index", "season"])["value"]
    south = [
        a.sel(season="SON", lat=-35).mean("lon")
        for a in (hindcast.mean("damped"), hindcast.observed)
    ]
    assert table["damped", "correlation", "south", "SON"] == pytest.approx(xr.corr(*south).item())
    assert set(table.index.unique("index")) == {"south", "PC1", "PC2"}


def test_a_failing_plugin_is_named_and_the_rest_is_written(cli, write_study, tmp_path):
    plugin = tmp_path / "broken.py"
    plugin.write_text(
        "import dataclasses, verif\n"
        "@dataclasses.dataclass\n"
        "class Broken:\n"
        "    def fit(self, training, targets): raise KeyError('sst')\n"
        "@verif.hookimpl\n"
        "def verif_forecasters(): return {'broken': Broken}\n"
    )
    study = write_study(more='[forecasters.broken]\n[forecasters."../a"]\nmethod = "climatology"')
    run = cli("hindcast", study, "-o", tmp_path / "out", "--no-report", "--plugin", plugin)
    registry.unregister(str(plugin))
    assert run.status == 2
    assert "'broken' failed: KeyError: 'sst' (broken.py, line 4)" in run.err
    assert set(pd.read_csv(tmp_path / "out/scores.csv")["forecaster"]) == {
        "analogue",
        "damped",
        "../a",
    }
    assert len(list((tmp_path / "out").glob("*.nc"))) == 3


def test_a_plugin_that_cannot_be_loaded_stops_no_other(cli, write_study, tmp_path):
    (tmp_path / "mine.py").write_text("import not_installed")
    study = write_study(more="[forecasters.mine]")
    run = cli(
        "hindcast", study, "-o", tmp_path / "o", "--no-report", "--plugin", tmp_path / "mine.py"
    )
    assert run.status == 2 and run.err.count("mine.py' failed to load") == 1
    assert (tmp_path / "o" / "analogue.nc").exists()


@pytest.mark.parametrize("rows", [["Perth", "=1+1"], []])
def test_an_outlook_for_stations_or_one_index(rows):
    records = verif.synthetic_records()
    stations = records["rain"][:, 0, :2].rename(lon="station").drop_vars("lat")
    rain = stations.assign_coords(station=rows) if rows else stations.mean("station")
    study = verif.synthetic_study(["persistence"], records | {"rain": rain}, seasons="SON")
    table = study.outlook("1997-08")[0].table()
    assert table.get("station", pd.Series()).tolist() == rows
    assert table["hindcast_rpss"].notna().sum() == max(len(rows), 1)


def test_results_never_replace_the_study_s_data(cli, write_study, tmp_path):
    study = write_study(more="[forecasters.soi]")
    before = (tmp_path / "soi.nc").read_bytes()
    run = cli("hindcast", study, "-o", tmp_path)
    assert run.status == 2 and "would replace the input" in run.err
    assert (tmp_path / "soi.nc").read_bytes() == before


def test_a_file_of_a_later_format_is_refused(write_study, tmp_path):
    [path, _] = verif.Study.read(write_study(), only=["damped"]).run(1).save(tmp_path, report=False)
    xr.load_dataset(path).assign_attrs(verif_format=99).to_netcdf(path)
    with pytest.raises(verif.VerifError, match="format 99"):
        verif.verify(path)


def outlook(cli, study, folder, issued="1997-08", *more):
    return cli("outlook", study, "--only", "analogue", "--issued", issued, "-o", folder, *more)


def test_later_data_leave_an_outlook_unchanged(cli, write_study, tmp_path):
    records = verif.synthetic_records()
    later = {name: v.where(v.time < np.datetime64("1997-08"), 3 * v) for name, v in records.items()}
    ended = {name: v.sel(time=slice("1997-07")) for name, v in records.items()}
    made = []
    for number, data in enumerate([records, later, ended]):
        run = outlook(cli, write_study(records=data), tmp_path / str(number))
        assert "Sep 1997 to Nov 1997, issued in Aug 1997 with data to Jul 1997" in run.out
        made.append(xr.load_dataset(tmp_path / str(number) / "analogue_1997-08.nc"))
    assert made[0]["hindcast_rpss"].notnull().all()
    for other in made[1:]:
        xr.testing.assert_identical(made[0], other)


def test_the_table_has_thresholds_in_the_data_s_units_and_masks_dry_places(write_study):
    records = verif.synthetic_records()
    records["rain"][:, 0, 0] = 0
    for one in verif.Study.read(write_study(records=records)).outlook("1997-08"):
        dry, wet = (row for _, row in one.table()[:2].iterrows())
        springs = records["rain"].values.reshape(30, 12, -1)[1:26, 8:11, 1].sum(1)
        expected = np.quantile(springs, [1 / 3, 2 / 3], method="weibull")
        assert [wet["threshold_1"], wet["threshold_2"]] == pytest.approx(expected)
        assert wet["p_above"] <= wet["above_median"] <= wet["p_above"] + wet["p_near"]
        assert (wet["units"], one.base_years) == ("mm", (1972, 1996))
        assert dry["too_dry"] and dry[["p_below", "most_likely", "above_median"]].isna().all()


def test_an_outlook_is_replaced_only_when_asked(cli, write_study, tmp_path):
    study, path = write_study(), tmp_path / "analogue_1997-08.nc"
    path.write_text("issued")
    run = outlook(cli, study, tmp_path)
    assert (run.status, path.read_text()) == (2, "issued") and "--overwrite" in run.err
    assert outlook(cli, study, tmp_path, "1997-08", "--overwrite").status == 0
    assert path.stat().st_size > 1000


@pytest.mark.parametrize(
    ("issued", "message"),
    [
        ("2001-08", "soi.nc has no value for May 2001 or Jun 2001 or Jul 2001"),
        ("1997-03", "issued in Aug, Nov, not in Mar"),
        ("1975-08", "needs 10 years"),
        ("August", "YYYY-MM"),
    ],
)
def test_an_impossible_outlook_says_why(cli, write_study, tmp_path, issued, message):
    run = outlook(cli, write_study(), tmp_path / "out", issued)
    assert run.status == 2 and message in run.err
    assert not (tmp_path / "out").exists()


def test_a_folder_of_outlooks_is_verified_on_their_own_thresholds(write_study, tmp_path):
    study, rain = (
        verif.Study.read(write_study(), only=["damped"]),
        verif.synthetic_records()["rain"],
    )
    losses = []
    for issued, months in {
        "1996-11": ("1996-12", "1997-02"),
        "1997-08": ("1997-09", "1997-11"),
    }.items():
        [one] = study.outlook(issued)
        one.save(tmp_path / "issued")
        happened = rain.sel(time=slice(*months)).sum("time") <= one.summary["threshold"]
        below = one.summary["probability"].cumsum("category")[:2].rename(category="edge")
        losses.append(((below - happened) ** 2).sum("edge"))
    result = verif.verify(tmp_path / "issued", tmp_path / "rain.nc", scores="rps", weights="none")
    assert result.scores["rps"].item() == pytest.approx(np.mean(losses))


def test_the_tutorial_s_score_and_reader(tmp_path):
    plugin = PLUGINS / "verif-tutorial" / "verif_tutorial.py"
    cases = pd.DataFrame({"forecast": [1.0, 2, 3, 4], "obs": [0.0, 2, 9, 1]})
    cases.to_json(tmp_path / "cases.jsonl", orient="records", lines=True)
    registry.load_file(plugin)
    try:
        assert verif.verify(tmp_path / "cases.jsonl", scores="too_high").scores["too_high"] == 0.625
    finally:
        registry.unregister(str(plugin))


@pytest.mark.slow
def test_the_plugins_install_and_are_scored_in_a_report(write_study, tmp_path):
    site, packages = tmp_path / "site", [PLUGINS / "verif-tutorial", PLUGINS / "verif-sklearn"]
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, *packages]
    subprocess.run(pip, check=True)

    def installed(*arguments):
        command, env = (
            [sys.executable, "-m", "verif", *arguments],
            os.environ | {"PYTHONPATH": str(site)},
        )
        return subprocess.run(command, env=env, check=True, capture_output=True, text=True).stdout

    listed = installed("list")
    assert all(name in listed for name in ("recent", "too_high", "jsonl", "[sklearn]"))
    installed(
        "hindcast", write_study(more="[forecasters.recent]\n[forecasters.sklearn]"), "-o", tmp_path
    )
    assert "recent" in (tmp_path / "report.html").read_text()


@pytest.mark.slow
def test_the_demo_finds_skill_that_fades_with_lead(cli, tmp_path):
    assert cli("demo", "-o", tmp_path).status == 0
    scores = pd.read_csv(tmp_path / "scores.csv").query("score == 'rpss' and season == 'all'")
    rpss = scores.pivot(index="forecaster", columns="lead", values="value")
    assert set(rpss.index) >= {"soi", "sst-discriminant", "mlr", "cubic", "analogue", "persistence"}
    assert (rpss.drop("climatology").diff(axis=1).iloc[:, 1:] < 0).all(axis=None)
    assert (tmp_path / "report.html").exists()


@pytest.mark.slow
def test_a_hindcast_saves_its_figures(cli, write_study, tmp_path):
    options = ["--only", "damped", "--figures", tmp_path / "figures", "--figure-format", "svg"]
    assert cli("hindcast", write_study(), "-o", tmp_path / "out", *options).status == 0
    assert {path.suffix for path in (tmp_path / "figures").iterdir()} == {".svg"}


@pytest.mark.parametrize("wrong", [["--no-report"], ["--figure-format", "bmp"]])
def test_figures_that_cannot_be_saved_are_refused_before_the_work(
    cli, write_study, tmp_path, wrong
):
    run = cli("hindcast", write_study(), "-o", tmp_path / "out", "--figures", tmp_path, *wrong)
    assert run.status == 2
    assert not (tmp_path / "out").exists()


@dataclass
class Fixed:
    prediction: verif.Prediction

    def fit(self, training, targets):
        return self

    def predict(self, known, target):
        return self.prediction


@pytest.mark.parametrize(
    ("prediction", "as_rain", "as_anomaly"),
    [
        (verif.Prediction.ensemble([[-30, -3, 6]]), 2, -9),
        (verif.Prediction.quantiles([[-30, -3, 6]], [0.1, 0.5, 0.9]), 0, -3),
        (verif.Prediction.distribution("norm", -3, 50), 0, -3),
        (verif.Prediction.categories([[0.8, 0.1, 0.1]], [-3]), 0, -3),
    ],
)
def test_an_outlook_has_no_negative_rain(prediction, as_rain, as_anomaly):
    rain = verif.synthetic_records()["rain"].isel(lat=0, lon=0, drop=True)
    options = {"forecasters": {"f": Fixed(prediction)}, "seasons": "SON", "years": (1988, 2000)}
    [outlook] = verif.Study(rain, **options).outlook("2000-09")
    assert outlook.table()["expected"].item() == pytest.approx(as_rain)
    assert "negative amounts to zero" in str(outlook.audit)
    assert prediction.kind == "distribution" or outlook.forecast.values.min() >= 0
    [outlook] = verif.Study(rain.copy(data=rain - 60), **options).outlook("2000-09")
    assert outlook.table()["expected"].item() == pytest.approx(as_anomaly)


def test_a_scheduler_is_not_silently_overruled_by_workers(cli, write_study, tmp_path):
    run = cli("hindcast", write_study(), "-o", tmp_path, "--workers=1", "--scheduler=nonsense://")
    assert (run.status, "Leave it or --scheduler out" in run.err) == (2, True)


def test_a_forecaster_that_gives_anomalies_is_told_so_in_a_hindcasts_terms():
    rain = verif.synthetic_records()["rain"].isel(lat=0, lon=[0, 1]) + 300
    anomalies = Fixed(verif.Prediction.ensemble([[-1, 0, 2], [-2, 0, 1]]))
    hindcast = verif.Study(rain, forecasters={"f": anomalies}, seasons="SON").run()
    with pytest.raises(verif.VerifError, match=r"'f' .* means are .* not an anomaly") as raised:
        hindcast.verify()
    assert "--" not in str(raised.value)
