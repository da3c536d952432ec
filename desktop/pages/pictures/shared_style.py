"""The styling that all the pictures of a window share, and its stored form."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from desktop.plots.styling import ChartStyle
from desktop.services.context import Context
from engine.api.documents import PictureChoices


class SharedStyle(QObject):
    changed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__(context.appearance)
        self.style = ChartStyle()
        self._document, self._histories = context.document, context.document.histories
        self._document.table_opened.connect(self._follow_project)

    def change(self, style: ChartStyle) -> None:
        if style != self.style:
            self.style = style
            self.changed.emit()

    def stored_in(self, choices: PictureChoices) -> PictureChoices:
        style = self.style
        return replace(
            choices,
            wordings=tuple((*key, new) for key, new in style.wordings.items()),
            colours=tuple((*key, colour) for key, colour in style.colours.items()),
            ranges=tuple((*key, *ends) for key, ends in style.ranges.items()),
            lines=tuple((place, *line) for place, lines in style.lines.items() for line in lines),
            greyscale=style.greyscale,
        )

    def add(self, choices: PictureChoices) -> None:
        """Beside what is there, since an older project has other wordings for each page."""
        style = self.style
        lines = {place: tuple(line[1:] for line in choices.lines if line[0] == place) for place, *_ in choices.lines}
        self.change(
            ChartStyle(
                {**style.wordings, **{(role, old): new for role, old, new in choices.wordings}},
                {**style.colours, **{(role, name): colour for role, name, colour in choices.colours}},
                {**style.ranges, **{(place, side): (low, high) for place, side, low, high in choices.ranges}},
                {**style.lines, **lines},
                style.greyscale or choices.greyscale,
            )
        )

    def _follow_project(self) -> None:
        """A table joins the list of those that are open; only another project replaces the list."""
        if self._document.histories is not self._histories:
            self._histories = self._document.histories
            self.change(ChartStyle())


def shared_style(context: Context) -> SharedStyle:
    """The window's one, which is made when first asked for."""
    return context.appearance.findChild(SharedStyle) or SharedStyle(context)
