"""Pictures of how well classes were told apart, on held-out rows."""

from collections.abc import Sequence

import numpy as np

from engine.core import wording
from engine.core.charts import Axis, Cells, Chart, Layer, Line, Members, Sheet
from engine.core.errors import InputError
from engine.core.settings import Setting, Values, choices
from engine.core.views import View, pick
from engine.core.work import Work
from engine.training.run import Run
from engine.validation import metrics
from engine.validation.out_of_fold import OutOfFold

MOST_CURVE_POINTS = 2_000
CALIBRATION_GROUPS = 10
# With fewer rows, chance alone often moves a share by 0.2.
FEW_IN_A_GROUP = 20
CROWDED = 0.8
UNIT = (-0.02, 1.02)
DIAGONAL = np.array([0.0, 1.0])


def tested(run: Run) -> OutOfFold:
    if run.held_out is None:
        raise InputError("This run was not tested; train it again with a test method to see this picture.")
    return run.held_out


def _confusion(run: Run, chosen: Values, work: Work) -> Chart:
    held_out = tested(run)
    names = held_out.classes
    counts = metrics.confusion(held_out.actual, held_out.predicted, len(names))
    of_actual = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    of_predicted = counts / np.maximum(counts.sum(axis=0), 1)
    members = Members(held_out.rows, held_out.actual * len(names) + held_out.predicted)
    cells = {
        "counts": Cells(counts, "Rows", shades=of_actual, members=members),
        "actual": Cells(of_actual, "Share of the actual class", "{:.0%}", members=members),
        "predicted": Cells(of_predicted, "Share of the predicted class", "{:.0%}", members=members),
    }[chosen["show"]]
    caption = (
        f"The diagonal holds the right answers: {np.trace(counts):,} of {wording.count(len(held_out), 'unseen row')}."
    )
    mistakes = counts - np.diag(np.diag(counts))
    if mistakes.any():
        actual, predicted = np.unravel_index(mistakes.argmax(), mistakes.shape)
        tied = np.count_nonzero(mistakes == mistakes.max()) > 1
        caption += (
            f" {'One of the commonest mistakes' if tied else 'The commonest mistake'} is "
            f"{wording.quoted(names[actual])} taken for {wording.quoted(names[predicted])}, "
            f"in {wording.count(int(mistakes.max()), 'row')}."
        )
    if chosen["show"] == "counts":
        caption += " A cell is shaded by its share of its actual class."
    axes = Axis("Predicted", "category", names), Axis("Actual", "category", names, reverse=True)
    return Chart(f"Confusion matrix of {run.model.target}", *axes, (cells,), caption, rows_of=run.tested_table)


def _per_class(run: Run, chosen: Values, work: Work) -> Sheet:
    held_out = tested(run)
    counts = metrics.confusion(held_out.actual, held_out.predicted, len(held_out.classes))
    each = metrics.class_scores(counts)
    each["roc_auc"] = np.array(
        [metrics.roc_area(held_out.actual == k, held_out.outputs[:, k]) for k in range(len(counts))]
    )
    rows = tuple(
        (label, int(counts[place].sum()), *(float(values[place]) for values in each.values()))
        for place, label in enumerate(held_out.classes)
    )
    return Sheet(
        f"Scores for each class of {run.model.target}",
        ("Class", "Rows", *(metrics.SCORES[name].label for name in each)),
        rows,
        "Each class against all the others. Precision: when it names the class, how often it is right. "
        "Recall: how much of the class it finds.",
        ("", "How many unseen rows are in the class.", *(metrics.SCORES[name].help for name in each)),
    )


def _class_option(run: Run) -> tuple[Setting, ...]:
    model = run.model
    return (pick("class", "Class", "The class that counts as positive.", model.classes, model.positive, "Each class"),)


def one_vs_rest(run: Run, chosen: Values) -> list[tuple[int, str, np.ndarray, np.ndarray]]:
    """For each class to draw: its code, its name, which rows are in it, and the probability that they were given."""
    held_out = tested(run)
    classes = [
        (code, label, held_out.actual == code, held_out.outputs[:, code])
        for code, label in enumerate(run.model.classes)
        if chosen["class"] in (None, label) and 0 < np.count_nonzero(held_out.actual == code) < len(held_out)
    ]
    if not classes:
        raise InputError("This curve needs test rows both in the class and outside it; test on more rows.")
    return classes


