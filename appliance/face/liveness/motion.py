"""Between two frames, a print or a still screen moves as a plane does, and a face does not."""

from collections.abc import Sequence

import cv2
import numpy as np

from appliance.face.detection import ALIGNED_PX, Face
from engines import geometry
from engines.frame import Pixels, View

_ACROSS, _DOWN = np.meshgrid(np.linspace(24, 88, 7), np.linspace(36, 100, 7))
_GRID = np.column_stack([_ACROSS.ravel(), _DOWN.ravel()]).astype(np.float32)
# Of an aligned face. Whoever moves less than this looks like a plane, too.
_LEAST_TRAVEL_PX = 8
_FEWEST_TRACKED = 20
# What tracking leaves over on a true plane is mostly less than this.
_PLANAR_PX = 0.7


def _patch(face: Face) -> Pixels:
    pixels = View(face.frame, face.alignment).render((ALIGNED_PX, ALIGNED_PX), border="edge")
    return cv2.equalizeHist(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))


def _departure_px(first: Pixels, second: Pixels) -> float | None:
    """How far tracked points lie from the homography that fits them best."""
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        first, second, _GRID, _GRID.copy(), winSize=(15, 15), maxLevel=1
    )
    kept = found.ravel() == 1
    if kept.sum() < _FEWEST_TRACKED:
        return None
    plane, _ = cv2.findHomography(_GRID[kept], moved[kept])
    if plane is None:
        return None
    return float(np.median(np.hypot(*(geometry.apply(plane, _GRID[kept]) - moved[kept]).T)))


def planarity(faces: Sequence[Face]) -> float | None:
    """The logit of "a plane". None if the face did not move enough to tell."""
    best, *others = faces
    to_aligned, first = np.linalg.inv(best.alignment), _patch(best)
    places = geometry.apply(to_aligned, best.points)
    departures = [
        _departure_px(first, _patch(face))
        for face in others
        if np.hypot(*(geometry.apply(to_aligned, face.points) - places).T).mean() > _LEAST_TRAVEL_PX
    ]
    if not (measured := [each for each in departures if each is not None]):
        return None
    return float(3 * np.log(_PLANAR_PX / max(np.median(measured), _PLANAR_PX / 8)))
