"""What is in the state folder: settings, bundle, daemon, trust store and audit log."""

import os

from appliance.audit.log import AuditError, AuditLog
from appliance.unit.bundles.archive import Signed
from appliance.unit.bundles.soundness import MEND, fault_in
from appliance.unit.finding import Finding
from appliance.unit.home import Home
from appliance.unit.serving import serving
from rules.profile import Profile


def check_bundle(home: Home) -> Finding:
    if not home.has_bundle:
        return Finding.ok("bundle", "None: the unit runs on its own folders.")
    if fault := fault_in(home, home.site):
        return Finding.failed("bundle", f"The daemon will not start: {fault}.", MEND)
    signed = Signed.unpacked_in(home.site)
    return Finding.ok("bundle", f"{signed.manifest.name} is whole, as {signed.signer} signed it.")


def check_daemon(home: Home, profile: Profile | None) -> Finding:
    if (daemon := serving(home)) is None:
        return Finding.ok("daemon", "None is running.")
    detail = f"It is running with the profile {daemon.profile}"
    if daemon.bundle != home.bundle_id:
        return Finding.failed("daemon", f"{detail}, and not on the active bundle.", "Restart it.")
    if profile and daemon.profile != profile.name:
        return Finding.warning("daemon", f"{detail}, not {profile.name}.", "Restart it.")
    return Finding.ok("daemon", f"{detail}.")


def check_settings(home: Home, profile: Profile) -> Finding:
    if keys := home.overridden():
        detail = f"This unit overrides the bundle's {', '.join(keys)}."
        return Finding.warning("settings", detail, f"Take them out of {home.config}.")
    if profile.name == "demo":
        mend = "Name another in the settings before travellers come."
        return Finding.warning("settings", "The demo profile authenticates no document.", mend)
    return Finding.ok("settings", f"They load, with the profile {profile.name}.")


def check_trust(home: Home, profile: Profile | None) -> Finding:
    files = [path for path in home.trust.rglob("[!.]*") if not path.is_dir()]
    for path in files:
        if not (path.is_file() and os.access(path, os.R_OK) and path.stat().st_size):
            mend = "Install the bundle again, or replace the file."
            return Finding.failed("trust store", f"{path} is empty or cannot be read.", mend)
    held = f"It holds {len(files)} file{'s' * (len(files) != 1)}" if files else "It is empty"
    if profile is None or "chip_chain" not in profile.required:
        return Finding.ok("trust store", f"{held}, and no profile in force needs it.")
    return Finding.warning(
        "trust store",
        f"{held}. This version checks no chip, so the profile {profile.name} refers everyone.",
        "Plan for an officer to see every traveller.",
    )


def check_audit(home: Home) -> Finding:
    if not home.audit_db.exists():
        if not home.has_bundle:
            return Finding.ok("audit log", "No records yet.")
        detail = "It is gone, though installing the bundle wrote to it."
        return Finding.failed("audit log", detail, "Put it back, or tell the site's auditor.")
    mend = "Stop the daemon, move audit.db* aside as evidence, and tell the site's auditor."
    if not home.audit_db.stat().st_size:
        return Finding.failed("audit log", f"{home.audit_db} has been emptied.", mend)
    if not os.access(home.audit_db, os.R_OK | os.W_OK):
        detail = f"{home.audit_db} cannot be written, so nobody is admitted."
        return Finding.failed("audit log", detail, "Give it to this user, with chown.")
    try:
        with AuditLog(home.audit_db) as log:
            verdict = log.verify()
    except AuditError as error:
        return Finding.failed("audit log", str(error), mend)
    if not verdict.valid:
        return Finding.failed("audit log", f"The chain is broken. {verdict.error}", mend)
    return Finding.ok("audit log", f"The chain is intact: {verdict.records} records.")
