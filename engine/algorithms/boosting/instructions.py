"""Processor instructions that numba has no word for. Each works on a C-ordered array, at a place counted flat."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.gep(context.make_array(signature.args[0])(context, builder, arguments[0]).data, [arguments[1]])


@intrinsic
def add_pair(_: Any, array: Any, place: Any, first: Any, second: Any) -> Any:
    """Adds to `array[place]` and to the entry after it, in one vector instruction."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kind = ir.VectorType(ir.IntType(64), 2)
        pair = ir.Constant(kind, None)
        for lane in range(2):
            pair = builder.insert_element(pair, arguments[2 + lane], ir.IntType(32)(lane))
        address = builder.bitcast(_address(context, builder, signature, arguments), kind.as_pointer())
        builder.store(builder.add(builder.load(address, align=8), pair), address, align=8)

    return types.void(array, types.int64, types.int64, types.int64), build


@intrinsic
def prefetch(_: Any, array: Any, place: Any) -> Any:
    """Starts to bring this entry into the cache."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        address = builder.bitcast(_address(context, builder, signature, arguments), cgutils.voidptr_t)
        to_read, to_keep, as_data = map(cgutils.int32_t, (0, 3, 1))
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, to_read, to_keep, as_data])

    return types.void(array, types.int64), build


@intrinsic
def atomic_read(_: Any, array: Any, place: Any) -> Any:
    """After it, this thread sees all that was written before the entry last changed."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(_address(context, builder, signature, arguments), "acquire", 8)

    return types.int64(array, types.int64), build


def _atomic(operation: str) -> Any:
    @intrinsic
    def change(_: Any, array: Any, place: Any, value: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            address = _address(context, builder, signature, arguments)
            return builder.atomic_rmw(operation, address, arguments[2], "acq_rel")

        return types.int64(array, types.int64, types.int64), build

    return change


# Both give the entry as it was before.
atomic_add, atomic_max = _atomic("add"), _atomic("max")
