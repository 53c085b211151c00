"""The SQLite file: one connection that writes, and one for each reader."""

import os
import sqlite3
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import sqlite_utils
from filelock import FileLock, Timeout

from appliance.audit.errors import AuditError, BusyError
from appliance.audit.migrations import MIGRATION_COUNT, migrations

LONGEST_WAIT_S = 5
_LOOK_S, _POLL_S = 0.1, 0.001
_STEPS_BETWEEN_ASKING = 1000
_LONGEST_JOURNAL_BYTES = 16_000_000
_LOCKED = "the audit log cannot be written (database is locked)."
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class _Stamp(NamedTuple):
    file: tuple[int, ...]
    journal: int | None


def _is_empty(path: Path) -> bool:
    return not (path.exists() and path.stat().st_size)


def code_of(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


@contextmanager
def until(db: sqlite3.Connection, is_to_stop: Callable[[], bool]) -> Iterator[None]:
    """What is under way then is rolled back, and the block is left."""
    db.set_progress_handler(is_to_stop, _STEPS_BETWEEN_ASKING)
    try:
        yield
    except sqlite3.OperationalError as error:
        if code_of(error) != sqlite3.SQLITE_INTERRUPT:
            raise
    finally:
        db.set_progress_handler(None, 0)


def _check_pages(db: sqlite3.Connection, is_to_stop: Callable[[], bool]) -> None:
    with until(db, is_to_stop):
        if db.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
            error = sqlite3.DatabaseError("the file is damaged")
            error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
            raise error


class Database:
    def __init__(self, path: Path) -> None:
        """One process at a time may make one: two would race to switch on WAL and to migrate."""
        self.path, self._lock = path, Lock()
        self._damaged: _Stamp | None = None
        self._has_written = False
        with self.errors("opened"):
            is_empty, journal = _is_empty(path), Path(f"{path}-wal")
            if is_empty and not _is_empty(journal):
                raise OSError(f"it is gone or emptied, and {journal.name} still holds records")
            # Closing any descriptor of the file would drop this process's SQLite locks on it.
            if not path.exists():
                path.touch(mode=0o600)
            self._writer: sqlite3.Connection | None = self._migrated(self._connect(is_new=is_empty))
            # The journal appears with the first read.
            self._writer.execute("PRAGMA user_version").fetchall()
            self._seen = self._stamp()

    @contextmanager
    def errors(self, action: str) -> Iterator[None]:
        try:
            yield
        except Timeout as error:
            raise BusyError(f"{self.path}: {_LOCKED}") from error
        except (sqlite3.Error, OSError, OverflowError) as error:
            kind = BusyError if code_of(error) == sqlite3.SQLITE_BUSY else AuditError
            raise kind(
                f"{self.path}: the audit log cannot be {action} ({error}). "
                "Check the disk and the file: see docs/audit.md."
            ) from error

    def _connect(self, options: str = "mode=rw", *, is_new: bool = False) -> sqlite3.Connection:
        # SQLite would delete the journal of an empty file, and with it the latest records.
        if not (is_new or self.path.stat().st_size):
            raise OSError("the file was emptied")
        # SQLite gave these the file's mode, and would leave them read-only once it no longer is.
        for each in (Path(f"{self.path}-{name}") for name in ("wal", "shm")):
            with suppress(OSError):
                if not each.stat().st_mode & stat.S_IWUSR:
                    each.chmod(0o600)
        db = sqlite3.connect(
            f"{self.path.as_uri()}?{options}",
            timeout=LONGEST_WAIT_S,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        db.text_factory = lambda data: data.decode(errors="replace")
        # The journal must not be folded into a damaged file, which may yet be put right.
        db.setconfig(sqlite3.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, True)
        # We have none, and one that was planted could swallow a record.
        db.setconfig(sqlite3.SQLITE_DBCONFIG_ENABLE_TRIGGER, False)
        return db

    def _migrated(self, db: sqlite3.Connection) -> sqlite3.Connection:
        try:
            tables = sqlite_utils.Database(db, execute_plugins=False)
            if len(migrations.applied(tables)) > MIGRATION_COUNT:
                raise AuditError(f"{self.path}: written by a later version of bordergate. Upgrade.")
            db.execute("PRAGMA synchronous = FULL")
            if migrations.pending(tables):
                self._be_alone(db)
                migrations.apply(tables)
                self._has_written = True
            tables.enable_wal()
            db.execute("PRAGMA secure_delete = ON")
            db.execute(f"PRAGMA journal_size_limit = {_LONGEST_JOURNAL_BYTES}")
        except BaseException:
            db.close()
            raise
        return db

    def _be_alone(self, db: sqlite3.Connection) -> None:
        """An older daemon would go on writing the older format. SQLite leaves WAL only if alone."""
        try:
            db.execute("PRAGMA journal_mode = DELETE").fetchall()
        except sqlite3.OperationalError as error:
            if code_of(error) != sqlite3.SQLITE_BUSY:
                raise
            advice = "Stop the daemon of the earlier version, so that it can be upgraded"
            raise AuditError(f"{self.path}: it is in use. {advice}.") from error

    def _stamp(self) -> _Stamp:
        file, journal = self.path.stat(), Path(f"{self.path}-wal")
        return _Stamp(
            (file.st_ino, file.st_mtime_ns, file.st_size, file.st_mode),
            journal.stat().st_ino if journal.exists() else None,
        )

    def _let_go(self, *, is_sound: bool) -> None:
        if self._writer:
            self._writer.setconfig(sqlite3.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, not is_sound)
            self._writer.close()
            self._writer = None

    def _current(self) -> sqlite3.Connection:
        """SQLite would go on writing beside a file that is deleted or overwritten."""
        if (stamp := self._stamp()) == self._damaged:
            raise OSError("the file is damaged")
        if self._writer and stamp == self._seen:
            return self._writer
        self._let_go(is_sound=stamp.file == self._seen.file)
        if not (self.path.stat().st_mode & stat.S_IWUSR and os.access(self.path, os.W_OK)):
            raise OSError("the file is read-only")
        # The journal may have a sound copy of the header, so this reads the file without it.
        with closing(self._connect("immutable=1")) as bare:
            bare.execute("PRAGMA writable_schema = ON")
            bare.execute("PRAGMA user_version").fetchall()
        with closing(self._connect()) as db:
            give_up = time.monotonic() + _LOOK_S
            _check_pages(db, lambda: time.monotonic() > give_up)
        self._writer = self._migrated(self._connect())
        self._seen = self._stamp()
        return self._writer

    def sole_writer(self, wait_s: float = LONGEST_WAIT_S) -> AbstractContextManager[object]:
        """SQLite before 3.51.3 can lose a commit that races another connection's checkpoint."""
        return FileLock(self.path.with_suffix(".writing.lock")).acquire(wait_s, _POLL_S)

    @contextmanager
    def writing(self, wait_s: float = LONGEST_WAIT_S) -> Iterator[sqlite3.Connection]:
        """A transaction, which is on disk once the block is left."""
        give_up = time.monotonic() + wait_s
        if not self._lock.acquire(timeout=wait_s):
            raise BusyError(f"{self.path}: {_LOCKED}")
        try:
            with self.errors("written"), self.sole_writer(max(give_up - time.monotonic(), 0)):
                db = self._current()
                db.execute(f"PRAGMA busy_timeout = {int((give_up - time.monotonic()) * 1000)}")
                with db:
                    db.execute("BEGIN IMMEDIATE")
                    yield db
                self._seen, self._has_written = self._stamp(), True
        finally:
            self._lock.release()

    @contextmanager
    def connection(self, action: str) -> Iterator[sqlite3.Connection]:
        """If it meets damage, nothing more is written until the file changes or passes a scan."""
        with self.errors(action), closing(self._connect()) as db:
            try:
                yield db
            except sqlite3.DatabaseError as error:
                if code_of(error) in _DAMAGED:
                    self._damaged = self._stamp()
                raise

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """The log as it stands at the first query. No writer waits for it."""
        with self.connection("read") as db:
            db.execute("BEGIN")
            yield db

    def scan(self, is_to_stop: Callable[[], bool]) -> None:
        """Reads every page. Raises AuditError if one is damaged."""
        with self.reading() as db:
            _check_pages(db, is_to_stop)
        if not is_to_stop():
            self._damaged = None

    def close(self) -> None:
        """One that has only read leaves the files as it found them."""
        with self._lock:
            try:
                is_sound = self._damaged != self._stamp() == self._seen
            except OSError:
                is_sound = False
            self._let_go(is_sound=is_sound and self._has_written)
