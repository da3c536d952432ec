"""Less usual layouts and types in what other programs export."""

import io

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import engine
from engine.readers.sheet_strays import remove_strays
from tests.invented import cells_of

PAGE = "<table><tr><td>a<td>b<tr><td>1<td>x<tr><td>2<td>y</table>"


@pytest.mark.parametrize(
    "text",
    [
        f"<br><font>Report</font>{PAGE}",
        PAGE.replace("<td>2", '<td><span style="display:none">0002</span>2'),
        (
            'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="b"\n\n--b\nContent-Type: text/html\n'
            f"Content-Transfer-Encoding: quoted-printable\n\n<p id=3D1>{PAGE[:20]}=\n{PAGE[20:]}\n--b--\n"
        ),
        "<table><row><a>1</a><b>x</b></row><row><a>2</a><b>y</b></row></table>",
        "<r>"
        + "".join(f'<o><field name="a">{a}</field><field name="b">{b}</field></o>' for a, b in ("1x", "2y"))
        + "</r>",
        '[{"page": 1}, [{"a": 1, "b": "x"}, {"a": 2, "b": "y"}]]',
        "a\tb\n1 2\tx y\n\tclass\n1\tx\n2\ty\n",
    ],
)
def test_the_same_table(tmp_path, text):
    (path := tmp_path / "a.tab").write_text(text)
    assert cells_of(engine.read_table(path)) == {"a": ["1", "2"], "b": ["x", "y"]}


def test_records_in_groups_are_all_read(read):
    table = read('<r><g n="A"><o v="2"/><o v="3"/><o v="4"/></g><g n="B"><o v="5"/></g></r>')
    assert cells_of(table) == {"g.n": ["A", "A", "A", "B"], "v": ["2", "3", "4", "5"]}


def test_a_footnote_is_no_digit_and_a_cut_page_is_refused(read):
    assert cells_of(read(PAGE.replace("<td>2", "<td>2<sup>1</sup>")))["a"] == ["1", "2^1"]
    with pytest.raises(engine.InputError, match="cut short"):
        read(PAGE.removesuffix("y</table>"))


def test_a_true_number_beside_text_with_a_comma(read):
    assert read('[{"w": "1,5"}, {"w": 2.125}]')["w"].data.tolist() == [1.5, 2.125]


def test_stata_periods_and_short_floats(read):
    days = pd.to_datetime(["2024-04-01", None, "1958-10-01"])
    frame = pd.DataFrame({"m": days, "q": days, "f": np.float32([0.1, 2.7, np.nan])})
    frame.to_stata(data := io.BytesIO(), convert_dates={"m": "tm", "q": "tq"}, write_index=False)
    shown = ["2024-04-01", "", "1958-10-01"]
    assert cells_of(read(data.getvalue())) == {"m": shown, "q": shown, "f": ["0.1", "2.7", ""]}


@pytest.mark.parametrize(
    ("suffix", "written", "stored", "shown"),
    [
        ("dta", "%tdDD/NN/CCYY", 23_467, "2024-04-01"),
        ("sav", "MOYR8", 13_931_308_800, "2024-04-01"),
        ("sav", "TIME8", 90_000, "25"),
    ],
)
def test_formats_of_dates_and_durations(tmp_path, suffix, written, stored, shown):
    write = getattr(pyreadstat, f"write_{suffix}")
    write(pd.DataFrame({"x": [float(stored)]}), tmp_path / "a", variable_format={"x": written})
    assert cells_of(engine.read_table(tmp_path / "a")) == {"x": [shown]}


def test_a_cut_sas_transport_file_is_refused(read, tmp_path):
    pyreadstat.write_xport(pd.DataFrame({"x": np.arange(99.0)}), tmp_path / "a")
    with pytest.raises(engine.InputError, match="incomplete"):
        read((tmp_path / "a").read_bytes()[:-100])


def test_periods_of_pandas_in_parquet(read):
    frame = pd.DataFrame({"p": pd.PeriodIndex(["2020Q3", None], freq="Q"), "n": [1, 2]})
    assert cells_of(read(frame.to_parquet()))["p"] == ["2020-07-01", ""]


@pytest.mark.parametrize(
    "headings",
    [
        "id,Q1,Q2\nNummer,Wie geht es Ihnen?,Wo wohnen Sie?",
        "id,Q1,Q2\nNumber,Mood,Town\n{'ImportId': 'id'},{'ImportId': 'QID1'},{'ImportId': 'QID2'}",
        "id,¿Ánimo?,¿Ciudad?\n,Respuesta,Respuesta abierta",
    ],
)
def test_a_survey_of_words_has_no_heading_among_its_answers(read, headings):
    assert len(read(headings + "".join(f"\nR_{row},{'ab'[row % 2]},Ulm" for row in range(6)))) == 6


def test_a_stray_cell_of_an_xls_is_removed():
    rows = [[""] * 256 for _ in range(3_000)]
    rows[0][:2], rows[1][:2], rows[-1][-1] = ["a", "b"], [0, 2], "x"
    assert (remove_strays(rows), rows) == ([(2_999, 255)], [["a", "b"], [0, 2]])
