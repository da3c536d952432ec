"""Separators, quotes, headers and footers."""

import gzip

import pytest

from engine.edits.quick_fixes import notes_with_edits
from engine.readers import delimited
from engine.readers.read import read_source
from tests.invented import cells_of

HEAD = "site,depth,count\n"
ROWS = "north,1.5,10\nsouth,2.25,20\nnorth,3,35\neast,4.5,41\n"
CLEAN = HEAD + ROWS
EXPECTED = {
    "site": ["north", "south", "north", "east"],
    "depth": ["1.5", "2.25", "3", "4.5"],
    "count": ["10", "20", "35", "41"],
}


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN + "\n\n,,\n",
        "\n\n" + CLEAN,
        "\ufeff" + CLEAN,
        CLEAN + "\x1a",
        "sep=:\n" + CLEAN.replace(",", ":"),
        *(CLEAN.replace(",", separator) for separator in ";\t|"),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", ",\n")),
        HEAD + ROWS.replace("\n", ",\n"),
        "# " + CLEAN,
        CLEAN.replace("north,", '"north" ,').replace(",10", ', "10"'),
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
)
def test_harmless_differences_need_no_note(read, content):
    table = read(content)
    assert cells_of(table) == EXPECTED
    assert table.notes == ()


@pytest.mark.parametrize(
    ("content", "code", "params"),
    [
        ("Survey of 2024\n" + CLEAN, "rows_above_table", {"rows": 1, "first": 1}),
        ("Survey,,\nBatch,17,\nRun,4,\nLot,9,\n,,\n" + CLEAN, "rows_above_table", {"rows": 4}),
        ("Survey, spring\n\n" + CLEAN.replace(",", ";"), "rows_above_table", {"rows": 1}),
        ("".join(f"line {n} of the preface\n" for n in range(30)) + CLEAN, "rows_above_table", {"rows": 30}),
        ("# made by a logger, version 2, in May\n" + CLEAN, "rows_above_table", {"rows": 1}),
        (",Measured,\n" + CLEAN, "rows_above_table", {"rows": 1, "first": 1}),
        ("Place,Measured,Measured\n" + CLEAN, "rows_above_table", {"rows": 1, "first": 1}),
        (HEAD + ",-,-\n" + ROWS, "subheading_rows", {"rows": 1, "first": 2}),
        (HEAD + ",m,-\n" + ROWS, "subheading_rows", {"rows": 1, "first": 2}),
        (HEAD + "text,(m),(n)\n" + ROWS, "subheading_rows", {"rows": 1, "first": 2}),
        (
            HEAD + "Where was it found?,How deep was it there?,How many were there?\n" + ROWS,
            "subheading_rows",
            {"rows": 1, "first": 2},
        ),
        ("```csv\n" + CLEAN + "```\n", "rows_above_table", {"rows": 1, "first": 1}),
        (CLEAN + "Total,11.25,106\n", "footer_totals", {"rows": 1, "first": 6}),
        (CLEAN + "All sites,11.25,106\n", "footer_totals", {"rows": 1, "first": 6}),
        (CLEAN + ",11.25,106\n", "total_rows", {"rows": 1, "first": 6}),
        (CLEAN + "\nMean,2.81,26.5\nMax,4.5,41\n\nSource: our survey\n", "footer_totals", {"rows": 2}),
        (CLEAN + "\nAsk Jo\n", "footer_notes", {"rows": 1, "first": 7}),
        (CLEAN + "Depths were taken at low tide,,\n", "footer_notes", {"rows": 1, "first": 6}),
        (CLEAN.replace("east", HEAD + "east"), "repeated_header_rows", {"rows": 1}),
        (CLEAN.replace("east", " \n,,\neast"), "blank_rows", {"rows": 2}),
        (CLEAN.replace("east", "# paused\neast"), "comment_rows", {"rows": 1}),
        ("".join(f",{line}\n" for line in CLEAN.splitlines()), "blank_columns_skipped", {"count": 1}),
        (CLEAN.replace(",", "   ").replace("\n", " \n "), "spaces_as_separator", {}),
        (CLEAN.replace("south", "south\0"), "nul_characters", {"count": 1}),
        (CLEAN.replace(",", ";").replace(".", ","), "decimal_commas", {}),
    ],
)
def test_what_surrounds_the_table_is_left_out_with_a_note(read, noted, content, code, params):
    table = read(content)
    assert cells_of(table) == EXPECTED
    assert params.items() <= noted(table)[code].items()


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        (ROWS, ["Column 1", "Column 2", "Column 3"], 4),
        ("Survey\n" + ROWS, ["Column 1", "Column 2", "Column 3"], 4),
        ("1,2\n3,4\n", ["Column 1", "Column 2"], 2),
        ("yes,red\nno,red\nyes,blue\n", ["Column 1", "Column 2"], 3),
        ("land,2019,2020\nChad,5.5,6\nPeru,7,8\n", ["land", "2019", "2020"], 2),
        ("land,1/22/20,1/23/20\nChad,5,6\nPeru,7,8\n", ["land", "1/22/20", "1/23/20"], 2),
        ("0,1,2\n.5,.1,.7\n.3,.9,.2\n.4,.4,.1\n", ["0", "1", "2"], 3),
        (",x\n0,5\n1,7\n", ["Column 1", "x"], 2),
        ("#,name,age\n1,Ann,30\n2,Bo,41\n", ["#", "name", "age"], 2),
        ("#,name\nA,Ann\nB,Bo\n", ["#", "name"], 2),
        ("Name:,Town:\nAnn,Rome\nBo,Oslo\n", ["Name:", "Town:"], 2),
        ("Name:,Age:\nAnn,30\nBo,41\n", ["Name:", "Age:"], 2),
        ("sample,Na\na,1\nb,2\n", ["sample", "Na"], 2),
        ("a,a,a (2),\n1,5,3,9\n", ["a", "a (3)", "a (2)", "Column 4"], 1),
        ("x,y\nr1,5,6\nr2,7,8\n", ["Column 1", "x", "y"], 2),
        ('"mass\n(kg)",n\n1,2\n', ["mass (kg)", "n"], 1),
        ("Exported by,Jo\nx,y\n1,5\n2,7\n", ["x", "y"], 2),
        ("x,y\na,pending\nb,5\nc,6\nd,7\ne,9\n", ["x", "y"], 5),
        ("Title\n\nweight\n1\n2\n", ["weight"], 2),
        ("weight\n1,5\n2,25\n3\n", ["weight"], 3),
        ("name\nSmith, Jo\nDoe, Al\n", ["name"], 2),
        ("id,tags\n1,a;b;c\n2,d;e;f\n", ["id", "tags"], 2),
        ("colour,n\n#ff0000,1\n#00ff00,2\n", ["colour", "n"], 2),
        ("a,b,c,d\nx,,,\ny,,,\nz,1,,\nw,1,2,3\nv,,,\n", ["a", "b", "c", "d"], 5),
        ("name,age\nAnn,30\nBo,41\nCy,52\nMax,52\n", ["name", "age"], 4),
        ("film,year\nUp,2009\nJaws,1975\nBig,1988\nTotal Recall,1990\n", ["film", "year"], 4),
        ("sex,n\nMen,1\nWomen,2\nTotal,3\nMen,4\nWomen,5\nTotal,9\n", ["sex", "n"], 4),
        (",1,2,3\nA,5,7,1,450\nB,1,3,2,450\nC,4,2,8,450\n", ["Column 1", "1", "2", "3", "Column 5"], 3),
        ("a,b\n1,2\n5,3\n2,2\n7,1\n3,9\n4,4\n22,21\n", ["a", "b"], 6),
    ],
)
def test_names_and_rows(read, content, names, rows):
    table = read(content)
    assert (list(table.names), len(table)) == (names, rows)


