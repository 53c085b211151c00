"""The one place where a traveller is admitted."""

from collections.abc import Sequence
from enum import StrEnum

from rules.checks import Check, Prompt
from rules.profile import Profile


class Decision(StrEnum):
    ADMIT = "admit"
    RETRY = "retry"
    REFER = "refer"


def decide(checks: Sequence[Check], profile: Profile) -> tuple[Decision, Prompt | None]:
    """Admit on positive evidence alone; ask again only if the traveller can mend every obstacle."""
    if profile.required - {check.name for check in checks}:
        return Decision.REFER, None
    prompts = [check.prompt for check in checks if profile.is_stopped_by(check)]
    if not prompts:
        return Decision.ADMIT, None
    return (Decision.RETRY, prompts[0]) if all(prompts) else (Decision.REFER, None)
