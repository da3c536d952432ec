"""Words in a plot. They are painted as plain text, so nothing a user wrote is ever read as markup."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QTransform

LONGEST = 400
USUAL_PIXELS = 12
START, MIDDLE, END = 0.0, 0.5, 1.0
CUTS = (Qt.TextElideMode.ElideRight, Qt.TextElideMode.ElideMiddle, Qt.TextElideMode.ElideLeft)


class Face:
    """A font at one size; without a `family`, the application's."""

    def __init__(self, pixels: int, bold: bool = False, family: str = "") -> None:
        self.font = QFont(family) if family else QFont()
        # Sized in pixels and unhinted, text keeps its proportions at every resolution.
        self.font.setPixelSize(pixels)
        self.font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
        self.font.setBold(bold)
        self.metrics = QFontMetricsF(self.font)
        self.height = self.metrics.height()

    def varied(self, pixels: int | None = None, bold: bool = False) -> "Face":
        return Face(pixels or self.font.pixelSize(), bold, self.font.family())

    def width(self, text: str) -> float:
        return self.metrics.horizontalAdvance(one_line(text))

    def elided(self, text: str, room: float, cut: Qt.TextElideMode = CUTS[0]) -> str:
        return self.metrics.elidedText(one_line(text), cut, room + 0.5)

    def best_cut(self, names: list[str], room: float) -> Qt.TextElideMode:
        """Where to shorten these names so that most of them can still be told apart."""
        long = [name for name in names if self.width(name) > room]
        return max(CUTS, key=lambda cut: len({self.elided(name, room, cut) for name in long}))

    def wrapped(self, text: str, room: float, most_lines: int = 2) -> list[str]:
        words = one_line(text).split()
        lines: list[str] = []
        while words and len(lines) < most_lines - 1:
            taken = len(words)
            while taken > 1 and self.width(" ".join(words[:taken])) > room:
                taken -= 1
            lines.append(" ".join(words[:taken]))
            words = words[taken:]
        return [self.elided(line, room) for line in (*lines, " ".join(words)) if line]


@dataclass(frozen=True)
class Faces:
    title: Face
    label: Face
    small: Face

    @classmethod
    def suiting(cls, width: float, height: float) -> "Faces":
        return cls.of(11 if height < 300 or width < 420 else USUAL_PIXELS if height < 700 or width < 1000 else 14)

    @classmethod
    def of(cls, pixels: int = USUAL_PIXELS, family: str = "") -> "Faces":
        small = Face(pixels, family=family)
        return cls(small.varied(pixels + 2, bold=True), small.varied(pixels + 1), small)


@dataclass(frozen=True)
class Words:
    """One line whose START, MIDDLE or END is at `at`, halfway up its height. `full` is what was elided to `text`."""

    text: str
    at: QPointF
    face: Face
    align: float = START
    angle: float = 0.0
    full: str = ""

    @property
    def box(self) -> QRectF:
        return self._transform.mapRect(self._level_box)

    def covers(self, pixel: QPointF) -> bool:
        return self._level_box.contains(self._transform.inverted()[0].map(pixel))

    def paint(self, painter: QPainter, colour: QColor | str) -> None:
        box = self._level_box
        before = painter.worldTransform()
        painter.setWorldTransform(self._transform, combine=True)
        painter.setFont(self.face.font)
        painter.setPen(QColor(colour))
        painter.drawText(QPointF(box.left(), box.top() + self.face.metrics.ascent()), one_line(self.text))
        painter.setWorldTransform(before)

    @property
    def _transform(self) -> QTransform:
        return QTransform.fromTranslate(self.at.x(), self.at.y()).rotate(self.angle)

    @property
    def _level_box(self) -> QRectF:
        width = self.face.width(self.text)
        return QRectF(-width * self.align, -self.face.height / 2, width, self.face.height)


def fitted(
    text: str,
    room: float,
    at: QPointF,
    face: Face,
    align: float = START,
    angle: float = 0.0,
    cut: Qt.TextElideMode = CUTS[0],
) -> Words:
    shown = face.elided(text, room, cut)
    return Words(shown, at, face, align, angle, full="" if shown == one_line(text) else one_line(text))


def one_line(text: str) -> str:
    """Control characters go too: they have no shape, and an SVG file that holds one will not open."""
    line = " ".join(text[:LONGEST].split())
    return (
        line
        if line.isprintable()
        else "".join(letter for letter in line if " " <= letter < "\ufffe" or letter > "\uffff")
    )
