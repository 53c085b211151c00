"""Answers to protocol messages and back."""

from collections.abc import Callable
from dataclasses import asdict
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import quote

from appliance.answer import Answer, StageTime
from appliance.api.v1 import bordergate_pb2 as pb
from appliance.report import Detail, Report
from rules.checks import Check, Prompt, Result
from rules.decision import Decision
from rules.findings import Box, Evidence, Finding
from rules.tactical.record import Plain, Value

SERVICE, CONSOLE_SERVICE = "bordergate.v1.Lane", "bordergate.v1.Console"
LARGEST_REQUEST_BYTES = 128_000_000
_KINDS = {str: "words", date: "date", Decimal: "amount"}
_PARSERS: dict[str, Callable[[str], Plain]] = {
    "words": str,
    "date": date.fromisoformat,
    "amount": Decimal,
}


def _box_message(box: Box | None) -> pb.Box | None:
    return pb.Box(**box._asdict()) if box else None


def _box(message: pb.Evidence | pb.Value | pb.Detail) -> Box | None:
    return (
        Box(*(getattr(message.box, name) for name in Box._fields))
        if message.HasField("box")
        else None
    )


def _finding_fields(finding: Finding) -> dict[str, Any]:
    evidence = [vars(each) | {"box": _box_message(each.box)} for each in finding.evidence]
    return vars(finding) | {"result": f"RESULT_{finding.result.name}", "evidence": evidence}


def _finding(message: pb.Finding) -> Finding:
    evidence = tuple(Evidence(each.name, each.value, _box(each)) for each in message.evidence)
    result = result_of(message.result)
    return Finding(
        message.rule, result, message.message, evidence, message.is_log_only, message.row or None
    )


def _check_fields(check: Check) -> dict[str, Any]:
    findings = list(map(_finding_fields, check.findings))
    return vars(check) | {"result": f"RESULT_{check.result.name}", "findings": findings}


def to_message(answer: Answer) -> pb.VerifyResponse:
    return pb.VerifyResponse(
        decision=f"DECISION_{answer.decision.name}",
        prompt=answer.prompt,
        prompt_text=answer.prompt.text if answer.prompt else None,
        checks=map(_check_fields, answer.checks),
        stages=[asdict(stage) for stage in answer.stages],
        ms=answer.ms,
        backend=answer.backend,
        profile=answer.profile,
        audit_id=answer.audit_id,
    )


def verdict_name(result: Result | None) -> str | None:
    return None if result is None else f"RESULT_{Result(result).name}"


def result_of(number: int) -> Result:
    return Result[pb.Result.Name(number).removeprefix("RESULT_")]


def _check(message: pb.Check) -> Check:
    return Check(
        name=message.name,
        result=result_of(message.result),
        code=message.code,
        reason=message.reason,
        score=message.score if message.HasField("score") else None,
        threshold=message.threshold if message.HasField("threshold") else None,
        prompt=Prompt(message.prompt) if message.prompt else None,
        stage=message.stage,
        level=message.level,
        signals=dict(sorted(message.signals.items())),
        ms=message.ms,
        findings=tuple(map(_finding, message.findings)),
    )


def from_message(message: pb.VerifyResponse) -> Answer:
    return Answer(
        decision=Decision[pb.Decision.Name(message.decision).removeprefix("DECISION_")],
        prompt=Prompt(message.prompt) if message.prompt else None,
        checks=tuple(map(_check, message.checks)),
        stages=tuple(StageTime(stage.name, stage.ms, stage.budget_ms) for stage in message.stages),
        ms=message.ms,
        backend=message.backend,
        profile=message.profile,
        audit_id=message.audit_id if message.HasField("audit_id") else None,
    )


def _value_message(value: Value) -> pb.Value:
    message = pb.Value(
        text=value.text, box=_box_message(value.box), status=value.status, note=value.note
    )
    if value.value is not None:
        setattr(message, _KINDS[type(value.value)], str(value.value))
    return message


def _value(message: pb.Value) -> Value:
    kind = message.WhichOneof("kind")
    plain = _PARSERS[kind](getattr(message, kind)) if kind else None
    return Value(plain, message.text, _box(message), message.status, message.note)


def report_message(report: Report) -> pb.ExamineResponse:
    return pb.ExamineResponse(
        is_sound=report.is_sound,
        checks=map(_check_fields, report.checks),
        template=report.template,
        fields={name: _value_message(value) for name, value in report.fields.items()},
        rows=[pb.Row(cells={k: _value_message(v) for k, v in row.items()}) for row in report.rows],
        lines=map(_value_message, report.lines),
        details=[pb.Detail(kind=each.kind, box=_box_message(each.box)) for each in report.details],
        ms=report.ms,
    )


def report_from(message: pb.ExamineResponse) -> Report:
    return Report(
        is_sound=message.is_sound,
        checks=tuple(map(_check, message.checks)),
        template=message.template or None,
        fields={name: _value(value) for name, value in message.fields.items()},
        rows=tuple(
            {name: _value(cell) for name, cell in row.cells.items()} for row in message.rows
        ),
        lines=tuple(map(_value, message.lines)),
        details=tuple(Detail(each.kind, box) for each in message.details if (box := _box(each))),
        ms=message.ms,
    )


def address(socket: Path) -> str:
    """gRPC reads this as a URI."""
    return f"unix:{quote(str(socket))}"
