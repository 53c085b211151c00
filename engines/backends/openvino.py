"""OpenVINO on the CPU, in bfloat16 too where the processor has it."""

from pathlib import Path

import openvino

from engines import graphs
from engines.engine import Engine, HostEngine, Outputs
from engines.pack import Model
from engines.variant import Variant

_CORE = openvino.Core()


class _OpenVinoEngine(HostEngine):
    def __init__(self, model: Model, variant: Variant, cache_dir: Path) -> None:
        super().__init__(model, variant)
        options = {
            "INFERENCE_PRECISION_HINT": "bf16" if variant.precision == "bf16" else "f32",
            "INFERENCE_NUM_THREADS": 1,
            "ENABLE_CPU_PINNING": False,
        }
        graph = _CORE.read_model(graphs.for_cpu(model, variant.precision, cache_dir))
        # Compiling gives a fused output the names of what it absorbed, so take them first.
        self._names = [output.any_name for output in graph.outputs]
        self._request = _CORE.compile_model(graph, "CPU", options).create_infer_request()
        self._request.set_input_tensor(openvino.Tensor(self._buffer, shared_memory=True))

    def infer(self) -> Outputs:
        return dict(zip(self._names, self._request.infer().to_tuple(), strict=True))


def precisions() -> list[str]:
    has_bf16 = "BF16" in _CORE.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    return ["fp32", "bf16", "int8"] if has_bf16 else ["fp32", "int8"]


def identity() -> str:
    return f"OpenVINO {openvino.__version__.partition('-')[0]} on the CPU"


def load(model: Model, variant: Variant, cache_dir: Path) -> Engine:
    return _OpenVinoEngine(model, variant, cache_dir)
