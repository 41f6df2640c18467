from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
import xarray as xr
from scipy import stats

import verif
from forecasters.cubic import uncorrelated_pairs

TARGET = verif.Target(verif.Season.parse("Sep"), 0)
TIME = np.arange("1951-01", "2011-01", dtype="datetime64[M]").astype("datetime64[s]")
RAW = [{"series": name, "anomalies": False} for name in "abcd"]


def fold_of(law, last=None, noise=0.1):
    """Next month's value follows a law of a and b, in 1 to 3. c is nearly a, and d is nothing."""
    random = np.random.default_rng(0)
    a, b, d = random.uniform(1, 3, (3, len(TIME)))
    y = np.roll(law(a, b), 1) + noise * random.normal(size=len(TIME))
    c = a + random.uniform(0, 0.5, len(TIME))
    a[-5] = last or a[-5]
    y, *indices = (xr.DataArray(values, {"time": TIME}) for values in (y, a, b, c, d))
    return verif.Study(y, dict(zip("abcd", indices, strict=True)), seasons="Sep").fold(2010)


def run(fold, **settings):
    fitted = verif.fit(
        verif.forecaster("cubic", predictors=RAW, **settings), fold.training, [TARGET]
    )
    [choice] = fitted.explain()
    return choice.chosen, fitted.predict(fold.known(2010, TARGET), TARGET)


def cubics(x):
    return sm.add_constant(np.hstack([x, x**2, x**3]), has_constant="add")


@pytest.mark.parametrize(
    ("function", "law"),
    [
        ("linear", lambda a, b: 2 * a - b),
        ("quadratic", lambda a, b: a**2 - 3 * b**2 + b),
        ("cubic", lambda a, b: a**3 - 4 * (b - 2) ** 3),
        ("exponential", lambda a, b: 2 * np.exp(a - b)),
        ("power", lambda a, b: 3 * a**1.5 / b),
        ("logarithmic", lambda a, b: np.log(a) - 2 * np.log(b)),
    ],
)
def test_each_function_recovers_its_own_law(function, law):
    fold = fold_of(law, noise=0)
    chosen, prediction = run(fold, function=function)
    assert chosen == ("a", "b")
    assert prediction.mean == pytest.approx(law(*fold.known(2010, TARGET).row(RAW, TARGET)[:2]))


@pytest.mark.parametrize("select", ["cross-validation", "fit"])
def test_the_pair_and_its_forecast_are_those_of_statsmodels(select):
    fold = fold_of(lambda a, b: a**2 - b, noise=5)
    table, row = fold.training.table(RAW, TARGET), fold.known(2010, TARGET).row(RAW, TARGET)
    pairs = [p for p in combinations(range(4), 2) if stats.pearsonr(*table.x[:, p].T).pvalue > 0.05]
    fits = {pair: sm.OLS(table.y, cubics(table.x[:, pair])).fit() for pair in pairs}
    best = min(
        fits, key=lambda p: fits[p].ssr if select == "fit" else fits[p].get_influence().ess_press
    )
    new = fits[best].get_prediction(cubics(row[None, best]))
    chosen, prediction = run(fold, select_by=select)
    assert chosen == tuple("abcd"[column] for column in best)
    assert prediction.values[0] == pytest.approx([*new.predicted_mean, *new.se_obs, 59 - 7])


def test_correlated_indices_are_not_paired():
    x = np.random.default_rng(0).normal(size=(20, 15))
    expected = [
        [a, b] for a, b in combinations(range(15), 2) if stats.pearsonr(*x.T[[a, b]])[1] > 0.3
    ]
    assert uncorrelated_pairs(x, 0.3).tolist() == expected
    assert uncorrelated_pairs(x[:, [0, 0]], 0.05).tolist() == [[0], [1]]


def test_an_index_beyond_its_record_is_held_at_the_edge():
    fold = fold_of(lambda a, b: a**3 + b, last=10, noise=0)
    highest = fold.training.table(RAW, TARGET).x[:, 0].max()
    b = fold.known(2010, TARGET).row(RAW, TARGET)[1]
    assert run(fold)[1].mean == pytest.approx(highest**3 + b)
    assert run(fold, extrapolate=True)[1].mean == pytest.approx(1000 + b)


@pytest.mark.parametrize("function", ["power", "logarithmic"])
def test_logarithms_refuse_an_index_that_changes_sign(function):
    with pytest.raises(verif.VerifError, match="needs positive predictors, but 'a'"):
        verif.fit(verif.forecaster("cubic", function=function), fold_of(np.add).training, [TARGET])
