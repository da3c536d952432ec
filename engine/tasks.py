"""The kinds of question that a model can answer."""

from typing import Literal

Task = Literal["classification", "regression"]

CLASSES: tuple[Task, ...] = ("classification",)
NUMBERS: tuple[Task, ...] = ("regression",)
CLASSES_AND_NUMBERS: tuple[Task, ...] = (*CLASSES, *NUMBERS)

TASK_LABELS: dict[Task, str] = {
    "classification": "Classes (classification)",
    "regression": "Numbers (regression)",
}
TASK_PURPOSES: dict[Task, str] = {
    "classification": "predicts classes",
    "regression": "predicts numbers",
}
