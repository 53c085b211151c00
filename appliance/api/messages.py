"""Answers to protocol messages and back."""

from dataclasses import asdict
from pathlib import Path
from urllib.parse import quote

from appliance.answer import Answer, StageTime
from appliance.api.v1 import bordergate_pb2 as pb
from rules.checks import Check, Prompt, Result
from rules.decision import Decision

SERVICE = "bordergate.v1.Lane"
LARGEST_REQUEST_BYTES = 128_000_000


def to_message(answer: Answer) -> pb.VerifyResponse:
    return pb.VerifyResponse(
        decision=f"DECISION_{answer.decision.name}",
        prompt=answer.prompt,
        prompt_text=answer.prompt.text if answer.prompt else None,
        checks=[vars(check) | {"result": f"RESULT_{check.result.name}"} for check in answer.checks],
        stages=[asdict(stage) for stage in answer.stages],
        ms=answer.ms,
        backend=answer.backend,
        profile=answer.profile,
        audit_id=answer.audit_id,
    )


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


def address(socket: Path) -> str:
    """gRPC reads this as a URI."""
    return f"unix:{quote(str(socket))}"
