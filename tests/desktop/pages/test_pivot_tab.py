import json

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import engine
from desktop.pages.pictures.pinning import PinDialog
from desktop.services import operations
from engine.edits.columns import RemoveColumns, RenameColumn
from tests.invented import table_of

RANDOM = np.random.default_rng(0)
SALES = pd.DataFrame(
    {
        "date": pd.Timestamp("2024-01-01") + pd.to_timedelta(RANDOM.integers(366, size=90), "D"),
        "product": RANDOM.choice(["Tea", "R&D"], 90),
        "region": RANDOM.choice(["North", "South"], 90),
        "amount": RANDOM.integers(100, size=90).astype(float),
    }
)


@pytest.fixture
def tab(user):
    user.document.open_table(table_of(**SALES))
    page = user.go_to("Explore")
    page.show_tab("Pivot")
    user.wait()
    return page.pivot


def drop(user, slot, payload):
    data = QMimeData()
    data.setData("application/x-fitscope-columns", payload.encode())
    held = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(slot, kind(QPointF(5, 5), *held))
    user.wait()


def use(user, chip, entry):
    next(action for action in chip.menu().actions() if action.text() == entry).trigger()
    user.wait()


def test_totals_by_product_and_quarter_are_copied_pinned_and_exported(user, tab, tmp_path):
    user.choose(tab.slots["rows"].picker, "product")
    user.choose(tab.slots["columns"].picker, "date by quarter")
    user.choose(tab.slots["values"].picker, "amount")
    user.click(tab.copy)
    expected = SALES.assign(q=SALES.date.dt.quarter).pivot_table("amount", "product", "q", "sum", margins=True)
    expected = expected.to_numpy()
    heading, *lines = (line.split("\t") for line in QGuiApplication.clipboard().text().splitlines())
    assert heading == ["product", "2024 Q1", "2024 Q2", "2024 Q3", "2024 Q4", "Total"]
    assert [list(map(float, line[1:])) for line in lines] == expected.tolist()
    assert ">R&amp;D</td>" in QGuiApplication.clipboard().mimeData().html()
    user.click(tab.pin)
    user.confirm(user.dialog(PinDialog))
    assert user.document.pins[0].picture.rows[-1] == ("Total", *expected[-1])
    user.click(tab.export)
    user.pick_file(tmp_path / "pivot.csv")
    assert pd.read_csv(tmp_path / "pivot.csv", index_col=0).to_numpy().tolist() == expected.tolist()
    tab.view.setCurrentIndex(tab.view.cells.index(1, 2))
    QTest.keyClick(tab.view, Qt.Key.Key_Return)
    assert (user.document.selection == (SALES["product"] == "Tea") & (SALES.date.dt.quarter == 2)).all()


def test_fields_are_dropped_regrouped_moved_and_removed(user, tab):
    rows, columns = tab.slots["rows"], tab.slots["columns"]
    for payload in ("{", json.dumps(["gone", 1]), json.dumps(["region", "date", "region"])):
        drop(user, rows, payload)
    assert [chip.text() for chip in rows.chips] == ["region", "date (month)"]
    use(user, rows.chips[1], "By year")
    use(user, rows.chips[1], "Move earlier")
    assert tab.view.cells.index(1, 1).data() == "South"
    use(user, rows.chips[1], "Move to Columns")
    assert ([chip.text() for chip in columns.chips], len(rows.chips)) == (["region"], 1)
    user.choose(tab.percent_of, "% of its row")
    north = (SALES.region == "North").sum()
    assert tab.view.cells.index(0, 1).data() == f"{north} ({north / 90:.1%})"
    user.choose(tab.slots["summaries"].picker, "Median")
    assert "needs a column of numbers" in tab.message.text() and not tab.copy.isEnabled()
    QTest.keyClick(tab.slots["summaries"].chips[0], Qt.Key.Key_Delete)
    user.wait()
    assert tab.copy.isEnabled()


def test_a_pivot_follows_edits_and_is_kept_for_each_table_and_in_the_project(user, tab, tmp_path):
    drop(user, tab.slots["rows"], json.dumps(["region", "product"]))
    for step in (RenameColumn("region", "area"), RemoveColumns(("product",))):
        operations.apply_step(user.window.context, step)
        user.wait()
    assert tab.text.heading(0) == ["area"] and tab.text.stub == 1
    user.menu("Edit", "Undo")
    spec, first = tab.spec, user.document.history
    assert [each.column for each in spec.rows] == ["area", "product"]
    user.document.open_table(engine.Table.from_frame(SALES, "other"))
    user.go_to("Explore").show_tab("Pivot")
    user.wait()
    assert tab.text is None and not tab.slots["rows"].chips
    user.menu("File", "Save project")
    user.pick_file(tmp_path / "sales.fsproject")
    tab.show_choices(engine.load_project(tmp_path / "sales.fsproject").pages.pictures["Pivot"])
    user.document.switch_to(first)
    user.go_to("Explore").show_tab("Pivot")
    user.wait()
    assert tab.spec == spec and tab.text.height == 5
