"""The stages in order, each with its budget and the checks that it makes."""

from dataclasses import dataclass, field

from rules.checks import Check

# Targets for one 1080p page and five 720p frames, on one x86 core.
BUDGETS_MS: dict[str, float] = {
    "decode": 20,
    "outline": 5,
    "mrz": 15,
    "portrait": 5,
    "quality": 2,
    "lights": 30,
    "chip": 5,
    "seal": 5,
    "rules": 3,
    "boarding_pass": 60,
    "capture": 30,
    "chip_portrait": 30,
    "reference": 40,
    "match": 60,
    "liveness": 20,
    "copies": 3,
    "print": 100,
    "audit": 10,
}
# Those from `lights` to `boarding_pass` depend on what the reader supplied. Required checks follow
# those stages, so a deadline that cuts one short admits nobody.
CHECKS = {
    "mrz": ("mrz", "expiry", "document_type", "specimen"),
    "quality": ("document_quality",),
    "match": ("face_match", "ghost_portrait"),
    "liveness": ("liveness",),
    "copies": ("photocopy", "screen"),
}


@dataclass(frozen=True)
class Step:
    """A finished stage. It holds no pixels."""

    stage: str
    ms: float
    checks: tuple[Check, ...]
    trust: str | None = None  # the sha256 of the trust store, once a stage has consulted it
    rule_packs: str | None = field(default=None, repr=False)  # those in force, in JSON
    holder: dict[str, str] | None = field(default=None, repr=False)  # the fields of a valid MRZ


@dataclass(frozen=True)
class Equipment:
    """What a pipeline runs on, for the record: each model's sha256, back end and precision."""

    backend: str
    models: dict[str, dict[str, str]]
    calibrations: dict[str, int]  # the version of each
