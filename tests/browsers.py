"""Chromium, with a camera that plays a file."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from appliance.images.encode import jpeg
from export.synth.travellers import widescreen
from kiosk_ui.pairing import Pairing
from tests.lanes import PASSWORD

AXE = Path(__file__).parent.parent / ".cache/axe/node_modules/axe-core/axe.min.js"
LANDSCAPE, PORTRAIT = {"width": 1280, "height": 800}, {"width": 800, "height": 1280}
_QUIET = ("background-networking", "component-update", "sync", "quic")
_FRAMES_A_SECOND = 30
expect.set_options(timeout=60_000)


class Chromium:
    def __init__(self, browser, video):
        self._browser, self._video, self.faults = browser, video, []

    def film(self, *shots):
        """Each shot is its seconds and its pictures. It plays from the camera's next start."""
        with self._video.open("wb") as file:
            for seconds, pictures in shots:
                frames = [jpeg(widescreen(each)) for each in pictures]
                for number in range(int(seconds * _FRAMES_A_SECOND)):
                    file.write(frames[number % len(frames)])

    def page(self, **options):
        page = self._browser.new_context(viewport=LANDSCAPE, **options).new_page()
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", lambda said: "Security" in said.text and self.faults.append(said.text))
        page.on("request", lambda sent: self._note(sent.url))
        return page

    def _note(self, url):
        if not url.startswith(("http://127.0.0.1:", "https://127.0.0.1:", "data:", "blob:")):
            self.faults.append(url)

    def kiosk(self, lane):
        """`heard` has every text that its WebSockets were sent."""
        page, heard = self.page(), []
        page.on("websocket", lambda socket: socket.on("framereceived", lambda x: heard.append(x)))
        page.goto(f"{lane.url}/pair?code={Pairing(lane.home.keys).new_code()}")
        page.heard = heard
        return page

    def staff(self, url, name, **options):
        page = self.page(**options)
        page.goto(f"{url}/officer")
        page.get_by_label("Name").fill(name)
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Log in").click()
        expect(page.get_by_role("button", name="Log out")).to_be_visible()
        return page

    def reset(self):
        for context in self._browser.contexts:
            context.close()
        faults, self.faults = self.faults, []
        assert faults == []


@contextmanager
def chromium(folder):
    if not (program := shutil.which("chromium")):
        pytest.fail("These tests need Chromium: apt-get install chromium fonts-noto-core")
    video = folder / "camera.mjpeg"
    options = [f"--disable-{each}" for each in _QUIET]
    options += [f"--use-fake-{each}-for-media-stream" for each in ("ui", "device")]
    options += [f"--use-file-for-fake-video-capture={video}", "--no-proxy-server"]
    with sync_playwright() as playwright:
        yield Chromium(playwright.chromium.launch(executable_path=program, args=options), video)


def on_screen(page, name):
    expect(page.locator("body")).to_have_attribute("data-screen", name)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def violations(page):
    if not page.evaluate("Boolean(window.axe)"):
        page.evaluate(AXE.read_text())
    options = {"rules": {"target-size": {"enabled": True}}}
    found = page.evaluate("options => axe.run(options)", options)["violations"]
    return [(each["id"], [node["html"][:150] for node in each["nodes"]]) for each in found]
