"""Labels, buttons and tooltips in which the user's text stays text."""

import html
import re
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QPushButton, QSizePolicy, QToolButton, QWidget

from desktop.services.icons import icon, with_icon

Widget = TypeVar("Widget", bound=QWidget)

ICON_PIXELS = 18


def label(text: str = "", look: str = "", wrap: bool = False) -> QLabel:
    """`look` names a rule of the style sheet."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("look", look)
    if wrap:
        made.setMinimumWidth(1)  # one long word of the user's must not widen the window
    return made


class ElidedLabel(QLabel):
    """One line that is shortened to fit, and shown whole in its tooltip."""

    def __init__(self, look: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("look", look)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def setText(self, text: str) -> None:
        super().setText(one_line(text))
        self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(20, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class IconSign(QWidget):
    """An icon beside some words. A label's pixmap would keep the colour and the sharpness that it was made with."""

    def __init__(self, name: str, colour: str = "ink") -> None:
        super().__init__()
        self._icon = icon(name, colour)
        self.setFixedSize(ICON_PIXELS, ICON_PIXELS)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._icon.paint(painter, self.rect())


def placeholder(text: str) -> QLabel:
    """Says what to do next, where there is nothing to show yet."""
    made = label(text, "faint", wrap=True)
    made.setAlignment(Qt.AlignmentFlag.AlignCenter)
    made.setMargin(30)
    return made


def button(text: str, pressed: Callable[[], object], look: str = "", help: str = "") -> QPushButton:
    made = QPushButton(as_menu_text(text))
    made.setProperty("look", look)
    made.setToolTip(tooltip(help))
    made.clicked.connect(lambda: pressed())
    if look == "link":
        made.setCursor(Qt.CursorShape.PointingHandCursor)
    return made


def icon_button(
    name: str, text: str, pressed: Callable[[], object], help: str = "", worded: bool = False
) -> QToolButton:
    """`name` is the icon's. Unless it is `worded`, only the tooltip and screen readers have its `text`."""
    made = with_icon(named(QToolButton(autoRaise=True), text), name)
    made.setText(as_menu_text(text))
    made.setIconSize(QSize(ICON_PIXELS, ICON_PIXELS))
    made.setToolTip(tooltip(help if worded else f"{text}\n{help}".strip()))
    made.setToolButtonStyle(
        Qt.ToolButtonStyle.ToolButtonTextBesideIcon if worded else Qt.ToolButtonStyle.ToolButtonIconOnly
    )
    made.clicked.connect(lambda: pressed())
    return made


def named(widget: Widget, name: str) -> Widget:
    """With the name that a screen reader says for it."""
    widget.setAccessibleName(name)
    return widget


def set_look(widget: QWidget, look: str) -> None:
    widget.setProperty("look", look)
    widget.style().unpolish(widget)
    widget.style().polish(widget)


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, so it is made markup that shows the text as written."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def tooltip_above(text: str, below: str) -> str:
    """`below` is a tooltip already, or empty."""
    return f"<qt><b>{html.escape(text)}</b>{'<br>' * bool(below)}{below.removeprefix('<qt>')}"


def as_menu_text(text: str) -> str:
    """In menus, tabs and buttons, a single ampersand would mark a shortcut and vanish."""
    return one_line(text).replace("&", "&&")


def without_mnemonic(text: str) -> str:
    """A menu's text as it is shown."""
    return re.sub("&(.)", r"\1", text)


def one_line(text: str) -> str:
    return " ".join(text.split())
