"""All that a lane holds on one traveller. The next one gets a new object."""

from collections import deque
from dataclasses import dataclass, field, replace
from datetime import date

from appliance.answer import Answer
from appliance.devices.border_system import LookUp
from appliance.document.scan import Scan
from appliance.images.file import ImageFile
from appliance.lane.judge import CutShort
from appliance.lane.stages import Equipment, Step
from rules.checks import Check, Prompt, Result

_OF_THE_FACE = {
    *(Prompt.LOOK_AT_CAMERA, Prompt.ONE_AT_A_TIME, Prompt.COME_CLOSER, Prompt.CENTRE_FACE),
    *(Prompt.FACE_FORWARD, Prompt.HOLD_STILL, Prompt.FIND_LIGHT, Prompt.OPEN_EYES),
}


@dataclass(repr=False)
class Traveller:
    session: str = ""
    screen: str = ""  # the one that began the session, if a screen did
    needs_pass: bool = False
    document: Scan | None = None
    is_held_up: bool = False
    boarding_pass: ImageFile | None = None
    frames: deque[ImageFile] = field(default_factory=deque)
    frames_seen: int = 0
    flawed_glances: int = 0
    preview: bytes = b""
    error: str = ""
    tried: tuple[Scan | None, ImageFile | None] = (None, None)
    # Of the attempt in hand.
    steps: list[Step] = field(default_factory=list)
    today: date | None = None
    reading_until_s: float = 0
    looked_up: LookUp | None = None
    cut_short: CutShort | None = None
    equipment: Equipment | None = None  # of the worker that holds the visit
    answer: Answer | None = None

    @property
    def lacks(self) -> Prompt | None:
        """As at any kiosk, the pass is asked for first."""
        if self.needs_pass and not self.boarding_pass:
            return Prompt.SHOW_BOARDING_PASS
        return None if self.document else Prompt.SHOW_DOCUMENT

    @property
    def scan(self) -> Scan:
        assert self.document
        return replace(self.document, boarding_pass=self.boarding_pass)

    def has_tried(self, scan: Scan | None, ticket: ImageFile | None) -> bool:
        """Whether these are only what the last attempt was made with, sent once more."""
        tried, tried_ticket = self.tried
        is_same_scan = not scan or (tried is not None and scan.pages == tried.pages)
        return is_same_scan and ticket in (None, tried_ticket)

    def note_door_fault(self, fault: str) -> None:
        assert self.answer
        reason = f"The traveller was admitted, but the door did not confirm ({fault})."
        check = Check("door", Result.ABORTED, "not_released", reason, level="required")
        self.answer = replace(self.answer, checks=(check, *self.answer.checks))

    def start_over(self, prompt: Prompt | None) -> None:
        """Keeps what the prompt does not ask for again. With none, an officer asked for it all."""
        self.tried = self.document, self.boarding_pass
        if prompt in (Prompt.SHOW_BOARDING_PASS, None):
            self.needs_pass |= bool(prompt)
            self.boarding_pass = None
        if prompt is not Prompt.SHOW_BOARDING_PASS and prompt not in _OF_THE_FACE:
            self.document = None
        self.frames.clear()
        self.today = None
        self.steps, self.looked_up, self.cut_short, self.flawed_glances = [], None, None, 0
