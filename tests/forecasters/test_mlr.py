import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.stats.stattools import durbin_watson

import verif

TARGET = verif.Target(verif.Season.parse("SON"), 1)
INDICES = ["soi", "wwv"]


@pytest.fixture(scope="module")
def fold():
    records = verif.synthetic_records()
    return verif.synthetic_study([], records | {"rain": records["rain"][:, 0, 0]}).fold(1990)


def fit(fold, **settings):
    return verif.fit(verif.forecaster("mlr", **settings), fold.training, [TARGET])


def forecast(fold, **settings):
    return fit(fold, **settings).predict(fold.known(1990, TARGET), TARGET)


def ols(fold, transform=np.asarray):
    table = fold.training.table(INDICES, TARGET)
    fitted = sm.OLS(transform(table.y[:, 0]), sm.add_constant(table.x)).fit()
    return fitted, fitted.get_prediction([1, *fold.known(1990, TARGET).row(INDICES, TARGET)])


def test_the_forecast_is_the_textbook_prediction_interval(fold):
    expected, new = ols(fold)
    prediction = forecast(fold, predictors=INDICES)
    assert prediction.values[0, 2] == expected.df_resid
    chances = prediction.probabilities(new.conf_int(obs=True, alpha=0.1))
    assert chances[0] == pytest.approx([0.05, 0.9, 0.05])


def test_the_tables_are_those_of_statsmodels(fold):
    expected, _ = ols(fold)
    told = {d.title: d.columns for d in fit(fold, predictors=INDICES).details()}
    good, table, terms = (
        told[t] for t in ("Goodness of fit", "Analysis of variance", "Coefficients")
    )
    assert good["R2"] + good["adjusted R2"] == pytest.approx(
        [expected.rsquared, expected.rsquared_adj]
    )
    assert good["Durbin-Watson"] == pytest.approx([durbin_watson(expected.resid)])
    assert table["sum of squares"] == pytest.approx(
        [expected.ess, expected.ssr, expected.centered_tss]
    )
    assert [table["F"][0], table["p"][0]] == pytest.approx([expected.fvalue, expected.f_pvalue])
    assert terms["term"] == ["intercept", *INDICES]
    assert terms["standard error"] == pytest.approx(expected.bse)
    assert terms["p"] == pytest.approx(expected.pvalues)
    assert terms["95% low"] == pytest.approx(expected.conf_int()[:, 0])
    assert terms["VIF"][1] == pytest.approx(variance_inflation_factor(expected.model.exog, 1))
    assert told["Fitted values"]["fitted"] == pytest.approx(expected.fittedvalues)
    normal, residual = told["Q-Q plot of the residuals"].values()
    assert normal == pytest.approx(sm.ProbPlot(expected.resid).theoretical_quantiles)
    assert residual == pytest.approx(np.sort(expected.resid_pearson))


@pytest.mark.parametrize(
    ("name", "there", "back"), [("log", np.log, np.exp), ("sqrt", np.sqrt, np.square)]
)
def test_a_transformed_forecast_is_turned_back(fold, name, there, back):
    _, new = ols(fold, there)
    prediction = forecast(fold, predictors=INDICES, transform=name)
    assert prediction.mean == pytest.approx(back(new.predicted_mean))
    assert prediction.values[:, [1, -2]] == pytest.approx(back(new.conf_int(obs=True)))


def test_normal_scores_without_predictors_are_climatology(fold):
    assert forecast(fold, predictors=[], transform="normal-scores").values == pytest.approx(1 / 3)


def test_derived_predictors_are_columns_like_any_other(fold):
    def columns(x, year):
        soi, wwv = x.T
        return np.column_stack([soi**0, soi, wwv, soi**2, soi * np.sin(wwv), wwv > -0.5, year])

    table, row = fold.training.table(INDICES, TARGET), fold.known(1990, TARGET).row(INDICES, TARGET)
    expected = (
        sm.OLS(table.y, columns(table.x, table.years)).fit().predict(columns(row[None], 1990))
    )
    derived = ["soi^2", "soi * sin(wwv)", "wwv > -0.5", "year"]
    prediction = forecast(fold, predictors=INDICES, derived=derived, screening="none")
    assert prediction.mean == pytest.approx(expected)


def test_screening_tells_what_it_chose(fold):
    fitted = fit(fold, predictors=INDICES, screening="forward", most=1)
    assert fitted.explain() == [verif.Choice(TARGET, ("soi",))]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"derived": ["sio^2"]}, "Cannot read 'sio'.*among: year, sst PC1"),
        ({"derived": ["log(soi)"]}, "no finite value"),
        ({"predictors": [{"series": "sst", "pcs": 40}], "screening": "none"}, "needs 42 training"),
        ({"threshold": 5.0}, "from 0 to 0.99"),
        ({"most": 0}, "at least 1"),
    ],
)
def test_bad_settings_are_explained(fold, settings, message):
    with pytest.raises(verif.VerifError, match=message):
        fit(fold, **settings)


def test_the_logarithm_of_anomalies_is_refused():
    records = verif.synthetic_records()
    fold = verif.synthetic_study([], records | {"rain": records["soi"]}).fold()
    with pytest.raises(verif.VerifError, match="needs positive values"):
        fit(fold, transform="log")


def test_what_a_fit_gains_on_noise_comes_from_the_edges_and_is_no_leak():
    """It beats thirds on draws that never existed, and loses to the categories' true chances."""
    records = verif.synthetic_records(signal=0, years=30)
    noise = np.random.default_rng(0).normal(size=(360, 2000))
    records["rain"] = records["soi"].expand_dims(station=2000, axis=1).copy(data=noise)
    fold = verif.synthetic_study([], records).fold(1990)
    edges = fold.training.climatology(TARGET.season).edges
    ours = fit(fold, predictors=[]).predict(fold.known(1990, TARGET), TARGET).probabilities(edges)
    true = stats.norm.cdf(edges, scale=np.sqrt(3))
    fitted, thirds = (((p - true) ** 2).mean() for p in (ours.cumsum(1)[:, :2], [1 / 3, 2 / 3]))
    assert 0 < fitted < thirds
