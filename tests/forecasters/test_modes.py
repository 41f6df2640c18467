import numpy as np
import pytest
import xarray as xr
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import SVR

import verif
from forecasters import network
from forecasters.modes import around
from forecasters.svr import gaussian
from forecasters.svr_solver import solve

TARGET = verif.Target(verif.Season.parse("SON"), 1)


def sample(size=140):
    """Inputs, a PC that depends on the square of the first, and years."""
    random = np.random.default_rng(0)
    x = random.normal(size=(size, 2))
    y = (x[:, :1] ** 2 - 1) / 1.5 + 0.3 * random.normal(size=(size, 1))
    return x, y, np.arange(size) // 10


def test_pc_regression_is_pca_twice_and_then_least_squares():
    fold = verif.synthetic_study([]).fold(1990)
    training, known = fold.training, fold.known(1990, TARGET)
    lagged = [{"series": "sst", "pcs": 3, "lags": [0, 3]}, "soi"]
    tables = [training.table(lagged, TARGET.shifted(k)) for k in range(12)]
    climates = [training.climatology(TARGET.shifted(k).season) for k in range(12)]
    area = np.sqrt(training.places.weights)
    field = PCA(2).fit(np.vstack([c.values - c.mean for c in climates]) * area)
    x = np.vstack([table.x for table in tables])
    y = np.vstack([table.y - c.mean for table, c in zip(tables, climates, strict=True)])
    share = tables[0].eofs[0].explained
    scale = np.sqrt([*share / share[0]] * 2 + [1]) / x.std(0)
    extended = PCA(3).fit(x * scale)
    line = LinearRegression().fit(extended.transform(x * scale), field.transform(y * area))
    pcs = line.predict(extended.transform(known.row(lagged, TARGET)[None] * scale))

    method = verif.forecaster("pc-regression", predictors=lagged, predictand_pcs=2, compress=3)
    prediction = verif.fit(method, training, [TARGET]).predict(known, TARGET)
    assert prediction.mean == pytest.approx(
        climates[0].mean + field.inverse_transform(pcs)[0] / area
    )


def test_no_signal_is_climatology_and_a_sure_forecast_meets_the_real_edges():
    values = np.random.default_rng(0).gamma(1, size=(30, 4))
    climate = verif.Climatology(np.arange(30), values, 3, 10)
    assert around(climate, np.zeros(4), np.ones(4)).values == pytest.approx(1 / 3)
    just_above = climate.edges[:, 1] + 1e-3 - climate.mean
    assert around(climate, just_above, np.zeros(4)).values[:, 2] == pytest.approx(1)


@pytest.mark.parametrize(
    ("cost", "epsilon", "gamma"), [(0.1, 0.5, 0.05), (1, 0, 1), (20, 0.1, 0.5)]
)
def test_the_support_vector_solver_agrees_with_libsvm(cost, epsilon, gamma):
    x, y, _ = sample()
    weights, bias = solve(gaussian(x, x, gamma), y.ravel(), float(cost), float(epsilon))
    expected = SVR(C=cost, epsilon=epsilon, gamma=gamma / 2, tol=1e-8).fit(x, y.ravel())
    assert gaussian(x + 0.5, x, gamma) @ weights + bias == pytest.approx(
        expected.predict(x + 0.5), abs=2e-3
    )


def test_the_grid_search_agrees_with_scikit_learn():
    x, y, years = sample()
    method = verif.forecaster("svr", epsilon=[0.2, 1.0])
    grid = {"C": method.cost, "epsilon": method.epsilon, "gamma": np.divide(method.gamma, 2)}
    folds = PredefinedSplit(verif.blocks(years, 7))
    search = GridSearchCV(SVR(), grid, scoring="neg_mean_squared_error", cv=folds).fit(x, y.ravel())
    [learnt] = method.learn(x, y, years)
    assert learnt.predict(x) == pytest.approx(search.predict(x), abs=5e-3)
    assert ((learnt.held_out - y.ravel()) ** 2).mean() == pytest.approx(
        -search.best_score_, rel=0.01
    )


@pytest.mark.parametrize(
    ("name", "curved"), [("pc-regression", False), ("svr", True), ("bnn", True)]
)
def test_only_the_non_linear_methods_learn_a_parabola(name, curved):
    x, y, years = sample()
    [learnt] = verif.forecaster(name).learn(x, y, years)
    new = np.column_stack([np.linspace(-1.5, 1.5, 7), np.zeros(7)])
    assert (np.abs(learnt.predict(new) - (new[:, 0] ** 2 - 1) / 1.5).max() < 0.2) == curved
    assert learnt.settings.get("hidden", 2) >= 2


def test_the_networks_derivatives_are_its_finite_differences():
    random = np.random.default_rng(0)
    inputs, weights = random.normal(size=(3, 8)), random.normal(size=9)
    output, slopes = network.respond(inputs, weights, 2)
    assert output == pytest.approx(
        weights[6:8] @ np.tanh(weights[:6].reshape(2, 3) @ inputs) + weights[8]
    )
    moved = np.array([network.respond(inputs, weights + step, 2)[0] for step in 1e-7 * np.eye(9)])
    assert slopes == pytest.approx((moved - output) / 1e-7, abs=1e-5)


def test_the_evidence_of_a_linear_model_is_that_of_bayesian_ridge():
    """The values are scikit-learn's, with flat hyperpriors and its precisions halved."""
    inputs = np.array([[1, -0.4, 0.3, -1.1, 0.9, 0.2, -0.7], [0.5, 1.2, -0.8, -0.2, 1, -1.3, 0.6]])
    y = np.array([1.1, 0.4, -0.5, -0.6, 0.7, 0.1, -0.9])
    weights = np.array([0.5779853878631, 0.2322731052652])
    alpha, beta, gamma = 2.1724066519766, 2.6020208033142, 1.685865351527
    assert network.determined(inputs @ inputs.T, alpha, beta) == pytest.approx(gamma, abs=1e-10)
    updated = network.precisions(gamma, weights, weights @ inputs - y)
    assert updated == pytest.approx((alpha, beta), abs=1e-10)
    trained, _, *precisions = network.train(inputs, y, np.array([0.1, -0.3]), 0, 0.0)
    assert [*trained, *precisions] == pytest.approx([*weights, alpha, beta], abs=1e-6)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("svr", {"cost": []}),
        ("svr", {"folds": 1}),
        ("bnn", {"members": 0}),
        ("bnn", {"predictand_pcs": 0}),
    ],
)
def test_impossible_settings_are_refused(name, settings):
    with pytest.raises(verif.VerifError, match=f"{next(iter(settings))} must be at least"):
        verif.forecaster(name, **settings)


def test_seasons_are_not_pooled_over_a_dynamical_model_s_pcs():
    records = verif.synthetic_records()
    ahead = [records["sst"].shift(time=-lead) for lead in range(4)]
    records["model"] = xr.concat(ahead, "lead").assign_coords(lead=range(4)).rename(time="start")
    fold = verif.synthetic_study([], records).fold(1990)
    means = [
        verif.fit(
            verif.forecaster("pc-regression", predictors="model", **given), fold.training, [TARGET]
        )
        .predict(fold.known(1990, TARGET), TARGET)
        .mean
        for given in ({}, {"neighbours": 0})
    ]
    np.testing.assert_allclose(*means)
