"""What kind a column is, and what its cells mean."""

import pytest

EIGHT = list("12345678")
SPELT_DAYS = [
    "2024-03-25",
    "2024/3/25",
    "2024.03.25",
    "25/03/2024",
    "3/25/2024",
    "25.3.2024",
    "25.03.24",
    "25-Mar-24",
    "25MAR2024",
    "March 25, 2024",
    "Mon, 25th of March 2024",
    "25. März 2024",
    "25 de marzo de 2024",
    "2024年3月25日",
    "Mar. 25 2024",
    "Mo, 25.03.2024",
    "lundi 25/03/2024",
]


@pytest.mark.parametrize(
    ("written", "meant", "code"),
    [
        (["-.5", "1e3", " 7\xa0", "+2"], ["-0.5", "1000", "7", "2"], None),
        (["1.234", "2.500"], ["1.234", "2.5"], None),
        (["−3", "１２"], ["-3", "12"], None),
        (["1,5", "1,234"], ["1.5", "1.234"], "decimal_commas"),
        (["1,234", "12"], ["1234", "12"], "comma_as_thousands"),
        (["3.250", "870"], ["3.25", "870"], "dot_as_decimal"),
        (["1.234,5", "2.000"], ["1234.5", "2000"], "thousands_marks"),
        (["1 234,5", "2\u202f000"], ["1234.5", "2000"], "thousands_marks"),
        (["1'234.5", "12,34,567"], ["1234.5", "1234567"], "thousands_marks"),
        (["1.5", "2.5", "3,5"], ["1.5", "2.5", "3.5"], "mixed_decimal_marks"),
        (
            ["$1,200.50", "($3)", "-$4", "$-5", "$ (6)", " $ - "],
            ["1200.5", "-3", "-4", "-5", "-6", "0"],
            "units_dropped",
        ),
        (["12,50 €", "3 €"], ["12.5", "3"], "units_dropped"),
        (["12%", "3.5 %", "(2%)"], ["12", "3.5", "-2"], "percent_signs"),
        (["89,- €", "1.200,–", "-4,--", "4,50 €"], ["89", "1200", "-4", "4.5"], "units_dropped"),
        (["CHF 12.-", "CHF 1'200.–", "CHF 3.50"], ["12", "1200", "3.5"], "units_dropped"),
        (["1.5D-03", "-.25D+01"], ["0.0015", "-2.5"], None),
        (["5.9 H", "2.9 L", "4.1", "7 (H)"], ["5.9", "2.9", "4.1", "7"], "flags_dropped"),
        (["7am", "12 AM", "7.30pm", "19:15"], ["7", "0", "19.5", "19.25"], "times_as_hours"),
        (["5-", "6"], ["-5", "6"], "bracketed_negatives"),
        (["5 kg", "6kg"], ["5", "6"], "units_dropped"),
        (["1 kg", "2 kg", "3 kg", "4 kg", "500 g"], ["1", "2", "3", "4", "0.5"], "units_converted"),
        (["$1", "$2", "$3", "$4", "€5"], ["1", "2", "3", "4", ""], "not_numbers"),
        (["3", "NA", "n/A", "NULL", "-", "#DIV/0!", "None", "?", "4"], ["3", *[""] * 7, "4"], "read_as_gaps"),
        (["1.5", "inf", "-Infinity", "1e999"], ["1.5", "", "", ""], "infinite_cells"),
        ([*EIGHT, "about 9"], [*EIGHT, ""], "not_numbers"),
    ],
)
def test_numbers(read_column, shown, noted, written, meant, code):
    table = read_column(written)
    assert (table["x"].kind, shown(table["x"])) == ("number", meant)
    assert code in noted(table) if code else not table.notes


@pytest.mark.parametrize(
    ("written", "code", "cells", "example"),
    [
        (["1 kg", "2 kg", "3 kg", "4 kg", "500 g"], "units_converted", 1, "500 g"),
        (["$1", "$2", "$3", "$4", "€5"], "not_numbers", 1, "€5"),
        (["3", "NA", "n/A", "NULL", "-", "#DIV/0!", "None", "?", "4"], "read_as_gaps", 7, "NA"),
        ([*EIGHT, "about 9"], "not_numbers", 1, "about 9"),
    ],
)
def test_a_note_counts_its_cells_and_gives_an_example(read_column, noted, written, code, cells, example):
    params = noted(read_column(written))[code]
    assert (params["cells"], params["examples"]) == (cells, [example])


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        *((day, "2024-03-25") for day in SPELT_DAYS),
        ("2024-03-25T14:30:05Z", "2024-03-25 14:30:05"),
        ("2024-03-25 14:30:05.25", "2024-03-25 14:30:05.250000"),
        ("2024-03-25T14:30:00-02:30", "2024-03-25 17:00:00"),
        ("3/25/2024 2:30 PM", "2024-03-25 14:30:00"),
        ("3/25/2024 12:05:00 am", "2024-03-25 00:05:00"),
        ("Mon Mar 25 14:30:05 2024", "2024-03-25 14:30:05"),
        ("25/03/68", "1968-03-25"),
        *((month, "2024-03-01") for month in ("2024-03", "March 2024", "03/2024", "Mar-24")),
    ],
)
def test_dates(read_column, shown, written, meant):
    column = read_column([written, "NA", written])["x"]
    assert (column.kind, shown(column)) == ("date", [meant, "", meant])


