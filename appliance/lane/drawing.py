"""What was found, drawn on the pictures for a person to see."""

from collections.abc import Iterator

import cv2
import numpy as np

from appliance.face.detection import Face
from appliance.images.encode import jpeg
from appliance.lane.pipeline import Examination
from engines import geometry
from engines.frame import Floats, Frame, View

_LONGEST_PX = 1000
_COLOURS = {"outline": (0, 114, 178), "MRZ": (213, 94, 0), "ghost": (170, 60, 170)}
_COLOURS |= dict.fromkeys(("portrait", "chip", "traveller"), (0, 158, 115))
_FINDING_COLOUR = (200, 16, 46)
# Head and shoulders, and the part of an aligned face's plane that they take.
_PORTRAIT_PX = (300, 380)
_PORTRAIT_TO_ALIGNED = geometry.translation(-34, -50) @ geometry.scaling(0.6)


def annotated(frame: Frame, marks: list[tuple[str, Floats]]) -> bytes:
    scale = min(_LONGEST_PX / max(frame.size), 2)
    width, height = (max(round(side * scale), 1) for side in frame.size)
    pixels = View(frame, geometry.scaling(1 / scale)).render((width, height), border="edge")
    for label, quad in marks:
        points, colour = (
            (quad * scale).round().astype(np.int32),
            _COLOURS.get(label, _FINDING_COLOUR),
        )
        cv2.polylines(pixels, [points], True, colour, 2, cv2.LINE_AA)
        x, y = np.maximum(points[0], (0, 22)).tolist()
        (text_px, _), _ = cv2.getTextSize(label, cv2.FONT_HERSHEY_SIMPLEX, 0.6, 1)
        cv2.rectangle(pixels, (x, y - 22), (x + text_px + 8, y), colour, -1)
        cv2.putText(pixels, label, (x + 4, y - 6), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (255,) * 3)
    return jpeg(pixels)


def page_marks(examination: Examination, index: int) -> Iterator[tuple[str, Floats]]:
    page = examination.pages[index]
    if examination.has("mrz"):
        if page.outline is not None and not page.outline.is_flat:
            yield "outline", page.outline.corners
        reading, bearer = examination.mrz
        if page is bearer and reading.lines:
            first, last = reading.lines[0], reading.lines[-1]
            down = first.axes[1] * first.pitch_px
            yield (
                "MRZ",
                np.array(
                    [first.start - down, first.end - down, last.end + down, last.start + down]
                ),
            )
    if examination.has("portrait") and (portrait := examination.portrait):
        faces = [("portrait", portrait.face), *(("ghost", ghost) for ghost in portrait.ghosts)]
        yield from ((label, face.box) for label, face in faces if face.frame is page.frame)


def head_and_shoulders(face: Face) -> bytes:
    """Upright and at one scale, so that faces can stand side by side."""
    return jpeg(View(face.frame, face.alignment @ _PORTRAIT_TO_ALIGNED).render(_PORTRAIT_PX))
