"""Erases old records, and leaves the chain verifiable from the first that is kept."""

import shutil
from collections.abc import Callable
from datetime import date, timedelta

from appliance.audit.database import until
from appliance.audit.errors import AuditError
from appliance.audit.log import AuditLog, select
from appliance.audit.search import DAY
from appliance.audit.verification import PRUNED, Walk, pruned_through

# Small, so that a traveller's record gets its turn in between.
_BATCH = 200
_SETTLED = timedelta(2)
_SPARE_BYTES = 200_000_000

type Ask = Callable[[], bool]


def settled_day(log: AuditLog) -> date:
    """Today, unless the clock has only just leapt ahead: a wrong one must not empty the log."""
    today = log.time().now.date()
    with log.database.reading() as db:
        clause = f"WHERE {DAY} <= ? ORDER BY {DAY} DESC"
        found = select(db, clause, (today - _SETTLED).isoformat())
        record = next(filter(log.key.vouches_for, found), None)
    return date.fromisoformat(record.at[:10]) + _SETTLED if record else date.min


def _declare(log: AuditLog, today: date, days: int, is_to_stop: Ask, officer: str | None) -> None:
    """Only a sealed time counts, so nobody can have a record erased by backdating it."""
    oldest = date.fromordinal(max(today.toordinal() - days, 1)).isoformat()
    now, through, faults = log.time().now.date().isoformat(), None, 0
    with log.database.reading() as db:
        walk = Walk(start := pruned_through(log, db), has_sealed=log.key.has_sealed)
        for record in select(db, "WHERE audit_id > ? ORDER BY audit_id", start.audit_id):
            is_sound = log.key.vouches_for(record)
            # One from the future was written while the clock was ahead, and goes with the next.
            if is_to_stop() or (is_sound and oldest <= record.at[:10] <= now):
                break
            walk.take(record)
            if is_sound and record.at[:10] < oldest:
                through, faults = record, len(walk.faults)
    if through:
        body = {"through": through.audit_id, "through_digest": through.digest, "days": days}
        found = [each.error for each in walk.faults[:faults]]
        log.append(PRUNED, body | {"faults": found, "officer": officer})


def prune(
    log: AuditLog,
    today: date,
    days: int,
    is_to_stop: Ask = lambda: False,
    officer: str | None = None,
) -> int:
    """Records what will go, and then overwrites it. Gives how many went."""
    _declare(log, today, days, is_to_stop, officer)
    with log.database.reading() as db:
        through, count = pruned_through(log, db).audit_id, 0
    oldest = f"SELECT audit_id FROM records WHERE audit_id BETWEEN 1 AND ? LIMIT {_BATCH}"
    while through and not is_to_stop():
        with log.database.writing() as db:
            gone = db.execute(f"DELETE FROM records WHERE audit_id IN ({oldest})", [through])
        if not gone.rowcount:
            break
        count += gone.rowcount
    return count


def rewrite(log: AuditLog, is_to_stop: Ask = lambda: False) -> bool:
    """An index keeps stray copies of a few deleted keys, and so may the journal. True if gone."""
    with log.database.connection("rewritten") as db:
        through = pruned_through(log, db).audit_id % 2**31
        if db.execute("PRAGMA user_version").fetchall() == [(through,)]:
            return True
        if db.execute("SELECT 1 FROM records WHERE audit_id BETWEEN 1 AND ?", [through]).fetchone():
            return False
        needed = 2 * log.path.stat().st_size + _SPARE_BYTES
        if shutil.disk_usage(log.path.parent).free < needed:
            raise AuditError(f"{log.path}: erasing needs {needed / 1e6:.0f} MB free. Make room.")

        db.execute("PRAGMA synchronous = FULL")
        with log.database.sole_writer(), until(db, is_to_stop):
            db.execute("VACUUM")
            # Writers wait while this does, so it gives way to a reader at once.
            db.execute("PRAGMA busy_timeout = 200")
            [(is_blocked, *_)] = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
            if not is_blocked:
                db.execute(f"PRAGMA user_version = {through}")
                return True
    return False
