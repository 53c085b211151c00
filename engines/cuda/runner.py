"""Runs a TensorRT plan. One captured graph holds the warp, the network and the copies back."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
from cuda.bindings import driver as cu

from engines.cuda import driver, warp
from engines.cuda.device import Device
from engines.cuda.driver import CudaError, call
from engines.cuda.plans import Plan
from engines.engine import Engine, Outputs
from engines.errors import EngineError
from engines.frame import View
from engines.pack import Model
from engines.variant import Variant

# Every other fault may have spoiled the context, for each engine in the process.
_PASSING_FAULT = "CUDA_ERROR_OUT_OF_MEMORY"


class Runner(Engine):
    def __init__(
        self, model: Model, variant: Variant, device: Device, plan: Plan, owned: ExitStack
    ) -> None:
        """It takes over `owned`, which holds the device and the plan, once nothing can fail."""
        super().__init__(model, variant, plan.input_shape[0])
        if plan.input_shape[1:] != model.entry.input.shape[1:]:
            raise EngineError(f"{model.role}: its plan takes {plan.input_shape}, unlike its pack.")
        self._plan, self._device = plan, device
        self._stream = driver.stream(owned)
        self._jobs = driver.pinned_array(owned, (self.batch,), warp.JOB)
        self._device_jobs = driver.device_memory(owned, self._jobs.nbytes)
        self._input = driver.device_memory(owned, 4 * int(np.prod(plan.input_shape)))
        self._outputs = {
            name: driver.pinned_array(owned, shape, np.float32)
            for name, shape in plan.output_shapes.items()
        }
        self._device_outputs = {
            name: driver.device_memory(owned, array.nbytes) for name, array in self._outputs.items()
        }
        plan.bind(self._input, self._device_outputs)
        # TensorRT finishes setting up in its first run, and cannot do that while it is captured.
        try:
            self._enqueue()
        finally:
            call(cu.cuStreamSynchronize, self._stream)
        self._graph: Any = driver.captured(owned, self._stream, self._enqueue)
        self._resources = owned.pop_all()

    def _enqueue(self) -> None:
        jobs, stream, wanted = self._jobs, self._stream, self.model.entry.input
        call(cu.cuMemcpyHtoDAsync, self._device_jobs, jobs.ctypes.data, jobs.nbytes, stream)
        kernel = self._device.warp_kernel
        warp.launch(kernel, self._device_jobs, self._input, self.batch, wanted, stream)
        self._plan.enqueue(int(stream))
        for name, array in self._outputs.items():
            source = self._device_outputs[name]
            call(cu.cuMemcpyDtoHAsync, array.ctypes.data, source, array.nbytes, stream)

    def _run(self, views: Sequence[View]) -> Outputs:
        if self._graph is None:
            raise EngineError(f"{self.model.role}: its engine is closed.")
        try:
            self._device.make_current()
            frames, wanted = [view.frame for view in views], self.model.entry.input
            self._jobs["pixels"] = 0
            for index, address in enumerate(self._device.uploads.addresses(frames, self._stream)):
                self._jobs[index] = warp.job(views[index], address, wanted)
            call(cu.cuGraphLaunch, self._graph, self._stream)
            call(cu.cuStreamSynchronize, self._stream)
        except CudaError as error:
            self.is_lost |= error.status != _PASSING_FAULT
            raise
        return {name: array[: len(views)].copy() for name, array in self._outputs.items()}

    def close(self) -> None:
        if self._graph is not None:
            self._graph = None
            with self._resources:
                self._device.make_current()
