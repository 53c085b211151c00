"""The last layers of a recogniser's ONNX graph, as a torch module that can learn.

The graph is for one picture. Here every tensor has one more axis in front, for the batch.
"""

from collections.abc import Callable
from copy import copy
from itertools import pairwise
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn
from torch.nn import functional

from engines.graphs.static import rewrite
from export.fetch.text_graphs import PROBABILITIES, summarise

_HALVING = [2, 1]


def _behind(axis: int) -> int:
    return axis + (axis >= 0)


def _convolve(x: Tensor, weights: Tensor, bias: Tensor | None = None, **given: Any) -> Tensor:
    shape = given["strides"], given["pads"][:2], given["dilations"], given["group"]
    return functional.conv2d(
        x[:, 0].contiguous(memory_format=torch.channels_last), weights, bias, *shape
    )[:, None]


def _slice(x: Tensor, starts: Tensor, ends: Tensor, axes: Tensor, *_: Tensor) -> Tensor:
    for start, end, axis in zip(starts.tolist(), ends.tolist(), axes.tolist(), strict=True):
        x = x[(*[slice(None)] * (_behind(axis) % x.ndim), slice(start, end))]
    return x


def _reshape(x: Tensor, shape: Tensor, **_: Any) -> Tensor:
    return x.reshape(len(x), *(n or x.shape[at + 1] for at, n in enumerate(shape.tolist())))


def _lstm(
    x: Tensor, inputs: Tensor, states: Tensor, biases: Tensor, *_: Any, **given: Any
) -> Tensor:
    """Both ways. ONNX orders the gates i, o, f, c, and torch i, f, c, o."""
    size = given["hidden_size"]
    order = torch.arange(4 * size).view(4, size)[[0, 2, 3, 1]].flatten()
    weights = [
        w[order] for way in (0, 1) for w in (inputs[way], states[way], *biases[way].chunk(2))
    ]
    zeros = x.new_zeros(2, len(x), size)
    y = torch.lstm(x[:, :, 0], (zeros, zeros), weights, True, 1, 0.0, True, True, True)[0]
    return y.unflatten(2, (2, 1, size))


_OPERATORS: dict[str, Callable[..., Tensor]] = {
    **{
        name: getattr(torch, name.lower()) for name in ("Add", "Sub", "Mul", "Div", "Pow", "MatMul")
    },
    **{name: getattr(torch, name.lower()) for name in ("Sqrt", "Erf", "Sigmoid", "Relu")},
    "Conv": _convolve,
    "Slice": _slice,
    "Reshape": _reshape,
    "LSTM": _lstm,
    "Gemm": lambda x, w, b, **a: functional.linear(x, w if a.get("transB") else w.T, b),
    "Squeeze": lambda x, axes: x.squeeze([_behind(axis) for axis in axes.tolist()]),
    "Transpose": lambda x, perm: x.permute(0, *map(_behind, perm)),
    "Softmax": lambda x, axis: x.softmax(_behind(axis)),
    "ReduceMean": lambda x, axes, keepdims=1: x.mean([*map(_behind, axes)], bool(keepdims)),
    "AveragePool": lambda x, **a: functional.avg_pool2d(x[:, 0], a["kernel_shape"], a["strides"])[
        :, None
    ],
}


def _given(node: onnx.NodeProto) -> dict[str, Any]:
    return {each.name: helper.get_attribute_value(each) for each in node.attribute}


def _thinned(nodes: list[onnx.NodeProto]) -> list[onnx.NodeProto]:
    """PP-OCR's later stages, with the blocks that halve the height and one plain block between.

    A CPU is too slow to train them all. Each block starts with a depthwise convolution.
    """
    pool = [node.op_type for node in nodes].index("AveragePool")
    starts = [at for at in range(pool) if _given(nodes[at]).get("group", 1) > 1]
    blocks = [nodes[start:stop] for start, stop in pairwise([*starts, pool])]
    halving = [block for block in blocks if _given(block[0])["strides"] == _HALVING]
    plain = next(b for b in blocks[1:] if all(node.op_type != "HardSigmoid" for node in b))
    kept = [halving[0], plain, *halving[1:], nodes[pool:]]
    for before, block in pairwise(kept):
        before[-1].output[0] = block[0].input[0]
    return [node for block in kept for node in block]


