import csv

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.export.csv_file import write_csv


@pytest.fixture
def path(tmp_path):
    return tmp_path / "result.csv"


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_csv_keeps_text_precision_and_gaps(path):
    columns = [
        ("naïve, name", pa.chunked_array([['say "é"', "two\nlines"], [None]])),
        ("x", pa.array([0.1 + 0.2, np.nan, None])),
        ("x", pa.array([123456789012345.0, -2.0, np.nan])),
        ("class", pa.array(["a", None, "=a"]).dictionary_encode()),
        ("far", pa.array([-np.inf, 1.5, None])),
    ]
    write_csv(path, columns)
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    assert rows_of(path) == [
        ["naïve, name", "x", "x", "class", "far"],
        ['say "é"', "0.30000000000000004", "123456789012345", "a", "'-inf"],
        ["two\nlines", "", "-2", "", "1.5"],
        ["", "", "", "'=a", ""],
    ]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\tx", "\r=1", "-1\n=2", "--1", "-e1", "=5"])
def test_formulas_are_defused_in_cells_and_headings(path, text):
    write_csv(path, [(text, pa.array([text]))])
    assert rows_of(path) == [[f"'{text}"]] * 2


@pytest.mark.parametrize(
    "text", ["-3.5", "-1,5", "-5%", "-", "+7", "-.5", "-1e-9", "-1,234.5", "-1 234,5", "a=b", "<=5"]
)
def test_numbers_and_ordinary_text_are_left_alone(path, text):
    write_csv(path, [(text, pa.array([text]))])
    assert rows_of(path) == [[text]] * 2


def test_a_long_file_has_one_heading_and_a_row_for_every_gap(path):
    numbers = np.arange(600_000)
    write_csv(path, [("n", pa.array(numbers, mask=numbers == 1))])
    rows = rows_of(path)
    assert (rows[:4], rows[-1], len(rows)) == ([["n"], ["0"], [""], ["2"]], ["599999"], 600_001)


def test_no_rows_still_gives_headings(path):
    write_csv(path, [("a", pa.array([], pa.string())), ("b", pa.array([], pa.float64()))])
    assert rows_of(path) == [["a", "b"]]


def test_only_what_needs_quotation_marks_has_them(path):
    texts = ["007", "5.25", "two words", "1,5", "a;=1", 'a "b"', " a", "=a,b", None]
    write_csv(path, [("as read", pa.array(texts)), ("n, kg", pa.array(np.arange(9) / 2))])
    assert path.read_text("utf-8-sig").splitlines() == [
        'as read,"n, kg"',
        "007,0",
        "5.25,0.5",
        "two words,1",
        '"1,5",1.5',
        '"a;=1",2',
        '"a ""b""",2.5',
        '" a",3',
        '"\'=a,b",3.5',
        ",4",
    ]


def test_a_lone_column_is_not_split_at_its_spaces(path):
    write_csv(path, [("a b", pa.array(["1 2", "3 4", "5 6"]))])
    assert engine.read_table(path).frame.to_dict("list") == {"a b": ["1 2", "3 4", "5 6"]}


@given(st.data(), st.integers(1, 3))
def test_any_text_reads_back_in_its_place(tmp_path_factory, data, width):
    cell = st.text('a1é ",;\t\r\n').filter(lambda text: not text.startswith(("\t", "\r")))
    rows = data.draw(st.lists(st.lists(cell, min_size=width, max_size=width), min_size=1))
    path = tmp_path_factory.getbasetemp() / "any.csv"
    write_csv(path, [("a", pa.array(cells)) for cells in zip(*rows, strict=True)])
    assert rows_of(path)[1:] == rows
