"""The rest of the full self-test: every reader, edit, method, picture and export, taken from their catalogues.

A bundle leaves out parts of its libraries, and libraries load some parts only on first use. So this uses everything
once, on a small table. Whether the numbers are right is for the tests to say.
"""

import gzip
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

import engine
from desktop.pages.importing.forms import ENCODINGS
from desktop.platform.locations import SAMPLES
from desktop.plots.export import ExportChoice, render_chart
from desktop.self_test.trial import expect
from engine.api.edits import EDITS, FUNCTIONS, AddFormula, Form, perform
from engine.api.pictures import View, save_numbers
from engine.api.predicting import COVERAGE, case_views, export_model, judge_case, prospects, typical_values
from engine.api.training import Algorithm
from engine.core.charts import Chart
from engine.core.settings import Setting, Values
from engine.core.tasks import Task

EVERY_NTH_PENGUIN, DIGITS = 3, 150
SEARCH_SECONDS = 5
MEASURES = ["bill_length_mm", "bill_depth_mm", "island"]
RATINGS = "food,care\n1,2\n2,5\n3,3\n5,4\n4,1\n"
COMMENTS = "comment,liked\n" + "".join(
    f"The {thing} was {how} {verdict},{liked}\n"
    for thing in ("food", "room", "care")
    for how in ("very", "quite", "rather", "always")
    for verdict, liked in (("good", "yes"), ("poor", "no"))
)
ARGUMENTS: dict[Task, dict[str, Any]] = {
    Task.CLASSIFICATION: {"target": "gentoo", "inputs": MEASURES},
    Task.REGRESSION: {"target": "body_mass_g", "inputs": MEASURES},
    Task.SURVIVAL: {"target": "body_mass_g", "event": "gentoo", "inputs": MEASURES},
    Task.CLUSTERING: {"inputs": MEASURES},
}
# It has the columns that the formulas' examples name.
PATIENTS = """age,dose,change,days,area,rate,first,second,admitted,remark,code,name,ward
71,2.5,-1,9,4,0.5,1,2,2024-03-01 08:30,a fall,A-12,"Roe, J", north
16,,3,2,9,0.1,3,4,2024-03-09 17:00,none,17,"Doe, K",south
"""


def _penguins() -> engine.Table:
    """With a column of two classes, and one of dates."""
    table = engine.read_table(SAMPLES / "penguins.csv")
    for name, formula in (("gentoo", 'IF(species = "Gentoo", "yes", "no")'), ("seen", 'year & "-11-15"')):
        table, _ = perform(AddFormula(name, formula), table)
    return engine.Table(table.with_kind("seen", "date").take(np.arange(0, len(table), EVERY_NTH_PENGUIN)).columns)


def other_choices(settings: Iterable[Setting], columns: tuple[str, ...] = ()) -> Iterator[Values]:
    """One setting changed at a time. Another column is no other feature."""
    for setting in settings:
        values = [value for value, _ in setting.choices] if setting.kind == "choice" else []
        for value in [not setting.default] if setting.kind == "flag" else values:
            if value != setting.default and value not in columns:
                needed = {setting.when[0]: setting.when[1][0]} if setting.when else {}
                yield {**needed, setting.name: value}


