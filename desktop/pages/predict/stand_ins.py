"""Choosing which columns of a file stand in for those that a model needs."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from desktop.widgets.controls import Choice
from desktop.widgets.layouts import FlowLayout, boxed, empty, row
from desktop.widgets.text import label
from engine.api.predicting import likest_first
from engine.core import wording

# A file that lacks more than this is the wrong file.
MOST_ASKED = 18
UNCHOSEN = object()


class StandIns(QWidget):
    """Hidden until there is something to ask."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.boxes: dict[str, Choice] = {}
        self._flow = FlowLayout()
        self.setLayout(self._flow)
        self.hide()

    @property
    def chosen(self) -> dict[str, str | None]:
        return {name: box.value for name, box in self.boxes.items() if box.value is not UNCHOSEN}

    def forget(self) -> None:
        empty(self._flow)
        self.boxes.clear()
        self.hide()

    def ask(self, names: Sequence[str], columns: Sequence[str], may_be_gaps: bool = True) -> None:
        fresh = [name for name in names if name not in self.boxes]
        if len(fresh) > MOST_ASKED:
            return
        gaps = [(None, "(none: leave it as gaps)")] if may_be_gaps else []
        for name in fresh:
            box = self.boxes[name] = Choice(16)
            box.setAccessibleName(f"Column to use for {name}")
            offered = ((each, each) for each in likest_first(name, columns))
            box.offer([(UNCHOSEN, "(choose a column)"), *offered, *gaps], UNCHOSEN)
            box.activated.connect(lambda _: self.edited.emit())
            self._flow.addWidget(boxed(row(label(f"For {wording.quoted(name)}, use"), box)))
        self.setVisible(bool(self.boxes))
