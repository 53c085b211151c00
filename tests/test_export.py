"""Exported graphs: built by our code with TensorRT-RTX, and tried for parity on the CPU."""

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper

from benchmarks.precision import in_true_half
from engines import graphs, trials
from engines.cuda import plans, warp
from engines.cuda.plan_cache import PlanCache
from engines.errors import EngineError
from engines.graphs import int8
from engines.pack import Input, Model
from export.fetch.install import write_model
from export.qualify.cases import specimens
from export.qualify.jury import Jury, rendered
from tests.support import cli

pytestmark = pytest.mark.filterwarnings("ignore:.*Timing cache operations:DeprecationWarning")
ROLES = [
    *("outline", "outline_edges", "mrz_locator", "mrz_reader"),
    *("liveness_scene", "eyes", "descreener"),
    *("face_detector", "face_embedder", "liveness_near", "liveness_wide"),
]


@pytest.fixture(scope="module")
def trt():
    return pytest.importorskip("tensorrt_rtx_bindings", reason="TensorRT-RTX is for x86 alone")


@pytest.fixture(params=ROLES)
def model(request, engines):
    assert engines.models.keys() <= set(ROLES)
    return engines.models.get(request.param) or pytest.skip("its weights could not be had")


@pytest.fixture(scope="module")
def jury(engines):
    return Jury(engines, specimens())


def made_of(folder, nodes, batch=1, opset=17, **weights):
    wanted = Input(width=8, height=8, channels="grey")
    ends = ([helper.make_tensor_value_info(n, TensorProto.FLOAT, [batch, 1, 8, 8])] for n in "xy")
    constants = [numpy_helper.from_array(value, name) for name, value in weights.items()]
    graph = helper.make_graph(nodes, "small", *ends, constants)
    made = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=8)
    entry = write_model(folder, "m", made.SerializeToString(), source="", licence="", input=wanted)
    return Model("m", entry, folder)


def gains(folder, *factors, **more):
    names = ["x", *(f"t{n}" for n in range(len(factors) - 1)), "y"]
    nodes = [
        helper.make_node("Conv", [names[n], f"w{n}"], [names[n + 1]]) for n in range(len(factors))
    ]
    weights = {f"w{n}": np.full((1, 1, 1, 1), f, np.float32) for n, f in enumerate(factors)}
    return made_of(folder, nodes, **weights, **more)


@pytest.mark.parametrize("precision", ["fp32", "fp16", "int8"])
def test_tensorrt_builds_every_model(trt, model, precision, tmp_path):
    if precision == "int8":
        [view] = trials.probes(model.entry.input.size, 1)
        int8.calibrate(model, [rendered(model, view).astype(np.float32)], tmp_path)
    plan = PlanCache(trt, tmp_path, "RTX").plan(model, precision)
    assert len(plan) > 100_000
    assert [path.read_bytes()[32:] for path in tmp_path.glob("*.plan")] == [plan]
    assert len(list(tmp_path.glob("*.timings"))) == 1


@pytest.mark.slow
@pytest.mark.parametrize("role", ["text_detector", "text_reader"])
@pytest.mark.parametrize("precision", ["fp32", "fp16"])
def test_tensorrt_builds_the_text_models(trt, text_engines, role, precision, tmp_path):
    assert len(PlanCache(trt, tmp_path, "RTX").plan(text_engines.models[role], precision)) > 100_000


@pytest.mark.slow
@pytest.mark.parametrize("role", ["text_detector", "text_reader"])
def test_fp16_gives_the_same_verdict_on_the_print(text_engines, role, tmp_path):
    engine = in_true_half(text_engines.models[role], tmp_path)
    verdict = Jury(text_engines, specimens()[:1]).judge({role: engine})
    assert verdict.fault is None and verdict.drift > 0


def test_tensorrts_refusal_reaches_the_user(trt, tmp_path):
    model = made_of(tmp_path, [helper.make_node("Nonesuch", ["x"], ["y"])])
    with pytest.raises(EngineError, match=r"the graph was refused\. .*[Pp]lugin"):
        plans.build(trt, model.checked_path().read_bytes(), b"")


