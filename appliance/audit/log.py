"""The one append function that every process uses, and reading back."""

import json
import os
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock
from typing import Self

from filelock import FileLock
from sqlite_utils import Database

from appliance.audit.chain import GENESIS, Record, Verdict, verify_chain
from appliance.audit.migrations import MIGRATION_COUNT, migrations
from appliance.errors import BordergateError

LONGEST_WAIT_S = 5
_COLUMNS = ", ".join(Record._fields)


class AuditError(BordergateError):
    """The log cannot be opened, read or written."""


class AuditLog:
    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, Lock()
        # Two first users would otherwise race to switch on WAL and to migrate.
        with self._errors("opened"), FileLock(path.with_suffix(".lock")):
            # Closing any descriptor of the file would drop this process's SQLite locks on it.
            if not path.exists():
                path.touch(mode=0o600)
            connection = sqlite3.connect(
                path, timeout=LONGEST_WAIT_S, isolation_level=None, check_same_thread=False
            )
            self._file = path.stat()
            self._db = Database(connection, execute_plugins=False)
            self._db.enable_wal()
            self._db.execute("PRAGMA synchronous = FULL")
            if len(migrations.applied(self._db)) > MIGRATION_COUNT:
                raise AuditError(f"{path}: written by a later version of bordergate. Upgrade.")
            migrations.apply(self._db)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._db.close()

    @contextmanager
    def _errors(self, action: str) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise AuditError(
                f"{self._path}: the audit log cannot be {action} ({error}). "
                "Check the disk and the file, and restart the daemon if the file was moved."
            ) from error

    @contextmanager
    def _transaction(self, wait_s: float) -> Iterator[None]:
        give_up = time.monotonic() + wait_s
        if not self._lock.acquire(timeout=wait_s):
            raise sqlite3.OperationalError("database is locked")
        try:
            # SQLite would go on writing to a deleted file, where nobody could read the record.
            if not os.path.samestat(self._file, self._path.stat()):
                raise OSError("the file was replaced while in use")
            self._db.execute(f"PRAGMA busy_timeout = {int((give_up - time.monotonic()) * 1000)}")
            with self._db.conn:
                self._db.execute("BEGIN IMMEDIATE")
                yield
        finally:
            self._lock.release()

    def append(self, kind: str, body: Mapping[str, object], wait_s: float = LONGEST_WAIT_S) -> int:
        """The record is on disk when this returns its id. `wait_s` is for other writers."""
        text = json.dumps(body, separators=(",", ":"), allow_nan=False)
        with self._errors("written"), self._transaction(wait_s):
            head = self._db.execute("SELECT digest FROM records ORDER BY audit_id DESC LIMIT 1")
            [previous] = head.fetchone() or [GENESIS]
            at = datetime.now(UTC).isoformat(timespec="milliseconds")
            record = Record(self._highest_id() + 1, at, kind, text, previous).sealed()
            self._db.execute(f"INSERT INTO records ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)", record)
        return record.audit_id

    def _highest_id(self) -> int:
        row = self._db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'records'").fetchone()
        return int(row[0]) if row else 0

    def records(self, last: int | None = None) -> Iterator[Record]:
        """Oldest first, in constant memory."""
        with self._errors("read"):
            after = [self._highest_id() - last] if last else []
            where = "WHERE audit_id > ?" * len(after)
            rows = self._db.execute(
                f"SELECT {_COLUMNS} FROM records {where} ORDER BY audit_id", after
            )
            yield from map(Record._make, rows)

    def where(self, condition: str, values: Sequence[object]) -> list[Record]:
        """`condition` is SQL of our own. Anything from a user goes in `values`."""
        with self._errors("read"), self._lock:
            rows = self._db.execute(f"SELECT {_COLUMNS} FROM records WHERE {condition}", values)
            return list(map(Record._make, rows))

    def verify(self) -> Verdict:
        with self._errors("read"):
            highest_id = self._highest_id()
        return verify_chain(self.records(), highest_id)
