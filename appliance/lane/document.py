"""A document's facts and checks, which a verification and `examine` share."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import cached_property
from pathlib import Path

from appliance.chip.authentication import authenticate, chip_checks
from appliance.chip.seals import check_seals
from appliance.chip.trust.store import Contents, TrustStore, open_store
from appliance.document import copies
from appliance.document.barcodes.find import seals_on
from appliance.document.mrz.boxes import field_boxes
from appliance.document.mrz.reader import read_mrz
from appliance.document.mrz.reading import Reading
from appliance.document.page import Page, open_pages
from appliance.document.placement import page_corners
from appliance.document.portrait import Portrait, find_portrait
from appliance.document.printed import search
from appliance.document.printed.zone import zones
from appliance.document.quality import fault_of
from appliance.document.scan import Scan
from appliance.document.text.lines import DETECTOR
from appliance.document.ultraviolet import glow
from appliance.images.decode import decode
from appliance.lane.running import run_stage
from appliance.lane.stages import Step
from appliance.rulebook.book import Rulebook
from engines.frame import Frame
from engines.store import EngineStore
from rules.capture_checks import (
    check_infrared,
    check_photocopy,
    check_quality,
    check_screen,
    check_ultraviolet,
)
from rules.checks import Check
from rules.chip_checks import Chip
from rules.document_checks import check_document_type, check_expiry, check_mrz, check_specimen
from rules.facts import Gap, Mrz, PrintedField
from rules.print_checks import check_printed
from rules.profile import CHIP_CHECKS, LIGHTS, PRINTED
from rules.tactical.record import Record, fields_of


class DocumentExamination:
    """Each fact is found when first needed. They die with this object."""

    def __init__(
        self,
        engines: EngineStore,
        scan: Scan,
        today: date,
        trust: Path | None = None,
        rulebook: Rulebook | None = None,
    ) -> None:
        """`trust` is the trust store's folder. Without one, nobody is trusted."""
        self._engines, self._scan, self._today = engines, scan, today
        self._trust, self._rulebook = trust, rulebook or Rulebook()
        self._packs: str | None = None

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
        return fault_of(bearer, reading) or fault_of(self._page_of(face.frame), None, face.box)

    @cached_property
    def trust(self) -> TrustStore:
        return open_store(self._trust) if self._trust else TrustStore(Contents())

    @cached_property
    def chip(self) -> Chip | None:
        return authenticate(self._scan.chip, self.trust, self._today) if self._scan.chip else None

    @cached_property
    def printed(self) -> dict[str, PrintedField] | Gap:
        (reading, bearer), engines = self.mrz, self._engines.warm(*search.ROLES)
        if isinstance(mrz := reading.fact, Gap):
            return mrz
        front = None
        if mrz.format == "TD1" and self.portrait:
            front = self._page_of(self.portrait.face.frame), self.portrait.face
        if not (places := zones(reading, bearer, front, engines[DETECTOR].size[0])):
            return Gap.NO_PORTRAIT
        page = self._page_of(places[0].sheet.frame)
        return search.compare_print(engines, mrz, places, page, self.pages.index(page))

    def _page_of(self, frame: Frame) -> Page:
        return next(page for page in self.pages if page.frame is frame)

    def has(self, fact: str) -> bool:
        """Whether it was found before any deadline or error, and so costs nothing to ask for."""
        return fact in vars(self)

    @cached_property
    def record(self) -> Record:
        """What the rules are asked about."""
        (reading, bearer), sources = self.mrz, {}
        if isinstance(reading.fact, Mrz):
            sources["mrz"] = fields_of(reading.fact, field_boxes(reading, self.pages.index(bearer)))
        if self.has("chip") and self.chip and isinstance(self.chip.mrz, Mrz):
            sources["chip"] = fields_of(self.chip.mrz, {})
        return Record(self._today, sources)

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

    def _check_rules(self) -> list[Check]:
        checks, self._packs = self._rulebook.judge(self.record, self.mrz[0].gap)
        return checks

    def _with_trust(self, step: Step) -> Step:
        return replace(step, trust=self.trust.sha256) if self.has("trust") else step

    def _mrz_step(self) -> Step:
        step = run_stage("mrz", self._check_document)
        if not (self.has("mrz") and isinstance(mrz := self.mrz[0].fact, Mrz) and mrz.is_valid):
            return step
        return replace(step, holder={name: each.value or "" for name, each in mrz.fields.items()})

    def _reading_steps(self) -> Iterator[Step]:
        yield run_stage("decode", lambda: self.pages)
        yield run_stage("outline", lambda: [page.outline for page in self.pages])
        yield self._mrz_step()
        yield run_stage("portrait", lambda: self.portrait)
        yield run_stage("quality", self._check_quality)

    def _security_steps(self) -> Iterator[Step]:
        if lights := [name for name in LIGHTS if getattr(self._scan, name)]:
            yield run_stage("lights", self._check_lights, lights)
        if self._scan.chip:
            yield self._with_trust(run_stage("chip", self._check_chip, CHIP_CHECKS))
        yield self._with_trust(run_stage("seal", self._check_seals, ["seal"]))

    def _print_step(self) -> Step:
        return run_stage("print", lambda: [check_printed(self.printed)], [PRINTED])

    def _rules_step(self) -> Step:
        return replace(run_stage("rules", self._check_rules, ["rules"]), rule_packs=self._packs)
