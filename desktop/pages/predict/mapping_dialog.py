"""Saying what a file's values stand for, where none of them is what the model knows."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from desktop.services.context import Context
from desktop.widgets.controls import Choice
from desktop.widgets.layouts import column, scrolling, size_within_screen
from desktop.widgets.text import label
from engine.api.predicting import Correspondence
from engine.api.tables import Column
from engine.core import wording

LONGEST_PROMPT = 40


class MappingDialog(QDialog):
    manual = "predicting.md#mapping-values"

    def __init__(self, context: Context, parent: QWidget, asked: Correspondence, use: Callable[[Column], None]) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(f"Map the values of {wording.quoted(asked.wanted.name)}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._context, self._asked, self._use = context, asked, use
        self.boxes = {prompt: self._box(text) for prompt, text in zip(asked.prompts, asked.suggested, strict=True)}
        lines = QFormLayout()
        for prompt, box in self.boxes.items():
            box.setAccessibleName(prompt)
            verb = "starts at" if asked.way == "bands" else "is"
            lines.addRow(label(f"{wording.shortened(prompt, LONGEST_PROMPT)}  {verb}"), box)
        self.problem = label(look="warning", wrap=True)
        self.problem.hide()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.predict = buttons.addButton("Predict", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self._map)
        buttons.rejected.connect(self.reject)
        self.finished.connect(lambda: context.jobs.drop(self))
        self.setLayout(column(label(asked.about, wrap=True), (scrolling(lines), 1), self.problem, buttons, margin=14))
        size_within_screen(self, 460, min(190 + 34 * len(self.boxes), 560))

    def _box(self, text: str) -> QLineEdit | Choice:
        if not self._asked.choices:
            return QLineEdit(text)
        box = Choice()
        box.offer([("", "(not known)"), *((each, each) for each in self._asked.choices)], text)
        return box

    def _refuse(self, reason: str) -> None:
        self.problem.setText(reason)
        self.problem.show()

    def _map(self) -> None:
        asked, answers = (
            self._asked,
            [box.value if isinstance(box, Choice) else box.text() for box in self.boxes.values()],
        )

        def done(mapped: Column) -> None:
            self.accept()
            self._use(mapped)

        self._context.jobs.start(self, "Mapping the values", lambda _: asked.mapped(answers), done, self._refuse)
