"""The printed fields against the MRZ."""

from collections.abc import Mapping
from dataclasses import replace

from rules.checks import Check, Result
from rules.facts import Gap, PrintedField
from rules.findings import Evidence, Finding
from rules.gaps import undetermined
from rules.profile import PRINTED


def _difference(name: str, field: PrintedField) -> Finding:
    message = f"The {name.replace('_', ' ')}: printed {field.text}, and {field.claimed} in the MRZ."
    evidence = (
        Evidence(f"printed.{name}", field.text, field.box),
        Evidence(f"mrz.{name}", field.claimed),
    )
    return Finding(f"{PRINTED}.{name}", Result.FAILED, message, evidence)


def check_printed(fields: Mapping[str, PrintedField] | Gap) -> Check:
    """It passes only once every field has been found in print."""
    if isinstance(fields, Gap):
        return undetermined(PRINTED, fields)
    if found := tuple(_difference(name, field) for name, field in fields.items() if field.differs):
        reason = " ".join(each.message for each in found)
        return Check(PRINTED, Result.FAILED, "print_differs", reason, findings=found)
    unread = [name.replace("_", " ") for name, field in fields.items() if not field.is_borne_out]
    if unread or not fields:
        reason = f"Not found in print: {', '.join(unread) or 'any field'}."
        return replace(undetermined(PRINTED, Gap.PRINT_UNREADABLE), reason=reason)
    return Check(
        PRINTED, Result.PASSED, "ok", "The number, names and dates were each found in print."
    )
