"""A run's ensemble beside the rows that it was trained on."""

from engine.errors import InputError
from engine.evaluate.run import Run
from engine.models.trees import Trees
from engine.offers import Offer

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


def bags_are_fair(run: Run) -> bool:
    """Bags are drawn by whole groups, but know nothing of time. Stored runs may predate even the first."""
    structure = run.question.structure
    return structure.times is None and (
        structure.groups is not None or not (run.validation and run.validation.keeps_apart)
    )
