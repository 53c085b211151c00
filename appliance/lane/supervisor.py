"""Queues travellers for the worker, holds their deadlines, and replaces a worker that is lost."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Any

from appliance.answer import Answer
from appliance.errors import BordergateError, InputError
from appliance.lane.judge import Judge, WorkerLostError
from appliance.lane.process import WorkerProcess
from appliance.lane.protocol import AnyRequest, ExamineRequest, Finished, Forget, Request
from appliance.lane.stages import Equipment, Step
from appliance.report import Report
from appliance.unit.home import Home
from appliance.unit.settings import Settings

_log = logging.getLogger(__name__)
_POLL_S = 0.1
# How long past the unit's deadline a worker may run before it counts as stuck.
_STUCK_AFTER_S = 1
_RESTART_PAUSE_S = 2


class NotReadyError(Exception):
    """No worker is warm."""


@dataclass
class _Job:
    """Results go to the job that asked for them, so a late one can reach no other traveller."""

    request: AnyRequest
    limit_ms: float
    turn: Future[Equipment] = field(default_factory=Future)
    messages: SimpleQueue[Step | Finished | WorkerLostError] = field(default_factory=SimpleQueue)

    def _next(self, deadline: float) -> Step | Finished:
        try:
            message = self.messages.get(timeout=max(deadline - time.monotonic(), 0))
        except Empty:
            raise TimeoutError from None
        if isinstance(message, WorkerLostError):
            raise message
        if isinstance(message, Finished) and message.error:
            raise InputError(message.error)
        return message

    def steps(self, deadline: float) -> Iterator[Step]:
        with suppress(TimeoutError):
            while isinstance(message := self._next(deadline), Step):
                yield message

    def reply(self, deadline: float, steps: list[Step]) -> Any:
        while isinstance(message := self._next(deadline), Step):
            steps.append(message)
        return message.reply


class Supervisor:
    def __init__(
        self,
        home: Home,
        settings: Settings,
        judge: Judge,
        announce: Callable[[bool], None],
        on_start: Callable[[Equipment], None],
    ) -> None:
        """`announce` hears of each change of readiness, and `on_start` of each warm worker."""
        self._on_start = on_start
        self._home, self._settings, self._judge, self._announce = home, settings, judge, announce
        self._jobs: SimpleQueue[_Job] = SimpleQueue()
        self.fault = ""  # why no worker will start
        self._is_stale = False
        self._is_ready = False
        self._closing = Event()
        self._worker = WorkerProcess(home, settings.backend)
        self.equipment = Equipment("", {}, {})
        self._thread = Thread(target=self._supervise, name="supervisor")
        self.first_warm_up: Future[Equipment] = Future()
        self._thread.start()

    def _turn(self, job: _Job, latest: float, is_wanted: Callable[[], bool]) -> Equipment:
        """Raises TimeoutError if it does not come by `latest`, or while it is wanted."""
        if time.monotonic() >= latest:
            raise TimeoutError
        if not self._is_ready:
            raise NotReadyError(self.fault)
        self._jobs.put(job)
        return self._await_turn(job, latest, is_wanted)

    def verify(self, request: Request, latest: float, is_wanted: Callable[[], bool]) -> Answer:
        job = _Job(request, self._settings.deadline_ms)
        equipment = self._turn(job, latest, is_wanted)
        deadline = self._judge.deadline(latest)
        return self._judge.judge(job.steps(deadline), equipment, request.today, deadline, latest)

    def examine(
        self, request: ExamineRequest, latest: float, is_wanted: Callable[[], bool]
    ) -> Report:
        """Raises TimeoutError past the deadline, and WorkerLostError."""
        job = _Job(request, self._settings.examine_deadline_ms)
        self._turn(job, latest, is_wanted)
        report: Report = job.reply(min(time.monotonic() + job.limit_ms / 1000, latest), [])
        return report

    def ask(self, request: AnyRequest, deadline: float, steps: list[Step]) -> Any:
        """For the lane's session, which needs no place in the queue. `steps` gains those made."""
        job = _Job(request, self._settings.deadline_ms)
        self._jobs.put(job)
        self._await_turn(job, deadline, lambda: True)
        return job.reply(deadline, steps)

    def forget(self) -> None:
        self._jobs.put(_Job(Forget(), self._settings.deadline_ms))

    def renew(self) -> None:
        """Replaces the worker between two requests, so that it loads the models afresh."""
        self._is_stale = True

    def _await_turn(self, job: _Job, latest: float, is_wanted: Callable[[], bool]) -> Equipment:
        while (left_s := latest - time.monotonic()) > 0 and is_wanted():
            with suppress(TimeoutError):
                return job.turn.result(min(left_s, _POLL_S))
            if not self._is_ready and job.turn.cancel():
                raise NotReadyError
        job.turn.cancel()
        raise TimeoutError

    def close(self) -> None:
        self._closing.set()
        while self._thread.is_alive():
            self._worker.kill()
            self._thread.join(_POLL_S)

    def _set_ready(self, is_ready: bool) -> None:
        self._is_ready = is_ready
        self._announce(is_ready)

    def _supervise(self) -> None:
        while True:
            try:
                self._serve(self._worker.warm_up())
            except (BordergateError, WorkerLostError) as error:
                if not self.first_warm_up.done():
                    self.first_warm_up.set_exception(BordergateError(error))
                    self._closing.set()
                elif not self._closing.is_set():
                    if str(error) != self.fault:
                        _log.error("%s; starting another", error)
                    self.fault = "" if self._is_ready else str(error)
            pause_s = 0 if self._is_ready else _RESTART_PAUSE_S
            self._set_ready(False)
            self._worker.close()
            if not self._respawn(pause_s):
                return

    def _respawn(self, pause_s: float) -> bool:
        """Keeps trying while the system is short of memory or descriptors. False once closing."""
        while not self._closing.wait(pause_s):
            try:
                self._worker = WorkerProcess(self._home, self._settings.backend)
            except OSError as error:
                _log.error("no worker could be started: %s", error)
                pause_s = _RESTART_PAUSE_S
            else:
                return True
        return False

    def _serve(self, equipment: Equipment) -> None:
        self.equipment, self.fault, self._is_stale = equipment, "", False
        self._on_start(equipment)
        self._set_ready(True)
        if not self.first_warm_up.done():
            self.first_warm_up.set_result(equipment)
        while self._worker.is_alive():
            if self._is_stale:
                return
            with suppress(Empty):
                self._run(self._jobs.get(timeout=_POLL_S), equipment)
        raise WorkerLostError("the inference worker stopped")

    def _run(self, job: _Job, equipment: Equipment) -> None:
        if not job.turn.set_running_or_notify_cancel():
            return
        job.turn.set_result(equipment)
        try:
            limit_s = job.limit_ms / 1000 + _STUCK_AFTER_S
            for message in self._worker.examine(job.request, limit_s):
                job.messages.put(message)
        except WorkerLostError as error:
            job.messages.put(WorkerLostError(*error.args))
            raise
