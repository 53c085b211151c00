"""Runs a model on every back end present, to learn which agree with the reference and how fast."""

import time
from dataclasses import dataclass

import cv2
import numpy as np

from engines import backends
from engines.engine import Engine, Outputs, Variant
from engines.errors import EngineError
from engines.frame import Frame, View
from engines.pack import Model

# bfloat16 keeps 8 bits, and drifts by a few percent; a faulty kernel or layout drifts by tens.
LARGEST_DRIFT = 0.06
_PROBES = 6


@dataclass(frozen=True)
class Trial:
    variant: Variant
    drift: float
    ms: float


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


def _measure(engine: Engine, views: list[View]) -> tuple[list[Outputs], float]:
    results, times = [], []
    for view in views:
        started = time.perf_counter()
        results += engine.run([view])
        times.append(time.perf_counter() - started)
    return results, min(times) * 1000


def run_trials(model: Model) -> list[Trial]:
    """The variants that agree with the reference, fastest first."""
    views = probes(model.entry.input.size, _PROBES)

    def attempt(variant: Variant) -> tuple[list[Outputs], float]:
        return _measure(backends.backend(variant.backend).load(model, variant), views)

    reference, reference_ms = attempt(backends.REFERENCE)
    trials = [Trial(backends.REFERENCE, 0, reference_ms)]
    for name in backends.present():
        for variant in (
            Variant(name, precision) for precision in backends.backend(name).precisions()
        ):
            if variant == backends.REFERENCE:
                continue
            try:
                results, ms = attempt(variant)
            except (EngineError, RuntimeError):
                continue
            trials.append(Trial(variant, drift(results, reference), ms))
    return sorted((t for t in trials if t.drift <= LARGEST_DRIFT), key=lambda trial: trial.ms)
