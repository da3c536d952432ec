"""The files in `workbooks` were written as they are here, and saved again by LibreOffice."""

import contextlib
import datetime
import io
import re
import zipfile
from pathlib import Path

import psutil
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.core.errors import InputError, Stopped
from engine.core.work import Work
from engine.readers import limits
from engine.readers.read import read_source, read_table

SAVED = Path(__file__).with_name("workbooks")


def workbook(fill):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"default_date_format": "mm/dd/yy"}) as book:
        fill(book)
    return data.getvalue()


def write_ward_book(book):
    book.add_worksheet("Notes").write_column("A1", ["About", "Counts by ward"])
    sheet = book.add_worksheet("Visits")
    sheet.merge_range("B1:F1", "Ward survey")
    sheet.write_row("B3", ["ward", "code", "seen", "dose", "ratio"])
    sheet.merge_range("B4:B5", "Süd")
    sheet.write_column("B6", ["North", "North", "North"])
    sheet.write_column("C4", ["007", "010"])
    sheet.write_column("C6", [11, 120, 121], book.add_format({"num_format": "000"}))
    sheet.write_column("D4", [datetime.date(2024, month, 2) for month in range(1, 6)])
    sheet.write_column("E4", [1.234, 2.5, 3, 4, 1_000_000])
    sheet.write_column("F4", [1, 2, 3, 4])
    sheet.write_formula("F8", "=1/0", None, "#DIV/0!")
    book.add_worksheet("Staff").write_column("A1", ["hours", 8, 6])


@pytest.mark.parametrize("ending", ["xlsx", "xls", "ods"])
def test_every_format_gives_the_same_table(read, shown, noted, ending):
    table = read(workbook(write_ward_book) if ending == "xlsx" else (SAVED / f"wards.{ending}").read_bytes())
    assert {column.name: shown(column) for column in table.columns} == {
        "ward": ["Süd", "Süd", "North", "North", "North"],
        "code": ["007", "010", "011", "120", "121"],
        "seen": [f"2024-0{month}-02" for month in range(1, 6)],
        "dose": ["1.234", "2.5", "3", "4", "1000000"],
        "ratio": ["1", "2", "3", "4", ""],
    }
    notes = noted(table)
    assert notes["other_sheets"]["sheet"] == "Visits" and "merged_cells" in notes
    assert "Ward survey" in notes["rows_above_table"]["example"] and "#DIV/0!" in notes["read_as_gaps"]["examples"]


def rewritten(data, pattern, replacement):
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(packed, "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(pattern, replacement, old.read(name)) if "sheet1" in name else old.read(name))
    return packed.getvalue()


@pytest.mark.parametrize(
    ("pattern", "replacement", "code", "params"),
    [
        (rb'(r="\w+") t="e"', rb't="e" \1', "read_as_gaps", {"examples": ["#N/A"]}),
        (rb' r="\w+"', b"", "read_as_gaps", {"examples": ["#N/A"]}),
        (
            rb"<(/?)(?=[a-z])|(xmlns)(?==)",
            lambda found: b"xmlns:x" if found[2] else found[0] + b"x:",
            "read_as_gaps",
            {"examples": ["#N/A"]},
        ),
        (rb' t="e"|#N/A', b"", "uncalculated_formulas", {"count": 1, "cell": "B3"}),
    ],
)
def test_errors_are_found_however_a_program_writes_them(read, shown, noted, pattern, replacement, code, params):
    def fill(book):
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["n", 1, 2, 3])
        sheet.write_column("B1", ["x", 5, None, 7])
        sheet.write_formula("B3", "=NA()", None, "#N/A")

    table = read(rewritten(workbook(fill), pattern, replacement))
    assert shown(table["x"]) == ["5", "", "7"] and params.items() <= noted(table)[code].items()


def test_other_sheets_are_offered(read):
    fixes = {fix.label: fix for fix in read(workbook(write_ward_book), "wards.xlsx").notes[0].fixes}
    table = read_source(fixes["Read “Staff”"].source)
    assert (table.name, table.names) == ("wards.xlsx (Staff)", ("hours",))
    with pytest.raises(InputError, match="choose among “Notes”, “Visits” and “Staff”"):
        read(workbook(write_ward_book), sheet="Beds")


