"""Each test starts from a traveller whom the demo profile admits, and changes one thing."""

import sqlite3
import time
from datetime import timedelta

import cv2
import numpy as np
import pytest

from appliance.face.detection import second_look, subject
from appliance.lane import pipeline
from engines.frame import Frame
from export.synth.eyelids import lowered
from export.synth.specimen import PORTRAIT_BOX, Holder, passport_page
from export.synth.travellers import (
    camera_frames,
    holder_portrait,
    impostor_photograph,
    on_a_desk,
    on_a_screen,
)
from tests.support import EXPIRY, obstacles, records, verify


@pytest.fixture
def lane(make_lane, page, frames, face_pack):
    lane = make_lane()
    assert verify(lane, [page], frames).decision == "admit"
    return lane


def test_a_photo_of_the_page_and_sideways_frames_are_admitted_too(lane, page, frames):
    answer = verify(lane, [np.rot90(on_a_desk(page))], [np.rot90(frame) for frame in frames])
    assert (answer.decision, obstacles(answer)) == ("admit", {})


def test_poor_frames_among_good_ones_are_passed_over(lane, page, frames):
    poor = [np.zeros_like(frames[0]), cv2.GaussianBlur(frames[0], (0, 0), 4)]
    assert verify(lane, [page], poor + frames).decision == "admit"


def test_someone_far_behind_does_not_block_the_traveller(lane, page, frames):
    behind = cv2.resize(impostor_photograph(), (110, 129), interpolation=cv2.INTER_AREA)
    queued = [frame.copy() for frame in frames]
    for frame in queued:
        frame[-129:, -110:] = behind
    assert "face_match" not in obstacles(verify(lane, [page], queued))


def test_another_person_is_stopped_by_face_match(lane, page):
    answer = verify(lane, [page], camera_frames(impostor_photograph()))
    assert (answer.decision, obstacles(answer)["face_match"]) == ("refer", ("failed", "no_match"))


def test_one_person_cannot_lend_liveness_to_another(lane, page, frames):
    answer = verify(lane, [page], frames[:4] + camera_frames(impostor_photograph())[:1])
    assert (answer.decision, obstacles(answer)) == (
        "refer",
        {"face_match": ("failed", "several_people")},
    )


def test_a_replay_is_stopped_by_liveness(lane, page, frames):
    answer = verify(lane, [page], map(on_a_screen, frames))
    assert (answer.decision, obstacles(answer)) == (
        "refer",
        {"liveness": ("failed", "attack_suspected")},
    )


def test_the_passport_cannot_stand_in_for_its_holder(lane, page):
    answer = verify(lane, [page], [page])
    assert (answer.decision, obstacles(answer)) == (
        "refer",
        {"liveness": ("failed", "document_shown")},
    )


def test_a_stranger_in_the_frames_that_are_not_judged_is_noticed(lane, page, frames):
    strangers = [cv2.GaussianBlur(f, (0, 0), 2.5) for f in camera_frames(impostor_photograph())]
    assert verify(lane, [page], frames * 2).decision == "admit"
    assert obstacles(verify(lane, [page], frames + strangers)) == {
        "face_match": ("failed", "several_people")
    }


def test_a_second_persons_photo_on_the_page_refers(lane, page, frames):
    two = page.copy()
    two[170:620, 820:1200] = cv2.resize(impostor_photograph()[:450, 75:455], (380, 450))
    answer = verify(lane, [two], frames)
    assert (answer.decision, obstacles(answer)) == (
        "refer",
        {
            "face_match": ("undetermined", "several_portraits"),
            "ghost_portrait": ("failed", "ghost_differs"),
        },
    )


def test_a_swapped_portrait_is_stopped_by_its_ghost(lane, frames):
    swapped = passport_page(
        Holder(EXPIRY), holder_portrait(), impostor_photograph()[40:430, 105:410]
    )
    answer = verify(lane, [swapped], frames)
    assert (answer.decision, obstacles(answer)) == (
        "refer",
        {"ghost_portrait": ("failed", "ghost_differs")},
    )


def test_shut_eyes_get_a_prompt_and_a_blink_does_not(lane, engines, page, frames):
    def shut(frame):
        """With lids that are plainly shut. Fainter ones fall either way, by the CPU."""
        large, detector = cv2.resize(frame, None, None, 1.6, 1.6), engines["face_detector"]
        eyes = second_look(detector, subject(detector, Frame(large))).points[:2]
        return lowered(large, eyes, 0, np.random.default_rng(1))

    answer = verify(lane, [page], map(shut, frames))
    assert (answer.decision, answer.prompt) == ("retry", "open_eyes")
    assert obstacles(answer) == dict.fromkeys(
        ["face_match", "liveness"], ("undetermined", "eyes_shut")
    )
    assert verify(lane, [page], [shut(frames[0]), *frames[1:]]).decision == "admit"


def test_a_day_past_expiry_is_stopped_by_expiry(lane, page, frames):
    assert verify(lane, [page], frames, EXPIRY).decision == "admit"
    answer = verify(lane, [page], frames, EXPIRY + timedelta(1))
    assert (answer.decision, obstacles(answer)) == ("refer", {"expiry": ("failed", "expired")})


