"""Runs Train, Compare all, Tune and Find best in the background, and remembers what was asked for."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, Signal

import engine
from desktop.services.context import Context
from engine.api.training import (
    ALGORITHMS,
    DEFAULT_ALGORITHM,
    MAKERS,
    Comparison,
    SearchStopped,
    TrainingJob,
    TrainRequest,
    run_comparison,
)
from engine.core.work import Work

TRAINING = "train"
# Longer work is announced first, with quicker ways.
PATIENCE_SECONDS = 120
LABELS = {"compare": "Comparing", "find_best": "Finding the best", "tune": "Tuning {}", "train": "Training {}"}


class Trainer(QObject):
    """`searched` names the picture that tells of a search."""

    asked = Signal()
    searched = Signal(str)
    _made = Signal(object)

    def __init__(self, context: Context, parent: QObject) -> None:
        super().__init__(parent)
        self._context = context
        self._asked: TrainingJob | None = None
        self._requests: WeakKeyDictionary[engine.Run, TrainRequest] = WeakKeyDictionary()
        self._compared_so_far = 0
        self._made.connect(self._add_to_comparison)

    def ask(self, job: TrainingJob) -> None:
        self.start(job.changed({"patience": PATIENCE_SECONDS}))

    def start(self, job: TrainingJob) -> None:
        context, self._asked, self._compared_so_far = self._context, job, 0
        key = job.request.algorithm or DEFAULT_ALGORITHM
        known = tuple(context.document.runs)

        def run(work: Work) -> Any:
            if job.kind == "compare":
                return run_comparison(
                    job.request, work, before=context.compiler.wait_for, on_run=self._made.emit, known=known
                )
            if job.kind != "find_best" and key in ALGORITHMS:  # a search gets its own ready, and a blend is its result
                context.compiler.wait_for(key, work)
            try:
                return job.run(work)
            except SearchStopped as stopped:
                return stopped

        self.asked.emit()
        context.messages.succeeded()
        label = LABELS[job.kind].format("" if job.kind == "find_best" else MAKERS[key].label)
        context.jobs.start(TRAINING, label, run, self._compared if job.kind == "compare" else self._add)

    def revised(self, changes: Mapping[str, Any], run: object) -> TrainingJob | None:
        """What made the run or, without one, what was last asked for, with a quick fix's changes."""
        if isinstance(run, engine.Run):
            return TrainingJob.that_made(run).changed({"patience": PATIENCE_SECONDS, **changes})
        return self._asked and self._asked.changed(changes)

    def request_of(self, run: engine.Run) -> TrainRequest:
        """As it was asked for, where that is known: a run's own request spells out what was left automatic."""
        return self._requests.get(run) or TrainingJob.that_made(run).request

    def _remember(self, run: engine.Run) -> None:
        assert self._asked is not None
        request = self._asked.request
        if self._asked.kind != "train":
            request = replace(request, algorithm=run.algorithm, settings=dict(run.pipeline.settings))
        self._requests[run] = request

    def _add(self, run: engine.Run | SearchStopped) -> None:
        if isinstance(run, SearchStopped):  # a job of its own, so that another Stop can end this too
            self._context.jobs.start(TRAINING, "Training the best so far", run.best_so_far, self._add)
            return
        self._remember(run)
        self._context.document.add_run(run)
        if run.search is not None:
            self.searched.emit("tuning" if run.search.kind == "tune" else "attempts")

    def _add_to_comparison(self, run: engine.Run) -> None:
        document = self._context.document
        self._compared_so_far += 1
        if run not in document.runs:
            self._remember(run)
            document.add_run(run, choose=False)
        if self._compared_so_far == 1:
            document.choose_run(run)
        if self._compared_so_far == 2:
            self.searched.emit("comparison")

    def _compared(self, comparison: Comparison) -> None:
        document, messages = self._context.document, self._context.messages
        for run in [each for each in document.runs if each.held_out is comparison[0].held_out is not None]:
            self._remember(comparison[0])
            document.replace_run(run, comparison[0])
        if kept := [run for run in comparison if run in document.runs]:
            document.choose_run(kept[0])
            self.searched.emit("comparison")
        if comparison.notes:
            messages.problem.emit(" ".join(map(str, comparison.notes)))
            messages.fixes.emit(tuple(fix for note in comparison.notes for fix in note.fixes))
