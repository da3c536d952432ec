"""All of the work in a window, at one moment."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from engine.edits.history import Track
from engine.evaluate.run import Run
from engine.models.model import Model
from engine.pins import Pin
from engine.tables.table import Table


@dataclass(frozen=True)
class PictureChoices:
    """The picture on show in a list, each picture's options by its key, and the user's own titles.

    A wording is a role, the words that it replaces, and the new words.
    """

    view: str = ""
    options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    wordings: tuple[tuple[str, str, str], ...] = ()


@dataclass(frozen=True, eq=False)
class Pages:
    """What is on show. A name that a later release does not know is passed over.

    `table` and `run` are places in the project's lists, and `model` one among its runs followed by its models.
    `case` holds what is typed under One case.
    """

    page: str = ""
    table: int = 0
    columns: tuple[str, ...] = ()
    selection: np.ndarray | None = None
    run: int | None = None
    pictures: Mapping[str, PictureChoices] = field(default_factory=dict)
    model: int | None = None
    coverage: int | None = None
    one_case: bool = False
    case: Mapping[str, str] = field(default_factory=dict)
    stand_ins: Mapping[str, str | None] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Project:
    """There is a track for each open table. `runs` go by their numbers, and `models`, opened from files, by name.

    `form` holds the arguments of `train` that the Model page shows, other than the table.
    """

    tracks: tuple[Track, ...]
    runs: Mapping[int, Run] = field(default_factory=dict)
    models: Mapping[str, Model] = field(default_factory=dict)
    pins: tuple[Pin, ...] = ()
    table_to_predict: Table | None = None
    form: Mapping[str, Any] = field(default_factory=dict)
    pages: Pages = field(default_factory=Pages)

    @property
    def tables(self) -> tuple[Table, ...]:
        """The open tables, after their steps."""
        return tuple(track.table for track in self.tracks)
