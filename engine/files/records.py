"""Frozen records as JSON plus arrays, and back. The records' own annotations say what is allowed."""

import dataclasses
import math
import types
import typing
from collections.abc import Callable, Mapping
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from engine.edits.catalogue import Step
from engine.models.shape import Shape, Unsound, require, require_array

# Records of these families are stored with the name of their kind, under this key.
FAMILIES: dict[type[Shape] | type[Step], str] = {Shape: "shape", Step: "step"}


def flatten(value: Any, arrays: list[np.ndarray]) -> Any:
    """Plain JSON data. Each array is appended to `arrays` and stands as its place there."""
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if isinstance(value, pa.Array | pa.ChunkedArray):
        return flatten(_text_arrays(value), arrays)
    if dataclasses.is_dataclass(value):
        fields = {field.name: flatten(getattr(value, field.name), arrays) for field in dataclasses.fields(value)}
        family = _family(type(value))
        return {FAMILIES[family]: getattr(value, "stored_as"), "fields": fields} if family else fields  # noqa: B009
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
    if kind in (pa.Array, pa.ChunkedArray):
        texts = _texts(*(rebuild(np.ndarray, data.get(name), array_at) for name in ("offsets", "bytes", "gaps")))
        return texts if kind is pa.Array else pa.chunked_array([texts])
    if family := _family(kind):
        name = rebuild(str, data.get(FAMILIES[family]), array_at)
        require(name in family.stored and issubclass(family.stored[name], kind))
        require(isinstance(data.get("fields"), dict))
        kind, data = family.stored[name], data["fields"]
    hints = typing.get_type_hints(kind)
    require(set(data) <= {field.name for field in dataclasses.fields(kind)})
    try:
        record = kind(**{name: rebuild(hints[name], item, array_at) for name, item in data.items()})
    except TypeError:
        raise Unsound from None
    if isinstance(record, Step):
        record.verify()
    return record


def _family(kind: type) -> type[Shape] | type[Step] | None:
    return next((family for family in FAMILIES if issubclass(kind, family)), None)


def _text_arrays(texts: pa.Array | pa.ChunkedArray) -> dict[str, np.ndarray]:
    chunks = texts.chunks if isinstance(texts, pa.ChunkedArray) else [texts]
    whole = pa.concat_arrays([pa.array([], pa.string()), *(chunk.cast(pa.string()) for chunk in chunks)])
    _, offsets, letters = whole.buffers()
    return {
        "offsets": np.frombuffer(offsets, np.int32, len(whole) + 1),
        "bytes": np.frombuffer(letters or b"", np.uint8),
        "gaps": whole.is_null().to_numpy(zero_copy_only=False),
    }


def _texts(offsets: np.ndarray, letters: np.ndarray, gaps: np.ndarray) -> pa.Array:
    require_array(gaps, np.bool_, None)
    require_array(offsets, np.int32, len(gaps) + 1)
    require_array(letters, np.uint8, None)
    buffers = [pa.py_buffer(each) for each in (np.packbits(~gaps, bitorder="little"), offsets, letters)]
    try:
        texts = pa.Array.from_buffers(pa.string(), len(gaps), buffers)
        texts.validate(full=True)
    except pa.ArrowException:
        raise Unsound from None
    return texts
