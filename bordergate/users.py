"""`bordergate users …`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from bordergate.options import Json
from bordergate.output import emit, say, table
from bordergate.recording import operator, record

if TYPE_CHECKING:
    from kiosk_ui.accounts import Accounts

app = typer.Typer(no_args_is_help=True, help="Staff accounts, and the traveller's screen.")


def _accounts() -> "Accounts":
    from appliance.unit.home import Home
    from kiosk_ui.accounts import Accounts

    return Accounts(Home().keys)


def _record(kind: str, **event: object) -> None:
    from appliance.unit.home import Home

    record(Home(), kind, {"officer": operator(), **event})


def _password() -> str:
    """Never an argument, which other users and the shell's history would see."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True))
    return sys.stdin.readline(10_000).removeprefix("\ufeff").rstrip("\r\n")


@app.command()
def add(
    name: str,
    role: Annotated[
        list[str], typer.Option(help="officer, examiner, technician or auditor. Give one or more.")
    ],
) -> None:
    """Add an account. The password is asked for, or read from standard input."""
    accounts = _accounts()
    name, roles = accounts.check_new(name, role)
    accounts.add(name, roles, _password())
    _record("account", action="added", name=name, roles=roles)
    say(f"Added {name}: {', '.join(roles)}.")


@app.command("list")
def list_accounts(as_json: Json = False) -> None:
    """List the accounts and their roles."""
    accounts = sorted(_accounts().all().items())
    if not as_json:
        table(["Name", "Roles"], ([name, ", ".join(each.roles)] for name, each in accounts))
        return
    for name, account in accounts:
        emit({"name": name, "roles": account.roles})


@app.command()
def password(name: str) -> None:
    """Change an account's password, which logs it out."""
    accounts = _accounts()
    accounts.set_password(name := accounts.check_known(name), _password())
    _record("account", action="password", name=name)
    say(f"Changed the password of {name}.")


@app.command()
def remove(name: str) -> None:
    """Remove an account, which logs it out."""
    accounts = _accounts()
    accounts.remove(name := accounts.check_known(name))
    _record("account", action="removed", name=name)
    say(f"Removed {name}.")


@app.command()
def pair() -> None:
    """Print a code that makes one browser the traveller's screen."""
    from appliance.unit.home import Home
    from kiosk_ui.pairing import CODE_MINUTES, Pairing

    print(Pairing(Home().keys).new_code())
    say(f"Type it into the lane's page, at /, within {CODE_MINUTES} minutes.", stderr=True)


@app.command()
def unpair() -> None:
    """Forget every traveller's screen."""
    from appliance.unit.home import Home
    from kiosk_ui.pairing import Pairing

    Pairing(Home().keys).forget_all()
    _record("screen", action="unpaired")
    say("No browser is paired now.")
