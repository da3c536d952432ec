import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit, QMessageBox

import engine
from desktop.pages.data.edit_dialog import EditDialog
from desktop.services import operations
from engine.edits.columns import RenameColumn
from tests.invented import cells_of

WARDS = "id,ward,dose\n1,North,30\n2,north,10\n3,South,\n4,North,20\n"


@pytest.fixture
def wards(user, tmp_path):
    (tmp_path / "wards.csv").write_text(WARDS)
    user.open(tmp_path / "wards.csv")
    return user


def begin(user, entry):
    user.menu("Table", entry)
    return user.dialog(EditDialog)


def settle(user, timer):
    user.qtbot.waitUntil(lambda: not timer.isActive())
    user.wait()


def click_row_number(user, row, keys=Qt.KeyboardModifier.NoModifier):
    view = user.window.workspace.data.table
    at = QPoint(5, view.rowViewportPosition(row) + 5)
    QTest.mouseClick(view.verticalHeader().viewport(), Qt.MouseButton.LeftButton, keys, at)


def type_in_cell(user, row, place, text):
    view = user.window.workspace.data.table
    view.edit(view.cells.index(row, place))
    (editor,) = (each for each in view.findChildren(QLineEdit) if each.isVisible())
    user.type(editor, text)
    QTest.keyClick(editor, Qt.Key.Key_Return)
    user.wait()


def test_titanic_is_cleaned_and_its_model_predicts_the_raw_file(user, shared):
    path = shared / "data" / "bench" / "titanic.csv"
    user.open(path)
    raw = user.document.table
    dialog = begin(user, "New column by formula")
    user.type(dialog.editor("name").box, "Title")
    user.type(dialog.editor("formula").box, 'TRIM(TEXTBEFORE(TEXTAFTER(Name, ","), "."))')
    settle(user, dialog.pause)
    assert dialog.table.cells.index(1, 0).data() == "Mrs" and user.document.table is raw
    user.confirm(dialog)
    dialog = begin(user, "Merge or rename")
    user.click_item(dialog.editor("labels").grid, "Mlle")
    user.type(dialog.editor("labels").merged, "Miss")
    user.confirm(dialog)
    dialog = begin(user, "Filter rows")
    (line,) = dialog.editor("conditions").lines
    user.choose(line.column, "Fare")
    user.type(line.text, "0")
    user.confirm(dialog)
    cleaned = user.document.table
    assert (len(cleaned), cells_of(cleaned, "Title").count("Miss")) == (876, 184)

    for entry, expected in (("Undo", raw), ("Redo", cleaned)):
        for _ in range(3):
            user.menu("Edit", entry)
        assert user.document.table is expected
    run = user.train("Survived", "Logistic")
    assert "Title" in [each.name for each in run.model.inputs]
    page = user.go_to("Predict")
    user.click(page.choose_file)
    user.pick_file(path)
    predicted = next(each for each in page.table.cells.columns if each.name == "prediction")
    paid = np.flatnonzero(raw["Fare"].data > 0)
    assert len(predicted) == 891
    assert run.model.predict(raw).values[paid].tolist() == run.model.predict(cleaned).values.tolist()
    assert np.mean(predicted.data[paid] == run.held_out.predicted) > 0.99

    user.menu("Table", "Remove rows with gaps")
    user.confirm(user.dialog(EditDialog))
    assert "(before step 4)" in user.go_to("Model").leaderboard.topLevelItem(0).text(0)


def test_a_refused_edit_keeps_what_was_typed(wards):
    dialog = begin(wards, "New column by formula")
    wards.type(dialog.editor("formula").box, "doze * 2")
    wards.confirm(dialog)
    assert dialog.isVisible() and "did you mean “dose”" in dialog.outcome.text()
    assert dialog.editor("formula").value == "doze * 2" and not wards.document.history.steps


