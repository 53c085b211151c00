"""Every face on a page, of any size and any way up, where a verification wants one portrait."""

from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np

from appliance.face.detection import Face, detect, detect_softened
from engines import geometry
from engines.engine import Engine
from engines.frame import Floats, Frame

_CLEAR = 0.75
_CONTRAST = cv2.createCLAHE(6, (8, 8))


def _regions(whole: Floats, parts: int) -> list[Floats]:
    """Each is so many times smaller, and overlaps its neighbours by half."""
    transform, cell = (
        geometry.between(geometry.corners(parts, parts), whole),
        geometry.corners(1, 1),
    )
    steps = product(np.arange(2 * parts - 1) / 2, repeat=2)
    return [geometry.apply(transform, cell + step) for step in steps]


def faces_on(detector: Engine, frame: Frame, upright: Floats) -> list[Face]:
    """The clear ones, each once. `upright` is the page's corners, from its top left."""
    regions = [*_regions(upright, 2), *(np.roll(upright, turns, axis=0) for turns in range(4))]
    seen = [face for region in regions for face in detect(detector, frame, region)]
    faces: list[Face] = []
    for face in sorted([*seen, *detect_softened(detector, frame, upright)], key=lambda f: -f.score):
        apart = (np.hypot(*(face.centre - other.centre)) / other.size_px for other in faces)
        if face.score >= _CLEAR and min(apart, default=1) > 0.7:
            faces.append(face)
    return faces


def faint_faces(detector: Engine, frame: Frame, upright: Floats) -> Iterator[Face]:
    """Anything that may be one, ghost images included, and some many times over."""
    grey = cv2.cvtColor(frame.pixels, cv2.COLOR_RGB2GRAY)
    stark = Frame(cv2.cvtColor(_CONTRAST.apply(grey), cv2.COLOR_GRAY2RGB))
    for region in (*_regions(upright, 1), *_regions(upright, 2)):
        for turns in range(4):
            yield from detect(detector, frame, np.roll(region, turns, axis=0))
    for region in (*_regions(upright, 2), *_regions(upright, 4)):
        found = *detect(detector, frame, region), *detect_softened(detector, stark, region)
        # A larger one has been seen whole already, or is none.
        yield from (face for face in found if face.size_px < min(geometry.extent(upright)) / 4)
