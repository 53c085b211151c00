"""A profile makes each check required, advisory or log-only."""

import hashlib
import tomllib
from dataclasses import dataclass
from pathlib import Path

from rules.checks import Check, Result
from rules.facts import Gap
from rules.typed import as_word, folded_keys, toml_advice

SHIPPED = Path(__file__).parent / "profiles"
ALWAYS_REQUIRED = ("mrz", "expiry", "face_match", "liveness")
# Once chip files are given, these must pass under any profile.
CHIP_CHECKS = ("chip_signature", "chip_hashes", "chip_chain", "chip_vs_mrz")
LIGHTS = ("infrared", "ultraviolet")
# These are made only when the reader supplies their input, and must then pass.
ONCE_GIVEN = (*LIGHTS, "boarding_pass")
PRINTED = "printed_vs_mrz"
# Made only where the settings name a border system, and then required by every profile.
BORDER_SYSTEM = "border_system"
# Each pack of rules makes one check, named with this before the pack's name.
PACK_PREFIX = "rules."
LISTS = f"{PACK_PREFIX}lists"
# Their false alarms are not known to be rare enough to stop anyone, unless a profile says so.
ON_TRIAL = ("photocopy", "screen")
KNOWN_CHECKS = (
    *ALWAYS_REQUIRED,
    *("specimen", "document_type", "document_quality", "ghost_portrait", "seal"),
    *(*ON_TRIAL, *ONCE_GIVEN, PRINTED, *CHIP_CHECKS),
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
    text: str

    @property
    def trusts_second_opinion(self) -> bool:
        """No site's profile can take the name of a shipped one."""
        return self.name == "demo"

    @property
    def reads_print(self) -> bool:
        return PRINTED in self.named

    def level(self, check: Check) -> str:
        """A check that the profile does not name is advisory, so a new one is never ignored."""
        is_given = (
            check.name in (*CHIP_CHECKS, LISTS, BORDER_SYSTEM) and check.code != Gap.NOT_GIVEN
        )
        if check.name in self.required or is_given:
            return "required"
        return "log_only" if check.name in self.log_only else "advisory"

    def is_stopped_by(self, check: Check) -> bool:
        return stops(check.name, check.result, self.level(check))


def stops(name: str, result: Result, level: str) -> bool:
    if level == "required":
        return result is not Result.PASSED
    stopping = {Result.FAILED, Result.ABORTED}
    if name in ONCE_GIVEN:
        stopping.add(Result.UNDETERMINED)
    return level != "log_only" and result in stopping


def parse_profile(name: str, text: str) -> Profile:
    """Raises ValueError, with the cause, for a profile that is unclear or requires too little."""
    try:
        table = folded_keys(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(toml_advice(error, text)) from error
    levels: dict[str, str] = {}
    for level, names in table.items():
        if level not in _LEVELS or not isinstance(names, list):
            raise ValueError(f"`{level}` is not one of the lists {', '.join(_LEVELS)}")
        for check in (as_word(str(each)) for each in names):
            if check not in KNOWN_CHECKS and not check.startswith(PACK_PREFIX):
                raise ValueError(f"`{check}` is not a check; choose from {', '.join(KNOWN_CHECKS)}")
            if levels.setdefault(check, level) != level:
                raise ValueError(f"`{check}` is both {levels[check]} and {level}")
    if lacking := [check for check in ALWAYS_REQUIRED if levels.get(check) != "required"]:
        raise ValueError(f"every profile must require {', '.join(lacking)}")
    if levels.get(LISTS, "required") != "required":
        raise ValueError(f"`{LISTS}` can only be required")
    implied = dict.fromkeys(ON_TRIAL, "log_only")
    implied[f"{PACK_PREFIX}specimens"] = "log_only" * (levels.get("specimen") == "log_only")
    required, log_only = (
        frozenset(check for check, level in (implied | levels).items() if level == wanted)
        for wanted in ("required", "log_only")
    )
    digest = hashlib.sha256(text.encode()).hexdigest()
    return Profile(name, digest, required, log_only, tuple(levels), text)
