"""Whole journeys in Chromium, with a camera that plays synthetic travellers."""

import json
import os
import re
import signal
import subprocess
from dataclasses import replace
from datetime import date

import pytest
from playwright.sync_api import expect

from appliance.images.encode import jpeg
from bordergate.scratch import COMMAND
from export.synth import barcodes, travellers
from export.synth.specimen import passport_page
from tests.browsers import chromium, on_screen, press, violations
from tests.lanes import RunningLane, free_port, with_accounts
from tests.support import cli, eventually, letting_specimens_through

pytestmark = pytest.mark.slow
HOLDER = replace(travellers.valid_holder(date.today()), surname="ERIKSSON")
PAGE = passport_page(HOLDER, travellers.holder_portrait())
HELD_UP = [travellers.on_a_desk(PAGE)[100:1100]]
OWN_FACE = travellers.camera_frames(travellers.holder_photograph())
ADMITTED = [("verification", "admit"), ("door", "released")]
PATIENT = {"walk_away_s": 300, "capture_s": 300}
IS_BLANK = "c => !c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(Boolean)"


@pytest.fixture(scope="module")
def launched(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("chromium")) as browser:
        yield browser


@pytest.fixture
def browser(launched, liveness_pack):
    yield launched
    launched.reset()


def upload(page, picture):
    with page.expect_file_chooser() as chooser:
        press(page, "Choose a picture")
    chooser.value.set_files({"name": "page.jpg", "mimeType": "image/jpeg", "buffer": jpeg(picture)})


def test_a_holder_is_admitted_by_webcam_and_keyboard_and_the_screen_clears(browser, home):
    browser.film((3, HELD_UP), (6, OWN_FACE))
    with RunningLane(home, lane=PATIENT) as lane:
        page = browser.kiosk(lane)
        on_screen(page, "idle")
        page.get_by_role("button", name="Français").press("Enter")
        page.keyboard.press("Tab")
        while page.evaluate("document.activeElement.dataset.action") != "start":
            page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        on_screen(page, "face")
        on_screen(page, "proceed")
        expect(page.get_by_role("status")).to_contain_text("Vous pouvez passer")
        on_screen(page, "idle")
        expect(page.get_by_role("heading", level=1)).to_have_text("Welcome", use_inner_text=True)
        assert page.locator("#mirror").evaluate(IS_BLANK)
        assert lane.story() == ADMITTED


def test_a_poor_page_is_asked_for_again_and_then_admitted(browser, home):
    browser.film((2, OWN_FACE))
    with RunningLane(home, lane=PATIENT) as lane:
        page = browser.kiosk(lane)
        press(page, "Start")
        upload(page, PAGE[:500])
        expect(page.get_by_text("Please try again", exact=True)).to_be_visible()
        assert violations(page) == []
        upload(page, PAGE)
        on_screen(page, "proceed")
        assert lane.story() == [("verification", "retry"), *ADMITTED]


def test_an_officer_resolves_a_referral_whose_reason_the_traveller_never_gets(browser, home):
    browser.film((2, [travellers.on_a_screen(frame) for frame in OWN_FACE]))
    with RunningLane(with_accounts(home, "officer"), lane=PATIENT) as lane:
        desk, colleague = (browser.staff(lane.url, "officer") for _ in range(2))
        page = browser.kiosk(lane)
        press(page, "Start")
        upload(page, PAGE)
        on_screen(page, "officer")
        for each in (desk, colleague):
            each.get_by_role("link", name=re.compile("Liveness")).click()
            expect(each.get_by_role("heading", level=1)).to_contain_text("ERIKSSON, ANNA MARIA")
        for name in ("The live portrait", "The printed portrait", "Frame 1", "Page 1"):
            expect(desk.get_by_alt_text(name)).to_be_visible()
        assert violations(desk) == []
        enlargeable = desk.get_by_role("button", name="Page 1")
        for key, is_large in [("Enter", "true"), ("Escape", "false"), ("Space", "true")]:
            enlargeable.press(key)
            expect(enlargeable).to_have_attribute("aria-pressed", is_large)
        enlargeable.press("Tab")
        expect(enlargeable).not_to_be_focused()
        press(desk, "Admit")
        assert lane.story() == [("verification", "refer")]
        desk.get_by_label("Reason to admit").select_option("live_in_person")
        press(desk, "Admit")
        on_screen(page, "proceed")
        expect(colleague.get_by_role("heading", level=1)).to_have_text("Case closed")
        expect(colleague.locator("#settled")).to_have_text("officer has decided this case: admit.")
        expect(colleague.locator("img")).to_have_count(0)
        assert lane.story() == [("verification", "refer"), ("ruling", "admit"), ADMITTED[1]]
        assert lane.records()[1]["officer"] == "officer"
    heard = [json.loads(text) for text in page.heard]
    assert {"face", "referred", "passage"} <= {each["phase"] for each in heard}
    assert not re.search(r"(?i)liveness|score|attack|eriksson|\d\.\d", " ".join(page.heard))


