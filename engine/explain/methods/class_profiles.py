"""What naive Bayes takes each class to look like on one input."""

from dataclasses import replace

import numpy as np

from engine.core import wording
from engine.core.charts import Axis, Bars, Chart, Line
from engine.core.errors import InputError
from engine.core.settings import Setting, Values
from engine.core.views import View, pick
from engine.core.work import Work
from engine.explore import density
from engine.explore.columns import axis_of
from engine.predictors.generative import NaiveBayes
from engine.training.run import Run

MOST_LABELS, MOST_BINS, MOST_CLASSES_WITH_BARS = 15, 30, 4
REACH = np.linspace(-4, 4, 161)


def _names(run: Run) -> list[str]:
    return run.model.preprocessor.names(run.model.inputs)


def _options(run: Run) -> tuple[Setting, ...]:
    names, merits = _names(run), run.dataset.associations
    best = max(names, key=lambda name: merits.get(name, 0))
    return (pick("input", "Input", "The input on which to compare the classes.", names, best),)


def _profiles(run: Run, chosen: Values, work: Work) -> Chart:
    predictor, name = run.model.predictor, chosen["input"]
    if not isinstance(predictor, NaiveBayes):
        raise InputError("This model has no profile of each class; train Naive Bayes.")
    column, numbers = _names(run).index(name), predictor.means.shape[1]
    chart = _curves(run, predictor, column) if column < numbers else _shares(run, predictor, column - numbers, name)
    return replace(chart, title=f"{name} in each class", groups=run.model.classes, groups_label=run.model.target)


def _curves(run: Run, predictor: NaiveBayes, number: int) -> Chart:
    column = run.dataset.columns[run.model.preprocessor.sources[number]]
    scored = column.kind == "text"
    means, spreads = predictor.means[:, number], predictor.spreads[:, number]
    if not spreads.all():
        raise InputError(f"{wording.quoted(column.name)} never varies, so the model ignores it; choose another input.")
    lines = [
        Line(
            means[code] + REACH * spreads[code],
            np.exp(-(REACH**2) / 2) / np.sqrt(2 * np.pi) / spreads[code],
            label,
            code,
        )
        for code, label in enumerate(run.model.classes)
    ]
    caption = (
        "Each curve is what the model takes a class to look like. A value speaks for the class whose curve is highest "
        "there, so curves that lie apart mark a telling input."
    )
    filled, answers, bars = ~column.gaps, run.dataset.answer_column.data, []
    if len(lines) <= MOST_CLASSES_WITH_BARS and not scored:
        edges = density.bin_edges(column.data[filled], min(density.rule_bins(column.data[filled], "root"), MOST_BINS))
        width, centres = float(edges[1] - edges[0]), edges[:-1] / 2 + edges[1:] / 2
        for code, label in enumerate(run.model.classes):
            counts = density.bin_counts(column.data[filled & (answers == code)], edges)
            bars.append(Bars(centres, counts / max(counts.sum(), 1) / width, width, label, code, translucent=True))
        caption += " The bars are the real rows: see whether the curves fit them."
    return Chart(
        "", Axis(_names(run)[number]) if scored else axis_of(column), Axis("Density"), (*bars, *lines), caption
    )


def _shares(run: Run, predictor: NaiveBayes, category: int, name: str) -> Chart:
    labels, classes = run.model.preprocessor.categories[category].names, run.model.classes
    percents = 100 * np.exp(predictor.log_shares_of(category))[:, :MOST_LABELS]
    width, places = 0.8 / len(classes), np.arange(percents.shape[1], dtype=float)
    bars = tuple(
        Bars(places - 0.4 + (code + 0.5) * width, percents[code], width, label, code, horizontal=True)
        for code, label in enumerate(classes)
    )
    caption = (
        "Each bar is the share of a class that the model expects to have that label. A label speaks for the class "
        "with the longest bar."
    )
    if len(labels) > MOST_LABELS:
        caption += f" The commonest {MOST_LABELS} of {len(labels):,} labels are shown."
    return Chart(
        "", Axis("Share of the class (%)"), Axis(name, "category", labels[:MOST_LABELS], reverse=True), bars, caption
    )


CLASS_PROFILES = View("class_profiles", "Profiles", "What each class looks like on one input.", _profiles, _options)
