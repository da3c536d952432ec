"""All of the work in a window at one moment, with the pictures kept for the report."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, Literal

import numpy as np

from engine.core.charts import Chart, Picture
from engine.core.errors import InputError
from engine.edits.history import Track
from engine.explore.builder.board import Board
from engine.predictors.model import Model
from engine.tables.table import Table
from engine.training.run import Run

Zoom = tuple[tuple[float, float], tuple[float, float]]


@dataclass(frozen=True, eq=False)
class Pin:
    """`origin` names the run or the table that the picture is of, as it may be gone by the time of the report.

    `zoom` holds the values in view across and up, if the user moved the picture.
    `lineage` is its table's, if that is known, and `view` is the key of the view that drew it.
    """

    picture: Picture
    caption: str
    origin: str = ""
    zoom: Zoom | None = None
    lineage: str = ""
    view: str = ""


def pinned(
    picture: Picture, caption: str, origin: str, zoom: Zoom | None = None, lineage: str = "", view: str = ""
) -> Pin:
    """Without the quick fixes and the table that make a picture interactive, a pin is plain data."""
    picture = replace(picture, fixes=())
    plain = replace(picture, rows_of=None) if isinstance(picture, Chart) else picture
    return Pin(plain, caption, origin, zoom, lineage, view)


def lineage_of(table: Table) -> str:
    """The same for every version of a table, and different for another file's, even one of the same name."""
    source = table.source
    read_from = source and (source.path, source.text, source.options.sheet, *source.more)
    return hashlib.sha256(ascii((table.name, read_from)).encode()).hexdigest()


def is_simple(option: object) -> bool:
    """Whether a picture's option has a value that can be stored."""
    return all(map(is_simple, option)) if isinstance(option, tuple | list) else isinstance(option, str | Real | None)


@dataclass(frozen=True)
class PictureChoices:
    """The picture on show in a list, each picture's options by its key, and the user's own styling.

    A wording is a role, the words that it replaces, and the new words; a colour is the same, with '#rrggbb' last.
    A range is a chart's place, an axis and two ends, and a line a place, an axis, a value and a label.
    """

    view: str = ""
    options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    wordings: tuple[tuple[str, str, str], ...] = ()
    colours: tuple[tuple[str, str, str], ...] = ()
    ranges: tuple[tuple[str, Literal["x", "y"], float | None, float | None], ...] = ()
    lines: tuple[tuple[str, Literal["x", "y"], float, str], ...] = ()
    greyscale: bool = False


@dataclass(frozen=True)
class PredictChoices:
    """`model` is a place among the project's runs followed by its models. `case` is what is typed under One case."""

    model: int | None = None
    coverage: int | None = None
    stand_ins: Mapping[str, str | None] = field(default_factory=dict)
    one_case: bool = False
    case: Mapping[str, str] = field(default_factory=dict)
    reasons: int = 0
    times: str = ""


@dataclass(frozen=True)
class Question:
    """An analysis by its key, with the options that the user set. Those in `naming` hold the names of columns."""

    key: str
    options: Mapping[str, Any] = field(default_factory=dict)
    naming: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not is_simple(tuple(self.options.values())):
            raise InputError("An option of an analysis must be text, a number or a list of them.")

    @property
    def columns(self) -> list[str]:
        values = [self.options.get(name) for name in self.naming]
        parts = (each for value in values for each in (value if isinstance(value, tuple) else [value]))
        return list(dict.fromkeys(each for each in parts if isinstance(each, str)))

    def with_option(self, name: str, value: Any, names_columns: bool) -> "Question":
        naming = (*self.naming, name) if names_columns and name not in self.naming else self.naming
        return Question(self.key, {**self.options, name: value}, naming)

    def renamed(self, names: Mapping[str, str]) -> "Question":
        """A column may also be in an option's own name, as in `reference.arm`."""

        def value_of(value: Any) -> Any:
            return tuple(map(value_of, value)) if isinstance(value, tuple) else names.get(value, value)

        def name_of(option: str) -> str:
            kind, dot, column = option.partition(".")
            return kind + dot + names.get(column, column)

        options = {
            name_of(name): value_of(each) if name in self.naming else each for name, each in self.options.items()
        }
        return Question(self.key, options, self.naming)


@dataclass(frozen=True, eq=False)
class Pages:
    """What is on show. `table` and `run` are places in the project's lists. An unknown name is passed over.

    Each open table has one of `boards` and one list of `questions`. `question` is a place in that of `table`.
    """

    page: str = ""
    table: int = 0
    columns: tuple[str, ...] = ()
    selection: np.ndarray | None = None
    run: int | None = None
    pictures: Mapping[str, PictureChoices] = field(default_factory=dict)
    predict: PredictChoices = field(default_factory=PredictChoices)
    boards: tuple[Board, ...] = ()
    explore_tab: str = "Chart"
    questions: tuple[tuple[Question, ...], ...] = ()
    question: int | None = None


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
