"""`bordergate audit show`."""

import json

from bordergate.audit import RecordId, existing_log, note_reading, show_records
from bordergate.options import Json
from bordergate.output import Row, emit, say, table

_NOT_KEPT = "not kept by the version that wrote this record"


def _show_checks(checks: list[Row]) -> None:
    def scores(check: Row) -> str:
        given = (check[key] for key in ("score", "threshold"))
        return " / ".join(f"{each:.3f}" for each in given if each is not None)

    cells = ([c["name"], c["level"], c["result"], c["code"], scores(c)] for c in checks)
    table(["Check", "Level", "Result", "Code", "Score / threshold"], cells)


def _why(row: Row) -> str:
    """From the levels that were recorded, and not from today's profile."""
    from rules.checks import Result
    from rules.profile import stops

    stopped = [c for c in row["checks"] if stops(c["name"], Result(c["result"]), c["level"])]
    causes = ", ".join(f"{check['name']} ({check['code']})" for check in stopped)
    because = f"because of {causes}" if causes else "as every required check passed"
    where = ", from the command line" * row["offline"]
    return f"{row['decision'].upper()}, {because}. Dates were judged as on {row['today']}{where}."


def _show_findings(row: Row) -> None:
    packs = row["in_force"]["rule_packs"] or ()
    rules = {rule["rule"]: rule for pack in packs for rule in pack["rules"]}
    for finding in (each for check in row.get("checks", ()) for each in check.get("findings", ())):
        rule = rules.get(finding["rule"])
        wording = f"{rule['says']}\n  check: {rule['check']}" if rule else _NOT_KEPT
        say(f"Rule {finding['rule']}, {finding['result']}: {wording}")


def _show_in_force(versions: Row, in_force: Row) -> None:
    calibrations = (f"{kind} version {n}" for kind, n in versions["calibrations"].items())
    packs = (f"{pack['pack']} {pack['sha256'][:8]}" for pack in in_force["rule_packs"] or ())
    facts = {
        "bordergate": versions["bordergate"],
        "bundle": versions.get("bundle", _NOT_KEPT),
        "calibrations": ", ".join(calibrations),
        "rule packs": ", ".join(packs) or versions.get("rule_packs", "not consulted"),
        "trust store": versions.get("trust", "not consulted"),
    }
    for role, model in versions["models"].items():
        facts[role] = f"{model['sha256'][:16]}, {model['backend']} {model['precision']}"
    facts |= {name: digest[:16] for name, digest in (in_force["files"] or {}).items()}
    table(["In force", ""], map(list, facts.items()))
    say(f"\nThe profile {versions['profile']['name']}", "bold")
    say((in_force["profile"] or _NOT_KEPT).strip())


def show(audit_id: RecordId, as_json: Json = False) -> None:
    """Explain a record, with the profile, rules and models that were in force then."""
    from appliance.audit.explanation import explained

    with existing_log() as log:
        row = explained(log, audit_id)
        note_reading(log, "read", f"record {audit_id}")
    if as_json:
        emit(row)
        return
    say(f"Record {audit_id}: {row['kind']}, at {row['at']}", "bold")
    if row["kind"] == "verification":
        say(_why(row), "bold")
    else:
        untold = ("audit_id", "kind", "at", "checks", "versions", "in_force", "related")
        for key in (key for key in row if key not in (*untold, "previous", "digest")):
            say(f"{key}: {row[key] if isinstance(row[key], str) else json.dumps(row[key])}")
    if row.get("checks"):
        _show_checks(row["checks"])
    if row["in_force"]:
        _show_findings(row)
        say()
        _show_in_force(row["versions"], row["in_force"])
    if row["related"]:
        say("\nThe same traveller's other records", "bold")
        show_records(row["related"])
