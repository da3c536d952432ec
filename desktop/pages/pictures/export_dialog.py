"""Asks in what format, size and finish to export a chart, and shows how it will look."""

import math
from dataclasses import asdict, replace
from typing import Any

from PySide6.QtCore import QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QFontDatabase, QPixmap
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QDoubleSpinBox, QFormLayout, QWidget

from desktop.plots.export import MM_PER_INCH, ExportChoice, image_of_chart
from desktop.plots.finish import Finish
from desktop.plots.rulers import ViewRange
from desktop.widgets.controls import Choice
from desktop.widgets.layouts import column, row
from desktop.widgets.text import label, named
from engine.core.charts import Chart

FORMATS = {"png": "PNG", "svg": "SVG", "pdf": "PDF", "csv": "Numbers (CSV)"}
HINTS = {
    "png": "A picture of {width:,} × {height:,} pixels, for slides, documents and the web.",
    "svg": "A drawing that stays sharp at any size and can be edited.",
    "pdf": "A drawing that stays sharp at any size, for print and journals. Its font is embedded.",
    "csv": "The numbers behind the picture, for a spreadsheet.",
}
# Journals ask for one of the first two; the others have the same measurements.
JOURNAL_FONTS = ("Arial", "Helvetica", "Liberation Sans", "Nimbus Sans")
MOST_PIXELS = 50_000_000
# In screen pixels. Any smaller, the words would leave no room for the plot.
SMALLEST_LAYOUT = QSize(200, 150)
PREVIEW = QSize(460, 345)
PAUSE_MS = 200


