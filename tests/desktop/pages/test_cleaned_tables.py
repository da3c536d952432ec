"""Filtering and reshaping in the window, and using the result to test or predict."""

import pandas as pd
from PySide6.QtCore import Qt

import engine
from desktop.pages.data.conditions import ConditionsEditor
from desktop.pages.data.edit_dialog import EditDialog
from desktop.services import operations
from engine.edits.conditions import Condition
from engine.edits.forms import Entry
from engine.edits.formulas.formula import AddFormula, ReplaceByFormula
from engine.edits.rows import DropGaps
from tests.invented import cells_of, mixed_frame, table_of


def edit(user, step):
    operations.apply_step(user.window.context, step)
    user.wait()


def form(user, name):
    user.menu("Table", name)
    return user.dialog(EditDialog)


def test_filters_by_list_and_by_top_keep_the_sort(user):
    user.document.open_table(table_of(dose=[1.0, 5, 3, 9, 7, 2], ward=["a", "b", None, "c", "a", "b"]))
    view = user.go_to("Data").table
    view.horizontalHeader().setSortIndicator(0, Qt.SortOrder.DescendingOrder)
    dialog = form(user, "Filter rows")
    editor = dialog.editor("conditions")
    user.choose(editor.lines[0].test, "is in the top")
    user.type(editor.lines[0].text, "2")
    user.click(editor.more)
    line = editor.lines[1]
    user.choose(line.column, "ward")
    user.choose(line.test, "is one of")
    line.ticks.menu().popup(line.ticks.pos())
    for text in ("a", "(gap)"):
        user.click_item(line.ticks.list, text)
    line.ticks.menu().close()
    user.confirm(dialog)
    assert [view.cells.index(row, 0).data() for row in range(view.cells.rowCount())] == ["7", "3"]
    user.menu("Edit", "Undo")
    assert [view.cells.index(row, 0).data() for row in range(2)] == ["9", "7"]


def test_an_editor_shows_the_conditions_that_it_is_given(application):
    given = (
        Condition("ward", "none_of", values=("north", "")),
        Condition("dose", "one_of", values=("1,250.5", "2")),
        Condition("ward", "is", "south"),
        Condition("seen", "top", "3"),
    )
    assert ConditionsEditor(Entry("c", "", "", "conditions", given), table_of(**mixed_frame())).value == given


def test_reshaping_and_replacing_by_their_first_answers(user):
    wide = table_of(patient=["a", "b"], before=[1.0, 2.0], after=[3.0, 5.0])
    user.document.open_table(wide)
    user.go_to("Data")
    user.confirm(form(user, "Wide to long"))
    dialog = form(user, "Change a column by formula")
    assert dialog.editor("formula").value == "value"
    user.type(dialog.editor("formula").box, "value - PREVIOUS(value, name, patient)")
    user.confirm(dialog)
    user.confirm(form(user, "Long to wide"))
    assert cells_of(user.document.table) == {"patient": ["a", "b"], "before": ["", ""], "after": ["2", "3"]}
    for _ in range(3):
        user.menu("Edit", "Undo")
    assert user.document.table is wide


def test_a_cleaned_open_table_is_tested_on_and_predicted_with_reasons(user):
    tenfold, document = ReplaceByFormula("dose", "dose * 10"), user.document
    frames = [mixed_frame(60, seed)[["dose", "weight", "amount"]] for seed in (1, 2)]
    for name, frame in zip(("later", "first"), frames, strict=True):
        document.open_table(engine.Table.from_frame(frame, name))
        edit(user, tenfold)
    later, testing = document.histories[0], user.go_to("Model").testing
    user.choose(testing.method, "Another")
    user.choose(testing.open_tables, "later (60 rows, after 1 step)")
    run = user.train("amount", "Ridge")
    assert run.validation.table is later.table and run.scores["r2"] > 0.8
    page = user.go_to("Predict")
    page.open_tables.actions()[0].trigger()
    user.choose(page.reasons.box, "The main 2")
    assert page.predicted.scores["r2"] == run.scores["r2"]
    assert {each.name: each for each in page.table.cells.columns}["reason_1"].text_at(0).startswith("dose = ")
    document.switch_to(later)
    edit(user, DropGaps(("weight",)))
    user.go_to("Predict")
    assert len(page.predicted.source) == frames[0].weight.count() < 60


def test_a_row_that_looks_back_is_explained_as_it_was_predicted(user):
    frame = pd.DataFrame({"day": range(40), "sales": [20.0 + day % 2 * 5 + day % 7 / 9 for day in range(40)]})
    user.document.open_table(table_of(**frame))
    edit(user, AddFormula("before", "PREVIOUS(sales, day)"))
    user.train("sales", "Ridge")
    user.document.set_table_to_predict(table_of(**frame.assign(day=frame.day + 100)))
    page = user.go_to("Predict")
    page.table.setCurrentIndex(page.table.cells.index(3, 0))
    user.click(page.explain)
    assert float(page.case.form.values["before"]) == frame.sales[2]
