import re
from collections import Counter

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QGraphicsView,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
    QTabBar,
    QTextEdit,
    QWidget,
)

from desktop.shell.actions import MENUS, Action

CONTROLS = (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QGraphicsView,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
    QTabBar,
    QTextEdit,
)


def controls(window):
    """Without the parts of other controls, such as a spin box's text or a table's headings."""
    return [
        each
        for each in window.findChildren(QWidget)
        if isinstance(each, CONTROLS)
        and each.window() is window
        and each.isVisible()
        and each.isEnabled()
        and not isinstance(each, QHeaderView)
        and not isinstance(each.parent(), CONTROLS)
    ]


def name_of(control):
    names = [control.accessibleName(), control.text() if isinstance(control, QAbstractButton) else ""]
    names += [control.tabText(0)] if isinstance(control, QTabBar) else []
    names += [each.text() for each in control.window().findChildren(QLabel) if each.buddy() is control]
    return next((name for name in names if re.search(r"\w", name)), "")


def activate(user, window):
    window.activateWindow()
    user.qtbot.waitUntil(window.isActiveWindow)


def tab_round(user, window, first):
    activate(user, window)
    first.setFocus()
    visited = []
    while (focused := QApplication.focusWidget()) not in visited:
        visited.append(focused)
        QTest.keyClick(focused, Qt.Key.Key_Tab)
    return visited, focused


def faults(user, window):
    found = controls(window)
    visited, last = tab_round(user, window, found[0])

    def reached(control):
        group = control.group() if isinstance(control, QAbstractButton) else None  # arrows move within a group
        return any(each in visited for each in (group.buttons() if group else [control]))

    def place(control):
        kinds = f"{type(control).__name__} in {type(control.parent()).__name__}"
        return f"{kinds} of {window.windowTitle()}: {name_of(control)}"

    return {
        *(f"no name: {place(each)}" for each in found if not name_of(each)),
        *(f"Tab misses: {place(each)}" for each in found if not reached(each)),
        *([] if last is visited[0] else [f"Tab is trapped: {place(last)}"]),
    }


def test_every_page_can_be_tabbed_through_and_its_controls_have_names(user):
    window = user.window
    found = faults(user, window)
    user.click(window.start.sample_buttons["penguins.csv"])
    found |= faults(user, window)
    explore = user.go_to("Explore").pictures
    for picture in ("Histogram", "Scatter", "Correlations"):
        user.look_at(explore, picture)
        found |= faults(user, window)
    user.train(method="Linear discriminant")
    model = window.workspace.model
    found |= faults(user, window)
    user.click(model.change_button)
    user.choose(model.method.method, "Neural network")
    user.click(model.method.settings.more)
    found |= faults(user, window)
    predict = user.go_to("Predict")
    user.click(predict.use_open)
    found |= faults(user, window)
    predict.tabs.setCurrentIndex(1)
    user.wait()
    found |= faults(user, window)
    window.navigator.show_help("glossary.md")  # which has no links for Tab to stop at
    found |= faults(user, window.navigator.help_window)
    assert not found, "\n".join(sorted(found))


def test_so_can_every_dialog_and_f1_explains_it(penguins):
    window, found, seen = penguins.window, set(), set()
    penguins.train(method="Linear discriminant")
    model = window.workspace.model
    asking = [each for entries in MENUS.values() for each in entries if isinstance(each, Action) and "…" in each.label]
    openers = [lambda each=each: each.enabled(window.shell) and each.run(window.shell) for each in asking]
    for opener in (*openers, model.dataset.inputs_button.click, model.pictures.titles.click, model.pictures.pin.click):
        opener()
        penguins.wait()
        for dialog in [each for each in window.findChildren(QDialog) if each.isVisible()]:
            if not isinstance(dialog, QFileDialog):
                found |= faults(penguins, dialog)
                if type(dialog) not in seen and type(dialog).__module__.startswith("desktop"):
                    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_F1)
                    assert window.navigator.help_window.browser.source().toString().endswith(dialog.manual)
                    window.navigator.help_window.close()
                seen.add(type(dialog))
            dialog.reject()
    assert not found, "\n".join(sorted(found))
    assert len(seen) >= 10


