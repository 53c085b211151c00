"""Finds faces and their five points with YuNet."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from engines import geometry
from engines.engine import Engine, Outputs
from engines.frame import Floats, Frame, View

_STRIDES = (8, 16, 32)
_OVERLAP = 0.3
# An upright face scores more than this, and one on its side or its head less.
_UPRIGHT_SCORE = 0.88
# Where the five points lie in an aligned 112 px face.
ALIGNED_PX = 112
_ALIGNED = (
    0.5
    + np.array(
        [
            [38.2946, 73.5318, 56.0252, 41.5493, 70.7299],
            [51.6963, 51.5014, 71.7366, 92.3655, 92.2041],
        ]
    ).T
)


@dataclass(frozen=True, eq=False)
class Face:
    frame: Frame
    score: float
    box: Floats  # four corners in the frame, clockwise from the top left as the detector saw it
    points: Floats  # the eye on the left, the other eye, the nose, and the corners of the mouth

    @property
    def centre(self) -> Floats:
        return np.asarray(self.box.mean(axis=0))

    @cached_property
    def size_px(self) -> float:
        return float(np.sqrt(np.prod(geometry.extent(self.box))))

    @cached_property
    def alignment(self) -> Floats:
        """The least-squares similarity from an aligned face to the frame."""
        here, there = self.points @ [1, 1j], _ALIGNED @ [1, 1j]
        centred = here - here.mean()
        turn = np.vdot(centred, centred) / np.vdot(centred, there - there.mean())
        shift = here.mean() - turn * there.mean()
        return np.array(
            [[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag], [0, 0, 1]]
        )

    def cut_out(self) -> "Face":
        """The aligned face alone, so that its frame can be freed."""
        to_aligned = np.linalg.inv(self.alignment)
        frame = Frame(View(self.frame, self.alignment).render((ALIGNED_PX, ALIGNED_PX)))
        return Face(
            frame, self.score, *(geometry.apply(to_aligned, p) for p in (self.box, self.points))
        )


def _decode(maps: Outputs, width: int, threshold: float) -> tuple[Floats, Floats, Floats]:
    """Scores, boxes as x, y, width and height, and points, all in the detector's input."""
    found = []
    for stride in _STRIDES:
        scores = np.sqrt(maps[f"cls_{stride}"][:, 0] * maps[f"obj_{stride}"][:, 0])
        kept = np.flatnonzero(scores >= threshold)
        cells = np.column_stack(np.divmod(kept, width // stride)[::-1])
        offsets = maps[f"bbox_{stride}"][kept]
        sizes = np.exp(offsets[:, 2:])
        boxes = np.hstack([cells + offsets[:, :2] - sizes / 2, sizes])
        points = cells[:, None] + maps[f"kps_{stride}"][kept].reshape(-1, 5, 2)
        # YuNet counts from the first pixel's centre, and our coordinates from its corner.
        found.append((scores[kept], boxes * stride, points * stride + 0.5))
    scores, boxes, points = map(np.concatenate, zip(*found, strict=True))
    return scores, boxes, points


def detect(detector: Engine, frame: Frame, region: Floats) -> list[Face]:
    """The faces centred within a quadrilateral whose first side is up, largest first."""
    transform = geometry.letterbox(region, detector.size)
    [maps] = detector.run([View(frame, transform)])
    threshold = detector.calibration["threshold"]
    scores, boxes, points = _decode(maps, detector.size[0], threshold)
    faces = [
        Face(
            frame,
            float(scores[index]),
            geometry.apply(transform, boxes[index, :2] + geometry.corners(*boxes[index, 2:])),
            geometry.apply(transform, points[index]),
        )
        for index in cv2.dnn.NMSBoxes(boxes.tolist(), scores.tolist(), threshold, _OVERLAP)
    ]
    border = region.astype(np.float32)
    within = [
        face for face in faces if cv2.pointPolygonTest(border, face.centre.tolist(), False) >= 0
    ]
    return sorted(within, key=lambda face: -face.size_px)


def detect_any_way_up(detector: Engine, frame: Frame) -> list[Face]:
    """As the frame stands if that shows a clear face; else turned, or from further off."""

    def clarity(faces: list[Face]) -> float:
        return max((face.score for face in faces), default=0)

    faces = detect(detector, frame, frame.corners)
    if clarity(faces) >= _UPRIGHT_SCORE:
        return faces
    turned = [np.roll(frame.corners, turns, axis=0) for turns in (1, 2, 3)]
    further_off = frame.corners * 2 - np.array(frame.size) / 2
    other = max((detect(detector, frame, region) for region in [*turned, further_off]), key=clarity)
    return other if clarity(other) > max(clarity(faces) + 0.03, 0.8) else faces
