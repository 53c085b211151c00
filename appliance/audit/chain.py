"""Each record's digest covers its own columns and the digest before it."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

GENESIS = "0" * 64


class Record(NamedTuple):
    audit_id: int
    at: str
    kind: str
    body: str
    previous: str
    digest: str = ""

    def as_row(self) -> dict[str, Any]:
        row = self._asdict()
        try:
            return {"audit_id": self.audit_id, **json.loads(row.pop("body")), **row}
        except (ValueError, TypeError):
            return row | {"error": "This record is damaged. Run `bordergate audit verify`."}

    def sealed(self) -> "Record":
        text = "\n".join(map(str, self[:-1]))
        return self._replace(digest=hashlib.sha256(text.encode()).hexdigest())


@dataclass(frozen=True)
class Verdict:
    valid: bool
    records: int  # found sound before any fault
    head: str
    audit_id: int | None = None
    error: str | None = None


def verify_chain(records: Iterable[Record], highest_id: int) -> Verdict:
    count, head, fault = 0, GENESIS, None
    for record in records:
        if record.audit_id != count + 1:
            fault = "is missing"
        elif record != record.sealed():
            fault = "was changed"
        elif record.previous != head:
            fault = "does not follow the one before it"
        if fault:
            break
        count, head = count + 1, record.digest
    if fault is None and count >= highest_id:
        return Verdict(True, count, head)
    return Verdict(False, count, head, count + 1, f"Record {count + 1} {fault or 'is missing'}.")
