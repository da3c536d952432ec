"""The board: several charts side by side, which share the selection and the filters."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QSplitter, QStackedWidget, QWidget

from desktop.pages.data.conditions import ConditionsEditor
from desktop.pages.pictures.card import RANGED, PictureArea
from desktop.pages.pictures.export_dialog import ask_to_export
from desktop.pages.pictures.tools import PlotTools
from desktop.plots.chart_view import ChartView
from desktop.plots.export import Mosaic, copy_chart
from desktop.services.context import Abilities, Context
from desktop.widgets.layouts import boxed, column, empty, row
from desktop.widgets.text import ElidedLabel, icon_button, label, placeholder
from engine.api.documents import lineage_of, pinned
from engine.api.edits import Condition, Entry
from engine.api.pictures import MOST_CHARTS, Board, Built, ChartSpec, Subset, build
from engine.core import wording
from engine.core.charts import Chart, Sheet

EMPTY = "Nothing is on the board yet. Make a chart under Chart, and press Add to board."
PAUSE_MS = 250


class Tile(QFrame):
    def __init__(
        self, context: Context, edit: Callable[[], None], advance: Callable[[], None], remove: Callable[[], None]
    ) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self.chart = ChartView(context.appearance.theme)
        self.message, self.remark = placeholder(""), ElidedLabel("help")
        context.appearance.changed.connect(self.chart.set_theme)
        self.chart.setMinimumSize(160, 100)
        self._stack = QStackedWidget()
        for each in (self.message, self.chart):
            self._stack.addWidget(each)
        self.edit = icon_button("pencil-outline", "Change this chart", edit)
        self.advance = icon_button("arrow-left", "Move it one place earlier", advance)
        self.remove = icon_button("close", "Take it off the board", remove)
        below = row((self.remark, 1), self.edit, self.advance, self.remove, spacing=0)
        self.setLayout(column((self._stack, 1), below, margin=4, spacing=0))

    @property
    def shown(self) -> Chart | None:
        return self.chart.as_shown() if self._stack.currentWidget() is self.chart else None

    def show_picture(self, picture: Chart | str) -> None:
        self._stack.setCurrentWidget(self.chart if isinstance(picture, Chart) else self.message)
        self.remark.setText(picture.footnote if isinstance(picture, Chart) else "")
        self.chart.show_chart(picture) if isinstance(picture, Chart) else self.message.setText(picture)


class BoardTab(QWidget):
    """`edit_asked` gives the place of a chart to change in the builder. The `builder` styles them."""

    manual = "exploring.md#the-board"
    edit_asked = Signal(int)

    def __init__(self, context: Context, builder: PictureArea) -> None:
        super().__init__()
        self._context, self._document, self._builder = context, context.document, builder
        self._drawn: tuple[object, ...] = ()
        self._remark = ""
        self.tiles: list[Tile] = []
        self._lines: list[QSplitter] = []
        self.tools = PlotTools(context)
        self.tools.use("rectangle")
        self.filter = icon_button(
            "filter-outline", "Filter", self._toggle_filter, "Applies to every chart.", worded=True
        )
        self.filter.setCheckable(True)
        self.conditions: ConditionsEditor | None = None
        self._filters, self.extent = row(), label(look="faint", wrap=True)
        self.pin = icon_button("pin-outline", "To the report", self._pin, "Pins each chart as it is now.", worded=True)
        self.export = icon_button(
            "tray-arrow-down", "Export", self._export, "Saves the board as one picture.", worded=True
        )
        self._removed = ChartSpec()
        self.put_back = icon_button("undo", "Put back", self._put_back, "The chart last taken off.", worded=True)
        self.put_back.hide()
        self._document.table_opened.connect(self.put_back.hide)
        self.grid = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._stack = QStackedWidget()
        self._stack.addWidget(placeholder(EMPTY))
        self._stack.addWidget(
            boxed(column(row((self._filters, 1), (self.extent, 1), spacing=12), (self.grid, 1), spacing=4))
        )
        strip = row((self.tools, 1), self.put_back, self.filter, self.pin, self.export, spacing=2)
        self.setLayout(column(strip, (self._stack, 1), spacing=4))
        self._pause = QTimer(self, interval=PAUSE_MS, singleShot=True)
        self._pause.timeout.connect(self._apply_filters)
        self.grid.splitterMoved.connect(self._keep_shares)
        for event in (self._document.table_changed, self._document.board_changed):
            event.connect(self._refresh)

    @property
    def _board(self) -> Board:
        return self._document.board_of(self._document.history)

    @property
    def _in_use(self) -> list[Tile]:
        return self.tiles[: len(self._board.charts)]

    def abilities(self) -> Abilities:
        return {"export": self._export, "pin": self._pin, "copy": self._copy} if self._board.charts else {}

    def put(self, spec: ChartSpec, place: int | None = None) -> bool:
        """At the end, or instead of the chart in that `place`. Whether there was room."""
        charts = list(self._board.charts)
        if place is not None and place < len(charts):
            self._document.set_board(replace(self._board, charts=(*charts[:place], spec, *charts[place + 1 :])))
        elif len(charts) < MOST_CHARTS:
            self._set_charts([*charts, spec])
        else:
            self._context.messages.problem.emit(f"The board holds {MOST_CHARTS} charts at most; take one off first.")
            return False
        return True

    def showEvent(self, event: QShowEvent) -> None:
        self._drawn = ()  # the style may have changed
        self._refresh()

    def _set_charts(self, charts: Sequence[ChartSpec]) -> None:
        shares = self._board.shares if len(charts) == len(self._board.charts) else ()
        self._document.set_board(replace(self._board, charts=tuple(charts), shares=shares))

    def _advance(self, place: int) -> None:
        charts = list(self._board.charts)
        charts.insert(place - 1, charts.pop(place))
        self._set_charts(charts)

    def _remove(self, place: int) -> None:
        self._removed = self._board.charts[place]
        self._set_charts([each for at, each in enumerate(self._board.charts) if at != place])
        self.put_back.show()

    def _put_back(self) -> None:
        self.put_back.setVisible(not self.put(self._removed))

    def _refresh(self) -> None:
        table, board = self._document.table, self._board
        if not self.isVisible() or table is None or self._drawn == (state := (table, board.charts, board.filters)):
            return
        if self._drawn[:1] != (table,) or (self.conditions.value if self.conditions else ()) != board.filters:
            self._show_filters(board)
        self._drawn = state
        self._stack.setCurrentIndex(bool(board.charts))
        for each in (self.tools, self.filter, self.pin, self.export):
            each.setEnabled(bool(board.charts))
        self._arrange(board)
        self._context.jobs.start(
            self, "Filtering", partial(board.subset, table), partial(self._draw, board), self._refused
        )

    def _arrange(self, board: Board) -> None:
        while len(self.tiles) < len(board.charts):
            acts = (partial(act, len(self.tiles)) for act in (self.edit_asked.emit, self._advance, self._remove))
            self.tiles.append(Tile(self._context, *acts))
            self.tools.serve(self.tiles[-1].chart)
        while len(self._lines) < len(board.rows):
            self._lines.append(line := QSplitter(childrenCollapsible=False))
            self.grid.addWidget(line)
            line.splitterMoved.connect(self._keep_shares)
        for number, line in enumerate(self._lines):
            for at, place in enumerate(board.rows[number] if number < len(board.rows) else ()):
                line.insertWidget(at, self.tiles[place])
            line.setVisible(number < len(board.rows))
        for place, tile in enumerate(self.tiles):
            tile.setVisible(place < len(board.charts))
            tile.advance.setEnabled(place > 0)
        for place, splitter in enumerate((self.grid, *self._lines)):
            shares = board.shares[place] if place < len(board.shares) else ()
            even = len(shares) != splitter.count()
            splitter.setSizes(
                [10_000 if even else round(10_000 * min(abs(shares[at]), 1)) for at in range(splitter.count())]
            )

    def _keep_shares(self) -> None:
        sizes = (splitter.sizes() for splitter in (self.grid, *self._lines))
        shares = tuple(tuple(size / (sum(each) or 1) for size in each) for each in sizes)
        self._document.set_board(replace(self._board, shares=shares))

    def _draw(self, board: Board, subset: Subset) -> None:
        self._remark = board.filter_remark(subset)
        self.extent.setText(self._remark)
        self.extent.setVisible(bool(board.filters))
        self._draw_from(0, board, subset)

    def _draw_from(self, place: int, board: Board, subset: Subset) -> None:
        """One after another, so that the window never has to show them all at once."""

        def show(built: Built | str) -> None:
            self._show(self.tiles[place], built if isinstance(built, str) else built.drawing.picture)
            self._draw_from(place + 1, board, subset)

        if place < len(board.charts):
            job = partial(build, subset, board.charts[place])
            self._context.jobs.start(self, "Drawing the board", job, show, show)

    def _show(self, tile: Tile, picture: Chart | Sheet | str) -> None:
        if isinstance(picture, Sheet):
            picture = "The board shows charts, and this is a table now."
        tile.show_picture(self._builder.styled(picture) if isinstance(picture, Chart) else picture)
        if isinstance(picture, Chart) and self._builder.is_ranged(picture):
            tile.remark.setText(f"{RANGED} {picture.footnote}")
        self.tools.refresh()

    def _refused(self, reason: str) -> None:
        self.extent.setText("")
        for tile in self._in_use:
            tile.show_picture(reason)

    def _show_filters(self, board: Board) -> None:
        empty(self._filters)
        table, self.conditions = self._document.table, None
        self.filter.setChecked(bool(board.filters))
        if table is not None and (filters := board.fitting(table)):
            self.conditions = ConditionsEditor(Entry("filters", "Filters", "", "conditions", filters), table)
            self.conditions.edited.connect(self._pause.start)
            self._filters.addWidget(self.conditions)

    def _toggle_filter(self) -> None:
        if table := self._document.table:
            grouping = next((each for each in table.columns if each.kind == "category"), table[self._document.column])
            filters = (Condition(grouping.name, "one_of"),) if self.filter.isChecked() else ()
            self._document.set_board(replace(self._board, filters=filters))

    def _apply_filters(self) -> None:
        if self.conditions:
            self._document.set_board(replace(self._board, filters=self.conditions.value))

    def _charts(self) -> dict[Tile, Chart]:
        """Each says which rows it shows, as it will be seen without the filters."""
        shown = {tile: chart for tile in self._in_use if (chart := tile.shown)}
        return {
            tile: replace(chart, footnote=f"{self._remark} {chart.footnote}".strip()) for tile, chart in shown.items()
        }

    def _pin(self) -> None:
        if table := self._document.table:
            charts = self._charts()
            pins = (
                pinned(chart, chart.caption, table.name, tile.chart.zoom(), lineage_of(table))
                for tile, chart in charts.items()
            )
            self._document.set_pins([*self._document.pins, *pins])
            self._context.messages.succeeded(f"Pinned {wording.count(len(charts), 'chart')}. Report shows them.")

    def mosaic(self) -> Mosaic:
        width, height = self.grid.width(), self.grid.height()

        def share(tile: Tile) -> QRectF:
            at = tile.mapTo(self.grid, QPoint())
            return QRectF(at.x() / width, at.y() / height, tile.width() / width, tile.height() / height)

        return Mosaic("Board", tuple((chart, share(tile)) for tile, chart in self._charts().items()))

    def _export(self) -> None:
        ask_to_export(self._context, self, self.mosaic())

    def _copy(self) -> None:
        copy_chart(self.mosaic())
        self._context.messages.succeeded("Copied to the clipboard.")
