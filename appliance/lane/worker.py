"""The process that decodes and infers, for one traveller at a time. Its supervisor starts it."""

import ctypes
import logging
import os
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from appliance.document.templates.template import read_templates
from appliance.errors import BordergateError, InputError
from appliance.images.footage import Stills
from appliance.lane.inspection import Inspection
from appliance.lane.pipeline import Pipeline
from appliance.lane.protocol import ExamineRequest, Finished, Request
from appliance.unit.home import Home
from engines.errors import EngineError

_IDLE_S = 1


def _answer(
    pipeline: Pipeline, home: Home, request: Request | ExamineRequest, supervisor: Connection
) -> None:
    try:
        if isinstance(request, ExamineRequest):
            templates = read_templates(home.rules, request.template)
            inspection = Inspection(
                pipeline.engines,
                request.scan,
                request.today,
                home.trust,
                pipeline.rulebook,
                templates,
            )
            supervisor.send(Finished(report=inspection.report(request.profile)))
            return
        examination = pipeline.examine(
            request.scan, Stills.of(request.frames, request.depth), request.today
        )
        for step in examination.steps(reads_print=request.reads_print):
            supervisor.send(step)
        supervisor.send(Finished())
    except InputError as error:
        supervisor.send(Finished(str(error)))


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
    supervisor.send(pipeline.equipment)
    # A GPU that has faulted stays so until the process ends. The supervisor starts another.
    while not pipeline.engines.is_lost:
        if not supervisor.poll(_IDLE_S):
            _release_memory()
        _answer(pipeline, home, supervisor.recv(), supervisor)


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(levelname)s worker: %(message)s")
    descriptor, home_path, site_path, backend_name = sys.argv[1:]
    with suppress(EOFError, ConnectionError):
        home = Home(Path(home_path), Path(site_path))
        _work(Connection(int(descriptor)), home, backend_name or None)
