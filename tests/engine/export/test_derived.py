"""The exports repeat the edits that made a model's columns."""

import json

import numpy as np
import pandas as pd
import pytest

import engine
from engine.edits.columns import ChangeKind, RenameColumn
from engine.edits.formulas.formula import AddFormula
from engine.edits.formulas.functions import FUNCTIONS, SIGNS
from engine.edits.recoding import BinNumbers, FillGaps, MergeCategories
from engine.edits.step import perform
from engine.export.derived import formulas
from engine.export.derived.intake import intake_of
from tests.exported import assert_agrees, assert_onnx_agrees
from tests.invented import table_of
from tests.libreoffice import answers, cells_of, needs_libreoffice, paste, recalculated

FORMULAS = [
    "a / b ^ 2 - a * 1.00000001 + 3",
    "b ^ a + a ^ 0",
    "LN(a) + SQRT(b)",
    "INT(LOG10(a)) + EXP(-ABS(b))",
    "ROUND(a, 2) + ROUND(b) + ROUND(a * 7, -1)",
    "MOD(a, b)",
    "-b ^ 2 + 2 ^ b ^ 2 + a% + IF(b > 0, 3)",
    "INT(b * 4.35 * 100) + 10 * MOD(b, 0.1)",
    "SUM(a, b) + 3 * AVERAGE(a, b, b)",
    "MIN(a, b) + 3 * MAX(VALUE(a), b, 1)",
    "(a < b) + 2 * (a <= b) + 4 * (a > b) + 8 * (a >= b) + 16 * (a <> b) + 32 * (a + b = 0.3)",
    "AND(a > 0, b, TRUE)",
    "OR(a > 1, NOT(b > 0))",
    'IF(a = "", "none", IF(a > 2, "=big", ""))',
    'IFBLANK(a, 7) + ISBLANK(ward) + IF(b > 0, "", 2)',
    'IF(ward = "NORTH", 1, 2) + 4 * CONTAINS(ward, "t*")',
    'IFBLANK(ward, "x") & "-" & (a > 1)',
    "YEAR(seen) + MONTH(seen) * 3 + DAY(seen) * 5 + WEEKDAY(seen) * 7 + HOUR(seen) * 11",
    'MAX(seen + b, "2024-01-01") - (seen - 2)',
    'IF(seen > "2024-02-01", seen, "")',
]
EDITS = [
    RenameColumn("ward", "unit"),
    MergeCategories("unit", ("east", "south", "West*"), ("south", "east", "")),
    FillGaps("unit", "value", "elsewhere"),
    FillGaps("a", "median"),
    FillGaps("seen", "value", "2024-05-05"),
    BinNumbers("b", "size", "cuts", cuts=(0.2, 2)),
    AddFormula("flag", "a > 1"),
    AddFormula("twice", 'IF(flag, a, 0) * IF(size = "under 0.2", 2, 1)'),
]


def raw_table():
    a = [0.1, 2.675, 1000, -3, 0, np.nan, 2, 2, np.nan, -0.5, 7, 1]
    b = [0.2, -2, 0, 0.5, 0, 1, np.nan, 2, np.nan, -2.5, 3, -1]
    ward = ["north", "North", "south", "east", "West*", None] * 2
    seen = (pd.Timestamp("2023-11-30") + pd.to_timedelta(np.arange(12) * 437, "h")).where(np.arange(12) != 4)
    return table_of(a=a, b=b, ward=pd.Categorical(ward), seen=seen, y=np.random.default_rng(0).normal(size=12))


def trained(steps, inputs):
    """A linear model, whose prediction changes with every value of every input."""
    table = raw_table().take(np.tile(np.arange(12), 3))
    for step in steps:
        table = perform(step, table)[0]
    return engine.train(table, "y", "ridge", {"penalty": 1}, inputs, "regression", validation=None).model


def with_every_formula():
    steps = [AddFormula(f"f{place}", formula) for place, formula in enumerate(FORMULAS)]
    return trained(steps, [step.name for step in steps])


def with_every_edit():
    return trained(EDITS, ["unit", "a", "seen", "size", "twice"])


@pytest.mark.parametrize("make", [with_every_formula, with_every_edit])
def test_onnx_takes_the_raw_columns(make, tmp_path):
    session = assert_onnx_agrees(make(), raw_table(), tmp_path)
    assert {each.name for each in session.get_inputs()} == {"a", "b", "ward", "seen"}


@needs_libreoffice
def test_a_spreadsheet_takes_the_raw_columns(tmp_path):
    models = {tmp_path / "formulas.xlsx": with_every_formula(), tmp_path / "edits.xlsx": with_every_edit()}
    for path, model in models.items():
        assert not any(note.warning for note in engine.export_spreadsheet(model, path, rows=12))
        paste(path, cells_of(raw_table()))
    for path, model in zip(recalculated(list(models), tmp_path), models.values(), strict=True):
        assert_agrees(model.predict(raw_table()), *answers(path, 12)[:2])


def test_only_the_functions_that_cut_or_respell_text_or_look_at_another_row_are_left_out():
    left_out = {"LEFT", "RIGHT", "MID", "TEXTBEFORE", "TEXTAFTER", "SUBSTITUTE", "UPPER", "LOWER", "TRIM", "LEN"}
    assert {*FUNCTIONS, *SIGNS} - set(formulas.FUNCTIONS) == {*left_out, "PREVIOUS"}


def test_what_cannot_be_repeated_is_asked_for_and_later_steps_are_still_made(tmp_path):
    steps = [AddFormula("letter", "LEFT(ward, 1)"), AddFormula("scaled", 'IF(letter = "n", a, b)')]
    model = trained(steps, ["scaled"])
    session = assert_onnx_agrees(model, perform(steps[0], raw_table())[0], tmp_path)
    assert [each.name for each in session.get_inputs()] == ["letter", "a", "b"]
    assert json.loads(session.get_modelmeta().custom_metadata_map["steps_to_supply"]) == [steps[0].title]
    (warning,) = (note for note in engine.export_onnx(model, tmp_path / "again.onnx") if note.warning)
    assert str(warning).startswith("“letter” must be supplied")


def test_a_column_is_never_asked_for_in_two_meanings():
    intake = intake_of(trained([AddFormula("half", "b / 2"), ChangeKind("b", "category")], ["half", "b"]))
    assert [(each.name, each.kind) for each in intake.columns] == [("half", "number"), ("b", "category")]
    assert [step.writes for step in intake.supplied] == ["half"]
