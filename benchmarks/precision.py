"""Each model in FP16 and in INT8, against FP32 on the public documents and webcam recordings."""

from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from appliance.images.encode import jpeg
from appliance.images.file import ImageFile
from appliance.unit.home import Home
from benchmarks.data import data_folder, rows, with_portrait
from benchmarks.faces import SPECIMENS
from benchmarks.liveness import windows
from bordergate.output import say, table
from engines import backends, graphs
from engines.backends.onnxruntime import SessionEngine, session_options
from engines.engine import Engine
from engines.pack import Model
from engines.store import EngineStore
from engines.variant import Variant
from export.qualify.build import calibrate
from export.qualify.cases import Case
from export.qualify.jury import Jury
from export.qualify.outcome import Outcome, differences, examine


def in_true_half(model: Model, cache_dir: Path) -> Engine:
    """ONNX Runtime's CPU would keep an FP16 graph's tensors in FP32. Here each one is rounded."""
    batch = graphs.gpu_batch(model)
    made = onnx.load_from_string(graphs.export(model, "fp16", cache_dir, batch))
    graph, nodes = made.graph, []
    for tensor in (t for t in graph.initializer if t.data_type == TensorProto.FLOAT16):
        tensor.CopyFrom(
            numpy_helper.from_array(numpy_helper.to_array(tensor).astype("f"), tensor.name)
        )
    for node in graph.node:
        nodes.append(node)
        if (name := node.output[0]).endswith("_fp16"):
            if node.op_type == "Cast":
                node.attribute[0].i = TensorProto.FLOAT
            node.output[0] = f"{name}_exact"
            # Without Identity between them, the two casts would be taken out.
            nodes.append(
                helper.make_node("Cast", node.output, [f"{name}_a"], to=TensorProto.FLOAT16)
            )
            nodes.append(helper.make_node("Identity", [f"{name}_a"], [f"{name}_b"]))
            nodes.append(helper.make_node("Cast", [f"{name}_b"], [name], to=TensorProto.FLOAT))
    del graph.node[:]
    graph.node.extend(nodes)
    options = session_options()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(made.SerializeToString(), options)
    return SessionEngine(model, Variant("onnxruntime", "fp16"), session, batch)


def public_cases(store: EngineStore, data: Path) -> list[Case]:
    """Each document as its own live frame, and each window of frames against its person's page."""
    paths = [data / "documents" / row["path"] for row in rows(data / "documents/mrz.csv")]
    pages = {
        person: with_portrait(
            store, data / "documents" / name, data / f"pad/webcam/{person}/bona_fide_00.jpg"
        )
        for person, name in SPECIMENS.items()
    }
    live = windows(data / "pad/webcam", first=1)
    return [Case(path.name, path, [path]) for path in paths] + [
        Case(species, ImageFile("page", jpeg(pages[person])), frames)
        for person, species, frames in zip(
            live.labels["subject"], live.species, live.footage, strict=True
        )
    ]


def tally(store: EngineStore, cases: list[Case], wanted: list[Outcome]) -> str:
    found = [list(differences(examine(store, c), w)) for c, w in zip(cases, wanted, strict=True)]
    return f"{sum(map(bool, found))} ({sum('other characters' in each for each in found)})"


def main() -> None:
    with TemporaryDirectory() as folder:
        store = EngineStore(Home().models, ranges := Path(folder), "onnxruntime")
        cases = public_cases(store, data_folder())
        jury, held_out = Jury(store, []), cases[1::2]
        calibrate(store, jury, cases[::2], held_out)
        wanted = [examine(jury.store_with({}), case) for case in held_out]
        found = []
        for role, model in store.models.items():
            int8 = backends.load(model, Variant("onnxruntime", "int8"), ranges)
            stores = (jury.store_with({role: e}) for e in (in_true_half(model, ranges), int8))
            found.append([role, *(tally(each, held_out, wanted) for each in stores)])
    say(f"Of {len(held_out)} cases, those past any limit (and those with other characters)")
    table(["Model", "FP16", "INT8"], found)


if __name__ == "__main__":
    main()
