"""What goes into a report, and in what order."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from engine.algorithms.baseline import BASELINE
from engine.algorithms.blend import BLEND, members_of
from engine.algorithms.reshaping import SHAPES
from engine.core import wording
from engine.core.charts import Chart, Sheet
from engine.core.notes import Note
from engine.core.tasks import Task
from engine.core.views import View
from engine.core.work import Work
from engine.diagnostics.leaks import leak_warning
from engine.explain.results.score_sheet import ALL_SCORES, METHOD
from engine.explain.views import run_views
from engine.export.report.blocks import (
    FINDING,
    METHODS,
    MOST_ROWS,
    WARNING,
    Block,
    Items,
    Plot,
    Report,
    Text,
    grid_of,
    written_today,
)
from engine.export.report.methods import methods_paragraph, testing
from engine.storage.project import Pin
from engine.tables.summary import Summary, summarise_table
from engine.tables.table import Step, Table
from engine.training.leaderboard import figures, ranked_groups
from engine.training.run import Run

LABELS_SHOWN = 4
# Keys of the views that say how good a run is, and what it relies on.
HOW_GOOD = ("confusion", "predicted", "risk_groups", "clusters", "comparison")
WHY = ("importance", "dependence", "profiles")

# Runs that can be compared, by name and best first.
Group = dict[str, Run]


@dataclass(frozen=True, eq=False)
class Material:
    """The report is about `run` and the `table` that it was trained on or, with no run, about the table alone.

    `runs` are all that there are, by name. `effects` pairs steps with what each of them changed.
    Besides the pins, it shows these `views` of the run, and a leaderboard for each of `boards`.
    `own_title`, unless empty, replaces the usual one.
    """

    table: Table
    run: Run | None = None
    runs: Mapping[str, Run] = field(default_factory=dict)
    pins: Sequence[Pin] = ()
    effects: Sequence[tuple[Step, Note]] = ()
    views: Sequence[View[Run]] = ()
    boards: Sequence[Group] = ()
    own_title: str = ""

    @property
    def title(self) -> str:
        if self.own_title:
            return self.own_title
        if self.run is None:
            return f"A look at {self.table.name}"
        subject = "Groups" if not self.run.task.supervised else f"Predicting {self.run.dataset.title}"
        return f"{subject} in {self.table.name}"

    @property
    def groups(self) -> list[Group]:
        """The group of `run` leads."""
        names = {run: name for name, run in self.runs.items()}
        groups = sorted(ranked_groups(list(names)), key=lambda group: self.run not in group)
        return [{names[run]: run for run in group} for group in groups]

    @property
    def rivals(self) -> Group:
        return next((group for group in self.groups if self.run in group.values()), {})

    @property
    def usual_views(self) -> list[View[Run]]:
        if (run := self.run) is None:
            return []
        views, method = run_views(run, self.rivals), run.pipeline.algorithm
        # The baseline relies on nothing, and one pixel explains nothing.
        keys = HOW_GOOD if method is BASELINE or method.reads_images else HOW_GOOD + WHY
        return [views[key] for key in keys if key in views]

    @property
    def methods(self) -> str:
        return methods_paragraph(self.run, len(self.rivals)) if self.run else ""


def compose(material: Material, work: Work | None = None) -> Report:
    work, run = work or Work(), material.run
    blocks: list[Block] = [Text(material.title, "title"), written_today(), *_findings(material.pins)]
    if run is not None:
        name = next((name for name, each in material.runs.items() if each is run), run.title)
        blocks += [Text("Result", "heading"), Text(f"Model {name}"), Text(run.summary, "strong")]
    blocks += _warnings(material)
    blocks += _data(material, work.quiet())
    if run is not None:
        blocks += [*_method(run), *_testing(run), *_leaderboard(material)]
    blocks += _pictures([*material.pins, *_drawn(material, work)])
    methods = [line for pin in material.pins for line in _lines(pin, METHODS)] + [material.methods] * bool(run)
    if methods:
        blocks += [Text("Methods paragraph" + "s" * (len(methods) > 1), "heading"), *map(Text, methods)]
    return Report(material.title, tuple(blocks))


def _lines(pin: Pin, start: str) -> list[str]:
    return [line.removeprefix(start) for line in pin.caption.splitlines() if line.startswith(start)]


def _numbered(pins: Sequence[Pin]) -> list[tuple[str, Pin]]:
    tables, plots = count(1), count(1)
    return [
        (f"Figure {next(plots)}" if isinstance(pin.picture, Chart) else f"Table {next(tables)}", pin) for pin in pins
    ]


def _findings(pins: Sequence[Pin]) -> Iterator[Block]:
    if found := tuple(f"{line} See {number}." for number, pin in _numbered(pins) for line in _lines(pin, FINDING)):
        yield from (Text("Findings", "heading"), Items(found))


def _warnings(material: Material) -> Iterator[Block]:
    notes = (*(material.run.notes if material.run else ()), *material.table.notes)
    of_results = (line for pin in material.pins for line in _lines(pin, WARNING))
    warnings = dict.fromkeys([*(note.text for note in notes if note.warning), *of_results])
    yield Text("Warnings", "heading")
    yield from [Text(text, "warning") for text in warnings] or [Text("Fitscope's checks raised no warnings.")]


def _remarks(heading: str, notes: Sequence[Note]) -> Iterator[Block]:
    if lines := tuple(note.text for note in notes if not note.warning):
        yield from (Text(heading, "subheading"), Items(lines))


def _data(material: Material, work: Work) -> Iterator[Block]:
    table, run = material.table, material.run
    size = f"{wording.count(len(table), 'row')} and {wording.count(len(table.columns), 'column')}"
    yield Text("Data", "heading")
    yield Text(f"{table.name} has {size}{', after the steps below' if table.steps else ''}.")
    roles = {}
    if run is not None:
        roles = {each.name: "input" for each in run.model.inputs}
        roles |= {run.dataset.target: "time" if run.task == Task.SURVIVAL else "target", run.dataset.event: "event"}
    summaries = summarise_table(table, work)
    if len(summaries) > MOST_ROWS:  # the outcome must not be among those that are cut
        summaries.sort(key=lambda each: roles.get(each.name, "input") == "input")
    rows = tuple(
        (each.name, each.kind, *([roles.get(each.name, "not used")] if roles else []), each.gaps, _values(each))
        for each in summaries
    )
    yield grid_of(Sheet("", ("Column", "Kind", *(["Role"] if roles else []), "Gaps", "Values"), rows))
    yield Text("Cleaning steps", "subheading")
    effects = {id(step): f". {note}" for step, note in material.effects}
    steps = tuple(step.title + effects.get(id(step), ".") for step in table.steps)
    yield Items(steps, numbered=True) if steps else Text("None: the table was used as it was read.")
    yield from _remarks("Notes on the table", table.notes)


def _values(summary: Summary) -> str:
    if not summary.distinct:
        return "none"
    if summary.statistics:
        facts = dict(summary.facts())
        return f"{facts['Minimum']} to {facts['Maximum']}; median {facts['Median']}"
    if summary.kind != "category":  # free text is often names, which should not leave in a report unasked
        return wording.count(summary.distinct, "different value")
    shown = [f"{wording.quoted(label)} ({rows:,})" for label, rows in summary.commonest[:LABELS_SHOWN]]
    more = summary.distinct - len(shown)
    return wording.listed([*shown, *([f"{more:,} more"] if more > 0 else [])])


def _method(run: Run) -> Iterator[Block]:
    algorithm, sheet = run.pipeline.algorithm, METHOD.draw(run)
    assert isinstance(sheet, Sheet)
    yield from (Text("Method and settings", "heading"), Text(f"{algorithm.label}. {algorithm.summary}"), grid_of(sheet))
    if algorithm is BLEND:
        members = members_of(run.pipeline.settings, len(run.dataset.classes))
        rows = tuple((each.describe(run.task, own) + SHAPES[shape], weight) for each, own, weight, shape in members)
        yield grid_of(Sheet("", ("Member of the blend", "Weight"), rows))
    yield from _remarks("Notes on this run", run.notes)


def _testing(run: Run) -> Iterator[Block]:
    yield from (Text("How it was tested", "heading"), Text(" ".join(testing(run))))
    if run.scores and isinstance(sheet := ALL_SCORES.draw(run), Sheet):
        yield grid_of(sheet, sheet.caption)


def _leaderboard(material: Material) -> Iterator[Block]:
    if material.boards:
        yield Text("Leaderboard", "heading")
    for group in material.boards:
        sheet, runs = board_of(group, material.table), list(group.values())
        marked = runs.index(material.run) if material.run in runs else None
        yield Text(sheet.title, "subheading")
        yield replace(grid_of(sheet, sheet.caption, marked), figures=(False, *[True] * (len(sheet.headings) - 1)))
        for name, run in group.items():
            if run is not material.run and (leak := leak_warning(run.notes)):
                yield Text(f"In model {name}, {leak}", "warning")


def _version(table: Table, reported: Table) -> str:
    """How a run's table differs from the one that the report is about."""
    done = len(table.steps)
    if table is reported or not (done or reported.steps):
        return ""
    earlier = table.name == reported.name and done < len(reported.steps)
    return f", before step {done + 1}" if earlier else f", after {wording.count(done, 'step')}"


