"""Finding records. Each condition has an index, so a long log answers as quickly as a short one."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, fields
from datetime import date

from appliance.audit.chain import Record
from appliance.audit.key import HASH_DIGITS
from appliance.audit.log import AuditLog, select
from appliance.errors import InputError
from appliance.record_kinds import DECISIONS, KINDS
from rules.names import number_key

DAY = "substr(at, 1, 10)"
_END = 2**63 - 1
_LONGEST_WORD = 100
_TRANSACTION = "json_valid(body) AND json_extract(body, '$.transaction')"
# Somebody may have set the clock back, so each day is asked for its own first and last.
_IDS_OF_DAYS = f"""
    WITH RECURSIVE days(day) AS (
        SELECT (SELECT {DAY} FROM records WHERE {DAY} >= :first ORDER BY 1 LIMIT 1)
        UNION ALL
        SELECT (SELECT {DAY} FROM records WHERE {DAY} > day ORDER BY 1 LIMIT 1)
        FROM days WHERE day < :last
    )
    SELECT min((SELECT min(audit_id) FROM records WHERE {DAY} = day)),
           max((SELECT max(audit_id) FROM records WHERE {DAY} = day))
    FROM days WHERE day <= :last
"""


def _in_body(key: str) -> str:
    return f"CASE WHEN json_valid(body) THEN json_extract(body, '$.{key}') END = ?"


@dataclass(frozen=True)
class Query:
    """Every condition that is given must hold. Days are in UTC, and count whole."""

    kind: str = ""
    decision: str = ""
    officer: str = ""
    transaction: str = ""  # or the start of one
    document: str = ""  # its hash
    first_day: str = ""
    last_day: str = ""

    @classmethod
    def typed(cls, log: AuditLog, *given: str) -> "Query":
        """In the order of the fields. `document` is a number, or the hash of one."""
        named = zip((each.name for each in fields(cls)), given, strict=True)
        words = {key: " ".join(text.casefold().split()) for key, text in named if text.strip()}
        if any(len(word) > _LONGEST_WORD or not word.isprintable() for word in words.values()):
            raise InputError(f"A search takes up to {_LONGEST_WORD} printable characters.")
        for key in words.keys() & {"first_day", "last_day"}:
            words[key] = _day(words[key])
        if words.get("first_day", "") > words.get("last_day", "9"):
            raise InputError("The first day is after the last.")
        for key, known in [("kind", KINDS), ("decision", DECISIONS)]:
            if words.get(key, known[0]) not in known:
                raise InputError(f"No such {key}. Choose from {', '.join(known)}.")
        number = words.get("document")
        if number and not re.fullmatch(f"[0-9a-f]{{{HASH_DIGITS}}}", number):
            if not number_key(number):
                raise InputError("A document's number has letters or digits.")
            words["document"] = log.key.document_hash(number)
        return cls(**words)

    def _index(self) -> str:
        """The narrowest. With no statistics, SQLite could choose any."""
        usable = {
            "documents": self.document,
            "transactions": self.transaction,
            "officers": self.officer,
            "decisions_by_kind": self.decision and self.kind,
            "decisions": self.decision,
            "kinds": self.kind,
        }
        return next((f"INDEXED BY {name}" for name, can in usable.items() if can), "NOT INDEXED")

    def matches(
        self, db: sqlite3.Connection, after: int = 0, before: int = _END, order: str = ""
    ) -> Iterator[Record]:
        conditions: dict[str, object] = {
            "kind = ?": self.kind,
            **{_in_body(key): getattr(self, key) for key in ("decision", "officer", "document")},
            f"{_TRANSACTION} >= ?": self.transaction,
            f"{_TRANSACTION} < ?": self.transaction and f"{self.transaction}~",
            f"{DAY} >= ?": self.first_day,
            f"{DAY} <= ?": self.last_day,
        }
        if self.first_day or self.last_day:
            days = {"first": self.first_day, "last": self.last_day or "9999"}
            first, last = db.execute(_IDS_OF_DAYS, days).fetchone()
            after, before = max(after, (first or 0) - 1), min(before, (last or 0) + 1)
        given = {condition: value for condition, value in conditions.items() if value}
        given |= {"audit_id > ?": after, "audit_id < ?": before}
        clause = f"{self._index()} WHERE {' AND '.join(given)} ORDER BY audit_id {order}"
        return select(db, clause, *given.values())


def _day(text: str) -> str:
    with suppress(ValueError):
        return date.fromisoformat(text).isoformat()
    raise InputError("Write a day as YYYY-MM-DD.")


def latest(
    log: AuditLog, query: Query, count: int, before: int | None = None, skipping: int = 0
) -> list[Record]:
    """Newest first."""
    with log.database.reading() as db:
        order = f"DESC LIMIT {count:d} OFFSET {min(skipping, _END):d}"
        return list(query.matches(db, before=before or _END, order=order))


def matching(log: AuditLog, query: Query, after: int = 0, before: int = _END) -> Iterator[Record]:
    """Oldest first, in constant memory."""
    with log.database.reading() as db:
        yield from query.matches(db, after, before)
