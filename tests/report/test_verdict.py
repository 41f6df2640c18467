"""The verdict on forecasts whose virtues and faults are known."""

import numpy as np
import pytest
import xarray as xr
from scipy.special import ndtr

import verif
from verif.report.survey import Survey
from verif.report.verdict import verdict


def judged(forecast, observed, **options):
    (survey,) = Survey.each(verif.verify(forecast, observed, **options))
    found = verdict(survey)
    return {"Headline": found.headline, **dict(found.statements)}


@pytest.fixture
def made(world):
    return world(times=960)


def test_a_perfect_forecast(made):
    said = judged(made.observed.expand_dims(member=3), made.observed)
    assert said["Headline"] == "The forecast beats climatology."
    assert "CRPSS 1.0" in said["Skill"]
    assert "no significant bias" in said["Bias"]
    assert "from 0.01 to 0.99" in said["Value"]
    assert "100%" in said["Value"]


def test_a_useless_forecast(made):
    said = judged(made.ensemble(known=0, members=200), made.observed)
    assert said["Headline"] == "The forecast shows no significant skill against climatology."
    assert said["Value"].startswith("No cost/loss ratio is shown to gain")


def test_a_harmful_forecast(made):
    said = judged(-made.ensemble(), made.observed)
    assert said["Headline"] == "The forecast does worse than climatology."


def test_a_sound_forecast_is_blamed_for_nothing(made):
    said = judged(made.ensemble(), made.observed)
    assert "biased" not in said["Bias"]
    assert "is overconfident" not in said["Confidence"]
    assert not {"Trend", "Weakness", "Best", "Evidence"} & said.keys()


@pytest.mark.parametrize(("bias", "words"), [(1.5, "high (by 1.5 K"), (-1.5, "low (by 1.5 K")])
def test_a_biased_forecast_is_not_also_called_overconfident(made, bias, words):
    said = judged(made.ensemble(bias=bias), made.observed)
    assert f"is biased {words}" in said["Bias"]
    assert "only through bias" in said["Confidence"]


@pytest.mark.parametrize(("spread", "words"), [(0.4, "overconfident"), (2, "underconfident")])
def test_a_wrong_spread(made, spread, words):
    said = judged(made.ensemble(spread=spread), made.observed)
    assert said["Confidence"].startswith(f"The forecast is {words}")
    assert "biased" not in said["Bias"]


def test_overconfident_and_biased_probabilities(made):
    outcomes = (made.observed > 0).astype(float).drop_attrs()
    said = judged(verif.Probability(ndtr(4 * made.signal + 2)), outcomes)
    assert "is overconfident" in said["Confidence"]
    assert "probabilities that are too high" in said["Bias"]


def test_biases_that_cancel_between_leads(made):
    forecast = made.by_lead([1, 1]) + xr.DataArray([1, -1], dims="lead")
    assert "is biased at some leads (2 of 2" in judged(forecast, made.observed)["Bias"]


def test_skill_ends_where_the_signal_does(made):
    said = judged(made.by_lead([1, 0.8, 0, 0]), made.observed)
    assert said["Headline"] == "The forecast beats climatology up to a lead of 2 months."


def test_harmful_leads_are_named(made):
    forecast = made.by_lead([1, 1, 1]) * xr.DataArray([1, -1, -1], dims="lead")
    said = judged(forecast, made.observed)
    assert "worse than climatology at leads from 2 to 3 months" in said["Skill"]


def test_the_best_is_named_whatever_the_order(made):
    said = judged({"poor": made.ensemble(known=0.4), "good": made.ensemble()}, made.observed)
    assert said["Best"].startswith("“good” has the best CRPS, ahead of “poor” by 0.")
    assert "That difference is significant" in said["Best"]


def test_equal_rivals_are_not_told_apart(made):
    said = judged({"a": made.ensemble(), "b": made.ensemble()}, made.observed)
    assert "That difference is not significant" in said["Best"]


def test_a_rival_as_the_reference(made):
    rivals = {"old": made.ensemble(known=0.4), "new": made.ensemble()}
    assert judged(rivals, made.observed, reference="old")["Headline"] == "“new” beats “old”."


def test_a_short_record_earns_no_claim(world):
    made = world(times=365, freq="D")
    seasons = 5 * np.sin(made.observed.time.dt.dayofyear / 58)
    said = judged(made.ensemble(known=0) + seasons, made.observed + seasons)
    assert said["Headline"] == "The record is too short to say whether there is skill."
    assert "no proof of skill" in said["Skill"]


