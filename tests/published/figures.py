"""The published figures, and the modules beside this one that reproduce them."""

import importlib
import json
from functools import cache
from pathlib import Path

import numpy as np

DATA = Path(__file__).parents[3] / "shared" / "data"


@cache
def published():
    return {figure["id"]: figure for figure in json.loads((DATA / "published.json").read_text())["figures"]}


def pipelines():
    """Each figure's function, and the names of those that are slow."""
    functions, slow = {}, set()
    for path in sorted(Path(__file__).parent.glob("[!_]*.py")):
        if path.stem not in ("figures", "page", "test_published"):
            module = importlib.import_module(f"tests.published.{path.stem}")
            functions |= module.FIGURES
            slow |= module.SLOW
    return functions, slow


def agrees(name, value):
    figure = published()[name]
    same_shape = np.shape(value) == np.shape(figure["published"])
    return same_shape and bool((np.abs(np.subtract(value, figure["published"])) <= figure["tolerance"]).all())
