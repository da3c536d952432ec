"""From a warning on a messy file to its remedy, in the window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from desktop.pages.data.edit_dialog import EditDialog
from desktop.services import operations
from engine.edits.conditions import Condition
from engine.edits.picked import EditCell
from engine.edits.rows import FilterRows, RemoveDuplicates
from tests.desktop.pages.test_importing import press
from tests.invented import cells_of

AGES = ["778", "90+", *(str(55 + row * 7 % 40) for row in range(38))]


@pytest.fixture
def ward(user, tmp_path):
    def ward(**columns):
        rows = zip(*([name, *cells] for name, cells in columns.items()), strict=True)
        (tmp_path / "ward.csv").write_text("".join(",".join(row) + "\n" for row in rows))
        user.open(tmp_path / "ward.csv")
        return user.window.workspace.data

    return ward


def take(user, *steps):
    for step in steps:
        operations.apply_step(user.window.context, step)
        user.wait()


def test_a_doubtful_cell_is_shown_and_dealt_with(user, ward):
    page = ward(age=AGES[:0:-1])
    press(user, page.notes, "Show these cells")
    assert (page.table.currentIndex().row(), page.find_bar.count.text()) == (38, "1 cell")
    QTest.keyClick(page.table, Qt.Key.Key_Delete)
    user.wait()
    assert user.document.table.notes == () and "from “90+” to a gap" in user.document.history.notes[0].text


def test_another_reading_keeps_a_correction_and_can_be_undone(user, ward):
    page = ward(age=[AGES[0], *AGES], bed=["0", *map(str, range(40))])
    take(user, RemoveDuplicates(("age", "bed")), EditCell("age", 0, "78"))
    edited, form = user.document.table, user.window.workspace.model.dataset
    form.show_arguments({"target": "age", "task": "regression"})
    press(user, page.notes, "Read as categories")
    table = user.document.table
    assert (table.name, table["age"].kind, cells_of(table, "age")[:2]) == ("ward.csv", "category", ["78", "90+"])
    assert (form.target.value, user.document.origin_of(edited)) == ("age", "another reading")
    user.click(page.steps.undo)
    assert user.document.table is edited and len(user.document.histories) == 1


def test_a_correction_never_moves_to_another_row(user, ward):
    page = ward(pills=["none", *"1234"], bed=[*"abcde"])
    take(user, FilterRows((Condition("pills", "under", "2"),), keep=False), EditCell("bed", 0, "z"))
    edited = user.document.history
    press(user, page.notes, "Read as 0")
    assert cells_of(user.document.table) == {"pills": [*"234"], "bed": [*"cde"]}
    assert "Step 2" in user.problem and user.document.histories[0] is edited


def test_labels_are_merged_from_their_warning_and_typed_over(user, ward):
    page = ward(fell=["Y", "yes", "Yes", "N", "No", "unsure"] * 2)
    press(user, page.notes, "Merge labels…")
    dialog = user.dialog(EditDialog)
    labels = dialog.editor("labels")
    user.click_item(labels.grid, "unsure")
    QTest.keyClicks(labels.grid, "N")
    QTest.keyClicks(dialog.focusWidget(), "o")
    user.confirm(dialog)
    assert (cells_of(user.document.table, "fell")[:6], user.document.table.notes) == (["Yes"] * 3 + ["No"] * 3, ())
