import numpy as np
import pandas as pd
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

import engine
from desktop.pages.pictures.style_dialog import StyleDialog
from desktop.plots.export import ExportChoice, render_chart
from desktop.plots.layers import parts_of
from desktop.plots.linking import selectable
from engine.core.charts import Chart, Points
from engine.explore.builder.spec import ChartSpec
from tests.invented import mixed_frame, table_of

LEFT, KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier


def explore(user, table):
    user.document.open_table(table)
    return user.chart_builder()


def drag(panel, pixels, keys=KEYS.NoModifier):
    area, (first, *rest) = panel.chart.canvas.viewport(), [pixel.toPoint() for pixel in pixels]
    QTest.mousePress(area, LEFT, keys, first)
    for pixel in rest:
        QTest.mouseMove(area, pixel)
    QTest.mouseRelease(area, LEFT, keys, [first, *rest][-1])


def gesture(panel, *values, keys=KEYS.NoModifier):
    drag(panel, [panel.chart.pixel_at(x, y) for x, y in values], keys)


def selected(user):
    return [] if user.document.selection is None else np.flatnonzero(user.document.selection).tolist()


def rows(mask):
    return np.flatnonzero(mask).tolist()


def test_a_lasso_in_a_density_image_finds_its_cluster_in_the_table_and_keeps_it(user):
    random = np.random.default_rng(0)
    cluster = random.random(60_000) < 0.01
    x, y = random.uniform(-1, 1, (2, len(cluster))) + 5 * cluster
    x[0] = y[0] = 9
    cluster[0] = False
    panel = explore(user, table_of(x=x, y=y))
    user.build(panel, "Scatter")
    view = panel.chart.view_range()
    user.click(panel.tools.tools["lasso"])
    gesture(panel, (2, 5), (5, 8), (8, 5), (5, 2))
    assert selected(user) == rows(cluster) and panel.chart.view_range() == view
    user.click(panel.tools.in_table)
    assert user.window.workspace.page.table.cells.order.tolist() == rows(cluster)
    user.chart_builder()
    panel.tools.selected.menu().actions()[0].trigger()
    user.wait()
    assert panel.picture.layers[0].x.tolist() == x[cluster].tolist() and panel.chart.chart.selection is None


def test_clicks_add_and_take_away_and_moving_or_resetting_the_view_changes_nothing(user):
    ward = np.array(list("aaabbc"))
    panel = explore(user, table_of(ward=pd.Categorical(ward)))
    gesture(panel, (0.5, 1))
    assert selected(user) == [3, 4]
    gesture(panel, (0.5, 2), keys=KEYS.ShiftModifier)
    gesture(panel, (0.5, 1), keys=KEYS.ControlModifier)
    assert selected(user) == [5]
    gesture(panel, (0.5, 0))
    QTest.mouseDClick(panel.chart.canvas.viewport(), LEFT, pos=panel.chart.pixel_at(0.5, 0).toPoint())
    assert selected(user) == [5]
    gesture(panel, (2.5, -0.45), (1.5, 2), keys=KEYS.ShiftModifier)
    assert selected(user) == [0, 1, 2, 3, 4, 5]
    gesture(panel, (2.5, 2))
    assert selected(user) == []
    gesture(panel, (0.5, 0), (1, 0.2), (2, 0.3))
    assert selected(user) == []


def test_a_confusion_cell_selects_its_rows_only_while_they_are_the_tables(penguins):
    run = penguins.train("sex", "Baseline")
    panel, held_out = penguins.window.workspace.model.pictures, run.held_out
    penguins.look_at(panel, "Confusion")
    guess = held_out.predicted[0]
    gesture(panel, (guess, 1 - guess))
    assert selected(penguins) == sorted(held_out.rows[(held_out.predicted == guess) & (held_out.actual != guess)])
    panel.tools.selected.menu().actions()[1].trigger()
    penguins.wait()
    gesture(panel, (guess, guess))
    assert selected(penguins) == [] and "cannot be selected" in panel.tools.hint.text()


def test_a_rectangle_in_the_matrix_selects_by_that_panels_columns_and_a_point_shows_its_row(user):
    table = table_of(a=[0.5, 1.5, 2.5, 9.5], b=[0.5, 7.5, 1.5, 2.5], c=[9.5, 0.5, 8.5, 4.5], **{"a<b": list("wxyx")})
    panel = explore(user, table)
    user.build(panel, "Scatter matrix")
    stage = next(
        own
        for layer, own in parts_of(panel.chart.figure.stage)
        if isinstance(layer, Points) and (own.x.axis.label, own.y.axis.label) == ("b", "c")
    )

    def pixel(b, c):
        return stage.viewport().pixel(stage.x.place(b), stage.y.place(c))

    lines = panel.chart.figure.read_out(pixel(1.5, 8.5)).splitlines()
    assert lines == ["Row 3", "b: 1.5", "c: 8.5", "a: 2.5", "a<b: y"]
    user.click(panel.tools.tools["rectangle"])
    drag(panel, [pixel(4, 6), pixel(0.5, 9.5) - QPointF(30, 30)])
    assert selected(user) == [0, 2]


