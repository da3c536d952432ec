"""What the menus can have a part of the window do just now, by the names that the actions use."""

from collections.abc import Callable

Abilities = dict[str, Callable[[], object]]
