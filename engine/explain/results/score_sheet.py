"""Every score of a run beside the baseline's, and how the run was made."""

from typing import Any

from engine.core import wording
from engine.core.charts import Sheet
from engine.core.settings import Values
from engine.core.tasks import Task
from engine.core.views import View
from engine.core.work import Work
from engine.explain.results.class_results import tested
from engine.training.run import Run
from engine.validation.metrics import SCORES, score_of
from engine.validation.splitters import TestTable

HINTS = {
    "95% interval": "Where the score is likely to lie on many more rows of the same kind.",
    "Training": "On rows that the model learned from. It flatters: a wide gap means learning by heart.",
}


def untested_rows(run: Run) -> str:
    """Why fewer rows were tested than the table has, as sentences to add to a caption."""
    unusable, untested = len(run.dataset.table) - len(run.dataset.rows), len(run.dataset.rows) - len(tested(run))
    if isinstance(run.validation, TestTable):
        return f" They are from {run.tested_table.name}."
    text = f" {run.tested_by}, so the other {untested:,} were not tested." if untested else ""
    why = "with no usable answer" + (" or outside the sample" if run.dataset.sample else "")
    return text + (f" The run leaves out {wording.count(unusable, 'row')} {why}." if unusable else "")


def _interval(run: Run, name: str) -> str:
    """Empty where it does not belong to the score, as for survival in format 1, which compared rows across folds."""
    ends = run.intervals.get(name)
    return " to ".join(map(SCORES[name].show, ends)) if ends and ends[0] <= run.scores[name] <= ends[1] else ""


def _scores(run: Run, chosen: Values, work: Work) -> Sheet:
    model = run.model
    sources = {"This model": run.scores, "Baseline": run.baseline_scores}
    if run.validation_scores:
        sources["On validation rows"] = run.validation_scores
    if run.training_scores:
        sources["Training"] = run.training_scores
    names = [name for name in SCORES if name in run.scores]
    columns: dict[str, list[Any]] = {"Score": [score_of(name, model.positive).label for name in names]}
    for heading, scores in sources.items():
        columns[heading] = [scores.get(name, float("nan")) for name in names]
        if heading == "This model" and run.intervals:
            columns["95% interval"] = [_interval(run, name) for name in names]
    columns["What it means"] = [SCORES[name].help for name in names]
    if not run.task.supervised:
        caption = "Clusters have no right answer to test against."
        caption += f" The baseline: {run.baseline_summary.lower()}" if run.baseline_summary else ""
    else:
        caption = f"From {wording.count(len(tested(run)), 'row')}, each predicted by a model that had not seen it."
        caption += untested_rows(run)
    if run.trained and len(run.trained) < model.training_rows:
        caption += f" The training scores are from a sample of {len(run.trained):,}."
    if run.task == Task.CLASSIFICATION:
        about = (
            f"for the class {wording.quoted(model.positive)}"
            if model.positive
            else "means over the classes, each counting equally"
        )
        caption += f" Precision, recall, specificity, F1 and ROC area are {about}."
        caption += " Precision is 0 for a class that is never predicted."
    rows, hints = tuple(zip(*columns.values(), strict=True)), tuple(HINTS.get(heading, "") for heading in columns)
    return Sheet(f"Scores of {run.title}", tuple(columns), rows, caption, hints)


def _method(run: Run, chosen: Values, work: Work) -> Sheet:
    model, algorithm = run.model, run.pipeline.algorithm
    settings = [
        each
        for each in algorithm.settings_for(run.task)
        if each.name in model.settings and each.applies(model.settings)
    ]
    rows = (
        ("Table", run.dataset.table.name),
        ("Gives", model.title),
        ("From", ", ".join(each.name for each in model.inputs)),
        ("Method", algorithm.label),
        *((each.label, each.show(model.settings[each.name])) for each in settings),
        *([("Fitted to", model.fitted_target)] if model.scale else []),
        *([] if model.threshold is None else [("Threshold", f"{model.positive} from {model.threshold:g}")]),
        ("Test", run.tested_by),
        ("Final model trained on", wording.count(model.training_rows, "row")),
        ("Seed", str(model.seed)),
    )
    return Sheet("How this run was made", ("What", "Choice"), rows, "The same table and choices give the same result.")


ALL_SCORES = View("scores", "Scores", "Every score, beside the baseline's.", _scores)
METHOD = View("method", "Settings", "The inputs and settings that this run used.", _method)
