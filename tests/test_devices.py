"""A lane's own camera and reader, and the settings that would make a lane unsafe."""

import time
from datetime import date
from itertools import repeat
from threading import Event

import cv2
import numpy as np
import pytest

from appliance.chip.trust.keeping import import_source
from appliance.chip.trust.sources import source_of
from appliance.devices.camera import Feed, OpenCvCamera, camera_at
from appliance.devices.door import HttpDoor, Release
from appliance.devices.endpoint import client_for, post_by
from appliance.errors import BordergateError
from appliance.session.fittings import Fittings
from appliance.unit.settings import Endpoint, Settings
from export.synth.pki import Utopia
from export.synth.queue import demo_queue
from tests.lanes import RunningLane, service, until
from tests.support import eventually, letting_specimens_through, obstacles, saved

DOOR = {"url": "http://127.0.0.1:1/release"}


@pytest.mark.parametrize(
    ("settings", "fault"),
    [
        ({"devices": {"camera": " Browser "}}, "takes no frames from a browser"),
        ({"lane": {"kind": "trial"}}, "the gate profile makes a border lane"),
        ({"profile": "demo", "lane": {"kind": "border"}, "door": DOOR}, "only a simulated door"),
        ({"profile": "checkin", "lane": {"kind": "trial"}, "door": DOOR}, "door is simulated"),
    ],
)
def test_a_real_door_or_a_border_never_rests_on_a_browser_or_the_demo(home, settings, fault):
    settings = Settings.model_validate(settings)
    with pytest.raises(BordergateError, match=fault):
        Fittings.of(settings, home.profile(settings.profile))


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ('[lookup]\nurl = "http://192.0.2.7/check"', "must be https"),
        ('[lookup]\ntoken_file = "token"', r"lookup\.url is missing"),
        ('[door]\nurl = "http://127.0.0.1:189999"', r"door\.url: .*out of range"),
        ('[Door]\nurl = "http://127.0.0.1"', "Door: no such setting"),
    ],
)
def test_a_door_or_look_up_that_would_not_work_as_meant_stops_the_start(home, text, fault):
    home.config.write_text(text)
    with pytest.raises(BordergateError, match=fault):
        home.settings()


def test_a_camera_is_known_by_its_address(tmp_path):
    sources = ("/dev/video2", "rtsp://user:secret@192.0.2.7/main", str(tmp_path))
    assert [camera_at(source).name for source in sources] == ["V4L2", "RTSP", "simulated"]
    with pytest.raises(BordergateError, match=r"devices\.camera"):
        camera_at("webcam")


def test_opencvs_frames_come_in_rgb(tmp_path):
    path = str(tmp_path / "red.avi")
    writer = cv2.VideoWriter(path, cv2.VideoWriter.fourcc(*"MJPG"), 15, (64, 48))
    for _ in range(3):
        writer.write(np.full((48, 64, 3), (0, 0, 255), np.uint8))
    writer.release()
    frames = list(OpenCvCamera(path, cv2.CAP_FFMPEG, "RTSP").frames())
    assert [frame[0, 0].argmax() for frame in frames] == [0, 0, 0]


def test_a_frozen_camera_gives_its_picture_once_however_often_it_is_reopened(monkeypatch):
    monkeypatch.setattr("appliance.devices.camera.FROZEN_S", 0)
    opened, taken, thrice = [], [], Event()

    class Frozen:
        name = "frozen"

        def frames(self):
            opened.append(True)
            if len(opened) == 3:
                thrice.set()
            yield from repeat(np.zeros((48, 64, 3), np.uint8))

    feed = Feed(Frozen(), lambda: True, taken.append)
    assert thrice.wait(60)
    feed.close()
    assert (len(taken), feed.is_working) == (1, False)


def test_a_release_that_has_run_out_is_never_sent_and_a_poll_keeps_the_query():
    with service((200, {})) as controller:
        endpoint = Endpoint(url=f"{controller.url}?door=7", timeout_ms=60_000)
        with pytest.raises(TimeoutError):
            post_by(client_for(endpoint), endpoint.url, {}, time.monotonic())
        door, release = HttpDoor(endpoint, "North"), Release("r1", 5, time.monotonic() + 60)
        door.release(release)
        assert door.has_passed(release)
    assert [post["release_id"] for post in controller.posts] == ["r1"]
    assert controller.polled == "/lane?door=7&release_id=r1"


@pytest.mark.slow
def test_a_gate_with_simulators_admits_on_the_chip_and_refers_without(
    home, liveness_pack, tmp_path
):
    utopia = Utopia(today := date.today())
    (holder, chip), *_ = demo_queue(today, utopia.document_signer)
    import_source(home, source_of(utopia.trusted()), today)
    letting_specimens_through(home, "gate", "utopia")
    camera = saved(tmp_path / "camera", {f"{n}.jpg": f for n, f in enumerate(holder.frames)})
    reader = saved(tmp_path / "reader", {})
    devices = {"camera": str(camera), "reader": str(reader)}

    def laid(name, files):
        folder = saved(tmp_path / name, {"Page.JPG": holder.document})
        files and saved(folder / "chip", files)
        folder.rename(reader / name)
        until(call, "face")
        return until(call, "passage", "referred")

    lane = RunningLane(home, "utopia", devices=devices, lane={"unwatched_s": 600})
    with lane, lane.client.follow() as call:
        eventually(lambda: not lane.overview(is_watching=True).closed)
        assert laid("first", chip).decision == "admit"
        lane.wait_until_free()
        update = laid("second", None)
        assert (update.decision, obstacles(update.answer)["chip_chain"][1]) == (
            "refer",
            "not_given",
        )
        lane.clear()
        camera.rename(tmp_path / "unplugged")
        eventually(lambda: lane.overview().closed == "camera")
        (tmp_path / "unplugged").rename(camera)
        eventually(lambda: not lane.overview().closed)
