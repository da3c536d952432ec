"""A model as an ONNX graph: raw columns in, predictions out, in double precision throughout."""
