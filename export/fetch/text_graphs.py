"""Gives a text model the ends that a unit expects: pixels in, and a small answer out."""

import math
from collections.abc import Sequence

import numpy as np
import onnx
from onnx import helper, numpy_helper, version_converter

from engines.graphs import static

OPSET = 17
# The tensor that holds a reader's (batch, frame, class) probabilities.
PROBABILITIES = "probabilities"


def _constants(graph: onnx.GraphProto, **values: object) -> None:
    graph.initializer.extend(numpy_helper.from_array(np.asarray(v), k) for k, v in values.items())


def from_pixels(model: onnx.ModelProto, shape: Sequence[int]) -> onnx.ModelProto:
    """For a graph that takes values from -1 to 1."""
    model = version_converter.convert_version(static.fixed(model, shape), OPSET)
    graph = model.graph
    for node in graph.node:
        node.input[:] = ["scaled" if name == graph.input[0].name else name for name in node.input]
    _constants(graph, half_range=np.float32(127.5), unit=np.float32(1))
    graph.node.insert(0, helper.make_node("Div", ["pixels", "half_range"], ["halves"]))
    graph.node.insert(1, helper.make_node("Sub", ["halves", "unit"], ["scaled"]))
    graph.input[0].name = "pixels"
    return model


def name_output(model: onnx.ModelProto, name: str) -> None:
    model.graph.node.append(helper.make_node("Identity", [model.graph.output[0].name], [name]))
    model.graph.output[0].name = name


def summarise(model: onnx.ModelProto, frames: int, classes: int) -> onnx.ModelProto:
    """Lays each frame's classes out in a square, and gives its rows' and its columns' maxima.

    They name the best class and its probability in a hundredth of the bytes, and unlike an index
    they can be held against another back end's, and survive FP16.
    """
    side, graph = math.isqrt(classes - 1) + 1, model.graph
    pads = [0, 0, 0, 0, 0, side * side - classes]
    _constants(graph, to_square=pads, square_shape=[1, frames, side, side])
    graph.node.append(helper.make_node("Pad", [PROBABILITIES, "to_square"], ["padded"]))
    graph.node.append(helper.make_node("Reshape", ["padded", "square_shape"], ["square"]))
    del graph.output[:], graph.value_info[:]
    for name, axis in (("rows", 3), ("columns", 2)):
        graph.node.append(
            helper.make_node("ReduceMax", ["square"], [name], axes=[axis], keepdims=0)
        )
        shape = (1, frames, side)
        graph.output.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape))
    onnx.checker.check_model(model, full_check=True)
    return model


def as_reader(model: onnx.ModelProto, shape: Sequence[int]) -> onnx.ModelProto:
    """For a graph from values between -1 and 1 to (batch, frame, class) probabilities."""
    model = from_pixels(model, shape)
    name_output(model, PROBABILITIES)
    _, frames, classes = (dim.dim_value for dim in model.graph.output[0].type.tensor_type.shape.dim)
    return summarise(model, frames, classes)
