"""Every screen, in each language and shape: it fits, and axe finds no fault.

With BORDERGATE_SCREENS naming a folder, each is saved there, to be looked at.
"""

import json
import os
from datetime import date, timedelta
from itertools import product
from pathlib import Path

import pytest
from playwright.sync_api import expect

from appliance.api.caller import STAFF
from appliance.api.session_call import Update
from appliance.api.v1.bordergate_pb2 import Fittings, SessionUpdate
from bordergate.scratch import scratch_home
from export.synth import travellers
from kiosk_ui.accounts import Accounts
from kiosk_ui.languages import NAMES
from kiosk_ui.relay import shown
from rules.checks import Prompt
from tests.browsers import LANDSCAPE, PORTRAIT, chromium, on_screen, press, violations
from tests.lanes import PASSWORD, RunningLane, until

pytestmark = pytest.mark.slow
SHAPES = {"landscape": LANDSCAPE, "portrait": PORTRAIT}
PANELS = [*SHAPES.values(), {"width": 1024, "height": 600}, {"width": 1080, "height": 1920}]
GATE = {"kind": "border", "has_own_camera": True, "operator": "Utopia Border Service"}
KIOSK = {"kind": "checkin", "uses_browser_camera": True, "has_no_reader": True}
TRIAL = KIOSK | {"kind": "trial"}
# By the screen's name, and after the dash its variant.
SCREENS = {
    "waiting": (GATE, {"phase": "PHASE_IDLE", "is_busy": True}),
    "closed": (GATE, {"phase": "PHASE_IDLE", "is_closed": True}),
    "idle": (GATE, {"phase": "PHASE_IDLE"}),
    "document": (GATE, {"phase": "PHASE_DOCUMENT", "prompt": Prompt.TILT_DOCUMENT, "attempt": 2}),
    "face": (GATE, {"phase": "PHASE_FACE", "prompt": Prompt.COME_CLOSER}),
    "deciding": (GATE, {"phase": "PHASE_DECIDING"}),
    "proceed": (GATE, {"phase": "PHASE_PASSAGE"}),
    "officer": (GATE, {"phase": "PHASE_REFERRED"}),
    "cleared": (GATE, {"phase": "PHASE_CLEARED"}),
    "pass-kiosk": (KIOSK, {"phase": "PHASE_DOCUMENT", "prompt": Prompt.SHOW_BOARDING_PASS}),
    "officer-kiosk": (KIOSK, {"phase": "PHASE_REFERRED"}),
    "idle-kiosk": (KIOSK, {"phase": "PHASE_IDLE"}),
    "document-trial": (TRIAL, {"phase": "PHASE_DOCUMENT", "prompt": Prompt.SHOW_DOCUMENT}),
}
OVERFLOWING = """() => [document.documentElement, ...document.querySelectorAll("button, p, dialog")]
  .filter((each) => each.checkVisibility() && !each.matches(".unseen"))
  .filter((e) => e.scrollWidth > e.clientWidth + 1 || (e.tagName != "P" && e.scrollHeight > e.clientHeight + 1))
  .map((each) => each.tagName + each.id)"""  # noqa: E501
IN_EACH_LANGUAGE = f"""() => [...document.querySelectorAll("nav button")].flatMap((button) => {{
  button.click();
  return ({OVERFLOWING})().map((name) => button.lang + " " + name);
}})"""


@pytest.fixture(scope="module")
def lane(unit, liveness_pack):
    with scratch_home(unit) as home, RunningLane(home) as running:
        Accounts(home.keys).add("desk 1", STAFF, PASSWORD)
        yield running


@pytest.fixture(scope="module")
def launched(tmp_path_factory, frames):
    with chromium(tmp_path_factory.mktemp("chromium")) as browser:
        browser.film((1, frames))
        yield browser


@pytest.fixture
def browser(launched):
    yield launched
    launched.reset()


@pytest.fixture
def kiosk(browser, lane, holder):
    """The real page, whose `show` stands in for the lane."""
    page, sockets = browser.kiosk(lane), []
    page.route_web_socket("**/session?*", lambda socket: sockets.append(socket))
    page.reload()
    while not sockets:
        page.wait_for_timeout(50)

    def show(screen, fittings, fields):
        told = {"can_extend": True, "fittings": Fittings(name="Lane 1", **fittings), **fields}
        text = fields["prompt"].text if "prompt" in fields else ""
        sockets[0].send(json.dumps(shown(Update.of(SessionUpdate(prompt_text=text, **told)))))
        on_screen(page, screen)
        if screen in ("face", "deciding"):
            sockets[0].send(holder.frames[0])

    page.show = show
    return page


