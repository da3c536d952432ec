"""The kinds of thing that a model can learn."""

from enum import StrEnum
from typing import Self


class Task(StrEnum):
    """`purpose` is what a method for it does. `headlines` name the scores that are shown first; the first ranks."""

    CLASSIFICATION = "classification", "Classes", "predicts classes", ("accuracy", "balanced_accuracy")
    REGRESSION = "regression", "Numbers", "predicts numbers", ("r2", "mae")
    SURVIVAL = "survival", "Time to an event", "predicts the time to an event", ("concordance",)
    CLUSTERING = "clustering", "Groups", "finds groups", ("silhouette", "explained")

    label: str
    purpose: str
    headlines: tuple[str, ...]

    def __new__(cls, key: str, label: str = "", purpose: str = "", headlines: tuple[str, ...] = ()) -> Self:
        task = str.__new__(cls, key)
        task._value_, task.label, task.purpose, task.headlines = key, f"{label} ({key})", purpose, headlines
        return task

    def __repr__(self) -> str:
        return repr(self.value)

    @classmethod
    def with_classes(cls, classes: int) -> "Task":
        return cls.CLASSIFICATION if classes else cls.REGRESSION

    @property
    def supervised(self) -> bool:
        """Whether it has a target, and so can be tested."""
        return self is not Task.CLUSTERING

    def describe(self, target: str, event: str) -> str:
        """What a model gives."""
        return f"{target} until {event}" if self is Task.SURVIVAL else target if self.supervised else "Clusters"


CLASSES: tuple[Task, ...] = (Task.CLASSIFICATION,)
NUMBERS: tuple[Task, ...] = (Task.REGRESSION,)
CLASSES_AND_NUMBERS = (*CLASSES, *NUMBERS)
SURVIVAL: tuple[Task, ...] = (Task.SURVIVAL,)
CLUSTERS: tuple[Task, ...] = (Task.CLUSTERING,)
