import json
import math
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xlsxwriter import Workbook

import engine
from engine.edits.formulas.formula import AddFormula
from engine.edits.formulas.functions import FUNCTIONS, SIGNS
from engine.edits.formulas.parsing import reference, with_names_bracketed
from engine.edits.history import History
from engine.edits.step import perform
from engine.storage.project import Project
from tests.engine.storage.stored.formulas import store
from tests.exported import assert_onnx_agrees
from tests.invented import cells_of, table_of
from tests.libreoffice import needs_libreoffice, read, recalculated

TABLE = table_of(
    age=[10, 40, None],
    name=["Ng, Dr. Al", "Öz, Ms. Bo", None],
    seen=pd.to_datetime(["2024-02-29"] * 3),
    **{"a<b [x]": [0, 2, 4]},
)


def result(formula):
    return cells_of(perform(AddFormula("new", formula), TABLE)[0], "new")


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("=1 + 2 * AGE ^ 2", "201|3201|"),
        (f"age / {reference('a<b [x]')}", "|20|"),
        ("age * 10% - -1", "2|5|"),
        ('IF(age < 18; "child"; "adult")', "child|adult|"),
        ("OR(age > 18, [a<b [x]]] > 3)", "no|yes|yes"),
        ("AND(age > 18, TRUE)", "no|yes|"),
        ('age = ""', "no|no|yes"),
        ("IFBLANK(age, 0) + (0.1 + 0.2 = 0.3)", "11|41|1"),
        ("ROUND(2.675, 2) & ROUND(-0.5) & ROUND(age + 5, -1)", "2.68-120|2.68-150|2.68-1"),
        ("AVERAGE(age, 20) & MAX(age, 20) & MOD(-1, 7)", "15206|30406|20206"),
        ('TRIM(TEXTBEFORE(TEXTAFTER(name, ","), "."))', "Dr|Ms|"),
        ("UPPER(LEFT(name, 2)) & RIGHT(name, 1) & MID(name, 5, 2) & LEN(name)", "NGlDr10|ÖZoMs10|"),
        ('CONTAINS(name, "dr.")', "yes|no|"),
        ("seen + age", "2024-03-10|2024-04-09|"),
        ('seen - "2023-02-28" + WEEKDAY(seen) / 10', "366.5|366.5|366.5"),
        ("LN(age - 39)", "|0|"),
        ("MAX(age,1,15)", "15|40|15"),
        ('IF(age > 20; "1,5"; "")', "|1,5|"),
    ],
)
def test_formulas_give_what_a_spreadsheet_does_and_gaps_stay_gaps(formula, expected):
    assert result(formula) == expected.split("|")


@pytest.mark.parametrize("labels", [["TRUE", "FALSE"], ["yes", "no"], ["Y", "N"], ["1", "0"]])
@pytest.mark.parametrize("formula", ["smoker = TRUE", "smoker = 1", "FALSE <> smoker", "smoker > 0"])
def test_a_column_of_yes_and_no_compares_as_a_test(labels, formula):
    table = perform(AddFormula("new", formula), table_of(smoker=[*labels, None]))[0]
    assert cells_of(table, "new") == ["yes", "no", ""]


def test_rows_with_no_answer_are_counted():
    note = perform(AddFormula("new", "1 / (age - 40)"), TABLE)[1]
    assert note.warning and (note.code, note.params["rows"], note.params["first"]) == ("formula_unanswered", 1, 2)


@pytest.mark.parametrize(
    ("formula", "advice"),
    [
        ("agee + 1", "did you mean “age”"),
        ("MAX(age; 1,5)", "decimal point"),
        ("age * 1,5", "decimal point"),
        ("SQR(age)", "did you mean SQRT"),
        ("name * 2", "holds text"),
        ("(age + 1", "close every bracket"),
        ("1 < age < 3", "two things at a time"),
        ("AVERAGE(age)", "within each row"),
        ('__import__("os")', "no function"),
        ("(" * 500 + "1" + ")" * 500, "too long"),
        ("1" + "+1" * 5_000, "too long"),
    ],
    ids=lambda text: text[:20],
)
def test_a_faulty_formula_is_refused_with_advice(formula, advice):
    with pytest.raises(engine.InputError, match=advice):
        result(formula)


LEAVES = st.sampled_from(["age", "name", "seen", "0", "-2", "1e308", '""', '"x"', '"2024-01-31"', "TRUE"])
FORMULAS = st.recursive(
    LEAVES,
    lambda part: (
        st.builds("({} {} {})".format, part, st.sampled_from(list(SIGNS)), part)
        | st.builds("{}({})".format, st.sampled_from(list(FUNCTIONS)), st.lists(part, max_size=3).map(",".join))
    ),
    max_leaves=5,
)


