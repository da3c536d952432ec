"""What F1 opens. A widget names its topic by having a `manual`: an address in the manual."""

from PySide6.QtWidgets import QWidget

from desktop.help.manual import about
from engine.core.tasks import Task

_ON_RUNS = ("explaining.md", "judging.md", "searching.md", "model-pictures.md", "modelling.md")
_ON_OTHER_TASKS = "survival-and-clusters.md"


def topic_of(widget: QWidget | None) -> str:
    """Its own, or that of the nearest thing around it that has one."""
    while widget is not None:
        if topic := getattr(widget, "manual", ""):
            return topic
        widget = widget.parentWidget()
    return ""


def picture_topic(label: str, task: str | None) -> str:
    """`task` is that of the run shown, or None for a picture of a table."""
    if task is None:
        return about(label, ("fitting.md", "exploring.md"))
    return about(label, (_ON_OTHER_TASKS, *_ON_RUNS) if task in (Task.SURVIVAL, Task.CLUSTERING) else _ON_RUNS)
