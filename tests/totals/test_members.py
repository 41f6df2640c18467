"""The kernel against the plain formulas, for any dtype, layout, chunking and gaps."""

import tracemalloc

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import verif
from verif.totals import sweep


@st.composite
def archives(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    sizes = {
        "time": draw(st.integers(1, 9)),
        "member": draw(st.sampled_from([1, 2, 3, 7, 24, 51, 130])),
        "station": draw(st.sampled_from([1, 3, 17, 40])),
    }
    dims = draw(st.permutations(list(sizes)))
    dtype = draw(st.sampled_from(["f4", "f8", ">f4", "f2", "i2"]))
    forecast = (rng.normal(size=[sizes[d] for d in dims]) * 3).round(draw(st.sampled_from([0, 5])))
    observed = (rng.normal(size=(sizes["station"], sizes["time"])) * 3).round()
    if dtype != "i2" and draw(st.booleans()):
        forecast[rng.random(forecast.shape) < draw(st.sampled_from([0.01, 0.5]))] = np.nan
        observed[rng.random(observed.shape) < 0.2] = np.nan
    forecast = xr.DataArray(forecast.astype(dtype), dims=dims)
    forecast = forecast.isel(
        {draw(st.sampled_from(dims)): slice(None, None, draw(st.sampled_from([1, -1])))}
    )
    return forecast.transpose(*draw(st.permutations(dims))), xr.DataArray(
        observed, dims=("station", "time")
    )


def plain(forecast, observed, weights):
    """Each station's scores and rank counts, one case at a time."""
    cube, found = forecast.transpose("station", "time", "member").values.astype(float), []
    for ensembles, values in zip(cube, observed.values, strict=True):
        rows, ranks = [], np.zeros(cube.shape[-1] + 1)
        for all_members, y, weight in zip(ensembles, values, weights, strict=True):
            x = all_members[np.isfinite(all_members)]
            if x.size and np.isfinite(y):
                crps = np.abs(x - y).mean() - np.abs(x[:, None] - x).mean() / 2
                rps = sum(((x <= edge).mean() - (y <= edge)) ** 2 for edge in (-1, 2))
                rows.append([weight, crps, x.mean() - y, ((x >= 1).mean() - (y >= 1)) ** 2, rps])
                if x.size == all_members.size:
                    ranks[(x < y).sum() : (x <= y).sum() + 1] += weight / ((x == y).sum() + 1)
        weight, *columns = np.reshape(rows, (-1, 5)).T
        with np.errstate(invalid="ignore"):
            found.append([*(np.array(columns) @ weight / weight.sum()), *(ranks / ranks.sum())])
    return np.array(found)


@given(archives(), st.sampled_from([None, 1, 4]), st.sampled_from([5, 2**16]))
def test_scores_equal_the_plain_formulas(archive, chunk, window):
    forecast, observed = archive
    weights = np.arange(1.0, forecast.sizes["time"] + 1)
    expected = plain(forecast, observed, weights)
    if chunk:
        forecast = forecast.chunk(time=chunk, member=chunk * 20, station=8)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sweep, "WINDOW_CASES", window)
        patch.setattr("verif.totals.members.LARGEST_NETWORK", 100)
        result = verif.verify(
            forecast,
            observed,
            scores="crps,bias,brier,rps",
            events=">=1",
            categories=[-1, 2],
            by="station",
            weights=xr.DataArray(weights, dims="time"),
        )
    scores = result.scores.isel(event=0).to_dataarray().values.T
    found = np.hstack([scores, result.rank_histogram["frequency"].values])
    assert found == approx(expected, nan_ok=True, abs=1e-9)


@given(archives())
def test_crps_equals_properscoring(archive):
    from properscoring import crps_ensemble

    forecast, observed = archive
    members = forecast.transpose("station", "time", "member").values.astype(float)
    found = verif.crps(forecast, observed, by=["station", "time"])
    assert found.values == approx(crps_ensemble(observed.values, members), nan_ok=True)


def test_a_huge_ensemble_needs_no_matrix_of_pairs():
    members = verif.Ensemble(np.arange(20_000.0))
    verif.crps(members, 0.0)
    tracemalloc.start()
    crps = verif.crps(members, 0.0).item()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert crps == approx(6666.166675)
    assert peak < 1e7  # The pairs would take 3e9.


@pytest.mark.parametrize("size", [3, 3000])
def test_infinite_values_are_missing(size):
    members = np.full((2, size + 2), 1.0)
    members[:, :2] = -np.inf, np.inf
    result = verif.verify(verif.Ensemble(members), [3.0, np.inf], scores="crps")
    assert (result.scores["crps"].item(), result.n["crps"].item()) == (2, 1)


def test_inputs_are_only_read():
    members, observed = np.array([[3.0, 1.0, np.nan]]), np.array([2.0])
    members.flags.writeable = observed.flags.writeable = False
    assert verif.verify(verif.Ensemble(members), observed).scores["crps"].item() == 0.5
    assert members[0, :2].tolist() == [3, 1]


@pytest.mark.parametrize("size", [3, 16, 21])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_members_that_lie_side_by_side_are_read_for_many_cases_at_once(size, dtype):
    from properscoring import crps_ensemble

    rng = np.random.default_rng(0)
    members, observed = rng.standard_normal((200, size + 2), dtype)[:, 2:], rng.normal(size=200)
    found = verif.crps(verif.Ensemble(members), observed, by="dim_0")
    assert found.values == approx(crps_ensemble(observed, members.astype(float)))


def test_missing_members_are_not_below_an_infinite_edge():
    members = xr.DataArray([[1.0, np.nan, np.nan]], dims=("time", "member"))
    forecast = verif.Ensemble(members, edges=xr.DataArray([0, np.inf], dims="edge"))
    result = verif.verify(forecast, members[:, 0], scores="rps,brier_reliability")
    assert result.to_dataframe()[["value", "n"]].values.tolist() == [[0, 1]] * 3
