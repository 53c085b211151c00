"""FP16, written as casts, which is how a strongly typed TensorRT build learns of it."""

import onnx
from onnx import TensorProto, helper, numpy_helper

from engines.graphs.static import rewrite


def convert(model: onnx.ModelProto) -> None:
    """From the first convolution on. Normalisation stays in FP32: it sums a whole picture."""
    graph = model.graph
    constants = {tensor.name: tensor for tensor in graph.initializer}
    floats = {name for name, tensor in constants.items() if tensor.data_type == TensorProto.FLOAT}
    floats |= {
        entry.name
        for entry in (*graph.input, *graph.value_info, *graph.output)
        if entry.type.tensor_type.elem_type == TensorProto.FLOAT
    }
    outputs = {entry.name for entry in graph.output}
    halves: dict[str, str] = {}
    computed: set[str] = set()
    nodes: list[onnx.NodeProto] = []

    def as_half(name: str) -> str:
        if name not in halves:
            halves[name] = f"{name}_fp16"
            if name in constants:
                values = numpy_helper.to_array(constants[name]).astype("float16")
                constants[halves[name]] = numpy_helper.from_array(values, halves[name])
            else:
                cast = helper.make_node("Cast", [name], [halves[name]], to=TensorProto.FLOAT16)
                nodes.append(cast)
        return halves[name]

    for node in graph.node:
        made: list[str] = []
        if node.op_type == "Conv" or computed.intersection(node.input):
            # Resize takes its scales in FP32 whatever it resizes.
            operands = node.input[:1] if node.op_type == "Resize" else node.input
            node.input[: len(operands)] = [as_half(n) if n in floats else n for n in operands]
            if node.op_type != "Cast":
                made = [name for name in node.output if name in floats]
            computed.update(made)
            halves |= {name: f"{name}_fp16" for name in made}
            node.output[:] = [halves.get(name, name) for name in node.output]
        nodes.append(node)
        for name in (name for name in made if name in outputs):
            nodes.append(helper.make_node("Cast", [halves[name]], [name], to=TensorProto.FLOAT))
    rewrite(graph, nodes, constants)
