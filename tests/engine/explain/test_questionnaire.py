import numpy as np
import pandas as pd
import pytest

import engine
from engine.core.notes import sentence
from engine.edits.columns import ChangeKind, RemoveColumns, RenameColumn
from engine.edits.formulas.formula import AddFormula
from engine.edits.recoding import BinNumbers, FillGaps, MergeCategories
from engine.edits.step import perform
from engine.explain.inspection.questionnaire import of_sources
from tests.invented import table_of

RAW = table_of(
    wt=np.where(np.arange(30) % 7, 50.5 + np.arange(30), np.nan),
    height=1.5 + np.arange(30) % 5 / 10,
    ward=pd.Categorical(["north", "south", "east", None, "north"] * 6),
    seen=pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(30) * 17, "D"),
    grade=[1, 2, 3] * 10,
    y=np.random.default_rng(0).normal(size=30),
)
BMI = [RenameColumn("wt", "weight"), AddFormula("bmi", "weight / height ^ 2")]
SWAP, NORTHERN = MergeCategories("ward", ("north", "south"), ("south", "north")), AddFormula("n", 'ward = "north"')
# The steps, the inputs, and the boxes that should be offered.
CASES = {
    "formula": (BMI, ["bmi", "ward"], ["weight", "height", "ward"]),
    "bins of a formula": ([*BMI, BinNumbers("bmi", "band", "count")], ["band", "height"], ["weight", "height"]),
    "filled": ([FillGaps("wt", "value", "99"), RenameColumn("wt", "kilos")], ["kilos"], ["wt"]),
    "tidied only": ([SWAP, RenameColumn("ward", "unit")], ["unit"], ["unit"]),
    "tidied before": ([SWAP, NORTHERN], ["n", "ward"], ["ward"]),
    "tidied after": ([NORTHERN, SWAP], ["n", "ward"], ["ward"]),
    "dates": ([AddFormula("due", "seen + grade")], ["due"], ["seen", "grade"]),
    "two kinds": ([AddFormula("half", "grade / 2"), ChangeKind("grade", "category")], ["half", "grade"], ["grade"]),
    "name reused": ([RenameColumn("wt", "old"), AddFormula("wt", "old * 2")], ["wt"], ["old"]),
}


def trained(steps, inputs):
    table = RAW
    for step in steps:
        table = perform(step, table)[0]
    return engine.train(table, "y", "ridge", {"penalty": 1}, inputs, "regression", validation=None).model, table


@pytest.mark.parametrize("knows_table", [True, False])
@pytest.mark.parametrize("case", CASES)
def test_a_row_typed_as_its_sources_gets_the_files_prediction(case, knows_table):
    steps, inputs, asked = CASES[case]
    (model, table), work = trained(steps, inputs), engine.Work()
    questionnaire, expected = of_sources(model, table if knows_table else None), model.predict(table).values
    assert list(questionnaire.typical) == asked
    assert np.isfinite(questionnaire.judge(questionnaire.typical, 90, work).prediction.values[0])
    for row in range(5):
        for given in (RAW, table):
            used, typed = questionnaire.for_row(given, row, {}, work)
            assert used is questionnaire or given is table
            assert used.judge(typed, 90, work).prediction.values[0] == pytest.approx(expected[row])


def test_what_was_worked_out_is_said():
    model, table = trained([*BMI, FillGaps("ward", "value", "east")], ["bmi", "ward"])
    case = of_sources(model, table).judge({"weight": "81", "height": "1.8", "ward": ""}, 90, engine.Work())
    assert case.notes[-1].code == "case_inputs_derived"
    derived = {"bmi": "25", "ward": "“east”"}
    assert case.notes[-1].params["values"] == [
        sentence("case_derived_value", name=name, value=value) for name, value in derived.items()
    ]


def test_sources_start_as_in_the_table_or_else_empty():
    model, table = trained([*BMI, NORTHERN], ["bmi", "n"])
    _, height, ward = of_sources(model, table).boxes
    assert (height.typical, height.span, ward.typical) == ("1.7", "1.5 to 1.9", "north")
    assert ward.column.levels == ("east", "north", "south")
    assert set(of_sources(model).typical.values()) == {""}


def test_a_row_without_the_sources_is_asked_as_its_inputs():
    model, table = trained([*BMI, RemoveColumns(("weight",))], ["bmi"])
    used, typed = of_sources(model, table).for_row(table, 1, {}, engine.Work())
    assert list(used.typical) == ["bmi"] and float(typed["bmi"]) == 51.5 / 1.6**2
