"""`bordergate bundle …`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bordergate.options import Json, ProfileName
from bordergate.output import Row, emit, say, table
from bordergate.recording import changes_the_unit

if TYPE_CHECKING:
    from appliance.unit.bundles.archive import Signed

app = typer.Typer(no_args_is_help=True, help="Carry a site's set-up to units with no network.")
_RESTART = "Restart the daemon to take it up, and run `bordergate doctor`."


def _as_row(signed: "Signed") -> Row:
    manifest = signed.manifest
    return {
        "id": signed.id,
        "name": manifest.name,
        "created": manifest.created.isoformat(timespec="seconds"),
        "signer": signed.signer,
        "files": len(manifest.files),
        "bytes": manifest.size,
    }


def _warn_of_no_models(signed: "Signed") -> None:
    if not any(name.startswith("models/") for name in signed.manifest.files):
        warning = "This bundle has no face models, so its units admit nobody."
        say(f"{warning} Run `bordergate models fetch` where it is made.", "yellow", stderr=True)


@app.command()
def create(
    path: Annotated[Path, typer.Argument(metavar="FILE", dir_okay=False)],
    name: Annotated[str | None, typer.Option(help="Default: the file's name.")] = None,
    profile: ProfileName = None,
    key: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Sign with this Ed25519 key, in PEM.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Sign this state folder's models, profiles, rules, trust store and settings into one file."""
    from appliance.unit.bundles import create as creating
    from appliance.unit.bundles.keys import Keys, read_signing_key
    from appliance.unit.home import Home

    if path.exists() or not path.parent.is_dir():
        cause = "it exists, and is never overwritten" if path.exists() else "no such folder"
        raise typer.BadParameter(cause, param_hint="FILE")
    home = Home()
    keys = Keys(home.keys)
    if not key and not keys.signing_key.exists():
        say(f"Making a signing key. Keep a copy of {keys.signing_key} safe.", "yellow", stderr=True)
    signing_key = read_signing_key(key) if key else keys.own_key()
    signed = creating.create(home, path, name or path.stem, profile, signing_key)
    _warn_of_no_models(signed)
    in_force = home.settings(profile=profile).profile
    if as_json:
        emit({"path": str(path), "profile": in_force, **_as_row(signed)})
        return
    held = sorted({file.split("/")[0] for file in signed.manifest.files})
    say(f"{path}: {', '.join(held)}; profile {in_force}; {signed.manifest.size / 1e6:.1f} MB")
    say(f"Signer: {signed.signer}", "bold")
    say("A unit's first install needs that as --signer. Send it apart from the file.")


@app.command()
@changes_the_unit
def install(
    path: Annotated[Path, typer.Argument(metavar="FILE", readable=False)],
    signer: Annotated[
        str | None,
        typer.Option(metavar="FINGERPRINT", help="Trust this signer, now and from now on."),
    ] = None,
    older: Annotated[
        bool, typer.Option("--older", help="Allow an older one, or one that undoes a revocation.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Check a bundle's signature and files, and make it active in one step."""
    from appliance.unit.bundles import install as installing
    from appliance.unit.bundles.keys import parse_fingerprint
    from appliance.unit.home import Home

    named = None if signer is None else parse_fingerprint(signer)
    signed = installing.install(Home(), path, named, may_be_older=older)
    _warn_of_no_models(signed)
    profile = Home().settings().profile
    if as_json:
        emit({"path": str(path), "profile": profile, **_as_row(signed)})
    else:
        say(f"{signed.manifest.name} is active, with the profile {profile}. {_RESTART}", "green")


@app.command()
@changes_the_unit
def rollback(as_json: Json = False) -> None:
    """Go back to the bundle that was active before, or else to the unit's own folders."""
    from appliance.unit.bundles import install as installing
    from appliance.unit.home import Home

    signed = installing.rollback(Home())
    profile = Home().settings().profile
    if as_json:
        emit({"profile": profile, **(_as_row(signed) if signed else {"id": None})})
    else:
        active = signed.manifest.name if signed else "No bundle"
        say(f"{active} is active, with the profile {profile}. {_RESTART}", "green")


@app.command("list")
def list_bundles(as_json: Json = False) -> None:
    """Show the active bundle, then those that `rollback` can return to."""
    from appliance.unit.bundles.archive import Signed
    from appliance.unit.home import Home

    home = Home()
    places = filter(None, map(home.shelf.place, reversed(home.shelf.history())))
    rows: list[Row] = [_as_row(Signed.unpacked_in(p)) | {"active": p == home.site} for p in places]
    if as_json:
        for row in rows:
            emit(row)
    elif rows:
        keys = ("name", "created", "id", "signer")
        cells = ([*(str(row[key]) for key in keys), "active" * row["active"]] for row in rows)
        table([*(key.title() for key in keys), ""], cells)
    else:
        say("No bundle is installed: the unit runs on its own folders.")
