"""A profile makes each check required, advisory or log-only."""

import hashlib
import tomllib
from dataclasses import dataclass
from pathlib import Path

from rules.checks import Check, Result
from rules.facts import Gap

SHIPPED = Path(__file__).parent / "profiles"
ALWAYS_REQUIRED = ("mrz", "expiry", "face_match", "liveness")
# Once chip files are given, these must pass under any profile.
CHIP_CHECKS = ("chip_signature", "chip_hashes", "chip_chain", "chip_vs_mrz")
LIGHTS = ("infrared", "ultraviolet")
# These are made only when the reader supplies their input, and must then pass.
ONCE_GIVEN = (*LIGHTS, "boarding_pass")
NOT_BUILT = ("printed_vs_mrz",)
# Their false alarms are not known to be rare enough to stop anyone, unless a profile says so.
ON_TRIAL = ("photocopy", "screen")
KNOWN_CHECKS = (
    *ALWAYS_REQUIRED,
    *("specimen", "document_type", "document_quality", "ghost_portrait", "seal"),
    *(*ON_TRIAL, *ONCE_GIVEN, *NOT_BUILT, *CHIP_CHECKS),
    *("chip_revocation", "chip_clone", "chip_vs_portrait"),
)
_LEVELS = ("required", "advisory", "log_only")


@dataclass(frozen=True)
class Profile:
    name: str
    sha256: str
    required: frozenset[str]
    log_only: frozenset[str]
    named: tuple[str, ...]

    @property
    def trusts_second_opinion(self) -> bool:
        """No site's profile can take the name of a shipped one."""
        return self.name == "demo"

    def level(self, check: Check) -> str:
        """A check that the profile does not name is advisory, so a new one is never ignored."""
        is_of_a_given_chip = check.name in CHIP_CHECKS and check.code != Gap.NOT_GIVEN
        if check.name in self.required or is_of_a_given_chip:
            return "required"
        return "log_only" if check.name in self.log_only else "advisory"

    def is_stopped_by(self, check: Check) -> bool:
        if self.level(check) == "required":
            return check.result is not Result.PASSED
        stopping = {Result.FAILED, Result.ABORTED}
        if check.name in ONCE_GIVEN:
            stopping.add(Result.UNDETERMINED)
        return check.name not in self.log_only and check.result in stopping


def parse_profile(name: str, text: str) -> Profile:
    """Raises ValueError, with the cause, for a profile that is unclear or requires too little."""
    table = tomllib.loads(text)
    levels: dict[str, str] = {}
    for level, names in table.items():
        if level not in _LEVELS or not isinstance(names, list):
            raise ValueError(f"`{level}` is not one of the lists {', '.join(_LEVELS)}")
        for check in names:
            if check not in KNOWN_CHECKS:
                raise ValueError(f"`{check}` is not a check; choose from {', '.join(KNOWN_CHECKS)}")
            if levels.setdefault(check, level) != level:
                raise ValueError(f"`{check}` is both {levels[check]} and {level}")
    if lacking := [check for check in ALWAYS_REQUIRED if levels.get(check) != "required"]:
        raise ValueError(f"every profile must require {', '.join(lacking)}")
    digest = hashlib.sha256(text.encode()).hexdigest()
    return Profile(
        name,
        digest,
        frozenset(table["required"]),
        frozenset({*table.get("log_only", ()), *(set(ON_TRIAL) - set(levels))}),
        tuple(levels),
    )
