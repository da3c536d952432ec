"""The methods paragraph: what was done to make a run, in the words that a paper would use."""

from collections.abc import Iterator

import numpy as np

from engine.algorithms.algorithm import Algorithm
from engine.algorithms.blend import BLEND, members_of
from engine.algorithms.reshaping import SHAPES
from engine.core import wording
from engine.core.charts import NOISE_NAME
from engine.core.settings import Values
from engine.core.tasks import Task
from engine.core.wording import count, listed, quoted
from engine.preprocessing.categories import RARE_NAME
from engine.training.run import Run
from engine.validation.class_balance import headlines
from engine.validation.cluster_metrics import judged_rows
from engine.validation.metrics import SCORES
from engine.validation.splitters import HoldOut, KFold, LeaveOneOut, TestTable, TimeOrdered, TrainValidateTest, as_names

MOST_INPUTS_NAMED = 20
SCORE_NAMES = {
    "r2": "R²",
    "mae": "mean absolute error",
    "roc_auc": "area under the ROC curve",
    "f1": "F1",
    "concordance": "concordance (Harrell's C)",
    "silhouette": "mean silhouette",
    "explained": "share of variation between clusters",
}
INTERVALS: dict[Task, str] = {
    Task.CLASSIFICATION: "Wilson's method (combined over the classes for balanced accuracy)",
    Task.REGRESSION: "a t approximation on the logarithmic scale",
    Task.SURVIVAL: "a large-sample approximation on the logit scale",
}


def methods_paragraph(run: Run, rivals: int = 1) -> str:
    """`rivals` counts the runs, this one included, that were compared on the same rows."""
    parts = (_data(run), _dataset(run), _preparation(run), _method(run), _search(run), testing(run), _results(run))
    return " ".join([*(sentence for part in parts for sentence in part), *_caveats(run, rivals)])


def _data(run: Run) -> Iterator[str]:
    dataset, table = run.dataset, run.dataset.table
    size = f"{count(len(table), 'row')} and {count(len(table.columns), 'column')}"
    if table.steps:
        steps = count(len(table.steps), "editing step")
        yield f"After {steps}, the data ({table.name}) had {size}."
        if table.traces and run.held_out is not None:
            yield "Steps that learn from the data were repeated on each training set."
    else:
        yield f"The data ({table.name}) had {size}."
    if dataset.counts:
        yield f"Each row was weighted by its frequency ({quoted(dataset.counts)}), for {len(dataset.rows):,} cases."
    elif dataset.sample is not None:
        among = " from those with a known outcome" if run.task.supervised else ""
        yield f"A random sample of {count(len(dataset.rows), 'row')}{among} was analysed."
    elif lost := len(table) - len(dataset.rows):
        yield f"Excluding {count(lost, 'row')} with no recorded outcome left {len(dataset.rows):,}."


def _dataset(run: Run) -> Iterator[str]:
    dataset, target = run.dataset, quoted(run.dataset.target)
    if dataset.classes:
        sizes = np.bincount(dataset.answer_column.data, minlength=len(dataset.classes))
        each = listed((f"{quoted(name)} (n = {n:,})" for name, n in zip(dataset.classes, sizes, strict=True)), most=10)
        yield f"The outcome was {target}, with {len(sizes):,} classes: {each}."
    elif dataset.events is not None:
        events = int(dataset.events.sum())
        yield (
            f"The outcome was the time ({target}) until {quoted(dataset.event)} was {quoted(dataset.positive)}, "
            f"with {count(events, 'event')} and {count(len(dataset.rows) - events, 'censored row')}."
        )
    elif run.task == Task.REGRESSION:
        yield f"The outcome was the number {target}."
    names = [each.name for each in run.model.inputs]
    subject = "The only input was" if len(names) == 1 else f"The {len(names):,} inputs were"
    yield f"{subject} {wording.names(names, MOST_INPUTS_NAMED)}."


