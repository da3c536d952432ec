"""What an edit asks the user. A step's `from_form` asks for each field in turn, and returns the step."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from engine.core.errors import InputError
from engine.core.settings import Setting
from engine.tables.column import Column
from engine.tables.table import Table

MOST_LABELS_LISTED = 2_000


@dataclass(frozen=True)
class Entry:
    """A field that a `Setting` cannot describe.

    The answer to "ticks" is some of `choices`. For "labels", `choices` pairs each label with its count of rows, and
    the answer pairs old labels with new. "order" has the same choices, and its answer is the labels in order.
    """

    name: str
    label: str
    help: str
    kind: Literal["text", "ticks", "conditions", "labels", "order", "formula"]
    default: Any = ""
    choices: tuple[tuple[Any, Any], ...] = ()


Field = Setting | Entry


@dataclass
class Form:
    """`column` is the one being looked at. A field that changes is a new one, and goes back to its default.

    A faulty answer is kept as `problem`, so that the fields after it are still shown.
    """

    table: Table
    column: str = ""
    others: Sequence[Table] = ()
    selection: np.ndarray | None = None
    answers: Mapping[Field, Any] = field(default_factory=dict)
    asked: list[Field] = field(default_factory=list)
    problem: str = ""

    def ask(self, asked: Field) -> Any:
        self.asked.append(asked)
        answer = self.answers.get(asked, asked.default)
        if isinstance(asked, Entry) or asked.kind == "choice":
            return answer
        try:
            return asked.check(answer)
        except InputError as refusal:
            self.problem = self.problem or str(refusal)
            return asked.default

    def text(self, name: str, label: str, default: str = "", help: str = "") -> str:
        return self.ask(Entry(name, label, help, "text", default)).strip()

    def choice(
        self, name: str, label: str, options: Iterable[tuple[Any, str]], first: Any = None, help: str = ""
    ) -> Any:
        options = tuple(options)
        default = first if first in dict(options) else options[0][0]
        return self.ask(Setting(name, label, help, "choice", default, choices=options))

    def one_column(self, suits: Callable[[Column], object] = lambda _: True, lacking: str = "") -> Column:
        names = [each.name for each in self.table.columns if suits(each)]
        if not names:
            raise InputError(lacking)
        return self.table[self.choice("column", "Column", as_choices(names), self.column)]

    def ticks(self, name: str, label: str, names: Iterable[str], default: Iterable[str] = (), help: str = "") -> Any:
        return self.ask(Entry(name, label, help, "ticks", tuple(default), as_choices(names)))

    def other_table(self) -> Table:
        if not self.others:
            raise InputError("Only one table is open; open the other with File ▸ Open, and then come back to this one.")
        return self.others[self.choice("table", "Other table", enumerate(each.name for each in self.others))]


def as_choices(names: Iterable[str]) -> tuple[tuple[str, str], ...]:
    return tuple((name, name) for name in names)
