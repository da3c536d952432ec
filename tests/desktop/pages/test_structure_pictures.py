import threading

import numpy as np

import engine
from desktop.plots.greyscale import dressed
from desktop.services.theme import DARK
from engine.explore.structure import tsne
from tests.desktop.pages.test_linked_pictures import explore, selected
from tests.invented import mixed_frame


def test_the_map_is_shown_while_it_settles(user, qtbot, monkeypatch):
    builder, seen, settle = explore(user, engine.Table.from_frame(mixed_frame(60))), threading.Event(), tsne.Tsne.settle
    monkeypatch.setattr(
        tsne.Tsne, "settle", lambda self, show, work: settle(self, lambda at: (show(at), seen.wait(60)), work)
    )
    builder.show_view("tsne")
    qtbot.waitUntil(lambda: "settling" in builder.caption.text(), timeout=60_000)
    early = builder.chart.chart.layers[0].x
    assert builder.chart.isVisible() and not builder.export.isEnabled()
    seen.set()
    user.wait()
    assert builder.export.isEnabled() and np.ptp(builder.chart.chart.layers[0].x) > np.ptp(early)


def test_unusual_rows_are_reached_from_the_overview_and_share_the_selection(user):
    builder = explore(user, engine.Table.from_frame(mixed_frame(60)))
    user.click(user.explore("Overview").whole["unusual"])
    sheet, rows = builder.sheet, builder.picture.table_rows
    user.click(sheet.viewport(), sheet.visualRect(sheet.cells.index(1, 0)).center())
    assert selected(user) == [rows[1]]
    user.document.select(np.isin(np.arange(60), [rows[0], rows[3]]))
    assert {index.row() for index in sheet.selectedIndexes()} == {0, 3}


def test_noise_is_grey_in_a_run_and_as_a_column():
    frame = mixed_frame(200)[["dose", "level"]]
    frame.loc[0] = 40, -40
    run = engine.train(table := engine.Table.from_frame(frame), None, "dbscan")
    added = run.notes[0].fixes[0].step.apply(table, engine.Work())[0]
    for chart in (
        engine.run_views(run)["clusters"].draw(run),
        engine.TABLE_VIEWS["scatter"].draw(added, {"colour": "cluster"}),
    ):
        colours = [dressed(chart, DARK)[1].colour(place).name() for place in range(len(chart.groups))]
        assert [name for name, colour in zip(chart.groups, colours, strict=True) if colour == DARK.neutral] == ["Noise"]
