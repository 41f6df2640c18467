import os
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import verif
from verif import Prediction, Validation, registry

FOLDS = Validation("k-fold", folds=5)
LOOPBACK = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}


@dataclass(frozen=True)
class Line:
    """Least squares, as a point forecast."""

    predictors: tuple[verif.Spec, ...] = ("soi",)

    def fit(self, training, targets):
        tables = {target: training.table(self.predictors, target) for target in targets}
        fits = {k: np.linalg.lstsq(np.c_[t.x, t.years * 0 + 1], t.y)[0] for k, t in tables.items()}
        return LineFit(self.predictors, fits)


@dataclass
class LineFit:
    predictors: tuple
    slopes: dict

    def predict(self, known, target):
        return Prediction.point(np.r_[known.row(self.predictors, target), 1] @ self.slopes[target])


@dataclass
class Returns:
    make: object

    def fit(self, training, targets):
        return self

    def predict(self, known, target):
        return self.make(known)


def run(forecasters, records=None, **options):
    return verif.synthetic_study(forecasters, records, **{"validation": FOLDS} | options).run(1)


def test_leave_one_out_equals_the_plain_loop():
    records = verif.synthetic_records()
    hindcast = run({"line": Line()}, records, seasons="Sep", validation=Validation())
    x, y = records["soi"].values[6::12], records["rain"].values[8::12, 1, 2]
    here = hindcast.forecasts["line"].map(lambda part: part.isel(season=0, lead=0, lat=1, lon=2))
    for k in range(30):
        others = np.arange(30) != k
        assert here.parts["mean"][k] == pytest.approx(
            np.polyval(np.polyfit(x[others], y[others], 1), x[k])
        )
        edges = np.quantile(y[others], [1 / 3, 2 / 3], method="weibull")
        np.testing.assert_allclose(here.edges[k], edges)


def test_the_dates_stand_beside_the_lead():
    case = run(["climatology"]).forecasts["climatology"].values.sel(year=1997, season="DJF", lead=1)
    dates = [str(case[name].values)[:10] for name in ("start", "time", "end")]
    assert dates == ["1997-11-01", "1997-12-01", "1998-03-01"]


def test_a_split_forecasts_its_own_years_and_keeps_the_training_years_observations():
    hindcast = run(
        ["climatology"], years=(1995, 1998), validation=Validation("split", train=(1971, 1990))
    )
    made = hindcast.forecasts["climatology"].values.dropna("year", how="all")
    assert made.year.values.tolist() == [1995, 1996, 1997, 1998]
    assert hindcast.observed.notnull().all() and hindcast.observed.year[0] == 1971


def test_years_of_issue_can_bound_a_study():
    study = verif.synthetic_study(["climatology"], issued=(1990, 1991), seasons="Jan", leads=[0, 6])
    assert sorted((case.year, case.target.lead) for case in study.cases) == [
        (1990, 0), (1991, 0), (1991, 6), (1992, 6)
    ]  # fmt: skip


def test_dry_and_short_places_are_masked_named_and_counted_once():
    records = verif.synthetic_records()
    records["rain"][:, 0, 0], records["rain"][60:, 0, 1] = 0, np.nan
    hindcast = run(["climatology"], records, seasons="SON")
    assert [entry.examples for entry in hindcast.audit] == [
        ("lat -35.0 lon 130.0",),
        ("lat -35.0 lon 120.0",),
    ]
    result = hindcast.verify(by=(), scores="rpss")
    dropped = sum(entry.count for entry in result.audit if entry.action == "dropped")
    assert dropped + result.to_dataframe()["n"].item() == 30 * 12
    assert hindcast.probabilities("climatology").isnull().all("category").sum() == 60


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda known: Prediction.categories(np.full((12, 3), 0.5)), "add up to 1"),
        (lambda known: Prediction.categories(np.full((12, 2), 0.5)), "has 3 categories"),
        (lambda known: Prediction.point([1, 2]), "each of the 12 places"),
        (lambda known: Prediction.point(np.full(12, np.inf)), "infinite"),
        (lambda known: Prediction.point(np.full(12, np.nan)), "NaN"),
        (lambda known: Prediction.distribution("norm", np.ones(12), -1), "negative"),
        (lambda known: [1.0], "not list"),
        (lambda known: 1 / 0, "ZeroDivisionError: division by zero (test_engine.py, line"),
    ],
)
def test_a_bad_forecaster_is_named_and_the_others_go_on(make, message):
    hindcast = run({"bad": Returns(make), "good": "climatology"})
    assert list(hindcast.forecasts) == ["good"]
    assert "'bad'" in hindcast.problems[0] and message in hindcast.problems[0]


