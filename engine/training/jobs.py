"""The four ways to train, as values that can be changed and asked for again."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from engine.core.settings import Values
from engine.core.work import Work
from engine.training.request import TrainRequest
from engine.training.run import Run
from engine.training.search.find_best import run_automl
from engine.training.search.tune import run_tuning
from engine.training.train import run_training


@dataclass(frozen=True, eq=False)
class TrainingJob:
    """`options` are what a search takes beside the request."""

    kind: Literal["train", "compare", "tune", "find_best"]
    request: TrainRequest
    options: Values = field(default_factory=dict)

    @classmethod
    def that_made(cls, run: Run) -> "TrainingJob":
        """For a searched run, the search and not its winner."""
        request, options = run.request, dict(run.search.options if run.search else {})
        if run.search is None:
            return cls("train", request)
        if run.search.kind == "find_best":
            request = replace(request, settings=options.pop("settings"), sample=options.pop("sample"))
        if run.validation is not None and not run.validation.automatic:
            request = replace(request, validation=replace(run.validation, last_only=False))
        return cls(run.search.kind, request, options)

    def changed(self, changes: Mapping[str, Any]) -> "TrainingJob":
        """Naming a method ends a search."""
        request = self.request.changed(changes)
        return TrainingJob("train", request) if "algorithm" in changes else replace(self, request=request)

    def run(self, work: Work) -> Run:
        """Not for a comparison, which makes several."""
        if self.kind == "train":
            return run_training(self.request, work)
        return (run_tuning if self.kind == "tune" else run_automl)(self.request, work, **self.options)
