"""Finding records, and giving them out as JSON Lines or CSV."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from appliance.audit.chain import Record
from appliance.audit.log import AuditLog

_BATCH, _UUID_LENGTH = 500, 36
_BEGINS = "json_valid(body) AND instr(json_extract(body, '$.transaction'), ?) = 1"
COLUMNS = ("audit_id", "at", "kind", "decision", "officer", "profile", "transaction", "notes")


@dataclass(frozen=True)
class Query:
    """Every condition that is given must hold. Days are in UTC, and count whole."""

    kind: str = ""
    decision: str = ""
    officer: str = ""
    transaction: str = ""
    first_day: date | None = None
    last_day: date | None = None

    def conditions(self) -> dict[str, object]:
        def in_body(key: str) -> str:
            return f"json_valid(body) AND json_extract(body, '$.{key}') = ?"

        # The pages show only the start of an id. The index is for a whole one.
        is_whole = len(self.transaction) == _UUID_LENGTH
        every = {
            "kind = ?": self.kind,
            **{in_body(key): getattr(self, key) for key in ("decision", "officer")},
            (in_body("transaction") if is_whole else _BEGINS): self.transaction,
            "substr(at, 1, 10) >= ?": self.first_day and self.first_day.isoformat(),
            "substr(at, 1, 10) <= ?": self.last_day and self.last_day.isoformat(),
        }
        return {condition: value for condition, value in every.items() if value}


def _page(log: AuditLog, query: Query, past: str, audit_id: int, order: str) -> list[Record]:
    conditions = query.conditions() | {f"audit_id {past} ?": audit_id}
    return log.where(
        f"{' AND '.join(conditions)} ORDER BY audit_id {order}", [*conditions.values()]
    )


def latest(log: AuditLog, query: Query, count: int, before: int | None = None) -> list[Record]:
    """Newest first."""
    return _page(log, query, "<", before or 2**63 - 1, f"DESC LIMIT {count:d}")


def batches(log: AuditLog, query: Query, after: int = 0) -> Iterator[list[Record]]:
    """Oldest first, in constant memory, and with no transaction left open in between."""
    while batch := _page(log, query, ">", after, f"LIMIT {_BATCH}"):
        yield batch
        after = batch[-1].audit_id


def summary(row: Mapping[str, Any]) -> dict[str, str]:
    """A record's `COLUMNS`."""
    notes = [
        f"{check['name']}: {check['code']}"
        for check in row.get("checks", ())
        if check["result"] != "passed" and check["level"] != "log_only"
    ]
    told = (row.get(key) for key in ("error", "bundle", "reason", "result"))
    return {key: str(row.get(key) or "") for key in COLUMNS} | {
        "profile": row.get("versions", {}).get("profile", {}).get("name", ""),
        "notes": ", ".join(filter(None, [*told, row.get("after", "")[:16], *notes])),
    }


def _as_csv(lines: Iterable[Iterable[str]]) -> str:
    """A cell that a spreadsheet would take for a formula is marked as text."""
    marked = ([f"'{c}" if c.lstrip()[:1] in (*"=+-@",) else c for c in line] for line in lines)
    csv.writer(text := io.StringIO()).writerows(marked)
    return text.getvalue()


def exported(log: AuditLog, query: Query, *, as_csv: bool) -> Iterator[str]:
    if as_csv:
        yield _as_csv([COLUMNS])
    for batch in batches(log, query):
        rows = [record.as_row() for record in batch]
        if as_csv:
            yield _as_csv(summary(row).values() for row in rows)
        else:
            yield "".join(f"{json.dumps(row)}\n" for row in rows)
