"""``verif score``, ``report`` and ``inspect`` on made-up files."""

import json
import shlex

import pandas as pd
import pytest

TABLE = "date,site,obs,a,b\n" + "".join(
    f"2001-01-{day:02},{site},{day},{day + 1},{day - 2}\n" for day in range(1, 21) for site in "xy"
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text(TABLE)
    return tmp_path


def test_scores_are_shown_and_saved(cli):
    run = cli(
        "score", "t.csv", "--as", "point=a,b", "--score", "mae", "--by", "site", "-o", "s.csv"
    )
    assert (run.status, "mae" in run.out) == (0, True)
    rows = pd.read_csv("s.csv")[["forecaster", "site", "value", "n"]].values.tolist()
    assert rows == [["a", "x", 1, 20], ["a", "y", 1, 20], ["b", "x", 2, 20], ["b", "y", 2, 20]]


def test_a_command_kept_in_a_file(cli, folder, monkeypatch):
    (folder / "run.toml").write_text(
        'forecasts = ["raw=t.csv"]\nscore = ["mae", "bias"]\noutput = "s.json"\nintervals = false\n'
        'period = "2001-01-01/2001-01-05"\n[as]\npoint = "b"\n[where]\nsite = "x"\n'
    )
    monkeypatch.chdir(folder.parent)
    assert cli("score", "--options", folder / "run.toml", "--score", "bias").status == 0
    saved = json.loads((folder / "s.json").read_text())
    assert [(r["forecaster"], r["value"], r["n"], r["low"]) for r in saved["scores"]] == [
        ("raw", -2, 5, None)
    ]
    assert saved["inputs"] == [str(folder / "t.csv")]
    (folder / "run.toml").write_text('scroe = "mae"')
    assert "Did you mean 'score'" in cli("score", "--options", folder / "run.toml").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-o t.csv", "overwrite the input"),
        ("--pairs ./t.csv", "overwrite the input"),
        ("-o t.csv/s.csv", "t.csv"),
        ("-o s.xlsx", ".csv, .json, .nc"),
        ("--obs none.nc", "no file none.nc"),
        ("--period 1990/1991", "2001-01-01 to 2001-01-20"),
        ("--period 1/2/3", "A/B"),
        ("--as obs", "NAME=VALUE"),
        ("--as membre=b", "Did you mean 'member'"),
        ("--region 1,2", "SOUTH,NORTH,WEST,EAST"),
        ("--windows 1-2", "by start and lead"),
    ],
)
def test_bad_input_exits_with_2_and_loses_nothing(cli, folder, arguments, message):
    (folder / "old.csv").write_text("earlier")
    run = cli("score", "t.csv", "--as", "point=a", "-o", "old.csv", *arguments.split())
    assert (run.status, message in run.err) == (2, True), run.err
    assert {path.name: path.read_text() for path in folder.iterdir()} == {
        "t.csv": TABLE,
        "old.csv": "earlier",
    }


def test_observations_that_a_shell_expanded(cli, folder):
    for day in (1, 2):
        (folder / f"obs_2001010{day}.csv").write_text("site,obs\nx,0\ny,0\n")
    files = sorted(path.name for path in folder.glob("obs_*"))
    cli("score", "t.csv", "--as", "point=a", "--score", "mae", "-o", "s.csv", "--obs", *files)
    assert pd.read_csv("s.csv")[["value", "n"]].values.tolist() == [[2.5, 4]]


def test_inspect_prints_options_that_can_be_used(cli, folder):
    (folder / "e.csv").write_text("day of issue,valid,truth,E1,E2,E3\n1,2001-01-02,1,1,2,6\n")
    out = cli("inspect", "e.csv").out
    assert "ensemble: case 1, member 3" in out
    assert "No role: day of issue" in out
    options = shlex.split(out.partition("Read as:")[2].partition("\n")[0])
    assert "member=E*" in options
    assert cli("score", "e.csv", *options).status == 0


def test_inspect_says_what_is_unclear_and_goes_on_past_a_fault(cli):
    run = cli("inspect", "none.csv", "t.csv")
    assert (run.status, "none.csv" in run.err, "Unclear" in run.out) == (2, True, True)


def test_report_writes_a_page(cli, folder):
    assert cli("report", "t.csv", "--as", "point=a", "--score", "mae").status == 0
    assert (folder / "report.html").read_text().lower().startswith("<!doctype html>")
    assert "verif report t.csv --as point=a --score mae" in (folder / "report.html").read_text()


def test_several_windows_in_one_option(cli, folder):
    rows = "".join(f"2001-01-01,{lead},{2 * lead}\n" for lead in range(1, 5))
    (folder / "f.csv").write_text("issued,lead_days,fcst\n" + rows)
    (folder / "o.csv").write_text("date,obs\n" + "".join(f"2001-01-0{d},1\n" for d in range(1, 7)))
    cli("score", "f.csv", "--obs", "o.csv", "--windows", "1-2,3-4", "--score", "mae", "-o", "s.csv")
    assert pd.read_csv("s.csv")["value"].tolist() == [2, 6]


def test_a_report_on_many_files_is_not_named_after_the_first(cli, folder):
    for day in (1, 2):
        (folder / f"gfs_2001010{day}.csv").write_text(f"date,obs,fcst\n2001-01-0{day},{day},3\n")
    cli("report", "gfs_*.csv", "--score", "mae")
    assert "Forecast verification: gfs<" in (folder / "report.html").read_text()
