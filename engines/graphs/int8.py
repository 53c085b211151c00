"""INT8 as symmetric Q/DQ pairs before each convolution, from ranges measured on real inputs."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from pydantic import Field, TypeAdapter

from engines.files import write_atomically
from engines.frame import Floats
from engines.graphs import ranges_path, static
from engines.pack import Model

type Ranges = dict[str, Annotated[float, Field(ge=0, allow_inf_nan=False)]]
_RANGES = TypeAdapter(Ranges)
_STEPS = 127
_LEAST_RANGE = 1e-6


def _is_dense(node: onnx.NodeProto) -> bool:
    """A depthwise layer's channels differ too much in range to share a scale, and it is cheap."""
    return all(entry.i == 1 for entry in node.attribute if entry.name == "group")


def _quantised(graph: onnx.GraphProto) -> list[onnx.NodeProto]:
    """The first convolution sees the picture itself, and the last ones give places and scores."""
    convolutions = [node for node in graph.node if node.op_type == "Conv"]
    leads_on: set[str] = set()
    for node in reversed(graph.node):
        if node.op_type in ("Conv", "Gemm") or leads_on.intersection(node.output):
            leads_on.update(node.input)
    return [node for node in convolutions[1:] if node.output[0] in leads_on and _is_dense(node)]


def calibrate(model: Model, inputs: Iterable[Floats], cache_dir: Path) -> None:
    """Keeps one number a layer, its input's largest magnitude, and nothing of the pictures."""
    graph = static.fix(model.checked_path(), model.entry.input.shape)
    ranges = dict.fromkeys((node.input[0] for node in _quantised(graph.graph)), 0.0)
    graph.graph.output.extend(onnx.ValueInfoProto(name=name) for name in ranges)
    session = onnxruntime.InferenceSession(
        graph.SerializeToString(), providers=["CPUExecutionProvider"]
    )
    for pixels in inputs:
        tensors = session.run(list(ranges), {graph.graph.input[0].name: pixels})
        for name, tensor in zip(list(ranges), tensors, strict=False):
            ranges[name] = max(ranges[name], float(np.abs(tensor).max()))
    write_atomically(ranges_path(model, cache_dir), _RANGES.dump_json(ranges))


def read_ranges(path: Path) -> Ranges:
    try:
        return _RANGES.validate_json(path.read_bytes())
    except (OSError, ValueError) as error:
        raise ValueError("Run `bordergate engines build --calibration DIR`.") from error


def convert(model: onnx.ModelProto, ranges: Ranges) -> None:
    graph = model.graph
    constants = {tensor.name: tensor for tensor in graph.initializer}
    chosen = {node.output[0] for node in _quantised(graph)}
    nodes: list[onnx.NodeProto] = []

    def through_int8(source: str, name: str, reach: Floats | float) -> str:
        scale = np.asarray(np.maximum(reach, _LEAST_RANGE) / _STEPS, np.float32)
        parameters: dict[str, NDArray[Any]] = {
            f"{name}_scale": scale,
            f"{name}_zero": np.zeros_like(scale, np.int8),
        }
        constants.update({key: numpy_helper.from_array(v, key) for key, v in parameters.items()})
        for kind, ends in (
            ("QuantizeLinear", (source, f"{name}_int8")),
            ("DequantizeLinear", (f"{name}_int8", name)),
        ):
            axis = 0 if scale.ndim else None
            nodes.append(helper.make_node(kind, [ends[0], *parameters], ends[1:], axis=axis))
        return name

    for node in graph.node:
        if node.output[0] in chosen:
            source, weights = node.input[:2]
            values = numpy_helper.to_array(constants[weights])
            reaches = np.abs(values).reshape(len(values), -1).max(axis=1)
            node.input[0] = through_int8(source, f"{node.output[0]}_input", ranges[source])
            node.input[1] = through_int8(weights, f"{node.output[0]}_weights", reaches)
        nodes.append(node)
    static.rewrite(graph, nodes, constants)