def _preparation(run: Run) -> Iterator[str]:
    """From the fitted preprocessor, so that nothing is claimed which these inputs did not need."""
    preprocessor, settings, columns = run.model.preprocessor, run.pipeline.settings, run.dataset.columns
    learned = " from training rows only" if run.validation is not None else ""
    if preprocessor.coding == "raw":
        yield f"Each member of the blend learned its own preparation of the inputs{learned}."
        return
    native, done = preprocessor.coding == "native", []
    labelled_gaps = {each.source for each in preprocessor.categories if each.slots[-2] >= 0 and not each.part}
    gaps = {place for place, each in enumerate(columns) if each.gap_count and each.kind != "text"}
    if any(place in preprocessor.sources for place in gaps):
        done.append(f"missing numbers were {'left to the method' if native else 'replaced by the median'}")
    if labelled := {place for place in gaps if place not in preprocessor.sources}:
        fate = "treated as a category of their own" if labelled & labelled_gaps else "left to the method"
        done.append(f"missing labels were {fate}")
    if parts := dict.fromkeys(each.part for each in preprocessor.categories if each.part and each.masks is None):
        done.append(f"dates also gave the {listed(parts)}")
    if any(each.masks is not None for each in preprocessor.categories):
        done.append("each choice of a multiple-response item became an indicator")
    if preprocessor.words:
        done.append("free text was scored by cross-fitted ridge regression on the TF-IDF of its words and word pairs")
    if preprocessor.rankings:
        done.append("ordinal scales were scored 1, 2, 3 and so on")
    if any(each.names[-1] == RARE_NAME for each in preprocessor.categories):
        done.append("rare labels were pooled")
    if preprocessor.categories and not native:
        reference = " with the commonest as reference" if preprocessor.coding == "reference" else ""
        done.append(f"categories were dummy-coded{reference}")
    if len(preprocessor.sources) and not native and settings.get("normalise", True):
        ways = {"uncentred": "scaled to unit variance", "image": "standardised together"}
        done.append(f"numbers were {ways.get(preprocessor.coding, 'standardised')}")
    if len(preprocessor.powers):
        kinds = "powers and products" if settings.get("products") else "powers"
        done.append(f"{kinds} up to degree {settings['degree']} were added")
    if preprocessor.components is not None:
        done.append(f"the inputs were replaced by {count(preprocessor.width, 'principal component')}")
    if done:
        yield f"In preparation{f', which was learned{learned}' if learned else ''}, {listed(done, most=len(done))}."


def _method(run: Run) -> Iterator[str]:
    pipeline, model = run.pipeline, run.model
    if pipeline.algorithm is BLEND:
        members = members_of(pipeline.settings, len(run.dataset.classes))
        parts = [
            f"{_named(each, run.task, own, every=False)}{SHAPES[shape]} at {weight:.0%}"
            for each, own, weight, shape in members
        ]
        yield f"The model was a weighted average of {count(len(parts), 'model')}: {listed(parts, most=len(parts))}."
    else:
        yield f"The method was {_named(pipeline.algorithm, run.task, pipeline.settings, every=True)}."
    if model.scale:
        chosen = ", as chosen by validation within the training rows" * (pipeline.settings["target_scale"] == "auto")
        yield (
            f"It was fitted to {model.scale.describe(quoted(model.target))}{chosen}, and predictions were transformed "
            f"back{', with a correction for the mean,' * model.scale.corrected} and limited to "
            f"{wording.number(model.scale.ceiling)}."
        )
    elif model.adjustment:
        yield "Probabilities were calibrated on out-of-sample predictions within the training rows."
    if model.threshold is not None:
        yield f"The class {quoted(model.positive)} was predicted when its probability was {model.threshold:g} or more."


def _named(algorithm: Algorithm, task: Task, values: Values, every: bool) -> str:
    """With `every` setting of its own, or with only those that are not its defaults."""
    settings = [
        f"{each.label.lower()}: {each.show(values[each.name])}"
        for each in algorithm.settings_for(task)
        if each.name in values
        and each.applies(values)
        and (each in algorithm.own_settings if every else values[each.name] != each.default)
    ]
    return (_lowered(algorithm.label) + (f" ({'; '.join(settings)})" if settings else "")).replace(") (", "; ", 1)


def _lowered(label: str) -> str:
    """For the middle of a sentence. A name such as AdaBoost keeps its capitals."""
    return label[0].lower() + label[1:] if label.split()[0][1:].islower() else label


def _score_name(name: str) -> str:
    return SCORE_NAMES.get(name) or _lowered(SCORES[name].label)


def _search(run: Run) -> Iterator[str]:
    if (search := run.search) is None:
        return
    if search.kind == "tune":
        labels = {each.name: each.label.lower() for each in run.pipeline.algorithm.settings_for(run.task)}
        yield (
            f"A {search.options['search']} search over {listed(map(labels.__getitem__, search.varied), most=20)} tried "
            f"{count(len(search.attempts), 'combination')} and chose by {_score_name(search.goal)}."
        )
    else:
        methods = count(len({each.algorithm for each in search.attempts}), "method")
        yield (
            f"It was chosen by an automatic search, given up to {search.options['seconds']:g} s, that tried "
            f"{count(len(search.attempts), 'model')} from {methods}."
        )


