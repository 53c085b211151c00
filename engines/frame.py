"""The frame handle that engines take, and the reference warp that every back end must match."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from engines import geometry
from engines.geometry import Floats as Floats

type Pixels = NDArray[Any]
type Border = Literal["black", "edge"]

_BORDERS = {"black": cv2.BORDER_CONSTANT, "edge": cv2.BORDER_REPLICATE}
_TO_INDICES = geometry.translation(-0.5, -0.5)
_FROM_INDICES = geometry.translation(0.5, 0.5)
# Bilinear sampling aliases little up to this step; past it, a halved copy is sampled.
_LARGEST_STEP_PX = 1.6


class Frame:
    """One RGB picture, with the halved copies that its views have needed so far."""

    def __init__(self, pixels: Pixels) -> None:
        self.pixels = pixels
        self.size = (pixels.shape[1], pixels.shape[0])
        self._levels = {0: pixels}

    @property
    def corners(self) -> Floats:
        return geometry.corners(*self.size)

    def halved(self, times: int) -> Pixels:
        """Two threads may ask at once: at worst, both make the same copy."""
        if times not in self._levels:
            last = self.halved(times - 1)
            height, width = max(last.shape[0] // 2, 1), max(last.shape[1] // 2, 1)
            even = last[: 2 * height, : 2 * width]
            self._levels[times] = cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)
        return self._levels[times]


@dataclass(frozen=True, eq=False)
class View:
    """A part of a frame. `transform` takes a point of the model's input to the frame."""

    frame: Frame
    transform: Floats

    def render(
        self, size: tuple[int, int], *, border: Border = "black", antialias: bool = True
    ) -> Pixels:
        level, matrix = self.sampling(size, antialias)
        pixels, flags = self.frame.halved(level), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        if abs(matrix[2, 0]) + abs(matrix[2, 1]) < 1e-8:
            return cv2.warpAffine(pixels, matrix[:2], size, None, flags, _BORDERS[border])
        return cv2.warpPerspective(pixels, matrix, size, None, flags, _BORDERS[border])

    def sampling(self, size: tuple[int, int], antialias: bool) -> tuple[int, Floats]:
        """How often to halve the frame, and the matrix from output indices to that copy's."""
        level = self._level(size) if antialias else 0
        matrix = _TO_INDICES @ geometry.scaling(0.5**level) @ self.transform @ _FROM_INDICES
        return level, matrix / matrix[2, 2]

    def _level(self, size: tuple[int, int]) -> int:
        x, y = size[0] / 2, size[1] / 2
        centre = np.array([[x, y], [x + 1, y], [x, y + 1]])
        here, *beside = geometry.apply(self.transform, centre).tolist()
        step_px = min(math.dist(here, point) for point in beside)
        return math.ceil(math.log2(max(step_px / _LARGEST_STEP_PX, 1)))