def thinned(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    kept = np.unique(np.linspace(0, len(x) - 1, MOST_CURVE_POINTS).astype(np.int64))
    return x[kept], y[kept]


def roc_line(members: np.ndarray, chances: np.ndarray, name: str, colour: int) -> Line:
    true, false = metrics.threshold_counts(members, chances)
    return Line(*thinned(false / false[-1], true / true[-1]), name, colour)


def roc_chart(title: str, lines: Sequence[Line], caption: str) -> Chart:
    across, up = Axis("False alarms (1 − specificity)", span=UNIT), Axis("Found (recall)", span=UNIT)
    return Chart(title, across, up, (*lines, Line(DIAGONAL, DIAGONAL, "Chance", "neutral", dashed=True)), caption)


def _roc(run: Run, chosen: Values, work: Work) -> Chart:
    lines = [
        roc_line(members, chances, f"{label} (area {metrics.roc_area(members, chances):.3f})", code)
        for code, label, members, chances in one_vs_rest(run, chosen)
    ]
    caption = (
        "Each point is one threshold on the probability. The nearer the top left corner, the more of the class is "
        "found for few false alarms. An area of 1 is perfect, and 0.5 is chance."
    )
    return roc_chart(f"ROC curve of {run.model.target}", lines, caption)


def _precision_recall(run: Run, chosen: Values, work: Work) -> Chart:
    layers: list[Layer] = []
    classes = one_vs_rest(run, chosen)
    for code, label, members, chances in classes:
        true, false = metrics.threshold_counts(members, chances)
        recall, precision = true / true[-1], true[1:] / (true + false)[1:]
        name = f"{label} (average precision {np.diff(recall) @ precision:.3f})"
        layers.append(Line(*thinned(recall, np.append(precision, precision[-1])), name, code, steps=True))
    if len(classes) == 1:
        layers.append(Line(DIAGONAL, np.full(2, classes[0][2].mean()), "Chance", "neutral", dashed=True))
    return Chart(
        f"Precision and recall of {run.model.target}",
        Axis("Found (recall)", span=UNIT),
        Axis("Right when named (precision)", span=UNIT),
        tuple(layers),
        "Finding more of a class costs more false alarms. For a rare class this says more than the ROC curve.",
    )


def _are_crowded(chances: np.ndarray) -> bool:
    """As those of a rare class are, which even steps of probability would make a single point."""
    sizes = np.histogram(chances, CALIBRATION_GROUPS, (0, 1))[0]
    enough = len(chances) >= CALIBRATION_GROUPS * FEW_IN_A_GROUP
    return bool(enough and sizes.max() >= CROWDED * len(chances) and np.count_nonzero(sizes >= FEW_IN_A_GROUP) <= 2)


def _calibration(run: Run, chosen: Values, work: Work) -> Chart:
    lines: list[Line] = []
    thin: list[float] = []
    classes = one_vs_rest(run, chosen)
    crowded = len(classes) == 1 and _are_crowded(classes[0][3])
    for code, label, members, chances in classes:
        if crowded:
            groups = np.searchsorted(np.quantile(chances, np.linspace(0, 1, CALIBRATION_GROUPS + 1)[1:-1]), chances)
        else:
            groups = np.minimum(chances * CALIBRATION_GROUPS, CALIBRATION_GROUPS - 1).astype(np.int64)
        sizes = np.bincount(groups)
        said, happened = (np.bincount(groups, values)[sizes > 0] / sizes[sizes > 0] for values in (chances, members))
        lines.append(Line(said, happened, label, code, dots=True))
        thin += said[sizes[sizes > 0] < FEW_IN_A_GROUP].tolist()
    which = wording.listed((f"{each:.2f}" for each in thin), CALIBRATION_GROUPS) if len(lines) == 1 else "some points"
    footnote = f"There are under {FEW_IN_A_GROUP} rows at {which}, so the line may stray there by chance." * bool(thin)
    ends, caption = DIAGONAL, "Rows are grouped by the probability that they were given."
    if crowded:
        reached = np.append(said, happened)
        step = wording.round_step(max(np.ptp(reached), 0.01) / CALIBRATION_GROUPS)
        ends = step * np.array([reached.min() // step, reached.max() // step + 1])
        caption = "Rows are ranked by the probability that they were given, and each point is about a tenth of them."
        within = f"{members.sum():,} of the {len(members):,} rows are {wording.quoted(label)}"
        footnote = f"In all, {within}. Where a point has only a few of one class, it may stray by chance."
    span = ends[0] - np.ptp(ends) / 50, ends[1] + np.ptp(ends) / 50
    return Chart(
        f"Calibration of {run.model.target}",
        Axis("Probability given", span=span),
        Axis("Share that were in the class", span=span),
        (*lines, Line(ends, ends, "Perfect", "neutral", dashed=True)),
        f"{caption} On the diagonal, {'0.03 really means 3 in 100' if ends[1] < 0.7 else '0.7 really means 7 in 10'}."
        + " The probabilities were calibrated among the training rows, never on these." * bool(run.model.calibration),
        footnote=footnote,
    )


_SHOW = Setting(
    "show",
    "Show",
    "Shares of the actual class give recall on the diagonal; of the predicted class, precision.",
    kind="choice",
    default="counts",
    choices=choices(counts="Counts", actual="Shares of actual", predicted="Shares of predicted"),
)
CONFUSION = View("confusion", "Confusion", "Which classes were taken for which.", _confusion, lambda _: (_SHOW,))
PER_CLASS = View("classes", "By class", "Precision, recall and more for each class.", _per_class)
ROC = View("roc", "ROC", "Finds against false alarms, at every threshold.", _roc, _class_option)
PRECISION_RECALL = View(
    "precision_recall",
    "Precision-recall",
    "Precision against recall, at every threshold.",
    _precision_recall,
    _class_option,
)
CALIBRATION = View(
    "calibration", "Calibration", "Whether the probabilities mean what they say.", _calibration, _class_option
)
