"""Checks on the face. Each passes only on a true comparison, which a NaN never gives."""

from rules.checks import Check, Result
from rules.facts import Gap, Liveness, Match
from rules.gaps import undetermined


def check_face_match(match: Match | Gap) -> Check:
    if isinstance(match, Gap):
        return undetermined("face_match", match)
    score, result = match.score, Result.FAILED
    if not match.coherence >= match.threshold:
        score, code, reason = match.coherence, "several_people", "The frames show different people."
    elif score >= match.threshold:
        result, code, reason = Result.PASSED, "ok", "The face matches the portrait."
    else:
        code, reason = "no_match", "The face does not match the portrait."
    return Check("face_match", result, code, reason, score, match.threshold)


def check_liveness(liveness: Liveness | Gap) -> Check:
    if isinstance(liveness, Gap):
        return undetermined("liveness", liveness)
    if liveness.score < liveness.threshold:
        result, code, verdict = Result.PASSED, "ok", "Looks live"
    else:
        result, code, verdict = Result.FAILED, "attack_suspected", "Looks like a print or a screen"
    reason = f"{verdict}, over {liveness.frames} frame{'s' * (liveness.frames != 1)}."
    return Check("liveness", result, code, reason, liveness.score, liveness.threshold)
