"""The client's end of a `Session` call."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from threading import Condition
from typing import Literal, Self

from appliance.answer import Answer
from appliance.api.caller import Caller
from appliance.api.channel import calling
from appliance.api.messages import from_message, verdict_name
from appliance.api.v1 import bordergate_pb2 as pb
from appliance.api.v1.bordergate_pb2_grpc import LaneStub
from appliance.phase import Phase
from rules.checks import Prompt, Result
from rules.decision import Decision

Action = Literal["start", "more_time", "help", "leave"]
_MOST_WAITING = 8


@dataclass(frozen=True)
class Update:
    phase: Phase
    prompt: Prompt | None
    decision: Decision | None  # ADMIT once the door is released, or REFER
    answer: Answer | None
    message: pb.SessionUpdate = field(repr=False)  # with every other field

    @classmethod
    def of(cls, message: pb.SessionUpdate) -> Self:
        decision = pb.Decision.Name(message.decision).removeprefix("DECISION_")
        return cls(
            Phase[pb.Phase.Name(message.phase).removeprefix("PHASE_")],
            Prompt(message.prompt) if message.prompt else None,
            Decision[decision] if message.decision else None,
            from_message(message.answer) if message.HasField("answer") else None,
            message,
        )


class SessionCall:
    """Send from any thread, and iterate for the updates. Raises LaneError while iterating."""

    def __init__(
        self, lane: LaneStub, first: pb.SessionRequest, caller: Caller | None = None
    ) -> None:
        self.session_id = first.session_id
        self._waiting, self._changed, self._is_closed = deque([first]), Condition(), False
        self._frames: pb.SessionRequest | None = None
        self._call = lane.Session(self._requests(), metadata=caller.metadata if caller else ())
        self._call.add_done_callback(lambda _: self.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """The lane keeps the session until it times out, for a call that resumes it."""
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        self._call.cancel()

    def __iter__(self) -> Iterator[Update]:
        with calling():
            yield from map(Update.of, self._call)

    def _requests(self) -> Iterator[pb.SessionRequest]:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._frames or self._is_closed)
                if self._is_closed:
                    return
                if self._waiting:
                    request = self._waiting.popleft()
                else:
                    request, self._frames = self._frames or pb.SessionRequest(), None
                self._changed.notify_all()
            yield request

    def _send(self, request: pb.SessionRequest) -> None:
        with self._changed:
            self._changed.wait_for(lambda: len(self._waiting) < _MOST_WAITING or self._is_closed)
            self._waiting.append(request)
            self._changed.notify_all()

    def send_document(
        self,
        pages: Sequence[bytes],
        *,
        infrared: bytes | None = None,
        ultraviolet: bytes | None = None,
        chip: Mapping[str, bytes] | None = None,
        clone_check: Result | None = None,
        boarding_pass: bytes | None = None,
    ) -> None:
        self._send(
            pb.SessionRequest(
                documents=pages,
                infrared=infrared,
                ultraviolet=ultraviolet,
                chip=chip,
                clone_check=verdict_name(clone_check),
                boarding_pass=boarding_pass,
            )
        )

    def send_boarding_pass(self, content: bytes | str) -> None:
        data = content.encode(errors="replace") if isinstance(content, str) else content
        self._send(pb.SessionRequest(boarding_pass=data))

    def send_frames(self, *frames: bytes) -> None:
        """They replace any that have not left yet, so this never waits."""
        with self._changed:
            self._frames = pb.SessionRequest(frames=frames)
            self._changed.notify_all()

    def send_action(self, action: Action) -> None:
        self._send(pb.SessionRequest(action=f"ACTION_{action.upper()}"))
