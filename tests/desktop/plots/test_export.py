import re
import struct
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QByteArray, QRectF, QSettings
from PySide6.QtGui import QFontDatabase, QGuiApplication, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from desktop.pages.pictures.export_dialog import ExportDialog
from desktop.plots.export import ExportChoice, Mosaic, copy_chart, render_chart
from desktop.plots.finish import Finish
from desktop.services.theme import LIGHT
from engine.core.charts import Axis, Bars, Chart, Labels, Line, Panel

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
    image = png(charts["roc"], width_mm=127, height_mm=76.2, dpi=600)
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
    expected = png(any_chart, dpi=192)
    image = QImage(expected.size(), QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        QSvgRenderer(QByteArray(render_chart(any_chart, ExportChoice("svg")))).render(painter)
    assert np.abs(pixels(image) - pixels(expected)).mean() < 3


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


@pytest.mark.parametrize("size", [(160, 100), (297, 210), (80, 200)])
def test_pdf_page_is_the_size_asked_for(charts, size):
    box = re.search(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)", render_chart(charts["roc"], ExportChoice("pdf", *size)))
    assert [float(points) / 72 * 25.4 for points in box.groups()] == pytest.approx(size, abs=0.2)


def test_copy_puts_the_picture_on_the_clipboard(charts):
    copy_chart(charts["roc"])
    assert (pixels(QGuiApplication.clipboard().image()) == pixels(png(charts["roc"]))).all()
    QGuiApplication.clipboard().clear()


@pytest.fixture
def settings(tmp_path, monkeypatch):
    def private():
        return QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat)

    monkeypatch.setattr("desktop.pages.pictures.export_dialog.QSettings", private)
    return private()


@pytest.fixture
def new_dialog(qtbot, settings, charts):
    def new():
        dialog = ExportDialog(charts["roc"])
        qtbot.addWidget(dialog)
        return dialog

    return new


def test_the_dialog_remembers_only_what_was_accepted(new_dialog):
    dialog = new_dialog()
    assert "1,890 × 1,181 pixels" in dialog.hint.text()
    dialog.format_box.setCurrentText("PDF")
    dialog.unit_box.choose("cm")
    dialog.lengths["width_mm"].setValue(8.5)
    dialog.flags["grid"].setChecked(False)
    assert not dialog.numbers["dpi"].isEnabled()
    dialog.reject()
    assert new_dialog().choice == ExportChoice()
    dialog.accept()
    assert new_dialog().choice == ExportChoice("pdf", 85, finish=Finish(grid=False))


def test_the_dialog_limits_a_huge_picture_and_says_so(new_dialog):
    dialog = new_dialog()
    dialog.unit_box.choose("cm")
    for box in (*dialog.lengths.values(), dialog.numbers["dpi"]):
        box.setValue(9999)
    assert dialog.choice == ExportChoice("png", 600, 600, 299)
    assert "limited to 299 dpi" in dialog.hint.text()


def test_the_dialog_shrinks_text_that_would_fill_the_page_and_previews_the_shape(new_dialog, qtbot):
    dialog = new_dialog()
    dialog.unit_box.choose("inches")
    for name, value in {"width_mm": 2, "height_mm": 4, "text_points": 30}.items():
        (dialog.lengths | dialog.numbers)[name].setValue(value)
    assert dialog.choice.finish.text_points == pytest.approx(8.6, abs=0.15) and "text is limited" in dialog.hint.text()
    qtbot.waitUntil(lambda: not dialog.preview.pause.isActive())
    assert dialog.preview.pixmap().size().toTuple() == (172, 344)


@pytest.fixture
def serif(qapp):
    return next(name for name in QFontDatabase.families() if name.endswith(" Serif") or name.startswith("Times"))


@pytest.mark.parametrize(("text", "line"), [(7, 0.5), (8, 1), (14, 3)])
def test_letters_and_lines_have_the_font_and_the_size_in_points_asked_for(serif, text, line):
    curve = Line(np.array([0, 1]), np.array([0.3, 0.6]), "Fit", 1)
    chart = Chart("Heading", Axis("u"), Axis("v"), (curve,), footnote="Remark")
    finish = Finish(text, line, serif, title=False, grid=False, footnote=False)
    tree = ElementTree.fromstring(render_chart(chart, ExportChoice("svg", 120, 90, finish=finish)))
    letters, strokes = {}, {}
    for group in tree.iter(f"{SVG}g"):
        scale = np.hypot(*map(float, re.findall(r"[^a-z(),]+", group.get("transform", "1,0"))[:2])) * 72 / 254
        for each in group.findall(f"{SVG}text"):
            letters[each.text.strip()] = each.get("font-family").split(",")[0], float(each.get("font-size")) * scale
        if group.get("stroke-width") and any(each.get("d") for each in group):
            strokes[group.get("stroke")] = float(group.get("stroke-width")) * scale
    assert letters["0.4"] == letters["Fit"] == (serif, pytest.approx(text, rel=0.01))
    assert not {"Heading", "Remark"} & set(letters)
    assert strokes == pytest.approx({LIGHT.classes[1]: line, "#000000": line / 2}, rel=0.01)


