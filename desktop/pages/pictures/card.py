"""A picture on its card, with its caption and what can be done with it: select, restyle, copy, pin and export."""

from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from desktop.pages.pictures.export_dialog import ExportDialog
from desktop.pages.pictures.pinning import ask_to_pin
from desktop.pages.pictures.titles import TitlesDialog, Wordings, reworded
from desktop.pages.pictures.tools import PlotTools
from desktop.plots.chart_view import ChartView
from desktop.plots.export import ExportChoice, Format, copy_chart, render_chart
from desktop.services import dialogs, operations
from desktop.services.context import Abilities, Context
from desktop.widgets.layouts import boxed, column, row
from desktop.widgets.notes import FixButtons
from desktop.widgets.sheet_view import SheetView
from desktop.widgets.text import icon_button, label, placeholder
from engine.api.documents import PictureChoices
from engine.api.pictures import save_numbers
from engine.core.charts import Chart, Picture
from engine.storage.destinations import NUMBERS, PICTURE, write_whole


class PictureArea(QWidget):
    """A subclass lays out `card` among its own controls, and keeps `subject` and `view_key` true to the picture."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._wordings: Wordings = {}
        self.subject: Any = None
        self.view_key = ""
        self.picture: Picture | None = None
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
        help = "Rewords the titles, and sets the range of each axis."
        self.titles = icon_button("palette-outline", "Style", self._ask_for_titles, help, worded=True)
        self.copy = icon_button("content-copy", "Copy", self._copy, "To the clipboard, to paste into a document.")
        self.pin = icon_button("pin-outline", "Pin", self._pin, "Keeps this, with a caption, for the report (Ctrl+P).")
        help = "Saves the picture, or its numbers."
        self.export = icon_button("tray-arrow-down", "Export", self._ask_how_to_export, help, worded=True)
        self.strip = row((self.tools, 99), None, self.reset, self.copy, self.pin, self.titles, self.export, spacing=2)
        below = row((self.caption, 1), self.fixes)
        self.card = boxed(column(self.strip, (self.stack, 1), below, margin=6, spacing=2), "card")

    def with_style(self, choices: PictureChoices) -> PictureChoices:
        """With the user's own words and styling, for the project."""
        return replace(choices, wordings=tuple((*old, new) for old, new in self._wordings.items()))

    def show_style(self, choices: PictureChoices) -> None:
        self._wordings = {(role, old): new for role, old, new in choices.wordings}

    def abilities(self) -> Abilities:
        abilities: Abilities = (
            {"copy": self._copy, "export": self._ask_how_to_export, "pin": self._pin} if self.picture else {}
        )
        if isinstance(chart := self.picture, Chart):
            abilities["save_picture"] = lambda: self._ask_where(chart, ExportChoice())
        return abilities

    def show_picture(self, picture: Picture | str, keep_view: bool = False) -> None:
        self.picture = None if isinstance(picture, str) else picture
        if isinstance(picture, str):
            self.message.setText(picture)
            self.stack.setCurrentWidget(self.message)
        elif isinstance(picture, Chart):
            self.stack.setCurrentWidget(self.chart)
            self._show_chart(picture, keep_view)
        else:
            self.stack.setCurrentWidget(self.sheet)
            self.sheet.show_sheet(picture)
        footnote = picture.footnote if isinstance(picture, Chart) else ""
        self.caption.setText(f"{self.picture.caption}\n{footnote}".strip() if self.picture else "")
        self.fixes.show_fixes(self.picture.fixes if self.picture else ())
        for widget in (self.tools, self.reset, self.titles):
            widget.setVisible(isinstance(picture, Chart))
        for each in (self.copy, self.pin, self.export):
            each.setEnabled(self.picture is not None)

    def styled(self, chart: Chart) -> Chart:
        return reworded(chart, self._wordings)

    def _show_chart(self, chart: Chart, keep_view: bool) -> None:
        self.chart.show_chart(reworded(chart, self._wordings), keep_view)
        self.tools.refresh()

    def _ask_for_titles(self) -> None:
        def accepted() -> None:
            self._wordings = dialog.wordings
            if dialog.view_range != view_range:
                self.chart.set_view_range(dialog.view_range)
            if isinstance(self.picture, Chart):
                self._show_chart(self.picture, keep_view=True)

        if isinstance(self.picture, Chart):
            view_range = self.chart.view_range()
            dialog = TitlesDialog(self.picture, self._wordings, view_range, self.window())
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
        picture = self.picture
        if isinstance(picture, Chart):
            dialog = ExportDialog(self.chart.as_shown(), self.chart.view_range(), self.window())
            dialog.accepted.connect(lambda: self._ask_where(picture, dialog.choice))
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()
        elif picture is not None:
            self._ask_where(picture, ExportChoice("csv"))

    def _ask_where(self, picture: Picture, choice: ExportChoice) -> None:
        kind = PICTURE if isinstance(picture, Chart) else NUMBERS

        def write(path: Path) -> None:
            extension = cast(Format, kind.format_of(path))
            if isinstance(picture, Chart) and extension != "csv":
                on_show = picture is self.picture
                chart, view = (self.chart.as_shown(), self.chart.view_range()) if on_show else (picture, None)
                data = render_chart(chart, replace(choice, format=extension), view)
                operations.save(self._context, path, lambda _: write_whole(path, lambda file: file.write(data)))
            else:
                operations.save(self._context, path, lambda work: save_numbers(picture, path, work))

        dialogs.ask_to_save(self._context, self, "Export", picture.title, kind, write, choice.format)
