"""Survival curves: for groups of like risk, and for one row. And whether the chances that they give come true."""

from dataclasses import replace

import numpy as np

from engine.analyses.survival.event_words import EventWords
from engine.core import wording
from engine.core.cache import cached
from engine.core.charts import Axis, Chart, Colour, Layer, Line, Members, Points
from engine.core.errors import InputError
from engine.core.sampling import sample_rows
from engine.core.settings import Setting, Values
from engine.core.views import View, pick
from engine.core.work import Work
from engine.explain.results.class_results import tested
from engine.explain.results.score_sheet import untested_rows
from engine.explore.columns import groups_of
from engine.predictors.model import TIMES
from engine.predictors.survival import SurvivalTrees
from engine.tables.table import SelectRows
from engine.training.refits import model_without, trials
from engine.training.run import Run
from engine.validation.dataset import Dataset
from engine.validation.out_of_fold import OutOfFold
from engine.validation.splitters import LeaveOneOut
from engine.validation.survival_metrics import Curve, distinct_risks, kaplan_meier, risk_groups

MOMENTS = 120
MOST_STEPS_DRAWN = 1_000
MOST_ROWS = 10_000
MOST_GROUPS_WITH_BANDS = 4
EVENTS_PER_POINT, MOST_POINTS = 20, 10
GROUP_NAMES = {
    1: ("All rows",),
    2: ("Lower risk", "Higher risk"),
    3: ("Low risk", "Middle risk", "High risk"),
    4: ("Lowest risk", "Lower risk", "Higher risk", "Highest risk"),
}
# From cool to hot.
RISK_COLOURS = {1: (0,), 2: (0, 5), 3: (0, 1, 5), 4: (0, 4, 1, 5)}


def _moments(dataset: Dataset) -> np.ndarray:
    return np.linspace(0, dataset.answer_column.data.max(), MOMENTS)


@cached()
def _refitted(run: Run, moments: tuple[float, ...], work: Work) -> tuple[OutOfFold, np.ndarray]:
    """Unseen rows and their curves at the `moments`. A run keeps no curves, so some of its folds are trained again."""
    parts = []
    for fold, (fitted, rows, part) in enumerate(trials(run, work)):
        rows = rows.take(sample_rows(len(rows), MOST_ROWS, 0))
        predictor, matrix = fitted.fit.predictor, fitted.preprocessor.apply(rows.raw)
        assert isinstance(predictor, SurvivalTrees)
        curves, risks = (
            predictor.survival(matrix, np.array(moments), part),
            predictor.predict(matrix, part.quiet()),
        )
        parts.append((rows.rows, rows.answers, risks, np.full(len(rows), fold), curves))
    places, outcomes, risks, folds, curves = map(np.concatenate, zip(*parts, strict=True))
    return OutOfFold(places, outcomes, risks, folds, ()), curves


def _observed(curve: Curve, name: str, colour: Colour, band: bool = True) -> Line:
    kept = np.unique(np.linspace(0, len(curve.times) - 1, MOST_STEPS_DRAWN).astype(int))
    low, high = (100 * side[kept] if band else None for side in (curve.low, curve.high))
    return Line(curve.times[kept], 100 * curve.survival[kept], name, colour, steps=True, low=low, high=high)


def _chart(title: str, run: Run, layers: list[Layer], caption: str) -> Chart:
    return Chart(title, *EventWords.of(run.model).axes, tuple(layers), caption)


def _in_words(run: Run, curves: dict[str, Curve]) -> str:
    """Each group's share at a late moment, and its median time if it has one."""
    words, moment = EventWords.of(run.model), run.model.landmarks[-1]
    shares, medians = [], []
    for name, curve in curves.items():
        share = curve.survival[np.searchsorted(curve.times, moment, "right") - 1]
        if share == 0 or curve.times[-1] >= moment:  # a curve says nothing beyond its last row
            shares.append(f"{wording.percent(share)} of {name}")
        if len(below := np.flatnonzero(curve.survival <= 0.5)):
            medians.append(f"{words.moment(curve.times[below[0]])} for {name}")
    late = f" Still {words.spared} at {words.moment(moment)}: {wording.listed(shares)}." if shares else ""
    return late + (f" Half were left at {wording.listed(medians)} (the median)." if medians else "")


