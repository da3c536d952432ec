"""A forest's own three measures of importance: by impurity, by shuffling out of bag, and for each row."""

from dataclasses import dataclass, replace

import numpy as np

from engine.core import wording
from engine.core.charts import Axis, Chart, Points
from engine.core.errors import InputError
from engine.core.sampling import sample_rows
from engine.core.settings import Setting, Values, choices
from engine.core.views import View
from engine.core.work import Work
from engine.explain.forests.bags import loss_rises, trees_of
from engine.explain.forests.row_map import coloured_by_target
from engine.explain.inspection.importance import impurity_importance, ranked_bars
from engine.explore.columns import JITTER
from engine.training.run import Run

ROWS_FOR_BARS = 10_000
ROWS_AS_POINTS = 1_000
MOST_STRIPS = 10


@dataclass(frozen=True, eq=False)
class ForestImportance:
    """Each measure has an entry for each of `names`; `local` has one such line for each of the table's `rows`.

    `impurity` adds up to 1. `local` is the accuracy or R² that a tree loses on the row when the input is shuffled;
    `permutation` is its mean over the rows, and `errors` the standard error of that.
    """

    names: tuple[str, ...]
    impurity: np.ndarray
    permutation: np.ndarray
    errors: np.ndarray
    local: np.ndarray
    rows: np.ndarray


def forest_importance(run: Run, most_rows: int | None = None, work: Work | None = None) -> ForestImportance:
    """For a random forest or bagged trees, from every row or a sample. Rows that every tree drew are left out."""
    trees_of(run)
    if most_rows is not None and most_rows < 1:
        raise InputError("Importance needs rows to judge by; ask for at least one.")
    wanted = sample_rows(run.model.training_rows, most_rows or run.model.training_rows, run.model.seed)
    local = _local(run, wanted, work or Work())
    judged = ~np.isnan(local[:, 0])
    local, rows = local if judged.all() else local[judged], run.dataset.rows[wanted[judged]]
    errors = local.std(axis=0) / np.sqrt(len(local))
    return ForestImportance(_names(run), impurity_importance(run), local.mean(axis=0), errors, local, rows)


def _names(run: Run) -> tuple[str, ...]:
    return tuple(each.name for each in run.model.inputs)


def _local(run: Run, wanted: np.ndarray, work: Work) -> np.ndarray:
    owners = run.model.preprocessor.expanded_sources()
    local = loss_rises(trees_of(run), run.pipeline.training_problem(work, run.model.scale), owners, wanted, work)
    if np.isnan(local[:, 0]).all():
        rows = "that row" if len(wanted) == 1 else "every row"
        raise InputError(f"Every tree drew {rows}, so none can judge it fairly; train with more trees.")
    return local


def _options(run: Run) -> tuple[Setting, ...]:
    trees_of(run)
    return (
        Setting(
            "measure",
            "Measure",
            "Shuffling is the fairer measure; impurity is the one that textbooks show first.",
            kind="choice",
            default="permutation",
            choices=choices(
                permutation="Shuffled, out of bag", impurity="Impurity removed", local="For each row (local)"
            ),
        ),
        Setting(
            "row",
            "Row",
            "The number of one row, as on the Data page, to see that row alone.",
            kind="whole",
            low=1,
            high=len(run.dataset.table),
            auto="all",
            when=("measure", ("local",)),
        ),
    )


def _picture(run: Run, chosen: Values, work: Work) -> Chart:
    if chosen["measure"] == "impurity":
        return _impurity(run)
    score = "accuracy" if run.model.classes else f"R² for {run.model.fitted_target}" if run.model.scale else "R²"
    if chosen["measure"] == "permutation":
        return _permutation(run, score, work)
    return _every_row(run, score, work) if chosen["row"] is None else _one_row(run, chosen["row"], score, work)


def _leader(run: Run, values: np.ndarray) -> str:
    best = wording.quoted(_names(run)[values.argmax()])
    return f"The trees rely most on {best}." if values.max() > 0 else "No input helps the trees."


def _sampled(run: Run, most: int) -> str:
    return f" A sample of {most:,} rows was used." if run.model.training_rows > most else ""


def _impurity(run: Run) -> Chart:
    shares = impurity_importance(run)
    caption = (
        f"{_leader(run, shares)} Each bar is that input's share of the sorting out that the trees' questions did on "
        "their own training rows."
    )
    title, label = f"Impurity importance for {run.model.target}", "Share of the impurity removed (%)"
    chart = ranked_bars(title, label, _names(run), shares * 100, caption)
    return replace(chart, footnote="This measure favours inputs with many different values, even useless ones.")


def _permutation(run: Run, score: str, work: Work) -> Chart:
    found = forest_importance(run, ROWS_FOR_BARS, work)
    caption = (
        f"{_leader(run, found.permutation)} Each bar is the {score} that a single tree loses, on rows that it never "
        f"drew, when that input is shuffled, with its standard error.{_sampled(run, ROWS_FOR_BARS)}"
    )
    title = f"Out-of-bag importance for {run.model.target}"
    return ranked_bars(title, f"Drop in a tree's {score}", found.names, found.permutation, caption, found.errors)


def _every_row(run: Run, score: str, work: Work) -> Chart:
    found = forest_importance(run, ROWS_AS_POINTS, work)
    order = np.argsort(-found.permutation, kind="stable")[:MOST_STRIPS]
    heights = np.arange(len(order)) + np.random.default_rng(0).uniform(-JITTER, JITTER, (len(found.rows), 1))
    some = f" The top {len(order)} of {len(found.names):,} inputs are shown." if len(order) < len(found.names) else ""
    chart = Chart(
        f"Local importance for {run.model.target}",
        Axis(f"Drop in a tree's {score} on the row"),
        Axis("Input", "category", tuple(found.names[place] for place in order), reverse=True),
        (),
        "Each point is a row. The further right it lies, the more the trees need that input to get that row right; "
        f"left of zero, the input misleads them.{some}{_sampled(run, ROWS_AS_POINTS)}",
    )
    points = Points(found.local[:, order].ravel(), heights.ravel(), rows=np.repeat(found.rows, len(order)))
    return coloured_by_target(chart, points, run)


def _one_row(run: Run, number: int, score: str, work: Work) -> Chart:
    wanted, target = np.flatnonzero(run.dataset.rows == number - 1), wording.quoted(run.model.target)
    if len(wanted) == 0:
        reason = (
            f"has no value for {target}"
            if run.dataset.table[run.model.target].gaps[number - 1]
            else "is outside the sample"
        )
        raise InputError(f"Row {number:,} {reason}, so it was not used; choose another row.")
    (local,) = _local(run, wanted, work)
    caption = (
        f"In row {number:,}, {target} is {wording.quoted(run.dataset.answer_column.text_at(wanted[0]))}. "
        f"{_leader(run, local)} A bar to the right means that the input helps them to get this row right; one to the "
        "left, that it misleads them."
    )
    names = [f"{each.name} = {each.text_at(wanted[0]) or '(gap)'}" for each in run.dataset.columns]
    title = f"Local importance for {run.model.target} in row {number:,}"
    return ranked_bars(title, f"Drop in a tree's {score} on the row", names, local, caption)


FOREST_IMPORTANCE = View(
    "forest_importance", "Tree importance", "Which inputs the trees use, overall and for each row.", _picture, _options
)
