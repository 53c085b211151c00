"""`bordergate audit pictures`, `prune` and `accept-clock`."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from appliance.errors import BordergateError
from bordergate.audit import RecordId, existing_log
from bordergate.options import Json
from bordergate.output import emit, say, write_private
from bordergate.recording import changes_the_unit, operator

_LONGEST_LULL_DAYS = 30


def pictures(
    audit_id: RecordId,
    out: Annotated[Path, typer.Option(metavar="DIR", file_okay=False)],
) -> None:
    """Decrypt the pictures that were kept of a referral."""
    from appliance.audit.pictures import KeptPictures
    from appliance.unit.home import Home

    home = Home()
    with existing_log() as log:
        kept = KeptPictures(home.pictures, log, home.settings().audit.picture_days).read(audit_id)
        log.append("read", {"officer": operator(), "what": f"pictures of {audit_id}"})
    out.mkdir(mode=0o700, parents=True, exist_ok=True)
    for number, (kind, jpeg) in enumerate(kept, 1):
        write_private(path := out / f"{audit_id}-{number}-{kind}.jpg", jpeg)
        say(str(path))


@changes_the_unit
def prune(
    force: Annotated[bool, typer.Option("--force", help="Though the clock has leapt.")] = False,
    as_json: Json = False,
) -> None:
    """Erase what is past its retention. A daemon does so by itself."""
    from appliance.audit import retention
    from appliance.audit.pictures import KeptPictures
    from appliance.unit.home import Home

    home = Home()
    kept = home.settings().audit
    with existing_log() as log:
        if not (reading := log.time()).is_trusted:
            raise BordergateError(reading.complaint)
        today, settled = reading.now.date(), retention.settled_day(log)
        if not force and settled > date.min and (today - settled).days > _LONGEST_LULL_DAYS:
            raise BordergateError(
                f"The clock says {today}, long after the unit last ran. If so, give --force."
            )
        referrals = KeptPictures(home.pictures, log, kept.picture_days).expire()
        records = retention.prune(log, today, kept.retention_days, officer=operator())
        if not retention.rewrite(log):
            raise BordergateError("A reader is holding old records in the journal. Run this again.")
    if as_json:
        emit({"records": records, "referrals": referrals})
    else:
        say(f"Records erased: {records}. Referrals whose pictures were erased: {referrals}.")


def accept_clock() -> None:
    """Vouch that the clock is right, though records were written at a later time."""
    from appliance.audit.clock import EARLIEST
    from appliance.audit.log import CLOCK_SET

    with existing_log() as log:
        reading = log.time()
        if (system := reading.now - reading.behind) < EARLIEST:
            raise BordergateError(f"It cannot be {system:%Y-%m-%d}. Set the clock first.")
        if reading.is_trusted:
            say("The clock is trusted already.")
            return
        was = reading.now.isoformat(timespec="seconds")
        log.append(CLOCK_SET, {"officer": operator(), "was": was})
    say(f"Recorded that it is {system:%Y-%m-%d %H:%M} UTC.")