def _risk_groups(run: Run, chosen: Values, work: Work) -> Chart:
    unseen, (refitted, foreseen) = tested(run), _refitted(run, tuple(_moments(run.dataset)), work)
    if isinstance(run.validation, LeaveOneOut):  # each row had a model of its own, so their risks differ by that alone
        unseen = refitted
    count = min(chosen["groups"], distinct_risks(refitted.predicted, refitted.folds))
    groups, of_foreseen = (risk_groups(each.predicted, count, each.folds) for each in (unseen, refitted))
    layers: list[Layer] = []
    curves, moments, names = {}, _moments(run.dataset), GROUP_NAMES[count]
    for group in map(int, np.unique(groups)):
        curve, colour = kaplan_meier(unseen.actual[groups == group]), RISK_COLOURS[count][group]
        layers.append(_observed(curve, f"{names[group]}, observed", colour))
        if len(own := foreseen[of_foreseen == group]):
            layers.append(Line(moments, 100 * own.mean(axis=0), f"{names[group]}, predicted", colour, dashed=True))
        curves[names[group].lower()] = curve
    caption = f"{wording.count(len(unseen), 'unseen row')}, grouped by predicted risk.{untested_rows(run)}"
    if count < chosen["groups"]:
        caption += f" The model tells only {count} risks apart." if count > 1 else " The model gives all the same risk."
    some = " for a sample of them" if len(refitted) < len(unseen) else ""
    caption += (
        f" Solid steps are what happened (Kaplan-Meier, with 95% bands); dashes are what the model foresaw{some}."
        + " The further apart the groups, the better." * (count > 1)
    )
    chart = _chart("Survival by predicted risk", run, layers, caption + _in_words(run, curves))
    riskiest = np.sort(unseen.rows[groups == count - 1])
    fix = SelectRows(f"Select the rows at {names[-1].lower()}", run.tested_table, riskiest)
    return replace(chart, fixes=(fix,) if count > 1 and len(riskiest) else ())


def _happened(outcomes: np.ndarray, time: float) -> np.ndarray:
    """The percentage with the event by then, and its interval. It is NaN if no row was followed for that long."""
    curve = kaplan_meier(outcomes)
    step = np.searchsorted(curve.times, time, "right") - 1
    share = curve.survival[step]
    if curve.times[-1] < time and share > 0:
        return np.full(3, np.nan)
    ends = (curve.high[step], curve.low[step]) if 0 < share < 1 else (np.nan, np.nan)
    return 100 * (1 - np.array([share, *ends]))


