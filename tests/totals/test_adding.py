"""Sums against xarray's own, whether a group's cases follow one another or recur."""

import warnings

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.metrics import roc_auc_score

import verif
from verif.totals import sweep

DIMS = ("time", "lead", "station")


@given(
    st.permutations([3, 19, 70]) | st.permutations([2, 2, 1100]),
    st.lists(st.sampled_from(DIMS), unique=True, max_size=2),
    st.booleans(),
    st.sampled_from([0, 0.05]),
    st.sampled_from([700, 2**16]),
)
def test_sums_equal_xarrays_for_any_grouping(shape, by, weighted, gaps, window):
    rng = np.random.default_rng(0)
    f, o, w = (xr.DataArray(rng.random(shape, "f4"), dims=DIMS) for _ in range(3))
    f, o = f.where(rng.random(shape) >= gaps, np.inf), o.where(rng.random(shape) >= gaps)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sweep, "WINDOW_CASES", window)
        options = {"by": by, "weights": w if weighted else "none"}
        found = [score(f, o, **options) for score in (verif.bias, verif.mae, verif.correlation)]
        found.append(verif.threat_score(f, o, event=">0.5", **options))
    there, over = np.isfinite(f + o), [dim for dim in DIMS if dim not in by]
    f, o, w = (a.astype(float).where(there, 0) for a in (f, o, w if weighted else 1 + 0 * w))

    def mean(values):
        return (values * w).sum(over) / w.sum(over)

    df, do = f - mean(f), o - mean(o)
    expected = [
        mean(f - o),
        mean(abs(f - o)),
        (mean(df * do) / np.sqrt(mean(df**2) * mean(do**2))).where(there.sum(over) > 1),
        mean((f > 0.5) & (o > 0.5)) / mean((f > 0.5) | (o > 0.5)),
    ]
    # A variance from sums of squares is off by some 1e-16, which shows if the cases nearly tie.
    least = np.minimum(mean(df**2), mean(do**2)).transpose(*by)
    rounding = (1e-15 / least.where(least > 0)).fillna(0).values
    for one, other in zip(found, expected, strict=True):
        error = np.maximum(1e-7, rounding * (one.name == "correlation"))
        other = other.transpose(*by).values
        assert np.isclose(one.values, other, rtol=0, atol=error, equal_nan=True).all()


@pytest.mark.parametrize("window", [1000, 2**16])
def test_groups_with_many_distinct_probabilities_keep_them_all(monkeypatch, window):
    monkeypatch.setattr(sweep, "WINDOW_CASES", window)
    rng = np.random.default_rng(0)
    p = xr.DataArray(rng.random((9000, 5)).round(4), dims=("time", "lead"))
    happened = rng.random(p.shape) < p
    expected = [roc_auc_score(happened[:, lead], p[:, lead]) for lead in range(5)]
    assert verif.roc_area(verif.Probability(p), happened).values == approx(expected, abs=1e-12)


def test_a_correlation_keeps_its_digits_when_the_first_observations_are_missing():
    forecast, observed = 1e5 + np.tile([[0, 1, 2], [0, 2, 1]], 2000) / 128
    observed[:4500] = np.nan
    assert verif.correlation(forecast, observed).item() == approx(0.5)


def test_an_infinite_observation_is_left_out_without_a_warning():
    with warnings.catch_warnings(action="error"):
        result = verif.verify([1.0, 1.0, 1.0], [0.0, 3.0, np.inf])
    assert result.scores["mae"].item() == 1.5
