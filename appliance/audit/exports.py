"""Gives records out, and checks such a file elsewhere with the unit's public key alone."""

import hashlib
import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from itertools import batched
from pathlib import Path
from typing import Any

from appliance.audit import summary
from appliance.audit.chain import Record
from appliance.audit.head import Checkpoint
from appliance.audit.key import PublicKey
from appliance.audit.log import AuditLog, highest_id
from appliance.audit.search import Query, matching
from appliance.audit.verification import Verdict, Walk, walk_of
from appliance.errors import InputError

_BATCH, _LONGEST_LINE = 100, 4_000_000
_SIGNED = "signed"

type Warn = Callable[[str], None]


def _signed_rows(log: AuditLog, query: Query, warn: Warn) -> Iterator[dict[str, Any]]:
    """The last one bears the signature. The unit signs any fault that it found, and hides none."""
    digests, count = hashlib.sha256(), 0
    row: dict[str, Any] = {}
    with log.database.reading() as db:
        walk = walk_of(log, db, is_whole=query == Query())
        for record in query.matches(db):
            yield from [row] if row else ()
            walk.take(record)
            digests.update(str(record.digest).encode())
            row, count = record.as_row(), count + 1
        walk.end(highest_id(db))
        [(last,)] = db.execute("SELECT coalesce(max(audit_id), 0) FROM records")
    claims = {
        "at": log.time().now.isoformat(timespec="seconds"),
        "query": {key: value for key, value in asdict(query).items() if value},
        "start": walk.start[:2],
        "end": last,
        "records": count,
        "sha256": digests.hexdigest(),
        "faults": walk.faults,
    }
    for fault in walk.faults:
        warn(fault.error)
    yield row | {_SIGNED: log.key.signed("export", claims)}


def exported(
    log: AuditLog, query: Query, warn: Warn = lambda _: None, *, as_csv: bool
) -> Iterator[str]:
    if not as_csv:
        for rows in batched(_signed_rows(log, query, warn), _BATCH):
            yield "".join(f"{json.dumps(row)}\n" for row in rows)
        return
    yield summary.as_csv([summary.COLUMNS])
    for records in batched(matching(log, query), _BATCH):
        yield summary.as_csv(summary.summary(log.row(each)).values() for each in records)


def is_later(checkpoint: Checkpoint, claims: dict[str, Any]) -> bool:
    """Than an export, of which it can then say nothing."""
    return bool(checkpoint.audit_id > claims["end"] and checkpoint.at[:19] >= claims["at"][:19])


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    with path.open(encoding=encoding, errors="replace") as text:
        for number, line in enumerate(iter(lambda: text.readline(_LONGEST_LINE), ""), 1):
            if len(line) == _LONGEST_LINE:
                raise InputError(f"line {number} is too long to be a record.", path)
            if line.strip():
                yield number, line


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Another reader might believe the first of two, and we would have checked the last."""
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return found


def _parsed(line: str) -> tuple[Record | None, object] | None:
    """A selection that is empty has a signature and no record."""
    try:
        row = json.loads(line, object_pairs_hook=_each_key_once)
        if (signed := row.pop(_SIGNED, None)) and not row:
            return None, signed
        record = Record.of_row(row)
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        return None
    return (record, signed) if type(record.audit_id) is int else None


def _claims(path: Path, key: PublicKey) -> dict[str, Any]:
    """Raises ValueError."""
    first, last = next(_lines(path), None), deque(_lines(path), maxlen=1)
    if not first:
        raise InputError("it is empty.", path)
    if not (ending := _parsed(last[0][1])) and not _parsed(first[1]):
        raise InputError("not JSON Lines from `audit export`. A CSV cannot be verified.", path)
    if not (ending and ending[1]):
        raise ValueError("its last line has no signature, so it was cut short or added to")
    return key.claims("export", ending[1])


def verify_export(
    path: Path, key: PublicKey, carried: Iterable[Checkpoint] = ()
) -> tuple[Verdict, dict[str, Any]]:
    """Also gives what the unit signed: when, and which selection."""
    try:
        claims = _claims(path, key)
    except ValueError as error:
        return Verdict(False, 0, "", None, f"The export cannot be trusted: {error}."), {}
    earlier = (each for each in carried if not is_later(each, claims))
    walk = Walk(Checkpoint(*claims["start"]), earlier, is_whole=not claims["query"])
    for audit_id, fault in claims["faults"]:
        walk.note(audit_id, f"On the unit: {fault}")
    digests, signatures = hashlib.sha256(), 0
    for number, line in _lines(path):
        if not (parsed := _parsed(line)):
            walk.note(None, f"Line {number} is not a record.")
            continue
        if record := parsed[0]:
            walk.take(record)
            digests.update(str(record.digest).encode(errors="replace"))
        signatures += parsed[1] is not None
    walk.end()
    if not walk.faults and (digests.hexdigest(), signatures) != (claims["sha256"], 1):
        walk.note(None, f"These are not the {claims['records']} records that the unit signed.")
    return walk.verdict(), claims