def testing(run: Run) -> Iterator[str]:
    """How the scores were obtained."""
    rows = len(run.dataset.rows)
    if not run.task.supervised:
        yield "Clusters have no known answer, so they were judged on the rows from which they were found."
        if NOISE_NAME in run.model.classes:
            yield "Noise was left out of the scores, and silhouettes of over 5,000 rows were computed on a sample."
        elif (judged := len(judged_rows(rows, run.model.seed))) < rows:
            yield f"Silhouettes were computed on a random sample of {judged:,} rows."
        return
    if run.held_out is None:
        yield f"The model was fitted to all {rows:,} rows and not tested, so its performance on new data is unknown."
        return
    parts = len(np.unique(run.held_out.folds))
    yield f"Performance was estimated {_design(run, len(run.held_out), parts)}."
    if run.search is not None and run.search.cross_fitted:
        yield "Each test row was predicted by a blend whose members were trained, and weights chosen, without it."
    elif run.search is not None and parts > 1:
        yield (
            "The search was repeated within each training set (nested validation), so the scores are those of the "
            "whole procedure, whose choice could differ between sets."
        )
    elif run.search is not None:
        yield "The search did not see the test rows."
    if parts > 1:
        yield f"Scores were computed over all {len(run.held_out):,} held-out predictions together."
    if not isinstance(run.validation, TestTable):
        yield f"The final model was then fitted to all {rows:,} rows."


def _design(run: Run, tested: int, parts: int) -> str:
    strata = "class" if run.dataset.classes else "event" if run.task == Task.SURVIVAL else ""
    stratified = f", stratified by {strata}" if strata else ""
    match run.validation:
        case KFold(folds, group, copies) as folding:
            kept = ([f"rows with the same {wording.names(as_names(group))}"] if group is not None else []) + (
                ["identical rows"] if copies else []
            )
            dealt = f", keeping {listed(kept)} in one fold" if kept else stratified
            if folding.last_only:
                return f"on one held-out fold of {folds} ({count(tested, 'row')}){dealt}"
            return f"by {parts}-fold cross-validation{dealt}"
        case HoldOut(share):
            return f"on a random {share:.0%} of the rows ({tested:,}) held out from training{stratified}"
        case TrainValidateTest(validation, test):
            return (
                f"on a random {test:.0%} of the rows ({tested:,}) held out for testing{stratified}, with a further "
                f"{validation:.0%} held out for validation"
            )
        case LeaveOneOut():
            return "by leave-one-out cross-validation"
        case TimeOrdered(column, _, group):
            order = "the order of the file" if column is None else f"the order of {wording.names(as_names(column))}"
            blocks = "the last block," if run.validation.last_only else "successive blocks, each"
            apart = "" if group is None else f" with another {wording.names(as_names(group))}"
            return f"in {order}, on {blocks} predicted by a model trained on all earlier rows{apart}"
        case TestTable(table):
            return f"on {count(tested, 'row')} of a separate table ({table.name})"
    raise ValueError(f"{run.validation} has no description")


def _results(run: Run) -> Iterator[str]:
    results = []
    for name in dict.fromkeys((*headlines(run.dataset), *run.task.headlines, "roc_auc")):
        if name in run.scores:
            show, ends = SCORES[name].show, run.intervals.get(name)
            besides = [f"95% CI {show(ends[0])} to {show(ends[1])}"] if ends else []
            besides += [f"baseline {show(run.baseline_scores[name])}"] if name in run.baseline_scores else []
            averaged = ", averaged over the classes," if name == "roc_auc" and not run.model.positive else ""
            result = f"the {_score_name(name)}{averaged} was {show(run.scores[name])}"
            results.append(result + (f" ({'; '.join(besides)})" if besides else ""))
    if results:
        yield f"T{listed(results)[1:]}."
    if results and run.baseline_scores:
        yield {
            Task.CLASSIFICATION: "The baseline always predicted the commonest class of the training rows.",
            Task.REGRESSION: "The baseline always predicted the mean of the training rows.",
            Task.SURVIVAL: "The baseline gave every row the same risk.",
            Task.CLUSTERING: "The baseline was k-means on a single normal distribution with the same covariance.",
        }[run.task]
    if run.intervals:
        grouped = run.held_out is not None and run.held_out.groups is not None
        yield f"Confidence intervals used {INTERVALS[run.task]}{', allowing for grouped rows' if grouped else ''}."


def _caveats(run: Run, rivals: int) -> Iterator[str]:
    if run.costs is not None:
        yield "The threshold was chosen by the cost of the errors in the held-out predictions."
    if run.selection is not None:
        name = headlines(run.dataset)[0]
        yield (
            f"It was the best of {run.selection.rivals:,} {run.selection.among} compared on the same rows; "
            f"corrected for that selection, the {_score_name(name)} was {SCORES[name].show(run.selection.score)}."
        )
    elif rivals > 1 and run.scores:
        yield f"This was one of {rivals:,} models compared on the same rows."
    yield f"The analysis used Fitscope {run.model.version} with random seed {run.model.seed}."
    if run.search is not None and run.search.kind == "find_best":
        yield "As the search was limited by time, repeating it may choose another model."
