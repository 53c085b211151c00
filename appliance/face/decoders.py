"""A detector's raw maps as candidates: YuNet's, and those of an imported SCRFD."""

import numpy as np

from engines.engine import Outputs
from engines.frame import Floats

STRIDES = (8, 16, 32)
Candidates = tuple[Floats, Floats, Floats]


def _cells(indices: Floats, across: int) -> Floats:
    return np.column_stack(np.divmod(indices, across)[::-1])


def _yunet(maps: Outputs, stride: int, size: tuple[int, int], threshold: float) -> Candidates:
    scores = np.sqrt(maps[f"cls_{stride}"][:, 0] * maps[f"obj_{stride}"][:, 0])
    kept = np.flatnonzero(scores >= threshold)
    cells, offsets = _cells(kept, size[0] // stride), maps[f"bbox_{stride}"][kept]
    sizes = np.exp(offsets[:, 2:])
    boxes = np.hstack([cells + offsets[:, :2] - sizes / 2, sizes])
    return scores[kept], boxes, cells[:, None] + maps[f"kps_{stride}"][kept].reshape(-1, 5, 2)


def _scrfd(maps: Outputs, stride: int, size: tuple[int, int], threshold: float) -> Candidates:
    """Each cell has several anchors, and a box is the distances from the cell to its sides."""
    scores = maps[f"scrfd_score_{stride}"][:, 0]
    kept, anchors = np.flatnonzero(scores >= threshold), len(scores) * stride**2 // np.prod(size)
    reach, points = (maps[f"scrfd_{name}_{stride}"][kept] for name in ("reach", "points"))
    cells = _cells(kept // anchors, size[0] // stride)
    boxes = np.hstack([cells - reach[:, :2], reach[:, :2] + reach[:, 2:]])
    return scores[kept], boxes, cells[:, None] + points.reshape(-1, 5, 2)


def candidates(maps: Outputs, size: tuple[int, int], threshold: float) -> Candidates:
    """Scores, boxes as x, y, width and height, and points, all in the detector's input."""
    decode, found = _scrfd if "scrfd_score_8" in maps else _yunet, []
    for stride in STRIDES:
        scores, boxes, points = decode(maps, stride, size, threshold)
        # Both count from the first pixel's centre, and our coordinates from its corner.
        found.append((scores, boxes * stride, points * stride + 0.5))
    scores, boxes, points = map(np.concatenate, zip(*found, strict=True))
    return scores, boxes, points
