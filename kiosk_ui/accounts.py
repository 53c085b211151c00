"""Who may log in, and in which roles. There is no account until somebody adds one."""

import re
import secrets
import unicodedata
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Literal

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError
from pydantic import BaseModel

from appliance.api.caller import STAFF, Role
from kiosk_ui.errors import SetupError
from kiosk_ui.stored import Stored

SHORTEST_PASSWORD, LONGEST_PASSWORD = 12, 256
_NAME = re.compile(r"\w[\w .@'-]{0,63}")


class Account(BaseModel):
    roles: list[Role]
    password_hash: str


class _File(BaseModel):
    format: Literal[1] = 1
    accounts: dict[str, Account] = {}


def _same(text: str) -> str:
    """However a keyboard composes its accents."""
    return unicodedata.normalize("NFKC", text)


def usual_name(name: str) -> str:
    return " ".join(_same(name).casefold().split())


class Accounts:
    def __init__(self, keys: Path) -> None:
        self._file, self._hasher = Stored(keys / "accounts.json", _File), PasswordHasher()
        # Each check takes 64 MB.
        self._one_at_a_time = Lock()

    def all(self) -> dict[str, Account]:
        return self._file.read().accounts

    def _hash(self, password: str) -> str:
        if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
            raise SetupError(
                f"A password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters. "
                "A few words will do."
            )
        return self._hasher.hash(_same(password))

    def check_new(self, name: str, roles: Iterable[str]) -> tuple[str, list[Role]]:
        words = {word for role in roles for word in re.findall(r"[^\s,;]+", role.lower())}
        if not words or words - {*STAFF}:
            raise SetupError(f"Give --role, from {', '.join(STAFF)}.")
        if not _NAME.fullmatch(name := usual_name(name)):
            raise SetupError("A name has up to 64 letters, digits, spaces and . @ ' - _")
        if name in self.all():
            raise SetupError(f"{name}: this account exists. See `bordergate users password`.")
        return name, [role for role in STAFF if role in words]

    def add(self, name: str, roles: Iterable[str], password: str) -> str:
        with self._file.changing() as file:
            name, granted = self.check_new(name, roles)
            file.accounts[name] = Account(roles=granted, password_hash=self._hash(password))
        return name

    def check_known(self, name: str) -> str:
        if (name := usual_name(name)) not in self.all():
            raise SetupError(f"{name}: no such account. See `bordergate users list`.")
        return name

    def set_password(self, name: str, password: str) -> None:
        with self._file.changing() as file:
            file.accounts[self.check_known(name)].password_hash = self._hash(password)

    def remove(self, name: str) -> None:
        with self._file.changing() as file:
            del file.accounts[self.check_known(name)]

    @cached_property
    def _decoy(self) -> str:
        return self._hasher.hash(secrets.token_hex())

    def authenticate(self, name: str, password: str) -> Account | None:
        """An unknown name takes as long as a known one."""
        account = self.all().get(name)
        try:
            with self._one_at_a_time:
                decoy = self._decoy
                self._hasher.verify(account.password_hash if account else decoy, _same(password))
        except (VerificationError, InvalidHashError):
            return None
        return account