def test_tab_follows_the_form_after_it_is_remade(penguins):
    model = penguins.go_to("Model")
    penguins.choose(model.method.method, "Nearest")
    visited, _ = tab_round(penguins, penguins.window, model.method.method)
    assert list(map(name_of, visited[:2])) == ["Method", "Neighbours"]
    assert visited.index(model.testing.method) < visited.index(model.train_button)


def test_a_chart_moves_and_zooms_by_keys(penguins):
    view = penguins.go_to("Explore").pictures.chart
    activate(penguins, penguins.window)
    view.canvas.setFocus()
    (low, high), _ = view.view_range()
    QTest.keyClick(view.canvas, Qt.Key.Key_Right)
    assert view.view_range()[0] == pytest.approx((low + (high - low) / 10, high + (high - low) / 10))
    QTest.keyClick(view.canvas, Qt.Key.Key_Plus)
    assert view.view_range()[0][1] - view.view_range()[0][0] == pytest.approx(0.8 * (high - low))
    QTest.keyClick(view.canvas, Qt.Key.Key_Home)
    assert view.view_range()[0] == pytest.approx((low, high))


def test_the_table_sorts_by_keys(penguins):
    table = penguins.window.workspace.data.table
    activate(penguins, penguins.window)
    table.setFocus()
    table.setCurrentIndex(table.model().index(0, 0))
    firsts = []
    for _ in range(3):
        QTest.keyClick(table, Qt.Key.Key_Down, Qt.KeyboardModifier.AltModifier)
        penguins.wait()
        firsts.append(table.model().index(0, 0).data())
    assert firsts == ["Adelie", "Gentoo", "Adelie"] and table.horizontalHeader().sortIndicatorSection() == -1


def test_the_window_scrolls_only_on_a_screen_as_small_as_full_hd_at_200_percent(penguins):
    window = penguins.window
    penguins.train(method="Linear discriminant")
    area = window.navigator.currentWidget()
    for size, scrolls in (((1276, 684), False), ((956, 504), True)):
        window.resize(*size)
        penguins.wait()
        assert window.size().toTuple() == size
        assert area.verticalScrollBar().isVisible() == area.horizontalScrollBar().isVisible() == scrolls
    model = window.workspace.model
    activate(penguins, window)
    model.pictures.titles.setFocus()
    QTest.keyClick(model.pictures.titles, Qt.Key.Key_Tab)
    assert model.pictures.export.hasFocus() and not model.pictures.export.visibleRegion().isEmpty()


def test_no_shortcut_has_two_meanings(user):
    keys = Counter(key.toString() for action in user.window.findChildren(QAction) for key in action.shortcuts())
    assert len(keys) > 20 and [key for key, uses in keys.items() if key and uses > 1] == []


def test_the_arrows_choose_a_model_while_a_chart_is_on_show(penguins):
    runs = [penguins.train(method=method) for method in ("Linear discriminant", "Quadratic discriminant")]
    board = penguins.go_to("Model").leaderboard
    upper, lower = sorted(runs, key=lambda run: board.visualItemRect(board.items[run]).top())
    penguins.window.activateWindow()
    board.setCurrentItem(board.items[upper])
    penguins.wait()
    board.setFocus()
    penguins.qtbot.waitUntil(board.hasFocus)
    QTest.keyClick(board, Qt.Key.Key_Down)
    penguins.wait()
    assert penguins.document.run is lower


def test_no_two_entries_of_a_menu_share_a_letter():
    for entries in MENUS.values():
        letters = Counter(QKeySequence.mnemonic(entry.label).toString() for entry in entries if entry)
        assert [letter for letter, uses in letters.items() if letter and uses > 1] == []


def test_a_long_list_of_runs_keeps_its_heading_and_the_chosen_run_in_view(penguins):
    board = penguins.go_to("Model").leaderboard
    for _ in range(12):
        penguins.train(method="Linear discriminant")
    for run in (*board.items, *reversed(board.items)):
        penguins.document.choose_run(run)
        assert board.indexAt(QPoint(5, 5)).data() == "species"
        assert board.indexAt(board.visualItemRect(board.items[run]).center()) == board.indexFromItem(
            board.items[run], board.columnAt(board.viewport().width() // 2)
        )
