"""Travellers through a real daemon's `Session`, with a door and a border system over HTTP."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import date, timedelta
from itertools import cycle
from uuid import uuid4

import grpc
import numpy as np
import pytest

from appliance.api.client import LaneError
from appliance.images.encode import jpeg
from bordergate.scratch import scratch_home
from export.synth import travellers
from export.synth.barcodes import boarding_pass
from rules.profile import SHIPPED
from tests.lanes import OFFICER, RunningLane, repeating, service, staff, until
from tests.support import cli, eventually, obstacles, saved

DECIDED = ("passage", "referred", "cleared")
ADMITTED = [("verification", "admit"), ("door", "released")]
NOBODY = jpeg(np.full((480, 640, 3), 128, np.uint8))
SLOW = pytest.mark.slow


def border(home, door, system, **lane):
    """The demo's checks, under a site's own name, make a border lane."""
    saved(home.profiles, {"site.toml": (SHIPPED / "demo.toml").read_bytes()})
    (token := home.path / "token").write_text("sesame\n")
    return RunningLane(
        home,
        "site",
        lane={"unwatched_s": 3600, "walk_away_s": 600, "release_s": 60} | lane,
        door={"url": door.url, "timeout_ms": 30_000, "token_file": str(token)},
        lookup={"url": system.url, "timeout_ms": 3000},
    )


@pytest.fixture(scope="module")
def people():
    return {each.name: each for each in travellers.travellers(date.today() + timedelta(1))}


@pytest.fixture(scope="module")
def services():
    with service(None) as door, service(None) as system:
        yield door, system


@pytest.fixture
def door(services):
    services[0].reset((200, {}))
    return services[0]


@pytest.fixture
def system(services):
    services[1].reset((200, {"result": "clear"}))
    return services[1]


@pytest.fixture(scope="module")
def running(unit, liveness_pack, services):
    with scratch_home(unit) as home, border(home, *services) as lane:
        lane.overview(is_watching=True)
        yield lane


@pytest.fixture
def lane(running, door, system):
    yield running
    door.has_passed = True
    running.clear()


@contextmanager
def presenting(lane, person, session=None):
    frames = cycle(person.frames)
    with lane.client.session(session) as call:
        call.send_document([person.document])
        with repeating(lambda: call.send_frames(next(frames))):
            yield call


def referred(lane, person):
    with presenting(lane, person) as call:
        update = until(call, *DECIDED)
    assert update.decision == "refer"
    return call.session_id, update.answer


def refusal(act):
    with pytest.raises(LaneError) as caught:
        act()
    return caught.value.code.name, caught.value.cause


def test_the_holder_is_admitted_and_the_door_is_told_once(lane, door, system, holder):
    door.has_passed = False
    with presenting(lane, holder) as call:
        update = until(call, *DECIDED)
        assert (update.phase, update.decision, obstacles(update.answer)) == ("passage", "admit", {})
        door.has_passed = True
        assert [each.decision for each in call][-1] == "admit"
    assert lane.story(call.session_id) == ADMITTED
    [release], [asked] = door.posts, system.posts
    assert release["audit_id"] == update.answer.audit_id
    assert release["release_id"] == lane.records(call.session_id)[1]["release_id"]
    assert 0 < release["valid_ms"] <= 60_000
    assert door.headers["Authorization"] == "Bearer sesame"
    assert asked["document_number"] == "L898902C3"
    assert "L898902C3" not in f"{lane.records()} {lane.log} {release}"


def test_a_session_scores_as_verify_does_though_one_comes_in_between(lane, people, holder):
    with lane.client.session() as call:
        call.send_document([holder.document])
        until(call, "face")
        between = lane.client.verify([people["expired"].document], people["impostor"].frames)
        call.send_frames(*holder.frames)
        answers = until(call, *DECIDED).answer, lane.client.verify([holder.document], holder.frames)
    assert {"expiry", "face_match"} <= obstacles(between).keys()
    ours, theirs = ({check.name: check.score or 0 for check in each.checks} for each in answers)
    assert (ours, answers[0].decision) == (pytest.approx(theirs, abs=1e-4), "admit")


def test_a_call_that_drops_and_is_made_again_neither_opens_nor_logs_twice(lane, door, holder):
    door.has_passed, session = False, str(uuid4())
    for phase in ("face", "passage", "passage"):
        with presenting(lane, holder, session) as call:
            until(call, phase, *DECIDED)
    door.has_passed = True
    lane.wait_until_free()
    with presenting(lane, holder, session.upper()) as call:
        [update] = call
    assert (update.message.is_repeat, update.decision) == (True, "admit")
    assert (lane.story(session), len(door.posts)) == (ADMITTED, 1)


@pytest.mark.parametrize(("name", "check"), [("impostor", "face_match"), ("replay", "liveness")])
def test_a_referral_opens_a_case_and_no_door(lane, door, people, name, check):
    session, answer = referred(lane, people[name])
    assert obstacles(answer)[check][0] == "failed"
    case = lane.case_of(session)
    kinds = [picture.kind for picture in case.pictures]
    assert {"live", "printed", "page"} <= set(kinds)
    assert ("frame" in kinds) == (check == "liveness")
    assert (case.holder["surname"], case.is_at_lane, door.posts) == ("SPECIMEN", True, [])


def test_of_two_officers_one_decides_and_the_pictures_go_with_the_case(lane, door, people):
    session, _ = referred(lane, people["impostor"])
    case_id = lane.case_of(session).case_id
    for ruling in [("admit", ""), ("admit", "not_the_holder"), ("allow", "unit_fault")]:
        refused = refusal(lambda r=ruling: lane.console.rule(OFFICER, case_id, *r))
        assert refused[0] == "INVALID_ARGUMENT"

    def admit(name):
        try:
            return lane.console.rule(staff(name, "officer"), case_id, "admit", "checked_in_person")
        except LaneError as error:
            return error.cause

    with ThreadPoolExecutor(6) as pool:
        outcomes = list(pool.map(admit, [f"officer {number}" for number in range(6)]))
    lane.wait_until_free()
    _, ruling, opened = lane.records(session)
    assert outcomes.count(f"{ruling['officer']} has decided this case: admit.") == 5
    assert (ruling["reason"], opened["admit_id"]) == ("checked_in_person", ruling["audit_id"])
    assert len(door.posts) == 1
    assert refusal(lambda: lane.console.case(OFFICER, case_id))[0] == "NOT_FOUND"
    assert not [p for p in lane.home.path.rglob("*") if p.is_file() and b"JFIF" in p.read_bytes()]


def test_an_officers_retry_starts_from_the_document(lane, people, holder):
    session, _ = referred(lane, people["expired"])
    lane.console.rule(OFFICER, lane.case_of(session).case_id, "retry", "wrong_document")
    with presenting(lane, holder, session) as call:
        assert until(call, *DECIDED).decision == "admit"
    assert lane.story(session) == [("verification", "refer"), ("ruling", "retry"), *ADMITTED]


def test_admitting_somebody_who_has_left_does_not_open_for_the_next(lane, door, people):
    gone, _ = referred(lane, people["impostor"])
    with lane.client.session(gone) as call:
        call.send_action("leave")
        until(call, "cleared")
    waiting, _ = referred(lane, people["expired"])
    receipt = lane.console.rule(OFFICER, lane.case_of(gone).case_id, "admit", "finding_cleared")
    assert (receipt.was_at_lane, lane.case_of(waiting).is_at_lane, door.posts) == (False, True, [])


def test_a_page_with_no_mrz_is_asked_for_again_and_at_last_referred(lane, system):
    with lane.client.session() as call:
        for attempt in (2, 3):
            call.send_document([NOBODY])
            update = next(each for each in call if each.message.attempt == attempt)
            assert (update.phase, update.answer.decision) == ("document", "retry")
        call.send_document([NOBODY])
        update = until(call, *DECIDED)
    assert obstacles(update.answer)["attempts"] == ("failed", "too_many_attempts")
    assert [told for _, told in lane.story(call.session_id)] == ["retry", "retry", "refer"]
    assert system.posts == []


def test_a_file_that_is_no_picture_is_named_and_can_be_sent_again(lane, holder):
    with lane.client.session() as call:
        call.send_document([b"not a picture"])
        update = next(each for each in call if each.message.attempt == 2)
        assert (update.prompt, update.message.error[:13]) == ("show_document", "documents[0]:")
        call.send_document([holder.document])
        until(call, "face")
        call.send_frames(b"nor this")
        next(each for each in call if each.message.error.startswith("frames[0]:"))
        call.send_frames(*holder.frames)
        assert until(call, *DECIDED).decision == "admit"


def test_another_barcode_in_place_of_a_pass_is_asked_for_again(lane, holder):
    with lane.client.session() as call:
        call.send_document([holder.document], boarding_pass=b"https://example.org/booking")
        update = next(each for each in call if each.message.attempt == 2)
        assert obstacles(update.answer)["boarding_pass"] == ("undetermined", "no_boarding_pass")
        assert (update.phase, update.prompt) == ("document", "show_boarding_pass")
        call.send_boarding_pass(boarding_pass("SPECIMEN/ANNA MARIA", date.today()))
        until(call, "face")
        call.send_frames(*holder.frames)
        assert until(call, *DECIDED).decision == "admit"


def test_nothing_of_one_traveller_serves_the_next(lane, door, holder):
    with lane.client.session() as first:
        first.send_document([holder.document])
        until(first, "face")
        first.send_frames(*holder.frames[:4])
        next(each for each in first if each.message.frames_seen == 4)
        first.send_action("leave")
        until(first, "cleared")
    with lane.client.session() as call:
        assert next(iter(call)).prompt == "show_document"
        call.send_document([holder.document])
        until(call, "face")
        call.send_frames(*holder.frames[:4])
        assert next(each for each in call if each.message.frames_seen == 4).phase == "face"
        call.send_frames(NOBODY)
        assert next(u for u in call if u.message.frames_seen == 5).prompt == "look_at_camera"
        call.send_action("leave")
        until(call, "cleared")
    eventually(lambda: lane.story(first.session_id) == [("abandoned", "cancelled")])
    assert door.posts == []


@pytest.mark.parametrize(
    ("reply", "delay_s", "stopped"),
    [
        ((200, {"result": "hit", "reason": "Alert 7"}), 0, ("failed", "hit")),
        ((200, {"result": True}), 0, ("failed", "hit")),
        ((200, ["clear"]), 0, ("aborted", "error")),
        ((500, {"result": "clear"}), 0, ("aborted", "error")),
        pytest.param((200, {"result": "clear"}), 4, ("aborted", "timed_out"), marks=SLOW),
    ],
)
def test_any_look_up_but_a_timely_clear_refers(lane, door, system, holder, reply, delay_s, stopped):
    system.reply, system.delay_s = reply, delay_s
    _, answer = referred(lane, holder)
    assert (obstacles(answer), door.posts) == ({"border_system": stopped}, [])
    assert obstacles(lane.client.verify([holder.document], holder.frames)) == obstacles(answer)


def test_somebody_who_is_wanted_gets_a_case_though_they_leave(lane, system, holder):
    system.reply = 200, {"result": "hit"}
    with lane.client.session() as call:
        call.send_document([holder.document])
        eventually(lambda: system.posts)
        call.send_action("leave")
        until(call, "cleared")
    case, [record] = lane.case_of(call.session_id), lane.records(call.session_id)
    assert (list(case.obstacles), case.is_at_lane) == (["border_system"], False)
    assert (record["kind"], record["checks"][-1]["code"]) == ("abandoned", "hit")


def test_a_door_that_does_not_confirm_is_not_asked_again_but_by_an_officer(lane, door, holder):
    door.reply = 503, {}
    session, answer = referred(lane, holder)
    assert (obstacles(answer), len(door.posts)) == ({"door": ("aborted", "not_released")}, 1)
    door.reply = 200, {}
    lane.console.rule(OFFICER, lane.case_of(session).case_id, "admit", "unit_fault")
    lane.wait_until_free()
    assert [told for _, told in lane.story(session)] == ["admit", "failed", "admit", "released"]
    assert len({post["release_id"] for post in door.posts}) == 2


def test_a_screen_is_told_no_more_of_one_referral_than_of_another(lane, people):
    told = []
    with lane.client.follow("the kiosk") as screen:
        for name in ("impostor", "expired"):
            session, _ = referred(lane, people[name])
            told.append(message := until(screen, "referred").message)
            message.ClearField("frames_seen")
            screen.send_action("leave")
            lane.console.rule(OFFICER, lane.case_of(session).case_id, "refuse", "second_line")
            until(screen, "cleared", "idle")
    assert told[0] == told[1]
    assert {f.name for f, _ in told[0].ListFields()} == {"phase", "decision", "attempt", "fittings"}


@pytest.mark.parametrize("kind", ["frames", "document"])
def test_a_border_lane_takes_no_picture_from_a_screen(lane, kind):
    with lane.client.follow("the kiosk") as screen:
        screen.send_frames(NOBODY) if kind == "frames" else screen.send_document([NOBODY])
        assert refusal(lambda: list(screen))[0] == "PERMISSION_DENIED"


def test_help_refers_and_a_second_traveller_must_wait(lane):
    assert refusal(lambda: list(lane.client.session("L898902C3")))[0] == "INVALID_ARGUMENT"
    with lane.client.session() as call:
        until(call, "document")
        assert refusal(lambda: list(lane.client.session()))[0] == "FAILED_PRECONDITION"
        call.send_action("help")
        assert obstacles(until(call, "referred").answer)["mrz"] == ("aborted", "help_asked")
    assert "help_asked" in lane.case_of(call.session_id).obstacles


@SLOW
def test_an_admit_that_cannot_be_recorded_opens_no_door(lane, door, holder):
    with closing(sqlite3.connect(lane.home.audit_db, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        _, answer = referred(lane, holder)
    assert (obstacles(answer), door.posts) == ({"audit": ("aborted", "not_recorded")}, [])


@SLOW
def test_a_repeat_after_a_restart_opens_nothing(home, liveness_pack, door, system, holder):
    session, lane = str(uuid4()), border(home, door, system)
    for is_repeat in (False, True):
        with lane:
            lane.overview(is_watching=True)
            with presenting(lane, holder, session) as call:
                last = list(call)[-1]
        assert (last.decision, last.message.is_repeat) == ("admit", is_repeat)
    assert (lane.story(), len(door.posts)) == (ADMITTED, 1)
    assert cli(home, "audit", "verify").returncode == 0


@SLOW
def test_a_border_lane_is_open_only_while_an_officer_watches(home, door, system):
    with border(home, door, system, unwatched_s=2) as lane, lane.client.follow("kiosk") as screen:
        assert lane.overview().closed == "no_officer"
        assert next(iter(screen)).message.is_closed
        with pytest.raises(LaneError, match="no_officer") as caught:
            list(lane.client.session())
        assert caught.value.code is grpc.StatusCode.FAILED_PRECONDITION
        with repeating(lambda: lane.overview(is_watching=True)):
            next(each for each in screen if not each.message.is_closed)
            until(call := lane.client.session(), "document")
        assert list(call)[-1].decision is None
        eventually(lambda: lane.story() == [("abandoned", "lane_closed")])


@SLOW
def test_a_case_that_nobody_decides_expires(home, liveness_pack, door, system, people):
    with border(home, door, system, referral_s=0.5, case_s=2) as lane:
        lane.overview(is_watching=True)
        session, _ = referred(lane, people["impostor"])
        eventually(lambda: lane.story(session)[1:] == [("case_expired", None)])
        assert (list(lane.overview().cases), door.posts) == ([], [])
