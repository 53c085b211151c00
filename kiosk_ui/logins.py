"""Who is logged in. It is held in memory, so a restart logs everyone out."""

import secrets
import time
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
    def __init__(self, accounts: Accounts) -> None:
        self.accounts, self.throttle = accounts, Throttle()
        self._logins: dict[str, Login] = {}

    def check(self, address: str, name: str, password: str) -> Login | None:
        """Raises ThrottledError."""
        name = usual_name(name)[:100]
        self.throttle.attempt(address, name)
        if not (account := self.accounts.authenticate(name, password)):
            return None
        self.throttle.succeeded(address, name)
        return Login(name, account)

    def keep(self, login: Login) -> None:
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
