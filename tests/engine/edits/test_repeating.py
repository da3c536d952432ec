"""Undoing, storing and repeating steps, and models that remember them."""

import json

import numpy as np
import pytest

import engine
from engine.core.sentences.modelling import MAY_LEAK
from engine.edits import history as histories
from engine.edits.columns import ChangeKind, RemoveColumns, RenameColumn
from engine.edits.combining import AppendTable, JoinTable
from engine.edits.conditions import Condition
from engine.edits.formulas.formula import AddFormula, ReplaceByFormula
from engine.edits.grouping import Summarise
from engine.edits.ordering import OrderLabels
from engine.edits.picked import EditCell, KeepSelection, LabelSelection
from engine.edits.recoding import BinNumbers, FillGaps, MergeCategories
from engine.edits.repeating import repeat_steps
from engine.edits.reshaping import ToLong, ToWide
from engine.edits.rows import DropGaps, FilterRows, RemoveDuplicates, SampleRows
from engine.explain.inspection.case import one_case, values_of_row
from engine.predictors.prediction_step import AddPredictions
from engine.storage.records import Arrays, flatten, rebuild
from engine.storage.schema import STEPS
from engine.tables.table import Step
from tests.invented import cells_of, mixed_frame, table_of

RAW = engine.Table.from_frame(mixed_frame())
CLEANING = (
    FillGaps("weight", "median"),
    AddFormula("per kilo", "dose / weight"),
    MergeCategories("ward", ("north", "south"), ("south", "north")),
    MergeCategories("outcome", ("mid",), ("=high",)),
    BinNumbers("level", "band", "count"),
    RenameColumn("dose", "mg"),
    RemoveColumns(("level",)),
)


def edited(table, *steps):
    return repeat_steps(steps, table)[0].table


def through_json(steps):
    arrays = Arrays(engine.Work())
    return rebuild(tuple[Step, ...], json.loads(json.dumps(flatten(steps, arrays))), arrays.distinct.__getitem__)


def test_every_step_does_the_same_after_being_stored():
    wards, rows = table_of(ward=["north", "south"], beds=[10, 20]), np.arange(240) % 7 == 0
    table = edited(
        RAW,
        EditCell("dose", 3, "9"),
        LabelSelection(rows, "group", "a", "b"),
        KeepSelection(rows, False),
        AppendTable("more", RAW.columns),
        *CLEANING,
        JoinTable("wards", wards.columns, "ward", "ward"),
        FilterRows((Condition("mg", "over", "0"),)),
        DropGaps(("ward",)),
        RemoveDuplicates(("mg",)),
        SampleRows(50, 3),
        ChangeKind("beds", "category"),
        OrderLabels("group", ("b", "a")),
        Summarise(("beds", "group"), ("per kilo",), ("mean", "std")),
        OrderLabels("group", ("b", "a")),
        ToLong(("beds", "group")),
        ReplaceByFormula("value", "value * 2"),
        ToWide(("beds", "group"), "name", ("value",)),
    )
    assert {STEPS[kind].tag for kind in set(STEPS) - set(map(type, table.steps))} <= {
        "add_predictions",
        "fill_gaps_by_forests",
    }
    assert cells_of(edited(RAW, *through_json(table.steps))) == cells_of(table)


def test_steps_keep_what_they_learned_on_a_newer_file(read):
    old = read("ward,dose\n1,10\n2B,\nICU,30\n")
    steps = through_json(edited(old, FillGaps("dose", "median"), MergeCategories("ward", ("1",), ("one",))).steps)
    assert cells_of(edited(read("ward,dose\n1,\n2,500\n"), *steps)) == {"ward": ["one", "2"], "dose": ["20", "500"]}
    assert cells_of(edited(read("ward,dose\n1,7\n2,8\n"), *steps), "dose") == ["7", "8"]
    with pytest.raises(engine.InputError, match=r"Step 1 .* no column named “dose”"):
        edited(read("ward,mg\n1,2\n3,4\n"), *steps)


