"""Text broken into lines, and tables into columns that fit the page. Sizes are in screen pixels."""

from collections.abc import Iterator
from dataclasses import dataclass

from PySide6.QtGui import QFont, QFontMetricsF, QTextLayout, QTextOption

from engine.api.documents import ReportTable, column_bands

LINE_SPACING = 1.4
CELL_PADDING = 5
# A longer word is broken, not given a wider column.
WIDEST_WORD = 130
NARROWEST_PROSE = 90


@dataclass(frozen=True)
class TextStyle:
    """`before` and `after` are the space around a paragraph."""

    pixels: int
    colour: str
    bold: bool = False
    before: float = 0
    after: float = 6

    @property
    def font(self) -> QFont:
        font = QFont()
        font.setPixelSize(self.pixels)
        font.setBold(self.bold)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        return font

    @property
    def line_height(self) -> float:
        return self.pixels * LINE_SPACING


def set_text(text: str, style: TextStyle, width: float) -> QTextLayout:
    layout = QTextLayout(text.replace("\n", "\u2028"), style.font)
    option = QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    option.setUseDesignMetrics(True)
    layout.setTextOption(option)
    layout.setCacheEnabled(True)
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width)
    layout.endLayout()
    return layout


def bands(grid: ReportTable, style: TextStyle, room: float) -> Iterator[dict[int, float]]:
    """For each band of the table, the width of each of its columns."""
    metrics = QFontMetricsF(style.font)

    def width(text: str) -> float:
        return metrics.horizontalAdvance(text) + 2 * CELL_PADDING + 1

    least, most = [], []
    for heading, *cells in zip(grid.headings, *grid.rows, strict=True):
        longest = max(map(width, cells), default=0)
        words = {word for text in (heading, *cells) for word in text.split()}
        least.append(max(min(max(map(width, words), default=0), WIDEST_WORD), min(longest, NARROWEST_PROSE), 1))
        most.append(max(longest, least[-1]))
    for group in column_bands(least, room):
        widths = {place: least[place] for place in group}
        # Short columns get all that they want first, so that only long ones wrap.
        for left, place in zip(range(len(group), 0, -1), sorted(group, key=lambda p: most[p] - least[p]), strict=True):
            widths[place] += min(most[place] - least[place], (room - sum(widths.values())) / left)
        stretch = room / sum(widths.values())
        yield {place: each * stretch for place, each in widths.items()}
