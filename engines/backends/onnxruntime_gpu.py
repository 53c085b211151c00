"""ONNX Runtime's CUDA provider, for x86 gates without TensorRT. No part of it runs on the CPU."""

import sys
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path

import onnxruntime

from engines import graphs, nvml
from engines.backends.onnxruntime import SessionEngine, session_options
from engines.engine import Engine, Outputs
from engines.errors import EngineError
from engines.pack import Model
from engines.variant import Variant

_PROVIDER = "CUDAExecutionProvider"
_WAY_ON = "Run `bordergate doctor`, or choose --backend onnxruntime."


class _CudaSessionEngine(SessionEngine):
    def infer(self) -> Outputs:
        try:
            return super().infer()
        # ONNX Runtime's errors share no narrower base.
        except Exception as error:
            self.is_lost = True
            raise EngineError(f"onnxruntime-gpu: {error} {_WAY_ON}") from error


def precisions() -> list[str]:
    return ["fp32", "fp16"]


def identity() -> str:
    if _PROVIDER not in onnxruntime.get_available_providers():
        raise EngineError(
            "onnxruntime-gpu: the package onnxruntime has overwritten its files. "
            "Uninstall both, and install onnxruntime-gpu alone."
        )
    if (name := nvml.gpu_name()) is None:
        raise EngineError(f"onnxruntime-gpu: no CUDA device found. {_WAY_ON}")
    return f"ONNX Runtime {onnxruntime.__version__} on {name}"


@cache
def _load_cuda_libraries() -> None:
    """Those from pip are on no search path. It prints its complaints, which would spoil JSON."""
    with redirect_stdout(sys.stderr):
        onnxruntime.preload_dlls()


def load(model: Model, variant: Variant, cache_dir: Path) -> Engine:
    batch = graphs.gpu_batch(model)
    graph = graphs.export(model, variant.precision, cache_dir, batch)
    options = session_options()
    # Unasked, it moves work to the CPU in three ways: a node, a session, or a run that has failed.
    options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    _load_cuda_libraries()
    try:
        session = onnxruntime.InferenceSession(
            graph, options, [(_PROVIDER, {"use_tf32": 0})], enable_fallback=0
        )
    except Exception as error:
        raise EngineError(
            f"onnxruntime-gpu: {model.role} cannot run on the GPU ({error}). {_WAY_ON}"
        ) from error
    session.disable_fallback()
    if session.get_providers()[0] != _PROVIDER:
        raise EngineError(f"onnxruntime-gpu: {model.role} would run on the CPU. {_WAY_ON}")
    return _CudaSessionEngine(model, variant, session, batch)
