"""OpenCV Zoo's block-quantised graphs, made plain: float weights, one input, fixed shapes."""

from collections.abc import Sequence

import numpy as np
import onnx
from onnx import helper, numpy_helper

from engines.frame import Floats
from export.fetch.graph import assemble


def _dequantise(node: onnx.NodeProto, values: Floats, scales: Floats, zeros: Floats) -> Floats:
    block, axis = (helper.get_node_attr_value(node, name) for name in ("block_size", "axis"))
    blocks = np.arange(values.shape[axis]) // block
    weights: Floats = (values.astype(np.float32) - zeros.take(blocks, axis)) * scales.take(
        blocks, axis
    )
    return weights


def tidy_onnx(data: bytes, shape: Sequence[int]) -> onnx.ModelProto:
    graph = onnx.load_from_string(data).graph
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    source = next(entry.name for entry in graph.input if entry.name not in constants)
    nodes = []
    for node in graph.node:
        known = [constants[name] for name in node.input if name in constants]
        if node.op_type == "DequantizeLinear":
            constants[node.output[0]] = _dequantise(node, *known)
        elif node.op_type == "Reshape" and len(known) == 2:
            constants[node.output[0]] = known[0].reshape(known[1])
        elif node.op_type == "Constant":
            constants[node.output[0]] = numpy_helper.to_array(node.attribute[0].t)
        elif node.op_type == "Dropout":
            nodes.append(helper.make_node("Identity", node.input[:1], node.output[:1]))
        else:
            nodes.append(node)
    return assemble(nodes, constants, source, shape, [output.name for output in graph.output])
