"""The daemon's end of a `Session` call: what a caller may put in, and what it is told."""

import time
from collections.abc import Iterator
from itertools import chain
from threading import Thread
from uuid import UUID

import grpc

from appliance.api.caller import Caller, Role
from appliance.api.requests import ForbiddenError, file_in, files_in, scan_in
from appliance.api.updates import recalled, update_of
from appliance.api.v1 import bordergate_pb2 as pb
from appliance.audit.log import AuditLog
from appliance.errors import InputError
from appliance.images import limits
from appliance.lane.supervisor import NotReadyError
from appliance.phase import Phase
from appliance.session.fittings import BROWSER, CAMERA
from appliance.session.lane import Lane, UnavailableError
from appliance.session.machine import FREE, Signal
from appliance.unit.settings import Settings

_POLL_S = 0.25


def _session_id(text: str) -> str:
    """Nothing but a UUID, so that no name or number can reach the log this way."""
    try:
        return str(UUID(text))
    except ValueError:
        raise InputError("not a UUID. Make a fresh one for each traveller.", "session_id") from None


class _Call:
    def __init__(self, lane: Lane, session: str, screen: str) -> None:
        """With no `session` it follows the lane. With a `screen`, it is a traveller's browser."""
        self._lane, self.session, self.screen = lane, session, screen
        self.has_finished_sending, self.is_resumed = False, False
        self.fault: Exception | None = None

    @property
    def is_anothers(self) -> bool:
        return bool(self.screen) and self._lane.traveller.screen not in ("", self.screen)

    def listen(self, requests: Iterator[pb.SessionRequest]) -> None:
        try:
            for request in requests:
                self._take(request)
            self.has_finished_sending = True
        except (InputError, ForbiddenError, UnavailableError, grpc.RpcError) as error:
            self.fault = error
        self._lane.touch()

    def _check_sources(self, request: pb.SessionRequest) -> None:
        fittings = self._lane.fittings
        if request.frames and (
            fittings.has_own_camera or (self.screen and fittings.camera != BROWSER)
        ):
            raise ForbiddenError("This lane takes frames from its own camera alone.")
        if self.screen and request.documents and fittings.kind != "trial":
            raise ForbiddenError("This lane takes no document from a browser.")
        if len(request.frames) > limits.EXAMINED_FRAMES:
            raise InputError(f"more than {limits.EXAMINED_FRAMES} in one message.", "frames")

    def _take(self, request: pb.SessionRequest) -> None:
        self._check_sources(request)
        lane, frames = self._lane, files_in("frames", request.frames)
        has_more = request.chip or request.clone_check or request.infrared or request.ultraviolet
        scan = scan_in(request) if request.documents or has_more else None
        ticket = file_in(request, "boarding_pass")
        with lane.changed:
            is_start = request.action == pb.ACTION_START and lane.fittings.reader == CAMERA
            is_new = scan or ticket or is_start or request.action == pb.ACTION_HELP
            # A screen sees for itself that the lane is closed, and needs no error.
            is_free = lane.state.phase in FREE and not (self.screen and lane.closed)
            if is_new and is_free and not self.session:
                lane.begin(screen=self.screen)
            if self.is_anothers:
                return
            session = self.session or lane.state.session
            if scan or ticket:
                is_known = self.is_resumed and lane.traveller.has_tried(scan, ticket)
                self.is_resumed = False
                if not is_known:
                    lane.give(session, scan, ticket)
            if frames:
                lane.show(session, frames)
            self._act(session, request.action)

    def _act(self, session: str, action: int) -> None:
        lane = self._lane
        is_held = self.screen and lane.fittings.kind == "border" and lane.is_referred(session)
        if action == pb.ACTION_MORE_TIME:
            lane.tell(session, Signal.MORE_TIME)
        elif action == pb.ACTION_HELP:
            lane.cut_short(session)
        elif action == pb.ACTION_LEAVE and not is_held:
            lane.tell(session, Signal.LEFT)


class Sessions:
    def __init__(self, lane: Lane, log: AuditLog, settings: Settings) -> None:
        self._lane, self._log = lane, log
        self._fittings = pb.Fittings(
            name=settings.network.name,
            kind=lane.fittings.kind,
            language=settings.lane.language,
            operator=settings.lane.operator,
            uses_browser_camera=lane.fittings.camera == BROWSER,
            has_no_reader=lane.fittings.reader == CAMERA,
            asks_border_system=bool(settings.lookup.url),
            has_own_camera=lane.fittings.has_own_camera,
            keeps_pictures=bool(settings.audit.picture_days),
        )

    def serve(
        self,
        requests: Iterator[pb.SessionRequest],
        caller: Caller,
        context: grpc.ServicerContext,
    ) -> Iterator[pb.SessionUpdate]:
        if (first := next(requests, None)) is None:
            return
        lane, screen = self._lane, caller.name if Role.TRAVELLER in caller.roles else ""
        if screen and first.session_id:
            raise ForbiddenError("A traveller's screen cannot name a session.")
        call = _Call(lane, first.session_id and _session_id(first.session_id), screen)
        if call.session and (repeat := self._enter(call)):
            yield repeat
            return
        Thread(target=call.listen, args=[chain([first], requests)], daemon=True).start()
        last = None
        while context.is_active():
            if call.fault:
                raise call.fault
            with lane.changed:
                version, is_over = lane.version, lane.state.phase in FREE
                is_over |= lane.state.session != call.session
                update = update_of(lane, is_screen=bool(screen), is_anothers=call.is_anothers)
            if call.session and is_over:
                yield recalled(self._log, call.session) or pb.SessionUpdate(phase=pb.PHASE_CLEARED)
                return
            if lane.is_stopping and lane.state.phase not in (Phase.DECIDING, Phase.ADMITTED):
                raise NotReadyError
            if screen:
                update.fittings.CopyFrom(self._fittings)
            if (update, until_s := lane.state.until_s) != last:
                last = update, until_s
                told = pb.SessionUpdate()
                told.CopyFrom(update)
                if update.phase in (pb.PHASE_DOCUMENT, pb.PHASE_FACE):
                    told.seconds_left = max(until_s - time.monotonic(), 0)
                yield told
            if call.session and call.has_finished_sending and update.decision:
                return
            lane.wait(version, _POLL_S)

    def _enter(self, call: _Call) -> pb.SessionUpdate | None:
        """Begins the session, or resumes it. If it is over, says how it ended."""
        lane = self._lane
        with lane.changed:
            if lane.state.session == call.session and lane.state.phase not in FREE:
                call.is_resumed = True
                return None
            ended = recalled(self._log, call.session)
            if not (ended or lane.has_just_ended(call.session)):
                lane.begin(call.session)
                return None
        repeat = ended or pb.SessionUpdate(phase=pb.PHASE_CLEARED, session_id=call.session)
        repeat.is_repeat = True
        return repeat
