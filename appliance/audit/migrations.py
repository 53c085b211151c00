"""The database's history. A released migration is never edited: add another."""

from contextlib import closing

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


@migrations(name="003_seals")
def _seals(db: Database) -> None:
    db.execute("ALTER TABLE records ADD COLUMN seal TEXT")
    db.execute("CREATE TABLE exhibits (sha256 TEXT PRIMARY KEY, text TEXT NOT NULL)")
    db.execute("CREATE INDEX days ON records (substr(at, 1, 10))")
    db.execute("CREATE INDEX kinds ON records (kind)")
    for name, key, more in [
        ("documents", "document", ""),
        ("officers", "officer", ""),
        ("decisions", "decision", ""),
        ("decisions_by_kind", "decision", ", kind"),
    ]:
        value = f"CASE WHEN json_valid(body) THEN json_extract(body, '$.{key}') END"
        db.execute(f"CREATE INDEX {name} ON records ({value}{more}) WHERE {value} IS NOT NULL")


def _schema() -> tuple[int, frozenset[tuple[str, str]]]:
    # To a database with nothing in it, every migration is pending.
    count = len(migrations.pending(db := Database(memory=True, execute_plugins=False)))
    migrations.apply(db)
    ours = "SELECT name, sql FROM sqlite_master WHERE tbl_name IN ('records', 'exhibits')"
    with closing(db):
        return count, frozenset(db.execute(ours))


MIGRATION_COUNT, SCHEMA = _schema()