def test_cells_are_read_by_value_but_codes_keep_their_zeros(read, shown):
    cells = {
        "00000": (1820, "01820"),
        "0%": (0.45, "0.45"),
        "hh:mm": (datetime.time(8, 30), "8.5"),
        "[h]:mm": (1.5, "36"),
        "mmm-yy": (datetime.datetime(2024, 3, 5, 13), "2024-03-05 13:00:00"),
        "#,##0": (1234.5, "1234.5"),
    }

    def fill(book):
        sheet = book.add_worksheet()
        for place, (code, (value, _)) in enumerate(cells.items()):
            sheet.write(0, place, f"column {'abcdef'[place]}")
            sheet.write_column(1, place, [value] * 2, book.add_format({"num_format": code}))

    assert [shown(column)[0] for column in read(workbook(fill)).columns] == [text for _, text in cells.values()]


@pytest.mark.parametrize("cell", ["XFD1048576", "CM1048576", "XFD30", "A900000"])
def test_a_stray_far_cell_is_left_out(read, noted, cell):
    def fill(book):
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["x", *range(40)])
        sheet.write(cell, "oops")

    table = read(workbook(fill))
    assert table["x"].data.tolist() == list(range(40)) and len(table.columns) == 1
    assert noted(table)["stray_cells"] == {"count": 1, "cell": cell}


def test_a_stray_far_cell_in_an_ods(noted):
    table = read_table(SAVED / "stray.ods")
    assert (len(table), table.names, noted(table)["stray_cells"]["cell"]) == (8, ("a", "b"), "CM1048576")


def test_a_sheet_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MOST_SHEET_CELLS", 1_000)
    with pytest.raises(InputError, match="limit of 1,000 cells"):
        read(workbook(lambda book: book.add_worksheet().write("Z100", 1)))


def write_time_book(book):
    sheet = book.add_worksheet()
    sheet.write_row("A1", ["over", "born"])
    sheet.write_column("A2", [-1 / 48, 0.5, 1, 1.25], book.add_format({"num_format": "h:mm"}))
    sheet.write_column("B2", [-3_000, -1, 61, 45_000], book.add_format({"num_format": "dd/mm/yyyy"}))


@pytest.mark.parametrize("saved", [None, "times.xls", "times.ods"])
def test_times_outside_a_day_and_dates_before_1900(read, shown, saved):
    table = read((SAVED / saved).read_bytes() if saved else workbook(write_time_book))
    assert table["over"].data.tolist() == [-0.5, 12, 24, 30]
    assert shown(table["born"]) == ["1891-10-13", "1899-12-29", "1900-03-01", "2023-03-15"]


@pytest.mark.parametrize(("results", "expected"), [((0, 0), ["", ""]), ((0, 4), ["0", "4"])])
def test_formulas_that_were_never_calculated_are_gaps(read, shown, noted, results, expected):
    def fill(book):
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["x", "twice"])
        for row, result in enumerate(results, 1):
            sheet.write(row, 0, 2 * row - 2)
            sheet.write_formula(row, 1, f"=2*A{row + 1}", None, result)

    table = read(workbook(fill))
    assert shown(table["twice"]) == expected and ("uncalculated_formulas" in noted(table)) == (results == (0, 0))


def test_unpacked_size_is_limited(read, monkeypatch):
    data = workbook(write_ward_book)
    monkeypatch.setattr(limits, "MOST_BYTES", len(data) + 1)
    with pytest.raises(InputError, match="unpacked"):
        read(data)


def test_stop_leaves_no_process(read):
    before = set(psutil.Process().children())
    work = Work(lambda fraction, text: fraction > 0.15 and work.stop())
    with pytest.raises(Stopped):
        read(workbook(write_ward_book), work=work)
    assert set(psutil.Process().children()) <= before


@settings(max_examples=12)
@given(st.sampled_from(["sheet2.xml", "sharedStrings.xml", "workbook.xml", ""]), st.floats(0, 1), st.binary(max_size=4))
def test_damaged_bytes(read, part, share, replacement):
    def damaged(data):
        at = int(len(data) * share)
        return data[:at] + replacement + data[at + 3 :]

    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook(write_ward_book))) as whole, zipfile.ZipFile(packed, "w") as broken:
        for name in whole.namelist():
            broken.writestr(name, damaged(whole.read(name)) if Path(name).name == part else whole.read(name))
    with contextlib.suppress(InputError):
        assert len(read(packed.getvalue() if part else damaged(packed.getvalue()))) > 0
