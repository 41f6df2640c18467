import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression

import verif
from forecasters.logistic import fit_logistic

TARGET = verif.Target(verif.Season.parse("SON"), 1)
INDICES = ["soi", "wwv"]


def case(name, categories=3, **settings):
    """The predictors, the categories (year, place), the new row, and the probabilities."""
    records = verif.synthetic_records(signal=0.4)
    records["rain"][:60, 0, 0] = np.nan
    fold = verif.synthetic_study([], records, categories=categories).fold(1990)
    table, known = fold.training.table(INDICES, TARGET), fold.known(1990, TARGET)
    method = verif.forecaster(name, predictors=INDICES, **settings)
    chances = verif.fit(method, fold.training, [TARGET]).predict(known, TARGET).values
    category = fold.training.climatology(TARGET.season).categorise(table.y)
    return table.x, category, known.row(INDICES, TARGET), chances


def test_reep_is_least_squares_on_each_category():
    x, categories, row, chances = case("reep")
    for category, ours in zip(categories.T, chances, strict=True):
        rows = category >= 0
        lines = [
            sm.OLS(1.0 * (category[rows] == k), sm.add_constant(x[rows])).fit() for k in range(3)
        ]
        expected = np.clip([line.predict([1, *row])[0] for line in lines], 0.01, 1)
        assert ours == pytest.approx(expected / expected.sum())


def test_logistic_with_two_categories_is_plain_logistic_regression():
    x, categories, row, chances = case("logistic", categories=2, penalty=0)
    for category, ours in zip(categories.T, chances, strict=True):
        expected = sm.Logit(category[category >= 0], sm.add_constant(x[category >= 0])).fit(disp=0)
        assert ours[1] == pytest.approx(expected.predict([1, *row])[0])


def test_the_edges_share_their_slopes():
    x, categories, row, chances = case("logistic", penalty=0)

    def stacked(x):
        return np.hstack([np.tile(np.eye(2), (len(x), 1)), x.repeat(2, axis=0)])

    expected = sm.Logit((categories[:, [1]] > [0, 1]).ravel(), stacked(x)).fit(disp=0)
    assert 1 - chances[1].cumsum()[:2] == pytest.approx(expected.predict(stacked(row[None])))


def test_the_penalty_is_scikit_learns_and_tames_separation():
    x = np.random.default_rng(0).normal(size=(30, 2))
    expected = LogisticRegression(C=1 / 2, tol=1e-10).fit(x, x[:, 0] > 0)
    intercepts, slopes = fit_logistic(x[None], 1.0 * (x[None, :, :1] > 0), penalty=2)
    assert intercepts[0] == pytest.approx(expected.intercept_, abs=1e-6)
    assert slopes == pytest.approx(expected.coef_, abs=1e-6)
