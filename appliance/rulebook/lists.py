"""The list of lost documents and the watch list, each an indexed SQLite file."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from decimal import Decimal
from pathlib import Path

from appliance.errors import BordergateError
from appliance.rulebook.entries import Entry, list_number, list_state
from engines.files import put_in_place, staging_name
from rules.names import name_key, spellings, words_of
from rules.tactical.record import LISTS, Fields, Value

_FORMAT = 1
_MOST_NAMED = 5
_PARTICLES = ("VAN", "VON", "DER", "DEN", "DEL", "DOS", "DAS", "BIN", "BINT", "BINTI", "IBN")
# Names this long may have been cut to fit an MRZ.
_LONG_NAMES = 26


class ListError(BordergateError):
    """Its message quotes no entry."""


def list_path(folder: Path, kind: str) -> Path:
    return folder / "lists" / f"{kind}.db"


def _keys(surname: str) -> set[str]:
    """The whole of it, and each word but a particle such as DE, in any spelling."""
    words = words_of(surname)
    parts = ["".join(words), *(word for word in words if word not in _PARTICLES and len(word) > 2)]
    forms = (form for part in parts for form in ([part] if part.isascii() else spellings(part)))
    return {*map(name_key, forms)} - {""}


def write_list(path: Path, entries: Iterable[Entry]) -> int:
    """Whole, or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    staged = staging_name(path)
    try:
        staged.touch(0o600)
        with closing(sqlite3.connect(staged)) as db, db:
            db.executescript(
                f"PRAGMA journal_mode = OFF; PRAGMA user_version = {_FORMAT};"
                "CREATE TABLE surnames (key TEXT, year TEXT, entry INTEGER);"
                f"CREATE TABLE entries ({', '.join(f'{name} TEXT' for name in Entry._fields)})"
            )
            insert, count = f"INSERT INTO entries VALUES ({', '.join('?' * len(Entry._fields))})", 0
            for count, entry in enumerate(entries, 1):
                db.execute(insert, entry)
                keys = [(key, entry.birth[2:4], count) for key in _keys(entry.surname)]
                db.executemany("INSERT INTO surnames VALUES (?, ?, ?)", keys)
            db.execute("CREATE INDEX by_number ON entries (number)")
            db.execute("CREATE INDEX by_surname ON surnames (key, year)")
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


def _is_the_person(entry: Entry, names: str, birth: str) -> bool:
    """What either side leaves unknown rules nobody out. Nor does the century: an MRZ has none."""
    theirs, ours = ([*map(name_key, words_of(each))] for each in (entry.given_names, names))
    is_named = not (theirs and ours) or any(
        one.startswith(other) or other.startswith(one) for one in theirs for other in ours
    )
    return is_named and all(a == b for a, b in zip(entry.birth[2:], birth[2:], strict=False))


def _matches(db: sqlite3.Connection, doc: dict[str, str]) -> Iterator[tuple[str, Entry]]:
    if number := list_number(doc["document_number"]):
        state = list_state(doc["issuing_state"])
        for entry in map(
            Entry._make, db.execute("SELECT * FROM entries WHERE number = ?", [number])
        ):
            if entry.state in ("", state) or not state:
                yield "document_number", entry
    surname, given, birth = doc["surname"], doc["given_names"], doc["birth_date"]
    # Some issuers put the whole name in one field.
    whole = f"{surname} {given}".strip()
    surname, given = (surname, given) if surname and given else (whole, whole * (" " in whole))
    query = (
        "SELECT entries.* FROM surnames JOIN entries ON entries.rowid = entry "
        "WHERE key BETWEEN :first AND :last AND (:year = '' OR year IN ('', :year))"
    )
    for key in _keys(surname):
        last = key + "~" * (len(whole) >= _LONG_NAMES and len(key) > 4)
        bounds = {"first": key, "last": last, "year": birth[2:4]}
        for entry in map(Entry._make, db.execute(query, bounds)):
            if _is_the_person(entry, given, birth):
                yield "surname" if doc["surname"] else "given_names", entry


def look_up(folder: Path, doc: Fields) -> dict[str, Value]:
    """For each list that is loaded, how many of its entries match."""
    names = ("document_number", "issuing_state", "surname", "given_names", "birth_date")
    known = {
        name: str(doc[name].value or "")[:200].upper() if name in doc else "" for name in names
    }
    if (born := doc.get("birth_date")) and re.fullmatch(r"(19|20)\d\d(-\d\d)?", born.text):
        known["birth_date"] = born.text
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
