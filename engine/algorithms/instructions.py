"""Processor instructions that numba has no word for.

A `place` counts the entries of a C-ordered array or from a pointer, and is not checked.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def start_of(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    return context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value


def address_of(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any, array: int = 0) -> Any:
    """Of the argument `array`, at the place that the next argument gives, as a pointer to `kind`."""
    data = start_of(context, builder, arguments[array], signature.args[array])
    return builder.bitcast(builder.gep(data, [arguments[array + 1]]), kind.as_pointer())


@intrinsic
def add_pair(_: Any, array: Any, place: Any, first: Any, second: Any) -> Any:
    """Adds to `array[place]` and to the entry after it, in one vector instruction. Entries are float64 or int64."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pair = ir.VectorType(arguments[2].type, 2)(None)
        for lane in range(2):
            pair = builder.insert_element(pair, arguments[2 + lane], cgutils.int32_t(lane))
        address = address_of(context, builder, signature, arguments, pair.type)
        add = builder.fadd if array.dtype == types.float64 else builder.add
        builder.store(add(builder.load(address, align=8), pair), address, align=8)

    return types.void(array, types.int64, array.dtype, array.dtype), build


@intrinsic
def prefetch(_: Any, array: Any, place: Any) -> Any:
    """Starts to bring this entry into the cache. It need not exist."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        address = address_of(context, builder, signature, arguments, cgutils.int8_t)
        to_read, to_keep, as_data = map(cgutils.int32_t, (0, 3, 1))
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, to_read, to_keep, as_data])

    return types.void(array, types.int64), build


@intrinsic
def atomic_read(_: Any, array: Any, place: Any) -> Any:
    """After it, this thread sees all that was written before the entry last changed."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(address_of(context, builder, signature, arguments, ir.IntType(64)), "acquire", 8)

    return types.int64(array, types.int64), build


def _atomic(operation: str) -> Any:
    @intrinsic
    def change(_: Any, array: Any, place: Any, value: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            address = address_of(context, builder, signature, arguments, ir.IntType(64))
            return builder.atomic_rmw(operation, address, arguments[2], "acq_rel")

        return types.int64(array, types.int64, types.int64), build

    return change


# Both give the entry as it was before.
atomic_add, atomic_max = _atomic("add"), _atomic("max")
