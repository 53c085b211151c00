"""The one state of a lane, which clients' threads and the conductor's change under one lock."""

import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from threading import Condition
from typing import NamedTuple
from uuid import uuid4

from appliance.document.scan import Scan
from appliance.images.file import ImageFile
from appliance.lane.judge import CutShort
from appliance.phase import Phase
from appliance.session.fittings import CAMERA, Fittings
from appliance.session.machine import FREE, GATHERING, Effect, Event, Signal, State, step
from appliance.session.traveller import Traveller
from appliance.unit.settings import LaneSettings

_HELP = CutShort("help_asked", "The traveller asked for help.")


class UnavailableError(Exception):
    """The lane cannot do this now. The message says why."""


class Task(NamedTuple):
    effect: Effect
    traveller: Traveller
    state: State  # that came with the effect
    cause: Event


class Lane:
    def __init__(self, rules: LaneSettings, fittings: Fittings) -> None:
        self.rules, self.fittings = rules, fittings
        self.changed = Condition()
        self.version = 0
        self.state, self.traveller = State(), Traveller()
        self.is_warm = self.is_stopping = self.is_under_maintenance = False
        self.faults: dict[str, str] = {}
        self.has_pictures: Callable[[], bool] = lambda: True
        self.frames: Counter[str] = Counter()
        self.tasks: deque[Task] = deque()
        self._watched_until_s = 0.0
        self._ended: deque[str] = deque(maxlen=100)

    def touch(self) -> None:
        with self.changed:
            self.version += 1
            self.changed.notify_all()

    def wait(self, version: int, timeout_s: float) -> None:
        with self.changed:
            self.changed.wait_for(lambda: self.version != version, timeout_s)

    def tell(self, session: str, event: Event) -> None:
        with self.changed:
            before, traveller = self.state, self.traveller
            self.state, effects = step(before, session, event, time.monotonic(), self.rules)
            self.tasks += (Task(effect, traveller, self.state, event) for effect in effects)
            if Effect.FORGET in effects:
                self.traveller = Traveller(session, traveller.screen)
                self._ended.append(session)
            if Effect.ASK_AGAIN in effects:
                traveller.start_over(self.state.prompt)
                self._scan_if_whole()
            if self.state != before:
                self.touch()

    def _scan_if_whole(self) -> None:
        if not self.traveller.lacks:
            self.tell(self.state.session, Signal.SCANNED)

    def begin(self, session: str = "", screen: str = "") -> str:
        with self.changed:
            if closed := self.closed:
                raise UnavailableError(f"The lane is closed ({closed}).")
            if self.state.phase not in FREE:
                raise UnavailableError("The lane has another traveller. Try again shortly.")
            session = session or str(uuid4())
            self.traveller = Traveller(session, screen, self.fittings.kind == "checkin")
            self.tell(session, Signal.BEGAN)
            return session

    def give(
        self, session: str, scan: Scan | None, ticket: ImageFile | None, *, is_held_up: bool = False
    ) -> None:
        """Once the checks have begun, nothing can be swapped."""
        with self.changed:
            traveller = self.traveller
            if (session, self.state.phase) != (self.state.session, Phase.DOCUMENT):
                return
            if scan:
                traveller.document, traveller.is_held_up = scan, is_held_up
            traveller.boarding_pass = ticket or traveller.boarding_pass
            traveller.error = ""
            self.tell(session, Signal.GAVE)
            self._scan_if_whole()
            self.touch()

    @property
    def wants_frames(self) -> bool:
        is_held_up = self.state.phase is Phase.DOCUMENT and self.fittings.reader == CAMERA
        return is_held_up or self.state.phase is Phase.FACE

    def show(self, session: str, frames: Sequence[ImageFile], *, is_own: bool = False) -> None:
        with self.changed:
            if session == self.state.session and self.wants_frames:
                self.frames["dropped"] += len(self.traveller.frames)
                self.traveller.frames = deque(frames)
                self.traveller.preview = frames[-1].data if is_own else b""
                self.touch()

    def next_frame(self, traveller: Traveller) -> ImageFile | None:
        with self.changed:
            if not traveller.frames:
                return None
            self.frames["examined"] += 1
            return traveller.frames.popleft()

    def cut_short(self, session: str, why: CutShort = _HELP) -> None:
        with self.changed:
            if session == self.state.session and self.state.phase in GATHERING:
                self.traveller.cut_short = why
                self.tell(session, Signal.CUT_SHORT)

    def has_just_ended(self, session: str) -> bool:
        """Its record may not be on disk yet."""
        return session in self._ended

    def is_referred(self, session: str) -> bool:
        state = self.state
        is_waiting = state.phase is Phase.REFERRED and time.monotonic() < state.until_s
        return is_waiting and state.session == session

    def watch(self) -> None:
        self._watched_until_s = time.monotonic() + self.rules.unwatched_s

    @property
    def lacks_officer(self) -> bool:
        return self.fittings.kind == "border" and time.monotonic() > self._watched_until_s

    @property
    def closed(self) -> str:
        """Why it takes nobody now, if so."""
        causes = {
            **dict.fromkeys(self.faults, True),
            "starting": self.is_stopping or not self.is_warm,
            "maintenance": self.is_under_maintenance,
            "camera": not self.has_pictures(),
            "no_officer": self.lacks_officer,
        }
        return next((cause for cause, is_so in causes.items() if is_so), "")
