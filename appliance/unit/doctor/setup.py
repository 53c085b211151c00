"""What is in the state folder: settings, bundle, daemon, rules, trust store and audit log."""

import os
from datetime import date

from appliance.audit.log import AuditError, AuditLog
from appliance.audit.verification import verify
from appliance.chip.trust.coverage import holdings, stale
from appliance.chip.trust.store import FILE_NAME, TrustError, open_store
from appliance.document.printed import search
from appliance.document.templates.template import read_templates
from appliance.errors import BordergateError
from appliance.rulebook import lists
from appliance.rulebook.packs import Packs
from appliance.unit.bundles.archive import Signed
from appliance.unit.bundles.soundness import MEND, fault_in
from appliance.unit.finding import Finding
from appliance.unit.home import Home
from appliance.unit.serving import serving
from engines.pack import installed_models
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


def check_rules(home: Home, profile: Profile | None) -> Finding:
    try:
        packs, loaded = Packs(home.rules).in_force(), lists.sizes(home.rules)
        templates = read_templates(home.rules)
    except BordergateError as error:
        return Finding.failed("rules", str(error), "Mend or remove the file.")
    if (
        profile
        and profile.reads_print
        and not {*search.ROLES} <= installed_models(home.models).keys()
    ):
        detail = f"The profile {profile.name} reads print, and the text pack is not installed."
        return Finding.failed("rules", detail, "Run `bordergate models fetch`.")
    counts = f"Packs: {len(packs)}. Templates: {len(templates)}."
    return Finding.ok("rules", f"{counts} Lists: {', '.join(loaded) or 'none'}.")


def check_settings(home: Home, profile: Profile) -> Finding:
    if keys := home.overridden():
        detail = f"This unit overrides the bundle's {', '.join(keys)}."
        return Finding.warning("settings", detail, f"Take them out of {home.config}.")
    if profile.name == "demo":
        mend = "Name another in the settings before travellers come."
        return Finding.warning("settings", "The demo profile authenticates no document.", mend)
    return Finding.ok("settings", f"They load, with the profile {profile.name}.")


def check_trust(home: Home, profile: Profile | None) -> Finding:
    name, today = "trust store", date.today()
    try:
        store = open_store(home.trust)
    except TrustError as error:
        return Finding.failed(name, str(error), "Install the bundle again, or mend the file.")
    mend = "Run `bordergate trust import`."
    if strays := sorted(p.name for p in home.trust.glob("[!.]*") if p.name != FILE_NAME):
        return Finding.warning(name, f"{strays[0]} lies in its folder, and is not trusted.", mend)
    anchors = [each for each in holdings(store, today) if each.anchors_chips]
    countries = {each.country for each in anchors}
    with_crl = {each.country for each in anchors if each.crl != "none"}
    held = f"It covers {len(countries)} {'country' if len(countries) == 1 else 'countries'}"
    held += f", {len(countries - with_crl)} with no CRL" * (countries != with_crl)
    if overdue := stale(store, today):
        return Finding.warning(name, f"{held}. Stale: {', '.join(overdue)}.", mend)
    if not countries and profile and "chip_chain" in profile.required:
        return Finding.warning(
            name, f"{held}, so the profile {profile.name} refers everyone.", mend
        )
    return Finding.ok(name, f"{held}.")


def check_audit(home: Home) -> Finding:
    if not home.audit_db.exists():
        if not (home.has_bundle or home.audit_head.exists()):
            return Finding.ok("audit log", "No records yet.")
        detail = "It is gone, though this unit has written to it."
        return Finding.failed("audit log", detail, "Put it back, or tell the site's auditor.")
    mend = "Stop the daemon, move audit.* aside as evidence, and tell the site's auditor."
    if not home.audit_db.stat().st_size:
        return Finding.failed("audit log", f"{home.audit_db} has been emptied.", mend)
    if not os.access(home.audit_db, os.R_OK | os.W_OK):
        detail = f"{home.audit_db} cannot be written, so nobody is admitted."
        return Finding.failed("audit log", detail, "Give it to this user, with chown.")
    try:
        with AuditLog(home.audit_db) as log:
            verdict = verify(log)
    except AuditError as error:
        return Finding.failed("audit log", str(error), mend)
    if not verdict.valid:
        return Finding.failed("audit log", f"The chain is broken. {verdict.error}", mend)
    return Finding.ok("audit log", f"The chain is intact: {verdict.records} records.")
