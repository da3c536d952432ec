"""The kinds of question that a model can answer."""

from typing import Literal

Task = Literal["classification", "regression", "survival", "clustering"]

CLASSES: tuple[Task, ...] = ("classification",)
NUMBERS: tuple[Task, ...] = ("regression",)
CLASSES_AND_NUMBERS: tuple[Task, ...] = (*CLASSES, *NUMBERS)
SURVIVAL: tuple[Task, ...] = ("survival",)
CLUSTERS: tuple[Task, ...] = ("clustering",)

TASK_LABELS: dict[Task, str] = {
    "classification": "Classes (classification)",
    "regression": "Numbers (regression)",
    "survival": "Time to an event (survival)",
    "clustering": "Groups (clustering)",
}
TASK_PURPOSES: dict[Task, str] = {
    "classification": "predicts classes",
    "regression": "predicts numbers",
    "survival": "predicts the time to an event",
    "clustering": "finds groups",
}
