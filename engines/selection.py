"""Chooses each model's back end, from trials that hold until model, library or device changes."""

import logging
import platform
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from engines import backends, graphs
from engines.errors import EngineError
from engines.files import short_digest, write_atomically
from engines.pack import Model
from engines.trials import Trial, quick_trials
from engines.variant import Variant

_log = logging.getLogger(__name__)
_BUILD = "Run `bordergate engines build`"


@dataclass(frozen=True)
class Record:
    checked_on: Literal["probes", "tasks"]  # `engines build` checks on tasks
    trials: list[Trial]

    @property
    def is_built(self) -> bool:
        return self.checked_on == "tasks"


_RECORD = TypeAdapter(Record)


@cache
def _platform() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    features = (
        re.search(r"^(flags|Features).*", cpuinfo.read_text(), re.M) if cpuinfo.exists() else None
    )
    libraries = [f"{name} {backends.package_version(name)}" for name in backends.present()]
    gpus = backends.usable(backends.ON_GPU).values()
    return " ".join([platform.machine(), features[0] if features else "", *libraries, *gpus])


def _path(model: Model, cache_dir: Path) -> Path:
    key = f"{graphs.fingerprint(model, 'int8', cache_dir)} {_platform()}"
    return cache_dir / f"{model.role}-{short_digest(key)}.json"


def recorded(model: Model, cache_dir: Path) -> Record | None:
    with suppress(OSError, ValueError):
        return _RECORD.validate_json(_path(model, cache_dir).read_bytes())
    return None


def is_built(model: Model, cache_dir: Path) -> bool:
    record = recorded(model, cache_dir)
    return record is not None and record.is_built


def save(model: Model, cache_dir: Path, record: Record) -> None:
    write_atomically(_path(model, cache_dir), _RECORD.dump_json(record))


def winner(role: str, trials: Sequence[Trial], backend: str | None) -> Trial:
    """The fastest that has passed, within `backend` if one is named."""
    if backend == backends.REFERENCE.backend:
        trials = [trial for trial in trials if trial.variant == backends.REFERENCE]
    trials = [trial for trial in trials if backend in (None, trial.variant.backend)]
    if passed := [trial for trial in trials if trial.fault is None]:
        return min(passed, key=lambda trial: trial.ms or 0)
    if not trials:
        raise EngineError(f"{backend}: {role} is not built for this unit. {_BUILD}.")
    raise EngineError(
        f"{trials[0].variant}: it cannot run {role}: {str(trials[0].fault).rstrip('.')}. "
        f"{_BUILD} again, or choose --backend {backends.REFERENCE.backend}."
    )


@cache
def _warn_of_idle_gpus(is_built: bool) -> None:
    for name, found in backends.survey(backends.ON_GPU).items():
        if isinstance(found, EngineError):
            _log.warning("Running without the GPU. %s", found)
        elif not is_built:
            _log.warning("Running without the GPU. %s: nothing is built. %s.", name, _BUILD)


def choose(model: Model, cache_dir: Path, backend: str | None) -> Variant:
    if backend == backends.REFERENCE.backend:
        return backends.REFERENCE
    record = recorded(model, cache_dir)
    if record is None and backend not in backends.ON_GPU:
        record = Record("probes", quick_trials(model, cache_dir))
        # Only a cache: an unwritable file costs the next start the same trials.
        with suppress(OSError):
            save(model, cache_dir, record)
    if backend is None:
        _warn_of_idle_gpus(record is not None and record.is_built)
    return winner(model.role, record.trials if record else [], backend).variant
