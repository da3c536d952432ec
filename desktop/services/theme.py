"""The light and dark themes: colours for widgets and plots alike."""

from dataclasses import dataclass

from PySide6.QtGui import QColor

from engine.core.charts import NO_GROUP, Colour

GOLDEN_TURN = 0.381966


@dataclass(frozen=True)
class Theme:
    """A chart's own copy has the colours `chosen` for it, or is in `greyscale`."""

    name: str
    window: str
    paper: str
    stripe: str
    ink: str
    faint_ink: str
    line: str
    accent: str
    on_accent: str
    highlight: str
    warning: str
    warning_paper: str
    neutral: str
    classes: tuple[str, ...]
    chosen: tuple[tuple[Colour, str], ...] = ()
    greyscale: bool = False

    def colour(self, colour: Colour) -> QColor:
        if own := next((own for usual, own in self.chosen if usual == colour), None):
            return QColor(own)
        if isinstance(colour, str):
            return QColor(getattr(self, colour))
        if isinstance(colour, float):
            middle, end = (QColor(each).getRgbF() for each in (self.line, self.classes[0 if colour > 0.5 else 5]))
            far = min(abs(2 * colour - 1), 1)
            return QColor.fromRgbF(*(a + (b - a) * far for a, b in zip(middle, end, strict=True)))  # type: ignore[call-overload]
        if colour == NO_GROUP:
            return QColor(self.neutral)
        if colour < len(self.classes) or self.greyscale:
            return QColor(self.classes[colour % len(self.classes)])
        # No palette keeps this many classes apart for every eye; these at least differ from their neighbours.
        return QColor.fromHsvF(colour * GOLDEN_TURN % 1, 0.45 + 0.2 * (colour % 3), 0.9 - 0.2 * (colour % 2))


# Class colours are from Okabe and Ito's and Paul Tol's palettes for colour-blind readers.
LIGHT = Theme(
    name="light",
    window="#f3f4f6",
    paper="#ffffff",
    stripe="#f7f8fa",
    ink="#1c2330",
    faint_ink="#5b6575",
    line="#d3d8e0",
    accent="#1769aa",
    on_accent="#ffffff",
    highlight="#d7e8f8",
    warning="#8a4b00",
    warning_paper="#fff3dc",
    neutral="#8d96a3",
    classes=(
        *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9"),
        *("#d55e00", "#332288", "#999933", "#882255", "#444444"),
    ),
)
DARK = Theme(
    name="dark",
    window="#1d2128",
    paper="#262b34",
    stripe="#2b313b",
    ink="#e7eaf0",
    faint_ink="#a5aebd",
    line="#434b59",
    accent="#5aa9ec",
    on_accent="#0d1b28",
    highlight="#2f4a66",
    warning="#ffc978",
    warning_paper="#43371f",
    neutral="#858e9c",
    classes=(
        *("#2b8fd6", "#e69f00", "#12b386", "#cc79a7", "#8fd3f7"),
        *("#e5702a", "#9a8cf0", "#bcbc45", "#c2497f", "#d5d5d5"),
    ),
)
