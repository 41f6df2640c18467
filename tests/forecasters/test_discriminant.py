"""What the discriminant, and each method that descends from the Bureau's outlooks, must do."""

import numpy as np
import pytest

import verif
from forecasters.discriminant import Discriminant

METHODS = {
    "soi": ("soi", {}),
    "soi regression": ("soi", {"model": "regression", "use": "both"}),
    "soi on PCs": ("soi", {"predictand_pcs": 3}),
    "soi-phase": ("soi-phase", {}),
    "discriminant": ("discriminant", {"predictors": [{"series": "sst", "pcs": 2}]}),
    "sst-discriminant": ("sst-discriminant", {}),
    "combination": ("combination", {}),
}


def hindcast(signal, **options):
    methods = {key: verif.forecaster(name, **given) for key, (name, given) in METHODS.items()}
    records = verif.synthetic_records(signal, years=50, seed=1)
    folds = verif.Validation("k-fold", folds=5)
    study = verif.synthetic_study(methods, records, validation=folds, scores=["rpss"], **options)
    return study.run(workers=1)


def rpss(hindcast, name):
    return hindcast.by_lead.scores["rpss"].sel(forecaster=name).item()


@pytest.fixture(scope="module", params=["terciles", "quintiles"])
def planted(request):
    return hindcast(signal=2, categories=request.param, leads=0)


@pytest.fixture(scope="module")
def noise():
    return hindcast(signal=0, seasons=["MAM", "JJA", "SON", "DJF"])


@pytest.mark.parametrize("name", sorted({name for name, _ in METHODS.values()}))
def test_it_passes_the_check(name):
    verif.check_forecaster(name)


@pytest.mark.parametrize("name", METHODS)
def test_it_recovers_a_planted_signal(planted, name):
    assert rpss(planted, name) > 0.15
    errors = planted.mean(name) - planted.observed
    assert (errors**2).mean() < 0.9 * planted.observed.var("year").mean()


@pytest.mark.parametrize("name", METHODS)
def test_it_has_no_skill_on_noise(noise, name):
    assert rpss(noise, name) < 0.005


@pytest.mark.parametrize("name", METHODS)
def test_it_tells_what_it_fitted(planted, name):
    details = planted.findings[name].details
    assert details
    for detail in details:
        assert len({len(column) for column in detail.columns.values()}) == 1


def test_a_dry_place_gets_no_forecast_and_costs_the_others_nothing():
    records = verif.synthetic_records()
    dry = records | {"rain": records["rain"].where(records["rain"]["lon"] > 120, 0)}
    methods = {"lda": Discriminant(("soi", "wwv"))}
    whole, rest = (
        verif.synthetic_study(methods, each, seasons="SON").run(workers=1).probabilities("lda")
        for each in (records, dry)
    )
    assert rest.isel(lon=0).isnull().all()
    np.testing.assert_allclose(rest.isel(lon=slice(1, None)), whole.isel(lon=slice(1, None)))


def test_too_many_predictors_are_refused():
    every_point = {"series": "sst", "points": True, "lags": [0, 1, 2, 3]}
    study = verif.synthetic_study({"lda": Discriminant((every_point,))})
    assert "up to 200 predictors, not 240" in study.run(workers=1).failures["lda"]


def test_a_field_gives_two_pcs_unless_it_says_how_many():
    training = verif.synthetic_study([]).fold().training
    target = training.targets[0]
    fit = Discriminant(("sst", "soi", {"series": "slp", "pcs": 3})).fit(training, [target])
    assert fit.tables[target].names == (
        "sst PC1",
        "sst PC2",
        "soi",
        "slp PC1",
        "slp PC2",
        "slp PC3",
    )
