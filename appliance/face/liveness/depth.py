"""How flat a face is, in a depth frame that is registered to the colour camera."""

from collections.abc import Sequence

import cv2
import numpy as np

from appliance.face.detection import Face
from engines import geometry
from engines.frame import Floats

_CELLS, _CELL_PX = 10, 5
# Brow to mouth and cheek to cheek, in an aligned face.
_TO_ALIGNED = geometry.translation(28, 40) @ geometry.scaling(56 / (_CELLS * _CELL_PX))
_RANGE_MM = (150, 3000)
_LEAST_SEEN = 0.7
# A nose stands two or three times as far out as this.
_LEAST_NOSE_MM = 11
_NOSE_SIZE = np.array([8, 11])
_CENTRES = geometry.apply(
    _TO_ALIGNED, (np.indices((_CELLS, _CELLS)).reshape(2, -1)[::-1].T + 0.5) * _CELL_PX
)


def _cells_mm(depth_mm: Floats, face: Face) -> Floats:
    """Each cell's median distance, or NaN where most of it has none."""
    to_depth = geometry.scaling(depth_mm.shape[1] / face.frame.size[0]) @ face.alignment
    side, flags = _CELLS * _CELL_PX, cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    patch = cv2.warpAffine(depth_mm, (to_depth @ _TO_ALIGNED)[:2], (side, side), None, flags)
    cells = patch.reshape(_CELLS, _CELL_PX, _CELLS, _CELL_PX).swapaxes(1, 2).reshape(_CELLS**2, -1)
    is_read = (cells > _RANGE_MM[0]) & (cells < _RANGE_MM[1])
    is_known = is_read.mean(axis=1) > 0.5
    medians = np.nanmedian(np.where(is_read | ~is_known[:, None], cells, np.nan), axis=1)
    return np.where(is_known, medians, np.nan)


def nose_mm(depth_mm: Floats, face: Face) -> float | None:
    """How far the nose stands out of a sheet that may be tilted, curved, or folded along it."""
    (width, height), (rows, columns) = face.frame.size, depth_mm.shape
    cells = _cells_mm(depth_mm, face)
    tip = geometry.apply(np.linalg.inv(face.alignment), face.points[2])
    x, y = ((_CENTRES - tip + (0, 3)) / _NOSE_SIZE).T
    nose, is_seen = np.exp(-(x**2) - y**2), np.isfinite(cells)
    is_covered = min(is_seen.mean(), nose @ is_seen / (nose.sum() + 1e-9)) >= _LEAST_SEEN
    if abs(width * rows / (height * columns) - 1) > 0.02 or not is_covered:
        return None
    shapes = np.column_stack([-nose, x**0, x, y, x**2, x * y, y**2, np.abs(x)])
    return float(np.linalg.lstsq(shapes[is_seen], cells[is_seen])[0][0])


def flatness(depth_mm: Floats, faces: Sequence[Face]) -> float | None:
    """The logit of "flat", at whichever face's place is least so. None if none is covered."""
    noses = [nose for face in faces if (nose := nose_mm(depth_mm, face)) is not None]
    return float(np.clip(_LEAST_NOSE_MM - max(noses), -12, 12) / 2) if noses else None
