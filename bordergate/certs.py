"""`bordergate certs …`."""

import socket
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import tomli_w
import typer

from appliance.errors import BordergateError
from bordergate.output import say, write_private
from bordergate.recording import operator, record

if TYPE_CHECKING:
    from appliance.api.credentials import Credentials
    from appliance.unit.certificates import Identity
    from appliance.unit.home import Home

app = typer.Typer(no_args_is_help=True, help="Set up mutual TLS between a console and its lanes.")
_PORT = 7443


def _places() -> tuple["Home", "Credentials"]:
    from appliance.api.credentials import Credentials
    from appliance.unit.home import Home

    home = Home()
    home.keys.mkdir(mode=0o700, exist_ok=True)
    return home, Credentials(home.keys)


def _keep(files: dict[Path, bytes]) -> None:
    from engines.files import write_atomically

    for path, content in files.items():
        write_atomically(path, content, 0o600)


def _record(home: "Home", action: str, name: str, identity: "Identity") -> None:
    serial = f"{identity.certificate.serial_number:x}"
    event = {"officer": operator(), "action": action, "name": name, "serial": serial}
    record(home, "certificate", event)


def _issuer(credentials: "Credentials") -> "Identity":
    from appliance.unit.certificates import Identity

    try:
        return Identity.read(credentials.issuer.read_bytes())
    except (OSError, ValueError) as error:
        advice = "Run this on the console, after `bordergate certs init`"
        raise BordergateError(f"{credentials.issuer}: missing or damaged. {advice}.") from error


@app.command()
def init(
    host: Annotated[
        list[str] | None, typer.Option(help="A name by which browsers reach the console.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="A new authority. Every lane then needs a new key.")
    ] = False,
) -> None:
    """On the console: make the site's authority. Run it again to renew the console's keys."""
    from appliance.api.credentials import CONSOLE_NAME
    from appliance.api.revocations import Revocations
    from appliance.unit.certificates import Identity, pem_of

    home, credentials = _places()
    is_new = not credentials.issuer.exists()
    if is_new and credentials.authority.exists() and not (replace and credentials.console.exists()):
        raise BordergateError(f"{credentials.folder}: this is a lane of a site. Use the console.")
    issuer = Identity.new_authority() if is_new or replace else _issuer(credentials)
    generation = Revocations(credentials.folder).read().console
    console = issuer.issue(CONSOLE_NAME, generation=generation)
    hosts = [*(host or [socket.gethostname()]), "localhost", "127.0.0.1"]
    _keep(
        {
            credentials.issuer: issuer.pem,
            credentials.authority: pem_of(issuer.certificate),
            credentials.console: console.pem,
            credentials.pages: issuer.issue("bordergate pages", hosts).pem,
        }
    )
    _record(home, "replaced" if replace else "issued", "console", console)
    say(f"{'Made' if is_new or replace else 'Renewed'} the console's keys in {credentials.folder}.")
    if replace:
        say("Once the console restarts, it reaches no lane until that has a new key.", "yellow")
    say("Next, for each lane: bordergate certs lane NAME --host ADDRESS --out FILE")


@app.command()
def lane(
    name: Annotated[str, typer.Argument(help="As officers will see it.")],
    host: Annotated[str, typer.Option(help="The lane's host name or IP address.")],
    out: Annotated[Path, typer.Option(metavar="FILE", dir_okay=False, help="To take to the lane.")],
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Default: as before, or 7443.")
    ] = None,
) -> None:
    """On the console: issue a lane's key, and add the lane to the console's list."""
    from appliance.api.credentials import lane_host
    from appliance.api.revocations import Revocations
    from appliance.unit.certificates import pem_of
    from appliance.unit.lanes import add_lane, read_lanes

    if not (0 < len(name := name.strip()) <= 40 and name.isprintable()):
        raise typer.BadParameter("a lane's name has 1 to 40 characters")
    (home, credentials), host = _places(), host.strip().strip("[]")
    if out.exists():
        raise BordergateError(f"{out}: it exists. Name a new file.")
    issuer = _issuer(credentials)
    port = port or int(read_lanes(home).get(name, "").rpartition(":")[2] or _PORT)
    add_lane(home, name, host, port)
    held = Revocations(credentials.folder).read()
    hosts = [lane_host(name, held.lanes.get(name, 0))]
    identity = issuer.issue("bordergate lane", hosts, held.console)
    _record(home, "issued", name, identity)
    write_private(out, identity.pem + pem_of(issuer.certificate))
    say(f"{out} holds a private key. On the lane, run `bordergate certs install` on it, delete it,")
    say("and add to the lane's config.toml:\n")
    listen = f"{'[::]' if ':' in host else '0.0.0.0'}:{port}"
    say(tomli_w.dumps({"network": {"name": name, "listen": listen}}))


