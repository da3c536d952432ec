import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtGui import QGuiApplication, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from desktop.plots.export import ExportChoice, copy_chart, render_chart
from desktop.plots.export_dialog import ExportDialog
from desktop.theme import LIGHT
from engine.charts import Axis, Bars, Chart, Line

pytestmark = pytest.mark.usefixtures("qapp")
SVG = "{http://www.w3.org/2000/svg}"
HIDDEN = Axis(kind="hidden", span=(0, 1))


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def png(chart, view_range=None, **choice):
    return QImage.fromData(render_chart(chart, ExportChoice("png", **choice), view_range))


def svg_tree(chart):
    return ElementTree.fromstring(render_chart(chart, ExportChoice("svg")))


def test_png_has_the_size_and_resolution_asked_for(charts):
    image = png(charts["roc"], width_cm=12.7, height_cm=7.62, dpi=600)
    assert (image.width(), image.height()) == (3000, 1800)
    assert image.dotsPerMeterX() * 0.0254 == pytest.approx(600, abs=0.1)
    assert image.pixelColor(0, 0).name() == image.pixelColor(2999, 1799).name() == "#ffffff"


def test_lines_thicken_with_the_resolution():
    chart = Chart("", HIDDEN, HIDDEN, (Line(np.array([0, 1]), np.array([0.5, 0.5])),))
    assert np.count_nonzero(pixels(png(chart, dpi=384))[:, 500, 0] < 128) == 8


def test_the_export_is_what_the_window_shows(view, any_chart):
    view.resize(ExportChoice().dots(96))
    view.show_chart(any_chart)
    assert np.abs(pixels(png(any_chart, dpi=96)) - pixels(view.grab().toImage())).mean() < 4


def test_an_exported_box_has_its_median_and_whiskers(view, charts):
    view.resize(ExportChoice().dots(96))
    view.show_chart(charts["boxes"])
    image = pixels(png(charts["boxes"], dpi=96))
    for value, most_red in ((4, 60), (2, 160), (8, 160)):
        at = view.pixel_at(0, value).toPoint()
        assert image[at.y() - 1 : at.y() + 2, at.x() - 1 : at.x() + 2, 0].min() < most_red


def test_svg_draws_the_same_as_png(any_chart):
    expected = png(any_chart, dpi=96)
    image = QImage(expected.size(), QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        QSvgRenderer(QByteArray(render_chart(any_chart, ExportChoice("svg")))).render(painter)
    assert np.abs(pixels(image) - pixels(expected)).mean() < 4


def test_the_zoom_is_exported_and_clipped():
    chart = Chart("", Axis("u"), Axis("v"), (Bars(np.array([0, 9]), np.array([5, 5])),))
    assert png(chart, dpi=96).pixelColor(320, 150).name() != LIGHT.accent
    zoomed = png(chart, ((-0.1, 0.1), (1, 2)), dpi=96)
    assert zoomed.pixelColor(320, 150).name() == LIGHT.accent
    assert zoomed.pixelColor(2, 150).name() == zoomed.pixelColor(320, 2).name() == "#ffffff"


def test_svg_holds_users_text_as_written(charts):
    tree = svg_tree(replace(charts["regions"], y=Axis("bell\a <=5\nkg")))
    texts = {"".join(text.itertext()).strip() for text in tree.iter(f"{SVG}text")}
    assert {"Where a<b is <=50K", "Bill <i>length</i>", "<b>x</b> &amp;", "<=50K", "a<b", "bell <=5 kg"} <= texts
    assert (tree.get("width"), tree.get("height")) == ("160mm", "100mm")


@pytest.mark.parametrize("name", ["histogram", "dates", "confusion", "strip"])
def test_marks_are_vectors(charts, name):
    assert not list(svg_tree(charts[name]).iter(f"{SVG}image"))
    assert b"/Subtype /Image" not in render_chart(charts[name], ExportChoice("pdf"))


@pytest.mark.parametrize("size", [(16, 10), (29.7, 21), (8, 20)])
def test_pdf_page_is_the_size_asked_for(charts, size):
    box = re.search(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)", render_chart(charts["roc"], ExportChoice("pdf", *size)))
    assert [float(points) / 72 * 2.54 for points in box.groups()] == pytest.approx(size, abs=0.02)


def test_copy_puts_the_picture_on_the_clipboard(charts):
    copy_chart(charts["roc"])
    assert (pixels(QGuiApplication.clipboard().image()) == pixels(png(charts["roc"]))).all()
    QGuiApplication.clipboard().clear()


@pytest.fixture
def settings(tmp_path, monkeypatch):
    def private():
        return QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat)

    monkeypatch.setattr("desktop.plots.export_dialog.QSettings", private)
    return private()


@pytest.fixture
def new_dialog(qtbot, settings):
    def new():
        dialog = ExportDialog(None)
        qtbot.addWidget(dialog)
        return dialog

    return new


def test_the_dialog_remembers_only_what_was_accepted(new_dialog):
    dialog = new_dialog()
    assert "1,890 × 1,181 pixels" in dialog.hint.text()
    dialog.format_box.setCurrentText("PDF")
    dialog.width_box.setValue(8.5)
    assert not dialog.dpi_box.isEnabled()
    dialog.reject()
    assert new_dialog().choice == ExportChoice()
    dialog.accept()
    assert new_dialog().choice == ExportChoice("pdf", 8.5)


def test_the_dialog_limits_a_huge_picture_and_says_so(new_dialog):
    dialog = new_dialog()
    for box in (dialog.width_box, dialog.height_box, dialog.dpi_box):
        box.setValue(9999)
    assert dialog.choice == ExportChoice("png", 60, 60, 299)
    assert "limited to 299 dpi" in dialog.hint.text()


def test_damaged_settings_are_ignored(new_dialog, settings):
    for name, value in {"format": "gif", "width_cm": "wide", "height_cm": "nan", "dpi": "1e99"}.items():
        settings.setValue(f"export/{name}", value)
    assert new_dialog().choice == ExportChoice()


def test_a_figure_one_column_wide_gives_its_whole_width_to_the_plot():
    line = Line(np.array([0.0, 1]), np.array([0.5, 0.5]), "A fitted curve", 0)
    drawn = pixels(png(Chart("", HIDDEN, HIDDEN, (line,)), width_cm=8.5, height_cm=6))
    coloured = np.ptp(drawn, axis=2) > 60
    assert coloured.mean(axis=1).max() > 0.85 and coloured[: len(drawn) // 5].any()
