"""The outcome of one check, and what a traveller can be asked to do about it."""

from dataclasses import dataclass, field
from enum import StrEnum

from rules.findings import Finding
from rules.results import Result as Result


class Prompt(StrEnum):
    SHOW_DOCUMENT = "show_document"
    REPLACE_DOCUMENT = "replace_document"
    TILT_DOCUMENT = "tilt_document"
    STEADY_DOCUMENT = "steady_document"
    LIGHT_DOCUMENT = "light_document"
    CENTRE_DOCUMENT = "centre_document"
    BRING_DOCUMENT_CLOSER = "bring_document_closer"
    SHOW_PORTRAIT = "show_portrait"
    SHOW_BOARDING_PASS = "show_boarding_pass"
    LOOK_AT_CAMERA = "look_at_camera"
    ONE_AT_A_TIME = "one_at_a_time"
    COME_CLOSER = "come_closer"
    CENTRE_FACE = "centre_face"
    FACE_FORWARD = "face_forward"
    HOLD_STILL = "hold_still"
    FIND_LIGHT = "find_light"
    OPEN_EYES = "open_eyes"

    @property
    def text(self) -> str:
        return _PROMPT_TEXTS[self]


_PROMPT_TEXTS = {
    Prompt.SHOW_DOCUMENT: "Place the photo page of your document on the reader.",
    Prompt.REPLACE_DOCUMENT: "Lay the document flat, with nothing covering it.",
    Prompt.TILT_DOCUMENT: "Tilt the document a little, away from the glare.",
    Prompt.STEADY_DOCUMENT: "Hold the document flat and still, so that it is not blurred.",
    Prompt.LIGHT_DOCUMENT: "The document is too dark. Move it into the light.",
    Prompt.CENTRE_DOCUMENT: "Move the document so that the whole page is in view.",
    Prompt.BRING_DOCUMENT_CLOSER: "Bring the document closer to the camera.",
    Prompt.SHOW_PORTRAIT: "Show the side of the document that has your photo, uncovered.",
    Prompt.SHOW_BOARDING_PASS: "Hold the barcode of your boarding pass to the reader.",
    Prompt.LOOK_AT_CAMERA: "Look at the camera.",
    Prompt.ONE_AT_A_TIME: "One person at a time, please.",
    Prompt.COME_CLOSER: "Come closer to the camera.",
    Prompt.CENTRE_FACE: "Move so that your whole face is in view.",
    Prompt.FACE_FORWARD: "Face the camera, with your head straight.",
    Prompt.HOLD_STILL: "Hold still for a moment.",
    Prompt.FIND_LIGHT: "Move so that your face is evenly lit.",
    Prompt.OPEN_EYES: "Look at the camera with your eyes open.",
}


@dataclass(frozen=True)
class Check:
    name: str
    result: Result
    code: str
    # It can hold personal data, so it is for the officer's eyes and never for a log.
    reason: str = field(repr=False)
    score: float | None = None
    threshold: float | None = None
    prompt: Prompt | None = None
    stage: str = ""
    ms: float = 0
    level: str = ""  # required, advisory or log_only, once a profile has been applied
    signals: dict[str, float] = field(default_factory=dict, hash=False)  # that make up the score
    findings: tuple[Finding, ...] = ()
