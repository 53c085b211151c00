"""Every miner's candidates, and the pack that holds them."""

from collections.abc import Sequence

import tomli_w

from rules.discovery import check_digits, dependencies, formats, intervals, serials
from rules.discovery.candidates import Candidate, Column
from rules.tactical.pack import MOST_RULES

_MINERS = (formats, intervals, dependencies, serials, check_digits)
_EXCEPTIONS_LISTED = 20


def discover(columns: Sequence[Column]) -> list[Candidate]:
    found = {each.id: each for miner in _MINERS for each in miner.mine(columns) if each.holds}
    return list(found.values())[:MOST_RULES]


def as_pack(candidates: Sequence[Candidate], lines: Sequence[int], when: str | None) -> str:
    """`lines` has each record's line in its file."""
    parts = [
        "# Each rule only logs, until `bordergate rules accept` has accepted it.\n"
        "# Its exceptions are lines of the records' file.\n"
        + tomli_w.dumps({"when": when} if when else {})
    ]
    for each in candidates:
        rule = {
            "id": each.id,
            "says": each.says,
            "check": each.check,
            "level": "log_only",
            "support": f"{each.tested - len(each.exceptions)} of {each.tested}",
        }
        exceptions = [lines[at] for at in each.exceptions[:_EXCEPTIONS_LISTED]]
        parts.append(
            f"[[rule]]\n{tomli_w.dumps(rule, multiline_strings=True)}exceptions = {exceptions}\n"
        )
    return "\n".join(parts)
