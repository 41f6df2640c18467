"""The kinds of forecast, and events."""

import numpy as np
import pytest
import xarray as xr
from pytest import approx

from verif import (
    Categories,
    Distribution,
    Ensemble,
    Event,
    Point,
    Probability,
    Quantiles,
    VerifError,
)
from verif.kinds import Edges, as_forecast

EDGES = xr.DataArray([0.0, 2.0], dims="edge")


@pytest.mark.parametrize(
    ("dim", "kind"),
    [("member", Ensemble), ("category", Categories), ("quantile", Quantiles), ("time", Point)],
)
def test_a_bare_array_takes_its_kind_from_its_dimensions(dim, kind):
    assert type(as_forecast(xr.DataArray([0.4, 0.6], {dim: [0.25, 0.75]}))) is kind


@pytest.mark.parametrize(
    ("forecast", "expected"),
    [
        (Point(2.0), [0, 1, 0]),
        (Ensemble([0.0, 1.0, 3.0, 4.0, np.nan]), [0.25, 0.25, 0.5]),
        (Ensemble([0.0, 3.0], weights=[3, 1]), [0.75, 0, 0.25]),
        (Distribution(loc=0.0, scale=2.0), [0.5, 0.3413447461, 0.1586552539]),
        (Quantiles([1.0, 3.0], levels=[0.25, 0.75]), [0, 0.5, 0.5]),
    ],
)
def test_any_kind_gives_category_probabilities(forecast, expected):
    assert forecast.in_categories(EDGES).values == approx(expected)


def test_a_change_of_units_moves_all_that_is_in_them():
    assert Distribution("t", loc=1.0, scale=2.0, df=5.0).rescaled(10, 1).values.values.tolist() == [
        11,
        20,
        5,
    ]
    assert str(Probability([0.5], ">273.15").rescaled(1, -273.15).event) == ">0"
    assert str(Categories([0.5, 0.5], edges=[0.001]).rescaled(1000).categories) == "1"


def test_a_missing_dimension_is_named():
    with pytest.raises(VerifError, match=r"'member' dimension, but has \('run',\)"):
        Ensemble(xr.DataArray([1.0], dims="run"))


def test_a_masked_value_is_missing():
    assert np.isnan(Point(np.ma.masked_equal([1, -999], -999)).values[1])


@pytest.mark.parametrize("text", [">0.2", "<=-5", ">=1e-05", ">q0.9", "<q1/3"])
def test_an_event_reads_back_as_it_was_written(text):
    assert str(Event.parse(text)) == text


@pytest.mark.parametrize("text", ["0.2", ">", ">q1", ">nan", "=3", ">1/0"])
def test_other_events_are_refused(text):
    with pytest.raises(VerifError, match="Cannot read the event"):
        Event.parse(text)


def test_a_whole_number_counts_categories_and_a_decimal_is_an_edge():
    assert [Edges.parse(given).count for given in (3, "10", "3.0", 3.0, [3])] == [3, 10, 2, 2, 2]


@pytest.mark.parametrize("dtype", ["f2", "i2"])
def test_a_change_of_units_does_not_overflow_a_narrow_type(dtype):
    assert Point(np.array([1000], dtype)).rescaled(100).values.item() == 100_000


def test_a_distribution_has_the_coordinates_of_all_its_parameters():
    loc = xr.DataArray([0.0, 1.0], dims="station")
    forecast = Distribution(loc=loc, scale=(1 + loc).assign_coords(lat=("station", [10, 20])))
    assert forecast.values["lat"].values.tolist() == [10, 20]


@pytest.mark.parametrize(
    "forecast",
    [
        Point(2.0),
        Ensemble([1.0, np.nan, 3.0]),
        Ensemble([1.0, 5.0], weights=[3, 1]),
        Quantiles([1.0, 3.0], levels=[0.25, 0.75]),
        Distribution("gamma", a=4.0, scale=0.5),
    ],
)
def test_the_central_value_of_each_kind(forecast):
    assert forecast.central.item() == approx(2)
