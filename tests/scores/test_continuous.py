"""Scores of values. Expected figures are exact, or from the package named beside them."""

import numpy as np
import pytest
import xarray as xr
from pytest import approx
from scipy import integrate, stats

import verif
from verif import Distribution, Ensemble, Quantiles
from verif.scores.correlation import uncentred_acc

MEMBERS = Ensemble(
    [
        [1.2, 2.5, 3.1, 0.4],
        [2.2, 2.9, 4.5, 3.3],
        [0.1, 0.9, 1.4, 2.0],
        [5.0, 3.8, 4.4, 6.1],
        [2.7, 1.1, 1.9, 3.6],
    ]
)
OBSERVED = [2.0, 5.1, -0.3, 4.1, 3.0]


def values(forecast, observed, scores, **options):
    result = verif.verify(forecast, observed, scores=scores, **options)
    return [result.scores[name].item() for name in scores.split(",")]


def test_crps_agrees_with_scores_and_scoringrules():
    found = values(MEMBERS, OBSERVED, "crps,fair_crps,threshold_crps", events=">3")
    assert found == approx([0.74125, 0.58, 0.36], abs=1e-10)


def test_crps_is_not_the_mean_absolute_error_of_the_members():
    assert values(Ensemble([1, 2, 6]), 3, "crps,fair_crps") == approx([8 / 9, 1 / 3])


def test_a_missing_member_is_left_out_of_its_case():
    found = values(Ensemble([2, 6, np.nan]), 3, "crps,fair_crps,rps", categories=[4])
    assert found == approx([1, 0, 1 / 4])


def test_one_member_has_no_fair_score_and_no_spread():
    forecast, observed = Ensemble([[1.0], [4.0], [2.0]]), [2.5, 3, 2]
    found = values(forecast, observed, "crps,fair_crps,spread_error")
    assert found == approx([5 / 6, np.nan, np.nan], nan_ok=True)
    assert verif.verify(forecast, observed).rank_histogram["count"].values == approx([1.5, 1.5])


@pytest.mark.parametrize(
    ("forecast", "observed", "expected"),
    [
        (
            MEMBERS,
            OBSERVED,
            [0.0511503549004, 0.6900996450997, 1.032, 0.3419003549003],
        ),  # R verification
        (
            Ensemble([[0, 0, 2], [1, 3, 4], [0, 1, 5], [2, 3, 6]]),
            [0, 3, 7, 1],
            [0.2680555555556, 1.2875, 1.4375, 0.15],
        ),
    ],
)
def test_hersbach_decomposition_with_and_without_ties(forecast, observed, expected):
    *parts, crps = values(
        forecast, observed, "crps_reliability,crps_potential,crps_uncertainty,crps_resolution,crps"
    )
    assert parts == approx(expected, abs=1e-10)
    assert parts[0] + parts[1] == approx(crps)


def test_spread_error_agrees_with_easy_verification():
    assert verif.spread_error(MEMBERS, OBSERVED).item() == approx(0.9990375358694, abs=1e-10)


def test_normalised_distance():
    found = verif.normalised_distance(Ensemble([5520, 5535, 5510, 5548, 5527]), 5561)
    assert found.item() == approx(-2.2799321683164, abs=1e-10)


def test_agreement_and_anomaly_correlations_agree_with_hydroerr_and_scipy():
    forecast, observed, climate = np.array(
        [[52, 61, 47, 70, 58, 44], [48, 66, 51, 79, 50, 40], [50, 55, 55, 60, 52, 50]]
    )
    a, b = forecast - climate, observed - climate
    assert verif.agreement(forecast, observed).item() == approx(0.9216265878405, abs=1e-10)
    assert verif.correlation(a, b).item() == approx(0.8030894681967, abs=1e-10)
    means = [np.mean(x) for x in (a, b, a * a, b * b, a * b)]
    assert uncentred_acc.formula(*means) == approx(0.8117966047353, abs=1e-10)


def test_the_mean_of_the_other_cases_has_a_correlation_of_minus_one():
    observed = np.array([3.0, 7, 4, 9, 2, 5])
    others = (observed.sum() - observed) / 5
    assert values(others, observed, "correlation,msss", reference="sample") == approx([-1, -0.44])


def test_correlation_keeps_its_digits_far_from_zero_and_is_nan_for_a_constant():
    a, b = np.random.default_rng(0).normal(size=(2, 200))
    assert verif.correlation(a + b + 1e9, b + 1e9).item() == approx(stats.pearsonr(a + b, b)[0])
    assert np.isnan(verif.correlation(np.full(200, 0.1), b).item())


