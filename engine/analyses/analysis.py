"""A question that can be asked of a table, and its answer."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from engine.core import wording
from engine.core.charts import Chart, Sheet
from engine.core.errors import InputError
from engine.core.notes import Note, QuickFix
from engine.core.settings import Setting, Values, resolve
from engine.core.views import granted
from engine.core.work import Work
from engine.tables.table import Table

ESTIMATES = ("term", "estimate", "low", "high", "statistic", "p")


@dataclass(frozen=True, eq=False)
class Result:
    """`summary` gives the effect and its interval, then p, and names the method. `methods` is a paragraph for a paper.

    `tables` are as a journal prints them: every cell is finished text, and a caption is the footnote. The first of
    them and of the `charts` are the main ones.
    """

    title: str
    summary: str
    estimates: pd.DataFrame
    notes: tuple[Note, ...] = ()
    charts: tuple[Chart, ...] = ()
    tables: tuple[Sheet, ...] = ()
    methods: str = ""
    fixes: tuple[QuickFix, ...] = ()


@dataclass(frozen=True, eq=False)
class Inquiry:
    """The options on offer, the values used, and the result or the reason why there is none."""

    options: tuple[Setting, ...]
    values: Values
    result: Result | str
    ticked_at_first: tuple[str, ...] = ()
    passed_over: tuple[str, ...] = ()  # when all are ticked at once


@dataclass(frozen=True)
class Analysis:
    """`textbook` has the names of its methods, to search by. `icon` is a name in Material Design's set.

    The options named in `needs` have no default. `further` gives those that depend on the others, such as
    `reference.arm` for each category among the inputs. `presets` has the options that a textbook name stands
    for, and `usual_columns` gives those that are used when the option `columns` is empty.
    """

    key: str
    question: str
    help: str
    textbook: tuple[str, ...]
    icon: str
    answer: Callable[[Table, Values, Work], Result]
    options: Callable[[Table], tuple[Setting, ...]]
    needs: tuple[str, ...]
    further: Callable[[Table, Values], tuple[Setting, ...]] = lambda _, __: ()
    presets: Mapping[str, Values] = field(default_factory=dict, compare=False)
    usual_columns: Callable[[Table], tuple[str, ...]] = lambda _: ()

    def run(self, table: Table, given: Values, work: Work) -> Result:
        given, options = _flattened(given), self.options(table)
        first = {each.name: given[each.name] for each in options if each.name in given}
        options += self.further(table, self._complete(options, resolve(options, first, self.key)))
        return self.answer(table, resolve(options, given, self.key), work)

    def attempt(self, table: Table, wishes: Values, work: Work) -> Inquiry:
        """For a window whose choices may date from another version of the table."""
        attempt = Inquiry((), {}, "")
        try:
            options = self.options(table)
            attempt = Inquiry(options, granted(options, wishes), "")
            _refuse_lost_columns(options, wishes)
            options += self.further(table, self._complete(options, attempt.values))
            attempt = Inquiry(options, granted(options, wishes), "")
            return replace(attempt, result=self.answer(table, attempt.values, work))
        except InputError as refusal:
            return replace(attempt, result=str(refusal))

    def _complete(self, options: Iterable[Setting], values: Values) -> Values:
        if lacking := [each.label for each in options if each.name in self.needs and values[each.name] in (None, ())]:
            raise InputError(f"Choose {wording.listed(lacking)}.")
        return values


def estimates_of(rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """Each row has a `term` and those of the other `ESTIMATES` that apply. Further keys become further columns."""
    frame = pd.DataFrame(list(rows))
    frame = frame.reindex(columns=list(dict.fromkeys([*ESTIMATES, *frame.columns])))
    return frame.astype(dict.fromkeys(ESTIMATES[1:], float))


def _flattened(given: Values) -> dict[str, Any]:
    """`reference={"arm": "placebo"}` is the option `reference.arm`."""
    plain = {name: value for name, value in given.items() if not isinstance(value, Mapping)}
    nested = {name: value for name, value in given.items() if name not in plain}
    return plain | {f"{name}.{part}": value for name, parts in nested.items() for part, value in parts.items()}


def _refuse_lost_columns(options: Iterable[Setting], wishes: Values) -> None:
    """Answering without a column that was asked for would answer another question."""
    for option in options:
        if option.kind in ("choice", "several") and wishes.get(option.name):
            try:
                option.check(wishes[option.name])
            except InputError:
                raise InputError(
                    f"A column chosen as {option.label} is gone, or no longer suits; choose again."
                ) from None
