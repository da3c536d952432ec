"""Writing an ONNX graph as if it were arithmetic on arrays."""

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any

import numpy as np

from engine.core.errors import InputError
from engine.core.work import Work, blocks
from engine.export.onnx.messages import DOUBLE, WHOLE, add_attribute, fill_tensor, schema, value_info

OPSETS = {"": 21, "ai.onnx.ml": 5}
IR_VERSION = 10
ML_OPERATORS = ("LabelEncoder", "TreeEnsemble")
# A protocol buffer ends at 2 GiB.
MOST_BYTES = 2_000_000_000
CELLS_PER_BLOCK = 1_000_000
INTEGERS_AT_A_TIME = 100_000
END = 2**62
# A tensor's type, and how many axes it has.
Form = tuple[int, int]


class Value:
    """A tensor in the graph. Beside it, a Python float is a double constant, and an int an int64."""

    __array_ufunc__ = None  # so that an array on the left leaves the operation to this class

    def __init__(self, graph: "Graph", name: str) -> None:
        self.graph, self.name = graph, name

    def op(self, operator: str, *others: Any, **attributes: Any) -> "Value":
        return self.graph.op(operator, self, *others, **attributes)

    def __add__(self, other: Any) -> "Value":
        return self.op("Sum" if _nearly(other, 0) else "Add", other)

    def __sub__(self, other: Any) -> "Value":
        return self + -other if _nearly(other, 0) else self.op("Sub", other)

    def __mul__(self, other: Any) -> "Value":
        return (self * 2.0) * (other / 2) if _nearly(other, 1) else self.op("Mul", other)

    def __truediv__(self, other: Any) -> "Value":
        return (self * 2.0) / (other * 2) if _nearly(other, 1) else self.op("Div", other)

    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other: Any) -> "Value":
        return self.graph.op("Sub", other, self)

    def __neg__(self) -> "Value":
        return self.op("Neg")

    def __lt__(self, other: Any) -> "Value":
        return self.op("Less", other)

    def __le__(self, other: Any) -> "Value":
        return self.op("LessOrEqual", other)

    def __gt__(self, other: Any) -> "Value":
        return self.op("Greater", other)

    def __ge__(self, other: Any) -> "Value":
        return self.op("GreaterOrEqual", other)

    def __and__(self, other: Any) -> "Value":
        return self.op("And", other)

    def __or__(self, other: Any) -> "Value":
        return self.op("Or", other)

    def __invert__(self) -> "Value":
        return self.op("Not")

    def equals(self, other: Any) -> "Value":
        return self.op("Equal", other)

    def gaps(self) -> "Value":
        return self.op("IsNaN")

    def filled(self, other: Any) -> "Value":
        return self.gaps().where(other, self)

    def where(self, yes: Any, no: Any) -> "Value":
        return self.op("Where", yes, no)

    def double(self) -> "Value":
        return self.op("Cast", to=DOUBLE)

    def whole(self) -> "Value":
        return self.op("Cast", to=WHOLE)

    def floor(self) -> "Value":
        return self.op("Floor")

    def within(self, low: float, high: float) -> "Value":
        return self.op("Max", low).op("Min", high)

    def pick(self, places: Any, axis: int = 1) -> "Value":
        """As `np.take`."""
        return self.op("Gather", places if isinstance(places, Value) else np.asarray(places, np.int64), axis=axis)

    def pick_each(self, places: "Value") -> "Value":
        """From each row, its own places."""
        return self.op("GatherElements", places, axis=1)

    def look_up(self, table: Any) -> "Value":
        """`table[self]`."""
        return self.graph.op("Gather", table, self)

    def span(self, start: int, end: int = END, axis: int = 1) -> "Value":
        return self.op("Slice", [start], [end], [axis])

    def shaped(self, *sizes: int) -> "Value":
        """Each row in this shape."""
        return self.op("Reshape", [0, *sizes])

    def widened(self, axis: int) -> "Value":
        """With a new axis of length 1."""
        return self.op("Unsqueeze", [axis])

    def reduce(self, how: str, axis: int = 1, keep: bool = False) -> "Value":
        return self.op(f"Reduce{how}", [axis], keepdims=int(keep))

    def sum_in_order(self) -> "Value":
        """Over the second axis, rounding as a plain loop does, so that a tied vote stays tied."""
        return self.op("CumSum", 1).pick(-1)

    def smallest(self, how_many: Any) -> list["Value"]:
        """Each row's smallest values in rising order, and their places."""
        return self.graph.outputs(self.graph.node("TopK", self, how_many, largest=0), 2)

    def times(self, weights: np.ndarray, plus: np.ndarray | None = None) -> "Value":
        """The matrix product. Not MatMul, into which onnxruntime folds a nearby factor in single precision."""
        return self.op("Gemm", weights, *(() if plus is None else (plus,)))

    def each_row(self, row: np.ndarray) -> "Value":
        """A copy of `row` for each row of this."""
        return self.graph.op("Expand", row[None], self.graph.join([self.op("Shape", end=1), [len(row)]], 0))

    def in_blocks(self, cells_per_row: int, width: int, compute: Callable[["Value"], "Value"]) -> "Value":
        """`compute`, which gives `width` columns, on a few rows at a time: a long batch then needs little memory."""
        graph, rows = self.graph, self.op("Shape", end=1)
        most = max(CELLS_PER_BLOCK // max(cells_per_row, 1), 1)
        some = rows.op("Max", [1])
        pieces = (some + (most - 1)) / most
        size = (some + pieces - 1) / pieces
        padded = self.op("Pad", graph.join([[0, 0], pieces * size - rows, [0]], 0))
        stacked = padded.op("Reshape", graph.join([pieces, size, self.op("Shape", start=1)], 0))
        scan = graph.node("Scan", stacked, num_scan_inputs=1)
        graph.body(scan, [(DOUBLE, 2)], [(DOUBLE, 2)], lambda block: [compute(block)])
        return graph.outputs(scan, 1)[0].op("Reshape", [-1, width]).op("Slice", [0], rows, [0])


def _nearly(operand: Any, neutral: int) -> bool:
    """onnxruntime drops a sum or product with a lone constant that would change nothing in single precision."""
    if isinstance(operand, Value) or np.size(operand) != 1:
        return False
    number = np.ravel(operand)[0]
    return bool(number != neutral and abs(number - neutral) < (1e-6 if neutral else 1e-37))


class Graph:
    """Fills `proto` in place, since copies of a large forest are costly. No value is given a `reserved` name."""

    def __init__(self, proto: schema.GraphProto, reserved: Iterable[str], work: Work) -> None:
        self._top = self._current = proto
        self._work, self._bytes = work, 0
        taken = set(reserved)
        self._names = (name for number in count() if (name := f"_{number}") not in taken)

    def input(self, name: str, kind: int, about: str) -> Value:
        self._top.input.append(value_info(name, kind, ["N", 1], about))
        return Value(self, name)

    def output(self, name: str, value: Value, kind: int, shape: Sequence[int | str], about: str) -> None:
        self.node("Identity", value).output.append(name)
        self._top.output.append(value_info(name, kind, shape, about))

    def constant(self, data: Any) -> Value:
        if isinstance(data, Value):
            return data
        array, name = np.asarray(data), next(self._names)
        self._spend(array.nbytes)
        fill_tensor(self._top.initializer.add(name=name), array)
        return Value(self, name)

    def op(self, operator: str, *inputs: Any, **attributes: Any) -> Value:
        return self.outputs(self.node(operator, *inputs, **attributes), 1)[0]

    def join(self, parts: Sequence[Any], axis: int = 1) -> Value:
        return self.op("Concat", *parts, axis=axis)

    def node(self, operator: str, *inputs: Any, **attributes: Any) -> schema.NodeProto:
        self._work.check()
        names = [self.constant(each).name for each in inputs]
        node = self._current.node.add(op_type=operator, input=names)
        node.domain = "ai.onnx.ml" if operator in ML_OPERATORS else ""
        for name, value in attributes.items():
            self._spend(value.nbytes if isinstance(value, np.ndarray) else 0)
            add_attribute(node, name, value)
        return node

    def add_integers(self, node: schema.NodeProto, **attributes: np.ndarray) -> None:
        """Long lists, a stretch at a time, so that the window gets its turn."""
        for name, values in attributes.items():
            self._spend(len(values) * (2 + int(values.max()).bit_length() // 7))
            stored = node.attribute.add(name=name, type=schema.AttributeProto.INTS).ints
            for stretch in blocks(len(values), INTEGERS_AT_A_TIME):
                self._work.check()
                stored.extend(values[stretch].astype(np.int64).tolist())

    def outputs(self, node: schema.NodeProto, how_many: int) -> list[Value]:
        node.output.extend(next(self._names) for _ in range(how_many))
        return [Value(self, name) for name in node.output]

    def body(
        self, node: schema.NodeProto, takes: Sequence[Form], gives: Sequence[Form], compute: Callable[..., list[Value]]
    ) -> None:
        """The graph that a Scan or a Loop repeats. It may use any value from outside."""
        outer, body = self._current, node.attribute.add(name="body", type=schema.AttributeProto.GRAPH).g
        self._current, body.name = body, next(self._names)
        body.input.extend(value_info(next(self._names), kind, [None] * axes) for kind, axes in takes)
        results = compute(*(Value(self, each.name) for each in body.input))
        for result, (kind, axes) in zip(results, gives, strict=True):
            body.output.append(value_info(result.op("Identity").name, kind, [None] * axes))
        self._current = outer

    def _spend(self, size: int) -> None:
        self._bytes += size
        if self._bytes > MOST_BYTES:
            raise InputError(
                "This model is too large for an ONNX file, which holds at most 2 GB; "
                "train it with fewer or smaller trees, or on a sample of the rows."
            )


def apply_link(link: str, scores: Value) -> Value:
    if link == "sigmoid":
        # The softmax of a score beside zero, which unlike Sigmoid keeps its digits far out in the tails.
        scores = scores.op("Pad", np.array([0, 1, 0, 0]))
    return scores if link == "identity" else scores.op("Softmax")
