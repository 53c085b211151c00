"""In whose name a call is made."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Self
from urllib.parse import quote, unquote

_USER, _ROLES = "bordergate-user", "bordergate-roles"


class Role(StrEnum):
    OFFICER = "officer"
    EXAMINER = "examiner"
    TECHNICIAN = "technician"
    AUDITOR = "auditor"
    # These two belong to no account: a paired browser, and whoever can open the socket.
    TRAVELLER = "traveller"
    INTEGRATOR = "integrator"


STAFF = (Role.OFFICER, Role.EXAMINER, Role.TECHNICIAN, Role.AUDITOR)


@dataclass(frozen=True)
class Caller:
    name: str
    roles: frozenset[Role]

    @property
    def metadata(self) -> tuple[tuple[str, str], ...]:
        return (_USER, quote(self.name)), (_ROLES, ",".join(sorted(self.roles)))

    @classmethod
    def named_in(cls, metadata: Iterable[tuple[str, str | bytes]]) -> Self | None:
        """None if it names nobody. Half an identity has no role."""
        given = {key: str(value) for key, value in metadata if key in (_USER, _ROLES)}
        if not given:
            return None
        name, claimed = unquote(given.get(_USER, ""))[:100], given.get(_ROLES, "").split(",")
        roles = (role for role in (*STAFF, Role.TRAVELLER) if name and role in claimed)
        return cls(name, frozenset(roles))
