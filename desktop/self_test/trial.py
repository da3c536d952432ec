"""The quick self-test: the main job, done once in a real window."""

import importlib
import pkgutil
import sqlite3
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

import desktop
import engine
from desktop.platform.locations import SAMPLES
from desktop.plots.export import ExportChoice, render_chart
from desktop.self_test.questions import answers
from desktop.services import operations
from desktop.shell.projects.state import project_of
from desktop.shell.report.writing import ReportWriter, figure_png, material_of
from desktop.shell.window import MainWindow
from engine.algorithms.clusters import linkage
from engine.api.analyses import save_estimates, save_word
from engine.core.charts import Chart

PATIENCE_SECONDS = 1_200
POLL_MS = 50


def expect(fact: object, otherwise: str) -> None:
    if not fact:
        raise engine.InputError(f"The self-test failed: {otherwise}")


class SelfTest:
    def __init__(self, window: MainWindow, folder: Path) -> None:
        self.window, self.context, self.folder = window, window.context, folder
        self.problems: list[str] = []
        self.context.messages.problem.connect(self.problems.append)

    def wait(self, until: Callable[[], object] = lambda: True) -> None:
        deadline, loop = time.monotonic() + PATIENCE_SECONDS, QEventLoop()
        while True:
            QTimer.singleShot(POLL_MS, loop.quit)
            loop.exec()
            expect(not self.problems, " ".join(self.problems))
            expect(time.monotonic() < deadline, "a step never ended.")
            if self.context.jobs.idle and until():
                return

    def steps(self) -> Iterator[str]:
        for package in (engine, desktop):
            for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
                if not module.name.endswith("__main__"):
                    importlib.import_module(module.name)
        yield "Loaded every module"

        self.window.show()
        self.context.compiler.start()
        expect(not self.window.windowIcon().pixmap(32).isNull(), "the icon cannot be drawn.")
        yield f"Opened the window ({QApplication.platformName()})"

        penguins, workbook = engine.read_table(SAMPLES / "penguins.csv"), self.folder / "pingüinos.xlsx"
        engine.save_table(penguins, workbook)
        operations.open_file(self.context, workbook)
        self.wait(lambda: self.context.document.table)
        yield "Wrote a workbook, and read it in a child process"

        with closing(sqlite3.connect(self.folder / "copy.db")) as database:
            penguins.frame.to_sql("penguins", database, index=False)
        for name in ("copy.sav", "copy.parquet"):
            engine.save_table(penguins, self.folder / name)
        for copy in self.folder.glob("copy.*"):
            expect(engine.read_table(copy).kinds == penguins.kinds, f"{copy.name} was read wrongly.")
        dated = engine.read_source(engine.Source(text="n;x\n5 Şubat 2024;12 руб.\n6 Mart 2024;14 руб."))
        expect(list(dated.kinds.values()) == ["date", "number"], "other languages' words are missing.")
        yield "Read SPSS, Parquet and SQLite files, and other languages"

        rows = np.arange(np.sqrt(linkage.MOST_STEPS_IN_PROCESS / 10))[:, None]  # too many to link in this process
        expect(linkage.link(rows, "single", engine.Work())[-1, 3] == len(rows), "rows were clustered wrongly.")
        yield "Clustered rows in a child process"

        yield from self.analysis_steps()
        yield from self.model_steps(penguins)

        for page in ("Data", "Explore", "Analyse", "Predict"):
            self.window.navigator.show_page(page)
            self.wait()
        self.window.navigator.show_help()
        self.wait()
        yield "Showed each page, and the manual"

        project, runs = self.folder / "work.fsproject", len(self.context.document.runs)
        assert self.window.workspace is not None
        engine.save_project(project_of(self.context.document, self.window.workspace), project)
        expect(len(engine.load_project(project).runs) == runs, "a saved project has lost runs.")
        yield "Saved a project, and read it again"

    def analysis_steps(self) -> Iterator[str]:
        answered = answers()
        for key, results in answered.items():
            expect(all(each.estimates["estimate"].notna().any() for each in results), f"{key} gave no estimate.")
        yield f"Ran {len(answered)} analyses"

        results, file = [first for first, *_ in answered.values()], self.folder / "results.docx"
        save_word(results, file, figure_png)
        with zipfile.ZipFile(file) as archive:
            tables = archive.read("word/document.xml").count(b"<w:tbl>")
        expect(tables >= sum(len(each.tables) for each in results), "tables are missing from a Word file.")
        for result in results:
            for extension in ("csv", "xlsx"):
                save_estimates(result, file.with_suffix(f".{extension}"))
        yield "Wrote their results for Word and for a spreadsheet"

    def model_steps(self, penguins: engine.Table) -> Iterator[str]:
        self.window.navigator.show_page("Model")
        workspace = self.window.workspace
        assert workspace is not None
        self.wait()
        self.window.navigator.abilities()["train"]()
        self.wait(lambda: self.context.document.run)
        expect(not self.context.compiler.failed, "the methods could not be compiled in a child process.")
        yield "Trained a model in the window"

        run = engine.train(penguins, target="species")
        expect(run.scores["accuracy"] > 0.95, "the penguins were told apart badly.")
        self.context.document.add_run(run)
        self.wait()
        pictures = workspace.model.pictures
        pictures.show_view("confusion")
        self.wait()
        chart = pictures.picture
        assert isinstance(chart, Chart)
        for choice, mark in (
            (ExportChoice("png"), b"PNG"),
            (ExportChoice("tiff"), b"II*"),
            (ExportChoice("svg"), b"<svg"),
            (ExportChoice("pdf"), b"%PDF"),
        ):
            expect(mark in render_chart(chart, choice), f"no {choice.format} picture was made.")
        yield "Exported a picture as PNG, TIFF, SVG and PDF"

        material, writer = material_of(self.context.document), ReportWriter(self.window)
        assert material is not None
        for extension in ("html", "pdf", "docx"):
            report = self.folder / f"report.{extension}"
            operations.save(self.context, report, partial(writer.write, material, report, extension))
            self.wait()
            expect(report.is_file(), f"no {extension} report was written.")
        yield "Wrote a report as a web page, as PDF and for Word"

        engine.save_model(run.model, self.folder / "model.fsmodel")
        model = engine.load_model(self.folder / "model.fsmodel")
        same = np.array_equal(model.predict(penguins).values, run.model.predict(penguins).values)
        expect(same, "a saved model predicts differently.")
        engine.export_onnx(model, self.folder / "model.onnx")
        engine.export_spreadsheet(engine.train(penguins, "species", "logistic").model, self.folder / "model.xlsx")
        yield "Saved a model, and exported it as ONNX and as a spreadsheet"
