"""ONNX Runtime on the CPU: the reference that other back ends are held against."""

import onnxruntime

from engines.engine import CpuEngine, Engine, Outputs, Variant
from engines.pack import Model


class _OnnxRuntimeEngine(CpuEngine):
    def __init__(self, model: Model, variant: Variant) -> None:
        super().__init__(model, variant)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            model.checked_path(), options, providers=["CPUExecutionProvider"]
        )
        self._feed = {self._session.get_inputs()[0].name: self._buffer}
        self._names = [output.name for output in self._session.get_outputs()]

    def infer(self) -> Outputs:
        return dict(zip(self._names, self._session.run(self._names, self._feed), strict=True))


def precisions() -> list[str]:
    return ["fp32"]


def load(model: Model, variant: Variant) -> Engine:
    return _OnnxRuntimeEngine(model, variant)
