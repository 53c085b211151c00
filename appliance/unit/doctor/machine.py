"""The clock and the disk."""

import ctypes
import os
import shutil
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryFile

import psutil

from appliance.audit import clock
from appliance.audit.log import AuditError, AuditLog
from appliance.audit.search import Query, latest
from appliance.errors import BordergateError
from appliance.unit.bundles.archive import Signed
from appliance.unit.finding import Finding
from appliance.unit.home import Home

_TIME_ERROR, _TIMEX_BYTES = 5, 512
_LEAST_FREE_BYTES, _AMPLE_FREE_BYTES = 200e6, 2e9
_FORGETFUL_FILE_SYSTEMS = ("tmpfs", "ramfs", "overlay")


def _latest_known_time(home: Home) -> tuple[datetime, str]:
    known = [(clock.EARLIEST, "this version was written")]
    with suppress(OSError, BordergateError):
        known.append((Signed.unpacked_in(home.site).manifest.created, "the bundle was made"))
    if home.has_log:
        with suppress(AuditError, ValueError, TypeError), AuditLog(home.audit_db) as log:
            for record in latest(log, Query(), 1):
                at = datetime.fromisoformat(record.at).astimezone(UTC)
                known.append((at, "the last audit record was written"))
    return max(known)


def is_clock_disciplined() -> bool:
    """As the kernel has it, whichever service sets the time. With zeros, adjtimex only reads."""
    state: int = ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(_TIMEX_BYTES))
    return 0 <= state < _TIME_ERROR


def check_clock(home: Home, now: datetime) -> Finding:
    told = f"It is {now.astimezone():%Y-%m-%d %H:%M %Z}"
    latest, event = _latest_known_time(home)
    if now + clock.SLACK < latest:
        return Finding.failed(
            "clock",
            f"{told}, before {event} ({latest:%Y-%m-%d %H:%M} UTC). Expired documents could pass.",
            f"{clock.MEND} Fit the board's clock battery.",
        )
    if not is_clock_disciplined():
        mend = "Check it against a watch. Name the site's time server in timesyncd.conf."
        return Finding.warning("clock", f"{told}, and nothing keeps it right.", mend)
    return Finding.ok("clock", f"{told}, and synchronised.")


def _file_system(path: Path) -> str:
    mounts = [m for m in psutil.disk_partitions(all=True) if path.is_relative_to(m.mountpoint)]
    return max(reversed(mounts), key=lambda mount: len(mount.mountpoint)).fstype if mounts else ""


def check_disk(home: Home) -> Finding:
    try:
        with TemporaryFile(dir=home.path) as file:
            os.write(file.fileno(), bytes(4096))
            os.fsync(file.fileno())
    except OSError as error:
        mend = "Free some space, mount it for writing, and give it to this user."
        return Finding.failed("disk", f"{home.path} cannot be written: {error.strerror}.", mend)
    free = shutil.disk_usage(home.path).free
    detail, mend = f"{free / 1e9:.1f} GB are free.", "Free some space: a full disk admits nobody."
    if free < _LEAST_FREE_BYTES:
        return Finding.failed("disk", detail, mend)
    if (kind := _file_system(home.path.resolve())) in _FORGETFUL_FILE_SYSTEMS:
        detail = f"{home.path} is on {kind}, so the audit log may not last."
        return Finding.warning("disk", detail, "Put it on a disk; in a container, on a volume.")
    if free < _AMPLE_FREE_BYTES:
        return Finding.warning("disk", detail, mend)
    return Finding.ok("disk", detail)
