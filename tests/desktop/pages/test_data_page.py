import numpy as np
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QApplication, QLabel

import engine
from desktop.platform.locations import samples as shipped_samples
from desktop.services.theme import DARK
from engine.tables.column import Column
from tests.invented import table_of


def column_texts(view, place):
    return [view.cells.index(row, place).data() for row in range(view.cells.rowCount())]


def test_sorting_is_by_value_with_gaps_last_and_can_be_undone(user, tmp_path):
    (tmp_path / "t.csv").write_text("dose,ward\n10,a\n,b\n9,a\n100,b\n")
    user.open(tmp_path / "t.csv")
    view = user.window.workspace.data.table
    for expected in (["9", "10", "100", "–"], ["100", "10", "9", "–"], ["10", "–", "9", "100"]):
        user.click(view.horizontalHeader().viewport(), QPoint(20, 8))
        assert column_texts(view, 0) == expected


def test_only_visible_rows_are_turned_into_text(user, monkeypatch):
    asked, text_at = set(), Column.text_at
    monkeypatch.setattr(Column, "text_at", lambda column, row: asked.add(row) or text_at(column, row))
    user.document.open_table(table_of(x=np.arange(1_000_000) * 0.5))
    view = user.window.workspace.data.table
    view.scrollToBottom()
    user.wait()
    view.grab()
    assert 999_999 in asked and len(asked) < 200


def test_a_column_is_summarised_and_its_kind_can_change(penguins):
    page = penguins.window.workspace.data
    penguins.click_item(penguins.window.workspace.columns.list, "year")
    assert page.summary.facts["Median"] == "2008" and "Total" not in page.summary.facts
    penguins.choose(page.summary.kind, "Category")
    assert penguins.document.table["year"].levels == ("2007", "2008", "2009")
    penguins.click_item(penguins.window.workspace.columns.list, "island")
    penguins.choose(page.summary.kind, "Number")
    assert "island" in penguins.problem and page.summary.kind.value == "category"


def test_takings_have_a_total_and_times_read_as_on_a_clock(user, tmp_path):
    (path := tmp_path / "till.csv").write_text(
        "at,slot,worked,paid\n11:38:36,7pm,7.5 h,1200.25\n9:05:00,8:30,8 h,34.5\n"
    )
    user.document.open_table(engine.read_table(path))
    page = user.go_to("Data")
    cells = page.table.cells
    shown = [[cells.index(row, place).data() for place in range(3)] for row in range(2)]
    assert shown == [["11:38:36", "19:00", "7.5"], ["9:05:00", "8:30", "8"]]
    user.document.choose_column("paid")
    assert page.summary.facts["Total"] == "1,234.75"
    user.document.choose_column("at")
    assert page.summary.facts["Maximum"] == "11:38:36" and "Total" not in page.summary.facts


def test_copied_cells_cannot_run_as_formulas(user):
    user.document.open_table(table_of(note=["=1+1", "plain"], x=[-1.5, 2.0]))
    user.window.workspace.data.table.selectAll()
    user.menu("Edit", "Copy")
    assert QGuiApplication.clipboard().text() == "'=1+1\t-1.5\nplain\t2\n"


def test_every_sample_opens_with_its_credit_and_its_target(user):
    assert len(shipped_samples()) == 7
    for sample in shipped_samples():
        user.menu("View", "Start")
        card = user.window.start.sample_buttons[sample.file]
        assert any(sample.credit in label.text() for label in card.findChildren(QLabel))
        user.click(card)
        assert (user.document.table.notes, user.go_to("Model").dataset.target.value) == ((), sample.target)


def test_a_dropped_file_opens_and_is_remembered_with_size_and_theme(start, tmp_path):
    (tmp_path / "R&D.csv").write_text("a,b\n1,2\n3,5\n")
    user, data = start(), QMimeData()
    data.setUrls([QUrl.fromLocalFile(tmp_path / "R&D.csv")])
    for kind in (QDragEnterEvent, QDropEvent):
        arguments = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        QApplication.sendEvent(user.window, kind(QPointF(50, 50), *arguments))
    user.wait()
    assert user.window.windowTitle() == "R&D.csv – Fitscope"
    user.menu("View", "Dark")
    user.window.resize(790, 610)
    size = user.window.size()
    user.window.close()

    user = start(size=None)
    assert user.window.height() == size.height() and user.window.context.appearance.theme is DARK
    user.click(user.window.start.recent_buttons[0])
    assert user.document.table.name == "R&D.csv"


def test_no_label_parses_the_users_text_as_markup(user):
    name = "<b>x</b>"
    user.document.open_table(table_of(**{"a<b": np.arange(40) % 7 * 1.5, name: ["<i>no", "<=50K"] * 20}))
    user.train(name)
    user.click(user.go_to("Predict").use_open)
    showing = [label for label in user.window.findChildren(QLabel) if "<" in label.text()]
    assert showing and all(label.textFormat() == Qt.TextFormat.PlainText for label in showing)


def test_a_right_click_in_the_column_list_offers_that_columns_edits(penguins):
    view = penguins.window.workspace.columns.list
    view.customContextMenuRequested.emit(view.visualRect(view.model().index(1, 0)).center())
    menu = QApplication.activePopupWidget()
    assert penguins.document.column == "island"
    assert {"Rename…", "Order labels…"} <= {action.text() for action in menu.actions()}
    menu.close()