def _cut(graph: onnx.GraphProto) -> tuple[list[onnx.NodeProto], list[onnx.NodeProto]]:
    """The layers that stay frozen, and those that learn, up to the classes' logits.

    EasyOCR's convolutions all stay. Of PP-OCR only the first stage does: its later ones have learnt
    to pass over any script but theirs.
    """
    kinds = [node.op_type for node in graph.node]
    nodes = [*map(copy, graph.node)][: len(kinds) - kinds[::-1].index("Gemm")]
    if "LSTM" in kinds:
        return nodes[: kinds.index("LSTM")], nodes[kinds.index("LSTM") :]
    first = [_given(node).get("strides") for node in nodes].index(_HALVING)
    return nodes[:first], _thinned(nodes[first:])


class Tail(nn.Module):
    """Features to the logits of a new alphabet. `kept` has each new class's old one, or None."""

    def __init__(self, model: onnx.ModelProto, kept: list[int | None]) -> None:
        super().__init__()
        graph, self._model = model.graph, model
        frozen, rest = _cut(graph)
        self.features, self._body, self._nodes = rest[0].input[0], frozen + rest, []
        stored = {tensor.name: tensor for tensor in graph.initializer}
        stored |= {n.output[0]: n.attribute[0].t for n in graph.node if n.op_type == "Constant"}
        reached = {self.features}
        for node in rest:
            if reached.intersection(node.input):
                self._nodes.append((node, _given(node)))
                reached.update(node.output)
        names = {name for node, _ in self._nodes for name in node.input if name in stored}
        self._values = {n: torch.tensor(numpy_helper.to_array(stored[n])) for n in sorted(names)}
        self._choose_classes(kept)
        learnt = [n for n, v in self._values.items() if v.is_floating_point() and v.numel() > 1]
        self.weights = nn.ParameterList(self._values[name] for name in learnt)
        self._learnt = learnt

    def _choose_classes(self, kept: list[int | None]) -> None:
        (_, weights, biases), given = self._nodes[-1][0].input, self._nodes[-1][1]
        axis, old = 0 if given.get("transB") else 1, torch.tensor([each or 0 for each in kept])
        is_new = torch.tensor([each is None for each in kept])
        chosen = self._values[weights].index_select(axis, old).transpose(0, axis)
        chosen[is_new] = 0.02 * torch.randn_like(chosen[is_new])
        self._values[weights] = chosen.transpose(0, axis).contiguous()
        # An export bars some characters by their bias.
        self._values[biases] = self._values[biases][old].clamp(min=-5)

    def forward(self, features: Tensor) -> Tensor:
        """(batch, frame, class)."""
        values = self._values | dict(zip(self._learnt, self.weights, strict=True))
        values[self.features] = features
        for node, given in self._nodes:
            values[node.output[0]] = _OPERATORS[node.op_type](*map(values.get, node.input), **given)
        return values[node.output[0]]

    def frozen_part(self) -> bytes:
        extractor = onnx.utils.Extractor(onnx.shape_inference.infer_shapes(self._model))
        return bytes(extractor.extract_model(["pixels"], [self.features]).SerializeToString())

    def as_reader(self, frames: int, classes: int) -> bytes:
        """The whole graph, with what has been learnt."""
        model = onnx.ModelProto()
        model.CopyFrom(self._model)
        learnt = {n: w.detach().numpy() for n, w in zip(self._learnt, self.weights, strict=True)}
        learnt["logits_shape"] = np.array([1, frames, classes])
        constants = {tensor.name: tensor for tensor in self._model.graph.initializer}
        constants |= {name: numpy_helper.from_array(value, name) for name, value in learnt.items()}
        ending = [
            helper.make_node("Reshape", [self._body[-1].output[0], "logits_shape"], ["logits"]),
            helper.make_node("Softmax", ["logits"], [PROBABILITIES], axis=2),
        ]
        rewrite(model.graph, [*self._body, *ending], constants)
        del model.metadata_props[:]
        return bytes(summarise(model, frames, classes).SerializeToString())
