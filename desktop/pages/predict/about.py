"""What a model gives, and what it needs."""

import engine
from engine.api.edits import raw_names
from engine.api.training import MAKERS
from engine.core import wording
from engine.core.tasks import Task


def needed_columns(model: engine.Model) -> list[str]:
    return raw_names(model.derivations, (each.name for each in model.inputs))


def about_model(model: engine.Model) -> str:
    method = MAKERS[model.algorithm].label
    needs = wording.names(needed_columns(model), most=10)
    gives = {
        Task.CLUSTERING: "a cluster",
        Task.SURVIVAL: f"the risk of {wording.quoted(model.event)} (higher is sooner)",
    }
    return f"{method}, giving {gives.get(model.task, wording.quoted(model.target))} from {needs}. {model.summary}"
