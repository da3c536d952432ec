"""Every menu entry, declared once with its shortcut and the condition that enables it."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from desktop.help.about import show_about
from desktop.help.licences import show_licences
from desktop.importing import opening
from desktop.pages.data import commands
from desktop.platform import bundle, system_links
from desktop.platform.another import open_new_window
from desktop.services import operations, preferences
from desktop.services.samples import samples
from desktop.shell.projects import reloading
from desktop.widgets.text import as_menu_text

if TYPE_CHECKING:
    from desktop.shell.window import MainWindow


@dataclass(frozen=True)
class Action:
    label: str
    run: Callable[[MainWindow], object]
    shortcut: str = ""
    enabled: Callable[[MainWindow], object] = lambda _: True
    checked: Callable[[MainWindow], bool] | None = None


@dataclass(frozen=True)
class Submenu:
    """Its entries are made anew each time that it opens."""

    label: str
    entries: Callable[[], list[Action]]


def _on_page(label: str, ability: str, shortcut: str = "") -> Action:
    """Something that the page on show may be able to do; see `Page.abilities`."""
    return Action(label, lambda w: w.abilities()[ability](), shortcut, lambda w: ability in w.abilities())


def _go_to(page: str, shortcut: str) -> Action:
    return Action(f"&{page}", lambda w: w.show_page(page), shortcut, lambda w: w.workspace)


def _theme(label: str, choice: str) -> Action:
    return Action(
        label, lambda w: w.context.appearance.choose(choice), checked=lambda w: w.context.appearance.choice == choice
    )


def _opener(label: str, path: Path) -> Action:
    return Action(as_menu_text(label), lambda w: operations.open_file(w.context, path))


def _has_table(window: MainWindow) -> bool:
    return window.context.document.table is not None


def _has_selection(window: MainWindow) -> bool:
    return window.context.document.selection is not None


def _edit(key: str, enabled: Callable[[MainWindow], object] = _has_table) -> Action:
    return Action(f"{commands.EDITS[key]}…", lambda w: commands.ask_for_edit(w.context, w, key), enabled=enabled)


def _find_in_table(window: MainWindow) -> None:
    window.show_page("Data")
    window.abilities()["find_in_table"]()


def _paste(window: MainWindow) -> None:
    window.abilities().get("paste", partial(opening.paste, window.context))()


_MENU_ENTRY = Action(
    "Show &in the applications menu",
    lambda w: system_links.toggle_menu_entry(w.context.messages),
    checked=lambda _: system_links.in_menu(),
)

MENUS: dict[str, tuple[Action | Submenu | None, ...]] = {
    "&File": (
        Action("&New window", lambda _: open_new_window(), "Ctrl+N"),
        Action("&Open…", lambda w: w.ask_to_open(), "Ctrl+O"),
        Action("Open &with options…", lambda w: opening.ask_to_import(w.context, w), "Ctrl+Shift+O"),
        Submenu("Open &recent", lambda: [_opener(str(path), path) for path in preferences.recent_files()]),
        Submenu("Open s&ample", lambda: [_opener(sample.title, sample.path) for sample in samples()]),
        Action(
            "&Import options…",
            lambda w: opening.review_open_table(w.context, w),
            "Ctrl+I",
            lambda w: opening.open_source(w.context),
        ),
        Action("Re&load from file", reloading.reload, "F5", _has_table),
        Action("Reload from anot&her file…", reloading.ask_for_file, enabled=_has_table),
        None,
        Action("&Save project", lambda w: w.project.save(), "Ctrl+S", _has_table),
        Action("Save pro&ject as…", lambda w: w.project.save_as(), enabled=_has_table),
        None,
        Action(
            "Save mo&del…",
            lambda w: operations.save_model(w.context, w),
            enabled=lambda w: w.context.document.run,
        ),
        _on_page("Export &model…", "export_model", "Ctrl+Shift+M"),
        Action("Save &table as CSV…", lambda w: commands.save_table(w.context, w, "csv"), enabled=_has_table),
        Action("Save table for E&xcel…", lambda w: commands.save_table(w.context, w, "xlsx"), enabled=_has_table),
        _on_page("Save &predictions…", "save_predictions", "Ctrl+Shift+S"),
        _on_page("&Export picture…", "export", "Ctrl+E"),
        _on_page("Pin pict&ure to the report…", "pin", "Ctrl+P"),
        _on_page("Report…", "report", "Ctrl+R"),
        _on_page("Save picture as PN&G…", "save_picture", "Ctrl+Shift+E"),
        None,
        Action(
            "&Close table",
            lambda w: commands.close_table(w.context, w),
            "Ctrl+W",
            lambda w: len(w.context.document.histories) > 1,
        ),
        Action("&Quit", lambda w: w.close(), "Ctrl+Q"),
    ),
    "&Edit": (
        Action("&Undo", lambda w: commands.move(w.context, -1), "Ctrl+Z", lambda w: commands.can_move(w.context, -1)),
        Action(
            "Re&do",
            lambda w: commands.move(w.context, 1),
            "Ctrl+Y; Ctrl+Shift+Z",
            lambda w: commands.can_move(w.context, 1),
        ),
        None,
        _on_page("&Copy", "copy", "Ctrl+C"),
        Action("&Paste as a table", _paste, "Ctrl+V"),
        Action("Find &in the table", _find_in_table, "Ctrl+F", _has_table),
        _on_page("&Find a column", "find", "Ctrl+Shift+F"),
        None,
        _on_page("&Train", "train", "Ctrl+Return"),
        _on_page("Compare a&ll", "compare", "Ctrl+Shift+Return"),
        _on_page("Tu&ne…", "tune"),
        _on_page("Find &best…", "find_best", "Ctrl+B"),
        Action("&Stop", lambda w: w.context.jobs.stop_all(), "Esc", lambda w: w.context.jobs.active),
        _on_page("&Remove run", "remove_run"),
    ),
    "&Table": (
        *map(_edit, commands.ROW_EDITS),
        None,
        *map(_edit, commands.COLUMN_EDITS),
        None,
        *map(_edit, commands.TABLE_EDITS),
        None,
        Action("Keep the selected rows", lambda w: commands.keep_selection(w.context, True), enabled=_has_selection),
        Action("Remove the selected rows", lambda w: commands.keep_selection(w.context, False), enabled=_has_selection),
        _edit("label", _has_selection),
        Action("Select none", lambda w: w.context.document.select(None), "Ctrl+Shift+A", _has_selection),
    ),
    "&View": (
        Action("&Start", lambda w: w.show_start(), "Ctrl+0"),
        _go_to("Data", "Ctrl+1"),
        _go_to("Explore", "Ctrl+2"),
        _go_to("Model", "Ctrl+3"),
        _go_to("Predict", "Ctrl+4"),
        None,
        _theme("&Light", "light"),
        _theme("Dar&k", "dark"),
        _theme("As the s&ystem", "system"),
    ),
    "&Help": (
        Action("&Manual", lambda w: w.show_help(), "F1"),
        Action("&First steps", lambda w: w.show_help("index.md")),
        Action("&Which method should I use?", lambda w: w.show_help("choosing.md")),
        Action("&Glossary", lambda w: w.show_help("glossary.md")),
        Action("Shortcut &keys", lambda w: w.show_help("index.md#shortcuts")),
        Action("&Sample credits", lambda w: w.show_help("samples.md")),
        Action("&Licences", lambda w: show_licences(w) if bundle.NOTICES.is_file() else w.show_help("installing.md")),
        *([_MENU_ENTRY] if sys.platform == "linux" else []),
        Action("&About Fitscope", show_about),
    ),
}


def build_menus(window: MainWindow) -> None:
    for title, entries in MENUS.items():
        menu = window.menuBar().addMenu(title)
        made = {}
        for entry in entries:
            if entry is None:
                menu.addSeparator()
            elif isinstance(entry, Submenu):
                submenu = menu.addMenu(entry.label)
                submenu.aboutToShow.connect(partial(_refill, window, submenu, entry))
            else:
                made[_add(window, menu, entry)] = entry
        menu.aboutToShow.connect(partial(_refresh, window, made))
        # A closed menu leaves its entries enabled, so that a shortcut is judged when it is pressed.
        menu.aboutToHide.connect(partial(_enable_all, made))


def _add(window: MainWindow, menu: QMenu, entry: Action) -> QAction:
    action = menu.addAction(entry.label)
    action.setShortcuts(QKeySequence.listFromString(entry.shortcut))
    action.setCheckable(entry.checked is not None)
    action.triggered.connect(lambda: entry.enabled(window) and entry.run(window))
    return action


def _refresh(window: MainWindow, made: dict[QAction, Action]) -> None:
    for action, entry in made.items():
        action.setEnabled(bool(entry.enabled(window)))
        if entry.checked:
            action.setChecked(entry.checked(window))


def _enable_all(made: dict[QAction, Action]) -> None:
    for action in made:
        action.setEnabled(True)


def _refill(window: MainWindow, menu: QMenu, submenu: Submenu) -> None:
    menu.clear()
    for entry in submenu.entries() or [Action("Nothing yet", lambda _: None, enabled=lambda _: False)]:
        _add(window, menu, entry).setEnabled(bool(entry.enabled(window)))
