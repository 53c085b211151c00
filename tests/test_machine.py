"""The lane's state machine, under any order of events."""

from collections import Counter

from hypothesis import example, given, settings
from hypothesis import strategies as st

from appliance.phase import Phase
from appliance.session.machine import (
    FREE,
    GATHERING,
    MOST_EXTENSIONS,
    Effect,
    Judged,
    Ruled,
    Saw,
    Signal,
    State,
    step,
)
from appliance.unit.settings import LaneSettings
from rules.checks import Prompt
from rules.decision import Decision

RULES = LaneSettings()
TO_DECIDING = [Signal.BEGAN, Signal.SCANNED, Signal.READ, Signal.CAPTURED]
ADMIT, RETRY, REFER = (Judged(decision, 1) for decision in Decision)
HERE = Saw(Prompt.COME_CLOSER, True)

# Few ids, so that records are replayed, and come out of order.
verdicts = st.sampled_from(Decision), st.none() | st.integers(1, 4)
events = st.one_of(
    st.sampled_from(Signal).map(lambda signal: [signal]),
    st.builds(Saw, st.just(Prompt.HOLD_STILL), st.booleans()).map(lambda saw: [saw]),
    st.builds(Judged, *verdicts).map(lambda judged: [judged]),
    st.builds(Ruled, *verdicts).map(lambda ruled: [ruled]),
    # Chance alone would seldom get as far as a decision.
    st.just(TO_DECIDING),
    st.builds(Judged, *verdicts).map(lambda judged: [*TO_DECIDING, judged]),
)
pauses_s = st.sampled_from([0, 0, 0, 0, 0.5, 2, 9, 45, 200])
histories = st.lists(st.tuples(st.sampled_from("aab"), events, pauses_s), min_size=5, max_size=40)
thorough = settings(max_examples=250)


def played(history):
    state, now_s = State(), 0
    for session, run, pause_s in history:
        now_s += pause_s
        for event in run:
            after, effects = step(state, session, event, now_s, RULES)
            yield state, session, event, now_s, after, effects
            state = after


def after(*story):
    """The last state and effects of one traveller. A number is a pause."""
    history = [("a", [Signal.TICK], e) if isinstance(e, int) else ("a", [e], 0) for e in story]
    return list(played(history))[-1][-2:]


@thorough
@given(histories)
@example([("a", [*TO_DECIDING, ADMIT, Signal.DOOR_FAILED, Ruled(Decision.ADMIT, 1)], 0)])
@example(
    [("a", [*TO_DECIDING, ADMIT], 0), ("a", [Signal.TICK], 9), ("b", [*TO_DECIDING, ADMIT], 0)]
)
def test_the_door_opens_only_for_this_travellers_audited_admit_and_once_for_each(history):
    released = []
    for before, session, event, now_s, state, effects in played(history):
        if Effect.RELEASE in effects:
            assert event.decision is Decision.ADMIT
            assert event.audit_id not in (None, *released)
            assert session == before.session
            assert before.phase is {Judged: Phase.DECIDING, Ruled: Phase.REFERRED}[type(event)]
            assert state.until_s == now_s + RULES.release_s
            released.append(event.audit_id)
        assert (state.phase is Phase.ADMITTED and before != state) == (Effect.RELEASE in effects)
        if state.phase is Phase.PASSAGE:
            assert before.phase in (Phase.ADMITTED, Phase.PASSAGE)


@thorough
@given(histories)
def test_a_traveller_gets_a_second_release_only_from_an_officer_after_the_door_failed(history):
    has_release = False
    for before, _, event, _, state, effects in played(history):
        if Effect.RELEASE in effects:
            assert not has_release
            has_release = True
        has_failed = event is Signal.DOOR_FAILED and before.phase is not state.phase
        has_release &= not (has_failed or state.phase in FREE)


@thorough
@given(histories)
def test_retries_are_bounded_and_nothing_carries_over(history):
    own_retries = Counter()
    for before, session, event, _, state, effects in played(history):
        if Effect.ASK_AGAIN in effects and isinstance(event, Judged):
            own_retries[session] += 1
            assert own_retries[session] < RULES.attempts
        if state.phase in FREE:
            own_retries.clear()
            assert (Effect.FORGET in effects) == (before.phase not in FREE)
            assert (state.attempt, state.prompt, state.extensions) == (1, None, 0)
        if session != before.session and before.phase not in FREE:
            assert (state, effects) == (before, ())


@thorough
@given(histories)
def test_left_alone_a_lane_frees_itself_unless_a_decision_is_in_hand(history):
    *_, now_s, state, _ = list(played(history))[-1]
    ticked, _ = step(state, state.session, Signal.TICK, now_s + RULES.referral_s, RULES)
    assert (ticked.phase in FREE) == (state.phase is not Phase.DECIDING)


def test_an_admit_goes_through_every_phase():
    story = [*TO_DECIDING, ADMIT, Signal.DOOR_OPENED, Signal.PASSED]
    phases = [after(*story[:count])[0].phase for count in (1, 2, 4, 5, 6, 7)]
    assert phases == ["document", "face", "deciding", "admitted", "passage", "cleared"]
    assert after(*story, 2)[0] == State(admit_id=1)


def test_the_face_may_be_done_before_the_document():
    early = [Signal.BEGAN, Signal.SCANNED, Signal.CAPTURED]
    assert after(*early)[0].phase == "face"
    assert after(*early, Signal.READ)[1] == (Effect.DECIDE,)


def test_an_admit_that_was_not_recorded_is_a_referral():
    assert after(*TO_DECIDING, ADMIT)[1] == (Effect.RELEASE,)
    assert after(*TO_DECIDING, Judged(Decision.ADMIT, None))[1] == (Effect.OPEN_CASE,)


def test_a_door_that_fails_as_its_release_runs_out_still_refers():
    history = [("a", [*TO_DECIDING, ADMIT], 0), ("a", [Signal.DOOR_FAILED], RULES.release_s + 1)]
    assert list(played(history))[-1][-1] == (Effect.OPEN_CASE,)


def test_the_third_retry_is_a_referral():
    again = [*TO_DECIDING[1:], RETRY]
    assert after(Signal.BEGAN, *again * 2)[0].phase == "document"
    assert after(Signal.BEGAN, *again * 3)[0].phase == "referred"


def test_a_ruling_after_the_traveller_has_timed_out_opens_nothing():
    ruling = Ruled(Decision.ADMIT, 2)
    assert after(*TO_DECIDING, REFER, 119, ruling)[1] == (Effect.RELEASE,)
    assert after(*TO_DECIDING, REFER, 120, ruling)[1] == ()


def test_walking_away_times_out_and_more_time_puts_that_off_ten_times():
    assert after(Signal.BEGAN, 39)[0].phase in GATHERING
    assert after(Signal.BEGAN, 40)[1] == (Effect.ABANDON, Effect.FORGET)
    extended = [Signal.BEGAN, *[Signal.MORE_TIME, 79] * MOST_EXTENSIONS]
    assert after(*extended)[0].phase in GATHERING
    assert after(*extended, Signal.MORE_TIME, 1)[0].phase == "cleared"


def test_a_face_that_never_gets_good_enough_is_judged_as_it_is():
    present = [Signal.BEGAN, Signal.SCANNED, Signal.READ, HERE]
    assert after(*present, 9, HERE)[0].prompt == "come_closer"
    assert after(*present, 10, HERE)[1] == (Effect.DECIDE,)
