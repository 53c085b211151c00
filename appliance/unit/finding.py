"""One line of a doctor's or an acceptance report."""

from dataclasses import dataclass
from typing import Literal, Self


@dataclass(frozen=True)
class Finding:
    check: str
    result: Literal["ok", "warning", "failed"]
    detail: str
    mend: str | None = None

    @classmethod
    def ok(cls, check: str, detail: str) -> Self:
        return cls(check, "ok", detail)

    @classmethod
    def warning(cls, check: str, detail: str, mend: str) -> Self:
        return cls(check, "warning", detail, mend)

    @classmethod
    def failed(cls, check: str, detail: str, mend: str) -> Self:
        return cls(check, "failed", detail, mend)
