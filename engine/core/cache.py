"""Slow results are kept beside the immutable object that they describe, for as long as it lives."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

from engine.core.work import Work

Function = TypeVar("Function", bound=Callable[..., Any])


def _all_but_work(*arguments: Any) -> Hashable:
    return tuple(each for each in arguments if not isinstance(each, Work))


def cached(key: Callable[..., Hashable] = _all_but_work, last_only: bool = False) -> Callable[[Function], Function]:
    """For a function of an owner, such as a run, and of further positional arguments, of which `key` makes the key.

    A result must not hold its owner, or neither would be freed. A copy of the owner starts with nothing.
    """

    def decorate(function: Function) -> Function:
        results: WeakKeyDictionary[Any, dict[Hashable, Any]] = WeakKeyDictionary()

        @wraps(function)
        def look_up(owner: Any, *arguments: Any) -> Any:
            known, asked = results.setdefault(owner, {}), key(*arguments)
            if asked in known:
                return known[asked]
            result = function(owner, *arguments)
            if last_only:
                results[owner] = {asked: result}
            else:
                known[asked] = result
            return result

        return cast(Function, look_up)

    return decorate
