"""A picture on its card, with its caption and what can be done with it: select, restyle, copy, pin and export."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from desktop.pages.pictures.export_dialog import ask_to_export, ask_where
from desktop.pages.pictures.pinning import ask_to_pin
from desktop.pages.pictures.style_dialog import StyleDialog
from desktop.pages.pictures.tools import PlotTools
from desktop.plots.chart_view import ChartView
from desktop.plots.export import ExportChoice, copy_chart
from desktop.plots.styling import SIDES, place_of, styled
from desktop.services.context import Abilities, Context
from desktop.session.style import ChartStyle, stored_in, with_stored
from desktop.widgets.layouts import boxed, column, row
from desktop.widgets.notes import FixButtons
from desktop.widgets.sheet_view import SheetView
from desktop.widgets.text import icon_button, label, placeholder
from engine.api.documents import PictureChoices
from engine.api.predicting import Case, Model
from engine.api.training import Run
from engine.core.charts import Branches, Chart, Picture

RANGED = "An axis has the range that was set in Style, so some values may be out of view."


class PictureArea(QWidget):
    """A subclass lays out `card` among its own controls, and keeps `subject` and `view_key` true to the picture."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        context.document.style_changed.connect(self._restyle)
        self.subject: Any = None
        self.view_key = ""
        self.picture: Picture | None = None
        self.is_draft = False
        self.chart, self.sheet = ChartView(context.appearance.theme), SheetView()
        context.appearance.changed.connect(self.chart.set_theme)
        self.message = placeholder("")
        self.tools = PlotTools(context, self.chart)
        self.stack = QStackedWidget()
        for widget in (self.message, self.chart, self.sheet):
            self.stack.addWidget(widget)
        self.caption = label(look="help", wrap=True)
        self.caption.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.fixes = FixButtons(lambda fix: context.messages.fix_taken.emit(fix, self.subject))
        help = "Scroll to zoom, drag to move, double-click to reset."
        self.reset = icon_button("fit-to-screen-outline", "Reset zoom", self.chart.reset_view, help)
        help = "Titles, names, colours, ranges, reference lines and greyscale."
        self.titles = icon_button("palette-outline", "Style", self._ask_for_style, help, worded=True)
        self.copy = icon_button("content-copy", "Copy", self._copy, "To the clipboard, to paste into a document.")
        self.pin = icon_button("pin-outline", "Pin", self._pin, "Keeps this, with a caption, for the report (Ctrl+P).")
        help = "Saves the picture, or its numbers."
        self.export = icon_button("tray-arrow-down", "Export", self._ask_how_to_export, help, worded=True)
        self.strip = row((self.tools, 99), None, self.reset, self.copy, self.pin, self.titles, self.export, spacing=2)
        self.ranged = label(RANGED, "help", wrap=True)
        self.ranged.hide()
        below = row((column(self.caption, self.ranged, spacing=0), 1), self.fixes)
        self.card = boxed(column(self.strip, (self.stack, 1), below, margin=6, spacing=2), "card")

    def with_style(self, choices: PictureChoices) -> PictureChoices:
        """With the user's own words and styling, for the project."""
        return stored_in(choices, self._style)

    def show_style(self, choices: PictureChoices) -> None:
        """Adds a project's styling to that which all pictures share."""
        self._set_style(with_stored(self._style, choices))

    def abilities(self) -> Abilities:
        if self.picture is None or self.is_draft:
            return {}
        abilities: Abilities = {"copy": self._copy, "export": self._ask_how_to_export, "pin": self._pin}
        if isinstance(self.picture, Chart):
            abilities["save_picture"] = self._save_picture
        return abilities

    def show_picture(self, picture: Picture | str, keep_view: bool = False, draft: bool = False) -> None:
        """A `draft` cannot be taken away. Its caption keeps its room, so that the picture does not jump."""
        self.picture, self.is_draft = None if isinstance(picture, str) else picture, draft
        self.caption.setMinimumHeight(self.caption.height() if draft else 0)
        self.ranged.hide()
        if isinstance(picture, str):
            self.message.setText(picture)
            self.stack.setCurrentWidget(self.message)
        elif isinstance(picture, Chart):
            self.stack.setCurrentWidget(self.chart)
            self._show_chart(picture, keep_view)
        else:
            self.stack.setCurrentWidget(self.sheet)
            self.sheet.show_sheet(picture)
        footnote = picture.footnote if isinstance(picture, Chart) and picture.footnote not in picture.caption else ""
        footnote = "" if draft else footnote  # it changes with each frame, and would lay out the whole window
        self.caption.setText(f"{self.picture.caption}\n{footnote}".strip() if self.picture else "")
        self.fixes.show_fixes(self.picture.fixes if self.picture else ())
        for widget in (self.tools, self.reset, self.titles):
            widget.setVisible(isinstance(picture, Chart))
        for each in (self.copy, self.pin, self.export):
            each.setEnabled(self.picture is not None and not draft)

    def styled(self, chart: Chart) -> Chart:
        return styled(chart, self._style, self._model)

    @property
    def _style(self) -> ChartStyle:
        return self._context.document.style or ChartStyle()

    def _set_style(self, style: ChartStyle) -> None:
        self._context.document.set_style(None if style == ChartStyle() else style)

    def is_ranged(self, chart: Chart) -> bool:
        return any((place_of(chart), side) in self._style.ranges for side in SIDES)

    @property
    def _model(self) -> Model | None:
        return self.subject.model if isinstance(self.subject, Run | Case) else None

    def _show_chart(self, chart: Chart, keep_view: bool) -> None:
        self.chart.show_chart(self.styled(chart), keep_view)
        self.ranged.setVisible(self.is_ranged(chart))
        self.tools.refresh()

    def _restyle(self) -> None:
        if isinstance(chart := self.picture, Chart):
            if any(isinstance(layer, Branches) for layer in chart.layers):
                chart = replace(chart, layers=self.chart.as_shown().layers)  # which keeps the folds
            self._show_chart(chart, keep_view=True)

    def _ask_for_style(self) -> None:
        def accepted() -> None:
            before, after = self._style, dialog.chosen
            self._set_style(after)
            if (before.ranges, before.lines) != (after.ranges, after.lines):
                self.chart.reset_view()

        if isinstance(self.picture, Chart):
            dialog = StyleDialog(self.picture, self._style, self._model, self.window())
            dialog.accepted.connect(accepted)
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()

    def _copy(self) -> None:
        if isinstance(self.picture, Chart):
            copy_chart(self.chart.as_shown(), self.chart.view_range())
        else:
            self.sheet.copy_all()
        self._context.messages.succeeded("Copied to the clipboard.")

    def _pin(self) -> None:
        if isinstance(self.picture, Chart):
            ask_to_pin(self._context, self, self.chart.as_shown(), self.subject, self.view_key, self.chart.zoom())
        elif self.picture is not None:
            ask_to_pin(self._context, self, self.picture, self.subject, self.view_key)

    def _ask_how_to_export(self) -> None:
        if isinstance(self.picture, Chart):
            ask_to_export(self._context, self, self.chart.as_shown(), self.chart.view_range())
        elif self.picture is not None:
            ask_to_export(self._context, self, self.picture)

    def _save_picture(self) -> None:
        ask_where(self._context, self, self.chart.as_shown(), ExportChoice(), self.chart.view_range())
