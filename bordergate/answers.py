"""A verification's answer, as JSON and as a table."""

from collections.abc import Iterable
from dataclasses import asdict

from appliance.answer import Answer
from bordergate.output import Cell, Row, say, table
from rules.checks import Check
from rules.findings import Box

_STYLES = {
    "admit": "green",
    "retry": "yellow",
    "refer": "red",
    "passed": "green",
    "failed": "red",
    "aborted": "red",
}


def place_of(box: Box | None) -> Row:
    return {"box": list(box[:4]) if box else None, "page": box.page if box else None}


def check_as_row(check: Check) -> Row:
    row: Row = asdict(check) | {"ms": round(check.ms, 2)}
    for finding in row["findings"]:
        for evidence in finding["evidence"]:
            evidence |= place_of(evidence["box"])
    return row


def as_row(answer: Answer) -> Row:
    row: Row = asdict(answer) | {"prompt_text": answer.prompt.text if answer.prompt else None}
    for timed in (row, *row["stages"]):
        timed["ms"] = round(timed["ms"], 2)
    return row | {"checks": list(map(check_as_row, answer.checks))}


def result_text(result: str, level: str) -> str:
    return result + " (log-only)" * (level == "log_only")


def score_text(check: Check) -> str:
    return " / ".join(f"{each:.2f}" for each in (check.score, check.threshold) if each is not None)


def check_row(check: Check) -> Row:
    """Of a check that was made outside a verification."""
    return {name: getattr(check, name) for name in ("name", "result", "code", "reason")}


def _result_cell(result: str, level: str) -> Cell:
    style = "dim" if level == "log_only" else _STYLES.get(result, "yellow")
    return result_text(result, level), style


def show_checks(rows: Iterable[Row]) -> None:
    cells: Iterable[list[Cell]] = (
        [row["name"], _result_cell(row["result"], row.get("level", "")), row["reason"]]
        for row in rows
    )
    table(["Check", "Result", "Reason"], cells)


def show_findings(checks: Iterable[Row]) -> None:
    cells: list[list[Cell]] = [
        [
            finding["rule"] + f", row {finding['row']}" * bool(finding["row"]),
            _result_cell(finding["result"], "log_only" * finding["is_log_only"]),
            "\n".join(
                f"{each['name']} = {each['value']}" + f" at {each['box']}" * bool(each["box"])
                for each in finding["evidence"]
            ),
        ]
        for check in checks
        for finding in check["findings"]
    ]
    if cells:
        table(["Finding", "Result", "Values, and their boxes"], cells)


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
                _result_cell(c.result, c.level),
                c.reason,
                score_text(c),
                times.get(c.stage, ""),
            ]
            for c in answer.checks
        ),
    )
    show_findings(map(check_as_row, answer.checks))
    stages = (f"{stage.name} {stage.ms:.1f}/{stage.budget_ms:g}" for stage in answer.stages)
    say(f"Stages (ms/budget): {', '.join(stages)}", "dim")
    prompt = f": {answer.prompt.text}" if answer.prompt else ""
    record = f"audit record {answer.audit_id}" if answer.audit_id else "not recorded"
    say(
        f"{answer.decision.upper()}{prompt}  "
        f"({answer.ms:.0f} ms, {answer.backend}, profile {answer.profile}, {record})",
        f"bold {_STYLES[answer.decision]}",
    )
