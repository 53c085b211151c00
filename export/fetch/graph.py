"""Finishes a list of nodes as a static-shape ONNX model."""

from collections.abc import Iterable, Mapping, Sequence

import onnx
from onnx import helper, numpy_helper

from engines.frame import Floats

_OPSET, _IR_VERSION = 17, 8


def assemble(
    nodes: Sequence[onnx.NodeProto],
    constants: Mapping[str, Floats],
    source: str,
    shape: Sequence[int],
    outputs: Iterable[str],
) -> onnx.ModelProto:
    used = {name for node in nodes for name in node.input}
    graph = helper.make_graph(
        nodes,
        "model",
        [helper.make_tensor_value_info(source, onnx.TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs],
        [numpy_helper.from_array(value, name) for name, value in constants.items() if name in used],
    )
    model = helper.make_model(
        graph, opset_imports=[helper.make_opsetid("", _OPSET)], ir_version=_IR_VERSION
    )
    model = onnx.shape_inference.infer_shapes(model, strict_mode=True)
    onnx.checker.check_model(model)
    return model
