"""The one append function that every process uses, and reading back."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from filelock import FileLock

from appliance.audit.chain import COLUMNS, HEAD_LOST, Record, compact, sha256
from appliance.audit.clock import Clock, Reading
from appliance.audit.database import LONGEST_WAIT_S, Database
from appliance.audit.errors import AuditError as AuditError
from appliance.audit.errors import BusyError
from appliance.audit.head import Checkpoint, Head
from appliance.audit.key import UnitKey
from appliance.errors import BordergateError
from appliance.unit.bundles.keys import make_signing_key, read_signing_key
from engines.files import put_in_place

CLOCK_SET = "clock_set"
_NOT_AS_WRITTEN = "NOT AS THIS UNIT WROTE IT. Run `bordergate audit verify`."
_INSERT = f"INSERT OR ABORT INTO records ({COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)"


def select(db: sqlite3.Connection, clause: str, *values: object) -> Iterator[Record]:
    """`clause` is SQL of our own. Anything from a user goes in `values`."""
    return map(Record._make, db.execute(f"SELECT {COLUMNS} FROM records {clause}", values))


def _last(db: sqlite3.Connection) -> Record | None:
    return next(select(db, "ORDER BY audit_id DESC LIMIT 1"), None)


def highest_id(db: sqlite3.Connection) -> int:
    """That the database remembers, whether or not its record is there."""
    query = "SELECT CAST(seq AS INTEGER) FROM sqlite_sequence WHERE name = 'records'"
    return int((db.execute(query).fetchone() or [0])[0] or 0)


class AuditLog:
    def __init__(self, path: Path) -> None:
        """The head lies beside it, and the key in `keys` there."""
        self.path = path = path.resolve()
        self._key_file, self._head_file = path.parent / "keys/audit.pem", path.with_suffix(".head")
        self._clock = Clock()
        self._signing: tuple[UnitKey, Head] | None = None
        self.fault: str | None = None  # why the last write failed, until one succeeds
        with FileLock(path.with_suffix(".lock")):
            self.database = Database(path)
            try:
                self._set_up()
            except BaseException:
                self.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def _set_up(self) -> None:
        staged = self._key_file.with_suffix(".new")
        with self.database.reading() as db:
            last = _last(db)
        has_head = self._head_file.exists()
        if not self._key_file.exists():
            if not staged.exists() and (has_head or (last and last.seal)):
                return
            self._adopt(staged, last)
        with suppress(AuditError), self.database.errors("opened"):
            self._clock.read(self._after(self.head.read(), last))

    def _adopt(self, staged: Path, last: Record | None) -> None:
        """Makes the key and the first head, and seals any older records. It happens only once."""
        with self.database.errors("opened"):
            key = UnitKey(make_signing_key(staged))
            if last:
                with self.database.writing() as db:
                    db.create_function("seal", 1, key.seal)
                    db.execute("UPDATE records SET seal = seal(digest)")
                    top = max(last.audit_id, highest_id(db))
                at = last.at if last.digest == last.true_digest() else Checkpoint().at
                Head(self._head_file, key).create(Checkpoint(top, str(last.digest), at))
            else:
                Head(self._head_file, key).create(Checkpoint())
            put_in_place(staged, self._key_file)

    def _keys(self) -> tuple[UnitKey, Head]:
        if not self._signing:
            try:
                key = UnitKey(read_signing_key(self._key_file))
            except (BordergateError, OSError) as error:
                raise AuditError(
                    f"{self._key_file}: the audit log's key is missing or damaged. Put it back, "
                    "or start a new log: see docs/audit.md."
                ) from error
            head = Head(self._head_file, key)
            if head.is_anothers():
                with self.database.reading() as db:
                    if not any(map(key.has_sealed, filter(None, [_last(db)]))):
                        raise AuditError(f"{self._key_file}: not this log's key. Put that back.")
            self._signing = key, head
        return self._signing

    @property
    def key(self) -> UnitKey:
        return self._keys()[0]

    @property
    def head(self) -> Head:
        return self._keys()[1]

    def time(self) -> Reading:
        with suppress(AuditError, OSError):
            return self._clock.read(self.head.read())
        return self._clock.read()

    def _after(self, head: Checkpoint | None, last: Record | None) -> Checkpoint:
        """Where the chain goes on. A tail that was cut off stays a gap for ever."""
        tip = head or Checkpoint()
        if last and last.audit_id > tip.audit_id:
            tip = tip._replace(audit_id=last.audit_id, digest=str(last.digest))
            if self.key.vouches_for(last):
                clock_set = last.audit_id if last.kind == CLOCK_SET else tip.clock_set
                tip = tip._replace(at=last.at, clock_set=clock_set)
        return tip if head else tip._replace(digest=HEAD_LOST)

    @contextmanager
    def _noting_faults(self, wait_s: float) -> Iterator[None]:
        try:
            yield
        except AuditError as error:
            if wait_s >= LONGEST_WAIT_S or not isinstance(error, BusyError):
                self.fault = str(error)
            raise

    def check(self) -> None:
        """Sets `fault` without waiting for a write to fail, where that can be seen."""
        with suppress(AuditError), self._noting_faults(LONGEST_WAIT_S), self.database.writing():
            pass

    def append(
        self,
        kind: str,
        body: Mapping[str, object],
        wait_s: float = LONGEST_WAIT_S,
        exhibits: Iterable[str] = (),
    ) -> int:
        """The record is on disk when this returns its id. `wait_s` is for other writers.

        `exhibits` are texts that it cites by their SHA-256, and each is stored once.
        """
        text = compact(body)
        with self._noting_faults(wait_s), self.database.writing(wait_s) as db:
            tip = self._after(self.head.read(to_write=True), _last(db))
            audit_id = max(tip.audit_id, highest_id(db)) + 1
            now = datetime.now(UTC) if kind == CLOCK_SET else self._clock.read(tip).now
            record = Record(
                audit_id, now.isoformat(timespec="milliseconds"), kind, text, tip.digest
            )
            digest = record.true_digest()
            values = record._replace(digest=digest, seal=self.key.seal(digest))
            db.execute(_INSERT, values)
            cited = ((sha256(each), each) for each in exhibits)
            db.executemany("INSERT OR IGNORE INTO exhibits VALUES (?, ?)", cited)
        self.fault = None
        # The record stands whatever happens here, and the next one brings the head up to date.
        with suppress(OSError):
            clock_set = audit_id if kind == CLOCK_SET else tip.clock_set
            self.head.advance(Checkpoint(audit_id, digest, record.at, clock_set))
        return audit_id

    def records(self) -> Iterator[Record]:
        """Oldest first, in constant memory."""
        with self.database.reading() as db:
            yield from select(db, "ORDER BY audit_id")

    def row(self, record: Record) -> dict[str, Any]:
        """For a reader, who is told if it is not to be believed."""
        with suppress(AuditError):
            if not self.key.vouches_for(record):
                return record.as_row() | {"error": _NOT_AS_WRITTEN}
        return record.as_row()

    def latest(self, kind: str, db: sqlite3.Connection) -> Record | None:
        """Of those that are as this unit wrote them."""
        found = select(db, "WHERE kind = ? ORDER BY audit_id DESC", kind)
        return next(filter(self.key.vouches_for, found), None)

    def exhibit(self, digest: object) -> str | None:
        with self.database.reading() as db:
            row = db.execute("SELECT text FROM exhibits WHERE sha256 = ?", [digest]).fetchone()
        return row[0] if row and sha256(str(row[0])) == digest else None
