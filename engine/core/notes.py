"""What the engine tells the user about anything that it dropped, assumed or repaired, and what one click can do."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from string import Formatter
from typing import Any

from engine.core import wording
from engine.core.sentences import DIRECTIONS, SENTENCES


@dataclass(frozen=True, eq=False)
class QuickFix:
    """A remedy or a next step, as a button. Each kind is declared beside what it acts on."""

    label: str


@dataclass(frozen=True, eq=False)
class Retrain(QuickFix):
    """With these fields of the `TrainRequest` changed."""

    changes: Mapping[str, Any]


@dataclass(frozen=True)
class Note:
    """One plain sentence, which logic knows by its `code`. A warning should change how far a result is trusted.

    A stored note keeps its text and its code, but not the `params` that it was worded from.
    """

    text: str
    columns: tuple[str, ...] = ()
    warning: bool = False
    fixes: tuple[QuickFix, ...] = field(default=(), compare=False)
    code: str = ""
    params: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @classmethod
    def of(
        cls,
        code: str,
        columns: Iterable[str] = (),
        /,
        *,
        warning: bool = False,
        fixes: Iterable[QuickFix] = (),
        **params: Any,
    ) -> "Note":
        columns = tuple(columns)
        text = sentence(code, columns=columns, **params) + DIRECTIONS.get(code, "")
        return cls(text, columns, warning, tuple(fixes), code, params)

    @property
    def statement(self) -> str:
        """For a reader who is not at the window."""
        return self.text.removesuffix(DIRECTIONS.get(self.code, ""))

    def __str__(self) -> str:
        return self.text


def sentence(code: str, /, **params: Any) -> str:
    return _Wording().vformat(SENTENCES[code], (), params)


class _Wording(Formatter):
    """Beside Python's own formats, a sentence may use these.

    {name:q} “age”        {columns:names} “a” and “b”   {parts:listed} a and b   {rows:#row} 2 rows
    {mean:n} 1,235        {share:%} 12%                 {rows:is|are} by the number, or by the length of a list
    {mean:n2} 0.12        {columns:names1} “a” and 2 more                        {gaps:counts} “a” (3) and “b” (1)
    """

    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec.startswith("#"):
            return wording.count(value, *format_spec[1:].split("|"))
        if "|" in format_spec:
            return format_spec.split("|")[(len(value) if hasattr(value, "__len__") else value) != 1]
        if format_spec[-1:].isdigit() and format_spec[:-1] in _SHOWN:
            return _SHOWN[format_spec[:-1]](value, int(format_spec[-1]))
        show = _SHOWN.get(format_spec)
        return show(value) if show else format(value, format_spec)


_SHOWN: dict[str, Any] = {
    "q": wording.quoted,
    "names": wording.names,
    "listed": wording.listed,
    "n": wording.number,
    "%": wording.percent,
    "counts": lambda counts: wording.listed(f"{wording.quoted(name)} ({count:,})" for name, count in counts.items()),
}
