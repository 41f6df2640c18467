"""The scheme of Drosdowsky and Chambers, step by step and as a whole."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

import verif
from forecasters.sst_discriminant import SstDiscriminant, separated, to_places
from verif.hindcast.eofs import varimax

SPRING = verif.Target(verif.Season.parse("SON"), lead=1)
TERCILE_LEPS = np.array([[8, -1, -7], [-1, 2, -1], [-7, -1, 8]]) / 9
NINO_34 = {"lat": [-5, 5], "lon": [190, 240]}
INDIAN = {"lat": [-34, -22], "lon": [90, 110]}
EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


def fitted(records=None, **settings):
    training = verif.synthetic_study(["climatology"], records).fold().training
    return SstDiscriminant(**settings).fit(training, [SPRING])


@pytest.mark.parametrize(
    ("projection", "expected"),
    [
        ("cautious", [0.2463333333333, 0.3203333333333, 0.4333333333333]),
        ("sharp", [0.2015151515152, 0.3136363636364, 0.4848484848485]),
    ],
)
def test_projection_to_the_grid_r35(projection, expected):
    chances = np.array([[0.2, 0.3, 0.5], [0.45, 0.35, 0.2], [0.3, 0.4, 0.3]])
    found = to_places(chances, np.array([[0.7], [-0.4], [0.1]]), projection)
    np.testing.assert_allclose(found, [expected], atol=1e-10)


@given(st.integers(0, 1000), st.sampled_from(["cautious", "sharp"]))
def test_a_pcs_sign_does_not_matter_and_the_result_is_a_probability(seed, projection):
    random = np.random.default_rng(seed)
    chances, loadings = random.dirichlet(np.ones(5), 4), random.uniform(-1, 1, (4, 6))
    loadings[:, 0] = 0
    found = to_places(chances, loadings, projection)
    np.testing.assert_allclose(to_places(chances[:, ::-1], -loadings, projection), found)
    np.testing.assert_allclose(found.sum(1), 1)
    np.testing.assert_allclose(found[0], 0.2)
    assert (found >= 0).all()


def test_varimax_and_norths_errors_r37():
    loadings = np.array([[0.8, 0.3], [0.7, 0.45], [0.6, -0.5], [0.55, -0.6], [0.4, 0.1]])
    expected = [
        [0.8273274673967, 0.8315054387231, 0.2044658355106, 0.1061338434062, 0.3849720257648],
        [0.2133758695141, 0.0331467249353, 0.753786257575, 0.8069917021158, 0.1476365109943],
    ]
    rotated = sorted(np.abs(loadings @ varimax(loadings)).T.tolist(), reverse=True)
    np.testing.assert_allclose(rotated, expected, atol=1e-6)
    eofs = replace(fitted().regions, spectrum=np.array([5.2, 3.1, 2.9]), samples=44)
    np.testing.assert_allclose(eofs.errors, [1.1086437250492, 0.6609222207024, 0.6182820774313])
    assert separated(eofs)[:2].tolist() == [True, False]


def textbook(x, category, row):
    if not x.size:
        return np.full(3, 1 / 3)
    means = np.array([x[category == k].mean(0) for k in range(3)])
    residuals = x - means[category]
    precision = np.linalg.inv(residuals.T @ residuals / (len(x) - 3))
    return softmax([-(row - mean) @ precision @ (row - mean) / 2 for mean in means])


def appendix_b(x, category, row):
    """The inner loops as the paper sets them out, and the forecast of the model that wins."""

    def leps(columns):
        return sum(
            textbook(np.delete(x, j, 0)[:, columns], np.delete(category, j), x[j, columns])
            @ TERCILE_LEPS[category[j]]
            for j in range(len(x))
        )

    models = [list(c) for size in range(3) for c in combinations(range(x.shape[1]), size)]
    best = max(models, key=leps)
    return textbook(x[:, best], category, row[best])


def standardised(field, years):
    """Anomalies (year, month, place) from the mean and spread of some years."""
    values = field.to_numpy().reshape(-1, 12, field[0].size)
    return (values - values[years].mean(0)) / values[years].std(0, ddof=1)


def test_double_cross_validation_equals_the_plain_loops():
    records = verif.synthetic_records(signal=0.4, years=14)
    method = SstDiscriminant(({"series": "sst", "pcs": 2},), predictand_pcs=2)
    study = verif.synthetic_study({"pool": method}, records, seasons="SON")
    found = study.run(workers=1).probabilities("pool").squeeze()
    for left in range(14):
        others = np.arange(14) != left
        pcs = {}
        for name in ("sst", "rain"):
            z = standardised(records[name], others)
            places = study.records.get(name, study.predictand).places
            eofs = verif.Eofs.fit(np.vstack(z[others]), 2, places=places, rotate=True)
            pcs[name] = eofs.project(z)
        x = np.hstack([pcs["sst"][:, 6], pcs["sst"][:, 4]])  # July and May
        expected = np.full((12, 3), 1 / 3)
        springs = pcs["rain"][others, 8:11].mean(1).T
        for spring, loadings in zip(springs, eofs.loadings, strict=True):
            edges = np.quantile(spring, [1 / 3, 2 / 3], method="weibull")
            chances = appendix_b(x[others], edges.searchsorted(spring), x[left])
            for place, loading in enumerate(loadings):
                expected[place] += loading**2 * (chances[:: int(np.sign(loading))] - 1 / 3)
        ours = found.isel(year=left).transpose("lat", "lon", "category").to_numpy()
        np.testing.assert_allclose(ours.reshape(12, 3), expected, atol=1e-9)


def test_the_rotated_pcs_agree_with_xeofs():
    xeofs = pytest.importorskip("xeofs")
    sst = verif.synthetic_records()["sst"]
    anomalies = sst.copy(data=standardised(sst, slice(None)).reshape(sst.shape))
    plain = xeofs.single.EOF(n_modes=2, use_coslat=True, solver="full").fit(anomalies, "time")
    theirs = xeofs.single.EOFRotator(n_modes=2, power=1).fit(plain).scores().to_numpy()
    table = fitted(predictors=({"series": "sst", "pcs": 2},)).models[SPRING].table
    july_and_may = np.vstack([theirs[:, 6::12], theirs[:, 4::12]])
    for ours, expected in zip(table.x.T, july_and_may, strict=True):
        assert abs(np.corrcoef(ours, expected)[0, 1]) > 0.99999


def test_it_chooses_the_planted_predictor_at_the_planted_lag():
    records = verif.synthetic_records(signal=0, years=60)
    noise = np.random.default_rng(0).normal(size=720)
    records["wwv"] = records["wwv"].copy(data=noise)
    wet_after_may = np.repeat(noise[4::12], 12)
    records["rain"] = records["rain"] + 40 * records["wwv"].copy(data=wet_after_may)
    fit = fitted(records, predictors=("soi", "wwv", "sst"), predictand_pcs=1, most=1)
    [choice] = [item for item in fit.explain() if isinstance(item, verif.Choice)]
    assert choice == verif.Choice(SPRING, ("wwv lag 2",), "predictand PC1")


def test_climatology_is_chosen_when_nothing_is_skilful_enough():
    study = verif.synthetic_study({"wary": SstDiscriminant(least_skill=99)}, seasons="SON")
    fold = study.fold(1980)
    fit = verif.fit(study.forecasters["wary"], fold.training, [SPRING])
    np.testing.assert_allclose(fit.predict(fold.known(1980, SPRING), SPRING).values, 1 / 3)


def test_the_pool_is_ten_pcs_at_two_lags_unless_a_predictor_has_its_own():
    names = fitted().models[SPRING].table.names
    assert names == tuple(f"sst PC{k} lag {lag}" for lag in (0, 2) for k in range(1, 11))
    own = ({"series": "soi", "lags": [0]}, {"series": "wwv", "lags": [5]})
    assert fitted(predictors=own).models[SPRING].table.names == ("soi", "wwv lag 5")


def test_norths_rule_keeps_the_two_planted_patterns_of_sst():
    fit = fitted(north=True)
    kept = {e.name: len(e) for e in fit.explain() if isinstance(e, verif.Eofs)}
    assert kept == {"sst": 2, "predictand": 1}


def test_a_models_hindcast_joins_the_pool_without_lags():
    records = verif.synthetic_records(signal=0)
    rain = records["rain"].mean(["lat", "lon"])
    starts = rain["time"].to_numpy()[7::12]
    months = 12 * np.arange(30)[:, None] + [8, 9, 10]
    times = (("start", "lead"), rain["time"].to_numpy()[months])
    model = xr.DataArray(rain.to_numpy()[months], {"start": starts, "time": times}, times[0])
    fit = fitted(records | {"rain": rain, "model": model}, predictors=("soi", "model"), most=1)
    assert fit.models[SPRING].chosen == [("model",)]


def test_sst1_and_sst2_are_found_on_the_real_ocean(reference_data):
    study = verif.Study.read(EXAMPLES / "australia.toml", reference_data / "climate")
    nino, indian = ({"series": "sst", "box": box, "pcs": None} for box in (NINO_34, INDIAN))
    for year in (1955, 1983):
        x = study.fold(year).training.table(["sst1", nino, "sst2", indian], SPRING).x
        correlations = np.corrcoef(x.T)
        assert correlations[0, 1] > 0.6
        assert correlations[2, 3] > 0.6
        assert abs(correlations[0, 2]) < 0.4


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("australia*.toml")), ids=lambda p: p.stem)
def test_each_australian_study_forecasts_a_spring(reference_data, path):
    study = verif.Study.read(path, reference_data / "climate")
    year = study.years[-1]
    fold = study.fold(next(split for split in study.splits() if (year, SPRING) in split.cases))
    for method in study.forecasters.values():
        fit = verif.fit(method, fold.training, [SPRING])
        chances = fit.predict(fold.known(year, SPRING), SPRING).values
        np.testing.assert_allclose(chances.sum(1), np.ones(136))


@pytest.mark.slow
def test_the_papers_main_findings_hold(reference_data):
    hindcast = verif.Study.read(EXAMPLES / "australia.toml", reference_data / "climate").run()
    by_season = hindcast.result.scores["leps_skill"].squeeze("lead")
    assert by_season.idxmax("season").isin(["SON", "OND"]).all()
    assert by_season.idxmin("season").isin(["MAM", "AMJ", "MJJ", "JJA"]).all()
    overall = hindcast.by_lead.scores["leps_skill"].squeeze("lead")
    rising = overall.sel(forecaster=["soi", "sst1", "sst1-sst2", "sst-pool"])
    assert (np.diff(rising, prepend=0) > 0).all()


@pytest.mark.parametrize("key", ["predictand_pcs", "most", "least_skill"])
def test_impossible_settings_are_refused(key):
    with pytest.raises(verif.VerifError, match=f"{key} must be at least"):
        SstDiscriminant(**{key: -1})
