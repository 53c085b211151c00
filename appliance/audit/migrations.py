"""The database's history. A released migration is never edited: add another."""

from sqlite_utils import Database, Migrations

migrations = Migrations("audit")


@migrations(name="001_records")
def _records(db: Database) -> None:
    # AUTOINCREMENT remembers the highest id, so that a deleted tail leaves a gap.
    db.execute(
        """CREATE TABLE records (
            audit_id INTEGER PRIMARY KEY AUTOINCREMENT,
            at TEXT NOT NULL,
            kind TEXT NOT NULL,
            body TEXT NOT NULL,
            previous TEXT NOT NULL,
            digest TEXT NOT NULL
        )"""
    )


@migrations(name="002_transactions")
def _transactions(db: Database) -> None:
    # A damaged record must not keep the log from opening.
    db.execute(
        """CREATE INDEX transactions ON records (json_extract(body, '$.transaction'))
        WHERE json_valid(body)"""
    )


# To a database with nothing in it, every migration is pending.
MIGRATION_COUNT = len(migrations.pending(Database(memory=True, execute_plugins=False)))
