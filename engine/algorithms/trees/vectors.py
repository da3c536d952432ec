"""Vector instructions that numba has no word for. LLVM spells them out for a processor that lacks them.

A `place` counts the entries of a flat array or from a pointer, and is not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from engine.algorithms.instructions import address_of, start_of

WIDTH = 16
_FLOATS, _WHOLES, _TRUTHS = (ir.VectorType(kind, WIDTH) for kind in (ir.FloatType(), ir.IntType(32), ir.IntType(1)))
_PAIR = ir.VectorType(ir.DoubleType(), 2)


class VectorType(types.Type):
    """`WIDTH` float32s in registers, or as many truths. With a second, or a number after it, it acts like an array."""


_VECTOR, _MASK = VectorType("Vector"), VectorType("Mask")
register_model(VectorType)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS if kind == _VECTOR else _TRUTHS)
)


def _spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _VECTOR:
        return value
    single = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_FLOATS(None), single, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, _WHOLES(None))


def _define(symbol: Any, result: VectorType, instruction: Callable[..., Any]) -> None:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return instruction(builder, arguments[0], _spread(context, builder, arguments[1], signature.args[1]))

    type_callable(symbol)(lambda _: lambda first, second: result if first == _VECTOR else None)
    for second in (VectorType, types.Number):
        lower_builtin(symbol, VectorType, second)(build)


_define(operator.add, _VECTOR, ir.IRBuilder.fadd)
_define(operator.mul, _VECTOR, ir.IRBuilder.fmul)
_define(operator.truediv, _VECTOR, ir.IRBuilder.fdiv)
_define(operator.eq, _MASK, lambda builder, *both: builder.fcmp_ordered("==", *both))
_define(operator.ge, _MASK, lambda builder, *both: builder.fcmp_ordered(">=", *both))


@intrinsic
def pointers(_: Any, members: Any) -> Any:
    """The tuple with each array as a pointer to its start, which is one word to hand on where an array is seven."""
    kinds = [types.CPointer(each.dtype) if isinstance(each, types.Array) else each for each in members]
    result = types.BaseTuple.from_types(kinds, getattr(members, "instance_class", None))

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        both = zip(cgutils.unpack_tuple(builder, arguments[0]), members, strict=True)
        return context.make_tuple(builder, result, [start_of(context, builder, *each) for each in both])

    return result(members), build


@intrinsic
def full(_: Any, number: Any) -> Any:
    return _VECTOR(number), lambda context, builder, _, arguments: _spread(context, builder, arguments[0], number)


@intrinsic
def where(_: Any, mask: Any, chosen: Any, other: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        both = (_spread(context, builder, arguments[place], signature.args[place]) for place in (1, 2))
        return builder.select(arguments[0], *both)

    return _VECTOR(_MASK, chosen, other), build


@intrinsic
def as_bits(_: Any, mask: Any) -> Any:
    return types.uint16(_MASK), lambda _, builder, __, arguments: builder.bitcast(arguments[0], ir.IntType(WIDTH))


@intrinsic
def load(_: Any, array: Any, place: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(address_of(context, builder, signature, arguments, _FLOATS), align=4)

    return _VECTOR(array, types.int64), build


@intrinsic
def store(_: Any, array: Any, place: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], address_of(context, builder, signature, arguments, _FLOATS), align=4)

    return types.void(array, types.int64, _VECTOR), build


@intrinsic
def first_best(_: Any, vector: Any) -> Any:
    """The bits of the highest finite entry, less its place after the last four are set; or -1. None may be negative."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.or_(builder.bitcast(arguments[0], _WHOLES), _WHOLES(WIDTH - 1))
        finite = builder.fcmp_ordered("<", arguments[0], _FLOATS(float("inf")))
        ranks = builder.select(finite, builder.sub(bits, _WHOLES(list(range(WIDTH)))), _WHOLES(-1))
        kind, name = ir.FunctionType(cgutils.int32_t, [_WHOLES]), f"llvm.vector.reduce.smax.v{WIDTH}i32"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [ranks])

    return types.int32(_VECTOR), build


@intrinsic
def copy_record(_: Any, target: Any, place: Any, source: Any, source_place: Any) -> Any:
    """Of 16 bytes, in one move."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        record = builder.load(address_of(context, builder, signature, arguments, _PAIR, 2), align=8)
        builder.store(record, address_of(context, builder, signature, arguments, _PAIR), align=8)

    return types.void(target, types.int64, source, types.int64), build


@intrinsic
def take_marks(_: Any, marks: Any, place: Any) -> Any:
    """A bit for each of the 64 bytes from `place` that is negative. They are left as 0."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        none = ir.VectorType(cgutils.int8_t, 64)(None)
        address = address_of(context, builder, signature, arguments, none.type)
        marked = builder.icmp_signed("<", builder.load(address, align=1), none)
        builder.store(none, address, align=1)
        return builder.bitcast(marked, ir.IntType(64))

    return types.int64(marks, types.int64), build
