"""A list of pictures, the chosen one's options, the picture and its caption. It knows no picture in particular."""

import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from desktop.help.manual import picture_topic
from desktop.pages.pictures.export_dialog import ExportDialog
from desktop.pages.pictures.listing import PictureList
from desktop.pages.pictures.option_bar import OptionBar
from desktop.pages.pictures.pinning import ask_to_pin
from desktop.pages.pictures.titles import TitlesDialog, Wordings, reworded
from desktop.pages.pictures.tools import PlotTools
from desktop.plots.chart_view import ChartView
from desktop.plots.export import ExportChoice, Format, copy_chart, render_chart
from desktop.plots.layers.points import MOST_MARKERS_IN_A_PANEL
from desktop.services import dialogs, operations
from desktop.services.context import Abilities, Context
from desktop.widgets.controls import Control
from desktop.widgets.layouts import boxed, column, fix_width, row
from desktop.widgets.notes import FixButtons
from desktop.widgets.sheet_view import SheetView
from desktop.widgets.text import button, label, placeholder
from engine.api.documents import PictureChoices, is_simple
from engine.api.pictures import Drawing, View, raster, save_numbers
from engine.api.tables import Table
from engine.api.training import Run
from engine.core.charts import Chart, Picture
from engine.core.work import Work
from engine.storage.destinations import NUMBERS, PICTURE, write_whole

LIST_WIDTH = 128
# During a drag, a frame that has taken longer than this gives way to the newer one.
LONGEST_FRAME_SECONDS = 0.5
# These mean the same in every picture, so a choice made in one holds in the others.
SHARED_OPTIONS = ("colour",)


