import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QPushButton

import engine
from desktop.pages.data.edit_dialog import EditDialog
from desktop.pages.importing.dialog import ImportDialog
from desktop.services import operations
from engine.edits.columns import RenameColumn
from engine.readers import limits

VISITS = "ward,seen,pulse\n1,01/02/2024,60\n2,03/04/2024,9999\n1,05/06/2024,72\n"


@pytest.fixture
def saved(tmp_path):
    def saved(content):
        (tmp_path / "visits.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "visits.csv"

    return saved


def press(user, parent, text):
    user.click(next(each for each in parent.findChildren(QPushButton) if each.text() == text and each.isVisible()))


def importing(user, path):
    user.menu("File", "Open with options…")
    user.pick_file(path)
    return user.dialog(ImportDialog)


def test_the_other_reading_is_one_click_away(user, saved):
    user.open(saved(VISITS))
    assert not user.window.findChildren(ImportDialog)
    assert user.document.table["seen"].text_at(0) == "2024-02-01"
    press(user, user.window.workspace.data.notes, "Read month first")
    assert user.document.table["seen"].text_at(0) == "2024-01-02"
    assert user.document.table.notes == ()


def test_the_preview_follows_each_choice_and_opens_as_shown(user, saved):
    dialog = importing(user, saved(VISITS))
    cells = dialog.table.cells
    assert cells.index(1, 2).data() == "9999"
    user.type(dialog.file_form.gap_marks, "-1; 9999")
    user.choose(dialog.file_form.day_first, "Month first")
    user.click(dialog.table.horizontalHeader().viewport(), QPoint(20, 10))
    menu = user.dialog(QMenu)
    user.click(menu, menu.actionGeometry(menu.actions()[1]).center())
    assert [cells.index(1, place).data() for place in range(3)] == ["2", "2024-03-04", "–"]
    assert user.document.table is None
    user.confirm(dialog)
    table = user.document.table
    assert table.kinds == {"ward": "category", "seen": "date", "pulse": "number"}
    assert (table["pulse"].gap_count, table["seen"].text_at(1)) == (1, "2024-03-04")

    user.menu("File", "Import options…")
    dialog = user.dialog(ImportDialog)
    assert dialog.file_form.gap_marks.text() == "-1; 9999"
    user.click(dialog.reset)
    assert dialog.preview.table["pulse"].gap_count == 0
    dialog.reject()
    assert user.document.table is table


def test_names_are_chosen_by_pointing_and_mistakes_are_explained(user, saved):
    dialog = importing(user, saved("a,b\nleft,right\nx,y\nz,w\n"))
    dialog.tabs.setCurrentIndex(1)
    user.click(dialog.raw.viewport(), dialog.raw.visualRect(dialog.raw.cells.index(1, 0)).center())
    user.click(dialog.as_names)
    assert (dialog.preview.table.names, dialog.file_form.header_row.text()) == (("left", "right"), "2")
    for typed, reason in (("two", "not a row number"), ("99", "no column names in row 99")):
        user.type(dialog.file_form.header_row, typed)
        user.wait()
        assert reason in dialog.problem.text() and not dialog.open_button.isEnabled()
    user.click(dialog.no_names)
    user.confirm(dialog)
    assert len(user.document.table) == 4


def test_a_refused_file_is_mended_for_the_purpose_that_it_was_chosen_for(penguins, saved):
    user, opened = penguins, penguins.document.table
    page = user.go_to("Predict")
    user.click(page.choose_file)
    user.pick_file(saved("名前,値\n東京　駅,1\n大阪、城,2\n".encode("utf-16-le")))
    press(user, user.window.banner, "Import options…")
    dialog = user.dialog(ImportDialog)
    user.choose(dialog.file_form.encoding, "Unicode (UTF-16)")
    user.confirm(dialog)
    assert (user.document.table_to_predict.names, user.document.table) == (("名前", "値"), opened)


def test_sheets(user, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        for name in ("North", "South", "East", "R&D <b>"):
            book.add_worksheet(name).write_column(0, 0, [name, 1, 2])
    user.open(tmp_path / "book.xlsx")
    assert user.document.table.names == ("North",)
    press(user, user.window.workspace.data.notes, "Other sheets…")
    dialog = user.dialog(ImportDialog)
    assert not dialog.file_form.encoding.isVisible()
    user.choose(dialog.file_form.sheet, "R&D")
    user.confirm(dialog)
    assert (user.document.table.name, user.document.table.names) == ("book.xlsx (R&D <b>)", ("R&D <b>",))


def test_pasted_cells(user):
    QGuiApplication.clipboard().setText("one word")
    user.click(user.window.start.paste_button)
    assert "no table to paste" in user.problem
    QGuiApplication.clipboard().setText('code\tremark\tdose\r\n007\t"two\nlines"\t1,5\r\n010\tfine, thanks\t2\r\n')
    user.menu("Edit", "Paste as a table")
    assert user.document.table.frame.to_numpy().tolist() == [["007", "two\nlines", 1.5], ["010", "fine, thanks", 2]]


def test_a_second_paste_does_not_replace_the_first(user):
    for text in ("a\n1\n", "b\n2\n"):
        QGuiApplication.clipboard().setText(text)
        user.menu("Edit", "Paste as a table")
    assert [each.table.names for each in user.document.histories] == [("a",), ("b",)]


def test_an_encoding_is_chosen_by_how_it_spells_a_word_of_the_file(user, saved):
    user.open(saved("T/°C,min\n20.1,1\n20.9,2\n".encode("gbk")))
    press(user, user.window.workspace.data.notes, "Other encodings…")
    dialog = user.dialog(ImportDialog)
    (line,) = dialog.encodings.findItems("T/°C", Qt.MatchFlag.MatchExactly, 1)[:1]
    user.click_item(dialog.encodings, line.text(0))
    assert dialog.preview.table.names == ("T/°C", "min")
    user.confirm(dialog)
    assert user.document.table.names == ("T/°C", "min") and "Chinese" in user.document.table.source.summary


def test_the_first_step_says_how_the_file_was_read_and_changes_it(user, saved):
    user.open(saved(VISITS))
    operations.apply_step(user.window.context, RenameColumn("seen", "visit"))
    user.wait()
    steps = user.window.workspace.data.steps
    assert "comma" in steps.list.item(0).text() and "month first" not in steps.list.item(0).text()
    user.click(steps.reading)
    dialog = user.dialog(ImportDialog)
    user.choose(dialog.file_form.day_first, "Month first")
    user.confirm(dialog)
    assert "month first" in steps.list.item(0).text() and user.document.table["visit"].text_at(0) == "2024-01-02"
    saved(VISITS + "2,07/08/2024,80\n")
    user.click(steps.reload)
    assert user.document.table["visit"].text_at(3) == "2024-07-08"


def test_dropped_files_open_as_one_table_and_reload_together(user, tmp_path):
    paths = [tmp_path / name for name in ("jan.csv", "feb.csv")]
    for path in paths:
        path.write_text(VISITS)
    user.drop(*paths)
    assert (len(user.document.table), user.document.table["file"].levels) == (6, ("feb.csv", "jan.csv"))
    paths[0].write_text(VISITS + "2,07/08/2024,80\n")
    user.click(user.window.workspace.data.steps.reload)
    assert len(user.document.table) == 7
    paths[0].write_text("other\n1\n")
    user.drop(*paths)
    assert "same columns" in user.problem and len(user.document.table) == 7


def test_a_variable_label_is_shown_and_an_order_is_saved(user, tmp_path):
    frame = pd.DataFrame({"q1": ["wee", "vast", "fair"] * 3, "n": range(9)})
    pyreadstat.write_sav(frame, tmp_path / "a.sav", column_labels={"q1": "How <b>big</b>?"})
    user.drop(tmp_path / "a.sav")
    page = user.window.workspace.data
    user.document.choose_columns(["q1"])
    user.wait()
    press(user, page.summary, "Order labels…")
    dialog = user.dialog(EditDialog)
    order = dialog.editor("levels")
    press(user, order, "Down")
    press(user, order, "Reverse")
    user.confirm(dialog)
    assert user.document.table["q1"].style.scale == ("wee", "fair", "vast")
    assert page.summary.description.isVisible() and page.summary.description.text() == "How <b>big</b>?"
    user.menu("File", "Save table for SPSS")
    user.pick_file(tmp_path / "b.sav")
    assert engine.read_table(tmp_path / "b.sav")["q1"].style.scale == ("wee", "fair", "vast")


def test_an_overlong_row_is_one_click_away(user, saved):
    user.open(saved("name,age\nAnn,31\nBo,42\nSmith, Cy,53\nDi,64\nEd,75\n"))
    press(user, user.window.workspace.data.notes, "Show these rows")
    assert user.document.selection.nonzero()[0].tolist() == [2]


def test_a_file_too_large_opens_as_a_sample_which_a_project_keeps(start, saved, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "free_memory", lambda: 5_000_000)
    user = start()
    user.open(saved("n,seen\n" + "".join(f"{row},01/02/2024\n" for row in range(100_000))))
    assert user.document.table is None and "GB of memory" in user.problem
    press(user, user.window, "Read a random sample of 9,000 rows")
    first = user.document.table["n"].data.tolist()
    press(user, user.window.workspace.data.notes, "Change the sample…")
    dialog = user.dialog(ImportDialog)
    assert dialog.file_form.sample_rows.text() == "9,000"
    user.type(dialog.file_form.sample_seed, "7")
    user.confirm(dialog)
    second = user.document.table["n"].data.tolist()
    assert len(first) == len(second) == 9_000 and first != second
    user.menu("File", "Save project")
    user.pick_file(tmp_path / "visits.fsproject")

    user = start()
    user.open(tmp_path / "visits.fsproject")
    fixes = [fix for note in user.document.table.notes for fix in note.fixes]
    assert [(fix.source.options.sample_rows, fix.source.options.sample_seed) for fix in fixes] == [(9_000, 7)] * 2
    opened = user.document.table
    user.menu("File", "Reload from file")
    assert user.document.table is not opened and user.document.table["n"].data.tolist() == second
