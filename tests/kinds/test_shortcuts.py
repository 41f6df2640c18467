"""The quick ways into xarray behave as its public ones do."""

import pandas as pd
import pytest
import xarray as xr

import verif


def at_stations():
    coords = {"lead": ("lead", [1, 2], {"units": "days"}), "height": ("station", [5.0, 7.0])}
    return xr.DataArray([[1.0, 2.0], [3.0, 4.0]], coords, ("lead", "station"))


@pytest.mark.parametrize(
    "make",
    [
        lambda x: verif.mae(x, x, by=x.dims),
        lambda x: verif.verify(x, x, scores="mae", by=x.dims).scores,
        lambda x: verif.Distribution(loc=x).values,
    ],
)
def test_changing_a_result_changes_neither_the_input_nor_later_results(make):
    given = at_stations()
    result, before = make(given), make(at_stations()).copy(deep=True)
    for coord in result.coords.values():
        coord.attrs["units"] = "furlongs"
    result["height"].values[:] = 0
    xr.testing.assert_identical(given, at_stations())
    xr.testing.assert_identical(make(given), before)


def test_dates_of_two_calendars_get_a_message():
    forecast, observed = (
        xr.DataArray([1.0, 2.0], {"time": xr.date_range("2000", periods=2, calendar=calendar)})
        for calendar in ("noleap", "360_day")
    )
    with pytest.raises(verif.VerifError, match="calendar"):
        verif.mae(forecast, observed)


def test_a_label_may_be_missing():
    forecast, observed = (
        xr.DataArray([value, value], {"basin": pd.Index(["a", pd.NA], dtype=object)})
        for value in (1.0, 3.0)
    )
    assert verif.mae(forecast, observed).item() == 2
