"""ONNX's protocol buffers, and filling them in.

Only their schema is loaded. `import onnx` brings in ml_dtypes, whose start holds the interpreter lock for most of a
second, and so would freeze the window.
"""

from collections.abc import Sequence
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np


def _schema() -> ModuleType:
    package = find_spec("onnx")
    spec = package and PathFinder.find_spec("onnx.onnx_ml_pb2", package.submodule_search_locations)
    if spec is None or spec.loader is None:
        raise ModuleNotFoundError("No module named 'onnx.onnx_ml_pb2'")
    spec.loader.exec_module(module := module_from_spec(spec))
    return module


if TYPE_CHECKING:
    from onnx import onnx_ml_pb2 as schema
else:
    schema = _schema()

BOOL, DOUBLE, STRING = schema.TensorProto.BOOL, schema.TensorProto.DOUBLE, schema.TensorProto.STRING
WHOLE = schema.TensorProto.INT64
_FLOATS = {"float32": "FLOAT", "float64": "DOUBLE"}


def fill_tensor(tensor: schema.TensorProto, array: np.ndarray) -> None:
    tensor.dims.extend(array.shape)
    if array.dtype.kind in "UO":
        tensor.data_type = STRING
        tensor.string_data.extend(text.encode() for text in array.ravel().tolist())
    else:
        tensor.data_type = getattr(schema.TensorProto, _FLOATS.get(array.dtype.name, array.dtype.name.upper()))
        tensor.raw_data = array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()


def add_attribute(node: schema.NodeProto, name: str, value: Any) -> None:
    """An array becomes a tensor."""
    kinds = schema.AttributeProto
    if isinstance(value, np.ndarray):
        fill_tensor(node.attribute.add(name=name, type=kinds.TENSOR).t, value)
    elif isinstance(value, str):
        node.attribute.add(name=name, type=kinds.STRING, s=value.encode())
    elif isinstance(value, list) and isinstance(value[0], str):
        node.attribute.add(name=name, type=kinds.STRINGS, strings=[each.encode() for each in value])
    elif isinstance(value, list):
        node.attribute.add(name=name, type=kinds.INTS, ints=value)
    else:
        node.attribute.add(name=name, type=kinds.INT, i=value)


def value_info(name: str, kind: int, shape: Sequence[int | str | None], about: str = "") -> schema.ValueInfoProto:
    """An axis has a length or a name, or None for neither."""
    info = schema.ValueInfoProto(name=name, doc_string=about or None)
    info.type.tensor_type.elem_type = kind
    info.type.tensor_type.shape.SetInParent()  # a lone number has a shape too, with no axes
    for size in shape:
        axis = info.type.tensor_type.shape.dim.add()
        if isinstance(size, str):
            axis.dim_param = size
        elif size is not None:
            axis.dim_value = size
    return info
