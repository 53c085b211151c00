"""Finds faces and their five points."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import cv2
import numpy as np

from appliance.face.decoders import candidates
from engines import geometry
from engines.engine import Engine, Outputs
from engines.frame import Floats, Frame, Pixels, View

# An upright face scores more than this, and one on its side or its head less.
_UPRIGHT_SCORE = 0.88
# The short side of a second look, in an aligned face's pixels.
_SECOND_LOOK_PX = 300
_SOFTENING_PX = 2
_MIRRORED_BOX, _MIRRORED_POINTS = [1, 0, 3, 2], [1, 0, 2, 4, 3]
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

    def cut_out(self, redrawn: Pixels | None = None) -> "Face":
        """The aligned face alone, so that its frame can be freed; or other pixels in its place."""
        to_aligned = np.linalg.inv(self.alignment)
        view = View(self.frame, self.alignment)
        frame = Frame(view.render((ALIGNED_PX, ALIGNED_PX)) if redrawn is None else redrawn)
        return Face(
            frame, self.score, *(geometry.apply(to_aligned, p) for p in (self.box, self.points))
        )


def _faces(detector: Engine, view: View, maps: Outputs, region: Floats) -> list[Face]:
    threshold, transform = detector.calibration["threshold"], view.transform
    scores, boxes, points = candidates(maps, detector.size, threshold)
    # The scores that count as clear, here and elsewhere, are on YuNet's scale.
    gain, overlap = (detector.calibration.get(*each) for each in (("gain", 1), ("overlap", 0.3)))
    faces = [
        Face(
            view.frame,
            min(float(scores[index]) * gain, 1),
            geometry.apply(transform, boxes[index, :2] + geometry.corners(*boxes[index, 2:])),
            geometry.apply(transform, points[index]),
        )
        for index in cv2.dnn.NMSBoxes(boxes.tolist(), scores.tolist(), threshold, overlap)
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


def detect_softened(detector: Engine, frame: Frame, region: Floats) -> list[Face]:
    """Through a blur, for a portrait that guilloche hides."""
    view = View(frame, geometry.letterbox(region, detector.size))
    blurred = cv2.GaussianBlur(view.render(detector.size, border="edge"), (0, 0), _SOFTENING_PX)
    [maps] = detector.run([View(Frame(blurred), np.eye(3))])
    return _faces(detector, view, maps, region)


def _further_off(frame: Frame) -> Floats:
    return np.asarray(frame.corners * 2 - np.array(frame.size) / 2)


def _clarity(faces: list[Face]) -> float:
    return max((face.score for face in faces), default=0)


def _clearest_way_up(detector: Engine, frame: Frame, as_it_stands: list[Face]) -> list[Face]:
    if _clarity(as_it_stands) >= _UPRIGHT_SCORE:
        return as_it_stands
    turned = [np.roll(frame.corners, turns, axis=0) for turns in (1, 2, 3)]
    places = [(frame, region) for region in [*turned, _further_off(frame)]]
    found = _detect_each(detector, places)
    if _clarity(other := max(found, key=_clarity)) > max(_clarity(as_it_stands) + 0.03, 0.8):
        return other
    # From further off, guilloche that hid a face is too fine to see.
    return as_it_stands or found[-1]


def detect_any_way_up(detector: Engine, frames: Iterable[Frame]) -> Iterator[list[Face]]:
    """Each frame's faces: as it stands if that shows a clear one; else turned, or from further off.

    Frames are taken as many at a time as the detector runs at once.
    """
    waiting = iter(frames)
    while batch := list(islice(waiting, detector.batch)):
        found = _detect_each(detector, [(frame, frame.corners) for frame in batch])
        for frame, faces in zip(batch, found, strict=True):
            yield _clearest_way_up(detector, frame, faces)


def second_look(detector: Engine, face: Face) -> Face | None:
    """The same face, found again upright, at the size that suits the detector, and in a mirror."""
    reach = np.array(detector.size) / min(detector.size) * _SECOND_LOOK_PX
    around = geometry.corners(*reach) + (ALIGNED_PX - reach) / 2
    for again in detect(
        detector, face.frame, geometry.apply(face.alignment, around[_MIRRORED_BOX])
    ):
        if np.hypot(*(again.centre - face.centre)) < 0.25 * face.size_px:
            return replace(
                again, box=again.box[_MIRRORED_BOX], points=again.points[_MIRRORED_POINTS]
            )
    return None


def subject(detector: Engine, frame: Frame) -> Face | None:
    """Whom a photograph is of: large and central, and chosen without any other picture."""
    centre, reach_px = np.array(frame.size) / 2, max(frame.size) / 4

    def prominence(face: Face) -> float:
        return float(face.size_px / (1 + np.sum((face.centre - centre) ** 2) / reach_px**2))

    [faces] = detect_any_way_up(detector, [frame])
    faces = faces or detect_softened(detector, frame, _further_off(frame))
    return max(faces, key=prominence, default=None)
