"""Whether a page's print was read, and what a template made of it."""

from collections.abc import Sequence

from rules.checks import Check, Result
from rules.findings import Evidence, Finding
from rules.tactical.record import Fields

_MOST_NAMED = 5


def check_text(lines: int, has_unknown_script: bool) -> Check:
    if has_unknown_script:
        reason = (
            "Much of the print is in a script for which no model is installed, or is too poor "
            "to read. See `bordergate models export easyocr`."
        )
        return Check("text", Result.NOT_SUPPORTED, "unknown_script", reason)
    if not lines:
        return Check("text", Result.UNDETERMINED, "no_text", "No print could be read.")
    return Check("text", Result.PASSED, "ok", f"Lines of print that were read: {lines}.")


def no_template(installed: int) -> Check:
    reason = (
        "No template fits."
        if installed
        else "There is no template. See `bordergate template create`."
    )
    return Check("template", Result.NOT_SUPPORTED, "no_template", reason)


def check_template(
    name: str, fields: Fields, rows: Sequence[Fields] | None, strays: Sequence[int]
) -> Check:
    """`rows` is None for a template with no table. `strays` are pages that it did not fit."""
    findings = tuple(
        Finding(
            f"template.{value.status}",
            Result.UNDETERMINED,
            f"{key}{f', row {row}' * bool(row)}: {value}.",
            (Evidence(key, str(value), value.box),),
            row=row or None,
        )
        for row, cells in enumerate((fields, *(rows or ())))
        for key, value in cells.items()
        if value.status not in ("ok", "empty")
    )
    if findings:
        code = findings[0].rule.removeprefix("template.")
        result = Result.NOT_SUPPORTED if code == Result.NOT_SUPPORTED else Result.UNDETERMINED
        reason = " ".join(each.message for each in findings[:_MOST_NAMED])
        return Check("template", result, code, f"{name}: {reason}", findings=findings)
    if rows is not None and (strays or not rows):
        reason = f"It does not fit page {strays[0] + 1}" if strays else "Its table has no rows"
        return Check("template", Result.UNDETERMINED, "rows_missing", f"{name}: {reason}.")
    count = f", and rows: {len(rows)}" if rows else ""
    return Check("template", Result.PASSED, "ok", f"{name}. Fields: {len(fields)}{count}.")
