"""Asks in what format, size and resolution to export a chart."""

import math

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QLabel,
    QSpinBox,
    QWidget,
)

from desktop.plots.export import CM_PER_INCH, ExportChoice

FORMATS = {"png": "PNG", "svg": "SVG", "pdf": "PDF", "csv": "Numbers (CSV)"}
HINTS = {
    "png": "A picture of {width:,} × {height:,} pixels, for slides, documents and the web.",
    "svg": "A drawing that stays sharp at any size and can be edited.",
    "pdf": "A drawing that stays sharp at any size, for print and journals.",
    "csv": "The numbers behind the picture, for a spreadsheet.",
}
NARROWEST_CM, LOWEST_CM, LARGEST_CM = 8.0, 5.0, 60.0
LEAST_DPI, MOST_DPI = 72, 1200
MOST_PIXELS = 50_000_000


class ExportDialog(QDialog):
    """After `exec()` is accepted, `choice` is the answer; it is offered again next time."""

    manual = "exploring.md#in-every-picture"

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export picture")
        self.format_box = QComboBox()
        for key, name in FORMATS.items():
            self.format_box.addItem(name, key)
        self.width_box, self.height_box = _length_box(NARROWEST_CM), _length_box(LOWEST_CM)
        self.dpi_box = QSpinBox(suffix=" dpi", minimum=LEAST_DPI, maximum=MOST_DPI, singleStep=50)
        self.dpi_box.setToolTip("Dots per inch. Journals usually ask for 300 or 600; 150 is plenty for slides.")
        self.hint = QLabel(wordWrap=True)
        self.hint.setMinimumSize(280, 2 * self.fontMetrics().lineSpacing())
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.button(QDialogButtonBox.StandardButton.Ok).setText("Export…")
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)

        form = QFormLayout(self)
        form.addRow("&Format", self.format_box)
        form.addRow("&Width", self.width_box)
        form.addRow("&Height", self.height_box)
        form.addRow("&Resolution", self.dpi_box)
        form.addRow(self.hint)
        form.addRow(buttons)

        self._restore()
        self._refresh()
        self.format_box.currentIndexChanged.connect(self._refresh)
        for box in (self.width_box, self.height_box, self.dpi_box):
            box.valueChanged.connect(self._refresh)

    @property
    def choice(self) -> ExportChoice:
        width, height = self.width_box.value(), self.height_box.value()
        # A poster at the finest resolution would need gigabytes.
        most_dpi = int(math.sqrt(MOST_PIXELS / (width * height)) * CM_PER_INCH)
        return ExportChoice(self.format_box.currentData(), width, height, min(self.dpi_box.value(), most_dpi))

    def accept(self) -> None:
        settings, choice = QSettings(), self.choice
        for name in ("format", "width_cm", "height_cm", "dpi"):
            settings.setValue(f"export/{name}", getattr(choice, name))
        super().accept()

    def _restore(self) -> None:
        usual = ExportChoice()
        self.format_box.setCurrentIndex(max(self.format_box.findData(QSettings().value("export/format")), 0))
        self.width_box.setValue(_remembered("width_cm", usual.width_cm))
        self.height_box.setValue(_remembered("height_cm", usual.height_cm))
        self.dpi_box.setValue(round(_remembered("dpi", usual.dpi)))

    def _refresh(self) -> None:
        choice = self.choice
        self.width_box.setEnabled(choice.format != "csv")
        self.height_box.setEnabled(choice.format != "csv")
        self.dpi_box.setEnabled(choice.format == "png")
        pixels = choice.dots(choice.dpi)
        hint = HINTS[choice.format].format(width=pixels.width(), height=pixels.height())
        if choice.format == "png" and choice.dpi < self.dpi_box.value():
            hint += f" At this size the resolution is limited to {choice.dpi} dpi."
        self.hint.setText(hint)


def _length_box(least: float) -> QDoubleSpinBox:
    return QDoubleSpinBox(suffix=" cm", decimals=1, minimum=least, maximum=LARGEST_CM)


def _remembered(name: str, usual: float) -> float:
    """The settings file may have been edited, or damaged."""
    try:
        value = float(str(QSettings().value(f"export/{name}")))
    except ValueError:
        return usual
    return value if 0 < value <= MOST_DPI else usual
