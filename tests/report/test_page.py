"""Which sections a forecast gets, what they hold, and the files that go with them."""

import base64
import io
import re

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from sklearn.metrics import roc_auc_score

import verif
from verif.report import provenance
from verif.report.page import sections
from verif.report.survey import Survey

GRID = {"lat": [-30, -25], "lon": [140, 145, 150]}


def contents(result):
    return {section.name: section for section in sections(Survey.each(result))}


def pictures(result):
    return {picture.name for section in contents(result).values() for picture in section.pictures}


def test_an_ensemble_on_a_grid_gets_everything(world):
    made = world(times=120, **GRID)
    assert pictures(verif.verify(made.by_lead([1, 0.5], members=5), made.observed)) >= {
        *("crpss-by-lead", "crpss-by-season", "crpss-by-year", "outlier_excess-by-lead"),
        *("crpss-map", "crpss-map-by-season", "msss-map", "normalised_distance-map"),
        *(f"roc_area-map-{which} tercile" for which in ("Lower", "Middle", "Upper")),
        *("reliability", "roc", "value", "brier-decomposition", "rank_histogram", "spread_skill"),
        "frequency_bias-by-threshold",
    }


def test_a_point_forecast_gets_no_diagram_of_probabilities(world):
    made = world(times=120)
    result = verif.verify(made.signal, made.observed)
    assert list(contents(result)) == ["scorecard", "skill", "diagrams"]
    assert not pictures(result) & {"reliability", "roc", "rank_histogram", "spread_skill"}


def test_the_audit_blames_a_point_forecast_for_no_score_of_ensembles(world):
    made = world(times=120)
    result = verif.verify(made.signal, made.observed)
    assert provenance.audit(result, Survey.each(result), None) == [*map(str, result.audit)]


def test_the_middle_tercile_has_its_own_roc():
    rng = np.random.default_rng(0)
    chances, category = rng.dirichlet([1, 1, 1], 200).round(6), rng.integers(3, size=200)
    forecast = verif.Categories(xr.DataArray(chances, dims=("case", "category")))
    observed = xr.DataArray(category, dims="case")
    (survey,) = Survey.each(verif.verify(forecast, observed, categories="terciles"))
    areas = survey.estimates("pooled", "roc_area")["value"].values
    expected = [roc_auc_score(category == k, chances[:, k]) for k in range(3)]
    assert areas == pytest.approx(expected, abs=1e-3)


def test_the_scorecard_marks_significance_with_a_sign(world):
    made = world(times=120)
    rivals = {"right": made.observed + 3, "wrong": -made.observed}
    cards = contents(verif.verify(rivals, made.observed))["scorecard"].blocks[0].parts
    pooled = {(card.caption, row.label): row.cells[0] for card in cards for row in card.rows}
    correlations = [pooled["Anomaly correlation", name] for name in rivals]
    assert [cell.mark for cell in correlations] == ["▲", "▼"]
    assert (pooled["Bias (K)", "right"].text, pooled["Bias (K)", "right"].mark) == ("3.0", "↑")


def test_leps_never_stands_without_rpss(world):
    made = world(times=120)
    result = verif.verify(made.ensemble(members=5), made.observed, scores="leps_skill")
    labels = [row.label for row in contents(result)["scorecard"].blocks[0].parts[0].rows]
    assert labels[labels.index("LEPS skill (%)") - 1] == "RPSS"


@pytest.fixture
def tiny():
    return verif.verify({"=1+1": [1.0, 2.0, 4.0], "../a": [1.0, 5.0, 4.0]}, [1.0, 3.0, 3.0])


def test_a_few_bare_numbers_make_a_page_that_is_always_the_same(tiny, tmp_path):
    tiny.report(tmp_path / "one.html", command="verif report 'a b'")
    with mpl.rc_context({"font.size": 30, "text.usetex": True}):
        tiny.report(tmp_path / "two.html", command="verif report 'a b'")
        assert mpl.rcParams["font.size"] == 30
    page = (tmp_path / "one.html").read_text()
    assert page == (tmp_path / "two.html").read_text()
    assert "<pre>verif report &#39;a b&#39;</pre>" in page


def test_the_download_is_the_tidy_table_and_calculates_nothing(tiny, tmp_path):
    tiny.report(tmp_path / "report.html")
    address = re.search(r'"scores.csv" href="[^,]*,([^"]*)', (tmp_path / "report.html").read_text())
    table = pd.read_csv(io.BytesIO(base64.b64decode(address[1])))
    errors = table.query("score == 'mae'").set_index("forecaster")["value"]
    assert errors.to_dict() == pytest.approx({"'=1+1": 2 / 3, "../a": 1})


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("PDF", b"%PDF")]
)
def test_figures_are_saved_in_the_format_asked_for(tmp_path, suffix, start):
    result = verif.verify(verif.Probability([0.2, 0.6, 0.6, 0.9]), [0, 0, 1, 1])
    result.report(tmp_path / "report.html", figures=tmp_path / "figures", figure_format=suffix)
    files = list((tmp_path / "figures").iterdir())
    assert len(files) == (tmp_path / "report.html").read_text().count("<figure") == 4
    assert all(f.suffix == f".{suffix.lower()}" and f.read_bytes().startswith(start) for f in files)


def test_an_unknown_format_is_refused_before_anything_is_written(tiny, tmp_path):
    with pytest.raises(verif.VerifError, match="format for figures 'bmp'"):
        tiny.report(tmp_path / "report.html", figures=tmp_path, figure_format="bmp")
    assert not list(tmp_path.iterdir())


def test_quantities_are_never_pooled(reference_data):
    result = verif.verify(reference_data / "archives/covid_hub/example_quantile.csv", cases="own")
    errors = {
        survey.name: float(survey.of("EuroCOVIDhub-ensemble", "pooled", "wis")["value"])
        for survey in Survey.each(result)
    }
    assert errors == pytest.approx({"Cases": 17_900, "Deaths": 41.4}, rel=3e-3)
