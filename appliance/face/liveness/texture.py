"""The OULU-NPU baseline's features: local binary patterns of a face's colour channels."""

from collections.abc import Sequence

import cv2
import numpy as np
from skimage.feature import local_binary_pattern

from appliance.face.calibration import TEXTURE_BINS
from appliance.face.detection import Face
from engines import geometry
from engines.frame import Floats, View

_SIDE_PX, _CHANNELS = 64, 6


def _histograms(face: Face) -> Floats:
    to_frame = geometry.between(geometry.corners(_SIDE_PX, _SIDE_PX), face.box)
    pixels = View(face.frame, to_frame).render((_SIDE_PX, _SIDE_PX), border="edge")
    spaces = (cv2.cvtColor(pixels, code) for code in (cv2.COLOR_RGB2HSV, cv2.COLOR_RGB2YCrCb))
    channels = [channel for space in spaces for channel in cv2.split(space)]
    codes = (local_binary_pattern(each, 8, 1, "nri_uniform")[1:-1, 1:-1] for each in channels)
    bins = TEXTURE_BINS // _CHANNELS
    return np.concatenate([np.bincount(c.astype(int).ravel(), minlength=bins) for c in codes])


def histogram(faces: Sequence[Face]) -> Floats:
    """Square roots of each uniform pattern's share, which evens out their spreads."""
    counts = np.mean([_histograms(face) for face in faces], axis=0)
    return np.asarray(np.sqrt(counts / (_SIDE_PX - 2) ** 2))
