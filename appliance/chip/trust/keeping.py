"""Changes a unit's trust store: one process at a time, on the record, and whole or not at all."""

import hashlib
from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path

from filelock import FileLock

from appliance.audit.log import AuditLog
from appliance.chip.pki.certificates import Certificate
from appliance.chip.trust import changes
from appliance.chip.trust.sources import Source, read_source
from appliance.chip.trust.store import FILE_NAME, Contents, Purpose, open_store
from appliance.errors import InputError
from appliance.unit.home import Home
from engines.files import write_atomically


@dataclass(frozen=True)
class Change:
    added: dict[Purpose, int]  # certificates
    removed: dict[Purpose, int]
    master_lists: list[str]  # the countries whose list or CRL has changed
    crls: list[str]
    before: str | None  # the store's SHA-256
    after: str | None


def _only_in(ours: Contents, theirs: Contents) -> dict[Purpose, int]:
    mine, others = ({(e.purpose, e.der) for e in each.entries} for each in (ours, theirs))
    purposes = [purpose for purpose, _ in mine - others]
    return {each: purposes.count(each) for each in Purpose if each in purposes}


def _change(
    home: Home, kind: str, how: Callable[[Contents], Contents], **details: str | None
) -> Change:
    home.require_no_bundle()
    home.trust.mkdir(exist_ok=True)
    with FileLock(home.trust / ".lock"):
        store = open_store(home.trust)
        old, new = store.contents, how(store.contents)
        data = new.model_dump_json().encode()
        is_same = set(old.entries) == set(new.entries)
        if is_same and (old.master_lists, old.crls) == (new.master_lists, new.crls):
            return Change({}, {}, [], [], store.sha256, store.sha256)
        change = Change(
            _only_in(new, old),
            _only_in(old, new),
            sorted({name for name, _ in old.master_lists.items() ^ new.master_lists.items()}),
            sorted({crl.country for _, crl in old.crls.items() ^ new.crls.items()}),
            store.sha256,
            hashlib.sha256(data).hexdigest(),
        )
        with AuditLog(home.audit_db) as log:
            log.append(kind, details | asdict(change))
        write_atomically(home.trust / FILE_NAME, data)
    return change


def read_root(path: Path) -> Certificate:
    root, *others = read_source(path).items
    if others or not isinstance(root, Certificate) or not root.can_anchor:
        raise InputError("--root takes a file with one CA certificate.", path)
    return root


def import_source(
    home: Home,
    source: Source,
    today: date,
    root: Certificate | None = None,
    purpose: Purpose | None = None,
) -> Change:
    return _change(
        home,
        "trust_import",
        lambda held: changes.imported(held, source.items, today, root, purpose),
        file_sha256=source.sha256,
        root_sha256=root.sha256 if root else None,
        today=today.isoformat(),
    )


def remove(home: Home, named: str) -> Change:
    return _change(home, "trust_remove", lambda held: changes.without(held, named), named=named)
