"""The list of lost documents and the watch list, each an indexed SQLite file."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from decimal import Decimal
from pathlib import Path

from appliance.errors import BordergateError
from appliance.rulebook.entries import Entry, list_number, list_state
from engines.files import put_in_place, staging_name
from rules.names import name_key, same_name, words_of
from rules.tactical.record import LISTS, Fields, Value

_FORMAT = 1
_MOST_NAMED = 5


class ListError(BordergateError):
    """Its message quotes no entry."""


def list_path(folder: Path, kind: str) -> Path:
    return folder / "lists" / f"{kind}.db"


def write_list(path: Path, entries: Iterable[Entry]) -> int:
    """Whole, or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    staged = staging_name(path)
    try:
        staged.touch(0o600)
        with closing(sqlite3.connect(staged)) as db, db:
            db.executescript(
                f"PRAGMA journal_mode = OFF; PRAGMA user_version = {_FORMAT};"
                f"CREATE TABLE entries ({', '.join(f'{name} TEXT' for name in Entry._fields)})"
            )
            places = ", ".join("?" * len(Entry._fields))
            count = db.executemany(f"INSERT INTO entries VALUES ({places})", entries).rowcount
            db.execute("CREATE INDEX by_number ON entries (number)")
            db.execute("CREATE INDEX by_surname ON entries (surname_key)")
        put_in_place(staged, path)
    finally:
        staged.unlink(missing_ok=True)
    return count


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as db:
            if db.execute("PRAGMA user_version").fetchone() != (_FORMAT,):
                raise sqlite3.DatabaseError("not a list that this version reads")
            yield db
    except sqlite3.Error as error:
        raise ListError(f"{path}: {error}. Run `bordergate lists import` again.") from error


def sizes(folder: Path) -> dict[str, int]:
    """Of the lists that are loaded. Raises ListError for one that is damaged."""
    found = {}
    for kind in LISTS:
        if (path := list_path(folder, kind)).exists():
            with _opened(path) as db:
                [found[kind]] = db.execute("SELECT max(rowid) FROM entries").fetchone()
    return found


def _is_the_person(entry: Entry, surname: str, given_names: str, birth: str) -> bool:
    """What either side leaves unknown rules nobody out. Nor does the century: an MRZ has none."""
    theirs, ours = ({*map(name_key, words_of(each))} for each in (entry.given_names, given_names))
    is_named = not (theirs and ours) or theirs & ours or same_name(entry.given_names, given_names)
    is_born_then = all(a == b for a, b in zip(entry.birth[2:], birth[2:], strict=False))
    return bool(is_named and is_born_then and same_name(entry.surname, surname))


def _matches(db: sqlite3.Connection, doc: dict[str, str]) -> Iterator[tuple[str, Entry]]:
    if number := list_number(doc["document_number"]):
        state = list_state(doc["issuing_state"])
        for entry in map(
            Entry._make, db.execute("SELECT * FROM entries WHERE number = ?", [number])
        ):
            if entry.state in ("", state) or not state:
                yield "document_number", entry
    if key := name_key(doc["surname"]):
        starts = [key[:length] for length in range(1, len(key))]
        query = (
            f"SELECT * FROM entries WHERE (surname_key IN ({', '.join('?' * len(starts))}) "
            "OR surname_key BETWEEN ? AND ?) AND substr(birth, 3, 2) LIKE ?"
        )
        for year in ("", doc["birth_date"][2:4] or "__"):
            for entry in map(Entry._make, db.execute(query, [*starts, key, f"{key}~", year])):
                if _is_the_person(entry, doc["surname"], doc["given_names"], doc["birth_date"]):
                    yield "surname", entry


def look_up(folder: Path, doc: Fields) -> dict[str, Value]:
    """For each list that is loaded, how many of its entries match."""
    names = ("document_number", "issuing_state", "surname", "given_names", "birth_date")
    known = {
        name: str(doc[name].value or "")[:200].upper() if name in doc else "" for name in names
    }
    counts = {}
    for kind in (kind for kind in LISTS if list_path(folder, kind).exists()):
        with _opened(list_path(folder, kind)) as db:
            hits = {entry: field for field, entry in _matches(db, known)}
        keys = [
            name for name in ("document_number", "surname")[: 1 + (kind == "watch")] if name in doc
        ]
        if hits:
            field = doc[next(iter(hits.values()))]
            sources = "; ".join(entry.source for entry in list(hits)[:_MOST_NAMED])
            counts[kind] = Value(Decimal(len(hits)), "", field.box, note=f"{field}, in {sources}")
        elif keys:
            is_read = all(known[name] for name in keys)
            counts[kind] = Value(Decimal(0)) if is_read else Value(None, status="unreadable")
    return counts
