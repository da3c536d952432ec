import itertools
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from desktop.plots.export import ExportChoice, render_chart
from desktop.plots.layers.branches import diagram_on
from desktop.plots.layers.tree_layout import SMALLEST_READABLE
from desktop.widgets.sheet_view import SheetView
from engine.core.charts import Axis, Branches, Chart, Sheet

LEFT = Qt.MouseButton.LeftButton


def full_tree(levels, folded=None):
    nodes = np.arange(2**levels - 1)
    leaves = 2 ** (levels - 1 - np.log2(nodes + 1).astype(int))
    texts = [tuple(f"{word}{node}." for node in nodes) for word in ("<q", "r", "answer", "n", "rule")]
    layer = Branches((nodes - 1) // 2, *texts, leaves * 5.0, leaves, np.eye(2)[nodes % 2], folded)
    return Chart("Tree", Axis(kind="hidden"), Axis(kind="hidden", reverse=True), (layer,), groups=("yes", "no"))


def boxes(view):
    diagram = diagram_on(view.figure.stage)
    return {node: diagram.to_pixels().mapRect(box) for node, box in diagram.layout.boxes.items()}


def scale(view):
    return diagram_on(view.figure.stage).to_pixels().m11()


def click(qtbot, view, node):
    qtbot.mouseClick(view.canvas.viewport(), LEFT, pos=boxes(view)[node].center().toPoint())


@pytest.mark.parametrize("levels", [1, 3, 10])
def test_a_tree_of_any_size_opens_readable_and_whole(view, levels):
    view.show_chart(full_tree(levels))
    shown = boxes(view).values()
    assert len(shown) >= min(2**levels - 1, 15) and scale(view) >= SMALLEST_READABLE
    assert all(view.figure.viewport().area.contains(box) for box in shown)
    assert not any(one.intersects(other) for one, other in itertools.combinations(shown, 2))
    assert view.figure.read_out(boxes(view)[0].center()).startswith("rule0.\nyes: 100%")


def test_a_click_folds_and_another_unfolds_but_a_drag_does_neither(qtbot, view):
    view.show_chart(full_tree(3))
    click(qtbot, view, 1)
    assert set(boxes(view)) == {0, 1, 2, 5, 6}
    click(qtbot, view, 1)
    assert len(boxes(view)) == 7
    start = boxes(view)[1].center().toPoint()
    qtbot.mousePress(view.canvas.viewport(), LEFT, pos=start)
    qtbot.mouseRelease(view.canvas.viewport(), LEFT, pos=start + QPoint(30, 0))
    assert len(boxes(view)) == 7


def test_unfolding_far_down_keeps_the_new_branches_readable_and_in_view(qtbot, view):
    view.show_chart(full_tree(10))
    for node in (2**level - 1 for level in range(9)):
        if 2 * node + 1 not in boxes(view):
            click(qtbot, view, node)
        assert view.figure.viewport().area.contains(boxes(view)[2 * node + 1].center())
        assert scale(view) >= SMALLEST_READABLE - 1e-6
    view.reset_view()
    assert all(view.figure.viewport().area.contains(box) for box in boxes(view).values())


def test_an_export_shows_the_tree_as_it_is_folded(qtbot, view):
    view.show_chart(full_tree(3))
    click(qtbot, view, 2)
    svg = render_chart(view.as_shown(), ExportChoice("svg"), ((0.4, 0.5), (0.4, 0.5))).decode()
    assert [node for node in range(7) if f"answer{node}." in svg] == [0, 1, 2, 3, 4]
    assert "&lt;q0." in svg


def test_a_sheet_makes_room_for_long_sentences_as_they_come_into_view(qtbot):
    view, sheet = SheetView(), Sheet("Rules", ("Rows", "Rule"), ((1, "many words " * 40),) * 2_000)
    qtbot.addWidget(view)
    view.show()
    view.show_sheet(sheet)
    usual = view.verticalHeader().defaultSectionSize()
    assert view.rowHeight(0) > 2 * usual and view.rowHeight(1_000) == usual
    view.scrollTo(view.cells.index(1_000, 0), view.ScrollHint.PositionAtTop)
    assert view.rowHeight(1_000) > 2 * usual
    view.show_sheet(replace(sheet, rows=((1, 2.0),)))
    assert view.rowHeight(0) == usual
