"""Fitscope's computation, and its Python interface. Imports no Qt.

    table = engine.read_table("penguins.csv")
    run = engine.train(table, target="species", algorithm="random_forest")
    run.model.predict(other_table).values

Names load on first use, so that the window can appear before pandas, scipy and numba have.
"""

import importlib.util
from typing import TYPE_CHECKING, Any

from engine.core.errors import InputError, Stopped
from engine.core.notes import Note
from engine.version import __version__

if TYPE_CHECKING:
    from engine.interface import *  # noqa: F403

__all__ = ["InputError", "Note", "Stopped", "__version__"]


def __getattr__(name: str) -> Any:
    if name.startswith("_") or importlib.util.find_spec(f"engine.{name}"):
        raise AttributeError(name)
    return getattr(importlib.import_module("engine.interface"), name)


def __dir__() -> list[str]:
    return [*__all__, *importlib.import_module("engine.interface").__all__]
