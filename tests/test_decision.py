import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.errors import BordergateError
from appliance.unit.home import Home
from rules.checks import Check, Prompt, Result
from rules.decision import decide
from rules.face_checks import check_face_match, check_ghost, check_liveness
from rules.facts import Gap, Liveness, Match, Measure
from rules.gaps import undetermined
from rules.profile import KNOWN_CHECKS, SHIPPED, parse_profile

BASE = ["mrz", "expiry", "face_match", "liveness"]
CHIP = ["chip_signature", "chip_hashes", "chip_chain", "chip_vs_mrz"]
REQUIRED = {"gate": BASE + CHIP, "checkin": [*BASE, "printed_vs_mrz"], "demo": BASE}
PROFILES = {name: parse_profile(name, (SHIPPED / f"{name}.toml").read_text()) for name in REQUIRED}


def checks(prompt=None, **results):
    results = dict.fromkeys(KNOWN_CHECKS, "passed") | results
    return [Check(n, Result(r), "", "", prompt=prompt) for n, r in results.items() if r]


outcomes = st.dictionaries(
    st.sampled_from(KNOWN_CHECKS), st.sampled_from([*Result, None]), max_size=3
)


@given(st.sampled_from(list(PROFILES)), outcomes, st.sampled_from([None, *Prompt]))
def test_admit_means_every_required_check_passed_and_no_advisory_one_failed(name, results, prompt):
    is_clear = all(
        results.get(check, "passed") == "passed" for check in REQUIRED[name]
    ) and not any(
        result in ("failed", "aborted")
        or (result == "undetermined" and check in ("infrared", "ultraviolet", "boarding_pass"))
        or (check in CHIP and result not in ("passed", None))
        for check, result in results.items()
        if (name, check) != ("demo", "specimen") and check not in ("photocopy", "screen")
    )
    assert (decide(checks(prompt, **results), PROFILES[name])[0] == "admit") == is_clear


@pytest.mark.parametrize("name", PROFILES)
def test_only_the_demo_profile_admits_a_specimen(name):
    assert decide(checks(), PROFILES[name]) == ("admit", None)
    assert decide(checks(specimen="failed"), PROFILES[name])[0] == (
        "admit" if name == "demo" else "refer"
    )


def test_retry_is_only_for_what_the_traveller_can_mend():
    no_face = undetermined("face_match", Gap.NO_FACE)
    assert decide([*checks(face_match=None), no_face], PROFILES["demo"]) == (
        "retry",
        "look_at_camera",
    )
    expired = checks(face_match=None, expiry="failed")
    assert decide([*expired, no_face], PROFILES["demo"]) == ("refer", None)


def test_a_nan_never_passes():
    assert check_face_match(Match(0.9, 0.4, Measure(0.9, 0.3))).result == "passed"
    assert check_face_match(Match(math.nan, 0.4, Measure(0.9, 0.3))).result == "failed"
    assert check_face_match(Match(0.9, 0.4, Measure(math.nan, 0.3))).result == "failed"
    assert check_ghost(Measure(math.nan, 0.2)).result == "failed"
    assert check_liveness(Liveness(math.nan, 0.5, 1)).result == "failed"


@pytest.mark.parametrize("gap", Gap)
def test_every_gap_has_a_reason_and_no_score(gap):
    check = undetermined("any", gap)
    assert check.reason and check.score is None
    assert check.prompt is None or check.prompt.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"required = {BASE[:3]}", "must require liveness"),
        (f"required = {BASE}\nlog_only = ['liveness']", "both required and log_only"),
        (f"required = {[*BASE, 'chip_chian']}", "`chip_chian` is not a check"),
        (f"required = {BASE}\nrequried = []", "`requried` is not one of"),
        ("required = [", "site.toml"),
    ],
)
def test_a_profile_that_requires_less_or_is_unclear_does_not_load(tmp_path, text, cause):
    (tmp_path / "profiles").mkdir()
    (tmp_path / "profiles/site.toml").write_text(f"required = {BASE}", "utf-8-sig")
    assert Home(tmp_path).profile("Site").required == set(BASE)
    (tmp_path / "profiles/site.toml").write_text(text)
    with pytest.raises(BordergateError, match=cause):
        Home(tmp_path).profile("site")


def test_a_sites_profile_cannot_take_a_shipped_name(tmp_path):
    (tmp_path / "profiles").mkdir()
    (tmp_path / "profiles/gate.toml").write_text(f"required = {BASE}")
    with pytest.raises(BordergateError, match="another profile has this name"):
        Home(tmp_path).profile("gate")
