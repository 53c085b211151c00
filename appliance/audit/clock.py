"""The unit's time, which never runs backwards, whatever the system's clock does."""

import time
from datetime import UTC, date, datetime, timedelta
from threading import Lock
from typing import NamedTuple

from appliance.audit.head import Checkpoint

# No later than this version was written. A board with no clock battery wakes up before it.
EARLIEST = datetime(2027, 1, 1, tzinfo=UTC)
SLACK = timedelta(minutes=5)
MEND = "Set it. If it is right, and was ahead before, run `bordergate audit accept-clock`."
# Slower than any crystal, so that a time server's small steps back never add up.
_PACE = 0.999


class Reading(NamedTuple):
    now: datetime
    behind: timedelta  # the system's clock, from `now`

    @property
    def is_trusted(self) -> bool:
        return self.behind <= SLACK

    @property
    def today(self) -> date:
        return self.now.astimezone().date()

    @property
    def complaint(self) -> str:
        return f"The clock has gone back: it was {self.now:%Y-%m-%d %H:%M} UTC already. {MEND}"


def _running_s() -> float:
    return time.clock_gettime(time.CLOCK_BOOTTIME)


class Clock:
    def __init__(self) -> None:
        self._lock, self._clock_set = Lock(), 0
        self._floor, self._floor_s = EARLIEST, _running_s()

    def read(self, *passed: Checkpoint | None) -> Reading:
        """It is no earlier than any checkpoint, nor than the last reading and the time since."""
        with self._lock:
            system, running_s = datetime.now(UTC), _running_s()
            floor = self._floor + timedelta(seconds=_PACE * (running_s - self._floor_s))
            for each in filter(None, passed):
                if each.clock_set > self._clock_set:
                    floor, self._clock_set = EARLIEST, each.clock_set
                if each.clock_set == self._clock_set:
                    floor = max(floor, datetime.fromisoformat(each.at))
            self._floor, self._floor_s = max(floor, system), running_s
            return Reading(self._floor, self._floor - system)
