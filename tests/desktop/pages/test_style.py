"""The Style dialog and exporting, on a picture area of the real window's context and on the Model page."""

import numpy as np
import pytest
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QColorDialog, QDialogButtonBox

import engine
from desktop.pages.pictures.card import PictureArea
from desktop.pages.pictures.export_dialog import ExportDialog, ask_to_export
from desktop.pages.pictures.name_table import COLOUR, SHOWN
from desktop.pages.pictures.pinning import PinDialog
from desktop.pages.pictures.style_dialog import StyleDialog
from desktop.plots.export import ExportChoice, Mosaic, render_chart
from desktop.plots.legend import entries_of
from desktop.widgets.layouts import column
from engine.api.documents import PictureChoices
from engine.core.charts import Axis, Chart, Line, Points
from engine.storage.destinations import PICTURE
from tests.desktop.plots.test_export import pixels, tiff_tags
from tests.desktop.shell.test_accessibility import faults

RED = "#ff0000"
NEW_YEAR = 1_704_067_200
DAYS = NEW_YEAR + 86_400.0 * np.arange(0, 120, 10)
COURSE = Chart(
    "Course",
    Axis("Seen", "date"),
    Axis("Count", log=True),
    (Points(DAYS, 2.0 ** np.arange(12), groups=np.arange(12) % 2), Line(DAYS, 2.0 ** np.arange(12), "Fit", "ink")),
    groups=("Gentoo", "Adelie"),
    groups_label="species",
)


def area_in(user):
    area = PictureArea(user.window.context)
    area.setLayout(column(area.card))
    area.setParent(user.window)
    area.resize(900, 500)
    area.show()
    area.show_picture(COURSE)
    return area


def style(user, area):
    user.click(area.titles)
    return user.dialog(StyleDialog)


def cell(user, dialog, name, place):
    table = dialog.names
    index = table.rows.index([each.key[1] for each in table.rows.names].index(name), place)
    user.click(table.viewport(), table.visualRect(index).center())
    return table.indexWidget(index)


def recolour(user, dialog, name):
    cell(user, dialog, name, COLOUR)
    picker = user.dialog(QColorDialog)
    picker.setCurrentColor(QColor(RED))
    user.confirm(picker)


def has_red(image):
    return (pixels(image) == (255, 0, 0)).all(axis=2).any()


def test_styling_shows_in_the_window_the_copy_the_export_and_the_pin_and_is_saved(penguins, start, tmp_path):
    user, area = penguins, area_in(penguins)
    dialog = style(user, area)
    user.type(dialog.fields["&Up"], "Cells <1>")
    user.type(editor := cell(user, dialog, "Fit", SHOWN), "")
    QTest.keyClick(editor, Qt.Key.Key_Return)
    user.wait()
    assert dialog.isVisible()
    recolour(user, dialog, "Adelie")
    user.type(dialog.ranges["y"].ends[1], "1e5")
    user.click(dialog.add_line)
    user.choose(dialog.lines[0].direction, "Vertical")
    user.type(dialog.lines[0].value, "2024-02")
    user.type(dialog.lines[0].words, "New drug")
    assert not faults(user, dialog)
    user.type(cell(user, dialog, "Adelie", SHOWN), "P. adeliae")
    user.confirm(dialog)

    def check(chart):
        assert [entry.name for entry in entries_of(chart)] == ["Gentoo", "P. adeliae"]
        assert (chart.y.label, chart.y.span[1], chart.colours) == ("Cells <1>", 1e5, ((1, RED),))
        assert chart.references == (("x", NEW_YEAR + 31 * 86_400, "New drug"),)

    check(area.chart.as_shown())
    assert has_red(area.chart.grab().toImage()) and area.ranged.isVisible()
    user.click(area.copy)
    assert has_red(QGuiApplication.clipboard().image())
    QGuiApplication.clipboard().clear()
    user.export(area, "TIFF", tmp_path / "figure.tif")
    assert has_red(QImage(str(tmp_path / "figure.tif")))
    assert tiff_tags((tmp_path / "figure.tif").read_bytes())[282] == 300
    user.export(area, "Numbers", tmp_path / "figure.csv")
    assert "P. adeliae" in (tmp_path / "figure.csv").read_text("utf-8-sig")
    user.click(area.pin)
    user.confirm(user.dialog(PinDialog))
    user.menu("File", "Save project")
    user.pick_file(tmp_path / "work.fsproject")
    check(engine.load_project(tmp_path / "work.fsproject").pins[0].picture)

    later = start()
    later_area = area_in(later)
    later_area.show_style(PictureChoices(wordings=(("title", "Course", "Of an earlier project"),)))
    later.open(tmp_path / "work.fsproject")
    check(later_area.chart.as_shown())
    assert later_area.chart.as_shown().title == "Course"
    dialog = style(later, later_area)
    assert dialog.lines[0].value.text() == "2024-02-01"
    later.click(dialog.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.RestoreDefaults))
    later.confirm(dialog)
    assert later_area.with_style(PictureChoices()) == PictureChoices()


