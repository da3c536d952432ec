import numpy as np
import pytest

from engine.core.errors import InputError
from engine.tables.column import Column, Style
from engine.tables.kinds import convert


def test_numbers_become_labels_as_spelt(read_column, shown):
    numbers = read_column(["0", "1", "1", "1.0", "07", "NA", "", "inf", "2.5"])["x"]
    column, notes = convert(numbers, "category")
    assert shown(column) == ["0", "1", "1", "1", "07", "", "", "", "2.5"]
    assert (notes[0].code, notes[0].params["examples"]) == ("spellings_unified", ["1.0"])


def test_a_change_of_kind_loses_nothing(read_column, shown):
    written = ["1", "2", "2B", "3C"]
    numbers, notes = convert(read_column(written)["x"], "number")
    assert shown(numbers) == ["1", "2", "", ""]
    assert (notes[0].code, notes[0].params["cells"], notes[0].params["examples"]) == ("not_numbers", 2, ["2B"])
    assert shown(convert(numbers, "text")[0]) == written


def test_long_ids_stay_apart(read_column):
    numbers, _ = convert(read_column(["7310000000000000001", "7310000000000000002"])["x"], "number")
    assert convert(numbers, "category")[0].level_count == 2


def test_digits_become_dates(read_column, shown):
    assert shown(convert(read_column(["20240131", "1999"])["x"], "date")[0]) == ["2024-01-31", "1999-01-01"]


@pytest.mark.parametrize(("kind", "cause"), [("number", "“oak”"), ("date", "“oak”"), ("colour", "not a kind")])
def test_refusals(read_column, kind, cause):
    with pytest.raises(InputError, match=cause):
        convert(read_column(["oak", "elm"])["x"], kind)


@pytest.mark.parametrize("kind", ["number", "date", "category", "text"])
def test_a_column_of_gaps_takes_any_kind(read_column, kind):
    column, _ = convert(read_column(["", "#N/A"])["x"], kind)
    assert (column.kind, column.gap_count) == (kind, 2)


@pytest.mark.parametrize(
    ("written", "style", "meant", "changed"),
    [
        (["1.234"], Style(decimal_mark=","), ["1234"], True),
        (["1,234"], Style(decimal_mark=","), ["1.234"], True),
        (["1.234", "0.5"], Style(decimal_mark=","), ["1.234", "0.5"], False),
        (["01/02/2024"], Style(day_first=False), ["2024-01-02"], True),
        (["01/02/2024", "13/02/2024"], Style(day_first=False), ["2024-02-01", "2024-02-13"], False),
    ],
)
def test_style_settles_only_what_is_ambiguous(read_column, shown, written, style, meant, changed):
    column = read_column(written)["x"]
    converted, notes = convert(column, column.kind, style)
    assert (shown(converted), bool(notes)) == (meant, changed)


def test_numbers_from_no_file_ignore_style(shown):
    column = Column("x", "number", np.array([1.234, np.nan, 2]))
    assert shown(convert(column, "number", Style(decimal_mark=","))[0]) == ["1.234", "", "2"]
    assert shown(convert(column, "category")[0]) == ["1.234", "", "2"]
