"""A run's ensemble beside the rows that it was trained on."""

from engine.algorithms.algorithm import Problem
from engine.errors import InputError
from engine.evaluate.run import Run
from engine.models.trees import Trees
from engine.offers import Offer
from engine.work import Work

TRY_A_FOREST = Offer("Train a random forest", {"algorithm": "random_forest"})


def require_bags(run: Run) -> None:
    if not isinstance(run, Run):
        raise InputError("This needs the training rows, which a model does not keep; give the run instead.")
    if "out_of_bag" not in run.recipe.algorithm.pictures:
        raise InputError(
            f"{run.recipe.algorithm.label} leaves no rows out of a bag; train a random forest, or use bagging.",
            (TRY_A_FOREST,),
        )


def trees_of(run: Run) -> Trees:
    require_bags(run)
    if not isinstance(run.model.shape, Trees):
        raise InputError("This needs a model made of trees; bag trees, or train a random forest.", (TRY_A_FOREST,))
    return run.model.shape


def training_problem(run: Run, work: Work) -> Problem:
    return run.recipe.problem(run.question.examples(), work.quiet())[1]


def dependence_warning(run: Run) -> str:
    """Bags are drawn row by row, whatever the run's own test took care to keep apart."""
    ignored = run.validation and run.validation.keeps_apart
    return f"Bags ignore {ignored}, so out-of-bag figures may flatter the model." if ignored else ""
