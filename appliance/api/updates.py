"""A lane's state as a `SessionUpdate`. This is where a traveller's screen is kept from the rest."""

from appliance.api.messages import to_message
from appliance.api.v1 import bordergate_pb2 as pb
from appliance.audit.log import AuditLog
from appliance.audit.search import Query, latest
from appliance.phase import Phase
from appliance.session.lane import Lane
from appliance.session.machine import FREE, GATHERING, MOST_EXTENSIONS

_DECISIONS = {Phase.PASSAGE: pb.DECISION_ADMIT, Phase.REFERRED: pb.DECISION_REFER}
_MOST_RECORDS = 50


def update_of(lane: Lane, *, is_screen: bool, is_anothers: bool) -> pb.SessionUpdate:
    state, traveller = lane.state, lane.traveller
    if is_anothers:
        is_busy = state.phase not in FREE
        return pb.SessionUpdate(phase=pb.PHASE_IDLE, is_busy=is_busy, is_closed=bool(lane.closed))
    prompt = state.prompt or (traveller.lacks if state.phase is Phase.DOCUMENT else None)
    update = pb.SessionUpdate(
        phase=f"PHASE_{state.phase.name}",
        prompt=prompt,
        prompt_text=prompt.text if prompt else None,
        decision=_DECISIONS.get(state.phase),
        attempt=state.attempt,
        can_extend=state.phase in GATHERING and state.extensions < MOST_EXTENSIONS,
        is_closed=bool(lane.closed) and state.phase in FREE,
        frames_seen=traveller.frames_seen,
    )
    if is_screen:
        update.preview = traveller.preview if lane.wants_frames else b""
        return update
    update.session_id, update.error = state.session, traveller.error
    if traveller.answer and state.phase is not Phase.DECIDING:
        update.answer.CopyFrom(to_message(traveller.answer))
    return update


def recalled(log: AuditLog, session: str) -> pb.SessionUpdate | None:
    """From the log, which outlasts a restart. None if it has nothing on this session."""
    rows = [each.as_row() for each in latest(log, Query(transaction=session), _MOST_RECORDS)]
    if not rows:
        return None
    outcomes = {row.get("result") or row.get("decision") for row in rows}
    ended = pb.SessionUpdate(phase=pb.PHASE_CLEARED, session_id=session)
    if "released" in outcomes:
        ended.decision = pb.DECISION_ADMIT
    elif outcomes & {"refer", "failed"}:
        ended.decision = pb.DECISION_REFER
    return ended
