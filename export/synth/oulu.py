"""A small synthetic set, laid out as OULU-NPU is. It shows only that the protocols run."""

from collections.abc import Mapping
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from appliance.face.detection import Face
from engines import geometry
from engines.frame import Pixels, View
from export.synth.attacks import on_paper, on_screen

_SIDE_PX, _FRAMES = 160, 2
_SESSIONS = {1: (1, 1, 1), 2: (0.85, 0.9, 1), 3: (0.85, 0.75, 0.6)}
_MEDIA = {2: on_paper, 3: on_paper, 4: on_screen, 5: on_screen}


def _frame(face: Face, phone: int, session: int, file: int, rng: np.random.Generator) -> Pixels:
    """Each printer, display and phone has its own look, whoever it shows."""
    pose = geometry.translation(*rng.normal(-24, 2, 2))
    seen = View(face.frame, face.alignment @ pose).render((_SIDE_PX,) * 2, border="edge")
    shown = seen
    if file in _MEDIA:
        shown = _MEDIA[file](np.random.default_rng([30107, file]), seen)
        shown = shown * (1 + 0.02 * np.sin(np.arange(_SIDE_PX) * (0.8 + file / 8))[:, None, None])
    balance = np.random.default_rng(phone).uniform(0.9, 1.1, 3)
    lit = shown * balance * _SESSIONS[session] + rng.normal(0, phone / 2, seen.shape)
    return np.asarray(lit.clip(0, 255), np.uint8)


def write_oulu(folder: Path, subjects: Mapping[int, Face], phones: int = 6) -> None:
    """Subjects 1 to 20 are for training, 21 to 35 for development and the rest for the test."""
    rng, codec = np.random.default_rng(2017), cv2.VideoWriter.fourcc(*"MJPG")
    for user, phone, session, file in product(
        subjects, range(1, phones + 1), _SESSIONS, range(1, 6)
    ):
        part = folder / f"{'Train' if user <= 20 else 'Dev' if user <= 35 else 'Test'}_files"
        part.mkdir(parents=True, exist_ok=True)
        path = part / f"{phone}_{session}_{user:02}_{file}.avi"
        video = cv2.VideoWriter(str(path), cv2.CAP_OPENCV_MJPEG, codec, 30, (_SIDE_PX,) * 2)
        for _ in range(_FRAMES):
            video.write(_frame(subjects[user], phone, session, file, rng)[..., ::-1].copy())
        video.release()
