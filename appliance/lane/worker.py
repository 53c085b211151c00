"""The process that decodes and infers, for one traveller at a time. Its supervisor starts it."""

import ctypes
import logging
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from appliance.errors import InputError
from appliance.images.footage import Stills
from appliance.lane.pipeline import Pipeline
from appliance.lane.protocol import Finished, Request
from appliance.unit.home import Home
from engines.errors import EngineError


def _answer(pipeline: Pipeline, request: Request, supervisor: Connection) -> None:
    try:
        live = Stills.of(request.frames)
        for step in pipeline.examine(request.documents, live, request.today).steps():
            supervisor.send(step)
        supervisor.send(Finished())
    except InputError as error:
        supervisor.send(Finished(str(error)))


def _work(supervisor: Connection, home: Home, backend: str | None) -> None:
    try:
        pipeline = Pipeline(home.engines(backend))
    except EngineError as error:
        supervisor.send(Finished(str(error)))
        return
    # Hand back what loading and the back-end trials used; only glibc has this call.
    with suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)
    supervisor.send(pipeline.equipment)
    while True:
        _answer(pipeline, supervisor.recv(), supervisor)


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(levelname)s worker: %(message)s")
    descriptor, home_path, backend_name = sys.argv[1:]
    with suppress(EOFError, ConnectionError):
        _work(Connection(int(descriptor)), Home(Path(home_path)), backend_name or None)
