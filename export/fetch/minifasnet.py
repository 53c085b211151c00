"""Builds MiniFASNet's graph from its checkpoint. Widths come from the tensors' shapes."""

from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np
import onnx
from onnx import helper

from engines.frame import Floats
from export.fetch.checkpoint import read_checkpoint
from export.fetch.graph import assemble

_BATCH_NORM_EPSILON = 1e-5


class _Builder:
    def __init__(self, weights: dict[str, Floats]) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: dict[str, Floats] = {}

    def op(self, kind: str, *inputs: str | Floats, output: str = "", **attributes: Any) -> str:
        output = output or f"{kind}_{len(self.nodes)}"
        names = []
        for position, value in enumerate(inputs):
            names.append(value if isinstance(value, str) else f"{output}_{position}")
            if not isinstance(value, str):
                self.constants[names[-1]] = np.ascontiguousarray(value, np.float32)
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def folded(self, layer: str, norm: str) -> tuple[Floats, Floats]:
        """A layer's weight and bias with the batch norm after it folded in."""
        scale, shift, mean, variance = (
            self.weights[f"{norm}.{part}"]
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        gain = scale / np.sqrt(variance + _BATCH_NORM_EPSILON)
        return (self.weights[f"{layer}.weight"].T * gain).T, shift - mean * gain

    def unit(self, x: str, name: str, stride: int = 1) -> str:
        weight, bias = self.folded(f"{name}.conv", f"{name}.bn")
        groups = len(weight) if name.endswith("_dw") else 1
        pad = int(weight.shape[-1] == 3)
        x = self.op("Conv", x, weight, bias, group=groups, pads=[pad] * 4, strides=[stride] * 2)
        slopes = self.weights.get(f"{name}.prelu.weight")
        return x if slopes is None else self.op("PRelu", x, slopes[:, None, None])

    def block(self, x: str, name: str, stride: int = 1) -> str:
        x = self.unit(self.unit(x, f"{name}.conv"), f"{name}.conv_dw", stride)
        x, gate = self.unit(x, f"{name}.project"), f"{name}.se_module"
        if f"{gate}.fc1.weight" not in self.weights:
            return x
        pooled = self.op("GlobalAveragePool", x)
        squeezed = self.op(
            "Relu", self.op("Conv", pooled, *self.folded(f"{gate}.fc1", f"{gate}.bn1"))
        )
        excited = self.op("Conv", squeezed, *self.folded(f"{gate}.fc2", f"{gate}.bn2"))
        return self.op("Mul", x, self.op("Sigmoid", excited))

    def residuals(self, x: str, name: str) -> str:
        for block in (f"{name}.model.{index}" for index in count()):
            if f"{block}.conv.conv.weight" not in self.weights:
                break
            x = self.op("Add", x, self.block(x, block))
        return x


def minifasnet_to_onnx(data: bytes, shape: Sequence[int]) -> onnx.ModelProto:
    net = _Builder(read_checkpoint(data))
    x = net.unit(net.unit("pixels", "conv1", stride=2), "conv2_dw")
    for stage in (3, 4, 5):
        x = net.residuals(net.block(x, f"conv_{stage - 1}{stage}", stride=2), f"conv_{stage}")
    x = net.op("Flatten", net.unit(net.unit(x, "conv_6_sep"), "conv_6_dw"))
    x = net.op("Gemm", x, *net.folded("linear", "bn"), transB=1)
    net.op("Gemm", x, net.weights["prob.weight"], transB=1, output="classes")
    return assemble(net.nodes, net.constants, "pixels", shape, ["classes"])
