"""Tables as people save them."""

import re
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from verif.errors import VerifError
from verif.pair import match
from verif.read.series import read_series

CLEAN = """date,station,obs,m1,m2
2001-01-13,070093,1.5,2.25,-3
2001-01-13,Århus,0,1250.5,0.5
2001-02-14,070093,,1,2
"""


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "t.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return match(tmp_path / "t.csv", **options)

    return read


def dated(form):
    return re.sub(r"2001-\d\d-\d\d", lambda m: pd.Timestamp(m[0]).strftime(form), CLEAN)


SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "thousands": CLEAN.replace(",", ";").replace(".", ",").replace("1250", "1.250"),
    "quoted thousands": CLEAN.replace("1250.5", '"1,250.5"'),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",,", ",NA,").replace(",", "   "),
    "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "capitals": CLEAN.replace("date,station,obs,m1,m2", "DATE,Station,OBS,M1,M2"),
    "padded": CLEAN.replace(",", " , "),
    "titles": "Rain, 2001\nGauges,,,,\n\n# checked\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,,\n"),
    "empty column": CLEAN.replace("\n", ",\n"),
    "dates as floats": dated("%Y%m%d.0"),
    "footer": CLEAN + "Source: the Bureau\n",
    "code": CLEAN.replace(",,", ",-9999,"),
    **{form: dated(form) for form in ("%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y%m%d", "%Y%m%d00")},
    **{form: dated(form) for form in ("%d-%b-%y", '"%B %d, %Y"', "%Y/%m/%d", "%FT01:00+01:00")},
}


@pytest.mark.parametrize("name", SAVED)
def test_any_way_of_saving_gives_the_same_table(read, name):
    pairs = read(SAVED[name])
    forecast = pairs.forecasts["t"].values
    assert_array_equal(forecast, [[2.25, -3], [1250.5, 0.5], [1, 2]])
    assert_array_equal(pairs.observed, [1.5, 0, np.nan])
    assert forecast.station.values.tolist() == ["070093", "Århus", "070093"]
    assert_array_equal(forecast.time, np.array(["2001-01-13", "2001-01-13", "2001-02-14"], "M8[s]"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("date,obs,fcst\n", "no rows"),
        (CLEAN[:-5], "line 4.*cut short"),
        (CLEAN.encode("latin-1"), "UTF-8"),
        (CLEAN.replace("2.25", "2.2.5"), "line 2 has '2.2.5' in the column 'm1'"),
        ("\n" + CLEAN.replace("\n2001-02-14", "\n\n2001-02-30"), "line 6 has '2001-02-30'"),
        ("date,obs,fcst\n01/02/2003,1,2\n02/02/2003,1,2\n", "01/02/2003.*ambiguous.*--dates"),
        ('date,obs,fcst\n2001-01-01,"1,234",2\n', "decimals or thousands"),
        (
            "date,site,obs,fcst\n2001-01-01,A,4,1\n2001-01-01,A,7,1\n",
            "line 2 and line 3.*station A, time 2001-01-01",
        ),
        ("date,member,value,obs\n2001-01-01,1,1,4\n2001-01-01,2,1,7\n", "different observations"),
        ("date,member,value,obs\n2001-01-01,1,1,4\n2001-01-01,1,2,4\n", "duplicates"),
        ("date,level,obs,fcst\n2001-01-01,1,4,1\n2001-01-01,2,7,1\n", "--as quantity=level"),
        (
            "date,obs,prob\n2001-01-01,1,0.2\n2001-01-02,0,1.2\n2001-01-03,0,.5\n",
            "outside 0 to 1 at line 3",
        ),
        ("date,obs,q10,q90\n2001-01-01,1,0,2\n2001-01-02,1,3,2\n", "quantiles cross at line 3"),
        ("year,obs,below,normal,above\n2001,1,.5,.3,.1\n", "do not add up to 1 at line 2"),
        ("date,obs,a,b\n2001-01-01,1.5,2,3\n", "--as ROLE=NAMES"),
        ("date,lat,lon,obs,fcst\n2001-01-01,149,-35,1,2\n", "line 2 has 149.*no lat can be"),
        ("date,obs,fcst", "no rows"),
        ("date,fcst\n2001-01-01,1\n", "--obs"),
        ("date,obs,obs,fcst\n2001-01-01,1,2,3\n", "two columns"),
        (b"\x00\x01\x02" * 50, "no table"),
    ],
)
def test_a_fault_is_named_with_its_file(read, text, message):
    with pytest.raises(VerifError, match=rf"t\.csv.*{message}"):
        read(text)