def test_forecasts_of_mixed_kinds_become_categories():
    def make(known):
        if known.issued // 12 % 2:
            return Prediction.ensemble(np.zeros((12, 1)))
        return Prediction.categories(np.tile([0, 0, 1], (12, 1)))

    forecast = run({"mixed": Returns(make)}).forecasts["mixed"]
    assert forecast.values.isel(season=0, lead=0, lat=0, lon=0)[:2].values.tolist() == [
        [1, 0, 0],
        [0, 0, 1],
    ]


def test_settings_survive_and_what_is_learnt_does_not():
    @dataclass
    class Counting:
        step: int = 1

        def fit(self, training, targets):
            self.total = getattr(self, "total", 0) + self.step
            return self

        def predict(self, known, target):
            return xr.DataArray(self.total)

    totals = run({"count": Counting(step=7)}).mean("count")
    assert totals.min() == totals.max() == 7


def test_inner_folds_choose_the_real_predictor_and_say_so():
    records = verif.synthetic_records(signal=2)
    records["noise"] = records["soi"].copy(data=np.random.default_rng(0).normal(size=360))
    tuned = verif.Tuned(Line(), {"predictors": [["noise"], ["soi"]]}, by="mse")
    hindcast = run({"tuned": tuned, "soi": Line()}, records)
    xr.testing.assert_equal(hindcast.forecasts["tuned"].values, hindcast.forecasts["soi"].values)
    choices = hindcast.findings["tuned"].choices
    assert choices[["chosen", "count", "share"]].values.tolist() == [["soi", 5, 1.0]] * 2


def with_normal_rain(slope):
    """Monthly values at 100 stations: noise, and so much of the SOI of two months before."""
    soi = verif.synthetic_records(years=44)["soi"]
    noise = np.random.default_rng(0).normal(size=(soi.size, 100))
    values = noise + slope * np.roll(soi / soi.std(), 2)[:, None]
    return {"rain": xr.DataArray(values, {"time": soi.time, "station": range(100)}), "soi": soi}


def test_a_point_forecast_is_dressed_unasked_and_is_reliable():
    hindcast = run({"line": Line()}, with_normal_rain(1), seasons="Sep")
    assert "Converted the point forecasts of line to probabilities" in str(hindcast.audit)
    chance = hindcast.probabilities("line").isel(category=0)
    happened = hindcast.observed <= hindcast.edges.isel(edge=0)
    for some in (chance < 0.15, chance > 0.6):
        assert abs((happened - chance).where(some).mean()) < 0.04


def test_dressing_gains_no_skill_from_the_sample_s_edges():
    dressed = verif.Dressed(verif.forecaster("climatology"))
    hindcast = run({"dressed": dressed}, with_normal_rain(0), seasons=["Mar", "Jun", "Sep"])
    assert abs(hindcast.verify(by=(), scores="rpss").scores["rpss"]) < 0.002


def test_choosing_the_best_of_random_predictors_shows_no_skill():
    random, records = np.random.default_rng(0), verif.synthetic_records(signal=0)
    pool = {f"x{k}": records["soi"].copy(data=random.normal(size=360)) for k in range(20)}
    tuned = verif.Tuned(Line(), {"predictors": [[name] for name in pool]}, by="mse")
    hindcast = run({"tuned": tuned, "mean": "climatology"}, records | pool, seasons="SON")
    errors = {
        name: ((hindcast.mean(name) - hindcast.observed) ** 2).mean() for name in ("tuned", "mean")
    }
    assert errors["tuned"] > errors["mean"]


