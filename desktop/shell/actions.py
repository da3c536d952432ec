"""Every menu entry, declared once with its shortcut and the condition that enables it; and every quick fix."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from desktop.help.about import show_about, show_licences
from desktop.pages.data import commands
from desktop.pages.importing import opening
from desktop.platform import bundle, system_links
from desktop.platform.locations import samples
from desktop.services import operations, preferences
from desktop.services.context import Context
from desktop.shell.navigator import Navigator
from desktop.shell.projects import reloading
from desktop.shell.projects.controller import ProjectController
from desktop.widgets.text import as_menu_text
from engine.core.errors import InputError
from engine.core.notes import QuickFix, Retrain

if TYPE_CHECKING:
    from engine.api.training import Run


@dataclass(frozen=True)
class Shell:
    """The parts of the window that actions work on."""

    window: QMainWindow
    context: Context
    navigator: Navigator
    project: ProjectController


@dataclass(frozen=True)
class Action:
    label: str
    run: Callable[[Shell], object]
    shortcut: str = ""
    enabled: Callable[[Shell], object] = lambda _: True
    checked: Callable[[Shell], bool] | None = None


@dataclass(frozen=True)
class Submenu:
    """Its entries are made anew each time that it opens."""

    label: str
    entries: Callable[[], list[Action]]


def _on_page(label: str, ability: str, shortcut: str = "") -> Action:
    """Something that the page on show may be able to do; see `Page.abilities`."""
    return Action(
        label, lambda s: s.navigator.abilities()[ability](), shortcut, lambda s: ability in s.navigator.abilities()
    )


def _go_to(page: str, shortcut: str) -> Action:
    return Action(f"&{page}", lambda s: s.navigator.show_page(page), shortcut, lambda s: s.navigator.workspace)


def _theme(label: str, choice: str) -> Action:
    return Action(
        label, lambda s: s.context.appearance.choose(choice), checked=lambda s: s.context.appearance.choice == choice
    )


def _opener(label: str, path: Path) -> Action:
    return Action(as_menu_text(label), lambda s: operations.open_file(s.context, path))


def _has_table(shell: Shell) -> bool:
    return shell.context.document.table is not None


def _has_selection(shell: Shell) -> bool:
    return shell.context.document.selection is not None


def _edit(key: str, enabled: Callable[[Shell], object] = _has_table) -> Action:
    return Action(f"{commands.EDITS[key]}…", lambda s: commands.ask_for_edit(s.context, s.window, key), enabled=enabled)


def _find_in_table(shell: Shell) -> None:
    shell.navigator.show_page("Data")
    shell.navigator.abilities()["find_in_table"]()


def _paste(shell: Shell) -> None:
    shell.navigator.abilities().get("paste", partial(opening.paste, shell.context))()


def _toggle_menu_entry(shell: Shell) -> None:
    try:
        shell.context.messages.succeeded(system_links.toggle_menu_entry())
    except InputError as refusal:
        shell.context.messages.problem.emit(str(refusal))


def _show_licences(shell: Shell) -> None:
    if bundle.NOTICES.is_file():
        show_licences(shell.window)
    else:
        shell.navigator.show_help("installing.md")


_MENU_ENTRY = Action(
    "Show &in the applications menu",
    _toggle_menu_entry,
    checked=lambda _: system_links.in_menu(),
)

MENUS: dict[str, tuple[Action | Submenu | None, ...]] = {
    "&File": (
        Action("&New window", lambda _: system_links.open_new_window(), "Ctrl+N"),
        Action("&Open…", lambda s: s.navigator.ask_to_open(), "Ctrl+O"),
        Action("Open &with options…", lambda s: opening.ask_to_import(s.context, s.window), "Ctrl+Shift+O"),
        Submenu("Open &recent", lambda: [_opener(str(path), path) for path in preferences.recent_files()]),
        Submenu("Open s&ample", lambda: [_opener(sample.title, sample.path) for sample in samples()]),
        Action(
            "&Import options…",
            lambda s: opening.review_open_table(s.context, s.window),
            "Ctrl+I",
            lambda s: opening.open_source(s.context),
        ),
        Action("Re&load from file", lambda s: reloading.reload(s.context, s.navigator), "F5", _has_table),
        Action(
            "Reload from anot&her file…", lambda s: reloading.ask_for_file(s.context, s.navigator), enabled=_has_table
        ),
        None,
        Action("&Save project", lambda s: s.project.save(), "Ctrl+S", _has_table),
        Action("Save pro&ject as…", lambda s: s.project.save_as(), enabled=_has_table),
        None,
        Action(
            "Save mo&del…",
            lambda s: operations.save_model(s.context, s.window),
            enabled=lambda s: s.context.document.run,
        ),
        _on_page("Export &model…", "export_model", "Ctrl+Shift+M"),
        Action("Save &table as CSV…", lambda s: commands.save_table(s.context, s.window, "csv"), enabled=_has_table),
        Action(
            "Save table for E&xcel…", lambda s: commands.save_table(s.context, s.window, "xlsx"), enabled=_has_table
        ),
        Action(
            "Save table for SPSS, Stata or Par&quet…",
            lambda s: commands.save_table(s.context, s.window, "sav"),
            enabled=_has_table,
        ),
        _on_page("Save &predictions…", "save_predictions", "Ctrl+Shift+S"),
        _on_page("&Export picture…", "export", "Ctrl+E"),
        _on_page("Pin pict&ure to the report…", "pin", "Ctrl+P"),
        _on_page("Report…", "report", "Ctrl+R"),
        _on_page("Save picture as PN&G…", "save_picture", "Ctrl+Shift+E"),
        None,
        Action(
            "&Close table",
            lambda s: commands.close_table(s.context, s.window),
            "Ctrl+W",
            lambda s: len(s.context.document.histories) > 1,
        ),
        Action("&Quit", lambda s: s.window.close(), "Ctrl+Q"),
    ),
    "&Edit": (
        Action("&Undo", lambda s: commands.move(s.context, -1), "Ctrl+Z", lambda s: s.context.document.can_move(-1)),
        Action(
            "Re&do",
            lambda s: commands.move(s.context, 1),
            "Ctrl+Y; Ctrl+Shift+Z",
            lambda s: s.context.document.can_move(1),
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
        Action("&Stop", lambda s: s.context.jobs.stop_all(), "Esc", lambda s: s.context.jobs.active),
        _on_page("&Remove run", "remove_run"),
    ),
    "&Table": (
        *map(_edit, commands.ROW_EDITS),
        None,
        *map(_edit, commands.COLUMN_EDITS),
        None,
        *map(_edit, commands.TABLE_EDITS),
        None,
        Action("Keep the selected rows", lambda s: commands.keep_selection(s.context, True), enabled=_has_selection),
        Action("Remove the selected rows", lambda s: commands.keep_selection(s.context, False), enabled=_has_selection),
        _edit("label", _has_selection),
        Action("Select none", lambda s: s.context.document.select(None), "Ctrl+Shift+A", _has_selection),
    ),
    "&View": (
        Action("&Start", lambda s: s.navigator.show_start(), "Ctrl+0"),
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
        Action("&Manual", lambda s: s.navigator.show_help(), "F1"),
        Action("&First steps", lambda s: s.navigator.show_help("index.md")),
        Action("&Which method should I use?", lambda s: s.navigator.show_help("choosing.md")),
        Action("&Glossary", lambda s: s.navigator.show_help("glossary.md")),
        Action("Shortcut &keys", lambda s: s.navigator.show_help("index.md#shortcuts")),
        Action("&Sample credits", lambda s: s.navigator.show_help("samples.md")),
        Action("&Licences", _show_licences),
        *([_MENU_ENTRY] if sys.platform == "linux" else []),
        Action("&About Fitscope", lambda s: show_about(s.window)),
    ),
}


def build_menus(shell: Shell) -> None:
    for title, entries in MENUS.items():
        menu = shell.window.menuBar().addMenu(title)
        made = {}
        for entry in entries:
            if entry is None:
                menu.addSeparator()
            elif isinstance(entry, Submenu):
                submenu = menu.addMenu(entry.label)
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
    action.triggered.connect(lambda: entry.enabled(shell) and entry.run(shell))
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


def apply_fix(shell: Shell, fix: QuickFix, run: Run | None) -> None:
    """Wherever it was shown. `run` is the one that it came from, if any."""
    from engine.tables.source import ReadAgain

    context, navigator = shell.context, shell.navigator
    if isinstance(fix, ReadAgain):  # it may be shown before the engine has loaded
        opening.take_fix(context, shell.window, fix)
        return
    from engine.api.edits import OpenForm, ShowCells
    from engine.api.tables import ApplyStep, SelectRows
    from engine.api.training import DeriveRun

    match fix:
        case ApplyStep():
            operations.apply_step(context, fix.step)
        case SelectRows() if operations.select_rows(context, fix.table, fix.rows):
            navigator.show_page("Data")
        case DeriveRun():
            context.jobs.start("derive", fix.label, lambda work: fix.derive(run, work=work), context.document.add_run)
        case OpenForm() | ShowCells() if navigator.workspace:
            navigator.show_page("Data").data.mend(fix)
        case Retrain() if navigator.workspace:
            navigator.show_page("Model").model.train_again(fix.changes, run)
