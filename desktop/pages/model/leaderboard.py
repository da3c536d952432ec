"""The runs so far, best first, each group of comparable ones beside its baseline."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidgetItem

from desktop.services.context import Context
from desktop.widgets.grid import RIGHT
from desktop.widgets.headed_list import HeadedList
from desktop.widgets.notes import WARNING_SIGN
from desktop.widgets.sheet_view import wrappable
from desktop.widgets.text import one_line, tooltip
from engine.api.training import Run, Score, figures, leak_warning, ranked_groups
from engine.core import wording

NAME, SCORE = range(2)
FEWEST_LINES_IN_VIEW, MOST_LINES_IN_A_NAME = 3, 4
PADDING = QSize(10, 6)


class Leaderboard(HeadedList):
    """Each group has a heading row of its own, since its score depends on its task. Long names wrap."""

    manual = "modelling.md#the-list-of-runs"

    def __init__(self, context: Context) -> None:
        super().__init__(SCORE + 1)
        self._context, self._document = context, context.document
        self.items: dict[Run, QTreeWidgetItem] = {}
        self._rows: list[QTreeWidgetItem] = []
        self.setAccessibleName("Runs")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setUniformRowHeights(False)
        self.setWordWrap(True)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self.currentItemChanged.connect(self._choose)
        self._document.runs_changed.connect(self._refill)
        self._document.table_changed.connect(self._refill)
        self._document.run_chosen.connect(self._follow)
        context.appearance.changed.connect(self._refill)

    def _refill(self) -> None:
        self.blockSignals(True)
        self.items, self._rows = {}, []
        self.clear()
        for runs in ranked_groups(self._document.runs):
            shown = figures(runs)
            self._add_heading(runs[0], shown.columns[0])
            for run, scores in zip(runs, shown.runs, strict=True):
                self._add_run(run, shown.columns, scores)
            if shown.baseline:
                self._add_remark("Baseline", shown.baseline[0], runs[0].baseline_summary)
            self._add_remark(runs[0].tested_by, "", runs[0].tested_by).setFirstColumnSpanned(True)
        self.resizeColumnToContents(SCORE)
        self._fit_rows()
        self.blockSignals(False)
        self._follow()

    def _add_heading(self, run: Run, score: Score) -> None:
        origin = self._document.origin_of(run.dataset.table)
        title = f"{run.dataset.title} ({origin})" if origin else run.dataset.title
        heading = self._add(title, score.short, title)
        heading.setToolTip(SCORE, tooltip(f"{score.label}. {score.help}"))
        self.make_heading(heading)
        for place in (NAME, SCORE):
            font = heading.font(place)
            font.setBold(True)
            heading.setFont(place, font)
            heading.setBackground(place, QColor(self._context.appearance.theme.window))

    def _add_run(self, run: Run, columns: Sequence[Score], scores: Sequence[str]) -> None:
        name, leak = self._document.run_name(run), leak_warning(run.notes)
        facts = [f"{each.label}: {text}" for each, text in zip(columns, scores, strict=True)]
        about = "\n".join(filter(None, (name, leak, run.summary, *facts, f"Time: {wording.duration(run.seconds)}")))
        # The spread is left to the tooltip, but a winner's own score explains why it stands first.
        score, _, rest = scores[0].partition(" ")
        words = (WARNING_SIGN if leak else "", name, rest if rest.startswith("(") else "")
        self.items[run] = self._add(" ".join(words), score, about)
        if leak:
            self.items[run].setForeground(NAME, QColor(self._context.appearance.theme.warning))

    def _add_remark(self, name: str, score: str, about: str) -> QTreeWidgetItem:
        item = self._add(name, score, about)
        item.setFlags(Qt.ItemFlag.ItemIsEnabled)
        for place in (NAME, SCORE):
            item.setForeground(place, QColor(self._context.appearance.theme.faint_ink))
        return item

    def _add(self, name: str, score: str, about: str) -> QTreeWidgetItem:
        item = QTreeWidgetItem(self, [wrappable(one_line(name)), score])
        item.setTextAlignment(SCORE, RIGHT)
        for place in (NAME, SCORE):
            item.setToolTip(place, tooltip(about))
        self._rows.append(item)
        return item

    def _fit_rows(self) -> None:
        """A tree view wraps its text, but never makes room for it."""
        for item in self._rows:
            letters = QFontMetrics(item.font(NAME).resolve(self.font()))
            width = self.viewport().width() - (0 if item.isFirstColumnSpanned() else self.columnWidth(SCORE))
            needed = letters.boundingRect(0, 0, width - PADDING.width(), 0, Qt.TextFlag.TextWordWrap, item.text(NAME))
            height = min(needed.height(), MOST_LINES_IN_A_NAME * letters.lineSpacing())
            item.setSizeHint(NAME, QSize(0, height + PADDING.height()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit_rows()
        QTimer.singleShot(0, self, self._follow)

    def minimumSizeHint(self) -> QSize:
        return QSize(100, FEWEST_LINES_IN_VIEW * (self.fontMetrics().height() + PADDING.height()))

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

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
