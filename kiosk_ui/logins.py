"""Who is logged in. It is held in memory, so a restart logs everyone out."""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from appliance.api.caller import Caller
from kiosk_ui.accounts import Account, Accounts, usual_name
from kiosk_ui.throttle import Throttle

_SHIFT_S, _IDLE_S = 12 * 3600, 30 * 60


@dataclass(repr=False)
class Login:
    name: str
    account: Account
    token: str = field(default_factory=secrets.token_urlsafe)
    csrf: str = field(default_factory=secrets.token_urlsafe)
    began_s: float = field(default_factory=time.monotonic)
    seen_s: float = field(default_factory=time.monotonic)

    @property
    def caller(self) -> Caller:
        return Caller(self.name, frozenset(self.account.roles))

    @property
    def has_lapsed(self) -> bool:
        return time.monotonic() > min(self.began_s + _SHIFT_S, self.seen_s + _IDLE_S)


class Logins:
    def __init__(self, accounts: Accounts, record: Callable[[str, dict[str, str]], None]) -> None:
        """`record` puts an event of some kind into the audit log."""
        self.accounts, self.throttle, self.record = accounts, Throttle(), record
        self._logins: dict[str, Login] = {}

    def check(self, address: str, name: str, password: str) -> Login | None:
        """Raises ThrottledError."""
        name = usual_name(name)[:100]
        self.throttle.attempt(address, name)
        if not (account := self.accounts.authenticate(name, password)):
            # What is no account's name may be a password in the wrong box.
            known = name if name in self.accounts.all() else ""
            self.record("login", {"officer": known, "result": "failed", "address": address})
            return None
        self.throttle.succeeded(address, name)
        return Login(name, account)

    def keep(self, login: Login, address: str) -> None:
        self.record("login", {"officer": login.name, "result": "succeeded", "address": address})
        for each in list(self._logins.values()):
            if each.has_lapsed:
                self.end(each)
        self._logins[login.token] = login

    def find(self, token: str, *, is_active: bool = True) -> Login | None:
        """A login ends with any change to its account."""
        login = self._logins.get(token)
        if not login or login.has_lapsed or self.accounts.all().get(login.name) != login.account:
            return None
        if is_active:
            login.seen_s = time.monotonic()
        return login

    def end(self, login: Login) -> None:
        self._logins.pop(login.token, None)
