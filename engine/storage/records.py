"""Records as JSON plus arrays, and back. The schema names their fields, whose annotations say what is allowed."""

import dataclasses
import hashlib
import math
import types
import typing
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from engine.core.errors import InputError
from engine.core.integrity import IntegrityError, require, require_array
from engine.core.tasks import Task
from engine.core.work import Work
from engine.predictors.model import Model
from engine.storage.migrations import RETIRED_FIELDS, upgraded
from engine.storage.schema import DRAWN, FAMILIES, RECORDS
from engine.tables.table import Step

ArrayAt = Callable[[int], np.ndarray]

HEADER_BYTES = 128
# JSON has no words for them.
NOT_FINITE = [{"number": "nan"}, {"number": "inf"}, {"number": "-inf"}]


class Arrays:
    """Those of a record, each kept once: runs on one table have most of theirs in common."""

    def __init__(self, work: Work) -> None:
        self.distinct: list[np.ndarray] = []
        self.unpacked_bytes = 0
        self._places: dict[object, int] = {}
        self._work = work

    def place_of(self, array: np.ndarray) -> int:
        self._work.check()
        array = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
        self.unpacked_bytes += array.nbytes + HEADER_BYTES
        key = array.dtype.str, array.shape, hashlib.sha256(array.reshape(-1).view(np.uint8).data).digest()
        if key not in self._places:
            self._places[key] = len(self.distinct)
            self.distinct.append(array)
        return self._places[key]


def flatten(value: Any, arrays: Arrays) -> Any:
    """Plain JSON data, in which each array stands as its place among `arrays`."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, np.ndarray):
        return {"array": arrays.place_of(value)}
    if isinstance(value, pa.Array | pa.ChunkedArray):
        return flatten(_text_arrays(value), arrays)
    if dataclasses.is_dataclass(value):
        kind: Any = type(value)
        record = RECORDS[kind]
        fields = {name: flatten(getattr(value, own), arrays) for name, own in record.attributes.items()}
        return {_family(kind): record.tag, "fields": fields} if record.tag else fields
    if isinstance(value, Mapping):
        return {key: flatten(item, arrays) for key, item in value.items()}
    if isinstance(value, tuple | list | frozenset):
        return [flatten(item, arrays) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return {"number": str(value)} if isinstance(value, float) and not math.isfinite(value) else value


def rebuild(kind: Any, data: Any, array_at: ArrayAt, finite: bool = False) -> Any:
    """A value of this type from what `flatten` made; anything else is `IntegrityError`. Defaults may be absent.

    The numbers that a model or a step computes with must be `finite`. A score or a picture's need not.
    """
    if kind is Task:
        require(data in list(Task))
        return Task(data)
    if kind is Any:
        return _plain(data)
    if kind is float and not finite and data in NOT_FINITE:
        return float(data["number"])
    if kind in (bool, int, float, str):
        require(type(data) is kind or (kind is float and type(data) is int))
        require(kind in (bool, str) or (abs(data) < 2**63 if type(data) is int else math.isfinite(data)))
        return kind(data)
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        if data is None and types.NoneType in arguments:
            return None
        return rebuild(_alternative(arguments, data), data, array_at, finite)
    if origin is Literal:
        require(data in arguments)
        return data
    if origin in (tuple, frozenset):
        require(isinstance(data, list | tuple))
        kinds = arguments[:1] * len(data) if origin is frozenset or arguments[-1] is ... else arguments
        require(len(kinds) == len(data))
        return origin(rebuild(each, item, array_at, finite) for each, item in zip(kinds, data, strict=True))
    require(isinstance(data, dict))
    if origin is Mapping:
        return {key: rebuild(arguments[1], item, array_at) for key, item in data.items()}
    if kind is np.ndarray:
        return array_at(rebuild(int, data.get("array"), array_at))
    if kind in (pa.Array, pa.ChunkedArray):
        texts = _texts(*(rebuild(np.ndarray, data.get(name), array_at) for name in ("offsets", "bytes", "gaps")))
        return texts if kind is pa.Array else pa.chunked_array([texts])
    return _record(kind, data, array_at, finite or issubclass(kind, Model | Step))


def rebuild_plain(kind: Any, data: Any) -> Any:
    """For a value that holds no arrays."""

    def no_array(_: int) -> np.ndarray:
        raise IntegrityError

    return rebuild(kind, data, no_array)


def _record(kind: Any, data: Any, array_at: ArrayAt, finite: bool) -> Any:
    if family := _family(kind):
        data = upgraded(data)
        tagged = [each for each, record in FAMILIES[family].items() if record.tag == data.get(family)]
        require(tagged and issubclass(tagged[0], kind))
        kind, data = tagged[0], data.get("fields")
    own, hints = RECORDS[kind].attributes, _hints(kind)
    require(isinstance(data, dict) and data.keys() <= own.keys() | RETIRED_FIELDS)
    fields = {own[name]: rebuild(hints[own[name]], data[name], array_at, finite) for name in own if name in data}
    try:
        record = kind(**fields)
    except (TypeError, InputError):
        raise IntegrityError from None
    if isinstance(record, Step):
        record.verify()
    return record


@cache
def _hints(kind: Any) -> dict[str, Any]:
    return typing.get_type_hints(kind)


def _alternative(kinds: tuple[Any, ...], data: Any) -> Any:
    """Which type of a union the data stands for."""
    if kinds[0] in DRAWN:
        named = {DRAWN[kind].tag: kind for kind in kinds if kind in DRAWN}
        require(isinstance(data, dict) and isinstance(data.get("drawn"), str) and data["drawn"] in named)
        return named[data["drawn"]]
    if float in kinds and type(data) is float:
        return float
    return next((kind for kind in kinds if typing.get_origin(kind) is Literal and isinstance(data, str)), kinds[0])


def _plain(data: Any) -> Any:
    if isinstance(data, dict):
        return float(data["number"]) if data in NOT_FINITE else {key: _plain(item) for key, item in data.items()}
    return tuple(map(_plain, data)) if isinstance(data, list) else data


@cache
def _family(kind: type) -> str:
    """The key of the tag that this class, or each of its subclasses, is stored with."""
    return next((key for key, records in FAMILIES.items() if any(issubclass(each, kind) for each in records)), "")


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
        raise IntegrityError from None
    return texts
