"""Every check of one document, and all that its pages say. No face, and no decision."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from functools import cached_property, partial
from pathlib import Path

from appliance.chip.errors import attempt
from appliance.document.barcodes.find import EVERY_FORMAT, codes_on
from appliance.document.barcodes.licence import parse_licence
from appliance.document.barcodes.payloads import Code, Kind
from appliance.document.faces import faces_on
from appliance.document.mrz import reader
from appliance.document.outline import find as outline
from appliance.document.printed import search
from appliance.document.scan import Scan
from appliance.document.templates.extraction import Extraction, extract
from appliance.document.templates.template import Template
from appliance.document.text.sheet import box_around
from appliance.document.text.transcript import Transcript, transcribe
from appliance.face.detection import Face
from appliance.lane.document import DocumentExamination
from appliance.lane.running import run_stage
from appliance.lane.stages import Step
from appliance.report import Detail, Report
from appliance.rulebook.book import Rulebook
from engines.store import EngineStore
from rules.checks import Check, Result
from rules.facts import Gap
from rules.profile import LISTS, PRINTED, Profile
from rules.tactical.record import Fields, Record, Value
from rules.text_checks import check_template, check_text, no_template

ROLES = (*outline.ROLES, *reader.ROLES, *search.ROLES, "face_detector")


def _is_for_travel_documents(check: Check, gap: Gap) -> bool:
    return check.stage == "copies" or (check.code == gap and check.name != LISTS)


class Inspection(DocumentExamination):
    def __init__(
        self,
        engines: EngineStore,
        scan: Scan,
        today: date,
        trust: Path | None = None,
        rulebook: Rulebook | None = None,
        templates: Mapping[str, Template] | None = None,
    ) -> None:
        super().__init__(engines, scan, today, trust, rulebook)
        self._templates = templates or {}

    @cached_property
    def transcripts(self) -> list[Transcript]:
        return [transcribe(self._engines, page, number) for number, page in enumerate(self.pages)]

    @cached_property
    def lines(self) -> list[Value]:
        return [
            Value(line.text, line.text, page.box(line.quad))
            for page in self.transcripts
            for line in page.lines
            if page.is_legible(line)
        ]

    @cached_property
    def extraction(self) -> Extraction | None:
        return extract(self._engines, self._templates, self.transcripts, self._today)

    @cached_property
    def codes(self) -> list[list[Code]]:
        return [list(dict.fromkeys(codes_on(page.frame, EVERY_FORMAT))) for page in self.pages]

    @cached_property
    def faces(self) -> list[list[Face]]:
        detector, frames = self._engines["face_detector"], [page.frame for page in self.pages]
        if not self.has("transcripts"):
            return [faces_on(detector, frame, frame.corners) for frame in frames]
        return [faces_on(detector, t.sheet.frame, t.sheet.corners) for t in self.transcripts]

    def _licence(self) -> Fields:
        for number, codes in enumerate(self.codes):
            for code in (code for code in codes if code.kind is Kind.LICENCE):
                if isinstance(fields := attempt(partial(parse_licence, code.text)), dict):
                    box = box_around(code.corners, number)
                    return {
                        k: Value(v, v, box) for k, v in fields.items() if v and isinstance(v, str)
                    }
        return {}

    @cached_property
    def record(self) -> Record:
        """With what the stages before it have found. One that failed has its own check."""
        record = super().record
        sources = {**record.sources, "barcode": self._licence()}
        record = replace(record, sources=sources, lines=self.lines if self.has("lines") else ())
        if not (self.has("extraction") and (found := self.extraction)):
            return record
        sources["page"] = {k: v for k, v in found.fields.items() if v.status != "empty"}
        sources["doc"] = {"template": Value(found.name)}
        return replace(record, rows=found.rows, is_newest_first=found.template.newest_first)

    def _check_text(self) -> list[Check]:
        return [check_text(len(self.lines), any(p.has_unknown_script for p in self.transcripts))]

    def _check_template(self) -> list[Check]:
        if not self._templates or (found := self.extraction) is None:
            return [no_template(len(self._templates))]
        strays = [page.number for page in self.transcripts if page.number not in found.fits]
        rows = found.rows if found.template.columns else None
        return [check_template(found.name, found.fields, rows, strays)]

    def _steps(self) -> Iterator[Step]:
        yield from self._reading_steps()
        yield from self._security_steps()
        yield self._print_step()
        yield run_stage("text", self._check_text, ["text"])
        yield run_stage("template", self._check_template, ["template"])
        yield self._rules_step()
        yield run_stage("copies", self._check_copies)
        yield run_stage("details", lambda: self.faces)

    def _details(self) -> Iterator[Detail]:
        for number, faces in enumerate(self.faces if self.has("faces") else ()):
            yield from (Detail("face", box_around(face.box, number)) for face in faces)
        for number, codes in enumerate(self.codes if self.has("codes") else ()):
            yield from (Detail("barcode", box_around(code.corners, number)) for code in codes)
        if self.has("extraction") and self.extraction:
            yield from (Detail("signature", box) for box in self.extraction.signatures)

    def _fields(self) -> Fields:
        """An empty field is shown, though no rule sees it."""
        found = self.extraction if self.has("extraction") else None
        fields = {
            **(found.fields if found else {}),
            **(self.record.doc if self.has("record") else {}),
        }
        return {name: value for name, value in fields.items() if name != "template"}

    def report(self, profile: Profile) -> Report:
        """Raises InputError for a file that cannot be read."""
        started = time.perf_counter()
        checks = [replace(c, level=profile.level(c)) for step in self._steps() for c in step.checks]
        found = self.extraction if self.has("extraction") else None
        needed = {LISTS, "mrz", PRINTED, *(["template"] if found else [])}
        gap = self.mrz[0].gap if self.has("mrz") else None
        if found and gap and not any(page.mrz_lines for page in self.pages):
            checks = [check for check in checks if not _is_for_travel_documents(check, gap)]
        is_read = all(check.result is Result.PASSED for check in checks if check.name in needed)
        return Report(
            is_sound=is_read and not any(map(profile.is_stopped_by, checks)),
            checks=tuple(checks),
            template=found.name if found else None,
            fields=self._fields(),
            rows=tuple(found.rows if found else ()),
            lines=tuple(self.lines if self.has("lines") else ()),
            details=tuple(self._details()),
            ms=(time.perf_counter() - started) * 1000,
        )