def test_every_word_is_in_the_chosen_font_even_inside_a_panel(any_chart, serif):
    panel = Panel(0, 0, HIDDEN, HIDDEN, Labels(np.array([0.5]), np.array([0.5]), ("r = 1",)))
    one = Axis("", "category", ("a",))
    for chart in (any_chart, Chart("", one, one, (panel,), footnote="Remark")):
        tree = ElementTree.fromstring(render_chart(chart, ExportChoice("svg", finish=Finish(font=serif))))
        assert {text.get("font-family") for text in tree.iter(f"{SVG}text")} == {f"{serif}, sans-serif"}


def test_damaged_settings_are_ignored(new_dialog, settings):
    for name, value in {"format": "gif", "font": "gone", "width_mm": "wide", "height_mm": "nan", "dpi": "1e99"}.items():
        settings.setValue(f"export/{name}", value)
    assert new_dialog().choice == ExportChoice()


def test_a_figure_one_column_wide_gives_its_whole_width_to_the_plot():
    line = Line(np.array([0.0, 1]), np.array([0.5, 0.5]), "A fitted curve", 0)
    drawn = pixels(png(Chart("", HIDDEN, HIDDEN, (line,)), width_mm=85, height_mm=60))
    coloured = np.ptp(drawn, axis=2) > 60
    assert coloured.mean(axis=1).max() > 0.85 and coloured[: len(drawn) // 5].any()


def tiff_tags(data):
    """By the TIFF 6.0 specification, without Qt: the first value of each tag."""
    order = {b"II": "<", b"MM": ">"}[data[:2]]
    (start,) = struct.unpack_from(f"{order}I", data, 4)
    tags = {277: 1}  # the default number of channels
    for place in range(*struct.unpack_from(f"{order}H", data, start)):
        tag, kind, _, value = struct.unpack_from(f"{order}HHI4s", data, start + 2 + 12 * place)
        (tags[tag],) = struct.unpack_from(order + ("H" if kind == 3 else "I"), value)
        if kind == 5:
            tags[tag] = np.divide(*struct.unpack_from(f"{order}II", data, tags[tag]))
    return tags


@pytest.mark.parametrize(("dpi", "greyscale"), [(300, False), (600, True), (254, False)])
def test_tiff_loses_nothing_and_records_its_resolution(charts, dpi, greyscale):
    choice = ExportChoice("tiff", 76.2, 50.8, dpi, Finish(greyscale=greyscale))
    data = render_chart(charts["histogram"], choice)
    tags = tiff_tags(data)
    assert (tags[256], tags[257], tags[259], tags[277]) == (3 * dpi, 2 * dpi, 5, 1 if greyscale else 3)  # 5 is LZW
    assert [tags[tag] * {2: 1, 3: 2.54}[tags[296]] for tag in (282, 283)] == pytest.approx([dpi, dpi], abs=1e-3)
    as_png = render_chart(charts["histogram"], replace(choice, format="png"))
    assert (pixels(QImage.fromData(data)) == pixels(QImage.fromData(as_png))).all()


def test_a_size_is_kept_exactly_while_its_unit_changes(new_dialog):
    dialog = new_dialog()
    dialog.purpose_box.setCurrentText("A journal, one column")
    dialog.purpose_box.activated.emit(0)
    for unit, shown in {"inches": 3.35, "mm": 85, "cm": 8.5}.items():
        dialog.unit_box.choose(unit)
        assert (dialog.lengths["width_mm"].value(), dialog.choice.width_mm) == (shown, 85)
    dialog.unit_box.choose("inches")
    dialog.lengths["width_mm"].setValue(3.5)
    dialog.accept()
    again = new_dialog()
    assert again.lengths["width_mm"].text() == "3.50 in" and again.choice.dots(300).width() == 1050


def test_a_mosaic_puts_each_chart_in_its_own_rectangle(qtbot, settings, charts):
    def block(colour):
        return Chart("", HIDDEN, HIDDEN, (Bars(np.array([0.5]), np.array([5.0]), 5, colour=colour),))

    tiles = (QRectF(0, 0, 0.25, 1), QRectF(0.25, 0, 0.75, 0.5), QRectF(0.25, 0.5, 0.75, 0.5))
    mosaic = Mosaic("Wards <b>", tuple(zip(map(block, range(3)), tiles, strict=True)))
    image = png(mosaic, dpi=96)
    found = [image.pixelColor(*at).name() for at in ((70, 200), (400, 100), (400, 300), (151, 200))]
    assert found == [*LIGHT.classes[:3], "#ffffff"]
    pair = Mosaic("Wards <b>", ((charts["roc"], tiles[1]), (charts["boxes"], tiles[2])))
    assert {"Wards <b>", "ROC", "Boxes"} <= {text.text.strip() for text in svg_tree(pair).iter(f"{SVG}text")}
    qtbot.addWidget(dialog := ExportDialog(mosaic))
    assert "csv" not in dialog.format_box.values and dialog.choice.finish == Finish()
    dialog.lengths["width_mm"].setValue(dialog.lengths["width_mm"].value() / 2)
    assert "text is limited" in dialog.hint.text()
    copy_chart(mosaic)
    assert QGuiApplication.clipboard().image().width() > 2 * ExportChoice().dots(300).width()
    QGuiApplication.clipboard().clear()


def test_a_bar_that_runs_off_the_page_keeps_its_whole_outline():
    bar = Bars(np.array([0.5]), np.array([5.5]), 0.5, colour="neutral")
    chart = Chart("", HIDDEN, Axis(kind="hidden", span=(5, 6)), (bar,), greyscale=True)
    assert pixels(png(chart, dpi=300))[:, 900].min() < 30
