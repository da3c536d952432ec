"""Runs Train, Compare all, Tune and Find best in the background, and remembers what was asked for."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QObject, Signal

import engine
from desktop.services.context import Context
from engine.api.training import ALGORITHMS, Comparison, default_algorithm, request_for
from engine.core.notes import changed
from engine.core.tasks import Task
from engine.core.work import Work

TRAINING = "train"
# Longer work is announced first, with quicker ways.
PATIENCE_SECONDS = 120
NOT_TAKEN = {"compare": ("algorithm", "threshold"), "find_best": ("algorithm", "event", "patience")}


class Trainer(QObject):
    """A `kind` of work is the name of the engine's function for it. `searched` names the picture that tells of it."""

    searched = Signal(str)
    _made = Signal(object)

    def __init__(self, context: Context, parent: QObject) -> None:
        super().__init__(parent)
        self._context = context
        self._asked: tuple[str, Mapping[str, Any]] = ("train", {})
        self._compared_so_far = 0
        self._made.connect(self._add_to_comparison)

    def start(self, kind: str, arguments: Mapping[str, Any]) -> None:
        context, self._asked, self._compared_so_far = self._context, (kind, arguments), 0
        given = {"patience": PATIENCE_SECONDS, **arguments}
        given = {name: value for name, value in given.items() if name not in NOT_TAKEN.get(kind, ())}
        key = given.get("algorithm", default_algorithm(given.get("task") or Task.CLASSIFICATION).key)

        def run(work: Work) -> Any:
            if kind == "compare":
                return engine.compare(**given, before=context.compiler.wait_for, on_run=self._made.emit, work=work)
            for needed in ALGORITHMS if kind == "find_best" else (key,):  # compiling must not eat into the budget
                context.compiler.wait_for(needed, work)
            return getattr(engine, kind)(**given, work=work)

        labels = {"compare": "Comparing", "find_best": "Finding the best", "tune": "Tuning {}", "train": "Training {}"}
        context.messages.succeeded()
        label = labels[kind].format(ALGORITHMS[key].label)
        context.jobs.start(TRAINING, label, run, self._compared if kind == "compare" else self._add)

    def revised(self, changes: Mapping[str, Any], run: object) -> tuple[str, dict[str, Any]]:
        """What made the run or, without one, what was last asked for, with an offer's changes."""
        kind, arguments = request_for(run) if isinstance(run, engine.Run) else self._asked
        if "algorithm" in changes and kind != "train":
            searching = ("seconds", "vary", "search", "attempts", "goal")
            kind, arguments = "train", {name: value for name, value in arguments.items() if name not in searching}
        return kind, changed(arguments, changes)

    def _add(self, run: engine.Run) -> None:
        self._context.document.add_run(run)
        if run.search is not None:
            self.searched.emit("tuning" if run.search.kind == "tune" else "attempts")

    def _add_to_comparison(self, run: engine.Run) -> None:
        self._compared_so_far += 1
        self._context.document.add_run(run, choose=self._compared_so_far == 1)
        if self._compared_so_far == 2:
            self.searched.emit("comparison")

    def _compared(self, comparison: Comparison) -> None:
        document, messages = self._context.document, self._context.messages
        for run in [each for each in document.runs if each.held_out is comparison[0].held_out is not None]:
            document.replace_run(run, comparison[0])
        if kept := [run for run in comparison if run in document.runs]:
            document.choose_run(kept[0])
            self.searched.emit("comparison")
        if comparison.notes:
            messages.problem.emit(" ".join(map(str, comparison.notes)))
            messages.fixes.emit(tuple(fix for note in comparison.notes for fix in note.fixes))
