"""The lane's state machine. It does no I/O: events and the time go in, effects come out."""

import math
from dataclasses import dataclass, replace
from enum import Enum, auto

from appliance.phase import Phase
from appliance.unit.settings import LaneSettings
from rules.checks import Prompt
from rules.decision import Decision

CLEARED_S, MOST_EXTENSIONS = 1.5, 10
GATHERING = (Phase.DOCUMENT, Phase.FACE)
UNDECIDED = (*GATHERING, Phase.DECIDING)
FREE = (Phase.IDLE, Phase.CLEARED)


class Signal(Enum):
    BEGAN = auto()
    GAVE = auto()  # a document, or a pass
    SCANNED = auto()  # everything that the reader must give is in hand
    READ = auto()
    CAPTURED = auto()
    CUT_SHORT = auto()  # more frames would not help: a fault, a call for help, or a poor page
    MORE_TIME = auto()
    LEFT = auto()
    CLOSED = auto()
    DOOR_OPENED = auto()
    DOOR_FAILED = auto()
    PASSED = auto()
    TICK = auto()


@dataclass(frozen=True)
class Saw:
    prompt: Prompt
    is_present: bool


@dataclass(frozen=True)
class Judged:
    decision: Decision
    audit_id: int | None
    prompt: Prompt | None = None


@dataclass(frozen=True)
class Ruled:
    """By an officer. A refusal is REFER: the traveller stays with them."""

    decision: Decision
    audit_id: int | None


type Event = Signal | Saw | Judged | Ruled


class Effect(Enum):
    READ = auto()
    DECIDE = auto()
    ASK_AGAIN = auto()
    OPEN_CASE = auto()
    RELEASE = auto()
    ABANDON = auto()
    FORGET = auto()


@dataclass(frozen=True)
class State:
    phase: Phase = Phase.IDLE
    session: str = ""
    attempt: int = 1
    prompt: Prompt | None = None
    until_s: float = math.inf  # when this phase runs out
    capture_until_s: float = math.inf
    awaits: frozenset[Signal] = frozenset()
    extensions: int = 0
    admit_id: int = 0  # the last record that released the door: all that outlasts a session


def step(
    state: State, session: str, event: Event, now_s: float, rules: LaneSettings
) -> tuple[State, tuple[Effect, ...]]:
    """An event that is for another session, or that does not fit the phase, changes nothing."""

    def enter(phase: Phase, for_s: float, prompt: Prompt | None = None) -> State:
        return replace(state, phase=phase, until_s=now_s + for_s, prompt=prompt)

    def clear(*effects: Effect) -> tuple[State, tuple[Effect, ...]]:
        blank = State(Phase.CLEARED, session, until_s=now_s + CLEARED_S, admit_id=state.admit_id)
        return blank, (*effects, Effect.FORGET)

    def ask_again(attempt: int, prompt: Prompt | None) -> tuple[State, tuple[Effect, ...]]:
        again = replace(enter(Phase.DOCUMENT, rules.walk_away_s, prompt), attempt=attempt)
        return again, (Effect.ASK_AGAIN,)

    phase, deciding = state.phase, (enter(Phase.DECIDING, math.inf), (Effect.DECIDE,))
    if event is Signal.BEGAN and phase in FREE and session != state.session:
        until_s = now_s + rules.walk_away_s
        return State(Phase.DOCUMENT, session, until_s=until_s, admit_id=state.admit_id), ()
    if session != state.session:
        return state, ()
    # A door that hangs may say so only as its release runs out.
    if now_s >= state.until_s and (phase, event) != (Phase.ADMITTED, Signal.DOOR_FAILED):
        if phase is Phase.CLEARED:
            return State(admit_id=state.admit_id), ()
        return clear(Effect.ABANDON) if phase in GATHERING else clear()

    match event:
        case Signal.GAVE if phase is Phase.DOCUMENT:
            return enter(phase, max(rules.walk_away_s, state.until_s - now_s)), ()
        case Signal.SCANNED if phase is Phase.DOCUMENT:
            face = enter(Phase.FACE, rules.walk_away_s, Prompt.LOOK_AT_CAMERA)
            awaits = frozenset({Signal.READ, Signal.CAPTURED})
            return replace(face, awaits=awaits, capture_until_s=math.inf), (Effect.READ,)
        case Saw(prompt) if phase is Phase.DOCUMENT:
            return replace(state, prompt=prompt), ()
        case Saw(prompt, is_present) if phase is Phase.FACE:
            if not is_present:
                return replace(state, prompt=prompt), ()
            if now_s >= state.capture_until_s and Signal.READ not in state.awaits:
                return deciding
            capture_until_s = min(state.capture_until_s, now_s + rules.capture_s)
            until_s = max(state.until_s, now_s + rules.walk_away_s)
            seen = replace(state, prompt=prompt, until_s=until_s, capture_until_s=capture_until_s)
            return seen, ()
        case Signal.READ | Signal.CAPTURED if phase is Phase.FACE:
            awaits = state.awaits - {event}
            return (replace(state, awaits=awaits), ()) if awaits else deciding
        case Signal.CUT_SHORT if phase in GATHERING:
            return deciding
        case Signal.MORE_TIME if phase in GATHERING and state.extensions < MOST_EXTENSIONS:
            until_s, more_s = now_s + 2 * rules.walk_away_s, rules.walk_away_s
            longer = replace(state, until_s=until_s, capture_until_s=state.capture_until_s + more_s)
            return replace(longer, extensions=state.extensions + 1), ()
        case Judged(Decision.RETRY, _, prompt) if (
            phase is Phase.DECIDING and state.attempt < rules.attempts
        ):
            return ask_again(state.attempt + 1, prompt)
        case Judged(Decision.ADMIT, int(audit_id)) | Ruled(Decision.ADMIT, int(audit_id)) if (
            phase is (Phase.DECIDING if isinstance(event, Judged) else Phase.REFERRED)
            and audit_id > state.admit_id
        ):
            admitted = replace(enter(Phase.ADMITTED, rules.release_s), admit_id=audit_id)
            return admitted, (Effect.RELEASE,)
        case Judged() if phase is Phase.DECIDING:
            return enter(Phase.REFERRED, rules.referral_s), (Effect.OPEN_CASE,)
        case Ruled(Decision.RETRY, int()) if phase is Phase.REFERRED:
            return ask_again(state.attempt + 1, None)
        case Ruled(Decision.REFER, int()) | Signal.LEFT if phase is Phase.REFERRED:
            return clear()
        case Signal.DOOR_OPENED if phase is Phase.ADMITTED:
            return replace(state, phase=Phase.PASSAGE), ()
        case Signal.DOOR_FAILED if phase is Phase.ADMITTED:
            return enter(Phase.REFERRED, rules.referral_s), (Effect.OPEN_CASE,)
        case Signal.PASSED if phase is Phase.PASSAGE:
            return clear()
        case Signal.LEFT if phase in GATHERING:
            return clear(Effect.ABANDON)
        case Signal.CLOSED if phase in UNDECIDED:
            return clear(Effect.ABANDON)
    return state, ()
