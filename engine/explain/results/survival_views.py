"""Survival curves: for groups of like risk, and for one row."""

from typing import NamedTuple

import numpy as np

from engine import wording
from engine.charts import Axis, Chart, Colour, Layer, Line
from engine.evaluate.question import Question
from engine.evaluate.run import Run
from engine.evaluate.survival_scores import Curve, kaplan_meier
from engine.evaluate.trials import trials
from engine.explore.columns import groups_of
from engine.models.survival import SurvivalTrees
from engine.sampling import sample_rows
from engine.settings import Setting, Values
from engine.views import View, pick
from engine.work import Work

MOMENTS = 120
MOST_STEPS_DRAWN = 1_000
MOST_ROWS = 10_000
MOST_GROUPS_WITH_BANDS = 4
GROUP_NAMES = {
    2: ("Lower risk", "Higher risk"),
    3: ("Low risk", "Middle risk", "High risk"),
    4: ("Lowest risk", "Lower risk", "Higher risk", "Highest risk"),
}
# From cool to hot.
RISK_COLOURS = {2: (0, 5), 3: (0, 1, 5), 4: (0, 4, 1, 5)}


class _Unseen(NamedTuple):
    outcomes: np.ndarray
    risks: np.ndarray
    curves: np.ndarray


def _moments(question: Question) -> np.ndarray:
    return np.linspace(0, question.answer_column.data.max(), MOMENTS)


def _unseen(run: Run, work: Work) -> _Unseen:
    if "survival" not in run.memo:
        parts = []
        for fitted, rows, part in trials(run, work):
            rows = rows.take(sample_rows(len(rows), MOST_ROWS, 0))
            shape, matrix = fitted.fit.shape, fitted.preparation.apply(rows.raw)
            assert isinstance(shape, SurvivalTrees)
            curves = shape.survival(matrix, _moments(run.question), part)
            parts.append((rows.answers, shape.predict(matrix, part.quiet())[:, 0], curves))
        run.memo["survival"] = _Unseen(*map(np.concatenate, zip(*parts, strict=True)))
    return run.memo["survival"]


def _observed(curve: Curve, name: str, colour: Colour, band: bool = True) -> Line:
    kept = np.unique(np.linspace(0, len(curve.times) - 1, MOST_STEPS_DRAWN).astype(int))
    low, high = (100 * side[kept] if band else None for side in (curve.low, curve.high))
    return Line(curve.times[kept], 100 * curve.survival[kept], name, colour, steps=True, low=low, high=high)


def _chart(title: str, question: Question, layers: list[Layer], caption: str) -> Chart:
    up = Axis(f"Still free of {question.event} = {question.positive} (%)", span=(-2, 102))
    return Chart(title, Axis(question.target), up, tuple(layers), caption)


def _half_way(curve: Curve) -> str:
    below = np.flatnonzero(curve.survival <= 0.5)
    return wording.number(curve.times[below[0]]) if len(below) else "not reached"


def _risk_groups(run: Run, chosen: Values, work: Work) -> Chart:
    unseen, names = _unseen(run, work), GROUP_NAMES[chosen["groups"]]
    groups = np.searchsorted(np.quantile(unseen.risks, np.arange(1, len(names)) / len(names)), unseen.risks)
    layers: list[Layer] = []
    medians, moments = [], _moments(run.question)
    for group in map(int, np.unique(groups)):
        curve, foreseen = kaplan_meier(unseen.outcomes[groups == group]), unseen.curves[groups == group].mean(axis=0)
        colour = RISK_COLOURS[len(names)][group]
        layers.append(_observed(curve, f"{names[group]}, observed", colour))
        layers.append(Line(moments, 100 * foreseen, f"{names[group]}, predicted", colour, dashed=True))
        medians.append(f"{_half_way(curve)} ({names[group].lower()})")
    caption = (
        f"{wording.count(len(groups), 'unseen row')}, grouped by predicted risk. Solid steps are what happened "
        "(Kaplan-Meier, with 95% bands); dashes are what the model foresaw. The further apart the groups, the better. "
        f"Median time to the event: {wording.listed(medians)}."
    )
    return _chart("Survival by predicted risk", run.question, layers, caption)


def _row_option(run: Run) -> tuple[Setting, ...]:
    first, rows = int(run.question.rows[0]) + 1, len(run.question.table)
    help = "The row's number, as on the Data page."
    return (Setting("row", "Row", help, kind="whole", default=first, low=1, high=rows),)


def _one_row(run: Run, chosen: Values, work: Work) -> Chart:
    question, row, moments = run.question, chosen["row"], _moments(run.question)
    own = question.table.take(np.array([row - 1]))
    curve, marks = (run.model.survival(own, times, work=work)[0] for times in (list(moments), run.model.landmarks))
    chances = wording.listed(
        f"{wording.percent(chance)} at {wording.number(time)}"
        for chance, time in zip(marks, run.model.landmarks, strict=True)
    )
    layers: list[Layer] = [
        _observed(kaplan_meier(question.answers()), "All rows (Kaplan-Meier)", "neutral"),
        Line(moments, 100 * curve, f"Predicted for row {row:,}"),
    ]
    caption = (
        f"The chance that a row like this is still free of the event is {chances}. The model trained on this table, "
        "so the row's own outcome sways its curve a little."
    )
    return _chart(f"Survival of row {row:,}", question, layers, caption)


def _by_option(run: Run) -> tuple[Setting, ...]:
    names, strengths = [each.name for each in run.question.columns], run.question.associations
    return (pick("by", "By", "Numbers are cut into quarters.", names, max(names, key=strengths.__getitem__)),)


def _by_input(run: Run, chosen: Values, work: Work) -> Chart:
    question = run.question
    codes, names = groups_of(next(column for column in question.columns if column.name == chosen["by"]))
    outcomes = question.answers()
    layers: list[Layer] = []
    medians = []
    for code in map(int, np.unique(codes)):
        curve, name = kaplan_meier(outcomes[codes == code]), names[code] if code >= 0 else "(gap)"
        colour: Colour = code if code >= 0 else "neutral"
        label = f"{name} ({np.count_nonzero(codes == code):,})"
        layers.append(_observed(curve, label, colour, len(names) <= MOST_GROUPS_WITH_BANDS))
        medians.append(f"{_half_way(curve)} ({name})")
    caption = f"What happened, with no model (Kaplan-Meier). Median time to the event: {wording.listed(medians)}."
    return _chart(f"Survival by {chosen['by']}", question, layers, caption)


_GROUPS = Setting(
    "groups",
    "Risk groups",
    "The rows are cut into this many groups of equal size.",
    kind="choice",
    default=3,
    choices=tuple((count, str(count)) for count in GROUP_NAMES),
)
RISK_GROUPS = View(
    "risk_groups", "Risk groups", "Predicted survival beside what happened.", _risk_groups, lambda _: (_GROUPS,)
)
ROW_SURVIVAL = View("row_survival", "A row's curve", "The survival curve predicted for one row.", _one_row, _row_option)
SURVIVAL_BY = View("survival_by", "By an input", "What happened, for each value of an input.", _by_input, _by_option)
