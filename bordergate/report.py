"""One self-contained HTML page for a verification, with what was found drawn on the images."""

import base64
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from appliance.answer import Answer
from appliance.face.detection import Face
from appliance.face.presentation import Presentation
from appliance.images.encode import jpeg
from appliance.lane.pipeline import Examination
from bordergate.answers import result_text, score_text
from bordergate.output import write_private
from bordergate.pages import rendered
from engines import geometry
from engines.frame import Floats, Frame, View

_LONGEST_PX = 1000
_COLOURS = {"outline": (0, 114, 178), "MRZ": (213, 94, 0), "ghost": (170, 60, 170)}
_FACE_COLOUR = (0, 158, 115)


def _annotated(frame: Frame, marks: list[tuple[str, Floats]]) -> str:
    scale = min(_LONGEST_PX / max(frame.size), 2)
    width, height = (max(round(side * scale), 1) for side in frame.size)
    pixels = View(frame, geometry.scaling(1 / scale)).render((width, height), border="edge")
    for label, quad in marks:
        points, colour = (quad * scale).round().astype(np.int32), _COLOURS.get(label, _FACE_COLOUR)
        cv2.polylines(pixels, [points], True, colour, 2, cv2.LINE_AA)
        x, y = np.maximum(points[0], (0, 22)).tolist()
        (text_px, _), _ = cv2.getTextSize(label, cv2.FONT_HERSHEY_SIMPLEX, 0.6, 1)
        cv2.rectangle(pixels, (x, y - 22), (x + text_px + 8, y), colour, -1)
        cv2.putText(pixels, label, (x + 4, y - 6), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (255,) * 3)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg(pixels)).decode()}"


def _page_marks(examination: Examination, index: int) -> Iterator[tuple[str, Floats]]:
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


def write_report(path: Path, answer: Answer, examination: Examination) -> None:
    found = examination.presentation if examination.has("presentation") else None
    faces = found.best if isinstance(found, Presentation) else []
    reading = examination.mrz[0] if examination.has("mrz") else None
    signed = examination.chip_portrait if examination.has("chip_portrait") else None
    html = rendered(
        "report.html",
        answer=answer,
        result_text=result_text,
        score_text=score_text,
        mrz=reading.mrz if reading and not reading.gap else None,
        pages=[
            _annotated(page.frame, list(_page_marks(examination, index)))
            for index, page in enumerate(examination.pages)
        ],
        chip=_annotated(signed.frame, [("chip", signed.box)]) if isinstance(signed, Face) else None,
        frames=[_annotated(face.frame, [("traveller", face.box)]) for face in faces],
    )
    write_private(path, html.encode())