def test_short_rows_keep_their_place(read, noted):
    table = read('a,b,c\n1,"x\r\ny",3\r\n4,z\n7,w,9\n')
    assert cells_of(table) == {"a": ["1", "4", "7"], "b": ["x\r\ny", "z", "w"], "c": ["3", "", "9"]}
    assert noted(table)["short_rows"]["first"] == 3


def test_a_shifted_row_that_ends_in_a_gap_is_pointed_out(read, noted):
    assert noted(read("a,b,c\n1,2,3\n4,1,200,\n7,8,9\n"))["overlong_rows_kept"]["first"] == 3


@pytest.mark.parametrize(
    ("written", "meant"),
    [('27" wide', '27" wide'), ('"open', '"open'), ('"Big" Jim', '"Big" Jim'), (r'"a \"b\", c"', 'a "b", c')],
)
def test_odd_quotes_swallow_no_rows(read, shown, written, meant):
    table = read(f'n,t\n1,{written}\n2,plain\n3,"x, y"\n')
    assert shown(table["t"]) == [meant, "plain", "x, y"]


def test_rows_between_two_stray_quotes_are_pointed_out(read, noted):
    assert "swallowed_rows" in noted(read('a,b,c\n1,x,2\n3,",4\n5,",6\n'))


@pytest.mark.parametrize("size", [1, 7, 40])
def test_blocks_end_only_between_rows(read, monkeypatch, size):
    content = "n,t,u\r\n" + "".join(f'{n},"a\r\n""{n}""\n,b",5" x\r\n{n},c\r\n' for n in range(20))
    whole = read(content)
    monkeypatch.setattr(delimited, "BLOCK_BYTES", size)
    monkeypatch.setattr(delimited, "BLOCK_BYTES_PER_COLUMN", 0)
    assert len(whole) == 40
    assert cells_of(read(content)) == cells_of(whole)