def test_too_few_times_are_admitted(world):
    made = world(times=7, freq="YS")
    said = judged(made.ensemble(), made.observed)
    assert said["Headline"].startswith("There are too few independent times")
    assert "too few independent times" in said["Evidence"]


def test_knowing_the_climate_of_each_place_is_no_skill(world):
    """With eight years it gains RPSS from the estimated edges, and a pooled ROC area near 1."""
    made = world(times=96, station=list("abcdefghijkl"))
    climates = xr.DataArray(np.linspace(-8, 8, 12), dims="station")
    forecast = made.ensemble(known=0, members=100) + climates
    said = judged(forecast, made.observed + climates, events=">0")
    assert "beats" not in said["Headline"]
    assert said["Value"].startswith("No cost/loss ratio")


def test_skill_that_is_only_a_trend(world):
    made = world(times=480)
    trend = xr.DataArray(np.linspace(-3, 3, 480), dims="time")
    said = judged(made.ensemble(known=0, members=100) + trend, made.observed + trend)
    assert "trend alone beats climatology" in said["Trend"]
    assert "does not significantly beat that trend" in said["Trend"]


def test_one_harmful_forecaster_does_not_condemn_the_rest(made):
    """The small ensemble has the better CRPS, and only it is significantly worse than climate."""
    rivals = {"few": made.ensemble(known=0, members=4), "flat": made.signal * 0.001}
    said = judged(rivals, made.observed)
    assert said["Headline"] == "No forecaster shows significant skill against climatology."
    assert "With more members it would not be significantly worse" in said["Skill"]


def test_a_harmful_forecast_has_no_best_season(made):
    assert "When and where" not in judged(-made.signal, made.observed)


def test_skill_that_begins_late(made):
    said = judged(made.by_lead([0, 1, 1, 0]), made.observed)
    assert said["Headline"] == "The forecast beats climatology at leads from 2 to 3 months."


def test_spreads_that_cancel_between_leads(made):
    leads = xr.DataArray([1, 2], dims="lead", name="lead")
    forecast = xr.concat([made.ensemble(spread=0.3), made.ensemble(spread=1.4)], leads)
    assert "is overconfident at some leads" in judged(forecast, made.observed)["Confidence"]


def test_biases_that_cancel_between_places(world):
    made = world(times=240, station=list("abcd"))
    forecast = made.signal + xr.DataArray([2, -2, 0, 0], dims="station")
    assert "is biased at some places (2 of 4" in judged(forecast, made.observed)["Bias"]


def test_value_does_not_depend_on_beating_a_rival(made):
    rivals = {"old": made.ensemble(), "new": made.ensemble(known=0.4)}
    said = judged(rivals, made.observed, reference="old")
    assert said["Headline"] == "“new” does worse than “old”."
    assert said["Value"].startswith("Users who took “old” at face value did better")


def test_forecasting_only_the_easy_cases_does_not_win(made):
    easy = abs(made.observed) < 0.5
    rivals = {"shy": (made.observed + 0.2).where(easy), "bold": made.observed + 3 * ~easy + 0.1}
    said = judged(rivals, made.observed, cases="own")
    assert said["Best"].startswith("“bold” has the best MSSS on the cases that all have")


def test_rivals_with_different_leads(made):
    first, every = xr.DataArray([True, False], dims="lead"), made.by_lead([1, 1])
    said = judged({"a": every.where(first), "b": made.by_lead([0.5, 0.5])}, made.observed)
    assert "over the leads that all have" in said["Best"]
    said = judged({"a": every.where(first), "b": every.where(~first)}, made.observed)
    assert "beats climatology" in said["Headline"]
    assert "Best" not in said


def test_tied_rivals_share_first_place(made):
    said = judged(dict.fromkeys("abc", made.signal) | {"d": -made.signal}, made.observed)
    assert said["Best"] == "“a”, “b” and “c” share the best MSSS."


def test_an_event_that_never_happens_shows_no_overconfidence(made):
    said = judged(verif.Probability(ndtr(made.signal - 2)), xr.zeros_like(made.observed))
    assert "Confidence" not in said


def test_a_single_case():
    assert judged([1.0], [2.0])["Evidence"] == "There is only one case."


def test_a_rival_that_wins_at_one_lead_is_named(made):
    rivals = {"steady": made.by_lead([0.8, 0.8]), "quick": made.by_lead([1, 0])}
    said = judged(rivals, made.observed)["Best"]
    assert said.startswith("“steady” has the best")
    assert "1 month, “quick” scores better" in said