def board_of(group: Group, reported: Table) -> Sheet:
    first = next(iter(group.values()))
    table, shown = first.dataset.table, figures(list(group.values()))
    version = _version(table, reported)
    rows = [
        (name, *scores, wording.duration(run.seconds))
        for (name, run), scores in zip(group.items(), shown.runs, strict=True)
    ]
    if shown.baseline:
        rows.append(("Baseline", *shown.baseline, ""))
    spread = " After ± comes the standard deviation between folds." if first.spreads else ""
    headings = ("Model", *(each.label for each in shown.columns), "Time")
    return Sheet(
        f"{first.dataset.title} in {table.name}{version}", headings, tuple(rows), f"{first.tested_by}.{spread}"
    )


def _drawn(material: Material, work: Work) -> Iterator[Pin]:
    """A view that refuses, as most do for an untested run, is left out."""
    run, views = material.run, len(material.views)
    for place, view in enumerate(material.views):
        assert run is not None
        part = work.part(place / views, (place + 1) / views, view.label)
        if not isinstance(picture := view.attempt(run, {}, part).picture, str):
            yield Pin(picture, picture.caption)


def _pictures(pins: Sequence[Pin]) -> Iterator[Block]:
    if pins:
        yield Text("Pictures", "heading")
    for number, pin in _numbered(pins):
        own = "\n".join(line for line in pin.caption.splitlines() if not line.startswith((FINDING, METHODS)))
        caption = " ".join(filter(None, (own, pin.origin and f"({pin.origin})")))
        if isinstance(pin.picture, Chart):
            yield Plot(pin.picture, f"{number}. {caption}".strip(), pin.zoom)
        else:
            yield from (Text(f"{number}. {pin.picture.title}", "table_title"), grid_of(pin.picture, caption))
