"""Everything that the user is working on. Views observe it, and never call each other."""

from __future__ import annotations

import sys
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from engine.core import wording

if TYPE_CHECKING:
    import numpy as np

    from desktop.session.style import ChartStyle
    from engine.api.documents import Pin, Project, Question
    from engine.api.pictures import Board
    from engine.api.predicting import Model
    from engine.api.tables import History, Table
    from engine.api.training import Run
    from engine.core.notes import Note

Mark = tuple[object, ...]


@dataclass(frozen=True, eq=False)
class NamedModel:
    name: str
    model: Model


def same_origin(old: Table, new: Table) -> bool:
    """Readings of one sheet of a file, or of the same pasted cells."""
    if old.source is None or new.source is None:
        return old.name == new.name
    one, other = ((each.paths, each.text, each.options.sheet) for each in (old.source, new.source))
    return one == other


class Event:
    """Calls its listeners in the order in which they were connected. For one thread only."""

    def __init__(self) -> None:
        self._listeners: list[Callable[[], object]] = []

    def connect(self, listener: Callable[[], object]) -> None:
        self._listeners.append(listener)

    @property
    def audience(self) -> int:
        return len(self._listeners)

    def emit(self, skipping: int = 0) -> None:
        """A listener's error is reported, and the rest still hear, so that one view cannot leave the others stale."""
        for listener in self._listeners[skipping:]:
            try:
                listener()
            except Exception as error:
                sys.excepthook(type(error), error, error.__traceback__)


