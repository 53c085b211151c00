"""What the pipeline makes of a case, and how two such outcomes differ."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from appliance.document.scan import Scan
from appliance.face.calibration import Calibrations, liveness_history
from appliance.face.embedding import embed
from appliance.face.presentation import Presentation
from appliance.images.file import ImageFile
from appliance.images.footage import Stills
from appliance.lane.pipeline import Examination
from engines.errors import EngineError
from engines.frame import Floats
from engines.store import EngineStore
from export.qualify.cases import TODAY, Case
from rules.checks import Check, Result
from rules.profile import ON_TRIAL

_LARGEST_SCORE_DRIFT = {"face_match": 0.03, "liveness": 0.05}
_LARGEST_CORNER_SHIFT = 0.01  # of the document's diagonal


@dataclass(frozen=True, eq=False)
class Outcome:
    lines: tuple[str, ...]  # of an MRZ that was accepted
    checks: dict[str, Check]
    corners: Floats | None
    portrait_centre: Floats | None


def examine(engines: EngineStore, case: Case, *, reads_print: bool = False) -> Outcome:
    """Raises EngineError if a stage fails."""
    page = ImageFile.read(case.page) if isinstance(case.page, Path) else case.page
    calibrations = Calibrations.in_force(engines)
    # The networks must be tried even while no calibration is for them.
    if calibrations.liveness is None:
        calibrations = replace(calibrations, liveness=liveness_history(engines).default)
    examination = Examination(engines, calibrations, Scan([page]), Stills(case.frames), TODAY)
    checks = {
        check.name: check
        for step in examination.steps(reads_print=reads_print)
        for check in step.checks
    }
    for check in checks.values():
        if check.result is Result.ABORTED:
            raise EngineError(check.reason)
    reading, outline = examination.mrz[0], examination.pages[0].outline
    portrait = examination.portrait if examination.has("portrait") else None
    live = examination.presentation if examination.has("presentation") else None
    if isinstance(live, Presentation) and not portrait and "face_embedder" in engines.models:
        # With nothing to match, the pipeline has passed these faces by.
        embed(engines["face_embedder"], live.best)
    return Outcome(
        tuple(reading.mrz.lines) if reading.mrz and not reading.gap else (),
        checks,
        outline.corners if outline and outline.is_clear else None,
        portrait.face.centre if portrait else None,
    )


def is_near(corners: Floats | None, wanted: Floats | None) -> bool:
    if corners is None or wanted is None:
        return corners is wanted
    shift_px = np.linalg.norm(corners - wanted, axis=1).max()
    return bool(shift_px <= _LARGEST_CORNER_SHIFT * np.linalg.norm(wanted[2] - wanted[0]))


def differences(got: Outcome, wanted: Outcome) -> Iterator[str]:
    """None quotes a document."""
    if got.lines != wanted.lines:
        yield "other characters" if got.lines and wanted.lines else "another verdict on the MRZ"
    for name, largest in _LARGEST_SCORE_DRIFT.items():
        ours, theirs = got.checks[name].score, wanted.checks[name].score
        if ours is not None and theirs is not None and abs(ours - theirs) > largest:
            yield f"{name} scores {ours:.2f}, not {theirs:.2f}"
    # A pack of rules makes a check only where there is an MRZ, and that has been compared.
    for name, check in got.checks.items():
        if (
            name not in ON_TRIAL
            and (other := wanted.checks.get(name, check)).result != check.result
        ):
            yield f"{name} gives {check.code}, not {other.code}"
    if wanted.lines and not is_near(got.corners, wanted.corners):
        yield "another outline"
