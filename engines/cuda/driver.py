"""CUDA's driver API with every status checked. What is made here is freed by the given stack."""

import ctypes
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import numpy as np
from cuda.bindings import driver as cu
from numpy.typing import DTypeLike, NDArray

from engines.errors import EngineError


class CudaError(EngineError):
    """A call to the driver, or work that was queued earlier, has failed."""

    def __init__(self, function: str, status: str) -> None:
        super().__init__(f"tensorrt: {function} failed with {status}. Run `bordergate doctor`.")
        self.status = status


def call(function: Callable[..., tuple[Any, ...]], *arguments: object) -> Any:
    """The call's result, if it has one."""
    status, *results = function(*arguments)
    if status != cu.CUresult.CUDA_SUCCESS:
        raise CudaError(function.__name__, status.name)
    return results[0] if results else None


def _owned(stack: ExitStack, handle: Any, free: Callable[..., tuple[Any, ...]]) -> Any:
    stack.callback(call, free, handle)
    return handle


def device_memory(stack: ExitStack, size: int) -> int:
    return int(_owned(stack, call(cu.cuMemAlloc, size), cu.cuMemFree))


def pinned_array(stack: ExitStack, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Zeros in page-locked memory. The array must not be touched once the stack has closed."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    address = _owned(stack, call(cu.cuMemHostAlloc, size, 0), cu.cuMemFreeHost)
    ctypes.memset(int(address), 0, size)
    memory = memoryview((ctypes.c_byte * size).from_address(int(address)))
    return np.frombuffer(memory, dtype).reshape(shape)


def stream(stack: ExitStack) -> Any:
    handle = call(cu.cuStreamCreate, int(cu.CUstream_flags.CU_STREAM_NON_BLOCKING))
    return _owned(stack, handle, cu.cuStreamDestroy)


def event(stack: ExitStack) -> Any:
    handle = call(cu.cuEventCreate, int(cu.CUevent_flags.CU_EVENT_DISABLE_TIMING))
    return _owned(stack, handle, cu.cuEventDestroy)


def kernel(stack: ExitStack, cubin: bytes, name: str) -> Any:
    module = _owned(stack, call(cu.cuModuleLoadData, cubin), cu.cuModuleUnload)
    return call(cu.cuModuleGetFunction, module, name.encode())


def captured(stack: ExitStack, queue: Any, enqueue: Callable[[], None]) -> Any:
    """What `enqueue` puts on the stream, as a graph to launch. None of it runs now."""
    call(cu.cuStreamBeginCapture, queue, cu.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)
    try:
        enqueue()
    finally:
        graph = _owned(stack, call(cu.cuStreamEndCapture, queue), cu.cuGraphDestroy)
    return _owned(stack, call(cu.cuGraphInstantiate, graph, 0), cu.cuGraphExecDestroy)
