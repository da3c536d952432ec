"""A chart as the user built it: plain values, enough to draw it again for another version of the table."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

SLOTS = ("x", "y", "colour", "size", "split")


@dataclass(frozen=True)
class ChartSpec:
    """The slots hold names of columns, and `more` those that stand beside `x`, as rating questions do.

    `view` is a key of `TABLE_VIEWS`, or empty for the one that suits best. `options` are that view's other options.
    """

    x: str | None = None
    y: str | None = None
    colour: str | None = None
    size: str | None = None
    split: str | None = None
    more: tuple[str, ...] = ()
    view: str = ""
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(name for name in (*(getattr(self, slot) for slot in SLOTS), *self.more) if name is not None)

    def renamed(self, names: Mapping[str, str | None]) -> "ChartSpec":
        """A column whose new name is None leaves its slot."""
        slots: dict[str, Any] = {slot: names.get(getattr(self, slot), getattr(self, slot)) for slot in SLOTS}
        return replace(self, more=tuple(filter(None, (names.get(name, name) for name in self.more))), **slots)
