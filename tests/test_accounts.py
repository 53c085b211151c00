"""Accounts, pairing and the throttle, and the formats in which they are stored."""

import shutil
from pathlib import Path

import pytest

from kiosk_ui.accounts import Accounts
from kiosk_ui.errors import SetupError, ThrottledError
from kiosk_ui.pairing import Pairing
from kiosk_ui.throttle import Throttle
from tests.lanes import PASSWORD
from tests.support import cli

STORED = Path(__file__).parent / "stored"


def test_users_are_added_listed_changed_and_removed(home):
    accounts, adding = (
        Accounts(home.keys),
        ("users", "add", "Duty One", "--role", "Officer,auditor"),
    )
    assert accounts.all() == {}
    assert cli(home, *adding, typed=f"{PASSWORD}\r\n").returncode == 0
    listed = cli(home, "users", "list", "--json").rows
    assert listed == [{"name": "duty one", "roles": ["officer", "auditor"]}]
    stored = home.keys / "accounts.json"
    assert ("$argon2id$" in stored.read_text(), stored.stat().st_mode & 0o777) == (True, 0o600)
    assert accounts.authenticate("duty one", PASSWORD)
    assert cli(home, "users", "password", "DUTY ONE", typed="another long one").returncode == 0
    assert not accounts.authenticate("duty one", PASSWORD)
    assert cli(home, "users", "remove", "duty one").returncode == 0
    assert not accounts.authenticate("duty one", "another long one")


@pytest.mark.parametrize(
    ("name", "role", "password", "cause"),
    [
        ("one", "officer", "short", "12 to 256"),
        ("one", "traveller", PASSWORD, "--role"),
        ("=cmd()", "officer", PASSWORD, "A name"),
    ],
)
def test_an_account_that_would_be_unsafe_is_refused(tmp_path, name, role, password, cause):
    with pytest.raises(SetupError, match=cause):
        Accounts(tmp_path).add(name, [role], password)
    assert Accounts(tmp_path).all() == {}


def test_format_1_of_accounts_and_screens_opens(tmp_path):
    for kind in ("accounts", "screens"):
        shutil.copy(STORED / f"{kind}-1.json", tmp_path / f"{kind}.json")
    assert Accounts(tmp_path).authenticate("duty one", PASSWORD).roles == ["officer", "auditor"]
    assert Pairing(tmp_path).knows("a sample token")
    assert not Pairing(tmp_path).knows("")


def test_a_later_format_is_refused_and_left_whole(tmp_path):
    (stored := tmp_path / "accounts.json").write_text('{"format": 2}')
    with pytest.raises(SetupError, match="later version"):
        Accounts(tmp_path).add("one", ["officer"], PASSWORD)
    assert stored.read_text() == '{"format": 2}'


def test_a_pairing_code_runs_out(tmp_path, monkeypatch):
    assert Pairing(tmp_path).redeem("") is None
    assert Pairing(tmp_path).redeem(Pairing(tmp_path).new_code())
    monkeypatch.setattr("kiosk_ui.pairing.CODE_MINUTES", 0)
    assert Pairing(tmp_path).redeem(Pairing(tmp_path).new_code()) is None


def test_the_wait_doubles_and_locks_out_no_other_address():
    now_s, waits_s = 0, []
    throttle = Throttle(lambda: now_s)
    while len(waits_s) < 8:
        try:
            throttle.attempt("192.0.2.1", "one")
        except ThrottledError as error:
            waits_s.append(error.wait_s)
            throttle.attempt("192.0.2.2", "one")
            throttle.succeeded("192.0.2.2", "one")
            now_s += error.wait_s
    assert waits_s == [15, 30, 60, 120, 240, 480, 900, 900]


def test_one_address_cannot_try_every_name():
    throttle = Throttle(lambda: 0)
    for number in range(30):
        throttle.attempt("192.0.2.1", f"name {number}")
    with pytest.raises(ThrottledError):
        throttle.attempt("192.0.2.1", "another")
