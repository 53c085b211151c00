"""Runs the engines that are in use on specimens whose truth the generator knows."""

from collections.abc import Iterator

import numpy as np

from appliance.document.printed import search
from appliance.unit.finding import Finding
from engines import geometry
from engines.errors import EngineError
from engines.store import EngineStore
from export.qualify.cases import TODAY, specimens
from export.qualify.jury import Jury
from export.qualify.outcome import Outcome, examine, is_near
from export.synth.specimen import PAGE_SIZE, PORTRAIT_BOX
from export.synth.travellers import DESK_CORNERS, valid_holder
from rules.checks import Result
from rules.profile import PRINTED

_MEND = "Delete the engines folder and run `bordergate engines build`. If that fails, reinstall."


def _is_on_the_portrait(outcome: Outcome) -> bool:
    if outcome.portrait_centre is None:
        return False
    to_page = geometry.between(DESK_CORNERS, geometry.corners(*PAGE_SIZE))
    [centre] = geometry.apply(to_page, outcome.portrait_centre[None])
    return bool(np.all((centre > PORTRAIT_BOX[:2]) & (centre < PORTRAIT_BOX[2:])))


def _tasks(holder: Outcome, impostor: Outcome, replay: Outcome) -> dict[str, tuple[str, bool]]:
    """For each family of roles, what it must do and whether it did."""
    matches = [each.checks["face_match"].result for each in (holder, impostor)]
    printed = holder.checks.get(PRINTED)
    # The holder is a still, which a better liveness model may rightly refuse as well.
    live, shown = (each.checks["liveness"] for each in (holder, replay))
    is_caught = shown.result is Result.FAILED and (live.score or 0) <= (shown.score or 0)
    return {
        "outline": ("find the page's corners", is_near(holder.corners, DESK_CORNERS)),
        "mrz": ("read the MRZ", list(holder.lines) == valid_holder(TODAY).mrz),
        "face_detector": ("find the portrait", _is_on_the_portrait(holder)),
        "face_embedder": ("match the holder alone", matches == [Result.PASSED, Result.FAILED]),
        "liveness": ("refuse the replay", is_caught),
        **({"text": ("read the print", printed.result is Result.PASSED)} if printed else {}),
    }


def known_answers(store: EngineStore) -> Iterator[Finding]:
    """Each model must agree with the reference, and do its task with the reference around it."""
    cases = specimens()[:3]
    jury = Jury(store, cases)
    for role in store.models:
        name = f"model {role}"
        try:
            engine = store[role]
            trial, reads_print = jury.store_with({role: engine}), role in search.ROLES
            tasks = _tasks(*(examine(trial, case, reads_print=reads_print) for case in cases))
        except EngineError as error:
            yield Finding.failed(name, str(error), _MEND)
            continue
        if "face_detector" not in store.models:
            del tasks["liveness"]
        family = next((family for family in tasks if role.startswith(family)), "")
        task, is_done = tasks.get(family, ("agree with the reference", True))
        if fault := jury.judge({role: engine}).fault:
            yield Finding.failed(name, f"{engine.variant}: {fault}.", _MEND)
        elif not is_done:
            mend = "Put back the pack that was in use before, or recalibrate this one."
            yield Finding.failed(name, f"With {engine.variant}, it cannot {task}.", mend)
        else:
            yield Finding.ok(name, f"With {engine.variant}, it can {task}.")
