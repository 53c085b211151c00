"""Graphs that are shaped as insightface's are. Its own weights are not ours to use."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

STRIDES = (8, 16, 32)


class Graph:
    def __init__(self):
        self.nodes, self.weights = [], []

    def __call__(self, operator, *inputs, **attributes):
        names = []
        for each in inputs:
            if not isinstance(each, str):
                each = np.array(each, np.int64 if operator in ("Reshape", "Gather") else np.float32)
                self.weights.append(numpy_helper.from_array(each, f"given{len(self.weights)}"))
            names.append(each if isinstance(each, str) else self.weights[-1].name)
        # As in insightface's files, tensors have numbers for names.
        self.nodes.append(
            helper.make_node(operator, names, [str(len(self.nodes) + 400)], **attributes)
        )
        return self.nodes[-1].output[0]

    def then(self, path, picture):
        inner = onnx.load(path).graph
        self.nodes += [helper.make_node("Identity", [picture], [inner.input[0].name]), *inner.node]
        self.weights += inner.initializer
        return inner.output[0].name

    def save(self, path, shape, outputs, opset=17):
        ends = [
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, dims) for name, dims in side]
            for side in ([("input.1", shape)], outputs)
        ]
        graph = helper.make_graph(self.nodes, "model", *ends, self.weights)
        onnx.save(
            helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=7),
            path,
        )


def random_scrfd(path, is_batched):
    """With a free size, two anchors a cell, and the published graphs' order of outputs."""
    rng, graph, outputs = np.random.default_rng(0), Graph(), []
    for width, bias in ((1, -0.8), (4, 2.5), (10, 0)):
        for stride in STRIDES:
            weights = rng.normal(0, 0.6 / stride, (2 * width, 3, stride, stride))
            maps = graph("Conv", "input.1", weights, [bias] * 2 * width, strides=[stride] * 2)
            if stride == 8:
                # A feature pyramid, as PyTorch writes it at opset 11.
                coarse = graph("MaxPool", maps, kernel_shape=[2, 2], strides=[2, 2])
                grown = graph("Resize", coarse, [], [], graph("Shape", maps))
                maps = graph("Mul", graph("Add", maps, grown), 0.5)
            laid = graph("Transpose", maps, perm=[0, 2, 3, 1] if is_batched else [2, 3, 0, 1])
            listed = graph("Reshape", laid, [1] * is_batched + [-1, width])
            shape = [1] * is_batched + [12800 * 64 // stride**2, width]
            outputs.append((graph("Sigmoid", listed) if width == 1 else listed, shape))
    graph.save(path, [1, 3, "?", "?"], outputs, opset=11)


def scrfd_from_yunet(path, yunet):
    """It finds faces. Its second anchor finds none."""
    graph, maps = Graph(), {1: [], 4: [], 10: []}
    graph.then(
        yunet, graph("Gather", graph("Add", graph("Mul", "input.1", 128), 127.5), [2, 1, 0], axis=1)
    )
    for stride in STRIDES:
        score = graph(
            "Mul", graph("Sqrt", graph("Mul", f"cls_{stride}", f"obj_{stride}")), 1 / 1.17
        )
        shift, size = (graph("Gather", f"bbox_{stride}", at, axis=2) for at in ([0, 1], [2, 3]))
        half = graph("Mul", graph("Exp", size), 0.5)
        reach = graph("Concat", graph("Sub", half, shift), graph("Add", half, shift), axis=2)
        for width, name in ((1, score), (4, reach), (10, f"kps_{stride}")):
            both = graph("Concat", name, graph("Mul", name, 0), axis=2)
            maps[width].append((graph("Reshape", both, [-1, width]), [None, width]))
    graph.save(path, [1, 3, 256, 320], [output for kind in maps.values() for output in kind])


def arcface_from_sface(path, sface):
    """It takes -1 to 1, as an ArcFace from PyTorch does."""
    graph = Graph()
    picture = graph("Mul", graph("Add", "input.1", 1), 127.5)
    for _ in range(8):
        picture = graph("Identity", picture)
    graph.save(path, ["None", 3, 112, 112], [(graph.then(sface, picture), [1, 128])])


def landmarks(path):
    graph = Graph()
    graph.save(path, ["None", 3, 192, 192], [(graph("Neg", "input.1"), [1, 3, 192, 192])])
