"""Plans on disk. Each file starts with its digest: TensorRT may crash on a damaged one."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from engines import graphs
from engines.cuda import plans
from engines.files import short_digest, write_atomically
from engines.pack import Model

_DIGEST_BYTES = 32


def _read(path: Path) -> bytes:
    """Empty if the file is missing or damaged."""
    with suppress(OSError):
        data = path.read_bytes()
        if hashlib.sha256(content := data[_DIGEST_BYTES:]).digest() == data[:_DIGEST_BYTES]:
            return content
    return b""


def _write(path: Path, content: bytes, in_place_of: str) -> None:
    write_atomically(path, hashlib.sha256(content).digest() + content)
    for stale in set(path.parent.glob(in_place_of)) - {path}:
        stale.unlink()


class PlanCache:
    def __init__(self, trt: Any, folder: Path, identity: str) -> None:
        """`identity` names the version of TensorRT and the GPU."""
        self._trt, self._folder, self._identity = trt, folder, identity

    def plan(self, model: Model, precision: str, *, afresh: bool = False) -> bytes:
        """Built now, if there is no sound one for this graph, this TensorRT and this GPU."""
        model.checked_path()
        stem = f"{model.role}-{model.entry.sha256[:16]}-{precision}"
        key = short_digest(f"{graphs.fingerprint(model, precision, self._folder)} {self._identity}")
        path = self._folder / f"{stem}-{key}.plan"
        if not afresh and (plan := _read(path)):
            return plan
        # One build at a time, since two would spoil each other's timings.
        with FileLock(self._folder / "build.lock"):
            if not afresh and (plan := _read(path)):
                return plan
            graph = graphs.export(model, precision, self._folder, graphs.gpu_batch(model))
            timings_path = self._folder / f"{short_digest(self._identity)}.timings"
            plan, timings = plans.build(self._trt, graph, _read(timings_path))
            _write(timings_path, timings, "*.timings")
            _write(path, plan, f"{stem}-*.plan")
        return plan
