"""Each record's digest covers its own columns and the digest before it."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

GENESIS = "0" * 64
# Stands as `previous` after the head was lost, so that a new head can never hide a cut.
HEAD_LOST = "f" * 64
_OF_THE_CHAIN = ("audit_id", "at", "kind", "previous", "digest")


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def compact(body: object) -> str:
    return json.dumps(body, separators=(",", ":"), allow_nan=False)


class Record(NamedTuple):
    audit_id: int
    at: str
    kind: str
    body: str
    previous: str
    digest: str = ""
    seal: str | None = None  # only the unit's key makes one, or checks it

    @classmethod
    def of_row(cls, row: Mapping[str, Any]) -> Self:
        """Raises KeyError and ValueError."""
        body = compact({key: value for key, value in row.items() if key not in _OF_THE_CHAIN})
        return cls(body=body, **{key: row[key] for key in _OF_THE_CHAIN})

    def as_row(self) -> dict[str, Any]:
        row = {key: str(getattr(self, key)) for key in _OF_THE_CHAIN[1:]}
        try:
            return {"audit_id": self.audit_id, **json.loads(self.body), **row}
        except (ValueError, TypeError, RecursionError):
            error = "This record is damaged. Run `bordergate audit verify`."
            return {"audit_id": self.audit_id, **row, "error": error}

    def true_digest(self) -> str:
        return sha256("\n".join(map(str, self[:5])))


COLUMNS = ", ".join(Record._fields)
