"""All of the work in a window, at one moment."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from engine.edits.history import Track
from engine.evaluate.run import Run
from engine.models.model import Model
from engine.pins import Pin
from engine.tables.table import Table


def is_simple(option: object) -> bool:
    """Whether a picture's option has a value that can be stored."""
    return all(map(is_simple, option)) if isinstance(option, tuple | list) else isinstance(option, str | Real | None)


@dataclass(frozen=True)
class PictureChoices:
    """The picture on show in a list, each picture's options by its key, and the user's own titles.

    A wording is a role, the words that it replaces, and the new words.
    """

    view: str = ""
    options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    wordings: tuple[tuple[str, str, str], ...] = ()


@dataclass(frozen=True)
class PredictChoices:
    """`model` is a place among the project's runs followed by its models. `case` is what is typed under One case."""

    model: int | None = None
    coverage: int | None = None
    stand_ins: Mapping[str, str | None] = field(default_factory=dict)
    one_case: bool = False
    case: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Pages:
    """What is on show. `table` and `run` are places in the project's lists. An unknown name is passed over."""

    page: str = ""
    table: int = 0
    columns: tuple[str, ...] = ()
    selection: np.ndarray | None = None
    run: int | None = None
    pictures: Mapping[str, PictureChoices] = field(default_factory=dict)
    predict: PredictChoices = field(default_factory=PredictChoices)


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
