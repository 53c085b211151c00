from pathlib import Path

from onnx import TensorProto, helper

from engines import backends
from engines.pack import Input, Model
from engines.variant import Variant
from export.fetch.install import write_model

STAND_IN = Path(__file__).parent / "stand_in"
FP32 = Variant("tensorrt", "fp32")


def mirror(folder, role="face_detector", **wanted):
    """A model that gives back its input negated, and so shows what the kernel made."""
    wanted = Input(**{"width": 70, "height": 45, "channels": "rgb"} | wanted)
    ends = [[helper.make_tensor_value_info(n, TensorProto.FLOAT, wanted.shape)] for n in "xy"]
    graph = helper.make_graph([helper.make_node("Neg", ["x"], ["y"])], "mirror", *ends)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    entry = write_model(
        folder, role, model.SerializeToString(), source="", licence="", input=wanted
    )
    return Model(role, entry, folder)


def on_gpu(model):
    return backends.load(model, FP32, model.folder / "engines")


def on_cpu(model):
    return backends.load(model, backends.REFERENCE, model.folder)
