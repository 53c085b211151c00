"""Checkpoints, and the file that holds the latest. It may lag the database, and never leads it."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Self

from appliance.audit.chain import GENESIS
from appliance.audit.key import PublicKey, UnitKey
from appliance.errors import InputError
from appliance.text import small_text
from engines.files import write_atomically

# One sector, overwritten in place: a power cut leaves the old or the new, and it needs no space.
_BYTES = 512


class Checkpoint(NamedTuple):
    audit_id: int = 0
    digest: str = GENESIS
    at: str = "1970-01-01T00:00:00.000+00:00"
    clock_set: int = 0  # the last record with which somebody vouched for the clock

    @classmethod
    def parse(cls, text: str | bytes, key: PublicKey) -> Self:
        """Raises ValueError."""
        try:
            signed = json.loads(text)
        except (ValueError, RecursionError):
            raise ValueError("it is not the JSON that `audit checkpoint` prints") from None
        claims = key.claims("checkpoint", signed)
        return cls(*(claims[name] for name in cls._fields))

    @classmethod
    def read(cls, path: Path, key: PublicKey) -> Self:
        try:
            return cls.parse(small_text(path), key)
        except ValueError as error:
            raise InputError(f"not a checkpoint of this unit: {error}.", path) from None

    def signed_by(self, key: UnitKey) -> str:
        return json.dumps(key.signed("checkpoint", self._asdict()))


class Head:
    def __init__(self, path: Path, key: UnitKey) -> None:
        self._path, self._key = path, key
        self._known: tuple[bytes, Checkpoint | None] = b"", None
        self._highest: Checkpoint | None = None

    def _encoded(self, checkpoint: Checkpoint) -> bytes:
        data = f"{checkpoint.signed_by(self._key):{_BYTES - 1}}\n".encode()
        self._known = data, checkpoint
        return data

    def create(self, checkpoint: Checkpoint) -> None:
        write_atomically(self._path, self._encoded(checkpoint), 0o600)

    @contextmanager
    def _locked(self, flags: int) -> Iterator[int]:
        descriptor = os.open(self._path, flags, 0o600)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield descriptor
        finally:
            os.close(descriptor)

    def _latest(self, descriptor: int) -> Checkpoint | None:
        """This process remembers the highest, so an older file that is put back fools nobody."""
        data, (known, found) = os.pread(descriptor, _BYTES, 0), self._known
        if data != known:
            found = None
            with suppress(ValueError):
                found = Checkpoint.parse(data, self._key.public)
            self._known = data, found
        self._highest = max(filter(None, (found, self._highest)), default=None)
        return self._highest

    def is_anothers(self) -> bool:
        with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
            return bool(json.loads(self._path.read_bytes())["unit"] != self._key.public.fingerprint)
        return False

    def read(self, *, to_write: bool = False) -> Checkpoint | None:
        """None if it is missing or damaged. Raises OSError."""
        flags = os.O_RDWR | os.O_CREAT if to_write else os.O_RDONLY
        with suppress(FileNotFoundError), self._locked(flags) as descriptor:
            return self._latest(descriptor)
        return self._highest

    def advance(self, checkpoint: Checkpoint) -> None:
        with self._locked(os.O_RDWR | os.O_CREAT) as descriptor:
            if checkpoint > (self._latest(descriptor) or Checkpoint()):
                self._highest = checkpoint
                os.pwrite(descriptor, self._encoded(checkpoint), 0)
