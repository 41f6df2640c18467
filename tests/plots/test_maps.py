"""Each value lands on its own place, on a scale that does not mislead."""

import numpy as np
import pytest
import xarray as xr
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.figure import Figure

import verif
from verif import plots
from verif.plots.maps import Atlas

TIMES = xr.date_range("2001-01-01", periods=48, freq="MS")
WOBBLE = xr.DataArray(np.repeat([0.1, -0.1] * 4, 6), {"time": TIMES})


def biased_by(errors, by=None):
    result = verif.verify(WOBBLE + errors, xr.zeros_like(WOBBLE + errors), scores="bias")
    return result.regroup([*(by or []), *result.places])


def grid(values, lat, lon):
    return xr.DataArray(np.array(values, float), {"lat": lat, "lon": lon})


def painted(ax, kind):
    return next(each for each in ax.collections if isinstance(each, kind))


def line(ax, label):
    return next(each for each in ax.lines if each.get_label() == label).get_xydata()


def test_a_grid_across_greenwich_is_one_piece():
    ax = plots.score_map(biased_by(grid([[1, 2, 3], [4, 5, 0]], [50, 40], [0, 10, 350])))
    mesh = painted(ax, QuadMesh)
    assert mesh.get_array().filled() == pytest.approx(np.array([[0, 4, 5], [3, 1, 2]]))
    assert mesh.get_coordinates()[0, :, 0].tolist() == pytest.approx([345, 355, 365, 375])
    assert mesh.get_coordinates()[:, 0, 1].tolist() == [35, 45, 55]
    dots = line(ax, "significant").round().tolist()
    assert len(dots) == 5
    assert [350, 40] not in dots
    lisbon = np.hypot(*(line(ax, "coastline") - [350.7, 38.7]).T)
    assert np.nanmin(lisbon) < 1


def test_a_grid_across_the_date_line_is_one_piece():
    ax = plots.score_map(biased_by(grid([[1, 2, 3]] * 2, [-5, 5], [-170, 170, 180])))
    assert painted(ax, QuadMesh).get_array()[0].tolist() == pytest.approx([2, 3, 1])
    assert np.ptp(ax.get_xlim()) < 40


def test_stations_are_points_and_a_gap_is_left_out():
    where = {"station": ["a", "b", "c"], "lat": ("station", [60, 61, 62])}
    errors = xr.DataArray([2, np.nan, -1], where | {"lon": ("station", [5, 7, 9])}, "station")
    points = painted(plots.score_map(biased_by(errors), ax=Figure().subplots()), PathCollection)
    assert np.asarray(points.get_offsets()) == pytest.approx(np.array([[5, 60], [9, 62]]))
    assert points.get_array().tolist() == pytest.approx([2, -1])


def test_white_is_the_ideal_value_even_if_all_lie_to_one_side():
    mesh = painted(plots.score_map(biased_by(grid([[1, 2], [3, 4]], [0, 5], [0, 5]))), QuadMesh)
    assert min(mesh.to_rgba(0.0)) > 0.95
    assert mesh.norm.vmin == -mesh.norm.vmax


def test_a_few_wild_places_do_not_wash_out_the_rest():
    errors = np.ones((4, 5))
    errors[0, :2] = 1000
    mesh = painted(plots.score_map(biased_by(grid(errors, range(4), range(5)))), QuadMesh)
    assert 1 <= mesh.norm.vmax <= 5


def test_seasons_share_one_scale():
    errors = grid([[1, 2], [3, 4]], [0, 5], [0, 5]) * WOBBLE.time.dt.month
    *maps, _ = plots.score_maps(biased_by(errors.drop_attrs(), ["season"])).axes
    assert [ax.get_title("left") for ax in maps] == ["DJF", "MAM", "JJA", "SON"]
    assert len({painted(ax, QuadMesh).norm.vmax for ax in maps}) == 1
    # The mean number of the month is 5, 4, 7 and 10.
    assert [painted(ax, QuadMesh).get_array()[0, 0] for ax in maps] == pytest.approx(
        [5, 4, 7, 10], abs=0.1
    )


def test_a_sheet_that_is_used_again_keeps_nothing_of_the_last_map():
    errors = grid([[1, 2], [3, 4]], [0, 5], [0, 5]) * xr.DataArray([1, 0], {"lead": [1, 2]})
    atlas = Atlas(plots.estimates(biased_by(errors, ["lead"])))
    first, second = atlas.draw(lead=1), atlas.draw(lead=2)
    ax, _ = second.axes
    assert second is first
    assert second.get_suptitle() == "Bias: lead 2"
    assert painted(ax, QuadMesh).get_array().filled() == pytest.approx(np.zeros((2, 2)))
    assert line(ax, "significant").size == 0


def test_scores_without_places_say_how_to_get_them():
    with pytest.raises(verif.VerifError, match=r"regroup\(result.places\)"):
        plots.score_map(verif.verify([1.0, 2.0], [1.0, 3.0], scores="mae"))
