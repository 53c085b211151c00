"""The supervisor's handle on one worker process."""

import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import Pipe
from threading import Timer

from appliance.errors import BordergateError
from appliance.lane.judge import WorkerLostError
from appliance.lane.protocol import AnyRequest, Finished
from appliance.lane.stages import Equipment, Step
from appliance.unit.home import Home

# Long enough to rebuild damaged TensorRT plans.
_LONGEST_WARM_UP_S = 900


class WorkerProcess:
    def __init__(self, home: Home, backend: str | None) -> None:
        self._connection, theirs = Pipe()
        command = [sys.executable, "-P", "-m", "appliance.lane.worker"]
        with theirs:
            # In a session of its own, so that Ctrl-C reaches the supervisor alone.
            self._process = subprocess.Popen(
                [*command, str(theirs.fileno()), home.path, home.site, backend or ""],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )

    @contextmanager
    def _watchdog(self, limit_s: float) -> Iterator[None]:
        """Killing a stuck worker breaks the pipe, which frees whoever is waiting on it."""
        timer = Timer(limit_s, self.kill)
        timer.start()
        try:
            yield
        except (EOFError, OSError) as error:
            raise WorkerLostError("the inference worker stopped") from error
        finally:
            timer.cancel()

    def warm_up(self) -> Equipment:
        with self._watchdog(_LONGEST_WARM_UP_S):
            message = self._connection.recv()
        if not isinstance(message, Equipment):
            raise BordergateError(message.error)
        return message

    def examine(self, request: AnyRequest, limit_s: float) -> Iterator[Step | Finished]:
        with self._watchdog(limit_s):
            # A broken `send` leaves a view of a BytesIO, and Python 3.12 crashes on collecting it.
            self._connection.send_bytes(pickle.dumps(request))
            while isinstance(message := self._connection.recv(), Step):
                yield message
        yield message

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.wait()
        self._connection.close()
