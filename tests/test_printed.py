"""`printed_vs_mrz`, with PP-OCR."""

from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from appliance.audit.log import AuditLog
from appliance.document.mrz.parse import parse
from appliance.document.printed.agreement import Claims
from appliance.document.scan import Scan
from appliance.lane.document import DocumentExamination
from appliance.lane.offline import OfflineLane
from appliance.unit.settings import Settings
from benchmarks.printed import measure
from export.synth.specimen import Holder, passport_page
from export.synth.travellers import holder_portrait, on_a_desk
from rules.print_checks import check_printed
from tests.support import EXPIRY, TODAY, as_file, obstacles, verify

HOLDER = Holder(EXPIRY, surname="ERIKSSON")
SLOW = pytest.mark.slow


def printed_for(holder):
    """HOLDER's MRZ, under this print."""
    upper, lower = (passport_page(each, holder_portrait()) for each in (holder, HOLDER))
    return np.vstack([upper[:680], lower[680:]])


def checked(engines, page):
    return check_printed(DocumentExamination(engines, Scan([as_file(page)]), TODAY).printed)


def test_checkin_admits_on_the_print_and_refers_a_changed_date(
    text_home, text_engines, liveness_pack, frames, monkeypatch
):
    shipped = 'required = ["mrz", "expiry", "face_match", "liveness", "printed_vs_mrz"]'
    text_home.profiles.mkdir()
    (text_home.profiles / "kiosk.toml").write_text(f'{shipped}\nlog_only = ["specimen"]')
    monkeypatch.setattr(text_home, "engines", lambda backend: text_engines)
    with AuditLog(text_home.audit_db) as log:
        lane = OfflineLane(text_home, Settings(profile="kiosk", deadline_ms=60_000), log)
        assert verify(lane, [on_a_desk(printed_for(HOLDER))], frames).decision == "admit"
        forged = printed_for(replace(HOLDER, birth=date(1979, 8, 12)))
        answer = verify(lane, [on_a_desk(forged)], frames)
    assert answer.decision == "refer"
    assert obstacles(answer) == {"printed_vs_mrz": ("failed", "print_differs")}


@pytest.mark.parametrize(
    ("change", "field", "y"),
    [
        ({"number": "L898962C3"}, "document_number", 207),
        ({"surname": "ERIKSSEN"}, "surname", 287),
        pytest.param({"surname": "LINDQVIST"}, "surname", 287, marks=SLOW),
        pytest.param({"given_names": "HANNA MARIA"}, "given_names", 367, marks=SLOW),
        pytest.param({"given_names": "ANNA GUDRUN"}, "given_names", 367, marks=SLOW),
        pytest.param({"expiry": date(2039, 3, 1)}, "expiry_date", 607, marks=SLOW),
    ],
)
def test_one_changed_field_fails_and_is_boxed(text_engines, change, field, y):
    [finding] = checked(text_engines, printed_for(replace(HOLDER, **change))).findings
    box = finding.evidence[0].box
    assert (finding.rule, finding.result) == (f"printed_vs_mrz.{field}", "failed")
    assert box.y0 < y < box.y1 < box.y0 + 70


def test_a_covered_field_is_undetermined_and_asks_for_the_page_again(text_engines):
    page = printed_for(HOLDER)
    page[505:550, 430:700] = 225
    check = checked(text_engines, page)
    assert (check.result, check.prompt) == ("undetermined", "replace_document")
    assert check.reason == "Not found in print: birth date."


@pytest.mark.parametrize(
    ("surname", "given", "lines", "missing"),
    [
        ("MUELLER", "JOERG", ["Müller", "Jörg"], []),
        ("OCONNOR", "MARIE ELISE", ["O'Connor, Marie-Élise"], []),
        (
            "NILAVADHANANANDA",
            "CHAYAPA DEJTHAMRONG KRASUANG",
            ["Nilavadhanananda", "Chayapa Dejthamrong Krasuang"],
            [],
        ),
        ("ERIKSSON", "ANN", ["Eriksson", "Anna"], ["given_names"]),
        ("MICHAEL", "ANNA", ["Michal", "Anna"], ["surname"]),
    ],
)
def test_names_agree_by_transliteration_and_truncation_alone(surname, given, lines, missing):
    claims = Claims(parse(Holder(EXPIRY, surname, given).mrz, TODAY))
    for line in ("L 898902 C3", "12 AUG/AOÛT 74", "01.03.2034", *lines):
        claims.hear(line, may_be_a_name=True)
    assert claims.missing == missing


@SLOW
def test_real_passports_pass_and_fail_with_another_ones_mrz(data, text_engines):
    counts = measure(text_engines, data, "scan", ("genuine", "pasted"))
    genuine, pasted = counts["genuine"], counts["pasted"]
    assert genuine["passed"] >= 0.85 * genuine.total() and not genuine["failed"]
    assert pasted["failed"] >= 0.85 * pasted.total() and not pasted["passed"]