def _calibration_options(run: Run) -> tuple[Setting, ...]:
    help, marks = "The time by which the chances are judged, in the unit of the table.", run.model.landmarks
    return (Setting("time", "By time", help, "number", marks[len(marks) // 2], high=TIMES.high),)


def _calibration(run: Run, chosen: Values, work: Work) -> Chart:
    words, time, held_out = EventWords.of(run.model), chosen["time"], tested(run)
    moment, (unseen, curves) = words.moment(time), _refitted(run, (time,), work)
    chances, (followed, ended) = 100 * (1 - curves[:, 0]), unseen.actual.T
    if time > followed.max():
        last = words.moment(followed.max())
        raise InputError(f"No unseen row was followed beyond {last}; choose an earlier time.")
    if not (events := int(ended[followed <= time].sum())):
        raise InputError(f"No unseen row had the event by {moment}; choose a later time.")
    count = min(max(events // EVENTS_PER_POINT, 2), MOST_POINTS, distinct_risks(chances, unseen.folds))
    # Within each fold: a fit that misses some events says less for the very rows that have them.
    groups = np.unique(risk_groups(chances, count, unseen.folds), return_inverse=True)[1]
    said = np.bincount(groups, chances) / np.bincount(groups)
    seen, low, high = np.array([_happened(unseen.actual[groups == each], time) for each in range(len(said))]).T
    top = min(1.1 * float(np.nanmax([said, seen, high])), 100)
    diagonal, span = np.array([0, top]), (-0.02 * top, 1.02 * top)
    layers = (
        Line(diagonal, diagonal, "Perfect", "neutral", dashed=True, guide=True),
        Points(said, seen, "Unseen rows", low=low, high=high, members=Members(unseen.rows, groups)),
    )
    some = f"A sample of {len(unseen):,} unseen rows" if len(unseen) < len(held_out) else f"{len(unseen):,} unseen rows"
    caption = (
        f"{some}, grouped by their predicted chance of {words.event} by {moment}. Overall, the model said "
        f"{wording.percent(chances.mean() / 100)} and {wording.percent(_happened(unseen.actual, time)[0] / 100)} had "
        "it. Above the diagonal, the model says too little; below it, too much."
    )
    footnote = "What happened is by Kaplan-Meier, which allows for censoring. Whiskers are 95% intervals."
    if lost := int(np.isnan(seen).sum()):
        footnote += f" Left out: {wording.count(lost, 'group')} in which no row was followed for that long."
    return Chart(
        f"Calibration at {moment}",
        Axis("Predicted chance of the event (%)", span=span),
        Axis("Had the event (%)", span=span),
        layers,
        caption,
        equal_axes=True,
        footnote=footnote,
        rows_of=run.tested_table,
    )


def _row_option(run: Run) -> tuple[Setting, ...]:
    first, rows = int(run.dataset.rows[0]) + 1, len(run.dataset.table)
    help = "The row's number, as on the Data page."
    return (Setting("row", "Row", help, kind="whole", default=first, low=1, high=rows),)


def _one_row(run: Run, chosen: Values, work: Work) -> Chart:
    dataset, row, moments = run.dataset, chosen["row"], _moments(run.dataset)
    model, own = model_without(run, dataset.table, row - 1, work), dataset.table.take(np.array([row - 1]))
    curve, marks = (model.survival(own, at, work=work.quiet())[0] for at in (moments.tolist(), run.model.landmarks))
    words = EventWords.of(run.model)
    chances = wording.listed(
        f"{wording.percent(chance)} at {words.moment(time)}"
        for chance, time in zip(marks, run.model.landmarks, strict=True)
    )
    layers: list[Layer] = [
        _observed(kaplan_meier(dataset.answers()), "All rows (Kaplan-Meier)", "neutral"),
        Line(moments, 100 * curve, f"Predicted for row {row:,}"),
    ]
    caption = f"The chance that a row like this is still {words.spared} is {chances}, by a model that had not seen it."
    return _chart(f"Survival of row {row:,}", run, layers, caption)


def _by_option(run: Run) -> tuple[Setting, ...]:
    names, strengths = [each.name for each in run.dataset.columns], run.dataset.associations
    return (pick("by", "By", "Numbers are cut into quarters.", names, max(names, key=strengths.__getitem__)),)


def _by_input(run: Run, chosen: Values, work: Work) -> Chart:
    dataset = run.dataset
    codes, names = groups_of(next(column for column in dataset.columns if column.name == chosen["by"]))
    outcomes = dataset.answers()
    layers: list[Layer] = []
    curves = {}
    for code in map(int, np.unique(codes)):
        curve, name = kaplan_meier(outcomes[codes == code]), names[code] if code >= 0 else "(gap)"
        colour: Colour = code if code >= 0 else "neutral"
        label = f"{name} ({np.count_nonzero(codes == code):,})"
        layers.append(_observed(curve, label, colour, len(names) <= MOST_GROUPS_WITH_BANDS))
        curves[wording.quoted(name)] = curve
    caption = f"What happened, with no model (Kaplan-Meier).{_in_words(run, curves)}"
    return _chart(f"Survival by {chosen['by']}", run, layers, caption)


_GROUPS = Setting(
    "groups",
    "Risk groups",
    "The rows are cut into up to this many groups of like size. Rows of equal risk stay together.",
    kind="choice",
    default=3,
    choices=tuple((count, str(count)) for count in GROUP_NAMES if count > 1),
)
RISK_GROUPS = View(
    "risk_groups", "Risk groups", "Predicted survival beside what happened.", _risk_groups, lambda _: (_GROUPS,)
)
SURVIVAL_CALIBRATION = View(
    "survival_calibration",
    "Calibration",
    "Whether the chances by a chosen time come true.",
    _calibration,
    _calibration_options,
)
ROW_SURVIVAL = View("row_survival", "A row's curve", "The survival curve predicted for one row.", _one_row, _row_option)
SURVIVAL_BY = View("survival_by", "By an input", "What happened, for each value of an input.", _by_input, _by_option)
