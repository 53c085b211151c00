"""Puts what a command does into the audit log."""

import os
import pwd
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import wraps
from typing import TYPE_CHECKING

from appliance.errors import BordergateError

if TYPE_CHECKING:
    from appliance.unit.home import Home


def operator() -> str:
    """The system's user, marked with what no account's name can hold."""
    with suppress(KeyError):
        return f"unix:{pwd.getpwuid(os.getuid()).pw_name}".casefold()
    return f"unix:{os.getuid()}"


def record(home: "Home", kind: str, event: Mapping[str, object], may_create: bool = True) -> None:
    from appliance.audit.log import AuditLog

    if not (may_create or home.has_log):
        raise BordergateError(f"{home.audit_db}: there is no audit log.")
    with AuditLog(home.audit_db) as log:
        log.append(kind, event)


def changes_the_unit[**Given](command: Callable[Given, None]) -> Callable[Given, None]:
    """What had changed before it ran is recorded apart, so that it takes no blame for that."""

    @wraps(command)
    def recorded(*args: Given.args, **kwargs: Given.kwargs) -> None:
        from appliance.audit.inventory import Inventory
        from appliance.audit.log import AuditLog
        from appliance.unit.home import Home

        with AuditLog((home := Home()).audit_db) as log:
            (inventory := Inventory(home, log)).note()
            try:
                command(*args, **kwargs)
            finally:
                inventory.note(operator())

    return recorded
