"""Which inputs a model relies on: how much worse it does when one is shuffled, or what its splits gain."""

from collections.abc import Sequence

import numpy as np

from engine import wording
from engine.charts import Axis, Bars, Chart
from engine.evaluate.run import Run
from engine.evaluate.survival_scores import discordance
from engine.evaluate.trials import ENOUGH_ROWS, trials
from engine.settings import Setting, Values, choices
from engine.views import View
from engine.work import Work

MOST_BARS = 15
SCORE_NAMES = {"classification": "accuracy", "regression": "R²", "survival": "concordance"}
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


def permutation_importance(run: Run, work: Work | None = None) -> tuple[np.ndarray, np.ndarray]:
    """For each input, the drop in the held-out headline score when it is shuffled, and the standard error of that."""
    random, width = np.random.default_rng(run.model.seed), len(run.model.inputs)
    repeats = 5 if width <= 30 else 1
    unit = run.question.answer_column.data.var() if run.task == "regression" else 1.0
    rises = []
    for fitted, unseen, part in trials(run, work or Work()):
        unseen = unseen.take(random.permutation(len(unseen))[: 2 * ENOUGH_ROWS])
        raw = np.asfortranarray(np.tile(unseen.raw, (repeats, 1)))
        before = _row_losses(fitted.outputs(raw, part.quiet()), unseen.answers) / unit
        rise = np.empty((len(unseen), width))
        for column in range(width):
            part.report(column / width)
            raw[:, column] = np.concatenate([random.permutation(unseen.raw[:, column]) for _ in range(repeats)])
            rise[:, column] = _row_losses(fitted.outputs(raw, part.quiet()), unseen.answers) / unit - before
            raw[:, column] = np.tile(unseen.raw[:, column], repeats)
        rises.append(rise)
    by_row = np.concatenate(rises)
    return by_row.mean(axis=0), by_row.std(axis=0) / np.sqrt(len(by_row))


def _row_losses(outputs: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """Each row's loss, averaged over the repeats that are stacked in `outputs`."""
    if answers.ndim == 2:
        return np.mean([discordance(answers, risks) for risks in outputs.reshape(-1, len(answers))], axis=0)
    if outputs.shape[1] > 1:
        return (outputs.argmax(axis=1).reshape(-1, len(answers)) != answers).mean(axis=0)
    return ((outputs.reshape(-1, len(answers)) - answers) ** 2).mean(axis=0)


def impurity_importance(run: Run) -> np.ndarray:
    """For each input, its share of what the trees' splits gained on their training rows."""
    model = run.model
    gains = np.bincount(model.preparation.expanded_sources(), model.details["gains"], len(model.inputs))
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
    return (MEASURE,) if "gains" in run.model.details and run.model.preparation.components is None else ()


def _importance(run: Run, chosen: Values, work: Work) -> Chart:
    if chosen.get("measure") == "impurity":
        return _impurity(run)
    drops, errors = permutation_importance(run, work)
    names, score = [each.name for each in run.model.inputs], SCORE_NAMES[run.task]
    leader = f"It relies most on {wording.quoted(names[drops.argmax()])}." if drops.max() > 0 else "No input helps it."
    caption = (
        f"{leader} Each bar is the {score} lost on unseen rows when that input is shuffled, with its standard error. "
        "Inputs that say the same thing cover for each other, and relying on an input does not make it a cause."
    )
    return ranked_bars(f"What predicts {run.model.title}", f"Drop in {score}", names, drops, caption, errors)


IMPORTANCE = View("importance", "Importance", "Which inputs the model relies on.", _importance, _options)
