"""The process that decodes and infers, for one traveller at a time. Its supervisor starts it."""

import ctypes
import os
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from appliance.document.templates.template import read_templates
from appliance.errors import BordergateError, InputError
from appliance.images.footage import Stills
from appliance.lane.inspection import Inspection
from appliance.lane.pipeline import Pipeline
from appliance.lane.protocol import (
    AnyRequest,
    Begin,
    Conclude,
    ExamineRequest,
    Finished,
    Forget,
    Glance,
    Illustrate,
    Look,
    ReadOn,
    Request,
)
from appliance.lane.stages import Step
from appliance.lane.visit import Visit, glance
from appliance.unit.home import Home
from appliance.unit.logs import keep_private
from engines.errors import EngineError

_IDLE_S = 1
_PR_SET_PDEATHSIG = 1


class _Desk:
    """Answers requests, and holds the one visit that outlasts a request."""

    def __init__(self, pipeline: Pipeline, home: Home, supervisor: Connection) -> None:
        self._pipeline, self._home, self._supervisor = pipeline, home, supervisor
        self._visit: Visit | None = None

    def answer(self, request: AnyRequest) -> None:
        try:
            self._supervisor.send(Finished(reply=self._reply(request)))
        except InputError as error:
            self._supervisor.send(Finished(str(error)))

    def _send(self, steps: Iterable[Step]) -> None:
        for step in steps:
            self._supervisor.send(step)

    def _reply(self, request: AnyRequest) -> object:
        pipeline, home = self._pipeline, self._home
        # The rules and the trust store are for one document at a time.
        if self._visit and isinstance(request, Request | ExamineRequest):
            self._visit.reading.make_way()
        match request:
            case Request(scan, frames, today, depth, reads_print):
                examination = pipeline.examine(scan, Stills.of(frames, depth), today)
                self._send(examination.steps(reads_print=reads_print))
            case ExamineRequest(scan, today, profile, template):
                site = home.trust, pipeline.rulebook, read_templates(home.rules, template)
                return Inspection(pipeline.engines, scan, today, *site).report(profile)
            case Glance():
                return glance(pipeline, request)
            case Begin() | Forget():
                if self._visit:
                    self._visit.end()
                self._visit = Visit(pipeline, request) if isinstance(request, Begin) else None
            case _ if self._visit is None:
                raise InputError("the worker was replaced during this session.")
            case ReadOn():
                self._send(self._visit.reading.take())
                return self._visit.reading.is_done
            case Look(frame):
                return self._visit.look(frame)
            case Conclude():
                self._send(self._visit.conclude())
            case Illustrate():
                return self._visit.pictures(request)
        return None


def _release_memory() -> None:
    """The allocator keeps what large pictures used. Only glibc has this call."""
    with suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)


def _work(supervisor: Connection, home: Home, backend: str | None) -> None:
    trials = set(home.engine_cache.glob("*"))
    try:
        home.check_bundle()
        pipeline = Pipeline(home.engines(backend), home)
    except (BordergateError, EngineError) as error:
        supervisor.send(Finished(str(error)))
        return
    if set(home.engine_cache.glob("*")) - trials:
        # Trials load every back end, and a build TensorRT's builder. A fresh start sheds them.
        os.execv(sys.executable, sys.orig_argv)
    _release_memory()
    desk = _Desk(pipeline, home, supervisor)
    supervisor.send(pipeline.equipment)
    # A GPU that has faulted stays so until the process ends. The supervisor starts another.
    while not pipeline.engines.is_lost:
        if not supervisor.poll(_IDLE_S):
            _release_memory()
        desk.answer(supervisor.recv())


if __name__ == "__main__":
    keep_private("worker: ")
    # A worker that hangs would not notice that its supervisor was killed.
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    descriptor, home_path, site_path, backend_name = sys.argv[1:]
    with suppress(EOFError, ConnectionError):
        home = Home(Path(home_path), Path(site_path))
        _work(Connection(int(descriptor)), home, backend_name or None)
