"""Which inputs a model relies on: how much worse it does when one is shuffled, or what its splits gain."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.core import wording
from engine.core.cache import cached
from engine.core.charts import Axis, Bars, Chart
from engine.core.settings import Setting, Values, choices
from engine.core.tasks import Task
from engine.core.views import View
from engine.core.work import Work
from engine.explain.inspection.permutation import Shuffled, shuffle_inputs
from engine.training.run import Run

MOST_BARS = 15
SECONDS = 5.0
SCORE_NAMES = {Task.CLASSIFICATION: "accuracy", Task.REGRESSION: "R²", Task.SURVIVAL: "concordance"}
MEASURE = Setting(
    "measure",
    "Measure",
    "Shuffling tests each input on unseen rows. Impurity counts what it gained in training.",
    kind="choice",
    default="shuffling",
    choices=choices(shuffling="Shuffling", impurity="Impurity"),
)


def ranked_bars(
    title: str, label: str, names: Sequence[str], values: np.ndarray, caption: str, errors: np.ndarray | None = None
) -> Chart:
    """The largest values as bars, from the top, with whiskers of one `error` each way."""
    order = np.argsort(-values, kind="stable")[:MOST_BARS]
    low, high = (None, None) if errors is None else ((values - errors)[order], (values + errors)[order])
    bars = Bars(np.arange(len(order), dtype=float), values[order], 0.7, horizontal=True, low=low, high=high)
    some = f" The top {len(order)} of {len(values):,} are shown." if len(order) < len(values) else ""
    ticks = tuple(names[place] for place in order)
    return Chart(title, Axis(label), Axis("Input", "category", ticks, reverse=True), (bars,), caption + some)


def impurity_importance(run: Run) -> np.ndarray:
    """For each input, its share of what the trees' splits gained on their training rows."""
    model = run.model
    gains = np.bincount(model.preprocessor.expanded_sources(), model.details["gains"], len(model.inputs))
    return gains / (gains.sum() or 1.0)


def _impurity(run: Run) -> Chart:
    shares, names = impurity_importance(run), [each.name for each in run.model.inputs]
    leader = (
        f"The trees gain most from {wording.quoted(names[shares.argmax()])}." if shares.any() else "No tree splits."
    )
    caption = (
        f"{leader} Each bar is the input's share of the improvement that the trees' questions made on the training "
        "rows. This flatters inputs with many different values, even useless ones; shuffling is the fairer test."
    )
    return ranked_bars(
        f"What the trees use for {run.model.target}", "Share of the gain (%)", names, 100 * shares, caption
    )


def _options(run: Run) -> tuple[Setting, ...]:
    # A forest shows impurity beside its other measures, in a picture of its own.
    elsewhere = "forest_importance" in run.pipeline.algorithm.pictures
    has_gains = "gains" in run.model.details and run.model.preprocessor.components is None
    return (MEASURE,) if has_gains and not elsewhere else ()


@cached()
def _shuffled(run: Run, ranking: bool, work: Work) -> Shuffled:
    return shuffle_inputs(run, SECONDS, work, ranking)


def _importance(run: Run, chosen: Values, work: Work) -> Chart:
    if chosen.get("measure") == "impurity":
        return _impurity(run)
    # An input can raise a risk a great deal and still seldom tip the answer, which is all that accuracy counts.
    ranking = run.task == Task.CLASSIFICATION and len(run.model.classes) == 2
    found = _shuffled(run, ranking, work)
    inputs, score = run.model.inputs, "ROC area" if ranking else SCORE_NAMES[run.task]
    names, top = [inputs[place].name for place in found.places], found.drops.argmax()
    leader = f"It relies most on {wording.quoted(names[top])}."
    if found.drops[top] <= 2 * found.errors[top]:
        leader = "No input by itself matters clearly more than chance."
    caption = (
        f"{leader} Each bar is the {score} lost on {wording.count(found.rows, 'unseen row')} when that input is "
        "shuffled, with its standard error. Inputs that say the same thing cover for each other, and relying on an "
        "input does not make it a cause."
    )
    chart = ranked_bars(
        f"What predicts {run.model.title}", f"Drop in {score}", names, found.drops, caption, found.errors
    )
    if len(names) == len(inputs):
        return chart
    return replace(
        chart,
        footnote=f"Of {len(inputs):,} inputs, only the {len(names)} that move the predictions most were measured.",
    )


IMPORTANCE = View("importance", "Importance", "Which inputs the model relies on.", _importance, _options)
