"""Frozen records as JSON plus arrays, and back. The records' own annotations say what is allowed."""

import dataclasses
import math
import types
import typing
from collections.abc import Callable, Mapping
from typing import Any, Literal

import numpy as np

from engine.models.shape import Shape, Unsound, require


def flatten(value: Any, arrays: list[np.ndarray]) -> Any:
    """Plain JSON data. Each array is appended to `arrays` and stands as its place there."""
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if dataclasses.is_dataclass(value):
        fields = {field.name: flatten(getattr(value, field.name), arrays) for field in dataclasses.fields(value)}
        return {"shape": value.stored_as, "fields": fields} if isinstance(value, Shape) else fields
    if isinstance(value, Mapping):
        return {key: flatten(item, arrays) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [flatten(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def rebuild(kind: Any, data: Any, array_at: Callable[[int], np.ndarray]) -> Any:
    """A value of this type from what `flatten` made; anything else is `Unsound`. Defaults may be absent."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if kind is Any:
        return tuple(data) if isinstance(data, list) else data
    if origin in (types.UnionType, typing.Union):
        return None if data is None else rebuild(arguments[0], data, array_at)
    if origin is Literal:
        require(data in arguments)
        return data
    if origin is tuple:
        require(isinstance(data, list))
        return tuple(rebuild(arguments[0], item, array_at) for item in data)
    if kind in (bool, int, float, str):
        require(type(data) is kind or (kind is float and type(data) is int))
        require(kind in (bool, str) or (abs(data) < 2**63 if type(data) is int else math.isfinite(data)))
        return kind(data)
    require(isinstance(data, dict))
    if origin is Mapping:
        return {key: rebuild(arguments[1], item, array_at) for key, item in data.items()}
    if kind is np.ndarray:
        return array_at(rebuild(int, data.get("array"), array_at))
    if issubclass(kind, Shape):
        name = rebuild(str, data.get("shape"), array_at)
        require(name in Shape.stored and issubclass(Shape.stored[name], kind) and isinstance(data.get("fields"), dict))
        kind, data = Shape.stored[name], data["fields"]
    hints = typing.get_type_hints(kind)
    require(set(data) <= {field.name for field in dataclasses.fields(kind)})
    try:
        return kind(**{name: rebuild(hints[name], item, array_at) for name, item in data.items()})
    except TypeError:
        raise Unsound from None
