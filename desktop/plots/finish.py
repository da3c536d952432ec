"""How a chart looks on paper."""

from dataclasses import dataclass

from desktop.plots.lettering import USUAL_PIXELS

CURVE_PIXELS = 2


@dataclass(frozen=True)
class Finish:
    """`text_points` is the size of the ticks' numbers and the legend; markers and margins go with it.

    `line_points` is the width of a curve; axes are half as wide. An empty `font` is the window's own.
    """

    text_points: float = 9.0
    line_points: float = 1.5
    font: str = ""
    title: bool = True
    grid: bool = True
    footnote: bool = True
    greyscale: bool = False

    @property
    def points_per_pixel(self) -> float:
        return self.text_points / USUAL_PIXELS

    @property
    def line_factor(self) -> float:
        return self.line_points / (CURVE_PIXELS * self.points_per_pixel)
