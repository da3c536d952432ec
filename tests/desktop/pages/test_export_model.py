from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QLabel

import engine
from desktop.pages.export_model_dialog import ExportModelDialog
from desktop.widgets.notes import FixButtons
from tests import libreoffice
from tests.exported import model_of


def export_dialog(user):
    user.menu("File", "Export model…")
    return user.dialog(ExportModelDialog)


def test_a_run_leaves_as_a_spreadsheet_as_onnx_and_as_an_equation(penguins, tmp_path):
    model = penguins.train("species", "Linear discriminant").model
    dialog = export_dialog(penguins)
    penguins.type(dialog.size_form.control("rows").box, "0")
    assert not dialog.buttons["xlsx"].isEnabled()
    assert any("For more, choose" in each.text() for each in dialog.findChildren(QLabel))
    penguins.type(dialog.size_form.control("rows").box, "12")
    penguins.click(dialog.buttons["xlsx"])
    penguins.pick_file(tmp_path / "sheet")
    assert len(libreoffice.read(tmp_path / "sheet.xlsx")) == 14

    penguins.click(export_dialog(penguins).buttons["onnx"])
    penguins.pick_file(tmp_path / "graph")
    engine.export_onnx(model, tmp_path / "expected.onnx")
    assert (tmp_path / "graph.onnx").read_bytes() == (tmp_path / "expected.onnx").read_bytes()

    penguins.click(export_dialog(penguins).buttons["equation"])
    assert QApplication.clipboard().text().startswith("score of Adelie = ")


def test_what_cannot_be_done_is_greyed_out_with_the_reason_and_a_remedy(penguins):
    penguins.train("species", "Nearest neighbours")
    dialog = export_dialog(penguins)
    words = " ".join(each.text() for each in dialog.findChildren(QLabel))
    assert {way: go.isEnabled() for way, go in dialog.buttons.items()} == {"xlsx": False, "onnx": True}
    assert "your whole table" in words and "contains rows of your table" in words
    penguins.click(dialog.findChild(FixButtons).buttons[1])
    assert penguins.document.run.algorithm == "cart"
    penguins.click(export_dialog(penguins).buttons["rules"])
    assert QApplication.clipboard().text().splitlines() == engine.rules(penguins.document.run.model)


def test_a_saved_model_exports_from_the_predict_page(user, tmp_path):
    engine.save_model(model_of("qda"), tmp_path / "saved.fsmodel")
    user.open(tmp_path / "saved.fsmodel")
    assert {way: go.isEnabled() for way, go in export_dialog(user).buttons.items()} == {"xlsx": True, "onnx": True}


def test_no_two_menu_entries_share_a_shortcut(user):
    shortcuts = [keys.toString() for action in user.window.findChildren(QAction) for keys in action.shortcuts()]
    shortcuts = [keys for keys in shortcuts if keys]
    assert "Ctrl+Shift+M" in shortcuts and len(set(shortcuts)) == len(shortcuts)
