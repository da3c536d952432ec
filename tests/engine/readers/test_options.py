"""Choices about reading, the other readings that notes offer, and the preview."""

import time

import pytest

from engine.core.errors import InputError
from engine.core.work import Work
from engine.readers import preview as previewing
from engine.readers.read import read_source
from engine.tables.source import Source
from tests.invented import cells_of


def last_column(table):
    return cells_of(table, table.names[-1])


def numbered(*cells, name="x"):
    return f"n\t{name}\n" + "".join(f"r{row}\t{cell}\n" for row, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("text", "first", "label", "second"),
    [
        (numbered("1,234", "2,500"), ["1234", "2500"], "Read as decimals", ["1.234", "2.5"]),
        ("n;x\na;1,234\nb;2,500\n", ["1.234", "2.5"], "Read as thousands", ["1234", "2500"]),
        (numbered("3.250", "870"), ["3.25", "870"], "Read as thousands", ["3250", "870"]),
        (numbered("01/02/2024"), ["2024-02-01"], "Read month first", ["2024-01-02"]),
        (numbered("25/03/41"), ["2041-03-25"], "Read as 1900 to 1999", ["1941-03-25"]),
        (numbered("007", "010"), ["007", "010"], "Read as numbers", ["7", "10"]),
        (numbered("8:30", "1:15 PM"), ["8.5", "13.25"], "Read as categories", ["8:30", "1:15 PM"]),
        (numbered(*"6789", "<5"), [*"67895"], "Read <5 as 2.5", [*"6789", "2.5"]),
        (numbered(*"1789", "None"), [*"1789", ""], "Read as 0", [*"17890"]),
        (numbered(*"61789", 9999), [*"61789", "9999"], "Read 9999 as a gap", [*"61789", ""]),
        (numbered("yes", "N/A"), ["yes", ""], "Read as labels, not gaps", ["yes", "N/A"]),
        (numbered("yes", "missing"), ["yes", "missing"], "Read as gaps", ["yes", ""]),
        (numbered(45321, name="visit date"), ["2024-01-30"], "Read as numbers", ["45321"]),
        (numbered(45321, name="admitted"), ["45321"], "Read as dates", ["2024-01-30"]),
        (numbered(1, 2, 4) + "Total\t7\n", [*"124"], "Put it back", [*"1247"]),
        ("5\t7\n3\t2\n9\t1\n", [*"721"], "Use row 1 as names", [*"21"]),
        (numbered(1, 2, 3) + "\nk\tv\na\t8\nb\t9\n", [*"123"], "Read the table at row 6", [*"89"]),
    ],
)
def test_a_note_offers_the_other_reading(text, first, label, second):
    table = read_source(Source(text=text))
    (fix,) = (fix for note in table.notes for fix in note.fixes if fix.label == label)
    assert (last_column(table), last_column(read_source(fix.source))) == (first, second)


def test_a_column_outranks_the_file(read, shown):
    source = read("a;b\n1,250;1,250\n99;99\n", decimal_mark=".", gap_marks=[99]).source
    table = read_source(Source(source.path, source.options.with_columns({"b": {"decimal_mark": ","}})))
    assert (shown(table["a"]), shown(table["b"])) == (["1250", ""], ["1.25", ""])


def test_choices_that_cannot_apply_are_never_silent(read, noted):
    assert noted(read("a\n1\n", kinds={"absent": "text"}))["unused_column_options"] == {"names": ["absent"]}
    assert "unused_sheet_option" in noted(read("a\n1\n", sheet="Data"))
    with pytest.raises(InputError, match="not an option"):
        read("a\n1\n", colour="red")


def test_non_breaking_spaces_make_no_second_label(read_column, noted):
    table = read_column(["New Town", "New\u00a0Town"])
    assert table["x"].levels == ("New Town",) and "no_break_spaces" in noted(table)


def test_what_a_spreadsheet_left_behind_is_pointed_out(read, noted):
    assert "long_codes_rounded" in noted(read("order_id,n\n1.23457E+17,1\n1.23458E+17,2\n"))
    assert "total_rows_kept" in noted(read("region,n\nNorth,1\nNorth,2\nNorth Total,3\nSouth,4\n"))


@pytest.mark.parametrize(
    ("text", "encoding", "name"),
    [("Nr;Preis\n1;16 €\n", "cp1252", "Windows-1252"), ("Nr;Preis\n1;16 €\n", "utf-16", "UTF-16")],
)
def test_any_encoding_but_utf8_is_named(read, noted, text, encoding, name):
    table = read(text.encode(encoding))
    assert table["Preis"].data.tolist() == [16] and name in noted(table)["encoding_used"]["encoding"]
    assert name in table.source.summary and "encoding_used" not in noted(read(text))


@pytest.mark.parametrize(("word", "encoding"), [("хлеб", "cp1251"), ("みかん", "cp932"), ("Umeå", "utf-16-le")])
def test_a_preview_spells_the_same_words_in_other_encodings(tmp_path, word, encoding):
    (tmp_path / "a.csv").write_bytes(f"item,n\n{word},1\n".encode(encoding))
    assert previewing.preview(Source(str(tmp_path / "a.csv")), Work()).spellings[encoding] == word


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the time zone cannot be changed here")
def test_the_time_zone_does_not_matter(read_column):
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", "NZST-12")
            time.tzset()
            column = read_column(["2 Jan 1970 00:00", "1970-01-02T02:00+02:00"])["x"]
            assert (column.data.tolist(), column.text_at(0)) == ([86_400, 86_400], "1970-01-02")
    finally:
        time.tzset()


def test_a_preview_reads_only_the_start(monkeypatch):
    monkeypatch.setattr(previewing, "PREVIEWED_BYTES", 100)
    made = previewing.preview(Source(text="Survey\n\n" + numbered(*range(100))), Work())
    assert (made.partial, made.found.header_row, made.found.separator, made.rows[0]) == (True, 3, "\t", 3)
    assert last_column(made.table) == list(map(str, range(len(made.table)))) and len(made.table) < 100
    refused = previewing.preview(made.source.changed(header_row=2), Work(), made)
    assert (refused.table, refused.raw[0].text_at(0)) == (None, "Survey") and "row 2" in refused.refusal
