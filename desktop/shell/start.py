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
from desktop.services.icons import with_icon
from desktop.widgets.layouts import boxed, column, empty, row, scrolling
from desktop.widgets.text import IconSign, as_menu_text, button, label, tooltip

WIDEST = 1_060
SIDE_WIDTH = 300
FILE_ICONS = {".fsproject": "briefcase-outline", ".fsmodel": "package-variant-closed"}
SAMPLE_ICONS = {
    "auto_mpg": "car-outline",
    "breast_cancer": "microscope",
    "digits": "numeric",
    "iris": "flower-outline",
    "penguins": "penguin",
    "simulated_trial": "pill",
    "wine": "glass-wine",
}


def _link(icon: str, text: str, pressed: Callable[[], object]) -> QPushButton:
    return with_icon(button(text, pressed, "link"), icon)


class StartPage(QWidget):
    def __init__(self, context: Context, ask_to_open: Callable[[], None], show_help: Callable[[str], None]) -> None:
        super().__init__()
        self._open = partial(operations.open_file, context)
        logo = QLabel(pixmap=QIcon(str(ICONS / "fitscope.svg")).pixmap(56))
        tagline = label("Open a table, look at it, train a model, and see honestly how good it is.", "faint")
        heading = row(logo, column(label("Fitscope", "title"), tagline, spacing=0), None, spacing=14)

        self.open_button = with_icon(button("Open a file…", ask_to_open, "primary"), "folder-open-outline")
        hint = label(
            "or drop it here: a workbook, a CSV or SPSS file, a model or a project. It stays on this computer.",
            "faint",
            True,
        )
        self._recent = column(spacing=0)
        manual = _link("school-outline", "New here? Read the first steps", lambda: show_help("index.md"))
        self.paste_button = _link("content-paste", "Paste cells from a spreadsheet", partial(paste, context))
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
            alone = place % 2 == 0 and sample is samples()[-1]
            cards.addWidget(self._card(sample), place // 2, place % 2, 1, 1 + alone)
            cards.setColumnStretch(place % 2, 1)
        credits = _link("license", "Sources, licences and changes", lambda: show_help("samples.md"))
        trying = column(label("Or try a sample", "heading"), cards, credits, spacing=10)

        contents = boxed(column(heading, row(side, (trying, 1), spacing=36), spacing=18))
        contents.setMaximumWidth(WIDEST)
        self.setLayout(column(scrolling(column(None, row(None, (contents, 100), None), None, margin=12))))

    def _card(self, sample: Sample) -> QWidget:
        card = self.sample_buttons[sample.file] = button("", partial(self._open, sample.path), "card")
        lines = (
            row(IconSign(SAMPLE_ICONS.get(sample.path.stem, "table"), "accent"), (label(sample.title, "strong"), 1)),
            label(sample.question, wrap=True),
            label(f"{sample.credit} · {sample.licence}", "help", True),
        )
        card.setLayout(column(*lines, None, margin=12, spacing=4))
        card.setAccessibleName(sample.title)
        card.setCursor(Qt.CursorShape.PointingHandCursor)
        return card

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():  # and not when the window comes back from being minimised
            self.open_button.setFocus()
        empty(self._recent)
        self.recent_buttons = []
        for path in preferences.recent_files():
            link = _link(FILE_ICONS.get(path.suffix, "file-table-outline"), "", partial(self._open, path))
            link.setText(
                as_menu_text(self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, SIDE_WIDTH - 32))
            )
            link.setToolTip(tooltip(str(path)))
            self.recent_buttons.append(link)
            self._recent.addWidget(link)
        if not self.recent_buttons:
            self._recent.addWidget(label("Files that you open will be listed here.", "faint"))
