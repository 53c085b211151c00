"""Gives every tensor a fixed shape, and folds what then is constant."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import onnxruntime
from onnx import helper, numpy_helper

# TensorRT 10.3 parses nothing later.
_LATEST_OPSET = 20
_OPTIONAL_RESIZE_INPUTS_OPSET = 13


def rewrite(
    graph: onnx.GraphProto, nodes: list[onnx.NodeProto], constants: dict[str, onnx.TensorProto]
) -> None:
    """Constants that no node uses are left out."""
    used = {name for node in nodes for name in node.input}
    del graph.node[:], graph.initializer[:]
    graph.node.extend(nodes)
    graph.initializer.extend(tensor for name, tensor in constants.items() if name in used)


def _set_batch(graph: onnx.GraphProto, shape: Sequence[int]) -> None:
    """A reshape that spells out a batch of one is given the new one."""
    constants = {tensor.name: tensor for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type == "Reshape" and node.input[1] in constants:
            target = numpy_helper.to_array(constants[node.input[1]]).copy()
            if target[0] == 1:
                target[0] = shape[0]
                node.input[1] = f"{node.output[0]}_shape"
                constants[node.input[1]] = numpy_helper.from_array(target, node.input[1])
    rewrite(graph, list(graph.node), constants)
    _set_input(graph, shape)


def _set_input(graph: onnx.GraphProto, shape: Sequence[int]) -> None:
    weights = {tensor.name for tensor in graph.initializer}
    [name] = (entry.name for entry in graph.input if entry.name not in weights)
    del graph.input[:], graph.value_info[:]
    graph.input.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape))
    for output in graph.output:
        output.type.tensor_type.ClearField("shape")


def _drop_empty_inputs(graph: onnx.GraphProto) -> None:
    """Older exporters give Resize an empty tensor for an absent input, and TensorRT warns of it."""
    empty = {tensor.name for tensor in graph.initializer if 0 in tensor.dims}
    for node in (node for node in graph.node if node.op_type == "Resize"):
        node.input[:] = ["" if name in empty else name for name in node.input]


def _folded(model: onnx.ModelProto) -> onnx.ModelProto:
    """The basic level keeps to standard operators."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    with TemporaryDirectory() as folder:
        options.optimized_model_filepath = f"{folder}/folded.onnx"
        onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
        folded = onnx.load(options.optimized_model_filepath)
    del folded.opset_import[:]
    folded.opset_import.extend(model.opset_import)
    return folded


def fix(path: Path, shape: Sequence[int]) -> onnx.ModelProto:
    return fixed(onnx.load(path), shape)


def fixed(model: onnx.ModelProto, shape: Sequence[int]) -> onnx.ModelProto:
    opset = max(entry.version for entry in model.opset_import if entry.domain in ("", "ai.onnx"))
    if opset > _LATEST_OPSET:
        raise ValueError(f"Save the model with opset {_LATEST_OPSET} or earlier.")
    _set_input(model.graph, (1, *shape[1:]))
    model = _folded(model)
    if opset >= _OPTIONAL_RESIZE_INPUTS_OPSET:
        _drop_empty_inputs(model.graph)
    _set_batch(model.graph, shape)
    model = onnx.shape_inference.infer_shapes(model, strict_mode=True, data_prop=True)
    for output in model.graph.output:
        sizes = [dim.dim_value for dim in output.type.tensor_type.shape.dim]
        if sizes[:1] != [shape[0]] or not all(sizes):
            raise ValueError(f"Its output {output.name} has no fixed shape with the batch first.")
    return model


def serialised(model: onnx.ModelProto) -> bytes:
    del model.graph.value_info[:]
    onnx.checker.check_model(model, full_check=True)
    data: bytes = model.SerializeToString()
    return data
