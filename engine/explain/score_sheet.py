"""Every score of a run beside the baseline's, and how the run was made."""

from engine import wording
from engine.charts import Sheet
from engine.evaluate.run import Run
from engine.evaluate.scores import SCORES
from engine.explain.class_results import tested
from engine.settings import Values
from engine.views import View
from engine.work import Work


def _scores(run: Run, chosen: Values, work: Work) -> Sheet:
    model = run.model
    sources = {"This model": run.scores, "Baseline": run.baseline_scores}
    if run.validation_scores:
        sources["On validation rows"] = run.validation_scores
    rows = tuple(
        (score.label, *(scores.get(name, float("nan")) for scores in sources.values()), score.help)
        for name, score in SCORES.items()
        if name in run.scores
    )
    if run.task == "clustering":
        caption = f"Clusters have no right answer to test against. The baseline: {run.baseline_summary.lower()}"
    else:
        caption = f"From {wording.count(len(tested(run)), 'row')}, each predicted by a model that had not seen it."
    if run.task == "classification":
        about = f"for the class {wording.quoted(model.positive)}" if model.positive else "means over the classes"
        caption += f" Precision, recall, specificity, F1 and ROC area are {about}."
        caption += " Precision is 0 for a class that is never predicted."
    return Sheet(f"Scores of {run.title}", ("Score", *sources, "What it means"), rows, caption)


def _method(run: Run, chosen: Values, work: Work) -> Sheet:
    model, algorithm = run.model, run.recipe.algorithm
    settings = [each for each in algorithm.settings_for(run.task) if each.applies(model.settings)]
    rows = (
        ("Table", run.question.table.name),
        ("Gives", model.title),
        ("From", ", ".join(each.name for each in model.inputs)),
        ("Method", algorithm.label),
        *((each.label, each.show(model.settings[each.name])) for each in settings),
        ("Test", run.tested_by),
        ("Final model trained on", wording.count(model.training_rows, "row")),
        ("Seed", str(model.seed)),
    )
    return Sheet("How this run was made", ("What", "Choice"), rows, "The same table and choices give the same result.")


ALL_SCORES = View("scores", "Scores", "Every score, beside the baseline's.", _scores)
METHOD = View("method", "Settings", "The inputs and settings that this run used.", _method)
