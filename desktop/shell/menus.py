"""The menu bar, made from the records in `actions`."""

from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from desktop.services.icons import icon, with_icon
from desktop.shell.actions import MENUS, Action, Shell, Submenu


def build_menus(shell: Shell) -> None:
    for title, entries in MENUS.items():
        menu = shell.window.menuBar().addMenu(title)
        made = {}
        for entry in entries:
            if entry is None:
                menu.addSeparator()
            elif isinstance(entry, Submenu):
                submenu = menu.addMenu(icon(entry.icon), entry.label)
                submenu.aboutToShow.connect(partial(_refill, shell, submenu, entry))
            else:
                made[_add(shell, menu, entry)] = entry
        menu.aboutToShow.connect(partial(_refresh, shell, made))
        # A closed menu leaves its entries enabled, so that a shortcut is judged when it is pressed.
        menu.aboutToHide.connect(partial(_enable_all, made))


def _add(shell: Shell, menu: QMenu, entry: Action) -> QAction:
    action = menu.addAction(entry.label)
    action.setShortcuts(QKeySequence.listFromString(entry.shortcut))
    action.setCheckable(entry.checked is not None)
    if entry.icon and entry.checked is None:  # it would take the place of the tick
        with_icon(action, entry.icon)
    action.triggered.connect(lambda: entry.attempt(shell))
    return action


def _refresh(shell: Shell, made: dict[QAction, Action]) -> None:
    for action, entry in made.items():
        action.setEnabled(bool(entry.enabled(shell)))
        if entry.checked:
            action.setChecked(entry.checked(shell))


def _enable_all(made: dict[QAction, Action]) -> None:
    for action in made:
        action.setEnabled(True)


def _refill(shell: Shell, menu: QMenu, submenu: Submenu) -> None:
    menu.clear()
    for entry in submenu.entries() or [Action("Nothing yet", lambda _: None, enabled=lambda _: False)]:
        _add(shell, menu, entry).setEnabled(bool(entry.enabled(shell)))
