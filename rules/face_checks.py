"""Checks on the face. Each passes only on a true comparison, which a NaN never gives."""

from dataclasses import replace

from rules.checks import Check, Result
from rules.facts import Gap, Liveness, Match, Measure
from rules.gaps import without
from rules.profile import Profile

_SECOND_OPINION = "Looks live to the project's own network, which is only a second opinion."


def check_face_match(match: Match | Gap) -> Check:
    if isinstance(match, Gap):
        return without("face_match", match)
    if match.threshold is None:
        return replace(without("face_match", Gap.NOT_CALIBRATED), score=match.score)
    if (coherence := match.coherence) and not coherence.score >= coherence.threshold:
        finding = (Result.FAILED, "several_people", "The frames show different people.")
        return Check("face_match", *finding, coherence.score, coherence.threshold)
    if match.score >= match.threshold:
        finding = (Result.PASSED, "ok", "The face matches the portrait.")
    else:
        finding = (Result.FAILED, "no_match", "The face does not match the portrait.")
    return Check("face_match", *finding, match.score, match.threshold)


def _check_likeness(
    name: str, likeness: Measure | Gap, if_alike: str, code: str, if_unlike: str
) -> Check:
    if isinstance(likeness, Gap):
        return without(name, likeness)
    if likeness.score >= likeness.threshold:
        finding = (Result.PASSED, "ok", if_alike)
    else:
        finding = (Result.FAILED, code, if_unlike)
    return Check(name, *finding, likeness.score, likeness.threshold)


def check_ghost(likeness: Measure | Gap) -> Check:
    alike = "The ghost image is of the portrait's person."
    unlike = "The ghost image is of another person: the portrait may have been swapped."
    return _check_likeness("ghost_portrait", likeness, alike, "ghost_differs", unlike)


def check_chip_vs_portrait(likeness: Measure | Gap) -> Check:
    alike = "The printed portrait is of the chip's person."
    unlike = "The printed portrait is not of the chip's person: it may have been swapped."
    return _check_likeness("chip_vs_portrait", likeness, alike, "portrait_differs", unlike)


def _verdict(liveness: Liveness) -> tuple[Result, str, str]:
    if liveness.is_document:
        return Result.FAILED, "document_shown", "The face before the camera is on a document."
    each = ", ".join(f"{name} {score:.2f}" for name, score in liveness.signals.items())
    seen = f"over {liveness.frames} frame{'s' * (liveness.frames != 1)} ({each})"
    if not liveness.score < liveness.threshold:
        return Result.FAILED, "attack_suspected", f"Looks like a print or a screen, {seen}."
    if liveness.is_second_opinion:
        return Result.NOT_SUPPORTED, "no_model", f"{_SECOND_OPINION} Run `bordergate models fetch`."
    return Result.PASSED, "ok", f"Looks live, {seen}."


def check_liveness(liveness: Liveness | Gap) -> Check:
    if isinstance(liveness, Gap):
        return without("liveness", liveness)
    measured = liveness.score, liveness.threshold
    return Check("liveness", *_verdict(liveness), *measured, signals=dict(liveness.signals))


def as_trusted_by(profile: Profile, check: Check) -> Check:
    """The demo alone takes the second opinion for a verdict, and says so."""
    is_favourable = (check.name, check.code) == ("liveness", "no_model") and check.score is not None
    if not (is_favourable and profile.trusts_second_opinion):
        return check
    reason = f"{_SECOND_OPINION} Only the demo profile admits on it."
    return replace(check, result=Result.PASSED, code="second_opinion_only", reason=reason)
