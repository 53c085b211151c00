"""What a support bundle says. It takes what is named here, and copies no file."""

import json
import platform
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from appliance import VERSION
from appliance.api.caller import Caller, Role
from appliance.api.channel import local_channel
from appliance.api.console_client import ConsoleClient
from appliance.audit.log import AuditError, AuditLog
from appliance.audit.search import Query, latest
from appliance.audit.summary import is_of_note
from appliance.unit.finding import Finding
from appliance.unit.home import Home

_RECORDS = 5000
# What these say of a fault can quote a site's file: a rule's example, or a camera's password.
_QUOTING = ("rules", "settings", "models", "camera")
_WORDS = ("profile", "backend", "kind", "language")
_ASKER = Caller("support-bundle", frozenset({Role.TECHNICIAN}))


def attempted(gather: Callable[[], object]) -> object:
    try:
        return gather()
    # A bundle is wanted most when something is broken.
    except Exception as error:
        return {"error": type(error).__name__}


def without_places(text: str, home: Home) -> str:
    """A home folder bears its user's name."""
    for place, name in [(home.path, "$BORDERGATE_HOME"), (Path.home(), "~")]:
        if place != place.parent:
            text = text.replace(json.dumps(str(place))[1:-1], name)
    return text


def plain(finding: Finding) -> Finding:
    is_quoting = finding.check in _QUOTING and finding.result == "failed"
    return replace(finding, detail="Left out. See `bordergate doctor`.") if is_quoting else finding


def software() -> dict[str, object]:
    return {
        "bordergate": VERSION,
        "python": platform.python_version(),
        "system": platform.platform(),
        "packages": dict(sorted((each.name, each.version) for each in distributions())),
    }


def settings(home: Home) -> dict[str, object]:
    """Numbers, and a few words. Of any other text, only that it is set."""

    def shown(table: dict[str, Any]) -> dict[str, object]:
        return {
            key: shown(value)
            if isinstance(value, dict)
            else "set"
            if value and isinstance(value, str) and key not in _WORDS
            else value
            for key, value in table.items()
        }

    return shown(home.settings().model_dump())


def daemon(home: Home) -> dict[str, object] | None:
    if not home.socket.exists():
        return None
    with closing(ConsoleClient(local_channel(home.socket))) as console:
        closed, metrics = console.health(_ASKER).lane.closed, console.metrics(_ASKER)
    return {"closed": closed, "metrics": metrics.splitlines()}


def counts(home: Home, officer: str) -> dict[str, object]:
    """Of the latest records. No time, id, hash or score of any one traveller."""
    with AuditLog(home.audit_db) as log:
        rows = [each.as_row() for each in latest(log, Query(), _RECORDS)]
        try:
            log.append("read", {"officer": officer, "what": "support bundle"})
            is_writable = True
        except AuditError:
            is_writable = False
    checks = (check for row in rows for check in row.get("checks", ()))
    return {
        "is_writable": is_writable,
        "kinds": Counter(row["kind"] for row in rows),
        "decisions": Counter(row["decision"] for row in rows if "decision" in row),
        "not_passed": Counter(f"{c['name']}: {c['code']}" for c in filter(is_of_note, checks)),
        "outages": Counter(row["reason"] for row in rows if row["kind"] == "outage"),
    }
