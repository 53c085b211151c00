"""Pixels to checks. The CLI, the daemon's worker and the benchmarks all run this."""

import logging
import math
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from datetime import date
from functools import cached_property
from importlib import import_module
from typing import Literal

from appliance.document import copies
from appliance.document.ghosts import examine_portrait
from appliance.document.mrz.reader import read_mrz
from appliance.document.mrz.reading import Reading
from appliance.document.page import Page, open_pages
from appliance.document.placement import page_corners
from appliance.document.portrait import Portrait, find_portrait
from appliance.document.quality import fault_of
from appliance.document.scan import Scan
from appliance.document.ultraviolet import glow
from appliance.errors import InputError
from appliance.face import matching
from appliance.face.calibration import Calibrations
from appliance.face.liveness.fusion import score_liveness
from appliance.face.presentation import Presentation, capture
from appliance.images.decode import decode
from appliance.images.footage import Footage
from appliance.lane.stages import CHECKS, Equipment, Step
from engines.errors import EngineError, MissingModelError
from engines.store import EngineStore
from rules.capture_checks import (
    check_infrared,
    check_photocopy,
    check_quality,
    check_screen,
    check_ultraviolet,
)
from rules.checks import Check, Result
from rules.document_checks import check_document_type, check_expiry, check_mrz, check_specimen
from rules.face_checks import check_face_match, check_ghost, check_liveness
from rules.facts import Gap, Match
from rules.profile import ONCE_GIVEN

_log = logging.getLogger(__name__)


class Examination:
    """One traveller's facts, each found when first needed. They die with this object."""

    def __init__(
        self,
        engines: EngineStore,
        calibrations: Calibrations,
        scan: Scan,
        live: Footage,
        today: date,
    ) -> None:
        self._engines, self._calibrations = engines, calibrations
        self._scan, self._live, self._today = scan, live, today

    @cached_property
    def pages(self) -> list[Page]:
        return open_pages(self._engines, self._scan.pages)

    @cached_property
    def mrz(self) -> tuple[Reading, Page]:
        return read_mrz(self._engines, self.pages, self._today)

    @cached_property
    def portrait(self) -> Portrait | None:
        return find_portrait(self._engines["face_detector"], self.pages, *self.mrz)

    @cached_property
    def fault(self) -> Gap | None:
        """Of the capture of the page with the MRZ, or of a card's side with the portrait."""
        reading, bearer = self.mrz
        if reading.gap:
            return None if reading.gap in (Gap.NO_MRZ, Gap.SEVERAL_DOCUMENTS) else reading.gap
        if not (self.has("portrait") and self.portrait):
            return fault_of(bearer, reading)
        face = self.portrait.face
        if face.frame is bearer.frame:
            return fault_of(bearer, reading, face.box)
        side = next(page for page in self.pages if page.frame is face.frame)
        return fault_of(bearer, reading) or fault_of(side, None, face.box)

    @cached_property
    def presentation(self) -> Presentation | Gap:
        return capture(self._engines, self._live.frames())

    def has(self, fact: Literal["mrz", "portrait", "presentation"]) -> bool:
        """Whether it was found before any deadline or error, and so costs nothing to ask for."""
        return fact in vars(self)

    def _check_document(self) -> list[Check]:
        fact = self.mrz[0].fact
        expiry = check_expiry(fact, self._today)
        return [check_mrz(fact), expiry, check_document_type(fact), check_specimen(fact)]

    def _check_quality(self) -> list[Check]:
        return [check_quality(self.mrz[0].fact, self.fault)]

    def _check_lights(self) -> list[Check]:
        (reading, bearer), checks = self.mrz, []
        if self._scan.infrared:
            pages = open_pages(self._engines, [self._scan.infrared])
            seen, _ = read_mrz(self._engines, pages, self._today)
            checks.append(check_infrared(reading.fact, seen.fact))
        if self._scan.ultraviolet:
            lit = decode(self._scan.ultraviolet)
            measured = reading.gap or glow(lit, bearer.frame, page_corners(bearer, reading))
            checks.append(check_ultraviolet(measured or Gap.NO_ULTRAVIOLET))
        return checks

    def _check_copies(self) -> list[Check]:
        reading, bearer = self.mrz
        if reading.gap is Gap.DOCUMENT_DARK or (reading.gap and bearer.outline is None):
            return [check_photocopy(reading.gap), check_screen(reading.gap)]
        page = bearer.frame, page_corners(bearer, reading)
        return [check_photocopy(copies.colour(*page)), check_screen(copies.pixel_pattern(*page))]

    def _check_match(self) -> list[Check]:
        self._engines.warm(*matching.ROLES)
        calibration, live = self._calibrations.face, self.presentation
        if self.portrait is None:
            gap = live if isinstance(live, Gap) else Gap.NO_PORTRAIT
            return [check_face_match(gap), check_ghost(Gap.NO_GHOST)]
        printed = examine_portrait(self._engines, calibration, self.portrait)
        found: Match | Gap
        if isinstance(live, Gap):
            found = live
        elif printed.has_rival:
            found = Gap.SEVERAL_PORTRAITS
        else:
            found = matching.match(self._engines, calibration, printed.vector, live)
        check = check_face_match(found)
        # A spoiled portrait may be why: the traveller is asked for a better one.
        if check.code == "no_match" and self.fault:
            check = check_face_match(self.fault)
        ghost = check_ghost(printed.ghost)
        if ghost.result is Result.FAILED and self.fault:
            ghost = replace(ghost, prompt=check_ghost(self.fault).prompt)
        return [check, ghost]

    def _check_liveness(self) -> list[Check]:
        calibration, live = self._calibrations.liveness, self.presentation
        return [check_liveness(score_liveness(self._engines, calibration, live, self._live.depth))]

    def steps(self) -> Iterator[Step]:
        """Each stage as it finishes. Raises InputError for a file that cannot be read."""
        yield _run("decode", lambda: self.pages)
        yield _run("outline", lambda: [page.outline for page in self.pages])
        yield _run("mrz", self._check_document)
        yield _run("portrait", lambda: self.portrait)
        yield _run("quality", self._check_quality)
        if lights := [name for name in ONCE_GIVEN if getattr(self._scan, name)]:
            yield _run("lights", self._check_lights, lights)
        yield _run("capture", lambda: self.presentation)
        yield _run("match", self._check_match)
        yield _run("liveness", self._check_liveness)
        yield _run("copies", self._check_copies)


