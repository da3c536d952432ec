"""Processor instructions that numba has no name for, usable in kernels on flat int64 arrays.

After editing one, clear the cache of the kernels that use it.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.gep(context.make_array(signature.args[0])(context, builder, arguments[0]).data, [arguments[1]])


@intrinsic
def add_pair(_: Any, array: Any, place: Any, first: Any, second: Any) -> Any:
    """Adds to `array[place]` and to the entry after it, in one step."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kind = ir.VectorType(ir.IntType(64), 2)
        pair = ir.Constant(kind, None)
        for lane in range(2):
            pair = builder.insert_element(pair, arguments[2 + lane], ir.IntType(32)(lane))
        address = builder.bitcast(_address(context, builder, signature, arguments), kind.as_pointer())
        builder.store(builder.add(builder.load(address, align=8), pair), address, align=8)

    return types.void(array, types.int64, types.int64, types.int64), build


def _shared(operation: str) -> Any:
    """A change to an entry that other threads use too. It gives the former value."""

    def change(_: Any, array: Any, place: Any, amount: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            address = _address(context, builder, signature, arguments)
            return builder.atomic_rmw(operation, address, arguments[2], "seq_cst")

        return types.int64(array, types.int64, types.int64), build

    return intrinsic(change)


add_shared, set_shared = _shared("add"), _shared("xchg")


@intrinsic
def read_shared(_: Any, array: Any, place: Any) -> Any:
    """An entry as another thread last changed it, whose earlier writes are then all seen too."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(_address(context, builder, signature, arguments), "seq_cst", 8)

    return types.int64(array, types.int64), build
