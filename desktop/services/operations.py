"""Opening and saving, each as a job. The engine's heavy parts are imported by those jobs, not before."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMessageBox, QWidget

import engine
from desktop.platform.locations import SAMPLES
from desktop.services import dialogs, preferences
from desktop.services.context import Context, Destination
from desktop.session.document import same_origin
from engine.core import wording
from engine.core.work import Work
from engine.storage.destinations import MODEL

if TYPE_CHECKING:
    import numpy as np

    from engine.api.tables import History, Step
    from engine.tables.source import Source

READING, EDITING = "open", "edit"


def open_file(context: Context, path: Path) -> None:
    """A table, a saved model or a project. If it cannot be read, what was open stays."""
    if path.suffix.casefold() == ".fsmodel":
        open_model(context, path)
    elif path.suffix.casefold() == ".fsproject":
        context.messages.project_sought.emit(path)
    else:
        read_source(context, path)


def open_files(context: Context, paths: Sequence[Path]) -> None:
    """Several tables with the same columns open as one."""
    if len(paths) == 1:
        open_file(context, paths[0])
    elif any(path.suffix.casefold() in (".fsmodel", ".fsproject") for path in paths):
        context.messages.problem.emit("Only tables can be opened together; open a model or a project by itself.")
    elif paths:
        read_source(context, tuple(sorted(paths)))


def read_table(context: Context, channel: object, path: Path, then: Callable[[engine.Table], None]) -> None:
    read_source(context, path, Destination(channel, then))


def source_of(given: Source | Path | tuple[Path, ...] | str) -> Source:
    """A string is pasted text. The first call may load libraries, so it belongs in a job."""
    from engine.tables.source import Source

    if isinstance(given, Path | tuple):
        return Source.of_files([given] if isinstance(given, Path) else given)
    return Source(text=given) if isinstance(given, str) else given


def read_source(
    context: Context, given: Source | Path | tuple[Path, ...] | str, destination: Destination | None = None
) -> None:
    """With no other `destination`, the table is opened. Another reading of the one on show is given its steps."""

    def read(work: Work) -> engine.Table:
        from engine.api import tables

        source = source_of(given)
        try:
            return surveyed(tables.read_source(source, work.part(0, 0.85)), work.part(0.85, 1))
        except engine.InputError:
            context.last_refused = source, destination
            raise

    def done(table: engine.Table) -> None:
        path = Path(table.source.path) if table.source and table.source.path else None
        _opened(context, None if table.source and table.source.more else path)
        note_sources(context, [table])
        shown = context.document.history
        if destination:
            destination.then(table)
        elif shown and shown.worth_keeping and isinstance(given, engine.Source) and same_origin(shown.source, table):
            _change_reading(context, shown, table)
        else:
            context.document.open_table(table, path)

    name = "the pasted cells" if isinstance(given, str) else "the files" if isinstance(given, tuple) else given.name
    context.jobs.start(destination.channel if destination else READING, f"Reading {name}", read, done)


def note_sources(context: Context, tables: Iterable[engine.Table | None]) -> None:
    context.files_read.update(Path(path) for each in tables if each and each.source for path in each.source.paths)


def surveyed(table: engine.Table, work: Work) -> engine.Table:
    """Works out, off the GUI thread, what the pages will ask about each column."""
    from engine.api.tables import is_free_text, summary_of, unsuitable

    work.map(lambda column: (summary_of(column), unsuitable(column), is_free_text(column)), table.columns)
    return table


def open_model(context: Context, path: Path) -> None:
    def done(model: engine.Model) -> None:
        _opened(context, path)
        context.document.open_model(path.name, model)

    context.jobs.start("model", f"Opening {path.name}", lambda work: engine.load_model(path, work=work), done)


def _opened(context: Context, path: Path | None) -> None:
    if path and path.parent != SAMPLES:
        preferences.add_recent(path)
    context.messages.succeeded()


def apply_step(
    context: Context,
    step: Step,
    then: Callable[[], None] | None = None,
    refused: Callable[[str], None] | None = None,
) -> None:
    """Edits the table on show. `refused` is told why if it cannot be done, in place of the banner."""
    from engine.api.edits import perform

    history = context.document.history
    if history is None or busy(context, refused):
        return
    table = history.table

    def edit(work: Work) -> tuple[engine.Table, engine.Note]:
        changed, note = perform(step, table, work.part(0, 0.8))
        return surveyed(changed, work.part(0.8, 1)), note

    def done(result: tuple[engine.Table, engine.Note]) -> None:
        changed, note = result
        context.messages.succeeded(note.text)
        context.document.add_step(history, changed, note)
        if then:
            then()

    context.jobs.start(EDITING, step.title, edit, done, refused)


def _change_reading(context: Context, old: History, table: engine.Table, beside: History | None = None) -> None:
    """It takes the old reading's place, unless that would lose a step; then it opens beside it."""
    from engine.api.edits import read_otherwise

    if busy(context):
        return
    document, repeat = context.document, read_otherwise(old)
    source = beside.source if beside else replace(table, name=old.source.name)

    def job(work: Work) -> tuple[History, list[engine.Note]]:
        history, lapsed = repeat(source, work.part(0, 0.8))
        surveyed(history.table, work.part(0.8, 1))
        return history, lapsed

    def done(result: tuple[History, list[engine.Note]]) -> None:
        new, lapsed = result
        if beside:
            document.replace_history(beside, new)
            more = f" {wording.count(len(lapsed), 'step')} in all were left out." if len(lapsed) > 1 else ""
            context.messages.problem.emit(
                f"This reading opened as a second table. {lapsed[0]}{more} {old.source.name} still has every step; "
                "choose it in the box above the columns."
            )
        elif lapsed:
            document.open_table(table, document.paths.get(old))
            _change_reading(context, old, table, document.history)
        else:
            new.take_place_of(old)
            document.change_reading(old, new)
            kept = f" and kept your {wording.count(old.position, 'step')}" if old.position else ""
            context.messages.succeeded(f"Read the table again{kept}. Undo goes back.")

    context.jobs.start(EDITING, "Repeating the steps", job, done)