@pytest.mark.parametrize(
    ("family", "shapes"),
    [("norm", {}), ("t", {"df": 4.5}), ("gamma", {"a": 2.0}), ("logistic", {})],
)
def test_distributions_agree_with_the_integral_that_defines_the_crps(family, shapes):
    frozen = getattr(stats, family)(loc=1.0, scale=2.0, **shapes)
    expected = [
        integrate.quad(lambda x: frozen.cdf(x) ** 2, -np.inf, y)[0]
        + integrate.quad(lambda x: frozen.sf(x) ** 2, y, np.inf)[0]
        for y in (-1.0, 3.5)
    ]
    forecast = Distribution(family, loc=[1.0, 1.0], scale=2.0, **shapes)
    found = values(forecast, [-1.0, 3.5], "crps,bias,spread,brier", events=">2")
    brier = (frozen.sf(2) ** 2 + frozen.cdf(2) ** 2) / 2
    assert found == approx([np.mean(expected), frozen.mean() - 1.25, frozen.std(), brier], rel=1e-5)


def test_a_distribution_without_spread_is_a_point_forecast():
    assert values(
        Distribution(loc=[1.0, 2.0], scale=0.0), [3.0, 2.0], "crps,brier", events=">2"
    ) == [1, 0.5]


def test_pit_histogram_counts_tenths():
    observed = stats.norm.ppf([0.05, 0.15, 0.151, 0.999])
    counts = verif.verify(Distribution(loc=np.zeros(4)), observed, scores="crps").pit["count"]
    assert counts.values == approx([1, 2, 0, 0, 0, 0, 0, 0, 0, 1])


def test_weighted_members_are_repeated_members():
    weighted = Ensemble([[1.0, 4.0, 6.0], [0.0, np.nan, 2.0]], weights=[[2, 1, 1], [1, 5, 3]])
    repeated = Ensemble([[1.0, 1.0, 4.0, 6.0], [0.0, 2.0, 2.0, 2.0]])
    scores = "crps,bias,brier,threshold_crps"
    expected = values(repeated, [3.0, 1.0], scores, events=">1.5")
    assert values(weighted, [3.0, 1.0], scores, events=">1.5") == approx(expected)


@pytest.mark.parametrize("size", [1, 2, 7, 64, 300])
def test_the_crps_of_weighted_members_is_their_mean_distance_less_half_their_spread(size):
    rng = np.random.default_rng(size)
    members, observed = rng.normal(size=(40, size)).round(1), rng.normal(size=40).round(1)
    weights = rng.random((40, size)) + 0.01
    weights[::3, 1::2] = 0
    gaps = (rng.random((40, size)) < 0.2) & (np.arange(size) > 0)
    share = weights * ~gaps / (weights * ~gaps).sum(1, keepdims=True)
    apart = np.abs(members[:, :, None] - members[:, None])
    distance = (share * np.abs(members - observed[:, None])).sum(1)
    expected = distance - np.einsum("ci,cj,cij->c", share, share, apart) / 2
    forecast = Ensemble(np.where(gaps, np.nan, members), weights=weights)
    assert verif.crps(forecast, observed).item() == approx(expected.mean(), rel=1e-10)


def test_wis_is_the_weighted_sum_of_interval_scores():
    quantiles, levels = np.array([1.0, 2.0, 4.0, 5.0, 9.0]), [0.05, 0.25, 0.5, 0.75, 0.95]
    observed = np.array([0.0, 4.5, 7.0])

    def interval(low, high, alpha):
        outside = (low - observed).clip(0) + (observed - high).clip(0)
        return alpha / 2 * (high - low + 2 / alpha * outside)

    wis = np.mean(np.abs(observed - 4) / 2 + interval(1, 9, 0.1) + interval(2, 5, 0.5)) / 2.5
    forecast = Quantiles(np.tile(quantiles, (3, 1)), levels=levels)
    found = values(forecast, observed, "wis,pinball,coverage_50,coverage_90,mae")
    assert found == approx([wis, wis / 2, 1 / 3, 2 / 3, 2.5])
    assert verif.verify(forecast, observed).coverage["frequency"].values == approx(
        [1 / 3, 1 / 3, 1 / 3, 2 / 3, 1]
    )


def test_crossing_quantiles_are_refused():
    with pytest.raises(verif.VerifError, match="cross"):
        verif.wis(Quantiles([3.0, 1.0], levels=[0.25, 0.75]), 2.0)


