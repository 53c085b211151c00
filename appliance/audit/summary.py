"""A record in one line, for a table or a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Mapping
from typing import Any

COLUMNS = ("audit_id", "at", "kind", "decision", "officer", "profile", "transaction", "notes")
_TOLD = ("error", "bundle", "reason", "result", "what", "action", "name")
_MOST_FILES = 4


def is_of_note(check: Mapping[str, Any]) -> bool:
    return bool(check["result"] != "passed" and check["level"] != "log_only")


def _notes(row: Mapping[str, Any]) -> list[object]:
    changed = row.get("changed", [])
    return [
        *(row.get(key) for key in _TOLD),
        (row.get("after") or "")[:16],
        *changed[:_MOST_FILES],
        f"and {len(changed) - _MOST_FILES} more" * (len(changed) > _MOST_FILES),
        f"through record {row.get('through')}" * ("through" in row),
        *row.get("faults", ()),
        *(
            f"{check['name']}: {check['code']}"
            for check in filter(is_of_note, row.get("checks", ()))
        ),
    ]


def summary(row: Mapping[str, Any]) -> dict[str, str]:
    """A record's `COLUMNS`."""
    cells = {key: str(row.get(key) or "") for key in COLUMNS}
    try:
        profile = row.get("versions", {}).get("profile", {}).get("name", "")
        notes = ", ".join(map(str, filter(None, _notes(row))))
    except (AttributeError, KeyError, TypeError):
        profile, notes = "", "This record is damaged."
    return cells | {"profile": str(profile), "notes": notes}


def as_csv(lines: Iterable[Iterable[str]]) -> str:
    """A cell that a spreadsheet would take for a formula is marked as text."""
    marked = ([f"'{c}" if c.lstrip()[:1] in (*"=+-@",) else c for c in line] for line in lines)
    # Quoted, so that no cell falls apart where the separator is a semicolon or a tab.
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(marked)
    return text.getvalue()
