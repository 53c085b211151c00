"""The lane's own camera. It is always read, so that the frame handed over is never an old one."""

import logging
import math
import os
import time
from collections.abc import Callable, Generator
from contextlib import closing
from pathlib import Path
from threading import Event, Thread
from typing import Protocol
from zlib import crc32

import cv2

from appliance.errors import BordergateError
from appliance.images.encode import jpeg
from appliance.images.footage import footage_from
from engines.frame import Pixels

_log = logging.getLogger(__name__)
_WANTED_SIZE, _FRAME_S = (1280, 720), 1 / 15
_SILENT_S, _REOPEN_S, _NETWORK_WAIT_MS = 2, 1, 5000
# H.264 gives a still scene as the same picture from one keyframe to the next.
FROZEN_S = 30


class Camera(Protocol):
    name: str  # with no address, which could hold a password

    def frames(self) -> Generator[Pixels, None, None]:
        """In RGB, as they are taken, until the camera fails."""


class OpenCvCamera:
    def __init__(self, source: str, api: int, name: str) -> None:
        if not cv2.videoio_registry.hasBackend(api):
            raise BordergateError(
                f"devices.camera: this build of OpenCV has no {name}. See docs/lane.md."
            )
        self._source, self._api, self.name = source, api, name

    def frames(self) -> Generator[Pixels, None, None]:
        # Their messages quote the address.
        os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        options = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, _NETWORK_WAIT_MS]
        options += [cv2.CAP_PROP_READ_TIMEOUT_MSEC, _NETWORK_WAIT_MS]
        is_device = self._api == cv2.CAP_V4L2
        capture = cv2.VideoCapture(self._source, self._api, [] if is_device else options)
        try:
            if is_device:
                # Uncompressed, USB 2 carries about ten such frames a second.
                capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
                capture.set(cv2.CAP_PROP_FRAME_WIDTH, _WANTED_SIZE[0])
                capture.set(cv2.CAP_PROP_FRAME_HEIGHT, _WANTED_SIZE[1])
            while (result := capture.read())[0]:
                yield cv2.cvtColor(result[1], cv2.COLOR_BGR2RGB)
        finally:
            capture.release()


class SimulatedCamera:
    """Plays a folder of pictures, or a video, over and over. It is read afresh each time."""

    name = "simulated"

    def __init__(self, path: Path) -> None:
        self._path = path

    def frames(self) -> Generator[Pixels, None, None]:
        due = time.monotonic()
        while True:
            for frame in footage_from([self._path]).frames():
                due = max(due + _FRAME_S, time.monotonic())
                time.sleep(max(due - time.monotonic(), 0))
                yield frame.pixels


def camera_at(source: str) -> Camera:
    if source.lower().startswith(("rtsp://", "rtsps://")):
        return OpenCvCamera(source, cv2.CAP_FFMPEG, "RTSP")
    if "appsink" in source and "!" in source:
        return OpenCvCamera(source, cv2.CAP_GSTREAMER, "GStreamer")
    if source.startswith(("/dev/video", "/dev/v4l/")):
        return OpenCvCamera(source, cv2.CAP_V4L2, "V4L2")
    if not (path := Path(source).expanduser()).exists():
        raise BordergateError(
            "devices.camera: give browser, client, a /dev/video device, an rtsp:// address, a "
            "GStreamer pipeline that ends in appsink, or a folder or video that exists."
        )
    return SimulatedCamera(path)


class Feed:
    """Hands over up to 15 frames a second while they are wanted, and reopens a failed camera."""

    def __init__(
        self, camera: Camera, is_wanted: Callable[[], bool], take: Callable[[bytes], None]
    ) -> None:
        self._camera, self._is_wanted, self._take = camera, is_wanted, take
        self._seen_s = self._changed_s = self._due_s = -math.inf
        self._checksum: int | None = None
        self._closing, self.paused = Event(), Event()
        self._thread = Thread(target=self._run, name="camera", daemon=True)
        self._thread.start()

    @property
    def is_working(self) -> bool:
        return time.monotonic() < min(self._seen_s + _SILENT_S, self._changed_s + FROZEN_S)

    def close(self) -> None:
        self._closing.set()
        self._thread.join(_REOPEN_S)

    def _run(self) -> None:
        has_told = False
        while not self._closing.is_set():
            if not self.paused.is_set():
                before_s = self._changed_s
                try:
                    self._read()
                except (BordergateError, OSError, cv2.error) as error:
                    _log.debug("camera: %s", type(error).__name__)
                has_told &= self._changed_s == before_s
                if not (has_told or self._closing.is_set() or self.paused.is_set()):
                    _log.error("the camera (%s) gives no frames", self._camera.name)
                    has_told = True
            self._closing.wait(_REOPEN_S)

    def _read(self) -> None:
        with closing(self._camera.frames()) as frames:
            for pixels in frames:
                if self._closing.is_set() or self.paused.is_set():
                    return
                self._seen_s = time.monotonic()
                # A frozen camera would go on showing someone who has left.
                if (checksum := crc32(pixels[::4].tobytes())) == self._checksum:
                    if self.is_working:
                        continue
                    return
                self._checksum, self._changed_s = checksum, self._seen_s
                if self._is_wanted() and self._seen_s >= self._due_s:
                    self._due_s = max(self._due_s + _FRAME_S, self._seen_s + _FRAME_S / 2)
                    self._take(jpeg(pixels))
