"""From a question as the user left it to its form and its answer. Both belong in a job."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NoReturn

from desktop.plots.layers.points import MOST_MARKERS_IN_A_PANEL
from engine.api.analyses import ANALYSES, Inquiry, tells_nothing
from engine.api.documents import Question
from engine.api.pictures import raster
from engine.api.tables import Table, summary_of
from engine.core import wording
from engine.core.errors import InputError
from engine.core.settings import Setting
from engine.core.work import Work


def form_of(question: Question, table: Table, work: Work) -> Inquiry:
    """The options alone, so that they can be changed while a slow answer is awaited.

    In place of a result is what keeps the question from being answered, or no words if nothing does.
    """
    form = replace(ANALYSES[question.key], answer=_no_answer).attempt(table, question.options, work)
    values, fault = dict(form.values), form.result
    for option in form.options:
        if option.name not in question.options:
            continue
        wish = question.options[option.name]
        if option.kind == "several":
            values[option.name] = _still_offered(option, wish)
        elif option.kind == "choice":
            if option.name in question.naming and wish not in dict(option.choices) and wish not in table.names:
                fault = fault or f"The column chosen as {option.label} is gone; choose again."
        elif option.applies(form.values):
            try:
                option.check(wish)
            except InputError as refusal:  # or a slip of the finger would quietly give the default
                values[option.name], fault = wish, fault or str(refusal)
    passed_over = tuple(each.name for each in table.columns if tells_nothing(each))
    return Inquiry(form.options, values, fault, ANALYSES[question.key].usual_columns(table), passed_over)


def answer_to(question: Question, form: Inquiry, table: Table, work: Work) -> Inquiry:
    if form.result:
        return form
    attempt = ANALYSES[question.key].attempt(table, form.values, work)
    if len(table) > MOST_MARKERS_IN_A_PANEL:
        raster.warm_up()
    return attempt


def lost_columns(question: Question, form: Inquiry) -> dict[str, tuple[str, ...]]:
    """By option, the chosen columns that it no longer offers."""
    lost = {}
    for option in form.options:
        if option.name in question.naming and (wish := question.options.get(option.name)):
            offered = dict(option.choices)
            lost[option.name] = tuple(each for each in _several(wish) if isinstance(each, str) and each not in offered)
    return {name: columns for name, columns in lost.items() if columns}


def carried_over(earlier: Sequence[Question]) -> dict[str, str]:
    """These mean the same in every analysis of a table, so a new one starts with those of the last."""
    carried: dict[str, Any] = {}
    for question in earlier:
        carried |= {name: question.options[name] for name in ("group", "time", "event") if name in question.options}
        if "event" in question.options:
            carried["positive"] = question.options.get("positive")
    return {
        name: wording.exact(each) if isinstance(each, float) else each
        for name, each in carried.items()
        if each is not None
    }


def started(question: Question, form: Inquiry, carried: Mapping[str, str]) -> Question:
    """A new question, with the columns that it would use ticked, and with what it can take of the `carried`."""
    if form.ticked_at_first:
        question = question.with_option("columns", form.ticked_at_first, names_columns=True)
    for option in form.options:
        if option.name != "positive" and (name := carried.get(option.name)) and name in dict(option.choices):
            question = question.with_option(option.name, name, names_columns=True)
    if "event" in question.options and "positive" in carried:
        question = question.with_option("positive", carried["positive"], names_columns=False)
    return question


def with_selected(question: Question, form: Inquiry, table: Table, selected: Sequence[str]) -> Question:
    """Gives the selected columns their parts. One alone is ignored, since some column is always selected."""
    if len(selected) < 2:
        return question
    needs, left = ANALYSES[question.key].needs, list(selected)
    parts = [each for each in form.options if not each.advanced and offers_columns(each, table)]
    lists = [each for each in parts if each.kind == "several"]
    singles = [each for each in parts if each.kind == "choice"]
    if lists:  # the selection is mainly for the list, so what was carried over keeps its part
        left = [name for name in left if name not in (question.options.get(each.name) for each in singles)]
        singles = [each for each in singles if each.name in needs and each.name not in question.options]
    for part in sorted(singles, key=lambda each: (each.name not in needs, each.name not in ("group", "event"))):
        if suited := [name for name in left if name in dict(part.choices)]:
            left.remove(name := _likeliest(part.name, suited, table))
            if question.options.get(part.name) != name:
                stale = {each for each, held in question.options.items() if held == name and each in question.naming}
                stale |= {"positive"} if part.name == "event" else set()
                kept = {each: held for each, held in question.options.items() if each not in stale}
                question = replace(question, options=kept).with_option(part.name, name, names_columns=True)
    for part in lists[:1]:
        ticked = _still_offered(part, tuple(left))[: int(part.high)]
        if len(ticked) > bool(form.ticked_at_first):
            question = question.with_option(part.name, ticked, names_columns=True)
    return question


def _likeliest(part: str, names: list[str], table: Table) -> str:
    """Among equals, an outcome or an event is selected before the groups."""
    if part in ("group", "event"):
        return min(names[::-1] if part == "group" else names, key=lambda name: summary_of(table[name]).distinct)
    return min(names, key=lambda name: (table[name].kind == "date") != (part == "date"))


def offers_columns(option: Setting, table: Table) -> bool:
    """They are offered by their own names, or in pairs. An option named after a column offers its levels."""
    names = set(table.names)
    own = (isinstance(value, tuple) or (value == text and value in names) for value, text in option.choices)
    return "." not in option.name and any(own)


def _no_answer(*_: object) -> NoReturn:
    raise InputError("")


def _several(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def _still_offered(option: Setting, wish: Any) -> tuple[Any, ...]:
    offered = dict(option.choices)
    return tuple(each for each in _several(wish) if each in offered)