class PicturePanel(QWidget):
    """Pictures are worked out in the background, and only while the panel is on show."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._subject: Any = None
        self._views: list[View[Any]] = []
        self._wishes: dict[tuple[str, str], Any] = {}
        self._wordings: Wordings = {}
        self._awaited = ""
        self._stale = self._dragging = False
        self._started = 0.0
        self.picture: Picture | None = None

        self.list = PictureList()
        self.list.currentRowChanged.connect(lambda _: self._draw(afresh=True))
        self.options = OptionBar()
        self.options.edited.connect(self._option_edited)
        self.chart, self.sheet = ChartView(context.appearance.theme), SheetView()
        context.appearance.changed.connect(self.chart.set_theme)
        self.message = placeholder("")
        self.tools = PlotTools(context, self.chart)
        self.titles = button(
            "Titles and axes…", self._ask_for_titles, "link", "Rewords the titles, and sets the range of each axis."
        )
        self._strip = boxed(row((self.tools, 1), self.titles))
        self.stack = QStackedWidget()
        for widget in (self.message, self.chart, self.sheet):
            self.stack.addWidget(widget)
        self.caption = label(look="help", wrap=True)
        self.caption.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.fixes = FixButtons(lambda fix: context.messages.fix_taken.emit(fix, self._subject))
        self.reset = button(
            "Reset zoom", self.chart.reset_view, help="Scroll to zoom, drag to move, double-click to reset."
        )
        self.copy = button("Copy", self._copy, "compact", "Copies this to the clipboard, to paste into a document.")
        self.pin = button("Pin…", self._pin, "compact", "Keeps this, with a caption, for the report (Ctrl+P).")
        self.export = button("Export…", self._ask_how_to_export, help="Saves the picture, or its numbers.")

        side = boxed(column((self.list, 1), self.reset, row(self.copy, self.pin, spacing=3), self.export, spacing=3))
        fix_width(side, LIST_WIDTH)
        picture = boxed(
            column(self._strip, (self.stack, 1), row((self.caption, 1), self.fixes), margin=6, spacing=4), "card"
        )
        self.setLayout(row(side, (column(self.options, (picture, 1)), 1), spacing=8))

    @property
    def view(self) -> View[Any]:
        return self._views[max(self.list.currentRow(), 0)]

    @property
    def keys(self) -> list[str]:
        return [view.key for view in self._views]

    @property
    def manual(self) -> str:
        task = self._subject.task if isinstance(self._subject, Run) else None
        return picture_topic(self.view.label, task) if self._views else ""

    def show_subject(self, subject: Any, views: Mapping[str, View[Any]]) -> None:
        """The picture that was on show stays chosen if this subject has it too."""
        chosen, self._awaited = self._awaited or (self.view.key if self._views else ""), ""
        for view in self._views if subject is not self._subject else ():
            if view.lasting is not None:
                self._wishes = {
                    at: wish for at, wish in self._wishes.items() if at[0] != view.key or at[1] in view.lasting
                }
        self._subject, self._views = subject, list(views.values())
        self.list.show_views(self._views, list(views).index(chosen) if chosen in views else 0)
        self._draw(afresh=True)

    def follow(self, subject: Any) -> None:
        """A subject much like the last, whose picture stays on show until the new one is ready."""
        self._subject = subject
        self._draw()

    def wish(self, key: str, **wishes: Any) -> None:
        """Sets options of a picture, for when it is next drawn."""
        self._wishes |= {_slot(key, name): value for name, value in wishes.items()}

    def show_view(self, key: str, **wishes: Any) -> None:
        self.wish(key, **wishes)
        self.list.setCurrentRow(self.keys.index(key))
        self._draw()

    def forget_wishes(self) -> None:
        self._wishes.clear()
        self._wordings = {}

    def choices(self) -> PictureChoices:
        options: dict[str, dict[str, Any]] = {}
        for (key, name), wish in self._wishes.items():
            if is_simple(wish):
                options.setdefault(key, {})[name] = wish
        view = self._awaited or (self.view.key if self._views else "")
        return PictureChoices(view, options, tuple((*old, new) for old, new in self._wordings.items()))

    def show_choices(self, choices: PictureChoices) -> None:
        """A picture that is not listed yet is chosen when the next subject comes."""
        self._wishes = {(key, name): wish for key, each in choices.options.items() for name, wish in each.items()}
        self._wordings = {(role, old): new for role, old, new in choices.wordings}
        self._awaited = "" if choices.view in self.keys else choices.view
        if choices.view in self.keys:
            self.show_view(choices.view)

    def abilities(self) -> Abilities:
        abilities: Abilities = (
            {"copy": self._copy, "export": self._ask_how_to_export, "pin": self._pin} if self.picture else {}
        )
        if isinstance(chart := self.picture, Chart):
            abilities["save_picture"] = lambda: self._ask_where(chart, ExportChoice())
        return abilities

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._draw()

    def _option_edited(self, control: Control) -> None:
        self._wishes[_slot(self.view.key, control.setting.name)] = control.value
        recent = time.monotonic() - self._started < LONGEST_FRAME_SECONDS
        if control.setting.slider and recent and self._context.jobs.running(self):
            self._stale = True  # let this frame finish, or a steady drag would never show one
        else:
            self._draw(dragging=control.setting.slider)

    def _draw(self, afresh: bool = False, dragging: bool = False) -> None:
        if afresh:
            self._context.jobs.drop(self)
            self._show("Working it out…")
        self._stale, self._dragging = not self.isVisible(), dragging
        if self._stale or not self._views:
            return
        view, subject = self.view, self._subject
        wishes = {name: value for (key, name), value in self._wishes.items() if key in (view.key, "")}
        self.options.setEnabled(not afresh)
        self._started = time.monotonic()
        self._context.jobs.start(
            self, f"Drawing {view.label}", lambda work: _attempt(view, subject, wishes, work), self._drawn, self._show
        )

    def _drawn(self, drawing: Drawing) -> None:
        automatic = dict(drawing.picture.automatic) if isinstance(drawing.picture, Chart) else {}
        self.options.setEnabled(True)
        self._show(drawing.picture)
        if drawing.fixes:
            self.fixes.show_fixes(drawing.fixes)
        if self._stale:
            self._draw(dragging=True)
        else:
            self.options.show_options(drawing.options, drawing.values, automatic)

    def _show(self, picture: Picture | str) -> None:
        self.picture = None if isinstance(picture, str) else picture
        if isinstance(picture, str):
            self.message.setText(picture)
            self.stack.setCurrentWidget(self.message)
        elif isinstance(picture, Chart):
            self.stack.setCurrentWidget(self.chart)
            self._show_chart(picture, keep_view=self._dragging)
        else:
            self.stack.setCurrentWidget(self.sheet)
            self.sheet.show_sheet(picture)
        footnote = picture.footnote if isinstance(picture, Chart) else ""
        self.caption.setText(f"{self.picture.caption}\n{footnote}".strip() if self.picture else "")
        self.fixes.show_fixes(self.picture.fixes if self.picture else ())
        self._strip.setVisible(isinstance(picture, Chart))
        self.reset.setEnabled(isinstance(picture, Chart))
        for each in (self.copy, self.pin, self.export):
            each.setEnabled(self.picture is not None)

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
            ask_to_pin(self._context, self, self.chart.as_shown(), self._subject, self.view.key, self.chart.zoom())
        elif self.picture is not None:
            ask_to_pin(self._context, self, self.picture, self._subject, self.view.key)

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


def _attempt(view: View[Any], subject: Any, wishes: Mapping[str, Any], work: Work) -> Drawing:
    """The drawing, whose chart knows the table that its rows are in."""
    drawing = view.attempt(subject, wishes, work)
    table = subject.dataset.table if isinstance(subject, Run) else subject
    if not isinstance(chart := drawing.picture, Chart) or not isinstance(table, Table):
        return drawing
    table = chart.rows_of or table
    if len(table) > MOST_MARKERS_IN_A_PANEL:
        raster.warm_up()
    return replace(drawing, picture=replace(chart, rows_of=table))


def _slot(view: str, option: str) -> tuple[str, str]:
    return ("" if option in SHARED_OPTIONS else view), option
