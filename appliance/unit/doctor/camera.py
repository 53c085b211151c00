"""The doctor's look at a camera. No frame is kept."""

import os
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from appliance.errors import InputError
from appliance.images.footage import footage_from
from appliance.unit.finding import Finding
from engines.frame import Pixels

FIRST_CAMERA = Path("/dev/video0")
# Exposure settles over the first frames, so the last of these are judged.
_FRAMES, _JUDGED = 20, 5
_WANTED_SIZE, _SHORTEST_SIDE_PX = (1280, 720), 480
_BRIGHTNESS_RANGE = (20, 240)


def _device_frames(path: Path) -> Iterator[Pixels]:
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
    capture = cv2.VideoCapture(str(path), cv2.CAP_V4L2)
    try:
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, _WANTED_SIZE[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, _WANTED_SIZE[1])
        while (result := capture.read())[0]:
            yield result[1]
    finally:
        capture.release()


def _judge(source: str, frames: list[Pixels]) -> Finding:
    if len(frames) < 2:
        mend = (
            "Check its cable, stop what else is using it, or try the next /dev/video number. "
            "For a raw CSI camera, give a recording as --camera."
        )
        return Finding.failed("camera", f"{source} gives no run of frames.", mend)
    height, width = frames[-1].shape[:2]
    if not _BRIGHTNESS_RANGE[0] < frames[-1].mean() < _BRIGHTNESS_RANGE[1]:
        mend = "Uncover the lens, and check the light and the exposure."
        return Finding.failed("camera", f"{source} shows nothing but black or white.", mend)
    if all(np.array_equal(frame, frames[-1]) for frame in frames):
        return Finding.failed(
            "camera", f"{source} repeats one frame.", "Unplug it, and plug it in."
        )
    if min(width, height) < _SHORTEST_SIDE_PX:
        mend = f"Use a camera with {_SHORTEST_SIDE_PX} lines or more."
        return Finding.warning("camera", f"{source} gives only {width}×{height}.", mend)
    return Finding.ok("camera", f"{source} gives moving pictures of {width}×{height}.")


def check_camera(named: Path | None) -> Finding:
    """A V4L2 device, or a recording from a camera that has another interface."""
    path = named or FIRST_CAMERA
    # A recording's name could be a person's, and this goes into reports.
    source = str(path) if path.is_relative_to("/dev") else "The recording"
    if not path.exists():
        mend = "Plug it in, pass it into the container, or name another with --camera."
        return Finding("camera", "failed" if named else "warning", f"{source} is absent.", mend)
    if path.is_char_device() and not os.access(path, os.R_OK | os.W_OK):
        return Finding.failed(
            "camera", f"{source} is closed to this user.", "Join the group video."
        )
    try:
        if path.is_char_device():
            frames = _device_frames(path)
        else:
            frames = (frame.pixels for frame in footage_from([path]).frames())
        return _judge(source, list(deque(islice(frames, _FRAMES), _JUDGED)))
    except (InputError, OSError):
        mend = "Name a /dev/video device, a video file, or a folder of frames."
        return Finding.failed("camera", f"{source} cannot be read.", mend)
