"""The runs so far, best first, each group of comparable ones beside its baseline."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QColor, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidgetItem

from desktop.services.context import Context
from desktop.widgets.grid import RIGHT
from desktop.widgets.headed_list import HeadedList
from desktop.widgets.notes import WARNING_SIGN
from desktop.widgets.text import one_line, tooltip
from engine.api.training import Run, Score, figures, leak_warning, ranked_groups
from engine.core import wording

NAME, FIRST_SCORE, SECOND_SCORE, TIME, SENTENCE = range(5)
MOST_ROWS_IN_VIEW = 7
WIDEST_NAME = 300


class Leaderboard(HeadedList):
    """Each group has a heading row of its own, since its scores depend on its task."""

    manual = "modelling.md#the-list-of-runs"

    def __init__(self, context: Context) -> None:
        super().__init__(SENTENCE + 1)
        self._context, self._document = context, context.document
        self.items: dict[Run, QTreeWidgetItem] = {}
        self.setAccessibleName("Runs")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for place in (FIRST_SCORE, SECOND_SCORE, TIME):
            self.header().setSectionResizeMode(place, QHeaderView.ResizeMode.ResizeToContents)
        self.currentItemChanged.connect(self._choose)
        self._document.runs_changed.connect(self._refill)
        self._document.table_changed.connect(self._refill)
        self._document.run_chosen.connect(self._follow)
        context.appearance.changed.connect(self._refill)

    def _refill(self) -> None:
        self.blockSignals(True)
        self.clear()
        self.items = {}
        for runs in ranked_groups(self._document.runs):
            shown = figures(runs)
            self._add_heading(runs[0], shown.columns)
            for run, scores in zip(runs, shown.runs, strict=True):
                self._add_run(run, scores)
            if shown.baseline:
                self._add_baseline(runs[0], shown.baseline)
        self.setColumnWidth(NAME, min(self.sizeHintForColumn(NAME) + 8, WIDEST_NAME))
        self.blockSignals(False)
        self.updateGeometry()
        self._follow()

    def _add_heading(self, run: Run, headlines: Sequence[Score]) -> None:
        origin = self._document.origin_of(run.dataset.table)
        title = f"{run.dataset.title} ({origin})" if origin else run.dataset.title
        tested = f"{run.tested_by}; ± is the spread between them" if run.spreads else run.tested_by
        heading = self._add(title, *(each.short for each in headlines), "Time", tested)
        self.make_heading(heading)
        for place in range(self.columnCount()):
            font = heading.font(place)
            font.setBold(place != SENTENCE)
            heading.setFont(place, font)
            heading.setBackground(place, QColor(self._context.appearance.theme.window))
        for place, score in enumerate(headlines, FIRST_SCORE):
            heading.setToolTip(place, tooltip(f"{score.label}. {score.help} After ± comes its spread between folds."))

    def _add_run(self, run: Run, scores: Sequence[str]) -> None:
        leak = leak_warning(run.notes)
        sentence = f"{WARNING_SIGN} {leak} {run.summary}" if leak else run.summary
        self.items[run] = self._add(self._document.run_name(run), *scores, wording.duration(run.seconds), sentence)
        if leak:
            self.items[run].setForeground(SENTENCE, QColor(self._context.appearance.theme.warning))

    def _add_baseline(self, run: Run, scores: Sequence[str]) -> None:
        baseline = self._add("Baseline", *scores, "", run.baseline_summary)
        baseline.setFlags(Qt.ItemFlag.ItemIsEnabled)
        for place in range(self.columnCount()):
            baseline.setForeground(place, QColor(self._context.appearance.theme.faint_ink))

    def sizeHint(self) -> QSize:
        rows = min(self.topLevelItemCount(), MOST_ROWS_IN_VIEW)
        return QSize(400, rows * max(self.sizeHintForRow(0), 0) + 2 * self.frameWidth())

    def minimumSizeHint(self) -> QSize:
        return QSize(200, self.sizeHint().height())

    def _add(self, *texts: str) -> QTreeWidgetItem:
        name, *scores, time, sentence = texts
        first, second = [*scores, ""][:2]
        item = QTreeWidgetItem(self, [one_line(name), f"  {first}", f"  {second}", f"  {time}  ", one_line(sentence)])
        item.setTextAlignment(TIME, RIGHT)
        item.setToolTip(NAME, tooltip(name))
        item.setToolTip(SENTENCE, tooltip(sentence))
        return item

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        for run, own in self.items.items():
            if own is item and run is not self._document.run:
                self._document.choose_run(run)

    def _follow(self) -> None:
        run = self._document.run
        if run is None or run not in self.items:
            self.selectionModel().clear()
            return
        self.setCurrentItem(self.items[run])
        self.scrollToItem(self.items[run])

    def showEvent(self, event: QShowEvent) -> None:
        """A run that was chosen while there was no room yet may have been scrolled to in vain."""
        QTimer.singleShot(0, self, self._follow)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Delete and self._document.run is not None:
            self._document.remove_run(self._document.run)
        else:
            super().keyPressEvent(event)