@settings(max_examples=400)
@given(FORMULAS | st.text('age1+-*^()[]",.%& ', max_size=12))
def test_any_formula_gives_a_column_or_a_refusal(formula):
    with suppress(engine.InputError):
        assert len(result(formula)) == len(TABLE)


SPREADSHEET_FORMULAS = [
    *("-2^2", "2^3^2", "0-2^2", "2^-1^2", "-2^-2", "2*-3^2", "1--2^2", "-(1+2)^2", "+2^3^2", "8/4/2", "2*3^2"),
    *("50%^2", "4^50%", "(20+30)%", "ABS(-5)%*2", "-5%", "1+2&3*4", "-1&2", '(1&2="12")*1', "(1+1=2)+(3<>3)"),
    *("ROUND(2.5,0)", "ROUND(-2.5,0)", "ROUND(1.005,2)", "ROUND(0.285,2)", "ROUND(1250,-2)", "ROUND(1.25,1.9)"),
    *("INT(-2.5)", "INT(4.35*100)", "INT((0.1+0.7)*10)", "INT(0.3/0.1)", "INT(2.9999999)", "INT(-0.07*100)"),
    *("MOD(-7,3)", "MOD(7,-3)", "MOD(-7.5,2)", "MOD(0.3,0.1)", "MOD(1,0.1)", "MOD(0,3)", "MOD(123456789012345,2)"),
    *('"x"&(0.1+0.2)', '"x"&1/3', '"x"&200/3', '"x"&1.1*1100', "LEN(0.1*3)", '"x"&123456789012', "0^0"),
    *('("a"="A")*1', '("a"<"B")*1', '("10"<"9")*1', "(0.1+0.2=0.3)*1", "(0.1+0.2>0.3)*1", "TRUE+TRUE"),
    *("IF(1>2,5)*1", "IF(2,5)", 'LEFT("abc")&RIGHT("abc")', 'MID("abc",2,9)', 'TRIM(" a  b ")'),
]


@needs_libreoffice
def test_formulas_agree_with_libreoffice(tmp_path):
    with Workbook(tmp_path / "formulas.xlsx") as book:
        sheet = book.add_worksheet()
        for row, formula in enumerate(SPREADSHEET_FORMULAS):
            sheet.write_formula(row, 0, formula, None, "")
    (path,) = recalculated([tmp_path / "formulas.xlsx"], tmp_path)
    expected = {formula: cell for formula, (cell,) in zip(SPREADSHEET_FORMULAS, read(path), strict=True)}
    for formula, cell in expected.items():
        ours = result(formula)[0]
        assert ours == cell if isinstance(cell, str) else math.isclose(float(ours), cell, rel_tol=1e-13), formula


def test_stored_formulas_keep_their_results_and_gain_the_brackets_that_say_so(tmp_path):
    folder, raw = Path(store.__file__).parent, engine.read_source(engine.Source(text=store.RAW))
    expected = json.loads((folder / "formulas.json").read_text())
    old = engine.load_project(folder / "formulas.fsproject")
    engine.save_project(old, tmp_path / "again.fsproject")
    for project in (old, engine.load_project(tmp_path / "again.fsproject")):
        table, steps = raw, project.tables[0].steps
        assert [step.formula for step in steps[:2]] == ["EXP(-(a ^ 2))", "b^(a^2) + 2^-(a^2) * -b"]
        for step in steps:
            table = perform(step, table)[0]
        for name, cells in expected["cells"].items():
            if table[name].continuous:
                assert table[name].data == pytest.approx(list(map(float, cells)), rel=1e-12)
            else:
                assert cells_of(table, name) == cells
        for model in (project.runs[1].model, engine.load_model(folder / "formulas.fsmodel")):
            assert model.predict(raw).values == pytest.approx(expected["values"], rel=1e-12)
    assert_onnx_agrees(model, raw, tmp_path)


def test_a_new_formula_is_stored_as_it_was_typed(tmp_path):
    history = History(TABLE)
    history.add(*perform(AddFormula("new", "-age^2"), TABLE))
    engine.save_project(Project((history.track(),)), tmp_path / "new.fsproject")
    assert engine.load_project(tmp_path / "new.fsproject").tables[0].steps == history.table.steps


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("=unit price*Qty", "=[unit price]*Qty"),
        ("Price (£) - Unit price net", "[Price (£)] - [Unit price net]"),
        ('IF(On offer? = "Unit price", [Unit price], 0)', 'IF([On offer?] = "Unit price", [Unit price], 0)'),
        ("a-b + 2020", "a-b + 2020"),
    ],
)
def test_names_with_spaces_or_signs_may_be_typed_without_brackets(typed, meant):
    names = ["Unit price", "Unit price net", "Qty", "Price (£)", "On offer?", "a", "b", "a-b", "2020"]
    assert with_names_bracketed(typed, names) == meant