@pytest.mark.slow
def test_the_command_runs_a_plugin_file_on_a_scheduler(cli, write_study, tmp_path):
    distributed = pytest.importorskip("distributed")
    plugin = Path(__file__).parents[2] / "plugins/verif-sklearn/verif_sklearn.py"
    command = [
        "hindcast",
        write_study(more="[forecasters.sklearn]"),
        "--no-report",
        "--plugin",
        plugin,
    ]
    with distributed.LocalCluster(n_workers=2, **LOOPBACK) as cluster:
        remote = cli(*command, "-o", tmp_path / "remote", "--scheduler", cluster.scheduler_address)
        assert cluster.scheduler.task_prefixes["batch"].state_counts["memory"] == 4
    local = cli(*command, "-o", tmp_path / "local")
    registry.unregister(str(plugin))
    assert remote.status == local.status == 0
    pd.testing.assert_frame_equal(
        *(pd.read_csv(tmp_path / d / "scores.csv") for d in ("remote", "local"))
    )


def same(one, other):
    assert not one.failures and not other.failures
    for name, forecast in one.forecasts.items():
        xr.testing.assert_allclose(forecast.values, other.forecasts[name].values, rtol=1e-10)


def test_processes_give_the_serial_answer():
    study = verif.synthetic_study(["analogue", "persistence"], validation=FOLDS)
    same(study.run(workers=2), study.run(workers=1))


def test_a_cluster_gives_the_local_answer_even_if_a_worker_ends(tmp_path):
    distributed = pytest.importorskip("distributed")
    here, token = os.getpid(), tmp_path / "token"
    token.touch()

    @dataclass
    class Fatal:
        def fit(self, training, targets):
            if os.getpid() != here and 1985 not in training.climatology(targets[0].season).years:
                time.sleep(0.2)
                if token.exists():
                    token.unlink()
                    os._exit(1)
            return verif.forecaster("analogue").fit(training, targets)

    study = verif.synthetic_study({"fatal": Fatal(), "p": "persistence"}, validation=FOLDS)
    with (
        distributed.LocalCluster(n_workers=2, **LOOPBACK) as cluster,
        distributed.Client(cluster) as client,
    ):
        remote = study.run()
        # Closing a cluster waits, without limit, for a worker that is still restarting.
        client.wait_for_workers(2, timeout=120)
    assert not token.exists()
    same(remote, study.run(workers=1))


def test_a_regression_on_noise_is_not_marked_for_seeing_where_the_edges_are_off():
    rng = np.random.default_rng(1)
    time = pd.date_range("1950", periods=30 * 12, freq="MS")
    coords = {"time": time, "lat": np.arange(12.0), "lon": np.arange(12.0)}
    rain = xr.DataArray(rng.normal(size=(time.size, 12, 12)), coords, name="rain")
    noise = {"soi": xr.DataArray(rng.normal(size=time.size), {"time": time})}
    forecasters = {"mlr": verif.forecaster("mlr", predictors=["soi"])}
    hindcast = verif.Study(rain, noise, forecasters, seasons=["SON"]).run()
    result = hindcast.verify(by=[], scores="middle_roc_area,local_roc_area,leps_skill,rpss")
    assert result.low["middle_roc_area"].item() > 0.5  # Though there is nothing to foresee.
    assert result.significance.to_dataarray().max() < 1
    alone = hindcast.verify(by=[], scores="middle_roc_area")
    assert alone.p_value["middle_roc_area"].isnull().all()

    noise["soi"] = noise["soi"].groupby("time.year").first().sel(year=rain.time.dt.year, drop=True)
    rain = rain + 2 * noise["soi"]
    hindcast = verif.Study(rain, noise, forecasters, seasons=["SON"]).run()
    skilful = hindcast.verify(by=[], scores="roc_area,leps_skill,rpss")
    assert skilful.significance.to_dataarray().min() == 1
