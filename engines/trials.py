"""A trial runs one variant of a model, to learn if it agrees with the reference, and how fast."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from engines import backends
from engines.engine import Engine, Outputs
from engines.errors import EngineError
from engines.frame import Frame, View
from engines.pack import Model
from engines.variant import Variant

# bfloat16 keeps 8 bits, and drifts by a few percent; a faulty kernel or layout drifts by tens.
LARGEST_DRIFT = 0.06
PROBES = 6


@dataclass(frozen=True)
class Verdict:
    drift: float | None = None
    cosine_drift: float | None = None
    fault: str | None = None


@dataclass(frozen=True)
class Trial:
    variant: Variant
    drift: float | None = None
    ms: float | None = None  # only one that has passed is timed
    fault: str | None = None
    cosine_drift: float | None = None  # of face embeddings, where it was tried on tasks


def probes(size: tuple[int, int], count: int) -> list[View]:
    """Seeded pictures with flat colour, shapes and lettering."""
    rng, views = np.random.default_rng(0), []
    for _ in range(count):
        pixels = cv2.resize(rng.integers(90, 256, (4, 4, 3), dtype=np.uint8), size)
        for x, y, radius in rng.integers(1, (*size, min(size) // 3), (8, 3)).tolist():
            cv2.circle(pixels, (x, y), radius, rng.integers(256, size=3).tolist(), -1)
        for y in range(22, size[1], 48):
            cv2.putText(
                pixels, "P<UTO0123456789" * 4, (2, y), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (0,) * 3
            )
        views.append(View(Frame(pixels), np.eye(3)))
    return views


def drift(results: list[Outputs], reference: list[Outputs]) -> float:
    """The worst output's RMS error: relative, or absolute where the output is smaller than 1."""
    errors = []
    for name in reference[0]:
        got, wanted = (np.stack([each[name] for each in run]) for run in (results, reference))
        errors.append(np.sqrt(np.mean((got - wanted) ** 2) / max(np.mean(wanted**2), 1)))
    return float(max(errors))


def drift_fault(measured: float) -> str | None:
    is_near = measured <= LARGEST_DRIFT
    return None if is_near else f"its outputs differ from the reference by {measured:.0%}"


def _time_ms(engine: Engine, calls: Sequence[Sequence[View]], repeats: int) -> float:
    """The best time for all the calls, since whatever else runs can only add to it."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        for views in calls:
            engine.run(views)
        times.append(time.perf_counter() - started)
    return min(times) * 1000


def variants(names: Sequence[str], *, int8: bool) -> list[Variant]:
    """Of back ends that can run here."""
    return [
        Variant(name, precision)
        for name in names
        for precision in backends.backend(name).precisions()
        if int8 or precision != "int8"
    ]


def attempt(
    model: Model,
    variant: Variant,
    cache_dir: Path,
    judge: Callable[[Engine], Verdict],
    calls: Sequence[Sequence[View]],
    repeats: int,
) -> Trial:
    """Loads the variant, has it judged, and if it passes times it on `calls`."""
    try:
        with backends.load(model, variant, cache_dir) as engine:
            verdict = judge(engine)
            ms = None if verdict.fault else _time_ms(engine, calls, repeats)
    # OpenVINO raises RuntimeError for a graph that it cannot compile.
    except (EngineError, RuntimeError) as error:
        return Trial(variant, fault=str(error))
    return Trial(variant, verdict.drift, ms, verdict.fault, verdict.cosine_drift)


def quick_trials(model: Model, cache_dir: Path) -> list[Trial]:
    """On the CPU and on probes, for a unit where `engines build` has not run."""
    views = probes(model.entry.input.size, PROBES)
    reference = backends.load(model, backends.REFERENCE, cache_dir).run(views)

    def judge(engine: Engine) -> Verdict:
        measured = drift(engine.run(views), reference)
        return Verdict(measured, fault=drift_fault(measured))

    candidates = variants(list(backends.usable(backends.ON_CPU)), int8=False)
    return [attempt(model, variant, cache_dir, judge, [views[:1]], 4) for variant in candidates]