def test_a_foreign_timing_cache_does_not_stop_a_build(trt, tmp_path):
    plan, _ = plans.build(trt, graphs.export(gains(tmp_path, 2), "fp16", tmp_path), b"junk" * 99)
    assert plan


@pytest.mark.parametrize("architecture", ["sm_87", "sm_90", "sm_110"])
def test_the_kernel_compiles_for_orin_hopper_and_thor(architecture):
    cubin = warp.compile_for(architecture)
    assert cubin.startswith(b"\x7fELF")
    assert architecture.encode() in cubin


def test_an_unknown_gpu_is_named():
    with pytest.raises(EngineError, match=r"sm_999.*gpu-architecture"):
        warp.compile_for("sm_999")


def test_fp16_in_batches_gives_the_same_characters_and_verdicts(model, jury, tmp_path):
    verdict = jury.judge({model.role: in_true_half(model, tmp_path)})
    print(f"{model.role}: {verdict}")
    assert verdict.fault is None
    assert 1e-5 < verdict.drift < 0.01


def test_the_fp16_of_these_tests_really_overflows(tmp_path):
    views = trials.probes((80, 80), 1)
    assert in_true_half(gains(tmp_path, 100, 0.01), tmp_path).run(views)
    with pytest.raises(EngineError, match="NaN or infinity"):
        in_true_half(gains(tmp_path, 1000, 0.001), tmp_path).run(views)


def test_fp16_leaves_normalisation_in_fp32_and_no_convolution(model, tmp_path):
    made = onnx.shape_inference.infer_shapes(
        onnx.load_from_string(graphs.export(model, "fp16", tmp_path))
    )
    types = {entry.name: entry.type.tensor_type.elem_type for entry in made.graph.value_info}
    kinds = [(node.op_type, types.get(node.output[0])) for node in made.graph.node]
    first = kinds.index(("Cast", TensorProto.FLOAT16))
    assert all(kind == TensorProto.FLOAT for _, kind in kinds[:first])
    assert {kind for op, kind in kinds if op == "Conv"} == {TensorProto.FLOAT16}


def test_int8_is_symmetric_and_rounds_to_a_127th_of_the_range(tmp_path):
    model = gains(tmp_path, 2, 3, 5)
    pixels = np.linspace(0, 127, 64, dtype=np.float32).reshape(1, 1, 8, 8)
    int8.calibrate(model, [pixels / 2, pixels], tmp_path)
    graph = graphs.export(model, "int8", tmp_path)
    zeros = [
        t for t in onnx.load_from_string(graph).graph.initializer if t.data_type == TensorProto.INT8
    ]
    assert [numpy_helper.to_array(tensor).any() for tensor in zeros] == [False, False]
    [result] = onnxruntime.InferenceSession(graph).run(None, {"x": pixels})
    assert result == pytest.approx(30 * np.rint(pixels), rel=1e-5)


def test_a_free_batch_is_fixed(tmp_path):
    made = onnx.load_from_string(graphs.export(gains(tmp_path, 2, batch="n"), "fp32", tmp_path, 3))
    for end in (*made.graph.input, *made.graph.output):
        assert [dim.dim_value for dim in end.type.tensor_type.shape.dim] == [3, 1, 8, 8]


def test_a_graph_that_cannot_be_exported_says_why(tmp_path):
    with pytest.raises(EngineError, match="opset 20 or earlier"):
        graphs.export(gains(tmp_path, 2, opset=21), "fp32", tmp_path)
    with pytest.raises(EngineError, match="--calibration"):
        graphs.export(gains(tmp_path, 2), "int8", tmp_path)
    pooled = made_of(tmp_path, [helper.make_node("ReduceMean", ["x"], ["y"], axes=[0])])
    with pytest.raises(EngineError, match="with the batch first"):
        graphs.export(pooled, "fp32", tmp_path, 5)


def test_the_command_writes_each_model_in_two_precisions(home, engines, tmp_path):
    done = cli(home, "engines", "export", "--out", tmp_path / "graphs", "--json")
    assert done.returncode == 0
    assert [(row["model"], row["precision"]) for row in done.rows] == [
        (role, precision) for role in engines.models for precision in ("fp32", "fp16")
    ]
    for row in done.rows:
        assert onnxruntime.InferenceSession(row["path"]).get_inputs()[0].shape == row["shape"]