def faults_of(page, name):
    found = violations(page)
    if folder := os.environ.get("BORDERGATE_SCREENS"):
        page.screenshot(path=Path(folder) / f"{name}.png")
    return [(name, each) for each in found]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("language", ["en", "ar"])
def test_axe_finds_no_fault_in_a_travellers_screen(kiosk, shape, language):
    kiosk.set_viewport_size(SHAPES[shape])
    faults = []
    for name, state in SCREENS.items():
        kiosk.show(name.partition("-")[0], *state)
        press(kiosk, NAMES[language])
        faults += faults_of(kiosk, f"{language}-{shape}-{name}")
    kiosk.show("face", GATE | {"asks_border_system": True}, SCREENS["face"][1])
    kiosk.locator("#open-privacy").click()
    assert faults + faults_of(kiosk, f"{language}-{shape}-privacy") == []


@pytest.mark.parametrize("panel", PANELS, ids=lambda panel: "{width}x{height}".format(**panel))
def test_no_screen_or_prompt_overflows_in_any_language(kiosk, panel):
    kiosk.set_viewport_size(panel)
    states = [(name.partition("-")[0], *state) for name, state in SCREENS.items()]
    for prompt, notice in product(Prompt, [{"attempt": 2}, {"attempt": 2, "seconds_left": 15}]):
        is_of_the_face = prompt in list(Prompt)[list(Prompt).index(Prompt.LOOK_AT_CAMERA) :]
        phase = "face" if is_of_the_face else "document"
        screen = "pass" if prompt is Prompt.SHOW_BOARDING_PASS else phase
        told = {"phase": f"PHASE_{phase.upper()}", "prompt": prompt, **notice}
        states += [("cleared", *SCREENS["cleared"]), (screen, TRIAL, told)]
    found = []
    for state in states:
        kiosk.show(*state)
        found += [(state[2].get("prompt", state[0]), e) for e in kiosk.evaluate(IN_EACH_LANGUAGE)]
    assert found == []


def test_at_400_percent_the_page_scrolls_one_way_only(kiosk):
    kiosk.set_viewport_size({"width": 320, "height": 256})
    for name, state in SCREENS.items():
        kiosk.show(name.partition("-")[0], *state)
        press(kiosk, "Deutsch")
        assert kiosk.evaluate("document.documentElement.scrollWidth") <= 320, name


def test_a_language_lasts_through_a_retry_and_not_into_the_next_traveller(kiosk):
    for attempt, language in [(2, "ar"), (1, "en")]:
        kiosk.show("officer", *SCREENS["officer"])
        press(kiosk, NAMES["ar"])
        kiosk.show("document", GATE, {"phase": "PHASE_DOCUMENT", "attempt": attempt})
        expect(kiosk.locator("html")).to_have_attribute("lang", language)


def test_prompts_are_spoken_on_request_and_by_a_local_voice_alone(kiosk):
    kiosk.show("idle", *SCREENS["idle"])
    kiosk.evaluate("""() => {
      window.spoken = [];
      window.SpeechSynthesisUtterance = function (text) { this.text = text; };
      speechSynthesis.speak = (words) => spoken.push(words.text);
      speechSynthesis.getVoices = () =>
        [{lang: "en-GB", localService: true}, {lang: "fr-FR", localService: false}];
    }""")
    press(kiosk, "Read aloud")
    kiosk.show("face", *SCREENS["face"])
    assert Prompt.COME_CLOSER.text in kiosk.evaluate("spoken.at(-1)")
    count = kiosk.evaluate("spoken.length")
    press(kiosk, "Français")
    expect(kiosk.locator("#speech")).to_be_hidden()
    assert kiosk.evaluate("spoken.length") == count


@pytest.mark.parametrize("shape", SHAPES)
def test_axe_finds_no_fault_in_a_staff_page_and_none_scrolls_sideways(browser, lane, shape):
    replay = travellers.travellers(date.today() + timedelta(1))[2]
    with lane.client.session() as call:
        call.send_document([replay.document])
        call.send_frames(*replay.frames)
        until(call, "referred")
    case = f"/officer/case?case_id={lane.case_of(call.session_id).case_id}"
    page, stranger, faults = browser.staff(lane.url, "desk 1"), browser.page(), []
    visits = [(page, path) for path in ("/officer", case, "/audit", "/technician", "/audit?lane=x")]
    for number, (each, path) in enumerate([*visits, (stranger, "/login"), (stranger, "/")]):
        each.set_viewport_size(SHAPES[shape])
        each.goto(lane.url + path)
        if each is page:
            expect(each.locator(".lanes")).to_be_visible()
        faults += faults_of(each, f"staff-{shape}-{number}")
        assert each.evaluate("document.documentElement.scrollWidth") <= SHAPES[shape]["width"]
    lane.clear()
    assert faults == []
