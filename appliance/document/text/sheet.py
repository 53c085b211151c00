"""A part of a picture, seen upright and square."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engines import geometry
from engines.frame import Floats, Frame, Pixels, View
from rules.findings import Box


@dataclass(frozen=True, eq=False)
class Sheet:
    frame: Frame
    transform: Floats  # from the sheet to the frame
    size: tuple[float, float]

    @classmethod
    def of(cls, frame: Frame, quad: Floats, scale: float = 1) -> "Sheet":
        width, height = (side * scale for side in geometry.extent(quad))
        return cls(frame, geometry.between(geometry.corners(width, height), quad), (width, height))

    @property
    def corners(self) -> Floats:
        """In the frame."""
        return self.in_frame(geometry.corners(*self.size))

    def render(self) -> Pixels:
        size = max(round(self.size[0]), 1), max(round(self.size[1]), 1)
        return View(self.frame, self.transform).render(size, border="edge")

    def in_frame(self, points: Floats) -> Floats:
        return geometry.apply(self.transform, points)

    def box(self, quad: Floats, page: int = 0) -> Box:
        return box_around(self.in_frame(quad), page)


def box_around(points: ArrayLike, page: int = 0) -> Box:
    corners = np.asarray(points, float)
    (x0, y0), (x1, y1) = np.floor(corners.min(axis=0)), np.ceil(corners.max(axis=0))
    return Box(max(int(x0), 0), max(int(y0), 0), int(x1), int(y1), page)


def rectangle(x0: float, y0: float, x1: float, y1: float) -> Floats:
    return np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]], float)
