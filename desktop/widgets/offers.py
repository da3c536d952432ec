"""A button for each remedy or next step that the engine offers."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QWidget

from desktop.widgets.layouts import empty, row
from desktop.widgets.text import button
from engine.core import wording
from engine.core.notes import Offer

TakeOffer = Callable[[Offer], object]
LONGEST_LABEL = 48


class OfferButtons(QWidget):
    """Hidden while there are none."""

    def __init__(self, take: TakeOffer, offers: Sequence[Offer] = ()) -> None:
        super().__init__()
        self._take, self._row = take, row()
        self.buttons: list[QPushButton] = []
        self.setLayout(self._row)
        self.show_offers(offers)

    def show_offers(self, offers: Sequence[Offer]) -> None:
        empty(self._row)
        self.buttons = []
        for offer in offers:
            text = wording.shortened(offer.label, LONGEST_LABEL)
            self.buttons.append(button(text, partial(self._take, offer), help=offer.label))
            # It is about to go, and Qt would hand its focus to some setting, ready to be typed over.
            self.buttons[-1].setFocusPolicy(Qt.FocusPolicy.TabFocus)
            self._row.addWidget(self.buttons[-1])
        if self.parent() or not offers:  # shown before it has a parent, it would flash up as a window
            self.setVisible(bool(offers))
