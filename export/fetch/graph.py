"""Finishes a list of nodes as a static-shape ONNX model."""

from collections.abc import Iterable, Iterator, Sequence

import onnx
from onnx import helper, numpy_helper

from engines.frame import Floats

_OPSET, _IR_VERSION = 17, 8


def _without_prelu(
    nodes: Sequence[onnx.NodeProto], constants: dict[str, Floats]
) -> Iterator[onnx.NodeProto]:
    """As (1 - a) relu(x) + a x, which more than halves ONNX Runtime's time on these networks."""
    for node in nodes:
        if node.op_type != "PRelu":
            yield node
            continue
        (x, slopes), [y] = node.input, node.output
        constants[f"{y}_gain"] = 1 - constants[slopes]
        yield helper.make_node("Relu", [x], [f"{y}_positive"])
        yield helper.make_node("Mul", [f"{y}_positive", f"{y}_gain"], [f"{y}_bend"])
        yield helper.make_node("Mul", [x, slopes], [f"{y}_line"])
        yield helper.make_node("Add", [f"{y}_bend", f"{y}_line"], [y])


def assemble(
    nodes: Sequence[onnx.NodeProto],
    constants: dict[str, Floats],
    source: str,
    shape: Sequence[int],
    outputs: Iterable[str],
) -> onnx.ModelProto:
    nodes = list(_without_prelu(nodes, constants))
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
