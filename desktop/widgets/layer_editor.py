"""The control for a list of layers: a card for each, with the shape and size that it will have."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QLabel, QLineEdit, QWidget

from desktop.plots.layers.gallery import images_of, paint_gallery, tile
from desktop.plots.lettering import Face
from desktop.services.theme import DARK, LIGHT
from desktop.widgets.controls import Control
from desktop.widgets.layouts import boxed, column, empty, row
from desktop.widgets.text import button, icon_button, label, tooltip
from engine.api.training import MOST_LAYERS, LayerKind, Outline, split_entries, split_entry
from engine.core.charts import Gallery
from engine.core.settings import Setting

PREVIEW_HEIGHT = 68
UNKNOWN = "…"


class LayerPreview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.gallery: Gallery | None = None
        self._images: list[QImage] = []
        self.setFixedHeight(PREVIEW_HEIGHT)
        self.setAccessibleName("Preview of some rows")
        self.setToolTip(tooltip("Some rows as the network will see them. If they look scrambled, change the height."))

    def show_gallery(self, gallery: Gallery | None) -> None:
        self.gallery, self._images = gallery, images_of(gallery, None) if gallery else []
        self.setVisible(gallery is not None)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.gallery:
            theme = DARK if self.palette().window().color().lightness() < 128 else LIGHT
            area, face = QRectF(self.rect()), Face(11)
            with QPainter(self) as painter:
                paint_gallery(painter, self.gallery, self._images, tile(self.gallery, area, face), face, theme, area)


class LayerCard(QFrame):
    edited = Signal()
    removed = Signal(object)

    def __init__(self, kind: LayerKind, numbers: Sequence[object]) -> None:
        super().__init__()
        self.kind, self.shape = kind, label(UNKNOWN, "help", wrap=True)
        self.title = label()
        self.setProperty("look", "card")
        self.setToolTip(tooltip(kind.help))
        self.boxes = [QLineEdit(str(number), maxLength=5) for number in numbers]
        parts: list[QWidget] = []
        for box, dimension in zip(self.boxes, kind.dimensions, strict=True):
            box.setFixedWidth(self.fontMetrics().horizontalAdvance(str(dimension.high)) + 15)
            box.setAlignment(Qt.AlignmentFlag.AlignRight)
            box.setAccessibleName(f"{kind.label} {dimension.label}")
            box.setToolTip(tooltip(f"{dimension.help} (1 to {dimension.high:,})"))
            box.textEdited.connect(self.edited)
            parts += [box, label(dimension.label, "help")]
        self.remove = icon_button("close", f"Remove {kind.label}", lambda: self.removed.emit(self))
        top = row(self.title, None, *parts, spacing=3)
        self.setLayout(column(top, row((self.shape, 1), self.remove, spacing=0), margin=3, spacing=0))

    @property
    def entry(self) -> str:
        return self.kind.entry(box.text() for box in self.boxes)


class LayerEditor(Control):
    def __init__(self, setting: Setting) -> None:
        self.cards: list[LayerCard] = []
        self.preview, self._stack = LayerPreview(), column(spacing=3)
        self.inputs, self.output, self.total = (label(look="help", wrap=True) for _ in range(3))
        self.problem = label(look="problem", wrap=True)
        self.adders = {
            kind.word: button(f"+ {kind.label}", lambda kind=kind: self._add(kind), "link", kind.help)  # type: ignore[misc]
            for kind in setting.layer_kinds
        }
        adders = row(*self.adders.values(), None, spacing=2)
        parts = column(self.inputs, self.preview, self.problem, self._stack, adders, self.output, self.total, spacing=3)
        # It holds the editor's place in the order of Tab, and so must be able to take the focus.
        self._first_stop = boxed(parts)
        self._first_stop.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        super().__init__(setting, self._first_stop)
        self.show_outline(Outline())

    @property
    def value(self) -> list[str]:
        return [card.entry for card in self.cards]

    def show_value(self, value: Any) -> None:
        empty(self._stack)
        self.cards = []
        for entry in split_entries(value):
            kind, numbers = split_entry(entry, self.setting.layer_kinds)
            if kind is not None:
                self._insert(len(self.cards), kind, [*numbers, *[""] * len(kind.dimensions)][: len(kind.dimensions)])

    def show_outline(self, outline: Outline) -> None:
        self.preview.show_gallery(outline.preview)
        lines: dict[QLabel, str] = {
            self.inputs: outline.inputs,
            self.problem: outline.problem,
            self.output: outline.output,
            self.total: outline.total,
        }
        for line, text in lines.items():
            line.setText(text)
            line.setVisible(bool(text))
        for place, card in enumerate(self.cards):
            card.shape.setText(outline.layers[place] if len(outline.layers) == len(self.cards) else UNKNOWN)

    def show_unknown_shapes(self) -> None:
        """While a setting is out of range. The preview stays, so that the form does not jump under the pointer."""
        for card in self.cards:
            card.shape.setText(UNKNOWN)
        self.output.setText(UNKNOWN)
        self.total.setText(UNKNOWN)
        self.problem.hide()

    def _insert(self, place: int, kind: LayerKind, numbers: Sequence[object]) -> LayerCard:
        card = LayerCard(kind, numbers)
        card.edited.connect(self.edited)
        card.removed.connect(self._remove)
        self.cards.insert(place, card)
        self._stack.insertWidget(place, card)
        self._arrange()
        return card

    def _add(self, kind: LayerKind) -> None:
        """A layer that needs height or width goes before those that have none."""
        place = len(self.cards) if kind.flat else sum(not card.kind.flat for card in self.cards)
        box = self._insert(place, kind, [dimension.usual for dimension in kind.dimensions]).boxes[0]
        box.setFocus()
        box.selectAll()
        self.edited.emit()

    def _remove(self, card: LayerCard) -> None:
        self.cards.remove(card)
        self._stack.removeWidget(card)
        card.hide()
        card.deleteLater()
        self._arrange()
        self.edited.emit()

    def _arrange(self) -> None:
        """Numbers and Tab follow the cards downwards, whichever was made first."""
        for place, card in enumerate(self.cards, 1):
            card.title.setText(f"{place}. {card.kind.label}")
        adders = list(self.adders.values())
        stops = [*(each for card in self.cards for each in (*card.boxes, card.remove)), *adders]
        for before, after in pairwise([self._first_stop, *stops]):
            self.setTabOrder(before, after)
        for adder in adders:
            adder.setEnabled(len(self.cards) < MOST_LAYERS)
