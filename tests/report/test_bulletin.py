"""The outlook's one page, and the section on a hindcast."""

import re

import numpy as np
import pytest
import xarray as xr
from matplotlib.collections import QuadMesh

import verif
from verif import plots
from verif.report import fitting, provenance
from verif.report.bulletin import write_bulletin
from verif.report.survey import Survey


def rain():
    """Wet and dry spells last a year; 2010 is dry in the west and wet in the east."""
    rng = np.random.default_rng(0)
    spells = rng.normal(size=(30, 1, 4, 4))
    spells[-1] = [-2.5, -2.5, 2.5, 2.5]
    values = (50 + 10 * spells + 6 * rng.normal(size=(30, 12, 4, 4))).reshape(-1, 4, 4)
    values[:, 0, 0] = 0
    coords = {"time": xr.date_range("1981-01", periods=360, freq="MS")}
    coords |= {"lat": [-30, -25, -20, -15], "lon": [130, 135, 140, 145]}
    return xr.DataArray(values, coords, attrs={"units": "mm"})


def study(predictand):
    method = {"<b>$x^$": "persistence"}
    return verif.Study(predictand, None, method, seasons="SON", statistic="sum", title="<i>Rain")


@pytest.fixture(scope="module")
def outlook():
    (found,) = study(rain()).outlook("2010-09")
    return found


def colour_at(ax, row, column):
    """That of the uppermost layer that has a value there."""
    meshes = [mesh for mesh in ax.collections if isinstance(mesh, QuadMesh)]
    top = next(m for m in reversed(meshes) if m.get_array()[row, column] is not np.ma.masked)
    return top.to_rgba(top.get_array()[row, column])[:3], top.get_label()


@pytest.mark.parametrize("plot", [plots.most_likely, plots.above_median])
def test_dry_is_brown_wet_is_green_and_a_dry_season_is_masked(outlook, plot):
    ax = plot(outlook)
    (red, green, blue), _ = colour_at(ax, 2, 1)
    assert red > green > blue
    (red, green, blue), _ = colour_at(ax, 2, 3)
    assert green > red
    assert colour_at(ax, 0, 0)[1] == "too dry"


def test_the_bulletin_prints_on_one_page(outlook, visit, collisions, tmp_path):
    (path,) = [path for path in outlook.save(tmp_path) if path.suffix == ".html"]
    page = visit(path)
    assert page.locator("h1").inner_text() == "Outlook for Sep 2010 to Nov 2010"
    assert re.search(r"above normal in 5\d% .* below normal in 4\d%", page.inner_text("h2"))
    assert "That is significantly better than climatology" in page.inner_text("article")
    assert {"<b>$x^$", "<i>Rain"} <= set(page.locator(".facts dd").all_inner_texts())
    assert page.locator("img").count() == 4
    assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) == 1
    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 400
    assert collisions == []


def test_one_place_has_its_thresholds_in_the_datas_units(tmp_path):
    series = rain().isel(lat=2, lon=3, drop=True)
    (outlook,) = study(series).outlook("2010-09")
    write_bulletin(outlook, tmp_path / "bulletin.html")
    page = (tmp_path / "bulletin.html").read_text()
    totals = series.values.reshape(30, 12)[:-1, 8:11].sum(1)
    limits = np.quantile(totals, [1 / 3, 1 / 2, 2 / 3], method="weibull")
    assert re.findall("<td>(.*?)</td>", page)[4:7] == [f"{limit:.0f}" for limit in limits]
    assert "Lower threshold (mm)" in page
    assert "The odds favour above normal." in page


def test_a_hindcast_says_how_it_was_validated():
    blocks = list(fitting.blocks(study(rain().isel(lat=2, lon=3, drop=True)).run(workers=1)))
    facts = {row.label: row.cells[0] for row in blocks[0].parts[0].rows}
    assert facts["Validation"] == "Leave one year out: 30 fits of each method"
    assert facts["Lead 0"] == "For SON, data to Aug, issued in Sep"


def test_years_that_were_only_trained_on_are_not_called_valid():
    split = verif.Validation("split", train=(1971, 1990))
    made = verif.synthetic_study(
        ["persistence"], seasons="SON", years=(1995, 1998), validation=split
    )
    assert provenance.facts(Survey.each(made.run().result))["Valid"] == "1995-09 to 1998-09"
