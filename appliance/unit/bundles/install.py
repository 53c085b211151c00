"""Activates a bundle, or the one before. Until the last step, nothing in force has changed."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from appliance.audit.log import AuditLog
from appliance.chip.trust.store import TrustError, open_store
from appliance.document.templates.template import read_templates
from appliance.errors import BordergateError, InputError
from appliance.face.calibration import Calibrations
from appliance.rulebook.book import Rulebook
from appliance.unit.bundles import archive
from appliance.unit.bundles.archive import Signed
from appliance.unit.bundles.keys import Keys
from appliance.unit.bundles.soundness import fault_in
from appliance.unit.home import Home
from appliance.unit.serving import serving
from appliance.unit.settings import Settings
from engines.errors import EngineError
from engines.files import staging_name, sync


def check_usable(home: Home, settings: Settings) -> None:
    """All that a site keeps loads, and every model runs on the reference back end."""
    open_store(home.trust)
    Rulebook(home.rules)
    read_templates(home.rules)
    for name in (settings.profile, *(path.stem for path in home.profiles.glob("[!.]*.toml"))):
        home.profile(name)
    store = home.engines("onnxruntime")
    Calibrations.in_force(store)
    for role in store.models:
        try:
            store.warm(role).close()
        except EngineError:
            raise
        # ONNX Runtime's errors share no narrower base.
        except Exception as error:
            raise EngineError(f"{role}: the model does not run. {error}") from error


@contextmanager
def _sole_changer(home: Home) -> Iterator[list[str]]:
    home.shelf.folder.mkdir(exist_ok=True)
    with FileLock(home.shelf.folder / ".lock"):
        yield home.shelf.history()


def _check_unit_with(home: Home, site: Path) -> None:
    trial = Home(home.path, site)
    check_usable(trial, trial.settings())


def _switch(home: Home, kind: str, history: list[str], signer: str | None) -> None:
    with AuditLog(home.audit_db) as log:
        log.append(
            kind, {"bundle": history[-1], "before": home.shelf.history()[-1], "signer": signer}
        )
    home.shelf.switch_to(history)


def _check_signer(home: Home, signed: Signed, named: str | None, path: Path) -> None:
    if named and named != signed.signer:
        cause = "its signer is not the one that --signer names. Check what you typed, and the file."
        raise InputError(cause, path)
    if not named and signed.signer not in Keys(home.keys).trusted():
        raise InputError(
            "this unit does not trust its signer. Ask whoever made it for the fingerprint, "
            "and give that as --signer.",
            path,
        )


def _check_not_older(home: Home, signed: Signed, path: Path) -> None:
    active = None
    with suppress(InputError):
        active = (folder := home.shelf.active()) and Signed.unpacked_in(folder).manifest
    if active and signed.manifest.created < active.created:
        raise InputError(
            f"it is older than the active bundle, {active.name}, and could undo a revocation. "
            "Give --older if you mean it.",
            path,
        )


def _check_revocations_kept(home: Home, site: Path) -> None:
    # A store that is damaged has nothing to lose, and a bundle is how it is mended.
    with suppress(TrustError):
        ours, theirs = (open_store(Home(home.path, each).trust) for each in (None, site))
        if countries := ours.revocations_undone_by(theirs):
            raise BordergateError(
                f"That would undo revocations by {', '.join(countries)}. Make a bundle with "
                "their CRLs, or install this one with --older if you mean it."
            )


def install(home: Home, path: Path, signer: str | None, *, may_be_older: bool) -> Signed:
    """Trusts `signer` from now on. Installing the active bundle again mends its files."""
    with archive.opened(path) as (members, signed), _sole_changer(home) as history:
        _check_signer(home, signed, signer, path)
        if not may_be_older:
            _check_not_older(home, signed, path)
        if shutil.disk_usage(home.shelf.folder).free < 2 * signed.manifest.size:
            raise BordergateError(f"{home.path}: too little free space for this bundle.")
        place = home.shelf.folder / signed.id
        staged = staging_name(place)
        try:
            archive.unpack(members, signed, staged)
            _check_unit_with(home, staged)
            if not may_be_older:
                _check_revocations_kept(home, staged)
            Keys(home.keys).trust(signed.signer)
            if place.exists() and fault_in(home, place):
                place.rename(staging_name(place))
            if not place.exists():
                staged.rename(place)
                sync(place.parent)
        finally:
            shutil.rmtree(staged, ignore_errors=True)
        if history[-1] != signed.id:
            earlier = [each for each in history if each != signed.id]
            _switch(home, "bundle_install", [*earlier, signed.id], signed.signer)
        home.shelf.tidy(in_use=daemon.bundle if (daemon := serving(home)) else None)
    return signed


def rollback(home: Home) -> Signed | None:
    """The bundle that is now active; None for the unit's own folders."""
    with _sole_changer(home) as history:
        if len(history) < 2:
            raise BordergateError("There is no earlier bundle to roll back to.")
        place = home.shelf.place(history[-2])
        if place and (fault := fault_in(home, place)):
            raise BordergateError(f"{place}: {fault}. Install an earlier bundle with --older.")
        signed = Signed.unpacked_in(place) if place else None
        _check_unit_with(home, place or home.path)
        _check_revocations_kept(home, place or home.path)
        # Its files stay until the next install, since a daemon may still be running on them.
        _switch(home, "bundle_rollback", history[:-1], signed.signer if signed else None)
    return signed
