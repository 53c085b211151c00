"""A verification's answer, as JSON and as a table."""

from collections.abc import Iterable
from dataclasses import asdict

from appliance.answer import Answer
from bordergate.output import Cell, Row, say, table
from rules.checks import Check

_STYLES = {
    "admit": "green",
    "retry": "yellow",
    "refer": "red",
    "passed": "green",
    "failed": "red",
    "aborted": "red",
}


def as_row(answer: Answer) -> Row:
    row: Row = asdict(answer) | {"prompt_text": answer.prompt.text if answer.prompt else None}
    for timed in (row, *row["checks"], *row["stages"]):
        timed["ms"] = round(timed["ms"], 2)
    return row


def result_text(check: Check) -> str:
    return check.result + " (log-only)" * (check.level == "log_only")


def score_text(check: Check) -> str:
    return " / ".join(f"{each:.2f}" for each in (check.score, check.threshold) if each is not None)


def check_row(check: Check) -> Row:
    """Of a check that was made outside a verification."""
    return {name: getattr(check, name) for name in ("name", "result", "code", "reason")}


def show_checks(rows: Iterable[Row]) -> None:
    cells: Iterable[list[Cell]] = (
        [row["name"], (row["result"], _STYLES.get(row["result"], "yellow")), row["reason"]]
        for row in rows
    )
    table(["Check", "Result", "Reason"], cells)


def show(answer: Answer) -> None:
    times: dict[str, Cell] = {
        stage.name: (f"{stage.ms:.1f} / {stage.budget_ms:g}", "red" * (stage.ms > stage.budget_ms))
        for stage in answer.stages
    }
    table(
        ["Check", "Result", "Reason", "Score / threshold", "ms / budget"],
        (
            [
                c.name,
                (
                    result_text(c),
                    "dim" if c.level == "log_only" else _STYLES.get(c.result, "yellow"),
                ),
                c.reason,
                score_text(c),
                times.get(c.stage, ""),
            ]
            for c in answer.checks
        ),
    )
    stages = (f"{stage.name} {stage.ms:.1f}/{stage.budget_ms:g}" for stage in answer.stages)
    say(f"Stages (ms/budget): {', '.join(stages)}", "dim")
    prompt = f": {answer.prompt.text}" if answer.prompt else ""
    record = f"audit record {answer.audit_id}" if answer.audit_id else "not recorded"
    say(
        f"{answer.decision.upper()}{prompt}  "
        f"({answer.ms:.0f} ms, {answer.backend}, profile {answer.profile}, {record})",
        f"bold {_STYLES[answer.decision]}",
    )
