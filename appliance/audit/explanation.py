"""An old decision, with what was in force when it was made."""

import json
from typing import Any

from appliance.audit.log import AuditLog, select
from appliance.audit.search import Query, latest
from appliance.audit.verification import pruned_through
from appliance.errors import BordergateError

_MOST_RELATED = 100


def _in_force(log: AuditLog, versions: dict[str, Any]) -> dict[str, Any]:
    """None for what the log does not hold: an older version kept only the digests."""
    rules, files = (log.exhibit(versions.get(key)) for key in ("rule_packs", "files"))
    return {
        "profile": log.exhibit(versions["profile"]["sha256"]),
        "rule_packs": json.loads(rules) if rules else None,
        "files": {name: f["sha256"] for name, f in json.loads(files).items()} if files else None,
    }


def explained(log: AuditLog, audit_id: int) -> dict[str, Any]:
    """The record's own keys, with `in_force` and `related`."""
    with log.database.reading() as db:
        record = next(select(db, "WHERE audit_id = ?", audit_id), None)
        if not record:
            is_pruned = audit_id <= pruned_through(log, db).audit_id
            cause = "was pruned" if is_pruned else "is not in the log. See `bordergate audit list`"
            raise BordergateError(f"Record {audit_id} {cause}.")
    if not log.key.vouches_for(record):
        raise BordergateError(
            f"Record {audit_id} is not as this unit wrote it. Run `bordergate audit verify`."
        )
    row = record.as_row()
    query = Query(transaction=row.get("transaction", ""))
    related = reversed(latest(log, query, _MOST_RELATED)) if query.transaction else ()
    return row | {
        "in_force": _in_force(log, row["versions"]) if "versions" in row else None,
        "related": [log.row(each) for each in related if each.audit_id != audit_id],
    }
