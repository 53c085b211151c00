"""The state folder: settings, profiles, models and the audit log."""

import errno
import os
import stat
import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from appliance.errors import BordergateError
from appliance.text import decoded
from appliance.unit.bundles.shelf import NO_BUNDLE, Shelf
from appliance.unit.location import SOCKET_NAME, home_path
from appliance.unit.settings import OF_ONE_UNIT, Settings
from rules.profile import SHIPPED, Profile, parse_profile

if TYPE_CHECKING:
    from engines.store import EngineStore


# What a bundle carries, and what it replaces while it is active.
SITE_FOLDERS = ("models", "profiles", "rules", "trust")
CONFIG = "config.toml"


def _validated(table: dict[str, Any], path: Path) -> Settings:
    try:
        return Settings.model_validate(table)
    except ValidationError as error:
        plain = {"extra_forbidden": "no such setting. See docs/configuration.md, and mind the case"}
        faults = (
            f"{'.'.join(map(str, e['loc']))}: {plain.get(e['type'], e['msg'])}"
            for e in error.errors()
        )
        told = "; ".join(faults).replace("Value error, ", "")
        raise BordergateError(f"{path}: {told}.") from error


def _read_settings(path: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
    except ValueError as error:
        advice = "Write TOML, with text in quotes, and save it as UTF-8"
        raise BordergateError(f"{path}: {error}. {advice}.") from error
    _validated(table, path)
    return table


def _make_private(folder: Path) -> None:
    mode = folder.stat().st_mode
    if mode & stat.S_ISVTX:
        raise PermissionError(errno.EPERM, "everyone shares this folder")
    if mode & 0o077:
        folder.chmod(mode & ~0o077)


class Home:
    def __init__(self, path: Path | None = None, site: Path | None = None) -> None:
        """`site` holds the models, profiles, rules and trust store: the active bundle, if any.

        It is settled here, so that a bundle that arrives later is never mixed with this one.
        """
        self.path = (path or home_path()).absolute()
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            _make_private(self.path)
        except OSError as error:
            raise BordergateError(
                f"{self.path}: {error.strerror}. Point BORDERGATE_HOME at a folder of your own."
            ) from error
        self.shelf = Shelf(self.path / "bundles")
        self.site = site or self.shelf.active() or self.path
        self.models, self.profiles, self.rules, self.trust = (self.site / n for n in SITE_FOLDERS)
        self.config = self.path / CONFIG
        self.lanes = self.path / "lanes.toml"
        self.keys = self.path / "keys"
        self.examiner = self.path / "examiner"
        self.engine_cache = self.path / "engines"
        self.evaluation_cache = self.path / "evaluation-cache.db"
        self.audit_db = self.path / "audit.db"
        self.audit_head = self.path / "audit.head"
        self.pictures = self.path / "referrals"
        self.socket = self.path / SOCKET_NAME

    @property
    def has_bundle(self) -> bool:
        return self.site != self.path

    @property
    def bundle_id(self) -> str:
        return self.site.name if self.has_bundle else NO_BUNDLE

    @property
    def has_log(self) -> bool:
        """Opening one that is gone or emptied would start it afresh."""
        return self.audit_db.exists() and bool(self.audit_db.stat().st_size)

    def check_bundle(self) -> None:
        """Before a traveller is judged by it."""
        if self.has_bundle:
            # Imported here because a unit with no bundle has no use for cryptography.
            from appliance.unit.bundles.soundness import require_sound

            require_sound(self)

    def require_no_bundle(self) -> None:
        """Before its models, calibrations or trust store are changed."""
        if self.has_bundle:
            raise BordergateError(
                "The active bundle is signed, and cannot be changed. Do this in the state folder "
                "where the bundle is made, and install a new bundle."
            )

    def overridden(self) -> list[str]:
        """The settings in which the unit's own file departs from the bundle's."""
        if not self.has_bundle:
            return []
        signed = _validated(_read_settings(self.site / CONFIG), self.site).model_dump()
        ours = self.settings().model_dump(exclude={"backend", "profile", *OF_ONE_UNIT})
        return [key for key, value in ours.items() if value != signed[key]]

    def settings(self, **overrides: str | None) -> Settings:
        """A bundle's settings, under the unit's own, under any command-line options."""
        table = _read_settings(self.site / CONFIG) if self.has_bundle else {}
        if backend := os.environ.get("BORDERGATE_BACKEND"):
            table["backend"] = backend
        own = _read_settings(self.config)
        # A line left over from a trial must not quietly undo what the site has signed.
        if len({each["profile"].lower() for each in (table, own) if "profile" in each}) > 1:
            raise BordergateError(
                f"{self.config}: it names the profile {own['profile']}, and the bundle "
                f"{table['profile']}. Remove its `profile` line."
            )
        for key, value in own.items():
            table[key] = table.get(key, {}) | value if isinstance(value, dict) else value
        settings = _validated(table | {k: v for k, v in overrides.items() if v}, self.config)
        for name, endpoint in [("door", settings.door), ("lookup", settings.lookup)]:
            if (endpoint.token_file or endpoint.ca_file) and not endpoint.url:
                raise BordergateError(f"{self.config}: {name}.url is missing, so nothing is asked.")
        return settings

    def profile(self, name: str) -> Profile:
        paths: dict[str, Path] = {}
        for path in (*SHIPPED.glob("*.toml"), *sorted(self.profiles.glob("*.toml"))):
            if (
                paths.setdefault(path.stem.lower(), path) != path
                and path.stem.lower() == name.lower()
            ):
                raise BordergateError(f"{path}: another profile has this name. Rename the file.")
        if name.lower() not in paths:
            raise BordergateError(
                f"{name}: no such profile. Choose from {', '.join(sorted(paths))}."
            )
        path = paths[name.lower()]
        try:
            return parse_profile(path.stem, decoded(path.read_bytes()))
        except ValueError as error:
            raise BordergateError(f"{path}: {error}.") from error

    def engines(self, backend: str | None = None) -> "EngineStore":
        # Imported here because the daemon's supervisor has a Home, and no use for OpenCV.
        from engines.store import EngineStore

        backend = backend or self.settings().backend
        return EngineStore(self.models, self.engine_cache, backend and backend.lower())
