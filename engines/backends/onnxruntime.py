"""ONNX Runtime on the CPU. In FP32, it is the reference that other back ends are held against."""

from pathlib import Path

import onnxruntime

from engines import graphs
from engines.engine import Engine, HostEngine, Outputs
from engines.pack import Model
from engines.variant import Variant


class SessionEngine(HostEngine):
    def __init__(
        self, model: Model, variant: Variant, session: onnxruntime.InferenceSession, batch: int = 1
    ) -> None:
        super().__init__(model, variant, batch)
        self._session = session
        self._feed = {session.get_inputs()[0].name: self._buffer}
        self._names = [output.name for output in session.get_outputs()]

    def infer(self) -> Outputs:
        return dict(zip(self._names, self._session.run(self._names, self._feed), strict=True))


def session_options() -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return options


def precisions() -> list[str]:
    return ["fp32", "int8"]


def identity() -> str:
    return f"ONNX Runtime {onnxruntime.__version__} on the CPU"


def load(model: Model, variant: Variant, cache_dir: Path) -> Engine:
    graph = graphs.for_cpu(model, variant.precision, cache_dir)
    session = onnxruntime.InferenceSession(graph, session_options(), ["CPUExecutionProvider"])
    return SessionEngine(model, variant, session)
