import pytest
from PySide6.QtCore import QLocale, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from desktop.pages.pictures.export_dialog import ExportDialog
from desktop.widgets.sheet_view import SheetView
from engine.core.charts import Sheet
from tests.invented import table_of


@pytest.fixture
def region(application):
    usual = QLocale()
    yield lambda name: QLocale.setDefault(QLocale(name))
    QLocale.setDefault(usual)


@pytest.mark.parametrize(("name", "dose"), [("de_DE", "-1,234"), ("de_CH", "-1.234"), ("en_GB", "-1.234")])
def test_copied_numbers_have_the_computers_decimal_mark_and_labels_stay(region, user, name, dose):
    region(name)
    user.document.open_table(table_of(code=["250.01", "V58"], dose=[-1.234, 2000.0]))
    user.window.workspace.data.table.selectAll()
    user.menu("Edit", "Copy")
    assert QGuiApplication.clipboard().text() == f"250.01\t{dose}\nV58\t2000\n"


def test_a_copied_result_has_it_in_rounded_numbers_too(region, qtbot):
    region("fr_FR")
    qtbot.addWidget(view := SheetView())
    view.show_sheet(Sheet("", ("dose", "n", "mean", "p", "range"), (("0.5", "1,234", 3.5, "0.034", "1.5 to 2.5"),)))
    view.copy_all()
    assert QGuiApplication.clipboard().text().splitlines()[1] == "0.5\t1234\t3,5\t0,034\t1.5 to 2.5"


@pytest.mark.parametrize("name", ["de_DE", "en_GB"])
def test_a_size_is_typed_with_either_mark(region, penguins, name):
    region(name)
    picture = penguins.build(penguins.chart_builder(), x="body_mass_g")
    dialog = ExportDialog(picture, parent=penguins.window)
    dialog.show()
    dialog.unit_box.choose("cm")
    for typed, mm in (("8,5", 85), ("12.5", 125)):
        penguins.type(dialog.lengths["width_mm"], typed)
        QTest.keyClick(dialog.lengths["width_mm"], Qt.Key.Key_Tab)
        assert dialog.choice.width_mm == mm


@pytest.mark.parametrize(("name", "extension"), [("de_DE", "xlsx"), ("en_GB", "csv")])
def test_predictions_are_first_offered_as_a_file_that_excel_opens_there(region, penguins, samples, name, extension):
    region(name)
    penguins.train(method="Logistic regression")
    page = penguins.go_to("Predict")
    penguins.click(page.choose_file)
    penguins.pick_file(samples / "penguins.csv")
    penguins.click(page.save_button)
    assert penguins.dialog(QFileDialog).selectedNameFilter().endswith(f"(*.{extension})")
