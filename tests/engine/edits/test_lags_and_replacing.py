"""Formulas that replace a column or look at earlier rows, and what models make of them."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine.edits.columns import RemoveColumns, RenameColumn
from engine.edits.formulas.formula import AddFormula, ReplaceByFormula
from engine.edits.history import replay
from engine.edits.ordering import OrderLabels
from engine.edits.recoding import FillGaps
from engine.edits.rows import DropGaps
from engine.edits.step import perform
from engine.export.derived.intake import intake_of
from engine.preprocessing.inputs import Input
from engine.validation.relearning import relearned
from tests.invented import cells_of, table_of

LAG = AddFormula("before", "PREVIOUS(sales, month, shop)")


def shops():
    random = np.random.default_rng(0)
    frame = pd.MultiIndex.from_product([list("abc"), range(1, 41)], names=["shop", "month"]).to_frame(index=False)
    frame["price"] = random.uniform(1, 9, len(frame))
    frame["sales"] = 50 - 3 * frame.price + random.normal(scale=6, size=len(frame))
    return frame.sample(frac=1, random_state=0).reset_index(drop=True)


FRAME = shops()
RAW = engine.Table.from_frame(FRAME)


def after(table, *steps):
    return replay(steps, table, engine.Work())


def trained(*steps, inputs):
    return engine.train(after(RAW, *steps), "sales", "ridge", inputs=inputs, validation=None)


def codes(result):
    return [note.code for note in result.notes]


def test_previous_is_a_shift_within_sorted_groups():
    frame = FRAME.drop(range(9)).assign(shop=lambda each: each.shop.replace("c", None))
    table, note = perform(AddFormula("x", "PREVIOUS(PREVIOUS(Sales * 2, month, shop), month, shop)"), table_of(**frame))
    expected = frame.sort_values("month").groupby("shop", dropna=False).sales.shift(2).sort_index() * 2
    np.testing.assert_allclose(table["x"].data, expected)
    assert not note.warning and "3 rows have no earlier one" in note.text


def test_previous_follows_a_scale_and_keeps_one():
    table = table_of(visit=["last", "first", None, "middle"], pain=["bad", "worst", "bad", "bad"])
    step = AddFormula("was", "PREVIOUS(pain, visit)")
    with pytest.raises(engine.InputError, match="does not say which row is earlier"):
        perform(step, table)
    table = after(table, OrderLabels("visit", ("first", "middle", "last")), OrderLabels("pain", ("worst", "bad")), step)
    assert cells_of(table, "was") == ["bad", "", "", "worst"] and table["was"].levels == ("worst", "bad")


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("PREVIOUS(sales, month)", "neither is the previous"),
        ("PREVIOUS(sales, -month)", "says when"),
        ("PREVIOUS()", "says when"),
    ],
)
def test_an_unclear_previous_is_refused(formula, reason):
    with pytest.raises(engine.InputError, match=reason):
        perform(AddFormula("x", formula), RAW)


def test_earlier_answers_are_a_fair_input_and_are_tested_on_later_rows():
    table = after(RAW, LAG, AddFormula("rise", "sales - before"), RenameColumn("month", "when"))
    run = engine.train(table, "sales", "ridge")
    inputs = [each.name for each in run.model.inputs]
    assert "before" in inputs and "rise" not in inputs and "may_leak" not in codes(run)
    assert isinstance(run.validation, engine.TimeOrdered) and run.validation.column == "when"
    assert "unfair_test" in codes(engine.train(table, "sales", "ridge", validation=engine.KFold()))
    assert "may_leak" in codes(engine.train(after(table, RemoveColumns(("when",))), "sales", "ridge"))


def test_a_fold_learns_a_fill_again_and_still_looks_back_at_removed_rows():
    table = table_of(t=[1, 2, 3, 4], x=[7.0, np.nan, 1.0, 100.0])
    table = after(table, FillGaps("x", "mean"), AddFormula("was", "PREVIOUS(x, t)"), DropGaps(("was",)))
    values = relearned(table, [Input.of(table["was"])], np.array([0, 1]), (), False, engine.Work())
    assert values[0].tolist() == [7, 1, 1]


def test_a_model_repeats_previous_and_flags_the_rows_that_have_none(tmp_path):
    run = trained(LAG, DropGaps(("before",)), inputs=["price", "before"])
    engine.save_model(run.model, tmp_path / "m.fsmodel")
    model = engine.load_model(tmp_path / "m.fsmodel")
    predicted = engine.predict_table(model, RAW)
    np.testing.assert_allclose(predicted.prediction.values, model.predict(after(RAW, LAG)).values)
    assert (predicted.flagged == (FRAME.month == 1)).all() and codes(predicted).count("no_earlier_row") == 1
    with pytest.raises(engine.InputError, match="add the rows of the period before"):
        model.predict(table_of(**FRAME[FRAME.month == 40]))
    assert [each.name for each in intake_of(model).columns] == ["price", "before"]


def test_previous_after_removing_rows_is_not_repeated_on_a_raw_file():
    steps = DropGaps(("price",)), LAG
    model = trained(*steps, inputs=["price", "before"]).model
    with pytest.raises(engine.InputError, match="take the same steps there"):
        model.predict(RAW)
    assert len(model.predict(after(RAW, *steps)).values) == len(RAW)


def test_a_replaced_column_keeps_its_place():
    table, note = perform(ReplaceByFormula("price", "price * 100"), RAW)
    assert table.names == RAW.names and note.code == "formula_replaced"
    np.testing.assert_allclose(table["price"].data, FRAME.price * 100)
    with pytest.raises(engine.InputError, match="nothing but gaps"):
        perform(ReplaceByFormula("price", "price / 0"), RAW)


@pytest.mark.parametrize("formulas", [["LN(price)"], ["price * 2", "price * 2"], ["month * 2"]])
def test_a_replacement_is_made_once_whichever_steps_a_table_has_had(formulas):
    steps = [ReplaceByFormula("price", each) for each in formulas]
    run = trained(*steps, inputs=["price"])
    expected = run.model.decided(run.model.outputs(run.dataset.table["price"].data[:, None].copy(), engine.Work()), ())
    for done in range(len(steps) + 1):
        respelt = [ReplaceByFormula("price", f"= {each}") for each in formulas[:done]]
        predicted = engine.predict_table(run.model, after(RAW, *respelt))
        np.testing.assert_allclose(predicted.prediction.values, expected.values)
        assert ("assumed_unedited" in codes(predicted)) == (done < len(steps))


def test_a_saved_copy_and_other_replacements_are_recognised():
    double, log = AddFormula("double", "price * 2"), ReplaceByFormula("price", "LN(price)")
    run = trained(double, log, inputs=["price", "double"])
    model, expected = run.model, run.model.predict(RAW).values
    saved = model.predict(engine.Table(run.dataset.table.columns))
    assert "assumed_replaced" in codes(saved)
    for result in (saved, model.predict(after(RAW, double))):
        np.testing.assert_allclose(result.values, expected)
    with pytest.raises(engine.InputError, match="old values are needed"):
        model.predict(after(RAW, log))
    assert "replaced_since_training" in codes(trained(inputs=["price"]).model.predict(after(RAW, log)))


def test_answers_are_scored_only_as_the_formula_left_them():
    model = trained(ReplaceByFormula("sales", "sales / month"), inputs=["price"]).model
    predicted = engine.predict_table(model, RAW)
    errors = np.abs(predicted.prediction.values - FRAME.sales / FRAME.month)
    assert predicted.scores["mae"] == pytest.approx(errors.mean())
    lacking = engine.predict_table(model, table_of(**FRAME.drop(columns="month")))
    assert not lacking.scores and "not_scored" in codes(lacking)
