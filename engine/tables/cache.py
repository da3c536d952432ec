"""Slow findings are kept with their table, so that ten methods pay for them once."""

from collections.abc import Callable, Hashable
from typing import Any
from weakref import WeakKeyDictionary

from engine.core.compiled import serial_blas
from engine.core.work import Result
from engine.tables.table import Table

MOST_REMEMBERED = 100
_found: WeakKeyDictionary[Table, dict[Hashable, Any]] = WeakKeyDictionary()


def remembered_for(table: Table, key: Hashable, find: Callable[[], Result]) -> Result:
    """What `find` gives must not hold the table, or it would never be freed."""
    known = _found.setdefault(table, {})
    if (found := known.get(key)) is None:
        if len(known) >= MOST_REMEMBERED:
            known.clear()
        with serial_blas():
            found = known[key] = (find(),)
    return found[0]