def test_rows_picked_by_hand_are_never_taken_for_others(read):
    picks = EditCell("dose", 1, "2"), KeepSelection(np.array([True, False, False]), False)
    steps = through_json(edited(read("who,dose\nb,1\nc,200\nd,3\n"), *picks).steps)
    grown, warnings = repeat_steps(steps, read("who,dose\nb,1\nc,200\nd,3\na,4\n"))
    assert (cells_of(grown.table, "dose"), warnings) == (["2", "3", "4"], [])
    shuffled, warnings = repeat_steps(steps, read("who,dose\nd,1\nb,200\nc,3\n"))
    assert cells_of(shuffled.table, "dose") == ["1", "200", "3"]
    assert len(warnings) == 2 and all(each.warning and each.code == "step_left_out" for each in warnings)


def test_a_version_that_was_let_go_is_made_again(monkeypatch):
    monkeypatch.setattr(histories, "MOST_SPARE_BYTES", 0)
    history = repeat_steps([SampleRows(100), AddFormula("x", "dose * 2"), SampleRows(10)], RAW)[0]
    assert history.version(2) is None
    history.move_to(2, history.remaker(2)(engine.Work()))
    assert cells_of(history.table) == cells_of(edited(RAW, *history.steps[:2])) and len(history.steps) == 3


@pytest.fixture(scope="module")
def trained():
    table = edited(RAW, *CLEANING)
    inputs = ["per kilo", "ward", "band", "mg", "weight"]
    return table, engine.train(table, target="outcome", algorithm="lda", inputs=inputs, validation=None).model


def test_a_saved_model_takes_the_raw_file_or_the_edited_one(trained, tmp_path):
    table, model = trained
    expected = engine.predict_table(model, table)
    engine.save_model(model, tmp_path / "m.fsmodel")
    engine.save_table(table, tmp_path / "edited.csv")
    for given in (RAW, engine.read_table(tmp_path / "edited.csv")):
        found = engine.predict_table(engine.load_model(tmp_path / "m.fsmodel"), given)
        np.testing.assert_allclose(found.prediction.probabilities, expected.prediction.probabilities, atol=1e-12)
        assert found.scores["accuracy"] == expected.scores["accuracy"]


def test_one_case_is_not_put_through_the_steps_twice(trained):
    table, model = trained
    row = cells_of(RAW, "ward").index("north")
    values = values_of_row(model, RAW, row)
    assert values["ward"] == "south"
    assert model.read_inputs(one_case(model, values))[0].tolist() == model.read_inputs(table)[0][[row]].tolist()


def test_a_model_drops_no_row_and_names_the_raw_column_that_it_lacks(tmp_path):
    table = edited(RAW, AddFormula("twice", "dose * 2"), FilterRows((Condition("twice", "over", "3"),)))
    model = engine.train(table, target="amount", algorithm="least_squares", inputs=["twice"], validation=None).model
    assert len(model.predict(RAW).values) == len(RAW)
    other = table_of(mg=[1.0, 2.0])
    with pytest.raises(engine.InputError, match="lacks the column “dose”"):
        model.predict(other)
    found = engine.predict_table(model, other, columns={"dose": "mg"}).prediction.values
    assert found.tolist() == model.predict(table_of(twice=[2.0, 4.0])).values.tolist()
    assert any("“twice”" in note.text for note in engine.export_onnx(model, tmp_path / "m.onnx"))


def test_the_column_that_the_target_was_made_from_is_left_out_and_marks_the_run_if_ticked():
    table = edited(RAW, BinNumbers("dose", "band", "count", 2))
    assert "dose" not in [each.name for each in engine.train(table, "band", "lda").model.inputs]
    for inputs, marked in ((["dose", "weight"], True), (["level", "weight"], False)):
        run = engine.train(table, target="band", algorithm="lda", inputs=inputs)
        assert any(note.code in MAY_LEAK for note in run.notes) == marked


def test_a_stored_step_carries_its_model(trained):
    table = edited(RAW, *through_json((AddPredictions(trained[1], "guess"),)))
    assert cells_of(table, "guess") == trained[1].predict(trained[0]).values.tolist()
