"""Every command, declared once for the menus, the toolbar and Find anything."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMainWindow

from desktop.help.about import show_about, show_licences
from desktop.pages.data import commands
from desktop.pages.importing import opening
from desktop.platform import bundle, system_links
from desktop.platform.locations import samples
from desktop.services import operations, preferences
from desktop.services.context import Context
from desktop.shell.navigator import Navigator
from desktop.shell.page_tabs import PAGE_ICONS
from desktop.shell.projects import reloading
from desktop.shell.projects.controller import ProjectController
from desktop.widgets.text import as_menu_text, without_mnemonic
from engine.core.errors import InputError

NO_TABLE, NO_RUN, NO_PICTURE = "Open a table first", "Train a model first", "Show a chart first"
NO_RESULT = "Ask a question on the Analyse page first"
NO_TARGET = "Choose what to predict first, with a method that allows this"
EDIT_ICONS = {
    "filter": "filter-outline",
    "drop_gaps": "table-row-remove",
    "duplicates": "content-duplicate",
    "sample": "dice-5-outline",
    "formula": "function-variant",
    "replace": "function",
    "rename": "rename-box",
    "remove": "table-column-remove",
    "kind": "swap-horizontal",
    "merge": "call-merge",
    "order": "sort",
    "bin": "chart-histogram",
    "fill": "format-color-fill",
    "summarise": "sigma",
    "append": "table-row-plus-after",
    "join": "set-center",
    "long": "arrow-expand-vertical",
    "wide": "arrow-expand-horizontal",
}


@dataclass(frozen=True)
class Shell:
    """The parts of the window that actions work on."""

    window: QMainWindow
    context: Context
    navigator: Navigator
    project: ProjectController


def _always(_: Shell) -> bool:
    return True


@dataclass(frozen=True)
class Action:
    """`needs` says what to do while it is not `enabled`. `page` is where Find anything then goes to try it."""

    label: str
    run: Callable[[Shell], object]
    shortcut: str = ""
    enabled: Callable[[Shell], object] = _always
    checked: Callable[[Shell], bool] | None = None
    icon: str = ""
    needs: str = NO_TABLE
    page: str = ""
    waits_for_pages: bool = True

    @property
    def name(self) -> str:
        return without_mnemonic(self.label)

    @property
    def keys(self) -> str:
        """Its first shortcut, as this system writes it."""
        return QKeySequence(self.shortcut.partition(";")[0]).toString(QKeySequence.SequenceFormat.NativeText)

    def attempt(self, shell: Shell) -> None:
        """While the program loads, one that may need a page waits for it."""
        if self.enabled is _always or not self.waits_for_pages:
            self._run_if_enabled(shell)
        elif self.enabled(shell):
            shell.context.jobs.when_released(partial(self._run_if_enabled, shell))

    def _run_if_enabled(self, shell: Shell) -> None:
        if self.enabled(shell):
            self.run(shell)


@dataclass(frozen=True)
class Submenu:
    """Its entries are made anew each time that it opens."""

    label: str
    entries: Callable[[], list[Action]]
    icon: str


def _on_page(label: str, ability: str, shortcut: str, icon: str, needs: str, page: str = "") -> Action:
    """Something that the page on show may be able to do; see `Page.abilities`."""
    return Action(
        label,
        lambda s: s.navigator.abilities()[ability](),
        shortcut,
        lambda s: ability in s.navigator.abilities(),
        icon=icon,
        needs=needs,
        page=page,
    )


def _go_to(page: str, shortcut: str) -> Action:
    return Action(
        f"&{page}",
        lambda s: s.navigator.go_to(page),
        shortcut,
        lambda s: s.navigator.workspace,
        icon=PAGE_ICONS[page],
        waits_for_pages=False,
    )


def _theme(label: str, choice: str, icon: str) -> Action:
    return Action(
        label,
        lambda s: s.context.appearance.choose(choice),
        checked=lambda s: s.context.appearance.choice == choice,
        icon=icon,
    )


def _opener(label: str, path: Path) -> Action:
    return Action(as_menu_text(label), lambda s: operations.open_file(s.context, path))


def _has_table(shell: Shell) -> bool:
    return shell.context.document.table is not None


def _has_selection(shell: Shell) -> bool:
    return shell.context.document.selection is not None


def _edit(key: str) -> Action:
    return Action(
        f"{commands.EDITS[key]}…",
        lambda s: commands.ask_for_edit(s.context, s.window, key),
        enabled=_has_table,
        icon=EDIT_ICONS.get(key, "table-edit"),
    )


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


def _report(shell: Shell) -> None:
    from desktop.shell.report.dialog import open_report

    open_report(shell.context, shell.window)


def _save_table(label: str, extension: str, icon: str) -> Action:
    return Action(label, lambda s: commands.save_table(s.context, s.window, extension), enabled=_has_table, icon=icon)


def _on_selection(label: str, run: Callable[[Shell], object], icon: str, shortcut: str = "") -> Action:
    return Action(label, run, shortcut, _has_selection, icon=icon, needs="Select some rows first")


def _help(label: str, address: str, icon: str, shortcut: str = "") -> Action:
    return Action(label, lambda s: s.navigator.show_help(address), shortcut, icon=icon)


def _explore_tab(label: str, icon: str) -> Action:
    name = without_mnemonic(label)
    return Action(label, lambda s: s.navigator.show_page("Explore").explore.show_tab(name), "", _has_table, icon=icon)


def _move(label: str, by: int, shortcut: str, icon: str) -> Action:
    return Action(
        label,
        lambda s: commands.move(s.context, by),
        shortcut,
        lambda s: s.context.document.can_move(by),
        icon=icon,
        needs=f"There is nothing to {icon}",
    )


_MENU_ENTRY = Action(
    "Show &in the applications menu", _toggle_menu_entry, checked=lambda _: system_links.in_menu(), icon="apps"
)
OPEN = Action("&Open…", lambda s: s.navigator.ask_to_open(), "Ctrl+O", icon="folder-open-outline")
SAVE = Action("&Save project", lambda s: s.project.save(), "Ctrl+S", _has_table, icon="content-save-outline")
UNDO, REDO = _move("&Undo", -1, "Ctrl+Z", "undo"), _move("Re&do", 1, "Ctrl+Y; Ctrl+Shift+Z", "redo")
REPORT = Action("Report…", _report, "Ctrl+R", _has_table, icon="file-document-outline")
FIND = Action("Find &anything", lambda s: s.context.messages.search_sought.emit(), "Ctrl+K", icon="magnify")
STOP = Action(
    "&Stop",
    lambda s: s.context.jobs.stop_all(),
    "Esc",
    lambda s: s.context.jobs.active,
    icon="stop",
    needs="No work is in progress",
    waits_for_pages=False,
)

MENUS: dict[str, tuple[Action | Submenu | None, ...]] = {
    "&File": (
        Action("&New window", lambda _: system_links.open_new_window(), "Ctrl+N", icon="open-in-new"),
        OPEN,
        Action(
            "Open &with options…",
            lambda s: opening.ask_to_import(s.context, s.window),
            "Ctrl+Shift+O",
            icon="folder-cog-outline",
        ),
        Submenu("Open &recent", lambda: [_opener(str(path), path) for path in preferences.recent_files()], "history"),
        Submenu("Open s&ample", lambda: [_opener(sample.title, sample.path) for sample in samples()], "flask-outline"),
        Action(
            "&Import options…",
            lambda s: opening.review_open_table(s.context, s.window),
            "Ctrl+I",
            lambda s: opening.open_source(s.context),
            icon="file-cog-outline",
            needs="Open a table from a file first",
        ),
        Action(
            "Re&load from file", lambda s: reloading.reload(s.context, s.navigator), "F5", _has_table, icon="reload"
        ),
        Action(
            "Reload from anot&her file…",
            lambda s: reloading.ask_for_files(s.context, s.navigator),
            enabled=_has_table,
            icon="file-replace-outline",
        ),
        Action(
            "Add rows from files…",
            lambda s: reloading.ask_to_add(s.context, s.navigator),
            enabled=lambda s: reloading.files_of(s.context),
            icon="file-plus-outline",
            needs="Open a table from a file first",
        ),
        None,
        SAVE,
        Action("Save pro&ject as…", lambda s: s.project.save_as(), "", _has_table, icon="content-save-edit-outline"),
        None,
        Action(
            "Save mo&del…",
            lambda s: operations.save_model(s.context, s.window),
            enabled=lambda s: s.context.document.run,
            icon="package-down",
            needs=NO_RUN,
        ),
        _on_page("Export &model…", "export_model", "Ctrl+Shift+M", "export-variant", NO_RUN, "Model"),
        _save_table("Save &table as CSV…", "csv", "file-delimited-outline"),
        _save_table("Save table for E&xcel…", "xlsx", "file-excel-outline"),
        _save_table("Sa&ve table for SPSS, Stata or Parquet…", "sav", "file-table-outline"),
        _on_page(
            "Save &predictions…",
            "save_predictions",
            "Ctrl+Shift+S",
            "table-arrow-down",
            "Predict a file first",
            "Predict",
        ),
        _on_page("&Export picture…", "export", "Ctrl+E", "tray-arrow-down", NO_PICTURE),
        _on_page("Pin pict&ure to the report…", "pin", "Ctrl+P", "pin-outline", NO_PICTURE),
        _on_page("Add result to the report", "to_report", "", "pin-outline", NO_RESULT, "Analyse"),
        REPORT,
        _on_page("Save analyses &for Word…", "save_for_word", "", "file-word-outline", NO_RESULT, "Analyse"),
        _on_page("Save picture as PN&G…", "save_picture", "Ctrl+Shift+E", "image-outline", NO_PICTURE),
        None,
        Action(
            "&Close table",
            lambda s: commands.close_table(s.context, s.window),
            "Ctrl+W",
            lambda s: len(s.context.document.histories) > 1,
            icon="close",
            needs="Open another table first",
        ),
        Action("&Quit", lambda s: s.window.close(), "Ctrl+Q", icon="exit-to-app"),
    ),
    "&Edit": (
        UNDO,
        REDO,
        None,
        _on_page("&Copy", "copy", "Ctrl+C", "content-copy", "Select some cells or show a picture first"),
        Action("&Paste as a table", _paste, "Ctrl+V", icon="content-paste"),
        FIND,
        Action("Find &in the table", _find_in_table, "Ctrl+F", _has_table, icon="table-search"),
        _on_page("&Find a column", "find", "Ctrl+Shift+F", "text-search", NO_TABLE, "Data"),
        None,
        _on_page("&Train", "train", "Ctrl+Return", "play", NO_TARGET, "Model"),
        _on_page("Compare a&ll", "compare", "Ctrl+Shift+Return", "podium", NO_TARGET, "Model"),
        _on_page("Tu&ne…", "tune", "", "tune-variant", NO_TARGET, "Model"),
        _on_page("Find &best…", "find_best", "Ctrl+B", "auto-fix", NO_TARGET, "Model"),
        STOP,
        _on_page("&Remove run", "remove_run", "", "delete-outline", "Choose a run on the Model page first"),
    ),
    "&Table": (
        *map(_edit, commands.ROW_EDITS),
        None,
        *map(_edit, commands.COLUMN_EDITS),
        None,
        *map(_edit, commands.TABLE_EDITS),
        None,
        _on_selection("Keep the selected rows", lambda s: commands.keep_selection(s.context, True), "table-check"),
        _on_selection("Remove the selected rows", lambda s: commands.keep_selection(s.context, False), "table-remove"),
        _on_selection(_edit("label").label, _edit("label").run, "label-outline"),
        _on_selection("Select none", lambda s: s.context.document.select(None), "select-off", "Ctrl+Shift+A"),
    ),
    "&View": (
        Action("&Start", lambda s: s.navigator.show_start(), "Ctrl+0", icon="home-outline"),
        *(_go_to(page, f"Ctrl+{place}") for place, page in enumerate(PAGE_ICONS, 1)),
        None,
        _explore_tab("&Overview", "view-grid-outline"),
        _explore_tab("&Chart", "chart-bar"),
        _explore_tab("&Board", "view-dashboard-outline"),
        _explore_tab("Pi&vot", "table-pivot"),
        None,
        _theme("&Light", "light", "white-balance-sunny"),
        _theme("Dar&k", "dark", "weather-night"),
        _theme("As the s&ystem", "system", "theme-light-dark"),
    ),
    "&Help": (
        _help("&Manual", "", "help-circle-outline", "F1"),
        _help("&First steps", "index.md", "school-outline"),
        _help("&Which method should I use?", "choosing.md", "sign-direction"),
        _help("&Glossary", "glossary.md", "book-alphabet"),
        _help("Shortcut &keys", "index.md#shortcuts", "keyboard-outline"),
        _help("&Sample credits", "samples.md", "flask-outline"),
        Action("&Licences", _show_licences, icon="license"),
        *([_MENU_ENTRY] if system_links.HAS_MENU_ENTRY else []),
        Action("&About Fitscope", lambda s: show_about(s.window), icon="information-outline"),
    ),
}
