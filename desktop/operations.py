"""Opening and saving, each as a job. The engine's heavy parts are imported by those jobs, not before."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMessageBox, QWidget

import engine
from desktop import file_dialogs, preferences
from desktop.context import Context, Destination
from desktop.locations import SAMPLES
from engine.work import Work

if TYPE_CHECKING:
    import numpy as np

    from engine.edits.step import Step
    from engine.tables.column import Kind
    from engine.tables.source import Source


def load_engine(work: Work) -> None:
    """Importing takes seconds, so it starts in the background as soon as the window is up."""
    engine.ALGORITHMS  # noqa: B018


def open_file(context: Context, path: Path) -> None:
    """A table or a saved model. If it cannot be read, what was open stays."""
    if path.suffix.casefold() == ".fsmodel":
        open_model(context, path)
    else:
        read_source(context, path)


def read_table(context: Context, channel: object, path: Path, then: Callable[[engine.Table], None]) -> None:
    read_source(context, path, Destination(channel, then))


def source_of(given: Source | Path | str) -> Source:
    """A string is pasted text. The first call loads the engine, so it belongs in a job."""
    if isinstance(given, Path):
        return engine.Source(str(given.absolute()))
    return engine.Source(text=given) if isinstance(given, str) else given


def read_source(context: Context, given: Source | Path | str, destination: Destination | None = None) -> None:
    """With no other `destination`, the table is opened."""

    def read(work: Work) -> engine.Table:
        source = source_of(given)
        try:
            return _surveyed(engine.read_source(source, work.part(0, 0.85)), work.part(0.85, 1))
        except engine.InputError:
            context.last_refused = source, destination
            raise

    def done(table: engine.Table) -> None:
        path = Path(table.source.path) if table.source and table.source.path else None
        _opened(context, path)
        if destination:
            destination.then(table)
        else:
            context.document.open_table(table)

    name = "the pasted cells" if isinstance(given, str) else given.name
    context.jobs.start(destination.channel if destination else "open", f"Reading {name}", read, done)


def _surveyed(table: engine.Table, work: Work) -> engine.Table:
    """Works out, off the GUI thread, what the pages will ask about each column."""
    from engine.evaluate.screening import unsuitable
    from engine.tables.summary import summary_of

    work.map(lambda column: (summary_of(column), unsuitable(column)), table.columns)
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


def change_kind(context: Context, name: str, kind: Kind, refused: Callable[[], None]) -> None:
    table = context.document.table
    if table is None:
        return

    def done(changed: engine.Table) -> None:
        if context.document.table is table:
            context.messages.succeeded(f"{name} is now read as {kind}.")
            context.document.change_table(changed)

    def failed(reason: str) -> None:
        context.messages.problem.emit(reason)
        refused()

    context.jobs.start(
        "edit", f"Changing {name}", lambda work: _surveyed(table.with_kind(name, kind), work), done, failed
    )


def apply_step(context: Context, step: Step) -> None:
    table = context.document.table
    if table is None:
        return

    def edit(work: Work) -> tuple[engine.Table, engine.Note]:
        changed, note = step.apply(table, work.part(0, 0.9))
        return _surveyed(changed, work.part(0.9, 1)), note

    def done(result: tuple[engine.Table, engine.Note]) -> None:
        if context.document.table is table:
            context.messages.succeeded(result[1].text)
            context.document.change_table(result[0])

    context.jobs.start("edit", step.title, edit, done)


def select_rows(context: Context, table: engine.Table, rows: np.ndarray) -> bool:
    """Whether it could: another table, or another version of this one, may have other rows at those places."""
    import numpy as np  # loaded by now, as a table exists

    if context.document.table is not table:
        context.messages.problem.emit("The table has changed since this run; train again to select its rows.")
        return False
    context.document.select(np.isin(np.arange(len(table)), rows))
    return True


def save(context: Context, path: Path, write: Callable[[Work], None]) -> None:
    context.jobs.start(path, f"Saving {path.name}", write, lambda _: context.messages.succeeded(f"Saved {path}"))


def save_model(context: Context, parent: QWidget) -> None:
    run = context.document.run
    if run is None:
        return

    def ask() -> None:
        name = f"{run.model.title} {run.recipe.algorithm.label}"
        file_dialogs.ask_to_save(parent, "Save model", name, "fsmodel", write)

    def write(path: Path) -> None:
        save(context, path, lambda work: engine.save_model(run.model, path, work=work))

    if not run.model.shape.holds_training_rows:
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
