"""Pixels to checks. The CLI, the daemon's worker and the benchmarks all run this."""

from collections.abc import Callable, Collection, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from datetime import date
from functools import cached_property
from importlib import import_module
from pathlib import Path

from appliance.chip.trust.store import open_store
from appliance.document.barcodes.find import PASS_FORMATS, codes_in
from appliance.document.barcodes.payloads import passes_among
from appliance.document.printed import search
from appliance.document.scan import Scan
from appliance.document.text.readers import is_for_text
from appliance.face import matching
from appliance.face.calibration import Calibrations
from appliance.face.detection import Face
from appliance.face.liveness.fusion import score_liveness
from appliance.face.presentation import Presentation, capture
from appliance.images.file import ImageFile
from appliance.images.footage import Footage
from appliance.lane.document import DocumentExamination
from appliance.lane.reference import Reference, face_checks, face_in_dg2, reference_of
from appliance.lane.running import run_stage
from appliance.lane.stages import Equipment, Step
from appliance.rulebook.book import Rulebook
from appliance.unit.home import Home
from engines.engine import HostEngine
from engines.store import EngineStore
from rules.checks import Check
from rules.face_checks import check_liveness
from rules.facts import Gap
from rules.pass_checks import BoardingPass, check_boarding_pass


def passes_in(file: ImageFile, today: date) -> list[BoardingPass]:
    return passes_among(codes_in(file, PASS_FORMATS)[0], today)


class Examination(DocumentExamination):
    """One traveller: the document, and the face at the camera."""

    def __init__(
        self,
        engines: EngineStore,
        calibrations: Calibrations,
        scan: Scan,
        live: Footage,
        today: date,
        trust: Path | None = None,
        rulebook: Rulebook | None = None,
    ) -> None:
        super().__init__(engines, scan, today, trust, rulebook)
        self._calibrations, self._live = calibrations, live
        # A session, which takes frames as they come and can ask again, replaces these two.
        self.passes_in: Callable[[ImageFile, date], list[BoardingPass]] = passes_in
        self.capture: Callable[[], Presentation | Gap] = lambda: capture(engines, live.frames())

    @cached_property
    def chip_portrait(self) -> Face | Gap | None:
        """None without an authentic chip."""
        if not (self._scan.chip and self.chip and self.chip.is_authentic):
            return None
        return face_in_dg2(self._engines["face_detector"], self._scan.chip.groups[2])

    @cached_property
    def presentation(self) -> Presentation | Gap:
        return self.capture()

    def _check_boarding_pass(self, file: ImageFile) -> list[Check]:
        passes = self.passes_in(file, self._today)
        return [check_boarding_pass(passes, self.mrz[0].fact, self._today)]

    @cached_property
    def reference(self) -> Reference:
        engines, faces = self._engines.warm(*matching.ROLES), (self.portrait, self.chip_portrait)
        return reference_of(engines, self._calibrations.face, *faces, self.fault)

    def _check_match(self) -> list[Check]:
        reference = self.reference
        return face_checks(self._engines, self._calibrations.face, self.presentation, reference)

    def _check_liveness(self) -> list[Check]:
        calibration, live = self._calibrations.liveness, self.presentation
        return [check_liveness(score_liveness(self._engines, calibration, live, self._live.depth))]

    def _given_steps(self) -> Iterator[Step]:
        yield from self._security_steps()
        yield self._rules_step()
        if file := self._scan.boarding_pass:
            yield run_stage(
                "boarding_pass", lambda: self._check_boarding_pass(file), ["boarding_pass"]
            )

    def _chip_portrait_steps(self) -> Iterator[Step]:
        if self._scan.chip:
            yield run_stage("chip_portrait", lambda: self.chip_portrait)

    def _later_steps(self) -> Iterator[Step]:
        yield from self._given_steps()
        yield run_stage("capture", lambda: self.presentation)
        yield from self._chip_portrait_steps()
        yield from self.face_steps()
        yield run_stage("copies", self._check_copies)

    def _reference_steps(self) -> Iterator[Step]:
        yield from self._given_steps()
        yield from self._chip_portrait_steps()
        yield run_stage("reference", lambda: self.reference)
        yield run_stage("copies", self._check_copies)

    def _read_and_then(self, later: Iterator[Step], reads_print: bool) -> Generator[Step]:
        yield from self._reading_steps()
        engines = (self._engines.loaded.get(role) for role in search.ROLES)
        # On the CPU, the print is read on a second core. A GPU's engines keep to one thread.
        if reads_print and self.has("portrait") and all(isinstance(e, HostEngine) for e in engines):
            with ThreadPoolExecutor(1) as beside:
                printed = beside.submit(self._print_step)
                yield from later
                yield printed.result()
        else:
            yield from later
            yield from [self._print_step()] if reads_print else ()

    def document_steps(self, *, reads_print: bool) -> Generator[Step]:
        """All that needs no frame, for a session to do while the traveller turns to the camera."""
        return self._read_and_then(self._reference_steps(), reads_print)

    def face_steps(self) -> Iterator[Step]:
        yield run_stage("match", self._check_match)
        yield run_stage("liveness", self._check_liveness)

    def steps(self, *, reads_print: bool = False) -> Iterator[Step]:
        """Each stage as it finishes. Raises InputError for a file that cannot be read."""
        return self._read_and_then(self._later_steps(), reads_print)


class Pipeline:
    """The installed models, loaded and warm, and the site's rules."""

    def __init__(
        self, engines: EngineStore, home: Home, *, for_text: Collection[str] | None = None
    ) -> None:
        """Of the models for text, only those in `for_text` are warmed, if that is given."""
        # Read now, so that a damaged one stops the start and the first traveller does not wait.
        open_store(home.trust)
        self.rulebook, self._home = Rulebook(home.rules), home
        wanted = (
            r for r in engines.models if for_text is None or r in for_text or not is_for_text(r)
        )
        self.engines = engines.warm(*wanted)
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
        return Examination(
            self.engines, self.calibrations, scan, live, today, self._home.trust, self.rulebook
        )
