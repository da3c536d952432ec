"""The strip across the top of the window that shows a problem, without getting in the way of mending it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from desktop.services.context import Messages
from desktop.widgets.layouts import row
from desktop.widgets.notes import OfferButtons
from desktop.widgets.text import button, label
from engine.core.notes import Offer


class Banner(QFrame):
    def __init__(self, messages: Messages) -> None:
        super().__init__()
        self._messages = messages
        self.setProperty("look", "warning")
        self.text, self.offers = label(look="warning", wrap=True), OfferButtons(self._take)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setLayout(row((self.text, 1), self.offers, button("Dismiss", self.hide), margin=6))
        messages.problem.connect(self._show_problem)
        messages.remedies.connect(self.offers.show_offers)
        messages.cleared.connect(self.hide)
        self.hide()

    def _show_problem(self, text: str) -> None:
        self.text.setText(text)
        self.offers.show_offers(())
        self.show()

    def _take(self, offer: Offer) -> None:
        self.hide()
        self._messages.offer_taken.emit(offer, None)
