"""The one GPU of a process, and what its engines share. The last of them to close frees it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar

from cuda.bindings import driver as cu

from engines.cuda import driver, warp
from engines.cuda.driver import CudaError, call
from engines.cuda.uploads import Uploads
from engines.errors import EngineError


@dataclass(frozen=True)
class Gpu:
    handle: Any
    name: str
    architecture: str


def first_gpu() -> Gpu:
    """The first that `CUDA_VISIBLE_DEVICES` leaves in sight."""
    try:
        call(cu.cuInit, 0)
        handle = call(cu.cuDeviceGet, 0)
    # The bindings raise RuntimeError where there is no driver to load.
    except (CudaError, RuntimeError) as error:
        cause = error.status if isinstance(error, CudaError) else "no NVIDIA driver"
        raise EngineError(
            f"tensorrt: no CUDA device found ({cause}). "
            "Run `bordergate doctor`, or choose --backend onnxruntime."
        ) from error
    major, minor = (
        call(cu.cuDeviceGetAttribute, attribute, handle)
        for attribute in (
            cu.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
            cu.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
        )
    )
    name = call(cu.cuDeviceGetName, 256, handle).partition(b"\0")[0].decode()
    return Gpu(handle, name, f"sm_{major}{minor}")


@cache
def _primary_context() -> Any:
    """TensorRT lives in it too, and keeps state there, so it is held until the process ends."""
    return call(cu.cuDevicePrimaryCtxRetain, first_gpu().handle)


class Device:
    _open: ClassVar["Device | None"] = None

    def __init__(self, stack: ExitStack) -> None:
        gpu = first_gpu()
        self._context = _primary_context()
        self.make_current()
        self.warp_kernel = driver.kernel(stack, warp.compile_for(gpu.architecture), warp.NAME)
        self.uploads = Uploads(stack)
        self._users, self._resources = 0, stack.pop_all()

    def make_current(self) -> None:
        call(cu.cuCtxSetCurrent, self._context)

    @classmethod
    @contextmanager
    def shared(cls) -> Iterator["Device"]:
        with ExitStack() as stack:
            device = cls._open = cls._open or cls(stack)
        device._users += 1
        try:
            device.make_current()
            yield device
        finally:
            device._users -= 1
            if not device._users:
                cls._open = None
                device._resources.close()