class Tour:
    def __init__(self, folder: Path) -> None:
        self.folder, self.table = folder, _penguins()
        self.drawn: set[str] = set()
        self.refused: dict[str, str] = {}

    def steps(self) -> Iterator[str]:
        self.read_and_write()
        yield f"Read text in {len(ENCODINGS)} encodings, and gzipped"
        self.edit()
        yield f"Made {len(EDITS)} kinds of edit, and used {len(FUNCTIONS)} functions"
        self.draw(engine.TABLE_VIEWS, self.table, "a table")
        self.draw(engine.TABLE_VIEWS, engine.read_source(engine.Source(text=RATINGS)), "a table")
        yield "Drew the pictures of a table"
        for algorithm in engine.ALGORITHMS.values():
            for task in algorithm.tasks:
                self.use(algorithm, task)
            yield f"Trained, drew, saved and exported: {algorithm.label}"
        self.read_words()
        yield "Learned from free text"
        self.search()
        yield "Compared, tuned and found the best"
        self.expect_all_drawn()
        yield f"Drew {len(self.drawn)} pictures in all"

    def read_and_write(self) -> None:
        file = self.folder / "penguins.csv"
        engine.save_table(self.table, file)
        text = file.read_text(encoding="utf-8-sig")
        for encoding in ENCODINGS:
            file.write_bytes(gzip.compress(text.encode(encoding)))
            table = engine.read_table(file, encoding=encoding)
            expect(table.frame.shape == self.table.frame.shape, f"text in {encoding} was misread.")

    def edit(self) -> None:
        selection = np.arange(len(self.table)) % 2 == 0
        for edit in EDITS.values():
            step = edit.step.from_form(Form(self.table, "sex", [self.table], selection))
            with suppress(engine.InputError):  # some have no effect until a field is filled in
                perform(step, self.table)
        engine.fill_gaps(self.table)
        file = self.folder / "patients.csv"
        file.write_text(PATIENTS, encoding="utf-8")
        patients = engine.read_table(file)
        for function in FUNCTIONS.values():
            perform(AddFormula("result", function.example), patients)

    def draw(self, views: Mapping[str, View[Any]], subject: object, of: str) -> None:
        """A view is drawn for the first subject that it suits, with each of its choices."""
        for view in views.values():
            name = f"{view.key} of {of}"
            if name in self.drawn:
                continue
            drawing = view.attempt(subject, {}, engine.Work())
            if isinstance(drawing.picture, str):
                self.refused[name] = drawing.picture
                continue
            self.drawn.add(name)
            save_numbers(drawing.picture, self.folder / "numbers.csv")
            if isinstance(drawing.picture, Chart):
                expect(b"<svg" in render_chart(drawing.picture, ExportChoice("svg")), f"{name} could not be exported.")
            for wishes in other_choices(drawing.options, self.table.names):
                view.attempt(subject, wishes, engine.Work())

    def expect_all_drawn(self) -> None:
        never = [f"{name} ({why})" for name, why in self.refused.items() if name not in self.drawn]
        expect(not never, f"these pictures were never drawn: {'; '.join(never)}.")

    def use(self, algorithm: Algorithm, task: Task) -> None:
        table, arguments = self.table, ARGUMENTS[task]
        if algorithm.reads_images:
            table, arguments = engine.read_table(SAMPLES / "digits.csv").take(np.arange(DIGITS)), {"target": "digit"}
        arguments = arguments | {"algorithm": algorithm.key, "task": task}
        run = engine.train(table, validation=engine.KFold(2), **arguments)
        for settings in other_choices(each for each in algorithm.settings_for(task) if each in algorithm.own_settings):
            with suppress(engine.InputError):  # not every choice suits this table
                engine.train(table, settings=settings, validation=None, **arguments)
        self.draw(engine.run_views(run), run, task)

        engine.save_model(run.model, self.folder / "model.fsmodel")
        model = engine.load_model(self.folder / "model.fsmodel")
        engine.predict_table(model, table).save(self.folder / "predictions.csv")
        case = judge_case(model, typical_values(model), COVERAGE.default, engine.Work())
        self.draw(case_views(model), case, f"a case in {task}")
        for extension, prospect in prospects(model, engine.Work()).items():
            if extension in ("onnx", "xlsx") and not prospect.refusal:
                export_model(model, self.folder / f"model.{extension}", 1 if prospect.rows else None)

    def read_words(self) -> None:
        table = engine.read_source(engine.Source(text=COMMENTS))
        self.draw({"words": engine.TABLE_VIEWS["words"]}, table, "a table")
        run = engine.train(table, "liked", algorithm="logistic", validation=engine.KFold(2))
        self.draw({"words": engine.run_views(run)["words"]}, run, Task.CLASSIFICATION)
        case = judge_case(run.model, {"comment": "The food was good"}, COVERAGE.default, engine.Work())
        self.draw(case_views(run.model), case, f"a case in {Task.CLASSIFICATION}")

    def search(self) -> None:
        arguments = ARGUMENTS[Task.CLASSIFICATION]
        compared = engine.compare(self.table, algorithms=["logistic", "cart"], **arguments)
        tuned = engine.tune(self.table, algorithm="knn", **arguments)
        best = engine.find_best(self.table, seconds=SEARCH_SECONDS, **arguments)
        rivals = {run.model.algorithm: run for run in compared}
        for run in (*compared, tuned, best):
            self.draw(engine.run_views(run, rivals), run, Task.CLASSIFICATION)
