"""insightface's SCRFD and ArcFace graphs, made to take 0 to 255 and to have fixed shapes."""

import math
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
from onnx import helper, numpy_helper

from appliance.face.decoders import STRIDES
from appliance.face.detection import ALIGNED_PX
from engines.graphs import static
from engines.pack import Input

_FREE_SIZES = {"face_detector": (320, 256), "face_embedder": (ALIGNED_PX, ALIGNED_PX)}
_MAPS = {"scrfd_score": 1, "scrfd_reach": 4, "scrfd_points": 10}


@dataclass(frozen=True)
class Scaling:
    mean: float
    std: float

    def __post_init__(self) -> None:
        if not (math.isfinite(self.mean) and 0 < self.std < math.inf):
            raise ValueError("its `mean` or `std` is not a usable number")


def _picture(model: onnx.ModelProto) -> onnx.ValueInfoProto:
    weights = {tensor.name for tensor in model.graph.initializer}
    return next(entry for entry in model.graph.input if entry.name not in weights)


def _size(model: onnx.ModelProto) -> tuple[int, ...]:
    """Width and height, with 0 for one that is free."""
    return tuple(max(d.dim_value, 0) for d in _picture(model).type.tensor_type.shape.dim[:1:-1])


def role_of(model: onnx.ModelProto) -> str | None:
    """A pack also holds networks for landmarks, age and the like, at other sizes."""
    if len(model.graph.output) >= 5:
        return "face_detector"
    is_arcface = len(model.graph.output) == 1 and _size(model) == (ALIGNED_PX, ALIGNED_PX)
    return "face_embedder" if is_arcface else None


def usual_scaling(role: str, model: onnx.ModelProto) -> Scaling:
    """An ArcFace that came from MXNet begins by scaling its own input."""
    if role == "face_detector":
        return Scaling(127.5, 128)
    begins = [node.name for node in model.graph.node[:8]]
    steps = (("Sub", "_minus"), ("Mul", "_mul"))
    is_own = all(any(name.startswith(step) for name in begins) for step in steps)
    return Scaling(0, 1) if is_own else Scaling(127.5, 127.5)


def _constant(graph: onnx.GraphProto, name: str, value: object, kind: type) -> str:
    graph.initializer.append(numpy_helper.from_array(np.array(value, kind), f"bordergate_{name}"))
    return f"bordergate_{name}"


def _scale_input(model: onnx.ModelProto, scaling: Scaling) -> None:
    graph, picture = model.graph, _picture(model)
    mean = _constant(graph, "mean", scaling.mean, np.float32)
    gain = _constant(graph, "gain", 1 / scaling.std, np.float32)
    graph.node.insert(0, helper.make_node("Mul", ["bordergate_centred", gain], [picture.name]))
    graph.node.insert(
        0, helper.make_node("Sub", ["bordergate_pixels", mean], ["bordergate_centred"])
    )
    picture.name = "bordergate_pixels"


def _name_maps(graph: onnx.GraphProto) -> None:
    """They come as scores, boxes and points, each by stride, and mostly with no batch axis."""
    wanted = [(f"{kind}_{stride}", width) for kind, width in _MAPS.items() for stride in STRIDES]
    if len(graph.output) != len(wanted):
        raise ValueError("it is not an SCRFD with five points and three strides")
    for output, (name, width) in zip(graph.output, wanted, strict=True):
        for node in graph.node:
            for names in (node.input, node.output):
                names[:] = [f"raw_{name}" if each == output.name else each for each in names]
        shape = _constant(graph, f"{name}_shape", [1, -1, width], np.int64)
        graph.node.append(helper.make_node("Reshape", [f"raw_{name}", shape], [name]))
        output.name = name


def converted(role: str, model: onnx.ModelProto, scaling: Scaling) -> tuple[bytes, Input]:
    width, height = _size(model) if all(_size(model)) else _FREE_SIZES[role]
    wanted = Input(width=width, height=height, channels="rgb")
    # Before version 4, every weight had to be listed as an input.
    model.ir_version = max(model.ir_version, 4)
    _scale_input(model, scaling)
    if role == "face_detector":
        _name_maps(model.graph)
    with TemporaryDirectory() as folder:
        onnx.save(model, path := Path(folder, "scaled.onnx"))
        return static.serialised(static.fix(path, wanted.shape)), wanted
