"""What is asked of training, as one value."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from engine.core.settings import Values
from engine.core.tasks import Task
from engine.tables.table import Table
from engine.validation.dataset import Inputs
from engine.validation.splitters import AUTOMATIC, Validation


@dataclass(frozen=True, eq=False)
class TrainRequest:
    """`plan` checks it, and fills in what is None.

    `inputs=None` takes every usable column, and a mapping of names to True or False adds to those or takes from them.
    `task=None` judges it from the target and the method, and `validation=None` only trains.
    `positive` is the class that recall and its kin are about or, with `event`, the value that means the event.
    `sample` uses only that many rows. Of two classes, the positive one is given from a probability of `threshold`.
    Work that should need more than `patience` seconds, or more memory than there is, is refused with quicker ways.
    """

    table: Table
    target: str | None = None
    algorithm: str | None = None
    settings: Values | None = None
    inputs: Inputs = None
    task: Task | None = None
    validation: Validation | None = AUTOMATIC
    seed: int = 0
    event: str | None = None
    positive: str | None = None
    sample: int | None = None
    threshold: float | None = None
    patience: float | None = None

    def changed(self, changes: Mapping[str, Any]) -> "TrainRequest":
        """Settings add to its own, unless the method changes too."""
        kept = self.settings if changes.get("algorithm", self.algorithm) == self.algorithm else None
        return replace(self, **{**changes, "settings": {**(kept or {}), **changes.get("settings", {})}})
