"""Makes a document's steps in a way that lets the camera's frames through."""

import time
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from queue import SimpleQueue

from appliance.lane.stages import Step

_SLICE_S, _WAIT_S = 0.02, 0.005


class InSlices:
    """Between the frames, for a GPU, whose engines keep to one thread."""

    def __init__(self, steps: Generator[Step]) -> None:
        self._steps, self.is_done = steps, False

    def take(self) -> Iterator[Step]:
        """The next few steps. Raises InputError."""
        pause = time.monotonic() + _SLICE_S
        for step in self._steps:
            yield step
            if time.monotonic() > pause:
                return
        self.is_done = True

    def make_way(self) -> None:
        """Once this returns, no step is being made."""

    def stop(self) -> None:
        self._steps.close()


class Beside:
    """On a second core."""

    def __init__(self, steps: Generator[Step]) -> None:
        self._made: SimpleQueue[Step] = SimpleQueue()
        self._is_stopped = self.is_done = False
        self._thread = ThreadPoolExecutor(1)
        self._making = self._thread.submit(self._make, steps)

    def _make(self, steps: Generator[Step]) -> bool:
        with closing(steps):
            for step in steps:
                self._made.put(step)
                if self._is_stopped:
                    return False
        return True

    def take(self) -> Iterator[Step]:
        has_ended = bool(wait([self._making], _WAIT_S).done)
        while not self._made.empty():
            yield self._made.get()
        self.is_done = has_ended and self._making.result()

    def make_way(self) -> None:
        self._thread.shutdown()

    def stop(self) -> None:
        self._is_stopped = True
        self.make_way()