def test_a_case_says_that_its_traveller_left_and_an_export_heeds_typed_filters(browser, home):
    with RunningLane(with_accounts(home, "officer")) as lane:
        desk, case = browser.staff(lane.url, "officer"), lane.refer()
        desk.get_by_role("link", name="asked for help").click()
        expect(retry := desk.get_by_role("button", name="Retry")).to_be_visible()
        with lane.client.session(case.transaction) as call:
            call.send_action("leave")
            expect(desk.get_by_text("releases no door")).to_be_visible()
        expect(retry).to_have_count(0)
        desk.get_by_role("link", name="Audit log").click()
        desk.wait_for_load_state()
        desk.get_by_label("Officer").fill("nobody")
        with desk.expect_download() as download:
            press(desk, "Export as CSV")
        assert len(download.value.path().read_text().splitlines()) == 1


def test_check_in_takes_a_scanned_pass_and_refers_another_persons(browser, text_home):
    letting_specimens_through(text_home, "checkin", "kiosk")
    browser.film((3, HELD_UP), (6, OWN_FACE))
    with RunningLane(text_home, "kiosk", lane=PATIENT | {"kind": "checkin"}) as lane:
        page = browser.kiosk(lane)
        for name, outcome in [("ERIKSSON/ANNA MARIA", "proceed"), ("SPECIMEN/OTHER", "officer")]:
            press(page, "Start")
            on_screen(page, "pass")
            page.keyboard.type(barcodes.boarding_pass(name, date.today()) + "\n")
            on_screen(page, outcome)
        expect(page.get_by_role("status")).to_contain_text("Please see a member of staff")
        assert lane.story() == [*ADMITTED, ("verification", "refer")]
        assert list(lane.case_of(lane.records()[-1]["transaction"]).obstacles) == ["boarding_pass"]


def test_walking_away_is_warned_of_and_clears_the_screen(browser, home):
    browser.film((1, [PAGE * 0 + 120]))
    with RunningLane(home, lane={"walk_away_s": 6}) as lane:
        page = browser.kiosk(lane)
        press(page, "العربية")
        page.locator("[data-action=start]").click()
        expect(page.locator("[data-if=late]")).to_be_visible()
        expect(page.locator("html")).to_have_attribute("dir", "rtl")
        on_screen(page, "idle")
        expect(page.locator("html")).to_have_attribute("lang", "en")
        assert lane.story() == [("abandoned", "walked_away")]


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_after_a_restart_in_mid_session_the_page_starts_afresh(browser, home, ending):
    lane = RunningLane(home, lane=PATIENT)
    browser.film((1, [PAGE * 0 + 120]))
    with lane:
        page = browser.kiosk(lane)
        press(page, "Start")
        upload(page, PAGE)
        on_screen(page, "face")
        lane.process.send_signal(ending)
        on_screen(page, "waiting")
        assert page.locator("#mirror").evaluate(IS_BLANK)
    browser.film((2, OWN_FACE))
    with lane:
        press(page, "Start")
        on_screen(page, "document")
        upload(page, PAGE)
        on_screen(page, "proceed")
        assert (
            lane.story() == [("abandoned", "lane_closed")] * (ending == signal.SIGTERM) + ADMITTED
        )
    assert cli(home, "audit", "verify").returncode == 0


def test_a_border_lane_opens_when_an_officer_logs_in_and_closes_when_they_go(browser, home):
    with RunningLane(with_accounts(home, "officer"), "gate", lane={"unwatched_s": 3}) as lane:
        page = browser.kiosk(lane)
        on_screen(page, "closed")
        desk = browser.staff(lane.url, "officer")
        on_screen(page, "idle")
        press(desk, "Log out")
        on_screen(page, "closed")


def test_the_demo_plays_its_travellers_with_no_camera(browser, text_home, tmp_path):
    environment = os.environ | {"BORDERGATE_HOME": str(text_home.path), "COLUMNS": "200"}
    environment |= {"DISPLAY": "", "WAYLAND_DISPLAY": ""}
    command, said = [*COMMAND, "demo", "--ui", f"--port={free_port()}"], tmp_path / "said"
    with said.open("w") as out, subprocess.Popen(command, env=environment, stdout=out) as demo:
        try:
            eventually(lambda: "Ctrl-C" in said.read_text())
            page = browser.page()
            page.goto(re.search(r"Traveller: (\S+)", said.read_text())[1])
            on_screen(page, "idle")
            assert violations(page) == []
            for name, outcome in [("holder", "proceed"), ("tampered", "officer")]:
                page.locator(f"[data-sample={name}]").click()
                on_screen(page, outcome)
        finally:
            demo.send_signal(signal.SIGINT)
    assert demo.returncode == 0
