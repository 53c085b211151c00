"""Chooses each model's back end, and remembers the trials until model, library or CPU changes."""

import hashlib
import platform
import re
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from pydantic import TypeAdapter

from engines import backends
from engines.engine import Variant
from engines.errors import EngineError
from engines.pack import Model
from engines.trials import Trial, run_trials

_TRIALS = TypeAdapter(list[Trial])


@cache
def _platform() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    features = (
        re.search(r"^(flags|Features).*", cpuinfo.read_text(), re.M) if cpuinfo.exists() else None
    )
    libraries = [f"{name} {version(name)}" for name in backends.present()]
    return " ".join([platform.machine(), features[0] if features else "", *libraries])


def trials(model: Model, cache_dir: Path) -> list[Trial]:
    key = hashlib.sha256(f"{model.entry.sha256} {_platform()}".encode()).hexdigest()[:16]
    path = cache_dir / f"{model.role}-{key}.json"
    with suppress(OSError, ValueError):
        return _TRIALS.validate_json(path.read_bytes())
    results = run_trials(model)
    # Only a cache: a torn or unwritable file costs the next start the same trials.
    with suppress(OSError):
        cache_dir.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_TRIALS.dump_json(results))
    return results


def choose(model: Model, cache_dir: Path, backend: str | None) -> Variant:
    """The fastest variant that agrees with the reference, within `backend` if one is named."""
    if backend == backends.REFERENCE.backend:
        return backends.REFERENCE
    for trial in trials(model, cache_dir):
        if backend in (None, trial.variant.backend):
            return trial.variant
    raise EngineError(
        f"{backend}: it cannot run {model.role}, or its outputs differ from the reference. "
        f"Choose --backend {backends.REFERENCE.backend}."
    )