def test_every_picture_of_rows_shows_the_selection_and_gives_rows_back(user):
    frame = mixed_frame(60)
    panel = explore(user, engine.Table.from_frame(frame))
    user.click(panel.tools.tools["rectangle"])
    linked = []
    for key in engine.TABLE_VIEWS:
        panel.show_spec(ChartSpec("dose", colour="outcome"))
        panel.show_view(key)
        user.wait()
        if not (isinstance(panel.picture, Chart) and selectable(panel.picture)):
            continue
        linked.append(key)
        user.document.select(None)
        plain = panel.chart.grab().toImage()
        user.document.select((frame.dose > 7).to_numpy())
        assert panel.chart.grab().toImage() != plain, key
        assert b"Selected rows are highlighted" in render_chart(panel.chart.as_shown(), ExportChoice("svg"))
        user.document.select(None)
        assert panel.chart.grab().toImage() == plain, key
        area = panel.chart.figure.viewport().area
        drag(panel, [area.topLeft() + QPointF(1, 1), area.bottomRight()])
        assert len(selected(user)) >= (frame.weight.isna().sum() if key.startswith("gap") else 45), key
    assert set(engine.TABLE_VIEWS) - set(linked) <= {"related", "correlations", "fits", "prior", "unusual"}


def test_titles_are_exported_as_written_and_a_label_follows_its_column(user, tmp_path):
    panel = explore(user, table_of(**{"<=50K": [1.5, 2, 4], "a<b": [3.5, 1, 2]}))
    user.build(panel, "Scatter")
    user.click(panel.titles)
    dialog = user.dialog(StyleDialog)
    user.type(dialog.fields["&Title"], "<b>Pay & age")
    user.type(dialog.fields["&Across"], "Pay <50")
    user.confirm(dialog)
    user.export(panel, "SVG", tmp_path / "plot.svg")
    drawing = (tmp_path / "plot.svg").read_text()
    assert all(f">{text}</text>" in drawing for text in ("&lt;b&gt;Pay &amp; age", "Pay &lt;50", "a&lt;b"))
    user.build(panel, "Scatter", x="a<b", y="<=50K")
    chart = panel.chart.chart
    assert (chart.title, chart.x.label, chart.y.label) == ("<=50K against a<b", "a<b", "Pay <50")


def test_picking_columns_suggests_a_picture_across_searches(penguins):
    panel, columns = penguins.chart_builder(), penguins.window.workspace.columns

    def add(name):
        columns.search.setText(name)
        at = columns.list.visualRect(columns.items.index(0)).center()
        QTest.mouseClick(columns.list.viewport(), LEFT, KEYS.ControlModifier, at)
        penguins.wait()
        return panel.view_key, panel.picture.title

    penguins.click_item(columns.list, "body_mass_g")
    assert add("sex") == ("box", "body_mass_g by sex")
    assert add("bill_depth") == ("scatter", "bill_depth_mm against body_mass_g")
    assert add("flipper")[0] == "matrix"
    assert add("flipper")[0] == "scatter"
    columns.search.clear()
    assert len(columns.list.selectionModel().selectedIndexes()) == 3
    penguins.click_item(columns.list, "island")
    assert (panel.view_key, penguins.document.chosen_columns) == ("counts", ["island"])

    penguins.build(panel, "Correlations")
    checklist = panel.options.controls["columns"].box
    checklist.menu().popup(checklist.mapToGlobal(checklist.rect().bottomLeft()))
    penguins.click_item(checklist.list, "year")
    checklist.menu().close()
    assert panel.picture.x.ticks == ("bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g")


def test_gap_filling_spares_the_column_that_the_user_means_to_predict(penguins):
    penguins.choose(penguins.go_to("Model").dataset.target, "sex")
    panel = penguins.chart_builder()
    assert "“sex” is to be predicted" in penguins.build(panel, "Gaps").caption
    assert "“body_mass_g” is to be predicted" in penguins.build(panel, "Gaps", target="body_mass_g").caption
    assert "predicted" not in penguins.build(panel, "Gaps", target="(none)").caption
