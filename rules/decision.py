"""The one place where a traveller is admitted."""

from collections.abc import Sequence
from enum import StrEnum

from rules.checks import Check, Prompt
from rules.profile import Profile


class Decision(StrEnum):
    ADMIT = "admit"
    RETRY = "retry"
    REFER = "refer"


def mending(checks: Sequence[Check], profile: Profile) -> Prompt | None:
    """What to ask of the traveller, if there are obstacles and they can mend every one."""
    prompts = [check.prompt for check in checks if profile.is_stopped_by(check)]
    return prompts[0] if prompts and all(prompts) else None


def decide(checks: Sequence[Check], profile: Profile) -> tuple[Decision, Prompt | None]:
    """Admit on positive evidence alone; ask again only if the traveller can mend every obstacle."""
    if profile.required - {check.name for check in checks}:
        return Decision.REFER, None
    if not any(map(profile.is_stopped_by, checks)):
        return Decision.ADMIT, None
    prompt = mending(checks, profile)
    return Decision.RETRY if prompt else Decision.REFER, prompt
