"""Checks on the face. Each passes only on a true comparison, which a NaN never gives."""

from rules.checks import Check, Result
from rules.facts import Gap, Liveness, Match
from rules.gaps import undetermined


def check_face_match(match: Match | Gap) -> Check:
    if isinstance(match, Gap):
        return undetermined("face_match", match)
    if not match.coherence >= match.least_coherence:
        finding = (Result.FAILED, "several_people", "The frames show different people.")
        return Check("face_match", *finding, match.coherence, match.least_coherence)
    if match.score >= match.threshold:
        finding = (Result.PASSED, "ok", "The face matches the portrait.")
    else:
        finding = (Result.FAILED, "no_match", "The face does not match the portrait.")
    return Check("face_match", *finding, match.score, match.threshold)


def check_liveness(liveness: Liveness | Gap) -> Check:
    if isinstance(liveness, Gap):
        return undetermined("liveness", liveness)
    if liveness.is_document:
        reason = "The face before the camera is printed on a document."
        return Check("liveness", Result.FAILED, "document_shown", reason, 1.0, liveness.threshold)
    if liveness.score < liveness.threshold:
        result, code, verdict = Result.PASSED, "ok", "Looks live"
    else:
        result, code, verdict = Result.FAILED, "attack_suspected", "Looks like a print or a screen"
    reason = f"{verdict}, over {liveness.frames} frame{'s' * (liveness.frames != 1)}."
    return Check("liveness", result, code, reason, liveness.score, liveness.threshold)
