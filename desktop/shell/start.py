"""The first page: open a file, a recent one, or a sample."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QWidget

from desktop.pages.importing.opening import paste
from desktop.platform.locations import ICONS, Sample, samples
from desktop.services import operations, preferences
from desktop.services.context import Context
from desktop.widgets.layouts import boxed, column, empty, row, scrolling
from desktop.widgets.text import as_menu_text, button, label, tooltip

WIDEST = 1_060
SIDE_WIDTH = 300


class StartPage(QWidget):
    def __init__(self, context: Context, ask_to_open: Callable[[], None], show_help: Callable[[str], None]) -> None:
        super().__init__()
        self._open = partial(operations.open_file, context)
        logo = QLabel(pixmap=QIcon(str(ICONS / "fitscope.svg")).pixmap(56))
        tagline = label("Open a table, look at it, train a model, and see honestly how good it is.", "faint")
        heading = row(logo, column(label("Fitscope", "title"), tagline, spacing=0), None, spacing=14)

        self.open_button = button("Open a file…", ask_to_open, "primary")
        hint = label(
            "or drop it here: a workbook, a CSV or SPSS file, a model or a project. It stays on this computer.",
            "faint",
            True,
        )
        self._recent = column(spacing=0)
        manual = button("New here? Read the first steps", lambda: show_help("index.md"), "link")
        self.paste_button = button("Paste cells from a spreadsheet", partial(paste, context), "link")
        opening = boxed(column(self.open_button, hint, self.paste_button, margin=16, spacing=10), "card")
        side = boxed(
            column(
                label("Your data", "heading"),
                opening,
                label("Recent", "heading"),
                self._recent,
                None,
                manual,
                spacing=10,
            )
        )
        side.setFixedWidth(SIDE_WIDTH)

        self.sample_buttons: dict[str, QPushButton] = {}
        cards = QGridLayout()
        for place, sample in enumerate(samples()):
            cards.addWidget(self._card(sample), place // 2, place % 2)
            cards.setColumnStretch(place % 2, 1)
        credits = button("Sources, licences and changes", lambda: show_help("samples.md"), "link")
        trying = column(label("Or try a sample", "heading"), cards, credits, spacing=10)

        contents = boxed(column(heading, row(side, (trying, 1), spacing=36), spacing=26))
        contents.setMaximumWidth(WIDEST)
        self.setLayout(column(scrolling(column(None, row(None, (contents, 100), None), None, margin=20))))

    def _card(self, sample: Sample) -> QWidget:
        card = self.sample_buttons[sample.file] = button("", partial(self._open, sample.path), "card")
        lines = (
            label(sample.title, "strong"),
            label(sample.question, wrap=True),
            label(f"{sample.credit} · {sample.licence}", "help", True),
        )
        card.setLayout(column(*lines, None, margin=12, spacing=4))
        card.setMinimumHeight(7 * self.fontMetrics().height() + 8)
        card.setAccessibleName(sample.title)
        card.setCursor(Qt.CursorShape.PointingHandCursor)
        return card

    def showEvent(self, event: QShowEvent) -> None:
        empty(self._recent)
        self.recent_buttons = []
        for path in preferences.recent_files():
            link = button("", partial(self._open, path), "link")
            link.setText(
                as_menu_text(self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, SIDE_WIDTH - 10))
            )
            link.setToolTip(tooltip(str(path)))
            self.recent_buttons.append(link)
            self._recent.addWidget(link)
        if not self.recent_buttons:
            self._recent.addWidget(label("Files that you open will be listed here.", "faint"))