def test_cells_and_selections_mean_the_rows_on_screen_when_sorted(wards):
    page = wards.window.workspace.data
    header = page.table.horizontalHeader()
    wards.click(header.viewport(), QPoint(header.sectionViewportPosition(2) + 15, 8))
    type_in_cell(wards, 0, 2, "11")
    type_in_cell(wards, 1, 2, "lots")
    assert cells_of(wards.document.table, "dose") == ["30", "11", "", "20"] and "not a number" in wards.problem
    click_row_number(wards, 0)
    click_row_number(wards, 1, Qt.KeyboardModifier.ShiftModifier)
    assert wards.document.selection.tolist() == [False, True, False, True]
    wards.click(page.selection_bar.label)
    wards.confirm(wards.dialog(EditDialog))
    assert cells_of(wards.document.table, "group") == ["other", "selected", "other", "selected"]
    wards.click(page.selection_bar.remove)
    assert cells_of(wards.document.table, "id") == ["1", "3"] and wards.document.selection is None


def test_the_table_shows_a_selection_made_elsewhere(wards):
    page = wards.window.workspace.data
    wards.document.select(np.array([False, False, True, False]))
    tinted = [page.table.cells.index(row, 0).data(Qt.ItemDataRole.BackgroundRole) is not None for row in range(4)]
    assert tinted == [False, False, True, False] and "(1 selected)" in wards.window.status.size_label.text()
    wards.click(page.selection_bar.only, QPoint(8, page.selection_bar.only.height() // 2))
    assert page.table.cells.rowCount() == 1
    wards.menu("Edit", "Copy")
    assert QGuiApplication.clipboard().text() == "3\tSouth\t\n"
    wards.click(page.selection_bar.clear)
    assert page.table.cells.rowCount() == 4


def test_find_goes_from_match_to_match_and_selects_them(wards):
    page = wards.window.workspace.data
    wards.type(page.find_bar.box, "NORTH")
    settle(wards, page.find_bar.pause)
    visited = []
    for _ in range(4):
        visited.append(page.table.currentIndex().row())
        wards.click(page.find_bar.next)
    wards.click(page.find_bar.select)
    assert visited == [0, 1, 3, 0] and wards.document.selection.tolist() == [True, True, False, True]


def test_two_open_tables_are_joined_and_keep_their_own_steps(wards, tmp_path):
    wards.confirm(begin(wards, "Merge or rename"))
    (tmp_path / "beds.csv").write_text("Ward,beds\nNorth,12\nEast,7\n")
    wards.open(tmp_path / "beds.csv")
    assert not wards.window.workspace.data.steps.undo.isEnabled()
    wards.choose(wards.window.workspace.columns.tables, "wards.csv")
    dialog = begin(wards, "Join")
    assert "3 of 4 rows found a match; 1 did not, such as “South”" in dialog.outcome.text()
    wards.confirm(dialog)
    assert cells_of(wards.document.table, "beds") == ["12", "12", "", "12"]


def test_the_source_file_is_not_replaced_unasked(wards, tmp_path):
    type_in_cell(wards, 0, 2, "31")
    wards.menu("File", "Save table as CSV")
    wards.pick_file(tmp_path / "wards.csv")
    assert (tmp_path / "wards.csv").read_text() == WARDS
    wards.click(next(each for each in wards.dialog(QMessageBox).buttons() if each.text().startswith("Replace")))
    assert cells_of(engine.read_table(tmp_path / "wards.csv"), "dose") == ["31", "10", "", "20"]


def test_reading_the_file_in_another_way_repeats_the_steps(wards):
    wards.confirm(begin(wards, "Merge or rename"))
    edited = wards.document.history
    operations.read_source(wards.window.context, edited.source.source.changed(gap_marks=("10",)))
    wards.wait()
    assert cells_of(wards.document.table, "ward") == ["North", "North", "South", "North"]
    assert cells_of(wards.document.table, "dose") == ["30", "", "", "20"]
    assert [(each.table.name, each.position) for each in wards.document.histories] == [("wards.csv", 1)]
    wards.menu("Edit", "Undo")
    assert wards.document.histories == [edited] and edited.position == 1


def test_the_model_form_follows_a_renamed_column_there_and_back(penguins):
    form = penguins.window.workspace.model.dataset
    form.show_arguments({"target": "island", "task": "classification", "inputs": ["species", "sex"]})
    for old in ("island", "year"):
        operations.apply_step(penguins.window.context, RenameColumn(old, f"the {old}"))
        penguins.wait()
    assert (form.target.value, form.inputs) == ("the island", ["species", "sex"])
    penguins.click_item(penguins.window.workspace.data.steps.list, "Open")
    assert (form.target.value, form.inputs) == ("island", ["species", "sex"])
