"""The stages in order, each with its budget and the checks that it makes."""

from dataclasses import dataclass

from rules.checks import Check

# Targets for one 1080p page and five 720p frames, on one x86 core.
BUDGETS_MS: dict[str, float] = {
    "decode": 20,
    "outline": 5,
    "mrz": 15,
    "portrait": 5,
    "quality": 2,
    "lights": 30,
    "capture": 30,
    "match": 60,
    "liveness": 20,
    "copies": 3,
    "audit": 10,
}
# Those of `lights` depend on what the reader supplied. Required checks follow that stage, so
# a deadline that cuts it short admits nobody.
CHECKS = {
    "mrz": ("mrz", "expiry", "document_type", "specimen"),
    "quality": ("document_quality",),
    "match": ("face_match", "ghost_portrait"),
    "liveness": ("liveness",),
    "copies": ("photocopy", "screen"),
}


@dataclass(frozen=True)
class Step:
    """A finished stage. It holds no pixels, so it is all that crosses from worker to supervisor."""

    stage: str
    ms: float
    checks: tuple[Check, ...]


@dataclass(frozen=True)
class Equipment:
    """What a pipeline runs on, for the record: each model's sha256, back end and precision."""

    backend: str
    models: dict[str, dict[str, str]]
    calibrations: dict[str, int]  # the version of each
