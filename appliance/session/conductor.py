"""The thread that carries out the machine's effects, and feeds it what it finds."""

import logging
import time
from contextlib import suppress
from dataclasses import replace
from threading import Thread
from uuid import uuid4

from appliance.answer import Answer
from appliance.audit.events import abandoned_event, document_key, door_event
from appliance.audit.log import AuditError, AuditLog
from appliance.devices.door import DoorError, Release
from appliance.errors import InputError
from appliance.phase import Phase
from appliance.session.attempts import Attempts
from appliance.session.cases import Cases
from appliance.session.lane import Lane, Task, UnavailableError
from appliance.session.machine import FREE, Effect, Event, Signal
from appliance.session.wiring import Wiring
from rules.checks import Result
from rules.decision import Decision
from rules.profile import BORDER_SYSTEM, LISTS, Profile

_log = logging.getLogger(__name__)
_POLL_S = 0.1
_WHY_ABANDONED: dict[Event, str] = {Signal.LEFT: "cancelled", Signal.CLOSED: "lane_closed"}


class Conductor:
    def __init__(
        self,
        lane: Lane,
        attempts: Attempts,
        wiring: Wiring,
        cases: Cases,
        log: AuditLog,
        profile: Profile,
    ) -> None:
        self._lane, self._attempts, self._wiring, self._cases = lane, attempts, wiring, cases
        self._log, self._profile = log, profile
        self._release: Release | None = None
        self._thread = Thread(target=self._run, name="conductor")
        self._thread.start()

    def close(self) -> None:
        """A decision that is in hand is finished, and so is its release."""
        self._lane.is_stopping = True
        self._lane.touch()
        self._thread.join()
        self._cases.expire(is_stopping=True)

    def _run(self) -> None:
        lane = self._lane
        while True:
            version, is_stopping = lane.version, lane.is_stopping
            try:
                if not self._turn():
                    if is_stopping:
                        return
                    lane.wait(version, _POLL_S)
            # The lane must outlive any one traveller. A message could quote their document.
            except Exception as error:
                _log.error("the session failed: %s", type(error).__name__)
                lane.tell(lane.state.session, Signal.CLOSED)
                time.sleep(_POLL_S)

    def _turn(self) -> bool:
        """False if there was nothing to do."""
        lane = self._lane
        lane.tell(lane.state.session, Signal.CLOSED if lane.lacks_officer else Signal.TICK)
        with lane.changed:
            if lane.is_stopping and not lane.tasks:
                lane.tell(lane.state.session, Signal.CLOSED)
            task = lane.tasks.popleft() if lane.tasks else None
            state, traveller = lane.state, lane.traveller
        if task:
            self._carry_out(task)
            return True
        self._cases.expire()
        self._poll_reader()
        if state.phase is Phase.PASSAGE and self._release:
            if self._wiring.door.has_passed(self._release):
                lane.tell(state.session, Signal.PASSED)
            return False
        return self._attempts.advance(state, traveller)

    def _poll_reader(self) -> None:
        lane = self._lane
        if not self._wiring.reader or lane.closed:
            return
        if lane.state.phase in (*FREE, Phase.DOCUMENT):
            try:
                scan = self._wiring.reader.take()
            except (InputError, OSError):
                _log.error("the reader's folder holds no document that can be read")
                return
            with suppress(UnavailableError), lane.changed:
                if scan:
                    session = lane.begin() if lane.state.phase in FREE else lane.state.session
                    lane.give(session, scan, scan.boarding_pass)

    def _carry_out(self, task: Task) -> None:
        traveller, state = task.traveller, task.state
        is_current = (self._lane.state.session, self._lane.state.phase) == (
            state.session,
            state.phase,
        )
        match task.effect:
            case Effect.READ if is_current:
                self._attempts.begin(traveller)
            case Effect.DECIDE if is_current:
                self._attempts.decide(state, traveller)
            case Effect.RELEASE if is_current:
                self._open_door(task)
            case Effect.OPEN_CASE:
                self._cases.open(traveller, self._attempts.pictures(traveller))
            case Effect.ABANDON:
                self._abandon(task)
            case Effect.FORGET:
                self._attempts.forget()

    def _abandon(self, task: Task) -> None:
        """Somebody who is wanted does not get away unnoticed by leaving."""
        traveller, why = task.traveller, _WHY_ABANDONED.get(task.cause, "walked_away")
        made = [check for step in traveller.steps for check in step.checks]
        made += [traveller.looked_up.check()] if traveller.looked_up else []
        checks = tuple(replace(check, level=self._profile.level(check)) for check in made)
        event = abandoned_event(traveller.session, why, checks)
        audit_id = self._record("abandoned", event | document_key(self._log.key, traveller.steps))
        if any(c.name in (LISTS, BORDER_SYSTEM) and c.result is Result.FAILED for c in checks):
            name = self._profile.name
            traveller.answer = Answer(Decision.REFER, None, checks, (), 0, "", name, audit_id)
            self._cases.open(traveller, self._attempts.pictures(traveller))

    def _open_door(self, task: Task) -> None:
        state, door, fault = task.state, self._wiring.door, None
        self._release = release = Release(str(uuid4()), state.admit_id, state.until_s)
        try:
            door.release(release)
        except DoorError as error:
            fault = str(error)
            _log.error("the door did not confirm its release: %s", fault)
            task.traveller.note_door_fault(fault)
        event = door_event(state.session, state.admit_id, release.release_id, door.name, fault)
        self._record("door", event)
        self._lane.tell(state.session, Signal.DOOR_FAILED if fault else Signal.DOOR_OPENED)

    def _record(self, kind: str, event: dict[str, object]) -> int | None:
        try:
            return self._log.append(kind, event)
        except AuditError as error:
            _log.error("%s", error)
            return None
