"""3×3 transforms. Coordinates are continuous: the first pixel's centre is (0.5, 0.5)."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[Any]
_NEXT = np.array([1, 2, 3, 0])


def translation(x: float, y: float) -> Floats:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)


def scaling(x: float, y: float | None = None) -> Floats:
    return np.diag([x, x if y is None else y, 1.0])


def rotation(radians: float) -> Floats:
    """Clockwise on the screen, about the origin."""
    cos, sin = np.cos(radians), np.sin(radians)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def corners(width: float, height: float) -> Floats:
    """Clockwise from the top left."""
    return np.array([[0, 0], [width, 0], [width, height], [0, height]], float)


def between(source: Floats, target: Floats) -> Floats:
    """The homography that takes four points to four others."""
    return cv2.getPerspectiveTransform(source.astype(np.float32), target.astype(np.float32))


def apply(transform: Floats, points: Floats) -> Floats:
    moved = points @ transform[:, :2].T + transform[:, 2]
    return np.asarray(moved[..., :2] / moved[..., 2:])


def extent(quad: Floats) -> tuple[float, float]:
    """A quadrilateral's mean width and height."""
    top, right, bottom, left = np.hypot(*(quad[_NEXT] - quad).T)
    return float(top + bottom) / 2, float(left + right) / 2


def letterbox(quad: Floats, size: tuple[int, int]) -> Floats:
    """From a canvas of `size` to the frame, with `quad` filling the canvas from its top left."""
    width, height = extent(quad)
    scale = min(size[0] / width, size[1] / height)
    return between(corners(width * scale, height * scale), quad)


def lying_down(quad: Floats) -> Floats:
    """The same quadrilateral, starting from a corner that makes it wider than high."""
    width, height = extent(quad)
    return quad if width >= height else quad[_NEXT]


def upright(quad: Floats, x_axis: Floats) -> Floats:
    """A clockwise quadrilateral, started at the corner whose side best follows `x_axis`."""
    sides = quad[_NEXT] - quad
    return np.asarray(quad[(_NEXT - 1 + np.argmax(sides @ x_axis / np.hypot(*sides.T))) % 4])


def crossings(sides: Floats) -> Floats | None:
    """The corners between four lines (a, b, c: ax + by + c = 0), unless two are near parallel."""
    (a, b, c), (d, e, f) = sides[[3, 0, 1, 2]].T, sides.T
    sines = a * e - b * d
    if (np.abs(sines) < 0.2 * np.hypot(a, b) * np.hypot(d, e)).any():
        return None
    return np.column_stack([(b * f - c * e) / sines, (c * d - a * f) / sines])


def is_clockwise(quad: Floats) -> bool:
    """Convex, and clockwise on the screen."""
    sides = quad[_NEXT] - quad
    return bool((sides[:, 0] * sides[_NEXT, 1] > sides[:, 1] * sides[_NEXT, 0]).all())
