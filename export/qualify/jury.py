"""Runs cases through the pipeline with engines on trial, and with the reference in other roles."""

import hashlib
from collections.abc import Mapping, Sequence

import numpy as np

from appliance.document.printed import search
from appliance.face.embedding import stacked, unit
from engines import backends, graphs, trials
from engines.engine import Engine, Outputs, render_input
from engines.errors import EngineError
from engines.frame import Frame, Pixels, View
from engines.pack import Model
from engines.store import EngineStore
from engines.trials import Verdict
from export.qualify.cases import Case
from export.qualify.outcome import Outcome, differences, examine

_LARGEST_COSINE_DRIFT = 0.01


def _stacked(results: list[Outputs]) -> Outputs:
    return {name: np.stack([each[name] for each in results]) for name in results[0]}


def rendered(model: Model, view: View) -> Pixels:
    wanted = model.entry.input
    pixels = np.empty(wanted.shape, np.uint8)
    render_input(view, wanted, pixels[0])
    return pixels


class _Reference(Engine):
    """It infers once for each input, however many engines are held against it."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine.model, engine.variant, graphs.gpu_batch(engine.model))
        self._engine = engine
        self._known: dict[bytes, Outputs] = {}
        self.calls: list[Sequence[View]] | None = None  # set it to a list to collect them

    def _run(self, views: Sequence[View]) -> Outputs:
        if self.calls is not None:
            self.calls.append(views)
        results = []
        for view in views:
            key = hashlib.sha256(rendered(self.model, view).data).digest()
            if key not in self._known:
                [self._known[key]] = self._engine.run([view])
            results.append(self._known[key])
        return _stacked(results)


class _Watched(Engine):
    """An engine on trial, with how far each of its runs is from the reference's."""

    def __init__(self, engine: Engine, reference: Engine) -> None:
        super().__init__(engine.model, engine.variant, engine.batch)
        self._engine, self._reference = engine, reference
        self.drifts: list[float] = []
        self.cosine_drifts: list[float] = []

    def _run(self, views: Sequence[View]) -> Outputs:
        results, wanted = self._engine.run(views), self._reference.run(views)
        self.drifts.append(trials.drift(results, wanted))
        if self.model.role == "face_embedder":
            cosines = (unit(stacked(results)) * unit(stacked(wanted))).sum(axis=1)
            self.cosine_drifts.append(max(1 - float(np.nan_to_num(cosines).min()), 0))
        return _stacked(results)


def _extremes(engine: Engine) -> list[View]:
    """Black, white and the harshest contrast, where a narrow type is likeliest to overflow."""
    width, height = engine.size
    black = np.zeros((height, width, 3), np.uint8)
    stripes = black.copy()
    stripes[:, ::4] = 255
    return [View(Frame(pixels), np.eye(3)) for pixels in (black, black + 255, stripes)]


class Jury:
    def __init__(self, store: EngineStore, cases: Sequence[Case]) -> None:
        self._store, self._cases = store, cases
        self._references = {
            role: _Reference(backends.load(model, backends.REFERENCE, store.cache_dir))
            for role, model in store.models.items()
        }
        self._has_text = {*search.ROLES} <= store.models.keys()
        self._wanted = [self._examine(case) for case in cases]

    def _examine(self, case: Case) -> Outcome:
        return examine(self.store_with({}), case, reads_print=self._has_text)

    def store_with(self, engines: Mapping[str, Engine]) -> EngineStore:
        return self._store.using({**self._references, **engines})

    def calls(self, case: Case) -> dict[str, list[Sequence[View]]]:
        """What each model is asked in the course of a case, batched as a GPU would take it."""
        calls: dict[str, list[Sequence[View]]] = {role: [] for role in self._references}
        for role, reference in self._references.items():
            reference.calls = calls[role]
        self._examine(case)
        for reference in self._references.values():
            reference.calls = None
        return calls

    def judge(self, engines: Mapping[str, Engine]) -> Verdict:
        watched = {role: _Watched(each, self._references[role]) for role, each in engines.items()}
        store, fault = self.store_with(watched), None
        try:
            for engine in engines.values():
                engine.run(_extremes(engine))
            for case, wanted in zip(self._cases, self._wanted, strict=True):
                got = examine(store, case, reads_print=not engines.keys().isdisjoint(search.ROLES))
                if difference := next(differences(got, wanted), None):
                    fault = f"{case.name}: {difference}"
                    break
            for unasked in (each for each in watched.values() if not each.drifts):
                unasked.run(trials.probes(unasked.size, trials.PROBES))
        except EngineError as error:
            return Verdict(fault=str(error))
        drift = max(float(np.sqrt(np.mean(np.square(each.drifts)))) for each in watched.values())
        cosine = max((c for each in watched.values() for c in each.cosine_drifts), default=None)
        if cosine is not None and cosine > _LARGEST_COSINE_DRIFT:
            fault = fault or f"a cosine drift of {cosine:.3f}"
        return Verdict(drift, cosine, fault or trials.drift_fault(drift))