def test_names_given_again_soon_do_not_turn_the_first_rows_into_titles(read, shown):
    table = read("tree,cost\noak,1\nelm,2\ntree,cost\nash,3\nfir,4\nyew,5\n")
    assert shown(table["cost"]) == list("12345")


def test_an_instruments_settings_are_no_part_of_a_table_of_two_columns(read):
    above = "TITLE,film\nXUNITS,NANOMETERS\nYUNITS,ABSORBANCE\nFIRSTX,800\nNPOINTS,12\nXYDATA\n"
    below = "\n[Comments]\nSample name,4\nOperator,km\n"
    table = read(above + "".join(f"{800 - n},0.5\n" for n in range(12)) + below)
    assert cells_of(table) == {"Column 1": [str(800 - n) for n in range(12)], "Column 2": ["0.5"] * 12}


def test_aligned_rows_that_cannot_be_split_are_pointed_out(read):
    (note,) = read("Name      Ward  Dose\nAnn Lee   3     2.5\nBo              4\n").notes
    assert note.warning and note.code == "unevenly_aligned"


@pytest.mark.parametrize(
    ("line", "cells", "code"),
    [
        ("west, upper,5,7", ["west, upper", "5", "7"], "overlong_rows_joined"),
        ("west,5.5,1,200", ["west", "5.5", "1200"], "overlong_rows_joined"),
        ("west,5,7,checked twice", ["west", "5", "7"], "overlong_rows_cut"),
        ("west,5,7,9", ["west", "5", "7"], "overlong_rows_cut"),
    ],
)
def test_a_row_with_too_many_cells_is_kept_and_can_be_shown(read, line, cells, code):
    table = read("Title\n" + CLEAN.replace("east", f"{line}\neast"))
    assert [each[3] for each in cells_of(table).values()] == cells
    (note,) = (each for each in notes_with_edits(table) if each.code == code)
    assert (note.warning, note.params["first"], note.fixes[0].rows.tolist()) == (True, 6, [3])
    assert len(read_source(note.fixes[1].source).columns) == 4


def test_an_overlong_row_does_not_set_the_width_of_a_short_table(read):
    table = read("name,age\nAnn,31\nBo,42\nSmith, Cy,53\nDi,64\nEd,75\n")
    assert table.names == ("name", "age") and list(table["age"].data) == [31, 42, 53, 64, 75]


@pytest.mark.parametrize("title", ["", "Exported results\n"])
def test_a_survey_with_the_parts_of_its_questions_in_a_second_row(read, title):
    table = read(
        f"{title}ID,Age?,Rate these,,Which apply?,\n,Antwort,Staff,Food,Pain,Rash\n"
        "11,30,4,5,Pain,\n12,41,2,3,,Rash\n13,52,1,1,Pain,Rash\n"
    )
    assert table.names == (
        "ID",
        "Age?",
        "Rate these Staff",
        "Rate these Food",
        "Which apply? Pain",
        "Which apply? Rash",
    )
    assert len(table) == 3 and table["Age?"].data.tolist() == [30, 41, 52]


@pytest.mark.parametrize("third", ["", '"{""ImportId"":""a""}","{""ImportId"":""b""}","{""ImportId"":""c""}"\n'])
def test_a_survey_with_the_wording_in_a_second_row(read, third):
    table = read(f"ResponseId,UserLanguage,Q1\nResponse ID,User Language,What do you drink?\n{third}R_a,EN,Tea\n")
    assert cells_of(table) == {"ResponseId": ["R_a"], "UserLanguage": ["EN"], "Q1": ["Tea"]}
    assert [each.description for each in table.columns] == ["", "", "What do you drink?"]
