"""Small audit logs, written at times of a test's choosing, and ways to tamper with them."""

import sqlite3
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

from appliance.audit import clock, log
from appliance.audit.log import AuditLog


def tamper(home, statement, *values):
    with closing(sqlite3.connect(home.audit_db)) as db, db:
        return db.execute(statement, values).fetchall()


@contextmanager
def clock_moved(**by):
    """For the log, in this process."""

    class Moved(datetime):
        @classmethod
        def now(cls, zone=UTC):
            return datetime.now(zone) + timedelta(**by)

    with (
        patch.object(clock, "datetime", Moved),
        patch.object(log, "datetime", Moved),
        patch.object(clock, "EARLIEST", datetime(2000, 1, 1, tzinfo=UTC)),
    ):
        yield


def write(home, count, days_ago=0, **body):
    with clock_moved(days=-days_ago), AuditLog(home.audit_db) as opened:
        return [opened.append("note", {"decision": "refer", **body}) for _ in range(count)]
