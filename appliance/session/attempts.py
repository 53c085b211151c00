"""Takes a traveller's attempt through the worker: the document, and the frames beside it."""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from appliance.document.scan import Scan
from appliance.errors import InputError
from appliance.images.file import ImageFile
from appliance.lane import protocol
from appliance.lane.judge import (
    PAST_THE_DEADLINE,
    WORKER_LOST,
    Attempt,
    CutShort,
    Judge,
    WorkerLostError,
)
from appliance.lane.protocol import Picture, Sighting
from appliance.lane.supervisor import NotReadyError, Supervisor
from appliance.phase import Phase
from appliance.session.lane import Lane
from appliance.session.machine import Judged, Saw, Signal, State
from appliance.session.traveller import Traveller
from rules.checks import Prompt, Result
from rules.facts import Gap
from rules.gaps import prompt_for
from rules.profile import Profile

_log = logging.getLogger(__name__)
# A page that can be read, but stays flawed for this many frames, is as good as it will get.
_MOST_FLAWED_GLANCES = 30
_FAULTS = (TimeoutError, WorkerLostError, NotReadyError, InputError)


def _cut_short_by(error: Exception) -> CutShort:
    if isinstance(error, InputError):
        return CutShort("unreadable", str(error), Prompt.SHOW_DOCUMENT)
    return PAST_THE_DEADLINE if isinstance(error, TimeoutError) else WORKER_LOST


class Attempts:
    def __init__(self, lane: Lane, supervisor: Supervisor, judge: Judge, profile: Profile) -> None:
        self._lane, self._supervisor, self._judge, self._profile = lane, supervisor, judge, profile

    def forget(self) -> None:
        self._supervisor.forget()

    def _ask(self, request: protocol.AnyRequest) -> Any:
        return self._supervisor.ask(request, self._judge.deadline(), [])

    @contextmanager
    def _failing_closed(self, traveller: Traveller) -> Iterator[None]:
        try:
            yield
        except _FAULTS as error:
            traveller.error = str(error) if isinstance(error, InputError) else ""
            self._lane.cut_short(traveller.session, _cut_short_by(error))

    def begin(self, traveller: Traveller) -> None:
        traveller.reading_until_s = self._judge.deadline()
        traveller.today = self._judge.today()
        about = traveller.today, self._profile.reads_print, traveller.is_held_up
        with self._failing_closed(traveller):
            self._ask(protocol.Begin(traveller.scan, *about))
            traveller.equipment = self._supervisor.equipment

    def advance(self, state: State, traveller: Traveller) -> bool:
        """One frame, and what is new of the document. False if there was neither."""
        is_reading = state.phase is Phase.FACE and Signal.READ in state.awaits
        is_looking = state.phase is Phase.DOCUMENT or (
            state.phase is Phase.FACE and Signal.CAPTURED in state.awaits
        )
        frame = self._lane.next_frame(traveller) if is_looking else None
        with self._failing_closed(traveller):
            if frame:
                try:
                    (self._look if state.phase is Phase.FACE else self._glance)(traveller, frame)
                except InputError as error:
                    traveller.error = str(error)
                traveller.frames_seen += 1
                self._lane.touch()
            if is_reading:
                self._read_on(traveller)
        return bool(frame) or is_reading

    def _read_on(self, traveller: Traveller) -> None:
        steps = traveller.steps
        is_read = self._supervisor.ask(protocol.ReadOn(), traveller.reading_until_s, steps)
        traveller.looked_up = traveller.looked_up or self._judge.look_up(steps)
        if is_read:
            # A page that must be laid again is said so at once. Any other finding waits for the
            # face, so that the moment of a referral does not give its cause away.
            must_retry = self._judge.retry_prompt(steps)
            self._lane.tell(traveller.session, Signal.CUT_SHORT if must_retry else Signal.READ)

    def _look(self, traveller: Traveller, frame: ImageFile) -> None:
        if traveller.equipment is not self._supervisor.equipment:
            raise WorkerLostError
        seen: Sighting = self._ask(protocol.Look(frame))
        prompt = (seen.gap and prompt_for(seen.gap)) or Prompt.HOLD_STILL
        if seen.is_enough:
            self._lane.tell(traveller.session, Signal.CAPTURED)
        self._lane.tell(traveller.session, Saw(prompt, seen.gap is not Gap.NO_FACE))

    def _glance(self, traveller: Traveller, frame: ImageFile) -> None:
        seeks_pass, session = traveller.lacks is Prompt.SHOW_BOARDING_PASS, traveller.session
        seen: Sighting = self._ask(protocol.Glance(frame, self._judge.today(), seeks_pass))
        traveller.flawed_glances += bool(seen.is_enough and seen.gap)
        if seen.is_enough and (not seen.gap or traveller.flawed_glances >= _MOST_FLAWED_GLANCES):
            given = (None, frame) if seeks_pass else (Scan([frame]), None)
            self._lane.give(session, *given, is_held_up=True)
        elif seen.gap:
            self._lane.tell(session, Saw(prompt_for(seen.gap) or Prompt.SHOW_DOCUMENT, False))

    def decide(self, state: State, traveller: Traveller) -> None:
        steps, deadline = list(traveller.steps), self._judge.deadline()
        if not traveller.cut_short:
            try:
                self._supervisor.ask(protocol.Conclude(), deadline, steps)
            except _FAULTS as error:
                traveller.cut_short = _cut_short_by(error)
        is_last = state.attempt >= self._lane.rules.attempts
        about = is_last, traveller.looked_up, traveller.cut_short
        attempt = Attempt(state.session, state.attempt, *about)
        equipment, today = self._supervisor.equipment, traveller.today or self._judge.today()
        answer = self._judge.judge(steps, equipment, today, math.inf, attempt=attempt)
        traveller.answer = answer
        _log.info("record %s: %s", answer.audit_id, answer.decision)
        if self._lane.lacks_officer:
            self._lane.tell(state.session, Signal.CLOSED)
        self._lane.tell(state.session, Judged(answer.decision, answer.audit_id, answer.prompt))

    def pictures(self, traveller: Traveller) -> list[Picture]:
        checks = traveller.answer.checks if traveller.answer else ()
        boxes = [
            (finding.rule.rpartition(".")[2], evidence.box)
            for check in checks
            for finding in check.findings
            for evidence in finding.evidence
            if evidence.box and not finding.is_log_only
        ]
        is_alarm = any(c.name == "liveness" and c.result is not Result.PASSED for c in checks)
        with suppress(*_FAULTS):
            if traveller.equipment:
                return list(self._ask(protocol.Illustrate(boxes, is_alarm)))
        return []