@pytest.mark.parametrize(
    ("change", "code", "prompt"),
    [
        (lambda f: np.full_like(f, 128), "no_face", "look_at_camera"),
        (lambda f: np.hstack([f[:, :340], f[:, 340:60:-1]]), "several_faces", "one_at_a_time"),
        (lambda f: cv2.resize(f, None, fx=0.5, fy=0.5), "face_too_small", "come_closer"),
        (lambda f: f[:, 192:], "face_cut_off", "centre_face"),
        (lambda f: cv2.GaussianBlur(f, (0, 0), 3.5), "face_blurred", "hold_still"),
        (lambda f: f // 8, "face_badly_lit", "find_light"),
    ],
)
def test_a_poor_presentation_gets_a_prompt_and_never_a_score(
    lane, page, frames, change, code, prompt
):
    answer = verify(lane, [page], map(change, frames))
    assert (answer.decision, answer.prompt) == ("retry", prompt)
    assert obstacles(answer) == dict.fromkeys(["face_match", "liveness"], ("undetermined", code))
    assert {check.score for check in answer.checks if check.level == "required"} == {None}


def test_a_page_with_no_mrz_gets_a_prompt(lane, page, frames):
    answer = verify(
        lane, [cv2.rectangle(page.copy(), (0, 690), (1250, 880), (225,) * 3, -1)], frames
    )
    assert (answer.decision, answer.prompt) == ("retry", "show_document")
    assert obstacles(answer) == dict.fromkeys(
        ["mrz", "expiry", "document_type", "document_quality"], ("undetermined", "no_mrz")
    )


def test_a_selfie_cannot_stand_in_for_a_covered_portrait(lane, page, frames):
    covered = cv2.rectangle(page.copy(), PORTRAIT_BOX[:2], PORTRAIT_BOX[2:], (220,) * 3, -1)
    answer = verify(lane, [covered, frames[0]], frames)
    assert (answer.decision, obstacles(answer)) == (
        "retry",
        {"face_match": ("undetermined", "no_portrait")},
    )


@pytest.mark.parametrize(
    ("profile", "unmade", "code"),
    [
        ("gate", ["chip_signature", "chip_hashes", "chip_chain", "chip_vs_mrz"], "not_given"),
        ("checkin", ["printed_vs_mrz"], "no_model"),
    ],
)
def test_a_required_check_that_cannot_be_made_refers(
    lane, liveness_pack, make_lane, page, frames, profile, unmade, code
):
    answer = verify(make_lane(profile), [page], frames)
    expected = dict.fromkeys(unmade, ("not_supported", code))
    assert (answer.decision, obstacles(answer)) == (
        "refer",
        expected | {"specimen": ("failed", "specimen")},
    )


def test_nan_from_an_engine_aborts_its_check(lane, engines, page, frames, monkeypatch):
    monkeypatch.setattr(
        engines["liveness_scene"], "infer", lambda: {"attack": np.full((1, 1), np.nan)}
    )
    answer = verify(lane, [page], frames)
    assert (answer.decision, obstacles(answer)) == ("refer", {"liveness": ("aborted", "error")})


def test_an_exception_aborts_its_check_and_its_text_reaches_no_log(
    lane, page, frames, monkeypatch, caplog
):
    secret = "ERIKSSON"

    def fail(*_):
        raise ValueError(secret)

    monkeypatch.setattr("appliance.lane.document.find_portrait", fail)
    answer = verify(lane, [page], frames)
    aborted = dict.fromkeys(["face_match", "ghost_portrait"], ("aborted", "error"))
    assert (answer.decision, obstacles(answer)) == ("refer", aborted)
    assert "ValueError" in caplog.text
    assert secret not in caplog.text


def test_a_check_that_finishes_after_the_deadline_is_aborted(lane, page, frames, monkeypatch):
    score, clock = pipeline.score_liveness, time.monotonic

    def take_an_hour(*arguments):
        monkeypatch.setattr(time, "monotonic", lambda: clock() + 3600)
        return score(*arguments)

    monkeypatch.setattr(pipeline, "score_liveness", take_an_hour)
    answer = verify(lane, [page], frames)
    assert (answer.decision, obstacles(answer)) == ("refer", {"liveness": ("aborted", "deadline")})


def test_a_missed_budget_changes_no_decision(lane, make_lane, page, frames):
    answer = verify(make_lane(budgets_ms={"mrz": 1e-6}), [page], frames)
    assert answer.decision == "admit"
    assert [stage.budget_ms for stage in answer.stages if stage.name == "mrz"] == [1e-6]


def test_nobody_is_admitted_without_a_record(lane, home, page, frames):
    db = sqlite3.connect(home.audit_db, isolation_level=None)
    db.execute("ALTER TABLE records RENAME COLUMN seal TO other")
    answer = verify(lane, [page], frames)
    assert (answer.decision, answer.audit_id) == ("refer", None)
    assert obstacles(answer) == {"audit": ("aborted", "not_recorded")}
    db.execute("ALTER TABLE records RENAME COLUMN other TO seal")
    db.close()
    assert verify(lane, [page], frames).decision == "admit"
    assert len(records(home, "verification")) == 2
