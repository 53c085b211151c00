"""Stands in for TensorRT, on a card or on the simulated driver.

A plan is the ONNX graph itself. Its execution context puts real work on the caller's stream: a
copy to the host, ONNX Runtime in a host function, and copies back. So it can be captured.
"""

import ctypes
import os
from contextlib import ExitStack
from enum import IntEnum
from types import SimpleNamespace

import numpy as np
import onnxruntime
from cuda.bindings import driver as cu

from engines.backends.onnxruntime import session_options
from engines.cuda.driver import CudaError, call, pinned_array

__version__ = os.environ.get("STAND_IN_TENSORRT", "10.16.0")
NetworkDefinitionCreationFlag = IntEnum("NetworkDefinitionCreationFlag", {"STRONGLY_TYPED": 1})
BuilderFlag = IntEnum("BuilderFlag", ["TF32"])
TensorIOMode = IntEnum("TensorIOMode", ["INPUT", "OUTPUT"])
float32 = "tensor(float)"
# What each build was given as its timing cache.
builds = []


class ILogger:
    Severity = IntEnum("Severity", ["INTERNAL_ERROR", "ERROR", "WARNING", "INFO"], start=0)


class OnnxParser:
    def __init__(self, network, logger):
        self._network = network

    def parse(self, graph):
        self._network.graph = graph
        return True


class _Config:
    def clear_flag(self, flag):
        self.cleared = flag

    def create_timing_cache(self, known):
        return SimpleNamespace(known=known, serialize=lambda: known + b"timed ")

    def set_timing_cache(self, cache, ignore_mismatch):
        self._cache = cache
        return True

    def get_timing_cache(self):
        return self._cache


class Builder:
    def __init__(self, logger):
        self.create_network = lambda flags: SimpleNamespace(flags=flags)
        self.create_builder_config = _Config

    def build_serialized_network(self, network, config):
        builds.append(config.get_timing_cache().known)
        return __version__.encode() + b"\n" + network.graph


class Runtime:
    def __init__(self, logger):
        self._logger = logger

    def deserialize_cuda_engine(self, plan):
        version, _, graph = plan.partition(b"\n")
        if version != __version__.encode():
            self._logger.log(ILogger.Severity.ERROR, "The engine plan file is not compatible.")
            return None
        return _Engine(graph, self._logger)


class _Engine:
    def __init__(self, graph, logger):
        self.logger = logger
        self.session = onnxruntime.InferenceSession(
            graph, session_options(), ["CPUExecutionProvider"]
        )
        self.tensors = {t.name: t for t in self.session.get_inputs() + self.session.get_outputs()}
        self.num_io_tensors = len(self.tensors)

    def get_tensor_name(self, index):
        return list(self.tensors)[index]

    def get_tensor_mode(self, name):
        return TensorIOMode.INPUT if name == self.get_tensor_name(0) else TensorIOMode.OUTPUT

    def get_tensor_shape(self, name):
        return self.tensors[name].shape

    def get_tensor_dtype(self, name):
        return self.tensors[name].type

    def create_execution_context(self):
        return _Context(self)


class _Context:
    def __init__(self, engine):
        self._memory, self._addresses, self._logger = ExitStack(), {}, engine.logger
        with ExitStack() as memory:
            self._arrays = arrays = {
                name: pinned_array(memory, tuple(tensor.shape), np.float32)
                for name, tensor in engine.tensors.items()
            }
            self._memory = memory.pop_all()
        source, *outputs = arrays

        def infer(_):
            results = engine.session.run(outputs, {source: arrays[source]})
            for name, result in zip(outputs, results, strict=True):
                arrays[name][:] = result

        self._infer = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(infer)

    def __del__(self):
        """As TensorRT's own objects, it is freed with its last reference."""
        self._memory.close()

    def set_tensor_address(self, name, address):
        self._addresses[name] = address
        return isinstance(address, int)

    def execute_async_v3(self, stream_handle):
        assert isinstance(stream_handle, int)
        try:
            self._enqueue(cu.CUstream(stream_handle))
        except CudaError as error:
            self._logger.log(ILogger.Severity.ERROR, error.status)
            return False
        return True

    def _enqueue(self, stream):
        (source, array), *outputs = self._arrays.items()
        call(cu.cuMemcpyDtoHAsync, array.ctypes.data, self._addresses[source], array.nbytes, stream)
        # Past the bindings: in 13.2, their wrapper of a host function lasts for one replay only.
        address = call(cu.cuGetProcAddress, b"cuLaunchHostFunc", 10000, 0)
        launch = ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_void_p] * 3)(int(address))
        if status := launch(int(stream), self._infer, None):
            raise CudaError("cuLaunchHostFunc", cu.CUresult(status).name)
        for name, array in outputs:
            call(
                cu.cuMemcpyHtoDAsync, self._addresses[name], array.ctypes.data, array.nbytes, stream
            )
