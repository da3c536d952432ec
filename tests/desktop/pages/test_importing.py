import pytest
import xlsxwriter
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QPushButton

from desktop.pages.importing.dialog import ImportDialog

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
    user.pick_file(saved("名前,値\n東京　駅,1\n大阪、城,2\n".encode("cp932")))
    press(user, user.window.banner, "Import options…")
    dialog = user.dialog(ImportDialog)
    user.choose(dialog.file_form.encoding, "Japanese (Shift")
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
    user.choose(dialog.file_form.encoding, "Simplified Chinese: T/°C")
    user.confirm(dialog)
    assert (user.document.table.names, user.document.table.notes) == (("T/°C", "min"), ())


def test_names_that_were_garbled_before_saving_are_mended_a_click_each(user, saved):
    user.open(saved("\ufeffT/¡ãC,Âµm\n20.1,1\n20.9,2\n"))
    for name in ("T/°C", "µm"):
        press(user, user.window.workspace.data.notes, f"Rename to “{name}”")
    assert (user.document.table.names, user.document.table.notes) == (("T/°C", "µm"), ())
