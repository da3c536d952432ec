"""A picture that the user can ask for, with the options that it offers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from engine.core.charts import Picture
from engine.core.compiled import serial_blas
from engine.core.errors import InputError
from engine.core.notes import QuickFix
from engine.core.settings import Setting, Values, resolve
from engine.core.work import Work

Subject = TypeVar("Subject")


@dataclass(frozen=True)
class Drawing:
    """The options on offer, the values used, and the picture or the reason why there is none."""

    options: tuple[Setting, ...]
    values: Values
    picture: Picture | str
    fixes: tuple[QuickFix, ...] = ()


@dataclass(frozen=True)
class View(Generic[Subject]):
    """`further` gives the options that depend on the values of `options`, such as the range of a chosen column.

    They and `make` may all be slow, and may refuse. If `lasting` is given, only those options carry over to another
    subject. `section` is the heading that it is listed under. `draft` makes a rougher picture in time for a drag.
    """

    key: str
    label: str
    help: str
    make: Callable[[Subject, Values, Work], Picture]
    options: Callable[[Subject], tuple[Setting, ...]] = lambda _: ()
    further: Callable[[Subject, Values], tuple[Setting, ...]] = lambda _, __: ()
    lasting: tuple[str, ...] | None = None
    section: str = ""
    draft: Callable[[Subject, Values, Work], Picture] | None = None

    def draw(self, subject: Subject, chosen: Values | None = None, work: Work | None = None) -> Picture:
        with serial_blas():
            options, chosen = self.options(subject), chosen or {}
            first = {each.name: chosen[each.name] for each in options if each.name in chosen}
            options += self.further(subject, resolve(options, first, self.label))
            return self.make(subject, resolve(options, chosen, self.label), work or Work())

    def attempt(self, subject: Subject, wishes: Values, work: Work, draft: bool = False) -> Drawing:
        """For a window whose choices may date from another subject: those that no longer fit give way to defaults."""
        options: tuple[Setting, ...] = ()
        values: Values = {}
        try:
            options = self.options(subject)
            values = granted(options, wishes)
            options += self.further(subject, values)
            values = granted(options, wishes)
            make = self.draft if draft and self.draft else self.make
            with serial_blas():
                return Drawing(options, values, make(subject, values, work))
        except InputError as refusal:
            return Drawing(options, values, str(refusal), refusal.fixes)


def listed(sections: Mapping[str, Iterable[View[Subject]]]) -> dict[str, View[Subject]]:
    return {view.key: replace(view, section=section) for section, views in sections.items() for view in views}


def granted(options: tuple[Setting, ...], wishes: Values) -> Values:
    """Each option as wished, or its default where the wish does not fit."""
    values = {option.name: option.default for option in options}
    for option in options:
        with suppress(InputError, KeyError):
            values[option.name] = option.check(wishes[option.name])
    return values


def pick(
    name: str,
    label: str,
    help: str,
    names: Sequence[str],
    default: str | None = None,
    none: str = "",
    when: tuple[str, tuple[object, ...]] | None = None,
) -> Setting:
    """A choice among the user's own columns or classes. `none` labels the choice of none of them."""
    options = (*(((None, none),) if none else ()), *((each, each) for each in names))
    return Setting(name, label, help, kind="choice", default=default or options[0][0], choices=options, when=when)
