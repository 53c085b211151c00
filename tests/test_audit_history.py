"""What the log says of changes, of readers and of old decisions, and finding things in it."""

import hashlib
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.audit.inventory import Inventory
from appliance.audit.log import CLOCK_SET, AuditLog
from appliance.audit.search import Query, latest
from appliance.unit.home import Home
from tests.logs import clock_moved, tamper, write
from tests.support import cli, letting_specimens_through, records, saved, verdict_on, verify
from tests.test_rules import PACK


def test_a_change_is_recorded_whether_a_command_made_it_or_a_hand(tmp_path):
    home = Home(tmp_path / "home")
    (tmp_path / "lost.csv").write_text("number\nZQ4471\n")
    assert cli(home, "lists", "import", "lost", tmp_path / "lost.csv").returncode == 0
    saved(home.profiles, {"own.toml": b"# by hand"})
    assert cli(home, "lists", "remove", "lost").returncode == 0
    changes = [(row["changed"], bool(row["officer"])) for row in records(home)]
    lost = ["rules/lists/lost.db"], True
    assert changes == [lost, (["profiles/own.toml"], False), lost]


@pytest.mark.parametrize(
    "name", ["config.toml", "models/a/pack.toml", "models/calibrations/face-1.json", "trust/x.json"]
)
def test_only_a_change_of_content_is_recorded(tmp_path, name):
    home = Home(tmp_path)
    (path := home.path / name).parent.mkdir(parents=True, exist_ok=True)
    with AuditLog(home.audit_db) as log:
        for text in ("one", "one", "two"):
            path.write_text(text)
            digest = Inventory(home, log).note()
        assert hashlib.sha256(b"two").hexdigest() in log.exhibit(digest)
    assert [row["changed"] for row in records(home)] == [[name]] * 2


def test_show_explains_a_decision_by_what_was_in_force_then(make_lane, home, page, frames):
    letting_specimens_through(home, "demo", "then")
    saved(home.rules, {"site.toml": PACK.encode()})
    profile = (home.profiles / "then.toml").read_text()
    answer = verify(make_lane("then"), [page], frames)
    for path in (home.profiles / "then.toml", home.rules / "site.toml"):
        path.unlink()
    [shown] = cli(home, "audit", "show", answer.audit_id, "--json").rows
    assert (shown["in_force"]["profile"], "rules/site.toml" in shown["in_force"]["files"]) == (
        profile,
        True,
    )
    [rule] = shown["in_force"]["rule_packs"][-1]["rules"]
    assert rule["check"] in PACK
    text = cli(home, "audit", "show", answer.audit_id).stdout
    assert ("REFER, because of rules.site" in text, rule["check"] in text) == (True, True)
    assert "1950-01-01" not in str(tamper(home, "SELECT text FROM exhibits"))
    tamper(home, "UPDATE exhibits SET text = 'required = []' WHERE text = ?", profile)
    assert (
        cli(home, "audit", "show", answer.audit_id, "--json").rows[0]["in_force"]["profile"] is None
    )
    assert "was changed" in verdict_on(home).error
    tamper(home, "DELETE FROM exhibits")
    assert verdict_on(home).audit_id == answer.audit_id


def test_a_document_is_found_by_its_number_which_is_stored_nowhere(
    make_lane, home, page, frames, tmp_path
):
    lane = make_lane()
    answer, _ = verify(lane, [page], frames), verify(lane, frames[:1], frames)
    [row] = cli(home, "audit", "list", "--document", " l898 9o2-c3", "--json").rows
    assert row["audit_id"] == answer.audit_id
    [read] = records(home, "read")
    assert (read["query"], read["officer"][:5]) == ({"document": row["document"]}, "unix:")
    assert cli(home, "audit", "list", "--officer", "L898902C3", "--json").rows == []
    assert b"898902" not in b"".join(path.read_bytes() for path in home.path.glob("audit.*"))
    with AuditLog(tmp_path / "audit.db") as another_unit:
        assert another_unit.key.document_hash("L898902C3") != row["document"]


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """Its clock was once set back."""
    home = Home(tmp_path_factory.mktemp("mixed"))
    for number, days_ago in enumerate([9, 8, 8, 1, 5, 4, 4, 2] * 2):
        with clock_moved(days=-days_ago), AuditLog(home.audit_db) as log:
            log.append(CLOCK_SET, {})
        named = {"officer": "ab"[number % 2], "transaction": f"{number % 3}{number}"}
        write(home, 1, days_ago, decision=("admit", "refer", "retry")[number % 3], **named)
    with AuditLog(home.audit_db) as log:
        yield log, records(home)


_DAYS = st.just("") | st.integers(0, 10).map(lambda n: str(datetime.now(UTC).date() - timedelta(n)))
_WORDS = {
    "kind": ["note", CLOCK_SET, "x"],
    "decision": ["admit", "refer"],
    "officer": ["a", "b"],
    "transaction": ["1", "11", "3"],
}


@given(
    st.builds(
        Query,
        first_day=_DAYS,
        last_day=_DAYS,
        **{key: st.sampled_from(["", "", *words]) for key, words in _WORDS.items()},
    )
)
def test_a_search_finds_what_reading_every_record_would(mixed, query):
    log, rows = mixed
    expected = [
        row["audit_id"]
        for row in reversed(rows)
        if all(getattr(query, key) in ("", row.get(key)) for key in ("kind", "decision", "officer"))
        and row.get("transaction", "").startswith(query.transaction)
        and query.first_day <= row["at"][:10] <= (query.last_day or "9")
    ]
    assert [record.audit_id for record in latest(log, query, 99)] == expected
