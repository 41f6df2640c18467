from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import verif
from verif import Prediction, registry
from verif.hindcast.check import trials

PLUGINS = Path(__file__).parents[2] / "plugins"


class Plain:
    def fit(self, training, targets):
        return self

    def predict(self, known, target):
        return Prediction.ensemble(known.climatology(target.season).values.T)


@dataclass
class Remembers(Plain):
    """Keeps its first fit for ever, which no second run in one process can tell."""

    def fit(self, training, targets):
        if not hasattr(Remembers, "first"):
            Remembers.first = float(np.nanmean(training.series().values))
        return self

    def predict(self, known, target):
        return Prediction.distribution("norm", known.climatology(target.season).mean, self.first)


@dataclass
class Peeks(Plain):
    """Reaches past the end of its view of the record."""

    def predict(self, known, target):
        record = known._records["predictand"]
        months = target.season.months(known.year(target)) - record.first
        return Prediction.ensemble(record.values.base.take(months, 0, mode="clip").sum(0)[:, None])


@dataclass
class Unseeded(Plain):
    def predict(self, known, target):
        return Prediction.categories(
            np.random.default_rng().dirichlet([9] * known.categories, len(known.places))
        )


@dataclass
class Brittle(Plain):
    def fit(self, training, targets):
        np.asarray_chkfinite(training.table(None, targets[0]).y)
        return self


@pytest.mark.parametrize(
    ("method", "failed"),
    [
        (Remembers(), {"state"}),
        (Peeks(), {"leaks", "past only", "noise"}),
        (Unseeded(), {"determinism", "state", "leaks", "past only"}),
        (Brittle(), {"gaps"}),
    ],
)
def test_each_fault_fails_its_own_trials(method, failed):
    assert {name for name, fault in trials(method) if fault} == failed


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(registry.offers("forecasters").items))
def test_every_registered_forecaster_passes(name):
    verif.check_forecaster(name)


def test_a_broken_contract_ends_the_check():
    @dataclass
    class Forgetful:
        def fit(self, training, targets):
            pass

    with pytest.raises(verif.VerifError, match=r"contract: With a grid: fit must return"):
        verif.check_forecaster(Forgetful())


@pytest.fixture
def plugin():
    loaded = []

    def path(name):
        loaded.append(PLUGINS / f"verif-{name}" / f"verif_{name}.py")
        return loaded[-1]

    yield path
    for one in loaded:
        registry.unregister(str(one))


@pytest.mark.parametrize(
    ("package", "arguments"),
    [
        ("tutorial", ["recent"]),
        pytest.param("sklearn", ["sklearn"], marks=pytest.mark.slow),
        ("sklearn", ["sklearn", "--set", "estimator = 'GaussianNB'"]),
    ],
)
def test_the_plugins_pass(cli, plugin, package, arguments):
    run = cli("check", *arguments, "--plugin", plugin(package))
    assert (run.status, run.out.count("passed")) == (0, 7)


def test_sklearn_is_the_estimator_itself_and_refuses_other_names(plugin):
    from sklearn.linear_model import Ridge
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    registry.load_file(plugin("sklearn"))
    method = verif.forecaster(
        "sklearn", estimator="sklearn.linear_model.Ridge", parameters={"alpha": 9}
    )
    study = verif.synthetic_study({"ridge": method})
    fold, target = study.fold(1990), study.targets[0]
    table, known = fold.training.table(None, target), fold.known(1990, target)
    theirs = make_pipeline(StandardScaler(), Ridge(9)).fit(table.x, table.y)
    ours = verif.fit(method, fold.training, [target]).predict(known, target)
    np.testing.assert_allclose(ours.mean, theirs.predict([known.row(None, target)])[0])
    with pytest.raises(verif.VerifError, match="Did you mean 'Ridge'"):
        verif.forecaster("sklearn", estimator="Rigde")
