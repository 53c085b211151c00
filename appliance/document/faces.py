"""Every face on a page, of any size and any way up, where a verification wants one portrait."""

from itertools import product

import numpy as np

from appliance.document.text.sheet import rectangle
from appliance.face.detection import Face, detect, detect_softened
from engines.engine import Engine
from engines.frame import Floats, Frame

# The whole picture, and then parts of it that overlap by half.
_PARTS = (1, 2)
_CLEAR, FAINT = 0.75, 0.0


def _regions(frame: Frame) -> list[Floats]:
    regions = []
    for parts in _PARTS:
        size = np.array(frame.size) / parts
        for step in product(range(2 * parts - 1), repeat=2):
            regions.append(rectangle(0, 0, *size) + size * step / 2)
    return regions


def faces_on(detector: Engine, frame: Frame, least_score: float = _CLEAR) -> list[Face]:
    def found(region: Floats, turns: int) -> list[Face]:
        return detect(detector, frame, np.roll(region, turns, axis=0))

    seen = [
        face
        for region, turns in product(_regions(frame), range(4))
        for face in found(region, turns)
    ]
    seen += detect_softened(detector, frame, frame.corners)
    faces: list[Face] = []
    for face in sorted(seen, key=lambda face: -face.score):
        apart = (np.hypot(*(face.centre - other.centre)) / other.size_px for other in faces)
        if face.score >= least_score and min(apart, default=1) > 0.7:
            faces.append(face)
    return faces
