"""OpenVINO on the CPU, in bfloat16 too where the processor has it."""

import openvino

from engines.engine import CpuEngine, Engine, Outputs, Variant
from engines.pack import Model

_CORE = openvino.Core()


class _OpenVinoEngine(CpuEngine):
    def __init__(self, model: Model, variant: Variant) -> None:
        super().__init__(model, variant)
        options = {
            "INFERENCE_PRECISION_HINT": {"fp32": "f32", "bf16": "bf16"}[variant.precision],
            "INFERENCE_NUM_THREADS": 1,
            "ENABLE_CPU_PINNING": False,
        }
        graph = _CORE.read_model(model.checked_path())
        # Compiling gives a fused output the names of what it absorbed, so take them first.
        self._names = [output.any_name for output in graph.outputs]
        self._request = _CORE.compile_model(graph, "CPU", options).create_infer_request()
        self._request.set_input_tensor(openvino.Tensor(self._buffer, shared_memory=True))

    def infer(self) -> Outputs:
        return dict(zip(self._names, self._request.infer().to_tuple(), strict=True))


def precisions() -> list[str]:
    has_bf16 = "BF16" in _CORE.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    return ["fp32", "bf16"] if has_bf16 else ["fp32"]


def load(model: Model, variant: Variant) -> Engine:
    return _OpenVinoEngine(model, variant)
