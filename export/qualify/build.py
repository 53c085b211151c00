"""Builds every variant that this unit can run, tries each, and records each model's winner."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from engines import backends, selection, trials
from engines.engine import Engine
from engines.frame import Pixels, View
from engines.graphs import int8
from engines.pack import Model
from engines.store import EngineStore
from engines.trials import Trial, Verdict
from engines.variant import Variant
from export.qualify.cases import Case, specimens
from export.qualify.jury import Jury, rendered

# Hears what is about to be done, how many steps are done, and how many there are.
type Progress = Callable[[str, int, int], None]
# A model that a site's pictures gave fewer inputs than this, in either half, gets no INT8.
_FEWEST_INPUTS = 5
TOO_FEW = "too few of the pictures reach this model"
_TIMED_RUNS = 10


def _inputs(store: EngineStore, jury: Jury, cases: Sequence[Case]) -> dict[str, list[Pixels]]:
    inputs: dict[str, list[Pixels]] = defaultdict(list)
    for case in cases:
        for role, calls in jury.calls(case).items():
            inputs[role] += (rendered(store.models[role], v) for views in calls for v in views)
    return inputs


def calibrate(
    store: EngineStore, jury: Jury, pictures: Sequence[Case], held_out: Sequence[Case]
) -> set[str]:
    """Measures INT8's ranges. Returns the roles that the pictures were enough for."""
    checked: Counter[str] = Counter()
    for case in held_out:
        checked.update({role: sum(map(len, calls)) for role, calls in jury.calls(case).items()})
    roles = set()
    for role, inputs in _inputs(store, jury, pictures).items():
        if min(len(inputs), checked[role]) >= _FEWEST_INPUTS:
            floats = (pixels.astype(np.float32) for pixels in inputs)
            int8.calibrate(store.models[role], floats, store.cache_dir)
            roles.add(role)
    return roles


def attempt(
    store: EngineStore, jury: Jury, model: Model, variant: Variant, calls: list[Sequence[View]]
) -> Trial:
    def judge(engine: Engine) -> Verdict:
        return jury.judge({model.role: engine})

    calls = calls or [trials.probes(model.entry.input.size, 1)]
    return trials.attempt(model, variant, store.cache_dir, judge, calls, _TIMED_RUNS)


def settle(store: EngineStore, jury: Jury, results: dict[str, list[Trial]]) -> None:
    """Errors that pass singly can add up. Until the winners pass together, the worst gives way."""
    while True:
        best = {r: selection.winner(r, each, store.wanted_backend) for r, each in results.items()}
        with ExitStack() as stack:
            engines = {
                role: stack.enter_context(
                    backends.load(store.models[role], trial.variant, store.cache_dir)
                )
                for role, trial in best.items()
            }
            fault = jury.judge(engines).fault
        if fault is None:
            return
        role = max(best, key=lambda role: best[role].drift or 0)
        loser = replace(best[role], ms=None, fault=f"beside the other winners, {fault}")
        results[role] = [loser if trial is best[role] else trial for trial in results[role]]


def build(
    store: EngineStore, pictures: tuple[Sequence[Case], Sequence[Case]] | None, progress: Progress
) -> dict[str, list[Trial]]:
    """Every trial, by role. INT8 is tried only with a site's `pictures`."""
    variants = trials.variants(list(backends.usable()), int8=pictures is not None)
    steps = [(model, variant) for model in store.models.values() for variant in variants]
    total = len(steps) + 2
    progress("the reference" + ", and calibration" * bool(pictures), 0, total)
    jury = Jury(store, [*specimens(), *(pictures[1] if pictures else ())])
    calibrated = calibrate(store, jury, *pictures) if pictures else set()
    calls = jury.calls(specimens()[0])
    results: dict[str, list[Trial]] = defaultdict(list)
    for done, (model, variant) in enumerate(steps, 1):
        progress(f"{model.role}, {variant}", done, total)
        if variant.precision == "int8" and model.role not in calibrated:
            trial = Trial(variant, fault=TOO_FEW)
        else:
            trial = attempt(store, jury, model, variant, calls[model.role])
        results[model.role].append(trial)
    progress("the winners together", total - 1, total)
    settle(store, jury, results)
    for role, each in results.items():
        selection.save(store.models[role], store.cache_dir, selection.Record("tasks", each))
    return results