def undo_reading(context: Context, history: History) -> None:
    if (earlier := history.reading_to_undo) and not busy(context):
        context.document.change_reading(history, earlier)
        context.messages.succeeded("Undone: reading the file in another way")


def go_to_step(context: Context, position: int) -> None:
    """Undoes or redoes steps until that many are done."""
    history = context.document.history
    if history is None or position == history.position or busy(context):
        return
    passed = history.steps[min(position, history.position) : max(position, history.position)]
    what = passed[0].title if len(passed) == 1 else f"{len(passed):,} steps"
    news = f"{'Undone' if position < history.position else 'Redone'}: {what}"

    def done(table: engine.Table) -> None:
        context.messages.succeeded(news)
        context.document.move_to(history, position, table)

    if (version := history.version(position)) is not None:
        done(version)
    else:
        remake = history.remaker(position)
        context.jobs.start(EDITING, "Going through the steps", lambda work: surveyed(remake(work), work.quiet()), done)


def busy(context: Context, refused: Callable[[str], None] | None = None) -> bool:
    """A second edit would silently take the place of the first."""
    if under_way := context.jobs.running(EDITING):
        (refused or context.messages.problem.emit)("The last edit is still under way; wait for it, and then try again.")
    return under_way


def select_rows(context: Context, table: engine.Table, rows: np.ndarray) -> bool:
    """Whether it could: another table, or another version of this one, may have other rows at those places."""
    import numpy as np  # loaded by now, as a table exists

    if not context.document.has_rows_of(table):
        context.messages.problem.emit("The table has changed since this run; train again to select its rows.")
        return False
    context.document.select(np.isin(np.arange(len(table)), rows))
    return True


def save(context: Context, path: Path, write: Callable[[Work], object]) -> None:
    context.jobs.start(path, f"Saving {path.name}", write, lambda _: context.messages.succeeded(f"Saved {path}"))


def save_model(context: Context, parent: QWidget) -> None:
    run = context.document.run
    if run is None:
        return

    def ask() -> None:
        name = f"{run.model.title} {run.pipeline.algorithm.label}"
        dialogs.ask_to_save(context, parent, "Save model", name, MODEL, write)

    def write(path: Path) -> None:
        save(context, path, lambda work: engine.save_model(run.model, path, replace=True, work=work))

    if not run.model.predictor.holds_training_rows:
        ask()
        return
    box = QMessageBox(
        QMessageBox.Icon.Warning,
        "Save model",
        "This method predicts by comparing with its training rows, so the saved file will contain rows of your "
        "table. Share it only with people who may see them.",
        QMessageBox.StandardButton.Save | QMessageBox.StandardButton.Cancel,
        parent.window(),
    )
    box.accepted.connect(ask)
    box.finished.connect(box.deleteLater)
    box.open()
