from PySide6.QtGui import QColor
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QLineEdit, QPushButton

from desktop.services import operations
from desktop.services.icons import icon, with_icon
from desktop.services.theme import DARK, LIGHT
from desktop.shell.actions import MENUS
from engine.edits.rows import DropGaps


def enabled(toolbar):
    return [name for name in ("open", "save", "undo", "redo", "report") if getattr(toolbar, name).isEnabled()]


def test_the_buttons_follow_the_table_and_its_steps(user):
    toolbar = user.window.toolbar
    assert enabled(toolbar) == ["open"]
    user.click(user.window.start.sample_buttons["penguins.csv"])
    assert enabled(toolbar) == ["open", "save", "report"]
    operations.apply_step(user.window.context, DropGaps(("sex",)))
    user.wait()
    user.click(toolbar.undo)
    assert len(user.document.table) == 344 and enabled(toolbar) == ["open", "save", "redo", "report"]
    user.click(toolbar.redo)
    assert len(user.document.table) == 333 and "Ctrl+Y" in toolbar.redo.toolTip()


def test_the_tabs_share_its_row_and_leave_with_the_pages(user):
    toolbar, height = user.window.toolbar, user.window.toolbar.height()
    user.click(user.window.start.sample_buttons["iris.csv"])
    tabs = user.window.workspace.tabs.tabBar()
    assert toolbar.isAncestorOf(tabs) and tabs.isVisible() and toolbar.height() == height <= tabs.height() + 2
    user.menu("View", "Pivot")
    assert tabs.tabText(tabs.currentIndex()) == "Explore" and user.window.workspace.explore.pivot.isVisible()
    user.menu("View", "Start")
    assert not tabs.isVisible()


def test_every_command_has_an_icon_of_the_set(application):
    for entry in filter(None, (entry for entries in MENUS.values() for entry in entries)):
        assert not icon(entry.icon).pixmap(16).isNull()


def test_an_icon_follows_the_theme_and_the_screen(user):
    made = icon("stop")
    for theme in (DARK, LIGHT):
        user.window.context.appearance.choose(theme.name)
        image = made.pixmap(user.window.toolbar.open.iconSize(), 2.0).toImage()
        assert image.width() == 36 and image.pixelColor(18, 18) == QColor(theme.ink)


def test_controls_are_of_one_height(user):
    controls = [kind(user.window) for kind in (QComboBox, QDoubleSpinBox, QLineEdit, QPushButton)]
    controls.append(with_icon(QPushButton("Stop", user.window), "stop"))
    for control in controls:
        control.ensurePolished()
    heights = [control.sizeHint().height() for control in controls]
    assert len(set(heights)) == 1
