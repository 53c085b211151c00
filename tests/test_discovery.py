"""Rule discovery, on a synthetic register with planted rules."""

from datetime import date

import pytest

from appliance.errors import InputError
from appliance.rulebook.records import read_columns
from appliance.values.spelling import convention
from benchmarks.discovery import fires, score, write_records
from export.synth.records import Register
from rules.discovery.mining import as_pack, discover
from rules.tactical.pack import parse_pack
from tests.support import TODAY, cli


def columns_of(path):
    return [(c.name, c.cells) for c in read_columns(path, convention(""), TODAY)[0]]


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_planted_rules_are_recovered_and_fresh_records_are_left_alone(seed):
    missed, fired = score(seed)["ours"]
    assert missed == [] and fired <= 0.01


def test_each_candidates_exceptions_are_the_records_that_its_rule_fires_on(tmp_path):
    records = Register(2).records(1, 300, typos=0.04)
    columns, lines = read_columns(write_records(tmp_path / "r.csv", records), convention(""), TODAY)
    candidates = discover(columns)
    assert any(each.exceptions for each in candidates)
    for each in candidates:
        pack = parse_pack("found", as_pack([each], lines, None))
        assert [at for at, record in enumerate(records) if fires(pack, record)] == each.exceptions


def test_records_as_a_spreadsheet_saves_them_read_the_same(tmp_path):
    records = Register(0).records(1, 60)

    def typed(name, cell):
        return f"{date.fromisoformat(cell):%d.%m.%Y}" if name.endswith("_date") else cell.lower()

    rows = [["Export, May"], [], [name.replace("_", " ").title() for name in records[0]]]
    rows += [[typed(*item) for item in record.items()] for record in records]
    (tmp_path / "saved.csv").write_text("\r\n".join(map(";".join, rows)) + "\r\n;;", "utf-8-sig")
    assert columns_of(tmp_path / "saved.csv") == columns_of(
        write_records(tmp_path / "r.csv", records)
    )
    (tmp_path / "saved.csv").write_text("a,issued\n1,03/04/2020\n2,05/06/2020")
    with pytest.raises(InputError, match=r"line 2.*two dates"):
        columns_of(tmp_path / "saved.csv")


def test_candidates_only_log_until_a_person_accepts_them(home, tmp_path):
    records, pack = Register(0).records(1, 200), tmp_path / "found.toml"
    write_records(tmp_path / "r.csv", records)
    assert cli(home, "rules", "discover", tmp_path / "r.csv", "--out", pack).returncode == 0
    write_records(tmp_path / "r.csv", [records[0], records[1] | {"category": "Z"}])
    [row] = cli(home, "rules", "test", pack, "--records", tmp_path / "r.csv", "--json").rows
    assert row["fired"] == [{"rule": "found.category_values", "records": 1, "lines": [3]}]
    assert cli(home, "rules", "accept", pack, "category_values").returncode == 0
    rules = parse_pack("found", pack.read_text()).rules
    assert [rule.id for rule in rules if not rule.is_log_only] == ["found.category_values"]
