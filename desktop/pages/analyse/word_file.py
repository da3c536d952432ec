"""Saving a table's analyses for Word, as one job that borrows the GUI thread for a moment to lay out each chart."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from desktop.pages.analyse.asking import answer_to, form_of
from desktop.plots.export import ExportChoice, Recording, recorded_png
from desktop.plots.page import SCREEN_DPI
from desktop.services.context import Context
from engine.api.analyses import ANALYSES, Inquiry, Result, save_word
from engine.api.documents import Question
from engine.api.tables import Table
from engine.core import wording
from engine.core.charts import Chart
from engine.core.errors import InputError
from engine.core.work import WATCH_SECONDS, Work

USUAL = ExportChoice("png", 160, 105)
# A forest plot grows with its lines, up to most of a page.
MM_FOR_A_NAME, TALLEST_MM = 6, 210


class WordSaver(QObject):
    _asked = Signal(object, object, object)

    def __init__(self, context: Context, styled: Callable[[Chart], Chart], parent: QObject) -> None:
        super().__init__(parent)
        self._context, self._styled = context, styled
        self._asked.connect(self._record)

    def save(self, asked: Sequence[tuple[Question, Inquiry | None]], table: Table, path: Path) -> None:
        """A question that comes without its answer is worked out first."""

        def write(work: Work) -> list[str]:
            results, left_out = [], []
            for place, (question, known) in enumerate(asked):
                part = work.part(0.7 * place / len(asked), 0.7 * (place + 1) / len(asked))
                attempt = known or answer_to(question, form_of(question, table, part), table, part)
                if isinstance(attempt.result, Result):
                    results.append(attempt.result)
                else:
                    left_out.append(ANALYSES[question.key].question)
            if not results:
                raise InputError("No analysis of this table has a result yet; choose its columns, and save again.")
            save_word(results, path, partial(self._draw, work), work.part(0.7, 1), replace=True)
            return left_out

        def done(left_out: list[str]) -> None:
            self._context.messages.succeeded(f"Saved {path}")
            if left_out:
                self._context.messages.problem.emit(
                    f"Saved {path.name} without {wording.count(len(left_out), 'analysis', 'analyses')} with no result: "
                    f"{wording.names(left_out)}."
                )

        self._context.jobs.start(path, f"Saving {path.name}", write, done)

    def _draw(self, work: Work, chart: Chart) -> bytes:
        height = min(max(USUAL.height_mm, MM_FOR_A_NAME * len(chart.y.ticks)), TALLEST_MM)
        choice = replace(USUAL, height_mm=height)
        answer: Future[Recording] = Future()
        self._asked.emit(chart, choice, answer)
        while not wait([answer], WATCH_SECONDS).done:
            work.check()
        return recorded_png(answer.result(), choice, work)

    def _record(self, chart: Chart, choice: ExportChoice, answer: Future[Recording]) -> None:
        try:
            untitled = replace(self._styled(chart), title="")  # its caption in the file has the title
            answer.set_result(Recording(untitled, choice.dots(SCREEN_DPI), None))
        except Exception as error:
            answer.set_exception(error)
