"""Warnings on what may be slips: when they are given, where their cells are, and how they follow edits."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine.edits.conditions import find
from engine.edits.picked import EditCell
from engine.edits.recoding import MergeCategories
from engine.edits.rows import RemoveDuplicates
from engine.edits.step import perform
from engine.tables.cells.alike import alike_labels
from engine.tables.cells.suspects import lone_rows
from tests.invented import table_of

AGES = [str(55 + row * 7 % 40) for row in range(40)]


@pytest.mark.parametrize(
    ("labels", "left"),
    [
        ("Y,Y,y,yes,Yes,N,N,n,no,No", "No,Yes"),
        ("Y,N,yes,unsure", "no,unsure,yes"),
        ("F,F,f,Female,M,m,male", "Female,Male"),
        ("yes,yes,no,y", "no,yes"),
        ("Y,Y,y,N,N,n", "N,Y"),
        ("assist x1,assist x1,Assist x 1,frame,frame,frame.", "assist x1,frame"),
        ("Y,No", "No,Y"),
        ("AA,Aa,aa", "AA,Aa,aa"),
        ("N,S,E,W,No", "E,N,No,S,W"),
        ("yes,no,N,Never", "N,Never,no,yes"),
        ("A,B,C,Absent", "A,Absent,B,C"),
        ("1 12,11 2", "1 12,11 2"),
    ],
)
def test_labels_are_suggested_for_merging_only_where_that_is_safe(read_column, noted, labels, left):
    labels = labels.split(",") * 2
    table = read_column(labels)
    merges = alike_labels(table["x"])
    assert sorted({merges.get(label, label) for label in labels}) == left.split(",")
    changed = sum(label in merges for label in labels)
    assert noted(table)["alike_labels"]["cells"] == changed if changed else not table.notes


def test_the_warning_on_labels_stays_until_all_are_merged(read_column):
    table = perform(MergeCategories("x", ("y",), ("Y",)), read_column(["Y", "y", "Yes", "No", "No"]))[0]
    assert [(note.code, note.params["cells"], note.params["examples"]) for note in table.notes] == [
        ("alike_labels", 2, ["Y"])
    ]
    assert not perform(MergeCategories("x", ("Y",), ("Yes",)), table)[0].notes


@pytest.mark.parametrize(
    ("cells", "pointed_at"),
    [
        ([*AGES, "778"], [40]),
        (["368", *(f"3{6 + row % 2}.{row % 10}" for row in range(40)), "3.68"], [0, 41]),
        ([*AGES, "104"], []),
        (["90+", *AGES, "?", "refused"], [0, 42]),
        (["none", *"0123", "n/a", "Nil"], [0, 6]),
        (["1.5", "2.5", "3,5"], [2]),
    ],
)
def test_a_warning_finds_its_cells_and_goes_with_the_last(read_column, cells, pointed_at):
    table = read_column(cells)
    for place, row in enumerate(pointed_at):
        (warning,) = (note for note in table.notes if note.warning)
        assert np.flatnonzero(find(table, warning, engine.Work()).rows).tolist() == pointed_at[place:]
        assert (warning.params["cells"], warning.params["examples"]) == (len(pointed_at) - place, [cells[row]])
        table = perform(EditCell("x", row, ""), table)[0]
    assert not any(note.warning for note in table.notes)


@pytest.mark.parametrize("rows", [30, 300, 3_000])
def test_honest_skewed_columns_are_seldom_taken_for_slips(rows):
    draw = np.random.default_rng(0)
    drawn = [*draw.lognormal(0, 1, (200, rows)), *draw.lognormal(0, 2, (200, rows)), *draw.poisson(0.3, (200, rows))]
    table = engine.Table.from_frame(pd.DataFrame(np.array(drawn).T).add_prefix("x"))
    assert np.mean([lone_rows(column).any() for column in table.columns]) < 0.02


def test_copied_rows_are_pointed_out_only_where_rows_have_names(read, noted):
    rows = [f"{row},{row % 3}\n" for row in (*range(100, 130), 104, 111)] + ["105,7\n"]
    table = read("patient id,dose\n" + "".join(rows))
    assert noted(table)["copied_rows"] == {"rows": 2, "key": "patient id", "value": "104"}
    assert not perform(RemoveDuplicates(table.names), table)[0].notes
    assert not read("pulse,dose\n" + "".join(rows)).notes


@pytest.mark.parametrize(("sought", "rows"), [("90", [0, 1]), ("90+", [0]), ("KG", [3]), ("7", [3]), ("n/a", [4])])
def test_cells_are_found_as_they_were_written(read, sought, rows):
    table = read("x\n90+\n90\n190\n7 kg\nN/A\n" + "55\n" * 9)
    assert np.flatnonzero(find(table, sought, engine.Work()).rows).tolist() == rows


def test_a_model_reads_none_as_in_training(read):
    raw = read("pills,cost\nnone,1\n1,3\n2,5\n3,7\nNil,1\n" + "".join(f"{n},{2 * n + 1}\n" for n in range(4, 20)))
    table = engine.read_source(raw.notes[0].fixes[0].source)
    model = engine.train(table, target="cost", algorithm="least_squares", validation=None).model
    np.testing.assert_allclose(model.predict(raw).values, raw["cost"].data)
    np.testing.assert_allclose(model.predict(table_of(pills=["none", "2"])).values, [1, 5])
