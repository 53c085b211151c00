"""An export, checked on a machine that has only the public key."""

import base64
import csv
import hashlib
import io
import json
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance.audit.exports import verify_export
from appliance.audit.key import PublicKey
from appliance.audit.summary import as_csv
from appliance.errors import InputError
from appliance.unit.home import Home
from tests.logs import tamper, write
from tests.support import cli, records


@pytest.fixture(scope="module")
def unit_of_five(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("unit"))
    write(home, 3, score=0.1, officer="zoë")
    write(home, 1, decision="admit")
    (key := home.path / "unit.pem").write_text(cli(home, "audit", "key").stdout)
    return home, key, cli(home, "audit", "export").stdout.splitlines()


@pytest.fixture(scope="module")
def check(unit_of_five, tmp_path_factory):
    path, key = tmp_path_factory.mktemp("away") / "audit.jsonl", PublicKey.read(unit_of_five[1])

    def verdict(lines, encoding="utf-8", ending="\n"):
        path.write_bytes(ending.join(lines).encode(encoding))
        return verify_export(path, key)[0]

    return verdict


def test_an_export_verifies_with_the_public_key_and_no_state(unit_of_five, tmp_path):
    home, key, lines = unit_of_five
    (path := tmp_path / "audit.jsonl").write_text("\n".join(lines))
    elsewhere = Home(tmp_path / "elsewhere")
    done = cli(elsewhere, "audit", "verify", path, "--key", key, "--json")
    assert (done.returncode, done.rows[0]["records"], [*elsewhere.path.iterdir()]) == (0, 5, [])
    assert (records(home)[4]["kind"], records(home)[4]["what"]) == ("export", "jsonl")


def test_the_signature_follows_the_documented_format(unit_of_five):
    _, key, lines = unit_of_five
    rows = [*map(json.loads, lines)]
    signature, claims = rows[-1]["signed"].pop("signature"), rows[-1]["signed"]
    text = "bordergate export\n" + json.dumps(claims, sort_keys=True, separators=(",", ":"))
    load_pem_public_key(key.read_bytes()).verify(base64.b64decode(signature), text.encode())
    assert (
        claims["sha256"] == hashlib.sha256("".join(r["digest"] for r in rows).encode()).hexdigest()
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_as_windows_saves_it_verifies(unit_of_five, check, encoding):
    assert check(["", *unit_of_five[2], "", ""], encoding, "\r\n").valid


@pytest.mark.parametrize(
    ("order", "first_bad"),
    [("1234", 1), ("0134", 3), ("02134", 2), ("011234", 2), ("0123", None), ("012344", 5)],
)
def test_a_deleted_moved_or_repeated_line_is_named(unit_of_five, check, order, first_bad):
    verdict = check([unit_of_five[2][int(n)] for n in order])
    assert (verdict.valid, verdict.audit_id) == (False, first_bad)


@settings(max_examples=300)
@given(st.integers(0, 4), st.integers(0, 10_000), st.sampled_from('07af"{,\\é'))
def test_no_changed_character_passes_if_it_changes_a_value(unit_of_five, check, n, at, character):
    lines = list(unit_of_five[2])
    at %= len(lines[n])
    lines[n] = lines[n][:at] + character + lines[n][at + 1 :]
    if check(lines).valid:
        was, now = (json.loads(each[n]) for each in (unit_of_five[2], lines))
        for row in (was, now):
            row.get("signed", {}).pop("signature", None)
        assert was == now


def test_a_second_value_cannot_be_slipped_in_front(unit_of_five, check):
    first, *rest = unit_of_five[2]
    assert not check(['{"decision": "admit", ' + first[1:], *rest]).valid


def test_a_selection_says_what_it_is_and_must_be_whole(unit_of_five, check):
    lines = cli(unit_of_five[0], "audit", "export", "--officer", " ZOË").stdout.splitlines()
    assert json.loads(lines[-1])["signed"]["query"] == {"officer": "zoë"}
    assert (check(lines).valid, check(lines).records, check(lines[1:]).valid) == (True, 3, False)


def test_an_empty_selection_is_signed_too(unit_of_five, check):
    lines = cli(unit_of_five[0], "audit", "export", "--document", "X1").stdout.splitlines()
    assert (len(lines), check(lines).valid, check(lines).records) == (1, True, 0)


def test_a_checkpoint_from_after_an_export_raises_no_alarm(unit_of_five, tmp_path):
    home, key, lines = unit_of_five
    write(home, 1)
    (path := tmp_path / "export").write_text("\n".join(lines))
    done = cli(home, "audit", "verify", path, "--key", key, "--checkpoint", home.audit_head)
    assert (done.returncode, "later than this export" in done.stdout) == (0, True)


def test_another_units_export_and_a_csv_are_refused(unit_of_five, check, tmp_path):
    write(other := Home(tmp_path), 2)
    assert "another unit" in check(cli(other, "audit", "export").stdout.splitlines()).error
    with pytest.raises(InputError, match="CSV cannot be verified"):
        check(cli(other, "audit", "export", "--csv").stdout.splitlines())


@pytest.mark.parametrize("is_writable", [True, False])
def test_a_unit_does_not_sign_for_a_log_whose_end_was_cut_off(tmp_path, is_writable):
    write(home := Home(tmp_path), 4)
    tamper(home, "DELETE FROM records WHERE audit_id = 4")
    tamper(home, "UPDATE sqlite_sequence SET seq = 3")
    if not is_writable:
        tamper(home, "DROP TABLE exhibits")
    key, path = (Path(tmp_path, name) for name in ("key", "export"))
    for each in (key, path):
        each.write_text(cli(home, "audit", each.name).stdout)
    assert verify_export(path, PublicKey.read(key))[0].audit_id == 4


@given(st.lists(st.text("=+-@\t\r\n ,;\"'a1", max_size=6), min_size=1, max_size=4))
def test_no_cell_is_a_formula_and_none_falls_apart(cells):
    [read] = csv.reader(io.StringIO(as_csv([cells]), newline=""))
    assert [c for c in read if c.lstrip().startswith(tuple("=+-@"))] == []
    assert all(now in (was, f"'{was}") for was, now in zip(cells, read, strict=True))
