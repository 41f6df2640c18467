"""Troup's index, Stone's phases, and the forecasts from them."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import verif
from forecasters.soi_phase import SoiPhase, phase, troup_soi

SPRING = verif.Target(verif.Season.parse("SON"), lead=1)


def monthly(values, first="1990-01"):
    return xr.DataArray(values, {"time": pd.date_range(first, periods=len(values), freq="MS")})


def test_troup_soi_r33_in_each_calendar_month():
    differences = np.array([1.2, 2.9, 0.4, 3.5, 2.0, 1.7, 1012.4 - 1011.9])
    seasonal = np.outer(differences, np.arange(1, 13)) + np.arange(12)
    darwin = monthly(np.full(84, 1011.9))
    soi = troup_soi(darwin + seasonal.ravel(), darwin, base=(1990, 1995))
    np.testing.assert_allclose(soi.sel(time="1996"), -12.881893216808, atol=1e-10)


def test_troup_soi_needs_its_base_years_and_monthly_values():
    pressure = monthly(np.arange(48.0), "2000-01")
    with pytest.raises(verif.VerifError, match="base years 1933-1992"):
        troup_soi(pressure, 0 * pressure)
    daily = pressure.assign_coords(time=pd.date_range("1950-01-01", periods=48))
    with pytest.raises(verif.VerifError, match="one pressure a month"):
        troup_soi(daily, 0 * daily)


def test_published_phases_r34():
    previous = [14.0, -18.0, -22.4, 9.7, -3.3, -10.1, np.nan]
    current = [-7.0, -14.1, -0.3, 12.1, -8.3, 1.2, 0]
    assert phase(previous, current).tolist() == [3, 1, 4, 2, 5, 4, 0]


def test_phases_match_the_published_table(reference_data):
    table = pd.read_csv(reference_data / "climate/indices/soi_phases.txt", sep=r"\s+")
    agrees = phase(table["SOI"].shift().to_numpy(), table["SOI"].to_numpy()) == table["Phase"]
    assert agrees[table["Year"].between(1882, 1989)].mean() > 0.985
    assert agrees[table["Year"].between(1997, 2008)].all()


def forecast(july, scale=1.0, **settings):
    """From 12 years of rain 1 to 12. In those of 1, 9, 11 and 12 the SOI rose; else it stayed 0."""
    rain = np.repeat(np.arange(1.0, 14), 12)
    soi = np.tile([12.0, -12] * 2 + [0] * 4 + [12, -12] * 2, (13, 1))
    soi[[0, 8, 10, 11], 5:7] = -5, 8
    soi[12, 5:7] = july
    study = verif.Study(
        monthly(rain),
        {"soi": monthly(scale * soi.ravel())},
        years=(2002, 2002),
        seasons="SON",
        leads=1,
        validation=verif.Validation("split", train=(1990, 2001)),
    )
    fold = study.fold(2002)
    return (
        SoiPhase(**settings).fit(fold.training, [SPRING]).predict(fold.known(2002, SPRING), SPRING)
    )


@pytest.mark.parametrize(
    ("july", "settings", "chances", "mean"),
    [
        ((-9, 12), {}, [1 / 4, 0, 3 / 4], 33 / 4),
        ((-9, 12), {"prior_years": 3}, [2 / 7, 1 / 7, 4 / 7], (33 + 3 * 6.5) / 7),
        ((-9, 12), {"scale": 0.1}, [1 / 4, 0, 3 / 4], 33 / 4),
        ((1, -1), {}, [3 / 8, 4 / 8, 1 / 8], 45 / 8),
        ((-20, -20), {}, [1 / 3, 1 / 3, 1 / 3], 6.5),
    ],
)
def test_the_forecast_is_what_followed_the_same_phase(july, settings, chances, mean):
    prediction = forecast(july, **settings)
    np.testing.assert_allclose(prediction.values, [chances])
    np.testing.assert_allclose(prediction.mean, mean)
