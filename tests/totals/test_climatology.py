"""The climatology against one made afresh for each case."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from pytest import approx

import verif
from verif.totals import storage

SCORES = ["crpss", "msss", "bss", "rpss", "rps", "absolute_leps", "acc"]


def record(freq, periods, wet=False, seed=0):
    rng = np.random.default_rng(seed)
    time = pd.date_range("1990-01-01", periods=periods, freq=freq)
    shape = (periods, 2)
    cycle = np.cos(time.day_of_year.values / 58)[:, None] + [0, 1]
    values = cycle + rng.normal(size=shape)
    observed = xr.DataArray(
        values.round(1).clip(-0.4) if wet else values, {"time": time, "station": ["a", "b"]}
    )
    forecast = observed + rng.normal(size=shape)
    return forecast, observed.where(rng.random(shape) > 0.05)


def sample_of(observed, when):
    """The same month, or 15 days either side at the same hour, in the other years."""
    time = observed.indexes["time"]
    day = time.day_of_year - (time.is_leap_year & (time.day_of_year > 59))
    own = day[time == when][0]
    if (time[1] - time[0]).days > 27:
        near = time.month == when.month
    else:
        near = (np.minimum((day - own) % 365, (own - day) % 365) <= 15) & (time.hour == when.hour)
    values = observed.values
    known = near & np.isfinite(values)
    return values[known & (np.abs((time - when).days) > 180)], values[known]


def plain(forecast, observed):
    rows = []
    for station in observed.station.values:
        series = observed.sel(station=station)
        for when in forecast.indexes["time"]:
            f, y = forecast.sel(station=station, time=when).item(), series.sel(time=when).item()
            if np.isnan(y):
                continue
            x, all_years = sample_of(series, when)
            k, p = x.size, (x > 0.5).mean()
            crps = np.abs(x - y).mean() - np.abs(x[:, None] - x).sum() / (2 * k * (k - 1))
            rps = climate_rps = 0
            edges = np.quantile(x, [1 / 3, 2 / 3], method="weibull").round(12)
            for edge, level in zip(edges, [1 / 3, 2 / 3], strict=True):
                tied = (x == edge).sum() > 1
                below = (x <= edge).mean() if tied else level
                rps += (float(f <= edge) - (y <= edge)) ** 2
                climate_rps += (below - (y <= edge)) ** 2 - tied * below * (1 - below) / (k - 1)
            if edges[0] == edges[1]:
                rps = climate_rps = np.nan
            u, v = ((x < value).mean() + (x == value).mean() / 2 for value in (f, y))
            rows.append(
                [
                    abs(f - y),
                    crps,
                    (f - y) ** 2,
                    (x.mean() - y) ** 2 - x.var(ddof=1) / k,
                    (f > 0.5) != (y > 0.5),
                    (p - (y > 0.5)) ** 2 - p * (1 - p) / (k - 1),
                    rps,
                    climate_rps,
                    abs(u - v),
                    f - all_years.mean(),
                    y - all_years.mean(),
                ]
            )
    means = np.nanmean(rows, axis=0)
    acc = np.corrcoef(np.array(rows)[:, -2:].T)[0, 1]
    return [*(1 - means[0:8:2] / means[1:8:2]), means[6], means[8], acc]


def scored(forecast, observed, **options):
    result = verif.verify(forecast, observed, scores=SCORES, events=">0.5", **options)
    return result.to_dataframe()["value"].tolist()


@pytest.mark.parametrize("wet", [False, True])
@pytest.mark.parametrize(
    ("freq", "periods", "step"), [("MS", 150, 2), ("D", 2700, 41), ("12h", 5400, 91)]
)
def test_scores_against_the_climatology(freq, periods, step, wet):
    forecast, observed = record(freq, periods, wet)
    forecast = forecast[::step]
    assert scored(forecast, observed) == approx(plain(forecast, observed), abs=1e-9)


def test_a_table_of_cases_is_as_good_as_a_cube():
    forecast, observed = record("MS", 150)
    order = np.random.default_rng(0).permutation(300)
    flat = (
        x.stack(case=["time", "station"]).reset_index("case")[order] for x in (forecast, observed)
    )
    tables = [
        verif.verify(*sides, events=">0.5", by="season").to_dataframe()
        for sides in (flat, (forecast, observed))
    ]
    pd.testing.assert_frame_equal(*tables)


def test_a_record_on_disk_gives_the_same_scores(monkeypatch):
    forecast, observed = record("MS", 150)
    expected = scored(forecast, observed)
    monkeypatch.setattr(storage, "MEMORY_BUDGET", 100)
    assert scored(forecast.chunk(time=40), observed.chunk(time=33)) == approx(expected)


def test_observations_repeated_for_each_lead_count_once():
    _, observed = record("MS", 150)
    rows = xr.DataArray(np.arange(148)[:, None] + [0, 1, 2], dims=("start", "lead"))
    lead = xr.Variable("lead", [0, 1, 2], {"units": "months"})
    repeated = observed.isel(time=rows).assign_coords(lead=lead, start=observed.time.values[:148])
    forecast = repeated.fillna(0) + 1
    assert verif.crpss(forecast, repeated).values == approx(verif.crpss(forecast, observed).values)


def test_a_seasonal_cycle_is_no_error_of_the_climatology():
    time = pd.date_range("1990-01-01", periods=96, freq="MS")
    observed = xr.DataArray(time.month.values.astype(float), {"time": time})
    result = verif.verify(observed + 1, observed, scores="mse,msss")
    assert result.comparisons["difference"].item() == 1
    assert np.isnan(result.scores["msss"].item())


def test_equal_edges_mask_a_place_and_are_counted():
    time = pd.date_range("1990", periods=10, freq="YS")
    observed = xr.DataArray(
        [[0.0] * 9 + [5.0], np.arange(10.0)], {"station": ["dry", "wet"], "time": time}
    )
    result = verif.verify(observed, observed, scores="rps,mae", by="station")
    assert result.n["rps"].values.tolist() == [0, 10]
    assert result.n["mae"].values.tolist() == [10, 10]
    assert "Dropped 10 cases from the category scores" in str(result.audit)


def test_a_short_record_falls_back_on_its_own_sample_by_hour_and_says_so():
    time = pd.date_range("2001-01-01", periods=6, freq="12h")
    observed = xr.DataArray([0.0, 10, 1, 11, 2, 12], {"time": time})
    result = verif.verify(observed + 1, observed, scores="msss")
    assert result.scores["msss"].item() == approx(1 - 1 / (2 / 3))
    assert result.short_record == 1
    assert "own sample" in str(result.audit)


def test_the_sample_holds_only_the_cases_that_are_scored():
    found = verif.msss([1.0, 2.0, np.nan], [0.0, 4.0, 100.0], reference="sample")
    assert found.item() == approx(1 - 2.5 / 4)


def test_persistence_is_the_last_period_complete_at_the_start():
    time = pd.date_range("2001-01-01", periods=12, freq="MS")
    observed = xr.DataArray(np.arange(12.0), {"time": time})
    lead = xr.Variable("lead", [0, 2], {"units": "months"})
    forecast = xr.DataArray(np.arange(9.0)[:, None] + [1, 3], {"start": time[:9], "lead": lead})
    result = verif.verify(forecast, observed, scores="msss", reference="persistence")
    assert result.scores["msss"].values == approx([0, 1 - 1 / 9])
    assert result.n["msss"].values.tolist() == [8, 8]


def test_the_trend_is_fitted_without_the_year_it_forecasts():
    rng, years = np.random.default_rng(0), np.arange(20)
    values = years / 4 + rng.normal(size=20)
    errors = []
    for year in years:
        others = years != year
        (slope, intercept), covariance = np.polyfit(years[others], values[others], 1, cov=True)
        errors.append(
            (slope * year + intercept - values[year]) ** 2 - [year, 1] @ covariance @ [year, 1]
        )
    observed = xr.DataArray(values, {"time": pd.date_range("1990", periods=20, freq="YS")})
    assert verif.msss(observed + 0.5, observed, reference="trend").item() == approx(
        1 - 0.25 / np.mean(errors)
    )


def test_an_empty_base_period_is_refused():
    with pytest.raises(verif.VerifError, match="1990 to 2002"):
        verif.msss(*record("MS", 150), base_period="1950/1960")


def test_any_label_that_tells_cases_at_one_time_apart_is_a_place():
    forecast, observed = (x.rename(station="basin") for x in record("MS", 150))
    flat = (x.stack(case=["time", "basin"]).reset_index("case") for x in (forecast, observed))
    assert verif.msss(*flat).item() == approx(verif.msss(forecast, observed).item())


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_an_observation_can_lie_exactly_on_an_interpolated_edge(dtype):
    time = pd.date_range("1990", periods=7, freq="YS")
    observed = xr.DataArray(np.array([-1, 0, 0.3, 5, 6, 7, 0.1], dtype), {"time": time})
    assert verif.rps(observed[-1:] - 1, observed).item() == 0


def test_persistence_without_starts_counts_back_by_the_lead():
    time = pd.date_range("2001-01-01", periods=20)
    observed = xr.DataArray(np.arange(20.0), {"time": time})
    forecast = (observed + 1).expand_dims(lead=[1, 2, 4])
    forecast["lead"].attrs["units"] = "days"
    assert verif.msss(forecast, observed, reference="persistence").values == approx(
        [0, 3 / 4, 15 / 16]
    )


def test_a_trend_of_too_few_years_is_refused():
    with pytest.raises(verif.VerifError, match="without a reference"):
        verif.verify(*record("MS", 48), scores="mae", reference="trend")


@pytest.mark.parametrize(("freq", "periods"), [("MS", 100), ("5D", 520)])
def test_anomalies_are_put_in_categories_by_all_the_members_of_the_other_years(freq, periods):
    _, observed = record(freq, periods)
    observed = observed.isel(station=0).fillna(0)
    rng = np.random.default_rng(0)
    forecast = observed + xr.DataArray(rng.gamma(2, size=(periods, 4)), dims=("time", "member"))
    forecast[:, 1:] = forecast[:, 1:].where(rng.random((periods, 3)) > 0.1)
    result = verif.verify(forecast, observed, scores="brier", event="<=q1/3", anomalies=True)
    times = observed.indexes["time"]

    def anomalies(values, central):
        return values - xr.DataArray([sample_of(central, t)[1].mean() for t in times], dims="time")

    def tercile(when, *series):
        others = np.concatenate([sample_of(one, when)[0] for one in series])
        return np.quantile(others, 1 / 3, method="weibull")

    x, y = anomalies(forecast, forecast.mean("member")), anomalies(observed, observed)
    members, errors = list(x.transpose("member", ...)), []
    for at, when in enumerate(times):
        below = (x.values[at] <= tercile(when, *members)).sum() / np.isfinite(x.values[at]).sum()
        errors.append(below - (y.values[at] <= tercile(when, y)))
    assert result.scores["brier"].item() == approx(np.mean(np.square(errors)))
