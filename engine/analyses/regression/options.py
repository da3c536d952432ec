"""What the user chooses for a regression."""

import re
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from engine.analyses.choices import Levels, column_option, columns_option, is_grouping, is_number, reference_option
from engine.analyses.regression.outcomes import FAMILIES, usual_non_event
from engine.analyses.survival.cohort import positive_option
from engine.core import wording
from engine.core.settings import Setting, Values
from engine.tables.column import Column
from engine.tables.summary import summary_of
from engine.tables.table import Table
from engine.validation.dataset import at_rows
from engine.validation.events import could_be_event

MOST_CODED_GROUPS, MOST_PAIRED, MOST_INTERACTIONS = 10, 40, 20
REGRESSION_ROLES, COX_ROLES = ("outcome", "subject", "exposure"), ("time", "event", "subject")


class PairsSetting(Setting):
    """Each pair is offered once, and taken in either order or as text: 'dose*supp'."""

    def check(self, value: Any) -> Any:
        offered = {frozenset(pair): pair for pair, _ in self.choices}
        given = list(value) if isinstance(value, list | tuple) else [value]
        for place, each in enumerate(given):
            names = re.split(r"\s*[*×:]\s*", each) if isinstance(each, str) else each
            if isinstance(names, list | tuple):
                given[place] = offered.get(frozenset(map(str, names)), each)
        return super().check(given)


def _inputs(table: Table) -> Setting:
    help = "Each is judged with the others held fixed. The answer leads with the first."
    return columns_option(
        table, "inputs", "Inputs (main one first)", help, lambda each: each.continuous or is_grouping(each)
    )


def _subject_options(table: Table) -> tuple[Setting, ...]:
    help = "The column that says whose row it is, where a patient or the like has several."
    subject = column_option(table, "subject", "Subject", help, lambda each: each.kind != "date", "Automatic")
    help = "Make no allowance for subjects that have several rows."
    return subject, Setting("independent", "Treat rows as independent", help, "flag", False, advanced=True)


def regression_options(table: Table) -> tuple[Setting, ...]:
    help = "What is to be explained: a number, a yes or no, ordered levels or a count."
    outcome = column_option(table, "outcome", "Outcome", help, lambda each: is_number(each) or is_grouping(each))
    kinds = ((None, "Automatic"), *FAMILIES.items())
    family = Setting("family", "Kind of outcome", "This decides the model.", "choice", choices=kinds)
    help = "For a count: the time or the population that each row's count is out of."
    exposure = replace(column_option(table, "exposure", "Counted over", help, is_number, "None"), advanced=True)
    help = "For a number: use robust standard errors if the residuals clearly differ in spread."
    robust = Setting("robust", "Allow for unequal spread", help, "flag", True, advanced=True)
    return outcome, _inputs(table), family, *_subject_options(table), exposure, robust


def cox_options(table: Table) -> tuple[Setting, ...]:
    time = column_option(table, "time", "Time", "How long each row was followed.", is_number)
    event = column_option(table, "event", "Event", "Whether the event ended that time.", could_be_event)
    return time, event, _inputs(table), *_subject_options(table)


def regression_further(table: Table, chosen: Values) -> tuple[Setting, ...]:
    columns = _in_use(table, chosen, REGRESSION_ROLES)
    pairs = tuple((pair, " × ".join(pair)) for pair in combinations(chosen["inputs"][:MOST_PAIRED], 2))
    help = "Pairs of inputs in which the effect of one may depend on the other."
    options = [PairsSetting("interactions", "Interactions", help, "several", (), high=MOST_INTERACTIONS, choices=pairs)]
    outcome = columns.pop(chosen["outcome"])
    references = _references([columns[name] for name in chosen["inputs"] if name in columns])
    if summary_of(outcome).distinct == 2 and chosen["family"] in (None, "logistic"):
        levels = Levels.of(outcome)
        usual = float(levels.names[0]) if outcome.continuous else usual_non_event(levels)
        label, help = f"{outcome.name}: no event is", "The odds are those of the other value."
        option = _labelled(reference_option(outcome), outcome)
        references.insert(0, replace(option, label=label, help=help, default=usual))
    return (*options, *references)


def cox_further(table: Table, chosen: Values) -> tuple[Setting, ...]:
    columns, event = _in_use(table, chosen, COX_ROLES), table[chosen["event"]]
    return _labelled(positive_option(event), event), *_references([columns[name] for name in chosen["inputs"]])


def _in_use(table: Table, chosen: Values, roles: tuple[str, ...]) -> dict[str, Column]:
    """Without the rows that have gaps, so that only levels which take part are offered."""
    columns = [table[name] for name in (*(chosen[role] for role in roles), *chosen["inputs"]) if name is not None]
    rows = np.flatnonzero(~np.logical_or.reduce([each.gaps for each in columns]))
    return {each.name: at_rows(each, rows) if len(rows) else each for each in columns}


def _references(columns: list[Column]) -> list[Setting]:
    return [_reference(each) for each in columns if summary_of(each).distinct and _may_be_groups(each)]


def _may_be_groups(column: Column) -> bool:
    return column.kind == "category" or (is_number(column) and summary_of(column).distinct <= MOST_CODED_GROUPS)


def _labelled(option: Setting, column: Column) -> Setting:
    """The levels of a number are numbers, so that a program may give 1 or '1'."""
    if not column.continuous:
        return option
    return replace(option, choices=tuple((value and float(value), label) for value, label in option.choices))


def _reference(column: Column) -> Setting:
    """A number is an amount until it is given a reference level, unless it only says yes or no, as 0 and 1 do."""
    option = _labelled(reference_option(column), column)
    if not column.continuous:
        return option
    values = [value for value, _ in option.choices]
    if len(values) == 2 and values[1] - values[0] == 1:
        return replace(option, default=values[0])
    help = f"Choose a value to treat {wording.quoted(column.name)} as groups, each compared with that one."
    return replace(option, help=help, default=None, choices=((None, "None: it is an amount"), *option.choices))