class ExportDialog(QDialog):
    """Once it is accepted, `choice` is the answer; it is offered again next time."""

    manual = "pictures.md#exporting"

    def __init__(self, chart: Chart, view_range: ViewRange | None = None, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export picture")
        self._chart, self._view_range = chart, view_range
        self.format_box, self.purpose_box, self.font_box = Choice(), Choice(20), Choice()
        self.format_box.offer(FORMATS.items())
        fonts = _fonts()
        self.font_box.offer([("", "(as in the window)"), *((name, name) for name in fonts)])
        self.purpose_box.offer([*_purposes(fonts), (None, "(your own settings)")])
        self.numbers = {
            "width_mm": QDoubleSpinBox(suffix=" mm", decimals=1, minimum=40, maximum=600),
            "height_mm": QDoubleSpinBox(suffix=" mm", decimals=1, minimum=30, maximum=600),
            "dpi": QDoubleSpinBox(suffix=" dpi", decimals=0, minimum=72, maximum=1_200, singleStep=50),
            "text_points": QDoubleSpinBox(suffix=" pt", decimals=1, minimum=5, maximum=36),
            "line_points": QDoubleSpinBox(suffix=" pt", decimals=2, minimum=0.5, maximum=6, singleStep=0.25),
        }
        self.flags = {"title": QCheckBox("Title"), "grid": QCheckBox("Grid"), "footnote": QCheckBox("Footnote")}
        self.hint, self.preview = label(look="help", wrap=True), named(label(), "Preview")
        self._lay_out()

        self.pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self.pause.timeout.connect(self._draw_preview)
        self._restore()
        self._refresh()
        self.purpose_box.activated.connect(self._suit_purpose)
        for choice in (self.format_box, self.font_box):
            choice.currentIndexChanged.connect(self._refresh)
        for number in self.numbers.values():
            number.valueChanged.connect(self._refresh)
        for flag in self.flags.values():
            flag.toggled.connect(self._refresh)

    @property
    def choice(self) -> ExportChoice:
        """As asked, but for a resolution that would need gigabytes, or letters that would fill the page."""
        asked = self._asked()
        most_dpi = int(math.sqrt(MOST_PIXELS / (asked.width_mm * asked.height_mm)) * MM_PER_INCH)
        size = asked.layout_size
        room = min(size.width() / SMALLEST_LAYOUT.width(), size.height() / SMALLEST_LAYOUT.height(), 1)
        finish = replace(asked.finish, text_points=round(asked.finish.text_points * room, 1))
        return replace(asked, dpi=min(asked.dpi, most_dpi), finish=finish)

    def accept(self) -> None:
        settings = QSettings()
        for name, value in _flat(self._asked()).items():
            settings.setValue(f"export/{name}", value)
        super().accept()

    def _lay_out(self) -> None:
        form = QFormLayout()
        for text, field, help in (
            ("F&or", self.purpose_box, "Fills in the rest. Check them against the journal's own guide."),
            ("&Format", self.format_box, ""),
            ("&Width", self.numbers["width_mm"], ""),
            ("&Height", self.numbers["height_mm"], ""),
            ("&Resolution", self.numbers["dpi"], "Journals usually ask for 300 or 600; 150 is plenty for slides."),
            ("Fo&nt", self.font_box, ""),
            ("&Text", self.numbers["text_points"], "Of the axes' numbers and the legend. Titles are a little larger."),
            ("&Lines", self.numbers["line_points"], "The width of a curve. The axes are half as wide."),
        ):
            field.setToolTip(help)
            form.addRow(text, field)
        form.addRow(row(*self.flags.values()))
        self.flags["footnote"].setToolTip("If you leave it out, say the same in your own caption.")
        self.preview.setFixedSize(PREVIEW)
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.button(QDialogButtonBox.StandardButton.Ok).setText("Export…")
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        sides = row(column(form, self.hint, None), self.preview, spacing=14)
        self.setLayout(column(sides, buttons, margin=12))

    def _asked(self) -> ExportChoice:
        width, height, dpi, text, lines = (box.value() for box in self.numbers.values())
        finish = Finish(text, lines, self.font_box.value, *(box.isChecked() for box in self.flags.values()))
        return ExportChoice(self.format_box.value, width, height, round(dpi), finish)

    def _show_values(self, values: dict[str, Any]) -> None:
        self.format_box.choose(values["format"])
        self.font_box.choose(values["font"])
        for name, number in self.numbers.items():
            number.setValue(values[name])
        for name, flag in self.flags.items():
            flag.setChecked(values[name])

    def _restore(self) -> None:
        """The settings file may have been edited, or damaged."""
        values, settings = _flat(ExportChoice()), QSettings()
        for name, usual in values.items():
            kept = settings.value(f"export/{name}", usual, float if name in self.numbers else type(usual))
            box = self.numbers.get(name)
            if box is None or (isinstance(kept, float) and box.minimum() <= kept <= box.maximum()):
                values[name] = kept
        self._show_values(values)

    def _suit_purpose(self) -> None:
        if (choice := self.purpose_box.value) is not None:
            self._show_values(_flat(choice))

    def _refresh(self) -> None:
        asked, choice = self._asked(), self.choice
        for field in (self.font_box, *self.numbers.values(), *self.flags.values(), self.preview):
            field.setEnabled(choice.format != "csv")
        self.numbers["dpi"].setEnabled(choice.format == "png")
        suited = (each for each in self.purpose_box.values if each and replace(each, format=asked.format) == asked)
        self.purpose_box.choose(next(suited, None))
        pixels = choice.dots(choice.dpi)
        hint = HINTS[choice.format].format(width=pixels.width(), height=pixels.height())
        if choice.format == "png" and choice.dpi < asked.dpi:
            hint += f" At this size the resolution is limited to {choice.dpi} dpi."
        if choice.format != "csv" and choice.finish != asked.finish:
            hint += f" At this size the text is limited to {choice.finish.text_points:g} pt."
        self.hint.setText(hint)
        self.pause.start()

    def _draw_preview(self) -> None:
        choice, ratio = self.choice, self.devicePixelRatioF()
        dpi = min(PREVIEW.width() / choice.width_mm, PREVIEW.height() / choice.height_mm) * MM_PER_INCH * ratio
        image = image_of_chart(self._chart, replace(choice, dpi=int(dpi)), self._view_range)
        image.setDevicePixelRatio(ratio)
        self.preview.setPixmap(QPixmap.fromImage(image))


def _fonts() -> list[str]:
    """Without the foundry, which Qt adds in brackets where there are two."""
    public = (name for name in QFontDatabase.families() if not QFontDatabase.isPrivateFamily(name))
    return list(dict.fromkeys(name.partition(" [")[0] for name in public))


def _purposes(fonts: list[str]) -> list[tuple[ExportChoice, str]]:
    font = next((name for name in JOURNAL_FONTS if name in fonts), "")
    journal = Finish(8, 1, font, title=False, grid=False)
    return [
        (ExportChoice(), "A document"),
        (ExportChoice("png", 300, 160, 150, Finish(16, 2.5)), "A slide"),
        (ExportChoice("pdf", 85, 65, 600, journal), "A journal, one column"),
        (ExportChoice("pdf", 178, 100, 600, journal), "A journal, two columns"),
    ]


def _flat(choice: ExportChoice) -> dict[str, Any]:
    values = asdict(choice)
    return values.pop("finish") | values
