"""The combination's weights, and the forecasts that they make."""

from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

import verif
from forecasters.combination import Combination, optimal_weights

SPRING = verif.Target(verif.Season.parse("SON"), lead=1)


def test_two_forecasts_r36():
    forecasts = np.array([[0.8, 0.6, 0.3, 0.1, 0.7, 0.4], [0.5, 0.7, 0.6, 0.4, 0.4, 0.2]])
    errors = forecasts - [1, 1, 0, 1, 1, 0]
    assert optimal_weights(errors @ errors.T)[0] == pytest.approx(0.6341463414634, abs=1e-10)


@given(st.integers(0, 1000), st.integers(1, 5))
def test_a_general_solver_finds_no_better_weights(seed, members):
    random = np.random.default_rng(seed)
    errors = random.random((members, 12)) - random.integers(2, size=12)
    errors = np.vstack([errors, errors[0]])
    products = errors @ errors.T
    weights = optimal_weights(products)
    best = minimize(
        lambda w: w @ products @ w,
        np.full(members + 1, 1 / (members + 1)),
        bounds=[(0, 1)] * (members + 1),
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
    )
    assert weights.min() >= 0
    assert weights.sum() == pytest.approx(1)
    assert weights @ products @ weights <= best.fun + 1e-6


def test_a_perfect_forecast_takes_all_the_weight():
    assert optimal_weights(np.diag([2.0, 0.0])).tolist() == [0, 1]


@dataclass(frozen=True)
class Constant:
    chances: tuple[float, ...]
    last_year: int = 9999

    def fit(self, training, targets):
        return self

    def predict(self, known, target):
        if known.year(target) > self.last_year:
            raise verif.Missing("Its record has ended.")
        return verif.Prediction.categories(np.tile(self.chances, (len(known.places), 1)))


@dataclass(frozen=True)
class Memory:
    """Perfect on the years that it was fitted to, and wild on any other."""

    def fit(self, training, targets):
        return self

    def predict(self, known, target):
        climate = known.climatology(target.season)
        nearest = np.abs(climate.years - known.year(target)).argmin()
        return verif.Prediction.ensemble(climate.values[nearest, :, None])


def combined(*members, records=None, **settings):
    fold = verif.synthetic_study(["climatology"], records, seasons="SON").fold(2000)
    fit = Combination(members, **settings).fit(fold.training, [SPRING])
    return fit.weights[SPRING], fit.predict(fold.known(2000, SPRING), SPRING)


def test_opposite_biases_cancel():
    weights, prediction = combined(Constant((2 / 3, 1 / 3, 0)), Constant((0, 1 / 3, 2 / 3)))
    np.testing.assert_allclose(weights, 0.5, atol=0.06)
    np.testing.assert_allclose(prediction.values[:, 0], 2 / 3 * weights[:, 0])


def test_weights_come_from_years_that_the_members_have_not_seen():
    weights, _ = combined("climatology", Memory(), records=verif.synthetic_records(signal=0))
    assert weights[0, 0] > 0.85


def test_local_weights_follow_the_signal():
    records = verif.synthetic_records(signal=3)
    records["rain"][:, 0] = verif.synthetic_records(signal=0)["rain"][:, 0]
    weights, _ = combined("climatology", "soi", records=records, local=True)
    assert weights[:4, 1].mean() < 0.4 < 0.7 < weights[4:, 1].mean()


def test_a_member_that_lacks_data_stops_the_forecast_only_if_it_has_weight():
    weights, prediction = combined(Constant((0.6, 0.2, 0.2)), Constant((1, 0, 0), last_year=1999))
    assert weights[0].tolist() == [1, 0]
    np.testing.assert_allclose(prediction.values[0], [0.6, 0.2, 0.2])
    with pytest.raises(verif.Missing, match="has ended"):
        combined(Constant((0.4, 0.3, 0.3), last_year=1999), Constant((1, 0, 0)))


@dataclass(frozen=True)
class Usual:
    def fit(self, training, targets):
        return self

    def predict(self, known, target):
        return verif.Prediction.point(known.climatology(target.season).mean)


def test_a_point_that_knows_nothing_is_not_certain_of_the_middle_category():
    _, prediction = combined(Usual())
    np.testing.assert_allclose(prediction.values, 1 / 3, atol=0.05)