def test_one_order_serves_a_whole_column(read_column, shown):
    table = read_column(["01/02/2024"] * 500 + ["01/13/2024"])
    assert shown(table["x"])[0] == "2024-01-02"
    assert not table["x"].style.day_first
    assert not table.notes


def test_a_guessed_order_is_a_warning(read_column, shown):
    table = read_column(["01/02/2024", "03/04/2024"])
    assert shown(table["x"]) == ["2024-02-01", "2024-04-03"]
    assert table.notes[0].warning


def test_clear_columns_settle_unclear_ones(read, shown):
    table = read("a;b;c;d;n\n1,5;2.500;01/02/2024;01/13/2024;7\n")
    assert shown(table["b"]) + shown(table["c"]) == ["2500", "2024-01-02"]
    assert table["n"].style.decimal_mark == ","


def test_a_day_that_does_not_exist_is_a_gap(read_column, shown, noted):
    table = read_column([f"2023-02-{day}" for day in range(20, 30)])
    assert shown(table["x"])[-2:] == ["2023-02-28", ""]
    assert noted(table)["not_dates"]["examples"] == ["2023-02-29"]


def test_eight_digits_are_dates_only_under_such_a_name(read):
    assert read("start_date,order\n20240131,20240131\n").kinds == {"start_date": "date", "order": "number"}


@pytest.mark.parametrize(
    "written",
    [
        ["01820", "20359"],
        [*EIGHT * 3, "07"],
        ["7310000000000000001", "7310000000000000002"],
        [*EIGHT * 5, "2B", "3C"],
        ["0", "1", "2", "3+", "3+"],
        ["EU", "NA", "AS"],
        ["None", "Single", "unknown"],
        ["+", "-"],
        ["1.2.10", "1.3.11"],
        ["2010-11", "2011-12", "2012-13"],
        ["13/01/2024", "01/13/2024"],
        ["10-20", "1-5"],
        ["1:40", "1:160"],
        ["$5", "EUR 6", "GBP 7"],
    ],
)
def test_labels_stay_as_written(read_column, shown, written):
    column = read_column(written)["x"]
    assert (column.kind, shown(column)) == ("category", written)


def test_na_among_words_follows_the_rest_of_the_file(read, shown, noted):
    assert shown(read("sex,mass\nmale,1\nNA,NA\nfemale,3\n")["sex"]) == ["male", "", "female"]
    alone = read("sex,mass\nmale,1\nNA,2\nfemale,3\n")
    assert shown(alone["sex"]) == ["male", "NA", "female"]
    assert "gap_mark_kept" in noted(alone)


def test_spaces_and_split_accents_make_no_new_labels(read_column):
    column = read_column(["café", " café", "cafe\u0301\xa0", "  "])["x"]
    assert (column.levels, column.gap_count) == (("café",), 1)
    assert column.cells.to_pylist() == ["café", " café", "cafe\u0301\xa0", None]


def test_labels_that_look_alike_are_pointed_out(read_column, noted):
    assert noted(read_column(["male", "male", "MALE"]))["alike_labels"]["examples"] == ["MALE"]


def test_text_is_where_most_values_differ(read_column):
    assert read_column([f"state {n % 50}" for n in range(2000)])["x"].kind == "category"
    assert read_column([f"name {n % 80}" for n in range(100)])["x"].kind == "text"
    assert read_column(["a", "b", "c"])["x"].kind == "category"


def test_one_note_covers_many_columns(read):
    table = read(
        ",".join(f"c{n}" for n in range(300)) + "\n" + "1.5," * 299 + "1\n" + "NA," * 299 + "NA\n" + "2," * 299 + "2"
    )
    assert [len(note.columns) for note in table.notes] == [300]