@app.command()
def install(file: Annotated[Path, typer.Argument(dir_okay=False, exists=True)]) -> None:
    """On a lane: take in the file from `certs lane`."""
    from appliance.api.revocations import Revocations, console_generation
    from appliance.text import small_text
    from appliance.unit.certificates import Identity, pem_of, unpacked

    (home, credentials), text = _places(), small_text(file)
    try:
        identity, authority = unpacked(text.encode())
    except BordergateError as error:
        raise BordergateError(f"{file}: {error}. Copy it again.") from error
    if credentials.issuer.exists() and _issuer(credentials).certificate != authority:
        raise BordergateError(f"{credentials.folder}: this is the console of another site.")
    with suppress(OSError, ValueError):
        held = Identity.read(credentials.lane.read_bytes()).certificate
        if identity.certificate.not_valid_before_utc < held.not_valid_before_utc:
            raise BordergateError(f"{file}: older than this lane's key. Issue a new one.")
    revocations, known = Revocations(credentials.folder), credentials.authority
    is_other_site = known.exists() and known.read_bytes() != pem_of(authority)
    _keep({credentials.lane: identity.pem, credentials.authority: pem_of(authority)})
    if is_other_site:
        revocations.path.unlink(missing_ok=True)
    revocations.advance(console_generation(identity.certificate))
    _record(home, "installed", "lane", identity)
    say(f"Installed, and good until {identity.certificate.not_valid_after_utc:%Y-%m-%d}.")
    say(
        "A lane that is listening takes it up by itself. Otherwise set network.listen, and restart."
    )


@app.command()
def revoke(
    name: Annotated[str | None, typer.Argument(metavar="[LANE]")] = None,
    of_console: Annotated[bool, typer.Option("--console", help="The console's own.")] = False,
) -> None:
    """On the console: revoke every certificate that a lane, or the console, has had so far."""
    from appliance.api.credentials import CONSOLE_NAME
    from appliance.api.revocations import Revocations
    from appliance.unit.lanes import read_lanes

    if bool(name) == of_console:
        raise typer.BadParameter("name a lane, or give --console")
    home, credentials = _places()
    issuer, revocations = _issuer(credentials), Revocations(credentials.folder)
    held, lanes = revocations.read(), read_lanes(home)
    if name:
        if (name := name.strip()) not in lanes:
            raise BordergateError(f"{name}: no such lane. Choose from {', '.join(lanes)}.")
        revocations.advance(generation := held.lanes.get(name, 0) + 1, name)
        told = f"Restart the console, which then refuses {name} until `certs lane` gives it a key."
    else:
        revocations.advance(generation := held.console + 1)
        _keep({credentials.console: issuer.issue(CONSOLE_NAME, generation=generation).pem})
        told = "Restart the console. Each lane refuses the old keys once it has met the new one."
    event = {"action": "revoked", "name": name or "console", "generation": generation}
    record(home, "certificate", {"officer": operator(), **event})
    say(f"Revoked. {told}")
