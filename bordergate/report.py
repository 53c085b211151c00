"""One self-contained HTML page for a verification, with what was found drawn on the images."""

import base64
from pathlib import Path

from appliance.answer import Answer
from appliance.face.detection import Face
from appliance.face.presentation import Presentation
from appliance.lane.drawing import annotated, page_marks
from appliance.lane.pipeline import Examination
from bordergate.answers import result_text, score_text
from bordergate.output import write_private
from bordergate.pages import rendered
from engines.frame import Floats, Frame


def _annotated(frame: Frame, marks: list[tuple[str, Floats]]) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(annotated(frame, marks)).decode()}"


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
            _annotated(page.frame, list(page_marks(examination, index)))
            for index, page in enumerate(examination.pages)
        ],
        chip=_annotated(signed.frame, [("chip", signed.box)]) if isinstance(signed, Face) else None,
        frames=[_annotated(face.frame, [("traveller", face.box)]) for face in faces],
    )
    write_private(path, html.encode())