def test_a_class_keeps_its_name_and_colour_in_a_models_pictures(penguins):
    area = area_in(penguins)
    dialog = style(penguins, area)
    recolour(penguins, dialog, "Adelie")
    penguins.type(cell(penguins, dialog, "Adelie", SHOWN), "P. adeliae")
    penguins.confirm(dialog)
    run = area.subject = penguins.train("species", "Linear discriminant")
    charts = {}
    for key in ("confusion", "roc"):
        area.show_picture(engine.run_views(run)[key].attempt(run, {}, engine.Work()).picture)
        charts[key] = area.chart.as_shown()
    assert "P. adeliae" in set(charts["confusion"].x.ticks) & set(charts["confusion"].y.ticks)
    (curve,) = (layer for layer in charts["roc"].layers if layer.name.startswith("P. adeliae"))
    assert charts["roc"].colours == ((curve.colour, RED),)


@pytest.mark.parametrize(
    ("field", "text", "words"),
    [
        (lambda dialog: dialog.ranges["y"].ends[0], "heavy", "must be a number"),
        (lambda dialog: dialog.ranges["y"].ends[0], "9e9", "from a lower number"),
        (lambda dialog: dialog.ranges["x"].ends[0], "03/04/2024", "year first"),
        (lambda dialog: dialog.lines[0].value, "0", "log axis"),
        (lambda dialog: dialog.lines[0].words, "Limit", "needs a value"),
    ],
)
def test_what_cannot_be_drawn_is_refused_and_cancel_changes_nothing(user, field, text, words):
    area = area_in(user)
    dialog = style(user, area)
    user.click(dialog.add_line)
    user.click(dialog.greyscale)
    user.type(field(dialog), text)
    user.confirm(dialog)
    assert dialog.isVisible() and words in dialog.problem.text()
    QTest.keyClick(dialog, Qt.Key.Key_Escape)
    assert area.with_style(PictureChoices()) == PictureChoices()


def test_export_confirm_and_save_give_300_dpi_for_a_chart_or_a_mosaic(user, tmp_path):
    area = area_in(user)
    mosaic = Mosaic("Both", ((COURSE, QRectF(0, 0, 0.5, 1)), (COURSE, QRectF(0.5, 0, 0.5, 1))))
    for name, ask in {
        "one": area.export.click,
        "two": lambda: ask_to_export(user.window.context, area, mosaic),
    }.items():
        ask()
        user.confirm(user.dialog(ExportDialog))
        user.pick_file(tmp_path / name)
        assert QImage(str(tmp_path / f"{name}.png")).dotsPerMeterX() * 0.0254 == pytest.approx(300, abs=0.1)


def test_a_tiff_counts_as_an_earlier_picture_only_of_its_own_format(qapp, tmp_path):
    for name in ("old.tif", "old.png"):
        (tmp_path / name).write_bytes(render_chart(COURSE, ExportChoice("tiff", dpi=72)))
    assert (PICTURE.loss(tmp_path / "old.tif"), PICTURE.loss(tmp_path / "old.png")) == ("", "holds a TIFF picture")
