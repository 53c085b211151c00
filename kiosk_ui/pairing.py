"""Which browsers are this lane's screen. A short code, good once, buys a lasting token."""

import hashlib
import re
import secrets
import time
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from kiosk_ui.stored import Stored

CODE_MINUTES = 30
_MOST_SCREENS = 8
_ALPHABET = "ABCDEFGHJKMNPQRSTVWXYZ23456789"


class _File(BaseModel):
    """Digests alone, so that a copy of it pairs nothing."""

    format: Literal[1] = 1
    code: str = ""
    code_expires: float = 0
    tokens: list[str] = []


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Pairing:
    def __init__(self, keys: Path) -> None:
        self._file = Stored(keys / "screens.json", _File)

    @property
    def has_screen(self) -> bool:
        return bool(self._file.read().tokens)

    def new_code(self) -> str:
        code = "".join(secrets.choice(_ALPHABET) for _ in range(12))
        with self._file.changing() as file:
            file.code, file.code_expires = _digest(code), time.time() + 60 * CODE_MINUTES
        return "-".join(re.findall("....", code))

    def redeem(self, typed: str) -> str | None:
        with self._file.changing() as file:
            is_right = _digest(re.sub(r"\W", "", typed).upper()) == file.code
            if not (is_right and time.time() < file.code_expires):
                return None
            token = secrets.token_urlsafe()
            file.code, file.tokens = "", [*file.tokens, _digest(token)][-_MOST_SCREENS:]
            return token

    def knows(self, token: str) -> bool:
        return _digest(token) in self._file.read().tokens

    def forget_all(self) -> None:
        with self._file.changing() as file:
            file.code, file.tokens = "", []