class Document:
    """`column` is the one being looked at. `roles` holds a word for each column that is not a plain input.

    `selection` marks the chosen rows of `table`, and is None when there are none.
    Each open table has one of `histories`; `history` is that of `table`. `table_opened` also follows a switch,
    and `table_added` only a table that was not open before.
    `renamed` gives the new name of each column that the last change renamed.
    During `history_replaced`, `successors` says which took the place of which, so that views can hand on their own.
    `questions` are the analyses of `table`, and `question_place` is that of the one on show, if any.
    """

    def __init__(self) -> None:
        self.table_added = Event()
        self.table_opened = Event()
        self.history_replaced = Event()
        self.table_changed = Event()
        self.column_chosen = Event()
        self.roles_changed = Event()
        self.selection_changed = Event()
        self.runs_changed = Event()
        self.run_chosen = Event()
        self.model_opened = Event()
        self.prediction_changed = Event()
        self.pins_changed = Event()
        self.board_changed = Event()
        self.questions_changed = Event()
        self.question_chosen = Event()
        self.style_changed = Event()

        self.table: Table | None = None
        self.histories: list[History] = []
        self.history: History | None = None
        self.paths: dict[History, Path | None] = {}
        self.successors: dict[History, History] = {}
        self.boards: dict[History, Board] = {}
        self.asked: dict[History, tuple[Question, ...]] = {}
        self.question_place: int | None = None
        self.style: ChartStyle | None = None
        self.column = ""
        self._together: list[str] = []
        self.roles: dict[str, str] = {}
        self.renamed: dict[str, str] = {}
        self.selection: np.ndarray | None = None
        self.runs: list[Run] = []
        self.run: Run | None = None
        self.opened_models: list[NamedModel] = []
        self.table_to_predict: Table | None = None
        self.pins: list[Pin] = []
        self._numbers: dict[Run, int] = {}
        self._runs_made = 0

    @contextmanager
    def catching_up(self) -> Iterator[None]:
        """Views that are made in this block then hear of the table that was opened before them."""
        earlier = {event: event.audience for event in (self.table_opened, self.table_changed, self.run_chosen)}
        yield
        if self.table is not None:
            for event, audience in earlier.items():
                event.emit(skipping=audience)

    def open_table(self, table: Table, path: Path | None = None) -> None:
        """Beside those already open, or in place of an unedited reading of the same file. Earlier runs stay."""
        from engine.api.tables import History

        board, questions = None, None
        for old in self.histories:
            if self.paths[old] == path and same_origin(old.source, table) and not old.steps:
                self.histories.remove(old)
                del self.paths[old]
                board, questions = self.boards.pop(old, None), self.asked.pop(old, None)
                break
        taken, name, copy = {each.source.name for each in self.histories}, Path(table.name), 1
        while table.name in taken:
            copy += 1
            table = replace(table, name=f"{name.stem} ({copy}){name.suffix}")
        history = History(table)
        self.histories.append(history)
        self.paths[history] = path
        self.boards |= {history: board} if board else {}
        self.asked |= {history: questions} if questions else {}
        self.switch_to(history)
        self.table_added.emit()

    def open_project(self, project: Project) -> None:
        """In place of everything."""
        from engine.api.analyses import ANALYSES
        from engine.api.tables import History

        self.histories = list(map(History.resumed, project.tracks))
        sources = {each: each.source.source for each in self.histories}
        self.paths = {each: Path(source.path) if source and source.path else None for each, source in sources.items()}
        self.boards = dict(zip(self.histories, project.pages.boards, strict=False))
        known = (tuple(each for each in own if each.key in ANALYSES) for own in project.pages.questions)
        self.asked, self.question_place = dict(zip(self.histories, known, strict=False)), None
        self.runs, self.run = list(project.runs.values()), None
        self._numbers = {run: number for number, run in project.runs.items()}
        self._runs_made = max(project.runs, default=0)
        self.opened_models = [NamedModel(name, model) for name, model in project.models.items()]
        self.pins, self.table_to_predict = list(project.pins), project.table_to_predict
        self.set_style(None)
        self.switch_to(self.histories[project.pages.table])
        for event in (self.runs_changed, self.pins_changed, self.prediction_changed):
            event.emit()

    def switch_to(self, history: History) -> None:
        from engine.api.tables import first_of_interest

        self.select(None)
        self.renamed = {}
        self.history, self.table, self._together = history, history.table, []
        self.question_place = 0 if self.questions else None
        self.column, self.roles = first_of_interest(history.table), {}
        self.table_opened.emit()
        self.table_changed.emit()
        made_here = (run for run in reversed(self.runs) if history.position_of(run.dataset.table) is not None)
        self.choose_run(next(made_here, None))

    def replace_history(self, old: History, new: History, path: Path | None = None) -> None:
        """`path` is the new one's file, if it is not the old one's."""
        if old in self.histories:
            old_path = self.paths.pop(old)
            self.histories[self.histories.index(old)], self.paths[new] = new, path or old_path
        if old in self.boards:
            self.boards[new] = self.boards.pop(old)
        if old in self.asked:
            self.asked[new] = self.asked.pop(old)
        self.successors[old] = new
        self.history_replaced.emit()
        self.successors.clear()
        if old is self.history:
            self.switch_to(new)

    def change_reading(self, old: History, new: History) -> None:
        """The same file, read in another way. Forms and pictures stay as they are, as after an edit."""
        if old is self.history:
            self.history = new
            self.select(None)
        self.replace_history(old, new)
        self._follow(new)

    def close_table(self, history: History) -> None:
        """The last one stays open."""
        if len(self.histories) > 1:
            self.histories.remove(history)
            del self.paths[history]
            self.boards.pop(history, None)
            self.asked.pop(history, None)
            self.switch_to(self.histories[-1])

    def add_step(self, history: History, table: Table, note: Note) -> None:
        """`table` and `note` are what the step made. Steps that were undone are forgotten."""
        history.add(table, note)
        self._follow(history, next(iter(note.columns), ""))

    def can_move(self, by: int) -> bool:
        """Whether there is something to undo (-1) or to redo (1)."""
        history = self.history
        if history is None:
            return False
        return 0 <= history.position + by <= len(history.steps) or (by < 0 and history.reading_to_undo is not None)

    def move_to(self, history: History, position: int, table: Table) -> None:
        """Undoes or redoes steps until that many are done, which gives `table`."""
        history.move_to(position, table)
        self._follow(history)

    def _follow(self, history: History, column: str = "") -> None:
        """After a step, an undo or a redo. The selection lasts as long as the rows are the same."""
        from engine.api.edits import renamed, same_rows

        old, table = self.table, history.table
        if history is not self.history or old is None:
            return
        self.renamed = renamed(old, table)
        if self.renamed and history in self.boards:
            self.boards[history] = self.boards[history].renamed(self.renamed)
        if self.renamed and history in self.asked:
            self.asked[history] = tuple(each.renamed(self.renamed) for each in self.asked[history])
        column = column or self.renamed.get(self.column, "")
        if not same_rows(old, table):
            self.select(None)
        if column in table:
            self.column = column
        elif self.column not in table:
            self.column = table.names[min(old.names.index(self.column), len(table.columns) - 1)]
        self.table = table
        self.table_changed.emit()

    def origin_of(self, table: Table) -> str:
        """How a run's table differs from the one on show; empty if it is that one."""
        history = self.history
        if history is None or table is self.table:
            return ""
        position = history.position_of(table)
        if position is not None and position < history.position:
            return f"before step {position + 1}"
        if table.name != history.table.name:
            return table.name
        if table.source and history.source.source and table.source.options != history.source.source.options:
            return "another reading"
        then, now = ([step.title for step in each.steps] for each in (table, history.table))
        return "earlier version" if then == now[: len(then)] else "with steps since undone"

    def has_rows_of(self, table: Table) -> bool:
        """Whether a row's number means the same row there as in the table on show."""
        from engine.api.edits import same_rows

        if self.history is None or self.table is None:
            return False
        return table is self.table or (self.history.position_of(table) is not None and same_rows(table, self.table))

    def select(self, rows: np.ndarray | None) -> None:
        self.selection = rows if rows is not None and rows.any() else None
        self.selection_changed.emit()

    def choose_column(self, name: str) -> None:
        """A view that has yet to hear of a new table may name a column of the old one, which is ignored."""
        if self.table is not None and name in self.table:
            self.choose_columns([name])

    def choose_columns(self, names: list[str]) -> None:
        """Several to look at together. The last is also `column`."""
        self.column, self._together = names[-1], names
        self.column_chosen.emit()

    @property
    def chosen_columns(self) -> list[str]:
        names = [name for name in self._together if self.table is not None and name in self.table]
        return names if self.column in names else [self.column]

    def set_roles(self, roles: dict[str, str]) -> None:
        self.roles = roles
        self.roles_changed.emit()

    def add_run(self, run: Run, choose: bool = True) -> None:
        self._runs_made += 1
        self._numbers[run] = self._runs_made
        self.runs.append(run)
        self.runs_changed.emit()
        if choose:
            self.choose_run(run)

    def replace_run(self, old: Run, new: Run) -> None:
        self.runs[self.runs.index(old)], self._numbers[new] = new, self._numbers.pop(old)
        if self.run is old:
            self.run = new
        self.runs_changed.emit()

    def remove_run(self, run: Run) -> None:
        self.runs.remove(run)
        del self._numbers[run]
        self.runs_changed.emit()
        if self.run is run:
            self.choose_run(self.runs[-1] if self.runs else None)

    def choose_run(self, run: Run | None) -> None:
        self.run = run
        self.run_chosen.emit()

    def number_of(self, run: Run) -> int:
        return self._numbers[run]

    def run_name(self, run: Run) -> str:
        from engine.api.training import inputs_remark

        return f"{self.number_of(run)}. " + ", ".join(filter(None, (run.title, inputs_remark(run, self.runs))))

    def open_model(self, name: str, model: Model) -> None:
        self.opened_models = [*(each for each in self.opened_models if each.name != name), NamedModel(name, model)]
        self.model_opened.emit()

    def set_table_to_predict(self, table: Table | None) -> None:
        self.table_to_predict = table
        self.prediction_changed.emit()

    def set_pins(self, pins: list[Pin]) -> None:
        self.pins = pins
        self.pins_changed.emit()

    def board_of(self, history: History | None) -> Board:
        from engine.api.pictures import Board

        return (self.boards.get(history) if history else None) or Board()

    def set_board(self, board: Board) -> None:
        """That of the table on show."""
        if self.history is not None:
            self.boards[self.history] = board
            self.board_changed.emit()

    @property
    def questions(self) -> tuple[Question, ...]:
        return self.asked.get(self.history, ()) if self.history else ()

    def set_questions(self, questions: tuple[Question, ...]) -> None:
        if self.history is not None:
            self.asked[self.history] = questions
            self.questions_changed.emit()

    def choose_question(self, place: int | None) -> None:
        self.question_place = place if place in range(len(self.questions)) else None
        self.question_chosen.emit()

    def set_style(self, style: ChartStyle | None) -> None:
        if style != self.style:
            self.style = style
            self.style_changed.emit()

    def mark(self) -> Mark:
        """Equal to an earlier one while the work is the same, whatever is on show. It keeps no table or run alive."""
        tables = tuple((_weakly([each.source, *each.steps]), each.position) for each in self.histories)
        boards = tuple(board for board in self.boards.values() if board.charts)
        to_predict = [] if self.table_to_predict is None else [self.table_to_predict]
        made = _weakly([*self.runs, *self.opened_models, *self.pins, *to_predict])
        return tables, made, boards, self._all_questions(), self.style

    def _all_questions(self) -> list[Question]:
        return [each for history in self.histories for each in self.asked.get(history, ())]

    def work_done(self) -> str:
        """What opening the same files again would not bring back, as in '2 steps and 1 run'. Empty if nothing."""
        counts = {
            "pasted table": sum(self.paths[each] is None for each in self.histories),
            "step": sum(each.position for each in self.histories),
            "analysis|analyses": len(self._all_questions()),
            "run": len(self.runs),
            "pinned picture": len(self.pins),
            "board": sum(bool(each.charts) for each in self.boards.values()),
            "chart style": int(self.style is not None),
        }
        return wording.listed(wording.count(count, *noun.split("|")) for noun, count in counts.items() if count)


def _weakly(things: Iterable[object]) -> Mark:
    return tuple(map(weakref.ref, things))
