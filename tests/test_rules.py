"""Packs of tactical rules: their language, their findings, and how they come into force."""

from datetime import date
from decimal import Decimal

import pytest

from appliance.rulebook.packs import Packs, install, shipped
from rules.findings import Box
from rules.profile import parse_profile
from rules.tactical.engine import check_pack
from rules.tactical.examples import failures
from rules.tactical.pack import PackError, parse_pack
from rules.tactical.record import Record, Value
from tests.support import TODAY, cli, obstacles, verify

PACK = """# Who may use this lane.

[[rule]]
id = "seniors"
says = "The holder is under 60."
check = '''
years_between(mrz.birth_date, today)
    >= 60'''
passes = [{ mrz.birth_date = 1950-01-01 }]
fails = [{ mrz.birth_date = 2000-01-01 }]
"""


def born(value):
    return Record(TODAY, {"mrz": {"birth_date": value}})


def statement(*rows, **options):
    cells = [
        {k: Value(Decimal(v), box=Box(0, n, 9, n + 1)) for k, v in row.items()}
        for n, row in enumerate(rows)
    ]
    return check_pack(shipped()["tables"], Record(TODAY, {}, cells, **options))


@pytest.mark.parametrize("name", shipped())
def test_each_shipped_rule_has_examples_of_both_kinds_that_hold(name):
    pack = shipped()[name]
    assert list(failures(pack)) == []
    assert all({each.is_to_pass for each in rule.examples} == {True, False} for rule in pack.rules)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        (">= 60", ">= >= 60", 8, "Syntax error"),
        ("years_between(", "yeras_between(", 7, "undeclared reference"),
        ("mrz.birth_date, t", "mrz.birthdate, t", 7, "It has birth_date"),
        (">= 60", ">= 60 && mrz.sex.matches('(')", 8, "regular expression"),
        (">= 60", ">= 60 && valid_number('os', '')", 8, "no scheme"),
        (">= 60", ">= 60 && mrz.sex != 'f'", 8, "capitals"),
        (">= 60", "+ 60", 7, "true or false"),
        (">= 60", "== __import__('os')", 8, "undeclared reference"),
        ("says =", "say =", 5, "not one of"),
        ('"seniors"', "\u201cseniors\u201d", 4, "straight quotes"),
        ("# Who", "Who", 1, "title"),
        ("fails", 'level = "soft"\nfails', 10, "advisory or log_only"),
    ],
)
def test_a_mistake_is_given_with_its_line(old, new, line, cause):
    with pytest.raises(PackError, match=cause) as caught:
        parse_pack("lane", PACK.replace(old, new))
    assert caught.value.line == line


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_pack_as_an_editor_saves_it_reads_the_same(tmp_path, encoding):
    typed = PACK.replace("[[rule]]", "[[Rule]]").replace("says", "Says").replace("\n", "\r\n")
    (tmp_path / "Lane.TOML").write_bytes(typed.encode(encoding))
    pack = install(tmp_path / "Lane.TOML", tmp_path / "rules")
    assert check_pack(pack, born(Value("2000-01-01"))).findings[0].rule == "lane.seniors"


def test_a_profile_in_other_letter_case_reads_the_same_and_semicolons_are_named():
    text = 'Required = ["MRZ", "Expiry", "Face match", "liveness"]\nLog-Only = ["Specimen"]'
    profile = parse_profile("own", text)
    assert "face_match" in profile.required and {"specimen", "rules.specimens"} <= profile.log_only
    with pytest.raises(ValueError, match="commas"):
        parse_profile("own", text.replace(",", ";"))
    with pytest.raises(ValueError, match="only be required"):
        parse_profile("own", text.replace("Specimen", "rules.lists"))


def test_a_finding_names_its_rule_its_values_and_their_boxes():
    check = statement(
        {"balance": "10"}, {"debit": "4", "balance": "6"}, {"credit": "1", "balance": "8"}
    )
    [finding] = check.findings
    assert (check.result, finding.rule, finding.row) == ("failed", "tables.running_balance", 3)
    assert {(each.name, each.value, each.box.y0) for each in finding.evidence} == {
        ("row.credit", "1", 2),
        ("row.balance", "8", 2),
        ("previous.balance", "6", 1),
    }


def test_a_statement_may_run_back_in_time():
    rows = {"amount": "-4", "balance": "6"}, {"amount": "3", "balance": "10"}
    assert statement(*rows, is_newest_first=True).result == "passed"
    assert statement(*rows).result == "failed"


def test_an_absent_field_is_passed_over_and_an_unread_one_is_undetermined():
    pack = parse_pack("lane", PACK)
    assert check_pack(pack, Record(TODAY, {})) is None
    assert check_pack(pack, born(Value(None, status="ambiguous"))).result == "undetermined"
    assert check_pack(pack, born(Value("soon"))).result == "aborted"


def test_a_rule_stops_a_traveller_until_it_is_log_only_and_the_log_has_no_value(
    home, make_lane, face_pack, page, frames, tmp_path
):
    lane, path = make_lane(), tmp_path / "lane.toml"
    assert verify(lane, [page], frames).decision == "admit"
    path.write_text(PACK)
    install(path, home.rules)
    answer = verify(lane, [page], frames)
    assert (answer.decision, obstacles(answer)) == (
        "refer",
        {"rules.lane": ("failed", "rule_broken")},
    )
    [evidence] = next(c for c in answer.checks if c.name == "rules.lane").findings[0].evidence
    # The date of birth is characters 14 to 19 of the second line.
    assert evidence.box[:4] == pytest.approx((66 + 13 * 25.4, 778, 66 + 19 * 25.4, 818), abs=9)
    path.write_text(PACK + 'level = "Log-only"')
    install(path, home.rules)
    assert verify(lane, [page], frames).decision == "admit"
    logged = cli(home, "audit", "list", "--json").stdout
    assert logged.count("lane.seniors") == 2 and "1974-08" not in logged


def test_a_bad_pack_never_replaces_a_working_one(home, tmp_path):
    path, installed = tmp_path / "lane.toml", home.rules / "lane.toml"
    path.write_text(PACK)
    assert cli(home, "rules", "install", path).returncode == 0
    running = Packs(home.rules)
    path.write_text(PACK.replace(">= 60", "< 60"))
    refused = cli(home, "rules", "install", path)
    assert refused.returncode == 2 and "lane.toml:9: " in refused.stderr
    assert installed.read_text() == PACK
    assert cli(home, "rules", "test", path).returncode == 1
    installed.write_text(PACK.replace(">= 60", ">="))
    assert check_pack(running.in_force()[-1], born(Value(date(2000, 1, 1)))).result == "failed"
    [*_, row] = cli(home, "rules", "check", "--json").rows
    assert "lane.toml:8: " in row["error"]
