"""The questions to start from, found by their own words or by the textbook's."""

import re
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QPushButton, QSizePolicy, QWidget

from desktop.help import manual
from desktop.widgets.layouts import column, row, scrolling
from desktop.widgets.text import IconSign, button, label, named
from engine.api.analyses import ANALYSES, Analysis

ACROSS = 3
NONE_FOUND = "No question goes by that name. Try other words, or clear the box to see them all."


class QuestionCards(QWidget):
    """`asked` gives a key, and the textbook name that the search stands for, if any."""

    asked = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        hint = "Or find a test by name, such as t-test or Cox"
        self.search = named(QLineEdit(placeholderText=hint, clearButtonEnabled=True), "Find a test")
        self.cards = {key: self._card(analysis) for key, analysis in ANALYSES.items()}
        self.found: list[str] = []
        self._grid, self._none = QGridLayout(), label(NONE_FOUND, "faint", wrap=True)
        for place in range(ACROSS):
            self._grid.setColumnStretch(place, 1)
        for card in self.cards.values():
            self._grid.addWidget(card, 0, 0)
        heading = row((label("What do you want to know?", "heading"), 2), (self.search, 1))
        self.setLayout(column(heading, (scrolling(column(self._none, self._grid, None)), 1), margin=6, spacing=10))
        self.search.textChanged.connect(self._show_found)
        self.search.returnPressed.connect(self._ask_first)
        self._show_found()

    def _card(self, analysis: Analysis) -> QPushButton:
        card = named(button("", partial(self._ask, analysis.key), "card"), analysis.question)
        heading = row(IconSign(analysis.icon, "accent"), (label(analysis.question, "strong", wrap=True), 1))
        names = label(" · ".join(analysis.textbook), "help", wrap=True)
        card.setLayout(column(heading, label(analysis.help, wrap=True), None, names, margin=12, spacing=5))
        card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)  # as tall as its words need
        card.setAccessibleDescription(analysis.help)
        card.setCursor(Qt.CursorShape.PointingHandCursor)
        return card

    def _show_found(self) -> None:
        """Those that have the words among their methods come before those that only mention them."""
        methods = {key: " · ".join(each.textbook) for key, each in ANALYSES.items()}
        words = {key: f"{methods[key]} {each.question} {each.help}" for key, each in ANALYSES.items()}
        fitting = [key for texts in (methods, words) for key in texts if self._fits(texts[key])]
        self.found = list(dict.fromkeys(fitting))
        for key, card in self.cards.items():
            self._grid.removeWidget(card)
            card.setVisible(key in self.found)
        for place, key in enumerate(self.found):
            self._grid.addWidget(self.cards[key], *divmod(place, ACROSS))
        self._none.setVisible(not self.found)

    def _ask_first(self) -> None:
        if self.found and self.search.text():
            self._ask(self.found[0])

    def _fits(self, text: str) -> bool:
        return all(re.search(each, text, re.I) for each in manual.patterns(self.search.text()))

    def _ask(self, key: str) -> None:
        """Words that fit several methods, as “regression” does, stand for none unless all are set up alike."""
        names, presets = list(filter(self._fits, ANALYSES[key].textbook)), ANALYSES[key].presets
        alike = names and all(presets.get(each) == presets.get(names[0]) for each in names)
        self.asked.emit(key, names[0] if alike else "")
