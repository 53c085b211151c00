"""Puts each frame on the GPU once, where it stays for as long as the Frame lives."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import cycle
from typing import Any
from weakref import ref

import numpy as np
from cuda.bindings import driver as cu

from engines.cuda import driver
from engines.cuda.driver import call
from engines.errors import EngineError
from engines.frame import Frame

# Two pinned chunks take turns, so that one is filled while the other is on its way.
_CHUNK_BYTES = 4 << 20
_GRAIN_BYTES = 1 << 20
# Allocating stalls the GPU, so the memory of dead frames is kept for the next, up to this much.
_MOST_IDLE_BYTES = 128 << 20


@dataclass(eq=False)
class _Slot:
    address: int
    size: int
    frame: Callable[[], Frame | None] = lambda: None  # a weak reference


class Uploads:
    def __init__(self, stack: ExitStack) -> None:
        self._slots: list[_Slot] = []
        self._stream = driver.stream(stack)
        self._arrived = driver.event(stack)
        chunks = [driver.pinned_array(stack, (_CHUNK_BYTES,), np.uint8) for _ in range(2)]
        self._staging = cycle([(chunk, driver.event(stack)) for chunk in chunks])
        stack.callback(self._free_all)

    def addresses(self, frames: Sequence[Frame], consumer: Any) -> list[int]:
        """Work that is put on the stream `consumer` from now on finds the frames there."""
        slots = [
            next((slot for slot in self._slots if slot.frame() is frame), None)
            or self._upload(frame)
            for frame in frames
        ]
        call(cu.cuEventRecord, self._arrived, self._stream)
        call(cu.cuStreamWaitEvent, consumer, self._arrived, 0)
        return [slot.address for slot in slots]

    def _upload(self, frame: Frame) -> _Slot:
        if frame.pixels.dtype != np.uint8 or frame.pixels.shape[2:] != (3,):
            raise EngineError("tensorrt: a frame must have three channels of 8 bits.")
        data = frame.pixels.ravel()
        slot = self._vacant(data.size)
        for start in range(0, data.size, _CHUNK_BYTES):
            part, (chunk, sent) = data[start : start + _CHUNK_BYTES], next(self._staging)
            call(cu.cuEventSynchronize, sent)
            chunk[: part.size] = part
            target = slot.address + start
            call(cu.cuMemcpyHtoDAsync, target, chunk.ctypes.data, part.size, self._stream)
            call(cu.cuEventRecord, sent, self._stream)
        slot.frame = ref(frame)
        return slot

    def _vacant(self, size: int) -> _Slot:
        """A run ends before its frames can die, so no kernel still reads an idle slot."""
        idle = [slot for slot in self._slots if slot.frame() is None]
        fitting = [slot for slot in idle if size <= slot.size <= 2 * size + _GRAIN_BYTES]
        chosen = min(fitting, key=lambda slot: slot.size, default=None)
        spare = sorted((slot for slot in idle if slot is not chosen), key=lambda slot: slot.size)
        while sum(slot.size for slot in spare) > _MOST_IDLE_BYTES:
            self._free(spare.pop())
        if chosen is None:
            size = -(-size // _GRAIN_BYTES) * _GRAIN_BYTES
            self._slots.append(chosen := _Slot(int(call(cu.cuMemAlloc, size)), size))
        return chosen

    def _free(self, slot: _Slot) -> None:
        self._slots.remove(slot)
        call(cu.cuMemFree, slot.address)

    def _free_all(self) -> None:
        with ExitStack() as stack:
            for slot in self._slots:
                stack.callback(self._free, slot)
            call(cu.cuStreamSynchronize, self._stream)
