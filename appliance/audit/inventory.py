"""Records each change to the files that decisions rest on, by a command or by hand."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress

from filelock import FileLock, Timeout

from appliance.audit.chain import compact, sha256
from appliance.audit.database import LONGEST_WAIT_S
from appliance.audit.errors import BusyError
from appliance.audit.log import AuditLog
from appliance.unit.home import CONFIG, SITE_FOLDERS, Home
from engines import pack

CHANGE = "change"
type _Files = dict[str, dict[str, str]]


def _stamp(file: os.stat_result) -> str:
    """Nobody can set a ctime."""
    return f"{file.st_ino} {file.st_size} {file.st_ctime_ns}"


def _stamps_in(folder: str, name: str, depth: int = 6) -> Iterator[tuple[str, str]]:
    """A model is left to its pack's manifest, against whose sha256 it is loaded."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            is_passed_over = entry.name.startswith(".") or entry.name.endswith(".onnx")
            if is_passed_over or not (name or entry.name in (CONFIG, "bundles", *SITE_FOLDERS)):
                continue
            with suppress(OSError):
                if entry.is_file():
                    yield name + entry.name, _stamp(entry.stat())
                elif depth:
                    yield from _stamps_in(entry.path, f"{name}{entry.name}/", depth - 1)


class Inventory:
    def __init__(self, home: Home, log: AuditLog) -> None:
        self._home, self._log = home, log
        self._noted: tuple[dict[str, str] | None, str | None] = None, None

    def _sha256(self, name: str) -> str:
        try:
            return pack.sha256(self._home.path / name)
        except OSError:
            return "unreadable"

    def note(self, officer: str | None = None, wait_s: float = LONGEST_WAIT_S) -> str | None:
        """Gives the digest of the inventory in force. Raises AuditError."""
        stamps, (noted, digest) = dict(_stamps_in(str(self._home.path), "")), self._noted
        if stamps == noted:
            return digest
        with self._log.database.errors("written"):
            try:
                with FileLock(self._log.path.with_suffix(".changes.lock"), wait_s):
                    digest = self._record(stamps, officer, wait_s)
            except Timeout as error:
                raise BusyError("Another process is recording a change.") from error
        self._noted = stamps, digest
        return digest

    def _record(self, stamps: dict[str, str], officer: str | None, wait_s: float) -> str | None:
        with self._log.database.reading() as db:
            last = self._log.latest(CHANGE, db)
        digest: str | None = json.loads(last.body)["files"] if last else None
        before: _Files = json.loads(self._log.exhibit(digest) or "{}")
        files: _Files = {
            name: before[name]
            if before.get(name, {}).get("stamp") == stamp
            else {"sha256": self._sha256(name), "stamp": stamp}
            for name, stamp in sorted(stamps.items())
        }
        was, now = ({(name, f["sha256"]) for name, f in each.items()} for each in (before, files))
        if not (changed := sorted({name for name, _ in was ^ now})):
            return digest
        text = compact(files)
        body = {"officer": officer, "changed": changed, "before": digest, "files": sha256(text)}
        self._log.append(CHANGE, body, wait_s, [text])
        return sha256(text)
