"""Reads a legacy (pre-zip) torch checkpoint with no torch, and runs none of its code."""

import io
import pickle
from collections import OrderedDict
from typing import Any

import numpy as np

from engines.frame import Floats


class _Reader(pickle.Unpickler):
    def __init__(self, stream: io.BytesIO, storages: dict[str, Floats]) -> None:
        super().__init__(stream)
        self._storages = storages

    def find_class(self, module: str, name: str) -> Any:
        allowed = {
            "collections.OrderedDict": OrderedDict,
            "torch.FloatStorage": "<f4",
            "torch.LongStorage": "<i8",
            "torch._utils._rebuild_tensor_v2": _tensor,
        }
        if f"{module}.{name}" not in allowed:
            raise pickle.UnpicklingError(f"{module}.{name} has no place in a file of weights")
        return allowed[f"{module}.{name}"]

    def persistent_load(self, pid: Any) -> Floats:
        _, dtype, key, _, count, _ = pid
        return self._storages.setdefault(key, np.empty(count, dtype))


def _tensor(
    storage: Floats, offset: int, shape: tuple[int, ...], strides: tuple[int, ...], *_: object
) -> Floats:
    """A view, since the storages' bytes come after the pickle."""
    size = storage.itemsize
    return np.ndarray(shape, storage.dtype, storage, offset * size, [s * size for s in strides])


def read_checkpoint(data: bytes) -> dict[str, Floats]:
    """Five pickles (magic, version, system, tensors, storage keys), then each storage's bytes."""
    stream = io.BytesIO(data)
    storages: dict[str, Floats] = {}
    _, _, _, tensors, keys = (_Reader(stream, storages).load() for _ in range(5))
    for storage in (storages[key] for key in keys):
        stream.seek(8, io.SEEK_CUR)  # the element count, which the pickle gave already
        storage[:] = np.frombuffer(stream.read(storage.nbytes), storage.dtype)
    return {name.removeprefix("module."): tensor for name, tensor in tensors.items()}
