import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import engine
from desktop.pages.pictures.titles import TitlesDialog
from desktop.plots.legend import entries_of
from desktop.widgets.controls import Choice


def test_a_column_stays_in_the_picture_and_carries_to_the_others(penguins, tmp_path):
    panel, columns = penguins.go_to("Explore").pictures, penguins.window.workspace.columns.list
    penguins.look_at(panel, "Best fit")
    penguins.click_item(columns, "body_mass_g")
    assert panel.picture.title == "body_mass_g: fitted distributions"
    assert penguins.look_at(panel, "Best fit", column="bill_depth", show="Q-Q").title == "bill_depth_mm: Q-Q plot"
    penguins.look_at(panel, "Best fit", show="Table")
    penguins.export(panel, "CSV", tmp_path / "fits.csv")
    best = engine.fit_distributions(penguins.document.table["bill_depth_mm"])[0]
    assert repr(best.aic) in (tmp_path / "fits.csv").read_text("utf-8-sig")
    assert penguins.look_at(panel, "Cumulative").title.startswith("bill_depth_mm")
    penguins.click_item(columns, "island")
    assert panel.view.key == "counts"


def test_the_posterior_follows_the_sliders_and_the_sliders_follow_the_column(penguins):
    panel = penguins.go_to("Explore").pictures
    penguins.look_at(panel, "Prior", column="bill_depth")
    controls, values = panel.options.controls, penguins.document.table["bill_depth_mm"]
    for name, key in (("expected", Qt.Key.Key_End), ("worth", Qt.Key.Key_PageUp), ("expected", Qt.Key.Key_Left)):
        before = controls[name].value
        QTest.keyClick(controls[name].slider, key)
        penguins.wait()
        update = engine.map_average(values, controls["expected"].value, controls["worth"].value)
        peaks = [line.x[np.argmax(line.y)] for line in panel.picture.layers]
        assert controls[name].value != before
        assert peaks == pytest.approx([update.prior.optimum, update.estimate, update.likelihood.optimum])

    column_list = controls["column"]
    penguins.look_at(panel, "Prior", column="sex")
    assert panel.options.controls["column"] is column_list
    assert list(panel.options.controls) == ["column", "family", "outcome", "share", "worth"]


def test_an_axis_takes_an_exact_range_and_refuses_one_that_cannot_be_shown(penguins):
    panel = penguins.go_to("Explore").pictures
    penguins.look_at(panel, "Scatter", y="body_mass")
    across, (_, top) = panel.chart.view_range()
    penguins.click(panel.titles)
    dialog = penguins.dialog(TitlesDialog)
    for text, words in (("heavy", "must be a number"), ("9000", "from a lower number")):
        penguins.type(dialog.ranges["&Up"].ends[0], text)
        penguins.confirm(dialog)
        assert words in dialog.problem.text()
    penguins.type(dialog.ranges["&Up"].ends[0], "0")
    penguins.confirm(dialog)
    assert np.array(panel.chart.zoom()) == pytest.approx(np.array([across, (0, top)]))


def test_the_entries_of_a_legend_can_be_reworded_or_left_out(penguins):
    panel = penguins.go_to("Explore").pictures
    penguins.look_at(panel, "Curve fit")
    penguins.click(panel.titles)
    dialog = penguins.dialog(TitlesDialog)
    penguins.type(dialog.fields["Entry &1"], "")
    penguins.type(dialog.fields["Entry &2"], "Eq. 3")
    penguins.confirm(dialog)
    assert [entry.name for entry in entries_of(panel.chart.as_shown())] == ["Eq. 3"]


def test_a_long_name_in_a_list_shows_both_its_ends(qtbot):
    def looks(name):
        qtbot.addWidget(box := Choice())
        box.offer([(0, name)])
        return box.grab().toImage()

    middle = "_of_a_very_long_series_of_runs_" * 2
    assert looks(f"a{middle}1.csv") == looks(f"a{middle * 2}1.csv") != looks(f"a{middle}2.csv")
