"""`bordergate certs …`."""

import socket
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import tomli_w
import typer

from appliance.errors import BordergateError
from bordergate.output import say, write_private

if TYPE_CHECKING:
    from appliance.api.credentials import Credentials
    from appliance.unit.certificates import Identity
    from appliance.unit.home import Home

app = typer.Typer(no_args_is_help=True, help="Set up mutual TLS between a console and its lanes.")
_PORT, _LARGEST_FILE_BYTES = 7443, 100_000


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
) -> None:
    """On the console: make the site's authority. Run it again to renew the console's keys."""
    from appliance.api.credentials import CONSOLE_NAME
    from appliance.unit.certificates import Identity, pem_of

    _, credentials = _places()
    is_new = not credentials.issuer.exists()
    if is_new and credentials.authority.exists():
        raise BordergateError(f"{credentials.folder}: this is a lane of a site. Use the console.")
    issuer = Identity.new_authority() if is_new else _issuer(credentials)
    hosts = [*(host or [socket.gethostname()]), "localhost", "127.0.0.1"]
    _keep(
        {
            credentials.issuer: issuer.pem,
            credentials.authority: pem_of(issuer.certificate),
            credentials.console: issuer.issue(CONSOLE_NAME).pem,
            credentials.pages: issuer.issue("bordergate pages", hosts).pem,
        }
    )
    say(f"{'Made' if is_new else 'Renewed'} the console's keys in {credentials.folder}.")
    say("Next, for each lane: bordergate certs lane NAME --host ADDRESS --out FILE")


@app.command()
def lane(
    name: Annotated[str, typer.Argument(help="As officers will see it.")],
    host: Annotated[str, typer.Option(help="The lane's host name or IP address.")],
    out: Annotated[Path, typer.Option(metavar="FILE", dir_okay=False, help="To take to the lane.")],
    port: Annotated[int, typer.Option(min=1, max=65535)] = _PORT,
) -> None:
    """On the console: issue a lane's key, and add the lane to the console's list."""
    from appliance.api.credentials import lane_host
    from appliance.unit.certificates import pem_of
    from appliance.unit.lanes import add_lane

    if not (0 < len(name := name.strip()) <= 40 and name.isprintable()):
        raise typer.BadParameter("a lane's name has 1 to 40 characters")
    (home, credentials), host = _places(), host.strip().strip("[]")
    if out.exists():
        raise BordergateError(f"{out}: it exists. Name a new file.")
    issuer = _issuer(credentials)
    add_lane(home, name, host, port)
    write_private(
        out, issuer.issue("bordergate lane", [lane_host(name)]).pem + pem_of(issuer.certificate)
    )
    say(f"{out} holds a private key. On the lane, run `bordergate certs install` on it, delete it,")
    say("and add to the lane's config.toml:\n")
    listen = f"{'[::]' if ':' in host else '0.0.0.0'}:{port}"
    say(tomli_w.dumps({"network": {"name": name, "listen": listen}}))


@app.command()
def install(file: Annotated[Path, typer.Argument(dir_okay=False, exists=True)]) -> None:
    """On a lane: take in the file from `certs lane`."""
    from appliance.text import decoded
    from appliance.unit.certificates import pem_of, unpacked

    _, credentials = _places()
    with file.open("rb") as opened:
        text = decoded(opened.read(_LARGEST_FILE_BYTES))
    try:
        identity, authority = unpacked(text.encode())
    except BordergateError as error:
        raise BordergateError(f"{file}: {error}. Copy it again.") from error
    if credentials.issuer.exists() and _issuer(credentials).certificate != authority:
        raise BordergateError(f"{credentials.folder}: this is the console of another site.")
    _keep({credentials.lane: identity.pem, credentials.authority: pem_of(authority)})
    say(f"Installed, and good until {identity.certificate.not_valid_after_utc:%Y-%m-%d}.")
    say("Set network.listen in config.toml, and restart `bordergate serve`.")
