"""Reading a newer version of a table's file, and taking the table's steps again."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import engine
from desktop.services import dialogs, operations
from desktop.services.context import Context
from desktop.services.dialogs import ask
from desktop.shell.navigator import Navigator
from engine.core import wording
from engine.core.work import Work

if TYPE_CHECKING:
    from engine.api.tables import History

MOST_NAMED = 5


def reload(context: Context, navigator: Navigator) -> None:
    """If the file has gone, it asks where it is."""
    document = context.document
    path = None if document.history is None else document.paths[document.history]
    if path is not None and path.is_file():
        _reload(context, navigator, path)
    else:
        ask_for_file(context, navigator, f"Where is {path.name} now?" if path else "Reload from a file")


def ask_for_file(context: Context, navigator: Navigator, title: str = "Reload from another file") -> None:
    dialogs.ask_to_open(navigator, title, dialogs.TABLES, lambda path: _reload(context, navigator, path))


def _reload(context: Context, navigator: Navigator, path: Path) -> None:
    from engine.api.edits import reloaded

    document, workspace = context.document, navigator.workspace
    old = document.history
    if old is None or workspace is None or operations.busy(context):
        return
    source, steps = old.source, old.steps[: old.position]
    taken = {each.source.name for each in document.histories if each is not old}

    def read(work: Work) -> tuple[History, list[engine.Note]]:
        table = engine.read_source(_source_at(source, path), work.part(0, 0.5))
        table = replace(table, name=source.name) if table.name in taken else table
        history, lapsed = reloaded(steps, table, work.part(0.5, 0.9))
        operations.surveyed(history.table, work.part(0.9, 1))
        return history, lapsed

    def done(result: tuple[History, list[engine.Note]]) -> None:
        new, lapsed = result
        operations.note_sources(context, [new.source])

        def use() -> None:
            form, on_show = workspace.model.form_arguments(), document.history is old
            document.replace_history(old, new, path)
            if on_show:  # so that Train does the same with the new rows
                workspace.model.show_form(form)
            was = "as before" if len(new.source) == len(source) else f"where there were {len(source):,}"
            repeated = (
                f" Repeated {len(steps) - len(lapsed):,} of {wording.count(len(steps), 'step')}." if steps else ""
            )
            context.messages.succeeded(
                f"{new.source.name} has {wording.count(len(new.source), 'row')}, {was}.{repeated}"
            )
            if new.source.source and (last := new.source.source.options.last_row):
                remedy = "change that in File ▸ Import options"
                context.messages.problem.emit(f"As before, {path.name} was read only as far as row {last:,}; {remedy}.")

        if not lapsed:
            use()
            return
        lines = [f"{len(lapsed):,} of {wording.count(len(steps), 'step')} cannot be repeated on {path.name}."]
        lines += map(str, lapsed[:MOST_NAMED])
        details = "\n\n".join(map(str, lapsed)) * (len(lapsed) > MOST_NAMED)
        name = f"Reload without {'it' if len(lapsed) == 1 else 'them'}"
        ask(navigator, "Reload from file", "\n\n".join(lines), {name: use}, details=details)

    context.jobs.start(operations.EDITING, f"Reloading {path.name}", read, done)


def _source_at(table: engine.Table, path: Path) -> engine.Source:
    """The options for reading hold for a file of the same type."""
    source, found = table.source, engine.Source(str(path.absolute()))
    if source is None or Path(source.path).suffix.casefold() != path.suffix.casefold():
        return found
    return source if source.path == found.path else replace(found, options=source.options)
