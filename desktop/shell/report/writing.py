"""Writing the report as one job, which borrows the GUI thread for a moment to lay out each chart."""

from concurrent.futures import Future, wait
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from desktop.pages.pictures.pinning import is_of_run
from desktop.plots.export import ExportChoice, Recording, recorded_png, render_chart, svg_of
from desktop.plots.finish import Finish
from desktop.plots.page import SCREEN_DPI
from desktop.session.document import Document
from desktop.shell.report.pdf import pdf_of
from engine.api.documents import Material, Plot, compose, lineage_of, web_page, write_word
from engine.api.pictures import raster
from engine.core.charts import Branches, Chart, Gallery, Panel
from engine.core.work import Work
from engine.storage.destinations import write_whole

USUAL, TALL = ExportChoice("svg", 170, 100), ExportChoice("svg", 170, 150)
MOST_NAMES_IN_USUAL = 16
PATIENCE_SECONDS = 0.05


def material_of(document: Document) -> Material | None:
    """A snapshot, so that the user can go on working while it is written. Nothing of another table is in it."""
    if document.table is None:
        return None
    lineage, run = lineage_of(document.table), document.run
    own = [each for each in document.runs if lineage_of(each.dataset.table) == lineage]
    if run is not None and run not in own:
        run = own[-1] if own else None
    effects = [pair for each in document.histories for pair in zip(each.steps, each.notes, strict=True)]
    runs = {document.run_name(each): each for each in document.runs}
    pins = [pin for pin in document.pins if pin.lineage == lineage]
    material = Material(run.dataset.table if run else document.table, run, runs, pins, effects)
    pinned = {pin.view for pin in pins if run and is_of_run(pin, document, run)}
    return replace(
        material,
        views=[view for view in material.usual_views if view.key not in pinned],
        boards=[group for group in material.groups if next(iter(group.values())) in own],
    )


def _size(chart: Chart) -> ExportChoice:
    crowded = any(isinstance(layer, Branches | Gallery | Panel) for layer in chart.layers)
    return TALL if crowded or len(chart.y.ticks) > MOST_NAMES_IN_USUAL else USUAL


def figure_png(chart: Chart) -> bytes:
    """For a result in Word, whose caption has the title. Call it on the GUI thread."""
    return render_chart(chart, replace(_size(chart), format="png", finish=Finish(title=False)))


class ReportWriter(QObject):
    """Made on the GUI thread; `write` runs on a worker."""

    _asked = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.titles: dict[str, str] = {}  # those that were typed, by the usual one
        self._asked.connect(self._record)

    def write(self, material: Material, path: Path, extension: str, work: Work) -> None:
        report = compose(material, work.part(0, 0.3))
        raster.warm_up()
        plots, recordings = report.plots, {}
        for place, plot in enumerate(plots):
            work.report(0.3 + 0.2 * place / len(plots), f"Picture {place + 1} of {len(plots)}")
            answer: Future[Recording] = Future()
            self._asked.emit(plot, answer)
            while not wait([answer], PATIENCE_SECONDS).done:
                work.check()
            recordings[plot] = answer.result()
        work.report(0.5, "Writing the pages")
        if extension == "docx":
            rest = work.part(0.5, 1)
            write_word(report, path, lambda plot: recorded_png(recordings[plot], _size(plot.chart), work), rest)
            return
        if extension == "pdf":
            contents = pdf_of(report, recordings, work.part(0.5, 1))
        else:
            plays = {plot: partial(each.play, work=work) for plot, each in recordings.items()}
            svgs = {plot: svg_of(plot.chart.title, _size(plot.chart), plays[plot]) for plot in plots}
            contents = web_page(report, svgs)
        work.check()
        write_whole(path, lambda file: file.write(contents))

    def _record(self, plot: Plot, answer: Future[Recording]) -> None:
        try:
            answer.set_result(Recording(plot.chart, _size(plot.chart).dots(SCREEN_DPI), plot.zoom))
        except Exception as error:
            answer.set_exception(error)
