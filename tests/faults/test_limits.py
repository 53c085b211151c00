"""Past each limit, a daemon refuses. Here it would be killed if it took long or much to do so."""

import io
import resource
import struct
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import cv2
import numpy as np
import psutil
import pytest
from PIL import Image

from appliance.api.client import LaneError
from appliance.api.v1.bordergate_pb2 import VerifyRequest
from bordergate.scratch import scratch_home
from tests.lanes import RunningLane, queue_held, until
from tests.support import eventually

pytestmark = pytest.mark.slow
_MORE_BYTES, _MORE_CPU_S = 700_000_000, 30
VERIFY = "/bordergate.v1.Lane/Verify"


@pytest.fixture(scope="module")
def lane(unit):
    with scratch_home(unit) as home, RunningLane(home, queue_length=1, calls_per_s=50) as running:
        processes = [daemon := psutil.Process(running.process.pid), *daemon.children()]
        for each in processes:
            cpu_s = int(sum(each.cpu_times()[:2])) + _MORE_CPU_S
            each.rlimit(resource.RLIMIT_DATA, (each.memory_info().data + _MORE_BYTES,) * 2)
            each.rlimit(resource.RLIMIT_CPU, (cpu_s, cpu_s))
        yield running
        assert [daemon, *daemon.children()] == processes


def png_that_claims(width, height):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(10**7)))


def pages(count, form):
    first, *rest = [Image.new("RGB", (40, 40))] * count
    first.save(file := io.BytesIO(), form, save_all=True, append_images=rest)
    return file.getvalue()


_PAST = {
    "larger than max": lambda page: ([bytes(50_000_000)] * 3, [page]),
    "64 MB": lambda page: ([bytes(65_000_000)], [page]),
    "100 megapixels": lambda page: ([png_that_claims(30_000, 30_000)], [page]),
    "frames[0]: 30000": lambda page: ([page], [png_that_claims(30_000, 30_000)]),
    "32000 pixels": lambda page: ([png_that_claims(40_000, 10)], [page]),
    "13 pages": lambda page: ([page] * 13, [page]),
    "500 pages": lambda page: ([pages(500, "PDF")], [page]),
    "400 pages": lambda page: ([pages(400, "TIFF")], [page]),
    "500000 live frames": lambda page: ([page], [b"x"] * 500_000),
}


@pytest.mark.parametrize("told", _PAST)
def test_what_is_too_large_or_too_many_is_refused_with_the_limit(lane, holder, told):
    with pytest.raises(LaneError) as caught:
        lane.client.verify(*_PAST[told](holder.document))
    status = "RESOURCE_EXHAUSTED" if "max" in told else "INVALID_ARGUMENT"
    assert (caught.value.code.name, told in caught.value.cause) == (status, True), caught.value


def test_a_ninth_session_call_is_refused(lane):
    with ExitStack() as calls:
        for _ in range(8):
            until(calls.enter_context(lane.client.follow()), "idle")
        with pytest.raises(LaneError, match="RESOURCE_EXHAUSTED"):
            list(lane.client.follow())


def test_a_crowd_of_large_requests_at_a_full_queue_is_refused_unread(lane):
    large = VerifyRequest(frames=[bytes(40_000_000)]).SerializeToString()

    def status(data):
        return lane.channel.unary_unary(VERIFY).future(data, 60).code().name

    with queue_held(lane, 2), ThreadPoolExecutor(30) as pool:
        assert set(pool.map(status, [large] * 30)) == {"RESOURCE_EXHAUSTED"}


def test_one_callers_flood_is_refused_and_holds_up_no_other(lane):
    def is_refused():
        calls = (lane.channel.unary_unary(VERIFY).future(b"") for _ in range(60))
        return any("50 calls a second" in call.details() for call in calls)

    eventually(is_refused)
    assert lane.overview().name


def test_a_long_video_is_cut_at_its_limit(tmp_path):
    writer = cv2.VideoWriter(
        str(tmp_path / "hour.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 5, (64, 64)
    )
    for number in range(18_000):
        writer.write(np.full((64, 64, 3), 250 * (number >= 50), np.uint8))
    writer.release()
    program = (
        "import sys, pathlib; from appliance.images.footage import Video;"
        "frames = list(Video(pathlib.Path(sys.argv[1])).frames());"
        "print(len(frames), max(frame.pixels.max() for frame in frames) < 99)"
    )
    capped = ["prlimit", f"--data={_MORE_BYTES}", f"--cpu={_MORE_CPU_S}", sys.executable]
    assert subprocess.check_output([*capped, "-c", program, tmp_path / "hour.avi"]) == b"30 True\n"
