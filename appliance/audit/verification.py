"""Finds each place where a chain is not as its unit wrote it."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from appliance.audit.chain import GENESIS, HEAD_LOST, Record, sha256
from appliance.audit.head import Checkpoint
from appliance.audit.log import AuditLog, highest_id, select
from appliance.audit.migrations import SCHEMA

PRUNED = "pruned"
_MOST_FAULTS = 20
_CITED = (
    f"json_extract(body, '$.versions.{k}')" for k in ("profile.sha256", "rule_packs", "files")
)
# A record that names no bundle is from before these texts were kept.
_CITES_WHAT_IS_GONE = f"""
    SELECT audit_id FROM records
    WHERE json_valid(body) AND json_extract(body, '$.versions.bundle') IS NOT NULL
    AND ({" OR ".join(f"{each} NOT IN (SELECT sha256 FROM exhibits)" for each in _CITED)}) LIMIT 1
"""


class Fault(NamedTuple):
    audit_id: int | None
    error: str


@dataclass(frozen=True)
class Verdict:
    valid: bool
    records: int  # found sound before any fault
    head: str
    audit_id: int | None = None
    error: str | None = None
    later_errors: tuple[str, ...] = ()
    pruned_through: int = 0


class Walk:
    """Takes records in order, in constant memory."""

    def __init__(
        self,
        start: Checkpoint,
        signed: Iterable[Checkpoint] = (),
        has_sealed: Callable[[Record], bool] = lambda _: True,
        *,
        is_whole: bool = True,
    ) -> None:
        """Those up to `start` may have been pruned. A selection is not whole."""
        self.start, self._has_sealed, self._is_whole = start, has_sealed, is_whole
        self._signed: dict[int, set[str]] = {}
        for each in signed:
            self._signed.setdefault(each.audit_id, set()).add(each.digest)
        self._last_id, self._last_digest = 0, GENESIS
        self._count, self._head = 0, start.digest
        self.faults: list[Fault] = []
        self.lacks_head = False

    def note(self, audit_id: int | None, error: str) -> None:
        if len(self.faults) < _MOST_FAULTS:
            self.faults.append(Fault(audit_id, error))

    def _expect(self, audit_id: int, remark: str = "") -> None:
        first = max(self._last_id, self.start.audit_id) + 1
        if self._is_whole and first < audit_id:
            more = f", and those up to {audit_id - 1}" * (first < audit_id - 1)
            self.note(first, f"Record {first} is missing{more}{remark}.")

    def _fault_in(self, record: Record) -> str | None:
        before = {self.start.audit_id: self.start.digest, self._last_id: self._last_digest}
        if record.digest != record.true_digest():
            return "was changed or moved"
        if not self._has_sealed(record):
            return "lacks this unit's seal: it was inserted or rewritten"
        if record.audit_id <= self._last_id:
            return "is out of order"
        if record.previous == HEAD_LOST:
            return "follows a loss of the head, so records before it may have been cut off"
        if (before.get(record.audit_id - 1) or record.previous) != record.previous:
            return "does not follow the one before it"
        if self._signed.get(record.audit_id, {record.digest}) != {record.digest}:
            return "is not the one that was signed: it, or one before it, was rewritten"
        return None

    def take(self, record: Record) -> None:
        self._expect(record.audit_id)
        if fault := self._fault_in(record):
            self.note(record.audit_id, f"Record {record.audit_id} {fault}.")
        if record.audit_id > self._last_id:
            # One fault is named once, and not again in the record after it.
            self._last_id, self._last_digest = record.audit_id, "" if fault else record.digest
        if not self.faults:
            self._count, self._head = self._count + 1, record.digest

    def end(self, highest: int = 0) -> None:
        self._expect(max(highest, 0, *self._signed) + 1, ": the end was cut off")
        if self.lacks_head:
            self.note(None, "The head is missing or damaged, so the end may have been cut off.")

    def verdict(self) -> Verdict:
        audit_id, error = self.faults[0] if self.faults else (None, None)
        later = tuple(each.error for each in self.faults[1:])
        found = self._count, self._head, audit_id, error, later, self.start.audit_id
        return Verdict(not self.faults, *found)


def pruned_through(log: AuditLog, db: sqlite3.Connection) -> Checkpoint:
    body = json.loads(record.body) if (record := log.latest(PRUNED, db)) else None
    return Checkpoint(body["through"], body["through_digest"]) if body else Checkpoint()


def walk_of(
    log: AuditLog, db: sqlite3.Connection, carried: Iterable[Checkpoint] = (), is_whole: bool = True
) -> Walk:
    """Before `db` is first read: a head that was read after the records could be ahead of them."""
    head = log.head.read()
    signed = [*carried, *filter(None, [head])]
    walk = Walk(pruned_through(log, db), signed, log.key.has_sealed, is_whole=is_whole)
    walk.lacks_head = not head
    return walk


def _other_faults(db: sqlite3.Connection) -> Iterator[Fault]:
    if any(sha256(str(text)) != digest for digest, text in db.execute("SELECT * FROM exhibits")):
        yield Fault(None, "A kept profile, rule or inventory was changed.")
    for [audit_id] in db.execute(_CITES_WHAT_IS_GONE):
        yield Fault(audit_id, f"Record {audit_id} cites a profile, rule or inventory that is gone.")
    is_ours = SCHEMA.issubset(db.execute("SELECT name, sql FROM sqlite_master"))
    if not is_ours or db.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
        yield Fault(
            None, "An index or a table is changed or damaged, so searches may miss records."
        )


def verify(log: AuditLog, carried: Iterable[Checkpoint] = ()) -> Verdict:
    """It writes nothing, so that it leaves evidence as it found it."""
    with log.database.reading() as db:
        walk = walk_of(log, db, carried)
        for record in select(db, "ORDER BY audit_id"):
            walk.take(record)
        walk.end(highest_id(db))
        for fault in _other_faults(db):
            walk.note(*fault)
    return walk.verdict()
