"""Remembers what was measured on a file, so that an evaluation can be repeated or resumed.

A unit stores no face template, so each entry is encrypted with a key that is made from the file's
own content. Only someone who has the picture can read what was measured on it.
"""

import hashlib
import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, Self

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from appliance.errors import InputError
from engines.pack import sha256
from engines.store import EngineStore

Track = Callable[[Sequence[Any], str], Iterable[Any]]
_NONCE_BYTES = 12


def untracked(items: Sequence[Any], _: str) -> Sequence[Any]:
    return items


def _digest(path: Path) -> str:
    try:
        return sha256(path)
    except OSError as error:
        raise InputError(f"{error.strerror}.", path) from error


@cache
def _code() -> list[str]:
    """Whatever could change a measurement changes this."""
    root = Path(__file__).parents[2]
    sources = (
        path for top in ("appliance", "engines", "export") for path in (root / top).rglob("*.py")
    )
    return [sha256(path) for path in sorted(sources)]


class Cache:
    def __init__(self, engines: EngineStore, path: Path | None, track: Track = untracked) -> None:
        """With no path, nothing is kept."""
        self.engines, self._track = engines, track
        if path:
            path.touch(0o600)
        self._database = sqlite3.connect(path or ":memory:", timeout=30, isolation_level=None)
        # Only a cache: one that is damaged, or cannot be written, costs time and nothing else.
        self._try("PRAGMA synchronous = OFF")
        self._try("CREATE TABLE IF NOT EXISTS entries (name BLOB PRIMARY KEY, sealed BLOB)")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def _try(self, statement: str, *values: bytes) -> list[tuple[bytes]]:
        with suppress(sqlite3.Error):
            return self._database.execute(statement, values).fetchall()
        return []

    def _recalled(self, secret: bytes, measure: Callable[[], Any]) -> Any:
        cipher, name = AESGCM(secret[:32]), secret[32:]
        for (sealed,) in self._try("SELECT sealed FROM entries WHERE name = ?", name):
            with suppress(InvalidTag, ValueError):
                nonce, text = sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:]
                return json.loads(cipher.decrypt(nonce, text, None))
        value, nonce = measure(), os.urandom(_NONCE_BYTES)
        sealed = nonce + cipher.encrypt(nonce, json.dumps(value).encode(), None)
        self._try("INSERT OR REPLACE INTO entries VALUES (?, ?)", name, sealed)
        return value

    def each(
        self,
        task: str,
        roles: Sequence[str],
        inputs: Sequence[Sequence[Path]],
        measure: Callable[[Sequence[Path]], Any],
    ) -> list[Any]:
        """What `measure` gives, as JSON, for each group of files. `task` names what it does."""
        models = [(self.engines[r].model.entry, self.engines[r].variant) for r in roles]
        context, values = hashlib.sha256(repr((_code(), task, models)).encode()).hexdigest(), []
        for files in self._track(inputs, task.partition(":")[0]):
            secret = hashlib.sha512(" ".join([context, *map(_digest, files)]).encode()).digest()
            values.append(self._recalled(secret, partial(measure, files)))
        return values