def test_the_order_of_day_and_month_can_be_stated(read):
    pairs = read("date,obs,fcst\n01/02/2003,1,2\n", dates="month-first")
    assert pairs.observed.time[0] == np.datetime64("2003-01-02")


def test_a_role_that_matches_nothing_lists_the_names(read):
    with pytest.raises(VerifError, match=r"member=X\* matches nothing.*m1, m2"):
        read(CLEAN, roles="member=X*")


@pytest.mark.parametrize(
    ("header", "cells", "kind", "expected"),
    [
        ("p10,p50,p90", "1,2,3", "quantiles", [1, 2, 3]),
        ("q0.9,q0.1", "3,1", "quantiles", [1, 3]),
        ("above,normal,below", "20,30,50", "categories", [0.5, 0.3, 0.2]),
        ("p1,p2,p3", ".33,.33,.33", "categories", [0.33] * 3),
        ("p1,p2,p3", "4,5,6", "ensemble", [4, 5, 6]),
        ("pop", "30%", "probability", 0.3),
        ("pop", "30", "probability", 0.3),
        ("fcst", "0.3", "probability", 0.3),
        ("ecmwf", "7", "point", 7),
    ],
)
def test_names_and_values_give_the_kind(read, header, cells, kind, expected):
    forecast = read(f"date,obs,{header}\n2001-01-01,1,{cells}\n").forecasts["t"]
    assert forecast.kind == kind
    assert_allclose(forecast.values[0], expected)


def test_columns_without_a_role_never_affect_the_cases(read):
    pairs = read("date,obs,fcst,note,x\n2001-01-01,1,2,,\n2001-01-02,3,4,wet,oops\n")
    assert_array_equal(pairs.forecasts["t"].values, [2, 4])
    assert pairs.forecasts["t"].values.note.values.tolist() == ["", "wet"]


def test_a_date_beside_a_lead_is_told_by_the_observations(read):
    rows = "date,lead_days,obs,fcst\n2001-01-01,1,{},0\n2001-01-01,2,{},0\n"
    assert read(rows.format(1, 2)).observed.time.dt.day.values.tolist() == [2, 3]
    assert read(rows.format(1, 1)).observed.time.dt.day.values.tolist() == [1, 1]


def test_a_real_value_that_looks_like_a_code_is_kept(read):
    assert read("obs,fcst\n-999,1\n-1500,2\n").observed.values.tolist() == [-999, -1500]
    assert np.isnan(read("obs,fcst\n-1,1\n3,2\n", missing="-1").observed[0])


def test_a_table_of_stations_as_a_series(tmp_path):
    (tmp_path / "t.csv").write_text("year,month,site,rain (mm)\n2001,Jan,a,1\n2001,Feb,b,2\n")
    series = read_series(tmp_path / "t.csv")
    assert_array_equal(series, [[1, np.nan], [np.nan, 2]])
    assert (series.dims, series.units) == (("time", "station"), "mm")
    assert series.end[-1] == np.datetime64("2001-03-01")


def test_scattered_rows_need_memory_in_proportion():
    count = 20_000
    table = pd.DataFrame(
        {"time": pd.date_range("1950", periods=count), "station": np.arange(count)}
    )
    tracemalloc.start()
    pairs = match(table.assign(fcst=1.0), table.assign(obs=2.0))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_array_equal(pairs.rows, np.arange(count))
    assert peak < 1000 * count


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(["clean", "semicolons", "spaces", "%d/%m/%Y"]),
    st.lists(
        st.tuples(
            st.integers(0, 115), st.integers(0, 9), st.sampled_from([*'",;\n\r\t 0-9.e\0x', ""])
        ),
        max_size=3,
    ),
)
def test_corruption_gives_a_result_or_a_clear_error(read, name, edits):
    text = SAVED[name]
    for at, length, inserted in edits:
        text = text[:at] + inserted + text[at + length :]
    try:
        assert read(text).observed.size <= 4
    except VerifError as error:
        assert "t.csv" in str(error)
        assert "cannot read it" not in str(error)