def _setback(stage: str, error: Exception) -> tuple[Result, str, str]:
    if isinstance(error, MissingModelError):
        return Result.NOT_SUPPORTED, "no_model", str(error)
    # Another library's message could quote the document, so the log gets only its type and place.
    cause = str(error) if isinstance(error, EngineError) else type(error).__name__
    _log.error("%s failed: %s\n%s", stage, cause, "".join(traceback.format_tb(error.__traceback__)))
    return Result.ABORTED, "error", f"The {stage} stage failed: {cause}"


def _run(stage: str, work: Callable[[], object], names: Sequence[str] = ()) -> Step:
    """A stage that only finds facts has no checks to fail: the stage that needs them fails."""
    started, names = time.perf_counter(), CHECKS.get(stage, names)
    try:
        outcome = work()
        checks: list[Check] = outcome if names and isinstance(outcome, list) else []
        if not all(math.isfinite(check.score or 0) for check in checks):
            raise EngineError("a score is not a number.")
    except InputError:
        raise
    except Exception as error:
        setback = _setback(stage, error)
        checks = [Check(name, *setback) for name in names]
    ms = (time.perf_counter() - started) * 1000
    return Step(stage, ms, tuple(replace(check, stage=stage, ms=ms) for check in checks))


class Pipeline:
    """Every installed model, loaded and warm."""

    def __init__(self, engines: EngineStore) -> None:
        self.engines = engines.warm(*engines.models)
        models = {
            role: {"sha256": engine.model.entry.sha256, **asdict(engine.variant)}
            for role, engine in engines.loaded.items()
        }
        self.calibrations = Calibrations.in_force(engines)
        if self.calibrations.liveness and "texture" in self.calibrations.liveness.weights:
            # Now, so that the first traveller does not wait for scikit-image.
            import_module("appliance.face.liveness.texture")
        self.equipment = Equipment(engines.backend, models, self.calibrations.versions)

    def examine(self, scan: Scan, live: Footage, today: date) -> Examination:
        return Examination(self.engines, self.calibrations, scan, live, today)
