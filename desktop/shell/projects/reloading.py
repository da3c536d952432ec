"""Reading newer versions of a table's files, or more files, and taking the table's steps again."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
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


def reload(context: Context, navigator: Navigator, added: Sequence[Path] = ()) -> None:
    """From the table's own files, and then any that are `added`."""
    own = files_of(context)
    if not own:
        ask_for_files(context, navigator, "Reload from a file")
    elif known := [path.name for path in added if path.absolute() in own]:
        remedy = "if a file has changed, use File ▸ Reload from file"
        context.messages.problem.emit(f"The table already has the rows of {wording.listed(known)}; {remedy}.")
    else:
        _locate(navigator, own, lambda found: _reload(context, navigator, [*found, *added], bool(added)))


def ask_for_files(context: Context, navigator: Navigator, title: str = "Reload from another file") -> None:
    dialogs.ask_for_files(navigator, title, dialogs.TABLES, lambda paths: _reload(context, navigator, sorted(paths)))


def ask_to_add(context: Context, navigator: Navigator) -> None:
    title = "Add rows from files"
    dialogs.ask_for_files(navigator, title, dialogs.TABLES, lambda paths: reload(context, navigator, sorted(paths)))


def files_of(context: Context) -> list[Path]:
    """Those that the table on show was read from."""
    history = context.document.history
    if history is None or (first := context.document.paths[history]) is None:
        return []
    source = history.source.source
    return [first.absolute(), *map(Path, source.more if source else ())]


def _locate(navigator: Navigator, paths: list[Path], then: Callable[[list[Path]], None]) -> None:
    """Asks where each file that has gone is now, unless it lies beside one that was found."""
    lost = [path for path in paths if not path.is_file()]
    if not lost:
        then(paths)
        return

    names = {path: engine.Source(str(path)).name for path in lost}

    def found(at: Path) -> None:
        moved = {path: beside for path in lost if (beside := at.parent / names[path]).is_file()} | {lost[0]: at}
        _locate(navigator, [moved.get(path, path) for path in paths], then)

    dialogs.ask_to_open(navigator, f"Where is {names[lost[0]]} now?", dialogs.TABLES, found)


def _reload(context: Context, navigator: Navigator, paths: Sequence[Path], extends: bool = False) -> None:
    from engine.api.edits import read_otherwise, reloaded

    document, workspace = context.document, navigator.workspace
    old = document.history
    if old is None or workspace is None or operations.busy(context):
        return
    source, steps = old.source, old.steps[: old.position]
    wanted = _source_at(source, paths)
    # With rows added below, those that were picked are still the same, although a column now names their file.
    repeat = read_otherwise(old) if extends else partial(reloaded, steps)
    taken = {each.source.name for each in document.histories if each is not old}

    def read(work: Work) -> tuple[History, list[engine.Note]]:
        table = engine.read_source(wanted, work.part(0, 0.5))
        table = replace(table, name=source.name) if table.name in taken else table
        history, lapsed = repeat(table, work.part(0.5, 0.9))
        operations.surveyed(history.table, work.part(0.9, 1))
        return history, lapsed

    def done(result: tuple[History, list[engine.Note]]) -> None:
        new, lapsed = result
        operations.note_sources(context, [new.source])

        def use() -> None:
            form, on_show = workspace.model.form_arguments(), document.history is old
            document.replace_history(old, new, paths[0])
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
                context.messages.problem.emit(
                    f"As before, {wanted.name} was read only as far as row {last:,}; {remedy}."
                )

        if not lapsed:
            use()
            return
        lines = [f"{len(lapsed):,} of {wording.count(len(steps), 'step')} cannot be repeated on {wanted.name}."]
        lines += map(str, lapsed[:MOST_NAMED])
        details = "\n\n".join(map(str, lapsed)) * (len(lapsed) > MOST_NAMED)
        name = f"Reload without {'it' if len(lapsed) == 1 else 'them'}"
        ask(navigator, "Reload from file", "\n\n".join(lines), {name: use}, details=details)

    context.jobs.start(operations.EDITING, f"Reloading {wanted.name}", read, done)


def _source_at(table: engine.Table, paths: Sequence[Path]) -> engine.Source:
    """The options for reading hold for a file of the same type."""
    source, found = table.source, engine.Source.of_files(paths)
    if source is None or Path(source.path).suffix.casefold() != paths[0].suffix.casefold():
        return found
    return replace(found, options=source.options)
