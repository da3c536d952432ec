import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import engine
from desktop.widgets.controls import Choice


def test_a_column_stays_in_the_picture_and_carries_to_the_others(penguins, tmp_path):
    panel, columns = penguins.chart_builder(), penguins.window.workspace.columns.list
    penguins.build(panel, "Best fit")
    penguins.click_item(columns, "body_mass_g")
    assert panel.picture.title == "body_mass_g: fitted distributions"
    assert penguins.build(panel, "Best fit", x="bill_depth", show="Q-Q").title == "bill_depth_mm: Q-Q plot"
    penguins.build(panel, "Best fit", show="Table")
    penguins.export(panel, "CSV", tmp_path / "fits.csv")
    best = engine.fit_distributions(penguins.document.table["bill_depth_mm"])[0]
    assert repr(best.aic) in (tmp_path / "fits.csv").read_text("utf-8-sig")
    assert penguins.build(panel, "Cumulative").title.startswith("bill_depth_mm")
    penguins.click_item(columns, "island")
    assert panel.view_key == "counts"


def test_the_posterior_follows_the_sliders_and_the_sliders_follow_the_column(penguins):
    panel = penguins.chart_builder()
    penguins.build(panel, "Prior", x="bill_depth")
    controls, values = panel.options.controls, penguins.document.table["bill_depth_mm"]
    for name, key in (("expected", Qt.Key.Key_End), ("worth", Qt.Key.Key_PageUp), ("expected", Qt.Key.Key_Left)):
        before = controls[name].value
        QTest.keyClick(controls[name].slider, key)
        penguins.wait()
        update = engine.map_average(values, controls["expected"].value, controls["worth"].value)
        peaks = [line.x[np.argmax(line.y)] for line in panel.picture.layers]
        assert controls[name].value != before
        assert peaks == pytest.approx([update.prior.optimum, update.estimate, update.likelihood.optimum])

    penguins.build(panel, "Prior", x="sex")
    assert list(panel.options.controls) == ["family", "outcome", "share", "worth"]


def test_a_long_name_in_a_list_shows_both_its_ends(qtbot):
    def looks(name):
        qtbot.addWidget(box := Choice())
        box.offer([(0, name)])
        return box.grab().toImage()

    middle = "_of_a_very_long_series_of_runs_" * 2
    assert looks(f"a{middle}1.csv") == looks(f"a{middle * 2}1.csv") != looks(f"a{middle}2.csv")
