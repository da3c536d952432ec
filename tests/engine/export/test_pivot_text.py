import subprocess

import bs4
import pytest

import engine
from engine.edits.pivots.groups import Grouping
from engine.edits.pivots.table import PivotSpec
from engine.export.pivot_text import PivotText
from tests import libreoffice
from tests.invented import table_of

TABLE = table_of(
    ward=["=1+1", "=1+1", "<b>é\tx", "007", "007", "007"],
    month=["2024-01", "@2", "2024-01", "2024-01", "2024-01", "@2"],
    amount=[0.1, 0.2, 1234.5, -1.25, -3.0, 2.0],
)


def text_of(*summaries, values=("amount",)):
    return PivotText.of(TABLE, PivotSpec((Grouping("ward"),), (Grouping("month"),), values, summaries), engine.Work())


def test_only_the_numbers_of_a_copy_take_another_decimal_mark():
    plain, markup = text_of().for_clipboard(engine.Work(), decimal_mark=",")
    assert plain.splitlines()[1] == "007\t-4,25\t2\t-2,25" and 'x:num="-4.25"' in markup


def test_a_copy_has_exact_numbers_and_labels_that_cannot_run():
    plain, markup = text_of().for_clipboard(engine.Work())
    assert plain.splitlines() == [
        "ward\t2024-01\t'@2\tTotal",
        "007\t-4.25\t2\t-2.25",
        "<b>é x\t1234.5\t\t1234.5",
        "'=1+1\t0.1\t0.2\t0.3",
        "Total\t1230.35\t2.2\t1232.55",
    ]
    rows = [[cell.text for cell in row] for row in bs4.BeautifulSoup(markup, "html.parser").find_all("tr")]
    assert rows[2:4] == [["<b>é x", "1,234.50", "", "1,234.50"], ["'=1+1", "0.10", "0.20", "0.30"]]
    assert markup.isascii()


@libreoffice.needs_libreoffice
def test_a_spreadsheet_takes_numbers_as_numbers_and_labels_as_text(tmp_path):
    (tmp_path / "copy.html").write_text(text_of().for_clipboard(engine.Work())[1])
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--infilter=HTML (StarCalc)", "--convert-to", "xlsx", "copy.html"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert libreoffice.read(tmp_path / "copy.xlsx")[:3] == [
        ["ward", "2024-01", "'@2", "Total"],
        ["007", -4.25, 2, -2.25],
        ["<b>é x", 1234.5, "", 1234.5],
    ]


def test_several_summaries_get_a_line_of_headings_and_share_cells():
    text = text_of("size_percent", "median_quartiles")
    lines = text.for_clipboard(engine.Work(), range(1), range(1, 3))[0].splitlines()
    assert lines == [
        "\t2024-01\t2024-01",
        "ward\tn (%)\tmedian (quartiles)",
        "007\t2 (50.0%)\t−2.12 (−2.56 to −1.69)",
    ]
    sheet = text.sheet()
    assert sheet.headings[:2] == ("ward", "2024-01, n (%)") and sheet.rows[-1][-2] == "6 (100.0%)"
    assert "of its column" in sheet.caption and text_of("size", values=()).sheet().rows[-1] == ("Total", 4, 2, 6)


def test_too_much_to_pin_is_refused():
    text = PivotText.of(
        table_of(a=range(200), b=range(200)), PivotSpec((Grouping("a"),), (Grouping("b"),)), engine.Work()
    )
    with pytest.raises(engine.InputError, match="At most 20,000 cells"):
        text.sheet()
