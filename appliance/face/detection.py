"""Finds faces and their five points with YuNet."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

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


def _faces(detector: Engine, view: View, maps: Outputs, region: Floats) -> list[Face]:
    threshold, transform = detector.calibration["threshold"], view.transform
    scores, boxes, points = _decode(maps, detector.size[0], threshold)
    faces = [
        Face(
            view.frame,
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


def _detect_each(detector: Engine, places: Sequence[tuple[Frame, Floats]]) -> list[list[Face]]:
    views = [View(frame, geometry.letterbox(region, detector.size)) for frame, region in places]
    return [
        _faces(detector, view, maps, region)
        for view, maps, (_, region) in zip(views, detector.run(views), places, strict=True)
    ]


def detect(detector: Engine, frame: Frame, region: Floats) -> list[Face]:
    """The faces centred within a quadrilateral whose first side is up, largest first."""
    return _detect_each(detector, [(frame, region)])[0]


def _clarity(faces: list[Face]) -> float:
    return max((face.score for face in faces), default=0)


def _clearest_way_up(detector: Engine, frame: Frame, as_it_stands: list[Face]) -> list[Face]:
    if _clarity(as_it_stands) >= _UPRIGHT_SCORE:
        return as_it_stands
    turned = [np.roll(frame.corners, turns, axis=0) for turns in (1, 2, 3)]
    further_off = frame.corners * 2 - np.array(frame.size) / 2
    places = [(frame, region) for region in [*turned, further_off]]
    other = max(_detect_each(detector, places), key=_clarity)
    return other if _clarity(other) > max(_clarity(as_it_stands) + 0.03, 0.8) else as_it_stands


def detect_any_way_up(detector: Engine, frames: Iterable[Frame]) -> Iterator[list[Face]]:
    """Each frame's faces: as it stands if that shows a clear one; else turned, or from further off.

    Frames are taken as many at a time as the detector runs at once.
    """
    waiting = iter(frames)
    while batch := list(islice(waiting, detector.batch)):
        found = _detect_each(detector, [(frame, frame.corners) for frame in batch])
        for frame, faces in zip(batch, found, strict=True):
            yield _clearest_way_up(detector, frame, faces)
