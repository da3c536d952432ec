"""The ways into a table besides plain opening: with options, from the clipboard, and by a quick fix."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from desktop.services import dialogs, operations
from desktop.services.context import Context, Destination

if TYPE_CHECKING:
    from engine.tables.source import ReadAgain, Source


def ask_to_import(context: Context, parent: QWidget) -> None:
    def chosen(path: Path) -> None:
        # The dialog needs the engine, which may still be loading.
        context.jobs.start(
            "open",
            f"Reading {path.name}",
            lambda _: operations.source_of(path),
            lambda source: review(context, parent, source),
        )

    dialogs.ask_to_open(parent, "Open with options", dialogs.TABLES, chosen)


def review(context: Context, parent: QWidget, source: Source, destination: Destination | None = None) -> None:
    from desktop.pages.importing.dialog import ImportDialog

    ImportDialog(context, parent, source, lambda chosen: operations.read_source(context, chosen, destination)).open()


def open_source(context: Context) -> Source | None:
    history = context.document.history
    return None if history is None else history.source.source


def review_open_table(context: Context, parent: QWidget) -> None:
    if source := open_source(context):
        review(context, parent, source)


def take_fix(context: Context, parent: QWidget, fix: ReadAgain, destination: Destination | None = None) -> None:
    """A file that was refused is read again for the purpose that it was chosen for."""
    if destination is None and context.last_refused and _is_offered_for(fix, context.last_refused[0]):
        destination = context.last_refused[1]
    if fix.review:
        review(context, parent, fix.source, destination)
    else:
        operations.read_source(context, fix.source, destination)


def _is_offered_for(fix: ReadAgain, refused: Source) -> bool:
    """A refusal offers the source itself, or a sample of it."""
    rows = fix.source.options.sample_rows
    return fix.source is refused or (not fix.review and bool(rows) and fix.source == refused.changed(sample_rows=rows))


def paste(context: Context, destination: Destination | None = None) -> None:
    """Cells that were copied in a spreadsheet, or a file that was copied in a file manager."""
    copied = QGuiApplication.clipboard().mimeData()
    files = [Path(url.toLocalFile()) for url in copied.urls() if url.isLocalFile()] if copied else []
    text = copied.text() if copied else ""
    if files and destination is None:
        operations.open_files(context, files)
    elif files:
        operations.read_source(context, tuple(files), destination)
    elif len(text.strip().splitlines()) < 2:
        context.messages.problem.emit(
            "There is no table to paste; in your spreadsheet, select the rows with their column names and copy them."
        )
    else:
        operations.read_source(context, text, destination)
