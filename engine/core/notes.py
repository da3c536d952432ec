"""What the engine tells the user about anything that it dropped, assumed or repaired."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np

    from engine.tables.source import Source
    from engine.tables.table import Step, Table


@dataclass(frozen=True, eq=False)
class Offer:
    """Either `step` edits the table, or the model is trained again with `changes` to the arguments of `train`.

    Settings among the changes are laid over the present ones, unless the algorithm changes too.
    Failing those, `select` holds a table and rows to select, or `derive` makes a new run of this one, given `work=`.
    An offer with a `source` reads that instead; with `review`, the user first sees its options.
    `form` is the key of an edit's form and the column to open it on. `cells_of` is a note whose cells are to be shown.
    """

    label: str
    changes: Mapping[str, Any] = field(default_factory=dict)
    step: Step | None = None
    select: tuple[Table, np.ndarray] | None = None
    derive: Callable[..., Any] | None = None
    source: Source | None = None
    review: bool = False
    form: tuple[str, str] | None = None
    cells_of: Note | None = None


def changed(arguments: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of `train`, with an offer's changes made."""
    same_method = changes.get("algorithm", arguments.get("algorithm")) == arguments.get("algorithm")
    kept = (arguments.get("settings") or {}) if same_method else {}
    return {**arguments, **changes, "settings": {**kept, **changes.get("settings", {})}}


# Codes of the notes that logic depends on.
MAY_LEAK, TEST_CHOSEN, UNEVEN_CLASSES, NO_BETTER = "may_leak", "test_chosen", "uneven_classes", "no_better"


@dataclass(frozen=True)
class Note:
    """One plain sentence. A warning is a note that should change how far a result is trusted."""

    text: str
    columns: tuple[str, ...] = ()
    warning: bool = False
    offers: tuple[Offer, ...] = field(default=(), compare=False)
    code: str = ""

    def __str__(self) -> str:
        return self.text
