"""What the diagrams of an event draw, against small cases worked by hand."""

import numpy as np
import pytest

import verif
from verif import plots


def line(ax, label):
    (found,) = [each for each in ax.lines if each.get_label() == label]
    return found.get_xydata()


def verified(probabilities, outcomes, **options):
    return verif.verify({"f": verif.Probability(probabilities)}, outcomes, **options)


@pytest.fixture(scope="module")
def one_in_five():
    """The event follows one of eight forecasts of 0.1, and one of two of 0.7."""
    return verified([0.1] * 8 + [0.7] * 2, [1, 0, 0, 0, 0, 0, 0, 0, 1, 0], bins=10)


def test_the_attributes_lines_follow_the_base_rate(one_in_five):
    ax = plots.reliability(one_in_five)
    assert line(ax, "no skill") == pytest.approx(np.array([[0, 0.1], [1, 0.6]]))
    assert line(ax, "base rate")[:, 1] == pytest.approx([0.2, 0.2])


def test_empty_bins_have_no_marker(one_in_five):
    drawn = line(plots.reliability(one_in_five.reliability), "f")
    assert drawn == pytest.approx(np.array([[0.1, 1 / 8], [0.7, 1 / 2]]))


def test_sharpness_is_in_proportion_to_the_forecasts(one_in_five):
    ax = plots.reliability(one_in_five)
    bars = ax.patches[0].get_data()
    heights = (bars.values - bars.baseline)[::2]
    assert heights / heights.max() == pytest.approx([0, 1, 0, 0, 0, 0, 0, 0.25, 0, 0, 0])
    assert "80%" in ax.texts[0].get_text()


def test_consistency_bars_surround_the_diagonal(one_in_five):
    bars = plots.reliability(one_in_five).collections[-1].get_segments()
    assert [bar[0, 0] for bar in bars] == pytest.approx([0.1, 0.7])
    assert all(low <= x <= high for (x, low), (_, high) in bars)


def test_the_roc_of_tied_probabilities():
    ax = plots.roc(verified([0.2, 0.6, 0.6, 0.9], [0, 0, 1, 1]))
    assert line(ax, "f (0.88)").tolist() == [[0, 0], [0, 0.5], [0.5, 1], [1, 1]]


def test_a_long_roc_is_thinned_without_changing_its_area():
    rng = np.random.default_rng(0)
    probabilities = rng.random(5000)
    drawn = plots.roc(verified(probabilities, rng.random(5000) < probabilities)).lines[1]
    x, y = drawn.get_data()
    assert x.size < 500
    assert (x[0], y[0], x[-1], y[-1]) == (0, 0, 1, 1)
    assert np.trapezoid(y, x) == pytest.approx(5 / 6, abs=0.015)


def test_value_is_drawn_at_face_value():
    """Three hits, a false alarm, two misses and four correct rejections."""
    result = verified([1.0] * 4 + [0.0] * 6, [1, 1, 1, 0, 1, 1, 0, 0, 0, 0], cost_loss=[0.25, 0.5])
    assert line(plots.value(result), "f") == pytest.approx(np.array([[0.25, -0.4], [0.5, 0.4]]))


def test_the_isotonic_curve_pools_what_is_out_of_order():
    drawn = line(plots.corp(verified([0.1, 0.4, 0.6, 0.9], [0, 1, 0, 1])), "f")
    assert drawn[:, 1] == pytest.approx([0, 0.5, 0.5, 1])


def test_a_yes_or_no_forecast_is_one_point_without_an_area():
    """Its values rank the cases perfectly, but it misses one of the two events."""
    forecast = {"f": [-2.0, -1.5, -1.0, 3.0]}
    ax = plots.roc(verif.verify(forecast, [-1.0, -2.0, 2.0, 4.0], events=">0"))
    assert line(ax, "f (yes or no)").tolist() == [[0, 0.5]]
