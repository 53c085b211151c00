"""Slows down guessing. It counts by address too, so that a stranger cannot lock an officer out."""

import math
import time
from collections import OrderedDict
from collections.abc import Callable
from threading import Lock

from kiosk_ui.errors import ThrottledError

_FREE_FOR_A_NAME, _FREE_FOR_AN_ADDRESS = 5, 30
_FIRST_WAIT_S, _LONGEST_WAIT_S, _FORGOTTEN_S = 15, 900, 3600
_MOST_KEYS = 10_000


class Throttle:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._lock = clock, Lock()
        self._tries: OrderedDict[tuple[str, ...], tuple[int, float]] = OrderedDict()

    def attempt(self, address: str, name: str) -> None:
        """It counts as failed until `succeeded`, so that guesses in parallel gain nothing."""
        allowances = {(address, name): _FREE_FOR_A_NAME, (address,): _FREE_FOR_AN_ADDRESS}
        with self._lock:
            now_s, counts = self._clock(), {}
            for key, free in allowances.items():
                count, last_s = self._tries.get(key, (0, now_s))
                counts[key] = count = count * (now_s - last_s < _FORGOTTEN_S)
                wait_s = min(_FIRST_WAIT_S * 2 ** min(count - free, 10), _LONGEST_WAIT_S)
                if count >= free and now_s < last_s + wait_s:
                    raise ThrottledError(math.ceil(last_s + wait_s - now_s))
            for key, count in counts.items():
                self._tries[key] = count + 1, now_s
                self._tries.move_to_end(key)
            while len(self._tries) > _MOST_KEYS:
                self._tries.popitem(last=False)

    def succeeded(self, address: str, name: str) -> None:
        """One good account must not wipe out the address's guesses at others."""
        with self._lock:
            own, _ = self._tries.pop((address, name), (0, 0))
            count, last_s = self._tries.get((address,), (0, 0))
            self._tries[address,] = max(count - own, 0), last_s
