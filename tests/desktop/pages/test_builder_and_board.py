from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication

from desktop.pages.pictures.export_dialog import ExportDialog
from desktop.services import operations
from engine.core.charts import Bars
from engine.edits.columns import RemoveColumns, RenameColumn
from engine.edits.conditions import Condition
from engine.explore.builder.spec import ChartSpec
from tests.desktop.pages.test_linked_pictures import drag

CHARTS = (
    ChartSpec("bill_length_mm", "body_mass_g", "species"),
    ChartSpec("island"),
    ChartSpec("flipper_length_mm"),
    ChartSpec("sex", "body_mass_g"),
)


def drag_columns(user, names, slot):
    items = user.window.workspace.columns.items
    data = items.mimeData([items.index(user.document.table.names.index(name)) for name in names])
    held = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(slot, kind(QPointF(5, 5), *held))
    user.wait()


@pytest.fixture
def board(penguins):
    builder = penguins.chart_builder()
    for spec in CHARTS:
        builder.show_spec(spec)
        penguins.wait()
        penguins.click(builder.keep)
    return penguins.explore("Board")


def test_a_file_opens_at_its_overview_and_is_read_again_where_the_user_is(start):
    user = start(overview=True)
    user.click(user.window.start.sample_buttons["penguins.csv"])
    assert user.window.workspace.explore.overview.findings.isVisible()
    page = user.go_to("Data")
    user.click(page.steps.reload)
    assert page.isVisible()


def test_dragged_columns_make_the_fitting_chart_and_icons_offer_the_others(penguins):
    builder = penguins.chart_builder()
    for slot, name in (("x", "species"), ("y", "body_mass_g"), ("colour", "sex"), ("split", "island")):
        drag_columns(penguins, [name], builder.slots.boxes[slot])
    offered = [key for key, each in builder.kinds.buttons.items() if each.isVisible()]
    assert builder.view_key == "box" and {"violin", "means"} <= set(offered) and "histogram" not in offered
    penguins.click(builder.kinds.buttons["means"])
    assert builder.picture.title == "body_mass_g by species and sex, for each island"
    assert builder.picture.facets.titles == ("Biscoe", "Dream", "Torgersen")


def test_a_rectangle_in_one_panel_selects_only_that_panels_rows(penguins):
    builder, table = penguins.chart_builder(), penguins.document.table
    penguins.build(builder, x="bill_length", y="body_mass", split="island")
    penguins.click(builder.tools.tools["rectangle"])
    area = builder.chart.figure.stages[1].viewport().area
    drag(builder, [area.topLeft() + QPointF(1, 1), area.bottomRight() - QPointF(1, 1)])
    assert (penguins.document.selection == (table["island"].data == table["island"].levels.index("Dream"))).all()


def test_a_chart_follows_a_renamed_column_and_survives_a_removed_one(penguins):
    builder = penguins.chart_builder()
    penguins.build(builder, x="species", y="body_mass")
    for step, title in (
        (RenameColumn("body_mass_g", "mass"), "mass by species"),
        (RemoveColumns(("mass",)), "species"),
    ):
        operations.apply_step(penguins.window.context, step)
        penguins.wait()
        assert builder.picture.title == title


def test_one_rating_question_leads_to_all_twenty(user, tmp_path):
    scale = np.array(["Never", "Rarely", "Sometimes", "Often", "Always"])
    answers = scale[np.random.default_rng(0).integers(0, 5, (40, 20))]
    pd.DataFrame(answers, columns=[f"Q{at}" for at in range(20)]).to_csv(tmp_path / "survey.csv", index=False)
    user.open(tmp_path / "survey.csv")
    builder = user.chart_builder()
    user.click(builder.kinds.buttons["ratings"])
    assert len(builder.picture.y.ticks) == 20 and [bars.name for bars in builder.picture.layers] == list(scale)


def test_the_charts_of_a_board_stand_in_order_and_answer_one_selection(penguins, board):
    corners = [tile.mapTo(board, QPoint()) for tile in board.tiles]
    assert sorted(corners, key=lambda at: (at.y(), at.x())) == corners
    before = [tile.chart.grab().toImage() for tile in board.tiles]
    drag(board.tiles[0], [board.tiles[0].chart.pixel_at(*at) for at in ((45, 6_000), (55, 5_000))])
    table, selection = penguins.document.table, penguins.document.selection
    assert selection.any() and (table["body_mass_g"].data[selection] >= 4_950).all()
    assert all(tile.chart.grab().toImage() != old for tile, old in zip(board.tiles, before, strict=True))


def test_a_filter_applies_to_every_chart_and_is_said_in_the_report(penguins, board):
    penguins.click(board.filter)
    line = board.conditions.lines[0]
    assert not board.extent.text()
    penguins.choose(line.test, "is")
    penguins.choose(line.label, "Gentoo")
    penguins.qtbot.waitUntil(lambda: "Gentoo" in board.extent.text())
    penguins.wait()
    (bars,) = (layer for layer in board.tiles[1].shown.layers if isinstance(layer, Bars))
    assert (bars.lengths.tolist(), len(board.tiles[0].shown.layers[0].x)) == ([124], 123)
    penguins.click(board.pin)
    assert [pin.picture.footnote.startswith("Only 124 of 344 rows") for pin in penguins.document.pins] == [True] * 4


def test_a_chart_is_changed_moved_and_taken_off(penguins, board):
    penguins.click(board.tiles[1].edit)
    builder = penguins.window.workspace.explore.builder
    penguins.build(builder, x="species")
    penguins.click(builder.keep)
    penguins.click(board.tiles[1].advance)
    penguins.click(board.tiles[2].remove)
    titles = [tile.shown.title for tile in board.tiles if tile.isVisible()]
    assert titles == ["species", "body_mass_g against bill_length_mm", "body_mass_g by sex"]
    penguins.click(board.put_back)
    assert board.tiles[3].shown.title == "flipper_length_mm"


def test_each_table_keeps_its_chart_and_a_kind_that_cannot_suit_is_refused(penguins, samples):
    builder, first = penguins.chart_builder(), penguins.document.history
    title = penguins.build(builder, x="species", y="body_mass").title
    penguins.open(samples / "iris.csv")
    penguins.document.switch_to(first)
    assert penguins.build(penguins.chart_builder(), "Ratings").title == title and penguins.problem


def test_a_board_is_saved_in_the_project_and_as_one_picture(penguins, board, start, tmp_path):
    board.grid.moveSplitter(board.grid.height() // 3, 1)
    penguins.document.set_board(replace(board._board, filters=(Condition("sex", "is", "male"),)))
    penguins.wait()
    penguins.click(board.export)
    penguins.confirm(penguins.dialog(ExportDialog))
    penguins.pick_file(tmp_path / "board.png")
    assert QImage(tmp_path / "board.png").width() > 1_000
    penguins.menu("File", "Save project")
    penguins.pick_file(tmp_path / "a.fsproject")
    later = start()
    later.open(tmp_path / "a.fsproject")
    shown = later.window.workspace.explore.board
    assert shown.isVisible() and shown.extent.text() == board.extent.text() != ""
    assert [tile.shown.title for tile in shown.tiles] == [tile.shown.title for tile in board.tiles]
    assert shown.grid.sizes() == pytest.approx(board.grid.sizes(), abs=25)


def test_the_last_chart_taken_off_a_board_can_be_put_back(penguins, board):
    last = board.tiles[3].shown.title
    for _ in range(4):
        penguins.click(board.tiles[0].remove)
    assert board.put_back.isVisible() and not board.export.isEnabled()
    penguins.click(board.put_back)
    assert board.tiles[0].shown.title == last