def test_skill_is_split_by_spread():
    rng = np.random.default_rng(0)
    observed, scale = rng.normal(size=600), np.repeat([0.1, 0.5, 1.0], 200)
    forecast = Distribution(loc=observed + scale * rng.normal(size=600), scale=scale)
    each = verif.crps(forecast, observed, by="dim_0").values
    climate = verif.crps(Ensemble(np.tile(observed, (600, 1))), observed, by="dim_0").values
    expected = [
        1 - each[part].sum() / climate[part].sum() for part in (slice(200), slice(400, 600))
    ]
    assert values(forecast, observed, "small_spread_crpss,large_spread_crpss") == approx(expected)
    classes = verif.verify(forecast, observed, scores="crps").spread_skill.dropna("spread_class")
    assert classes["spread"].values == approx([0.1, 0.5, 1.0])
    assert classes["rmse"].values == approx([0.1, 0.5, 1.0], rel=0.15)


def test_the_next_forecast_is_the_following_start_for_the_same_time():
    starts = np.arange("2001-01-01", "2001-01-04", dtype="M8[D]").astype("M8[ns]")
    lead = xr.Variable("lead", [1, 2], {"units": "days"})
    # At lead 2 the members span 0 to 10; the next start's first member is 5, and then 20.
    members = [[[1, 2], [0, 10]], [[5, 6], [0, 10]], [[20, 21], [0, 10]]]
    time = starts[:, None] + np.array([1, 2], "m8[D]")
    coords = {"start": starts, "lead": lead, "time": (("start", "lead"), time)}
    forecast = xr.DataArray(np.array(members, float), coords, ("start", "lead", "member"))
    found = verif.next_outlier_excess(forecast, forecast.isel(member=0) * 0 + 4)
    assert found.values == approx([np.nan, 1 / 2 - 2 / 3], nan_ok=True)


@pytest.mark.parametrize("df", [1.5, 5, 40])
def test_many_students_t_agree_with_the_integral_near_the_centre_and_far_out(df):
    observed = np.linspace(-30, 30, 5001)
    found = verif.crps(
        verif.Distribution("t", df=df, loc=0 * observed, scale=2), observed, by="dim_0"
    )
    t = stats.t(df, scale=2)
    for at in range(0, observed.size, 417):
        below = integrate.quad(lambda x: t.cdf(x) ** 2, -np.inf, observed[at])[0]
        above = integrate.quad(lambda x: t.sf(x) ** 2, observed[at], np.inf)[0]
        assert found[at].item() == approx(below + above, rel=1e-7)


@pytest.mark.parametrize(
    ("family", "shapes"),
    [
        *((family, {}) for family in ("logistic", "laplace", "uniform", "expon", "gumbel_r")),
        *(("gamma", {"a": a}) for a in (0.4, 30.0)),
        ("beta", {"a": 2.0, "b": 0.7}),
        ("lognorm", {"s": 0.8}),
        *((family, {"c": 3.0}) for family in ("fisk", "loglaplace")),
        *(("truncnorm", {"a": a, "b": b}) for a, b in [(-1.0, 0.5), (0.2, np.inf), (9.0, np.inf)]),
        *((family, {"c": c}) for family in ("genextreme", "genpareto") for c in (-0.3, 0.0, 0.3)),
        ("weibull_min", {"c": 2.0}),
    ],
)
def test_each_family_agrees_with_its_quantile_scores_inside_and_outside_its_range(family, shapes):
    observed, standard = np.array([-6.0, 0.0, 0.3, 1.7, 60.0]), getattr(stats, family)(**shapes)
    # Levels that crowd towards 0 and 1, where the quantiles run away.
    logits, step = np.linspace(-30, 30, 40_001, retstep=True)
    level = stats.logistic.cdf(logits)
    miss = observed[:, None] - standard.ppf(level)
    expected = 2 * step * (miss * (level - (miss < 0)) * level * (1 - level)).sum(-1)
    forecast = Distribution(family, loc=np.ones(5), scale=2.0, **shapes)
    found = verif.crps(forecast, 1 + 2 * observed, by="dim_0")
    assert found.values == approx(2 * expected, rel=1e-5)


def test_a_shape_that_a_family_cannot_have_gives_no_score():
    found = verif.crps(Distribution("lognorm", s=[1.0, -1.0]), [1.0, 1.0], by="dim_0")
    assert found.notnull().values.tolist() == [True, False]
