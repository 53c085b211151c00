"""What a unit does for its log while nobody is there: it watches it, checks it and prunes it."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import date
from threading import Event, Thread

from appliance.audit import retention
from appliance.audit.head import Checkpoint
from appliance.audit.inventory import Inventory
from appliance.audit.log import AuditError, AuditLog
from appliance.audit.pictures import KeptPictures
from appliance.unit.home import Home
from appliance.unit.settings import AuditSettings

_log = logging.getLogger(__name__)
_WATCH_S, _CHORES_S, _RETRY_S = 0.5, 10, 600
_BYTES_PER_IDLE_S = 2_000_000

type Listener = Callable[[dict[str, str], str | None], None]


class Housekeeping:
    def __init__(self, home: Home, log: AuditLog, settings: AuditSettings) -> None:
        self.log, self._settings, self._stop = log, settings, Event()
        self.inventory = Inventory(home, log)
        self.pictures = KeptPictures(home.pictures, log, settings.picture_days)
        self.faults: dict[str, str] = {}  # while there is one, nobody is admitted
        self.arrears = ""  # why the last chore failed
        self._since: dict[str, str] = {}
        self._scanned: date | None = None
        self._pruned: tuple[date, date] | None = None
        self._retry_s, self._busy_s = 0.0, time.monotonic()

    @contextmanager
    def running(
        self, tell: Listener = lambda *_: None, is_idle: Callable[[], bool] = lambda: True
    ) -> Iterator[None]:
        """`tell` hears the faults and the inventory's digest, twice a second."""

        def watch() -> None:
            self._busy_s = self._busy_s if is_idle() else time.monotonic()
            self._watch(tell)

        watch()
        jobs = {_WATCH_S: watch, _CHORES_S: lambda: self._do_chores(is_idle)}
        threads = [Thread(target=self._repeat, args=job, name="upkeep") for job in jobs.items()]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self._stop.set()
            for thread in threads:
                thread.join()

    def _repeat(self, every_s: float, job: Callable[[], None]) -> None:
        while True:
            try:
                job()
            # It must go on for months.
            except Exception:
                _log.exception("upkeep failed")
            if self._stop.wait(every_s):
                return

    def _watch(self, tell: Listener) -> None:
        log, reading, files, unnoted = self.log, self.log.time(), None, None
        log.check()
        try:
            files = self.inventory.note()
        except AuditError as error:
            unnoted = str(error)
        for cause in list(self._since):
            # Writing this is also the test of whether the log can be written again.
            if not unnoted if cause == "audit" else reading.is_trusted:
                with suppress(AuditError):
                    log.append("outage", {"reason": cause, "since": self._since[cause]})
                    _log.info("the %s fault is over", cause)
                    del self._since[cause]
        clock = not reading.is_trusted and reading.complaint
        faults = {"audit": log.fault or unnoted, "clock": clock}
        self.faults = {cause: text for cause, text in faults.items() if text}
        for cause in self.faults.keys() - self._since.keys():
            _log.error("nobody is admitted. %s", self.faults[cause])
            self._since[cause] = reading.now.isoformat(timespec="seconds")
        tell(self.faults, files)

    def _do_chores(self, is_idle: Callable[[], bool]) -> None:
        if "audit" in self.faults:
            # A file that has been put back is read through again.
            self._scanned = None
        if "clock" in self.faults or time.monotonic() < self._retry_s:
            return
        try:
            self._chores(is_idle)
            self.arrears = ""
        except (AuditError, OSError) as error:
            _log.error("%s", error)
            self.arrears, self._retry_s = str(error), time.monotonic() + _RETRY_S

    def _chores(self, is_idle: Callable[[], bool]) -> None:
        log, is_to_stop, today = self.log, self._stop.is_set, self.log.time().now.date()
        self.pictures.expire()
        if self._scanned != today:
            try:
                log.database.scan(is_to_stop)
            except AuditError:
                # The watch reports it.
                return
            self._scanned = today
        if self.faults:
            return
        # So that an idle unit's log still shows how late it has been.
        if (log.head.read() or Checkpoint()).at[:10] < today.isoformat():
            log.append("heartbeat", {})
        if self._pruned != (days := (today, retention.settled_day(log))):
            retention.prune(log, days[1], self._settings.retention_days, is_to_stop)
            self._pruned = days
        # The end of a rewrite cannot give way, so the longer it is, the longer a lull it awaits.
        lull_s = time.monotonic() - self._busy_s
        is_quiet = is_idle() and lull_s > log.path.stat().st_size / _BYTES_PER_IDLE_S
        if is_quiet and not retention.rewrite(log, lambda: is_to_stop() or not is_idle()):
            self._retry_s = time.monotonic() + _RETRY_S
