"""The table for a terminal, and its twin for a notebook."""

import subprocess
import sys

import pytest
from rich.cells import cell_len

import verif


def test_the_table_has_values_intervals_marks_and_the_audit(world):
    made = world(times=96)
    observed = made.observed.where(made.observed.time.dt.year > 1981)
    text = repr(verif.verify({"warm": made.observed + 2}, observed, scores="bias,mae"))
    assert text.startswith("84 cases; units K")
    assert "bias  2.00*[2.00,2.00]" in text
    assert "mae   2.00 [2.00,2.00]" in text
    assert "Dropped 12 cases without an observation" in text


@pytest.mark.parametrize("by", ["none", "lead", "lead,year"])
def test_any_table_fits_80_columns_and_names_every_forecaster(world, by):
    made = world(times=96)
    names = ["a" * 90 + "1", "a" * 90 + "2", "予報" * 30 + "3", "fourth"]
    rivals = {name: 1e5 * made.by_lead([1] * 15, members=4) for name in names}
    text = repr(verif.verify(rivals, 1e5 * made.observed, by=by))
    assert max(map(cell_len, text.splitlines())) <= 80
    assert all(end in text for end in ("a1", "a2", "報3", "fourth"))
    assert by == "none" or len(text.splitlines()) < 120
    assert ("Shown: " in text) == (by != "none")
    assert "leps" not in text or "rpss" in text


def test_a_few_rivals_are_told_apart_by_their_paired_differences(world):
    observed = world(times=96).observed
    # 1 and 3 in turn, so near and twin are out by 2 on average in every year.
    swing = 1 + 2 * (observed.time.dt.month % 2)
    rivals = {"far": observed + 5 * swing, "near": observed + swing, "twin": observed + 4 - swing}
    text = repr(verif.verify(rivals, observed, scores="bias,mae"))
    assert "By mae, near is significantly better than far." in text
    assert "By mae, near and twin do not differ significantly." in text
    by_month = " ".join(repr(verif.verify(rivals, observed, scores="mae", by="month")).split())
    assert "than far in 12 of 12 groups." in by_month
    assert "in 6 of 12 groups, and worse in 6." in by_month


def test_scores_that_were_asked_for_are_never_cut(world):
    made = world(times=96)
    result = verif.verify(made.signal, made.observed, scores="mae,mse,agreement", by="time")
    assert all(f"\n{name}\n" in repr(result) for name in ("mae", "mse", "agreement"))
    assert "of 96 groups" in repr(result)


def test_an_event_that_was_named_is_not_cut_away(world):
    made = world(times=96)
    text = repr(verif.verify(made.by_lead([1] * 10, members=4), made.observed, event=">1"))
    assert "Shown: " in text
    assert "\nbss >1\n" in text


def test_names_stay_text(capsys):
    names = ["[red]", "\x1b[31mx", "<script>", "=1+1"]
    result = verif.verify(dict.fromkeys(names, (1.0, 2.0)), [1.0, 3.0], scores="mae")
    result.show()
    assert capsys.readouterr().out.splitlines()[2].split() == ["[red]", r"\x1b[31mx", *names[2:]]
    assert "<th>&lt;script&gt;</th>" in result._repr_html_()
    assert result._repr_html_().count("<td>0.500") == 4


def test_showing_a_result_imports_nothing_for_drawing():
    code = (
        "import sys, verif.report.terminal, verif.report.notebook;"
        "sys.exit(bool({'matplotlib', 'jinja2'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
