"""Asks in what format, size and finish to export a chart, shows how it will look, and saves it."""

import math
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import QLocale, QSettings, QSize
from PySide6.QtGui import QFontDatabase, QValidator
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QDoubleSpinBox, QFormLayout, QWidget

from desktop.pages.pictures.preview import PagePreview
from desktop.plots.export import (
    MM_PER_INCH,
    OF_PIXELS,
    ExportChoice,
    Format,
    Mosaic,
    charts_in,
    encoded,
    image_of_chart,
    render_chart,
    room_in,
)
from desktop.plots.finish import Finish
from desktop.plots.rulers import ViewRange
from desktop.services import dialogs, operations
from desktop.services.context import Context
from desktop.widgets.controls import Choice
from desktop.widgets.layouts import column, row
from desktop.widgets.text import label, named
from engine.api.pictures import save_numbers
from engine.core.charts import Chart, Sheet
from engine.storage.destinations import IMAGE, NUMBERS, PICTURE, write_whole

FORMATS = {"png": "PNG", "tiff": "TIFF", "svg": "SVG", "pdf": "PDF", "csv": "Numbers (CSV)"}
HINTS = {
    "png": "A picture of {width:,} × {height:,} pixels, for slides, documents and the web.",
    "tiff": "A picture of {width:,} × {height:,} pixels, for journals. It is compressed without loss (LZW).",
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
# Millimetres in each, its suffix, the decimals shown and the step.
UNITS = {"cm": (10.0, " cm", 2, 0.5), "inches": (MM_PER_INCH, " in", 2, 0.25), "mm": (1.0, " mm", 1, 5.0)}
LONGEST_MM = 600
USUAL_MOSAIC = ExportChoice(width_mm=260, height_mm=170)


class _Number(QDoubleSpinBox):
    """Shows a point, and takes a comma for one. Qt would drop the mark that is foreign here, and make 85 of 8.5."""

    def __init__(self, **properties: Any) -> None:
        super().__init__(**properties)
        self.setLocale(QLocale.c())

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        return super().validate(text.replace(",", "."), position)


class _Length(_Number):
    """`mm` stays exact until it is edited, however it is rounded in the unit on show."""

    def __init__(self, shortest_mm: float) -> None:
        super().__init__()
        self.limits, self.mm, self._unit = (shortest_mm, LONGEST_MM), shortest_mm, 1.0
        self.valueChanged.connect(self._edited)

    def show_length(self, mm: float, unit: str) -> None:
        self.mm, (self._unit, suffix, decimals, step) = mm, UNITS[unit]
        self.blockSignals(True)
        self.setSuffix(suffix)
        self.setDecimals(decimals)
        self.setSingleStep(step)
        self.setRange(self.limits[0] / self._unit, self.limits[1] / self._unit)
        self.setValue(mm / self._unit)
        self.blockSignals(False)

    def _edited(self, value: float) -> None:
        self.mm = min(max(round(value * self._unit, 3), self.limits[0]), self.limits[1])


class ExportDialog(QDialog):
    """Once it is accepted, `choice` is the answer; it is offered again next time."""

    manual = "pictures.md#exporting"

    def __init__(
        self, chart: Chart | Mosaic, view_range: ViewRange | None = None, parent: QWidget | None = None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export picture")
        self._chart = chart
        # Several charts need a larger page than one, so each has its own settings.
        self._kept, self._usual = ("mosaic", USUAL_MOSAIC) if isinstance(chart, Mosaic) else ("export", ExportChoice())
        self.format_box, self.purpose_box, self.font_box = Choice(), Choice(20), Choice()
        self.format_box.offer(each for each in FORMATS.items() if each[0] != "csv" or isinstance(chart, Chart))
        self.unit_box = named(Choice(5), "Unit")
        self.unit_box.offer((unit, unit) for unit in UNITS)
        fonts = _fonts()
        self.font_box.offer([("", "(as in the window)"), *((name, name) for name in fonts)])
        self.purpose_box.offer([*_purposes(fonts), (None, "(your own settings)")])
        self.lengths = {"width_mm": _Length(40), "height_mm": _Length(30)}
        self.numbers = {
            "dpi": _Number(suffix=" dpi", decimals=0, minimum=72, maximum=1_200, singleStep=50),
            "text_points": _Number(suffix=" pt", decimals=1, minimum=5, maximum=36),
            "line_points": _Number(suffix=" pt", decimals=2, minimum=0.5, maximum=6, singleStep=0.25),
        }
        self.flags = {name: QCheckBox(name.capitalize()) for name in ("title", "grid", "footnote", "greyscale")}
        self.hint = label(look="help", wrap=True)
        self.preview = PagePreview(PREVIEW, lambda: (chart, self.choice, view_range))
        self._lay_out()

        self._restore()
        self._refresh()
        self.purpose_box.activated.connect(self._suit_purpose)
        self.unit_box.currentIndexChanged.connect(self._change_unit)
        for choice in (self.format_box, self.font_box):
            choice.currentIndexChanged.connect(self._refresh)
        for number in (*self.lengths.values(), *self.numbers.values()):
            number.valueChanged.connect(self._refresh)
        for flag in self.flags.values():
            flag.toggled.connect(self._refresh)

    @property
    def choice(self) -> ExportChoice:
        """As asked, but for a resolution that would need gigabytes, or letters that would fill the page."""
        asked = self._asked()
        most_dpi = int(math.sqrt(MOST_PIXELS / (asked.width_mm * asked.height_mm)) * MM_PER_INCH)
        room = min(room_in(self._chart, asked.layout_size, SMALLEST_LAYOUT), 1)
        finish = replace(asked.finish, text_points=max(round(asked.finish.text_points * room, 1), 1))
        return replace(asked, dpi=min(asked.dpi, most_dpi), finish=finish)

    def accept(self) -> None:
        settings = QSettings()
        for name, value in (_flat(self._asked()) | {"unit": self.unit_box.value}).items():
            settings.setValue(f"{self._kept}/{name}", value)
        super().accept()

    def _lay_out(self) -> None:
        form = QFormLayout()
        for text, field, help in (
            ("F&or", self.purpose_box, "Fills in the rest. Check them against the journal's own guide."),
            ("&Format", self.format_box, ""),
            ("Size &in", self.unit_box, ""),
            ("&Width", self.lengths["width_mm"], ""),
            ("&Height", self.lengths["height_mm"], ""),
            ("&Resolution", self.numbers["dpi"], "Journals usually ask for 300 or 600; 150 is plenty for slides."),
            ("Fo&nt", self.font_box, ""),
            (
                "Font &size",
                self.numbers["text_points"],
                "Of the axes' numbers and the legend. Titles are a little larger.",
            ),
            ("&Lines", self.numbers["line_points"], "The width of a curve. The axes are half as wide."),
        ):
            field.setToolTip(help)
            form.addRow(text, field)
        form.addRow(row(*self.flags.values()))
        self.flags["footnote"].setToolTip("If you leave it out, say the same in your own caption.")
        self.flags["greyscale"].setToolTip("Groups differ by lightness, shapes, dashes and hatching.")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.button(QDialogButtonBox.StandardButton.Ok).setText("Export…")
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        sides = row(column(form, self.hint, None), self.preview, spacing=14)
        self.setLayout(column(sides, buttons, margin=12))

    def _asked(self) -> ExportChoice:
        width, height = (box.mm for box in self.lengths.values())
        dpi, text, lines = (box.value() for box in self.numbers.values())
        finish = Finish(text, lines, self.font_box.value, *(box.isChecked() for box in self.flags.values()))
        return ExportChoice(self.format_box.value, width, height, round(dpi), finish)

    def _show_values(self, values: dict[str, Any]) -> None:
        self.format_box.choose(values["format"])
        self.font_box.choose(values["font"])
        for name, length in self.lengths.items():
            length.show_length(values[name], self.unit_box.value)
        for name, number in self.numbers.items():
            number.setValue(values[name])
        for name, flag in self.flags.items():
            flag.setChecked(values[name])

    def _restore(self) -> None:
        """The settings file may have been edited, or damaged."""
        values, settings = _flat(self._usual), QSettings()
        imperial = QLocale.system().measurementSystem() == QLocale.MeasurementSystem.ImperialUSSystem
        self.unit_box.choose(settings.value(f"{self._kept}/unit", "inches" if imperial else "cm", str))
        limits = {name: (box.minimum(), box.maximum()) for name, box in self.numbers.items()}
        limits |= {name: box.limits for name, box in self.lengths.items()}
        for name, usual in values.items():
            kept = settings.value(f"{self._kept}/{name}", usual, float if name in limits else type(usual))
            if name not in limits or (isinstance(kept, float) and limits[name][0] <= kept <= limits[name][1]):
                values[name] = kept
        self._show_values(values)

    def _suit_purpose(self) -> None:
        if (choice := self.purpose_box.value) is not None:
            self._show_values(_flat(choice) | {"greyscale": self.flags["greyscale"].isChecked()})
            self._refresh()

    def _change_unit(self) -> None:
        for length in self.lengths.values():
            length.show_length(length.mm, self.unit_box.value)

    def _refresh(self) -> None:
        asked, choice = self._asked(), self.choice
        sizes = (self.unit_box, *self.lengths.values(), *self.numbers.values())
        for field in (self.font_box, *sizes, *self.flags.values(), self.preview):
            field.setEnabled(choice.format != "csv")
        self.numbers["dpi"].setEnabled(choice.format in OF_PIXELS)
        self.flags["greyscale"].setHidden(all(chart.greyscale for chart in charts_in(self._chart)))
        plain = replace(asked, finish=replace(asked.finish, greyscale=False))
        suited = (each for each in self.purpose_box.values if each and replace(each, format=asked.format) == plain)
        self.purpose_box.choose(next(suited, None))
        pixels = choice.dots(choice.dpi)
        hint = HINTS[choice.format].format(width=pixels.width(), height=pixels.height())
        if choice.format in OF_PIXELS and choice.dpi < asked.dpi:
            hint += f" At this size the resolution is limited to {choice.dpi} dpi."
        if choice.format != "csv" and choice.finish != asked.finish:
            hint += f" At this size the text is limited to {choice.finish.text_points:g} pt."
        self.hint.setText(hint)
        self.preview.pause.start()


def ask_to_export(
    context: Context, parent: QWidget, picture: Chart | Mosaic | Sheet, view_range: ViewRange | None = None
) -> None:
    """Asks how and then where, and saves it. A sheet has only its numbers."""
    if isinstance(picture, Sheet):
        ask_where(context, parent, picture, ExportChoice("csv"))
        return
    dialog = ExportDialog(picture, view_range, parent.window())
    dialog.accepted.connect(lambda: ask_where(context, parent, picture, dialog.choice, view_range))
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def ask_where(
    context: Context,
    parent: QWidget,
    picture: Chart | Mosaic | Sheet,
    choice: ExportChoice,
    view_range: ViewRange | None = None,
) -> None:
    """The name's extension has the last word on the format."""
    kind = NUMBERS if isinstance(picture, Sheet) else IMAGE if isinstance(picture, Mosaic) else PICTURE

    def write(path: Path) -> None:
        extension = kind.format_of(path)
        chosen = replace(choice, format=cast(Format, "tiff" if extension == "tif" else extension))
        if isinstance(picture, Sheet) or (isinstance(picture, Chart) and extension == "csv"):
            operations.save(context, path, lambda work: save_numbers(picture, path, work))
            return
        # Only the drawing must be done here; compressing a large image is left to the job.
        made = (image_of_chart if chosen.format in OF_PIXELS else render_chart)(picture, chosen, view_range)

        def save(_: object) -> None:
            write_whole(
                path, lambda file: file.write(made if isinstance(made, bytes) else encoded(made, chosen.format))
            )

        operations.save(context, path, save)

    dialogs.ask_to_save(context, parent, "Export", picture.title, kind, write, choice.format)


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
