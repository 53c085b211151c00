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
from pathlib import Path
from typing import Literal

from appliance.chip.authentication import authenticate, chip_checks
from appliance.chip.seals import check_seals
from appliance.chip.trust.store import Contents, TrustError, TrustStore, open_store
from appliance.document import copies
from appliance.document.barcodes.find import PASS_FORMATS, codes_in, seals_on
from appliance.document.barcodes.payloads import passes_among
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
from appliance.face.detection import Face
from appliance.face.liveness.fusion import score_liveness
from appliance.face.presentation import Presentation, capture
from appliance.images.decode import decode
from appliance.images.file import ImageFile
from appliance.images.footage import Footage
from appliance.lane.reference import face_checks, face_in_dg2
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
from rules.chip_checks import Chip
from rules.document_checks import check_document_type, check_expiry, check_mrz, check_specimen
from rules.face_checks import check_liveness
from rules.facts import Gap
from rules.pass_checks import check_boarding_pass
from rules.profile import CHIP_CHECKS, LIGHTS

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
        trust: Path | None = None,
    ) -> None:
        """`trust` is the trust store's folder. Without one, nobody is trusted."""
        self._engines, self._calibrations, self._trust = engines, calibrations, trust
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
    def trust(self) -> TrustStore:
        return open_store(self._trust) if self._trust else TrustStore(Contents())

    @cached_property
    def chip(self) -> Chip | None:
        return authenticate(self._scan.chip, self.trust, self._today) if self._scan.chip else None

    @cached_property
    def chip_portrait(self) -> Face | Gap | None:
        """None without an authentic chip."""
        if not (self._scan.chip and self.chip and self.chip.is_authentic):
            return None
        return face_in_dg2(self._engines["face_detector"], self._scan.chip.groups[2])

    @cached_property
    def presentation(self) -> Presentation | Gap:
        return capture(self._engines, self._live.frames())

    def has(
        self, fact: Literal["mrz", "portrait", "trust", "chip_portrait", "presentation"]
    ) -> bool:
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

    def _check_chip(self) -> list[Check]:
        assert self._scan.chip and self.chip
        return chip_checks(self._scan.chip, self.chip, self.mrz[0].fact)

    def _check_seals(self) -> list[Check]:
        """On the page with the MRZ, and on a card's other side."""
        reading, bearer = self.mrz
        if isinstance(printed := reading.fact, Gap):
            return []
        sides = [(bearer, reading), *((page, None) for page in self.pages if not page.zones)]
        found = [c.payload for side in sides for c in seals_on(side[0].frame, page_corners(*side))]
        return check_seals(found, self.trust, printed, self._today) if found else []

    def _check_boarding_pass(self, file: ImageFile) -> list[Check]:
        codes, _ = codes_in(file, PASS_FORMATS)
        return [
            check_boarding_pass(passes_among(codes, self._today), self.mrz[0].fact, self._today)
        ]

    def _check_match(self) -> list[Check]:
        self._engines.warm(*matching.ROLES)
        live, faces = self.presentation, (self.portrait, self.chip_portrait)
        return face_checks(self._engines, self._calibrations.face, live, *faces, self.fault)

    def _check_liveness(self) -> list[Check]:
        calibration, live = self._calibrations.liveness, self.presentation
        return [check_liveness(score_liveness(self._engines, calibration, live, self._live.depth))]

    def _with_trust(self, step: Step) -> Step:
        return replace(step, trust=self.trust.sha256) if self.has("trust") else step

    def steps(self) -> Iterator[Step]:
        """Each stage as it finishes. Raises InputError for a file that cannot be read."""
        yield _run("decode", lambda: self.pages)
        yield _run("outline", lambda: [page.outline for page in self.pages])
        yield _run("mrz", self._check_document)
        yield _run("portrait", lambda: self.portrait)
        yield _run("quality", self._check_quality)
        if lights := [name for name in LIGHTS if getattr(self._scan, name)]:
            yield _run("lights", self._check_lights, lights)
        if self._scan.chip:
            yield self._with_trust(_run("chip", self._check_chip, CHIP_CHECKS))
        yield self._with_trust(_run("seal", self._check_seals, ["seal"]))
        if file := self._scan.boarding_pass:
            yield _run("boarding_pass", lambda: self._check_boarding_pass(file), ["boarding_pass"])
        yield _run("capture", lambda: self.presentation)
        if self._scan.chip:
            yield _run("chip_portrait", lambda: self.chip_portrait)
        yield _run("match", self._check_match)
        yield _run("liveness", self._check_liveness)
        yield _run("copies", self._check_copies)


def _setback(stage: str, error: Exception) -> tuple[Result, str, str]:
    if isinstance(error, MissingModelError):
        return Result.NOT_SUPPORTED, "no_model", str(error)
    # Another library's message could quote the document, so the log gets only its type and place.
    cause = str(error) if isinstance(error, EngineError | TrustError) else type(error).__name__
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

    def __init__(self, engines: EngineStore, trust: Path) -> None:
        # Read now, so that a damaged store stops the start and the first traveller does not wait.
        open_store(trust)
        self.engines, self._trust = engines.warm(*engines.models), trust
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
        return Examination(self.engines, self.calibrations, scan, live, today, self._trust)
