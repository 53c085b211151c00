"""Checks on a unit's set-up, each with how to mend it. Known answers are in `export.qualify`."""

import ctypes
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryFile

import psutil

from appliance.audit.log import AuditError, AuditLog
from appliance.errors import BordergateError
from appliance.face import liveness, matching
from appliance.unit.bundles.archive import Signed
from appliance.unit.bundles.soundness import MEND, fault_in
from appliance.unit.finding import Finding
from appliance.unit.home import Home
from appliance.unit.serving import serving
from engines import backends, selection
from engines.errors import EngineError
from engines.store import EngineStore
from rules.profile import Profile

# No later than this version was written. A board with no clock battery wakes up before it.
_EARLIEST = datetime(2027, 1, 1, tzinfo=UTC)
_CLOCK_SLACK = timedelta(minutes=5)
_TIME_ERROR, _TIMEX_BYTES = 5, 512
_LEAST_FREE_BYTES, _AMPLE_FREE_BYTES = 200e6, 2e9
_FORGETFUL_FILE_SYSTEMS = ("tmpfs", "ramfs", "overlay")
_BUILD = "Run `bordergate engines build`."
_GPU_MEND = (
    "Install the NVIDIA driver, TensorRT and the `gpu` extra, and put this user in the groups "
    "video and render. A container needs the NVIDIA runtime."
)
_GPU_SIGNS = (Path("/dev/nvidiactl"), Path("/etc/nv_tegra_release"))


def check_bundle(home: Home) -> Finding:
    if not home.has_bundle:
        return Finding.ok("bundle", "None: the unit runs on its own folders.")
    if fault := fault_in(home, home.site):
        return Finding.failed("bundle", f"No traveller is served: {fault}.", MEND)
    signed = Signed.unpacked_in(home.site)
    return Finding.ok("bundle", f"{signed.manifest.name} is whole, as {signed.signer} signed it.")


def check_daemon(home: Home, profile: Profile | None) -> Finding:
    if (daemon := serving(home)) is None:
        return Finding.ok("daemon", "None is running.")
    detail = f"It is running with the profile {daemon.profile}"
    if daemon.bundle != home.bundle_id:
        return Finding.failed("daemon", f"{detail}, and not on the active bundle.", "Restart it.")
    if profile and daemon.profile != profile.name:
        return Finding.warning("daemon", f"{detail}, not {profile.name}.", "Restart it.")
    return Finding.ok("daemon", f"{detail}.")


def check_settings(home: Home, profile: Profile) -> Finding:
    if keys := home.overridden():
        detail = f"This unit overrides the bundle's {', '.join(keys)}."
        return Finding.warning("settings", detail, f"Take them out of {home.config}.")
    if profile.name == "demo":
        mend = "Name another in the settings before travellers come."
        return Finding.warning("settings", "The demo profile authenticates no document.", mend)
    return Finding.ok("settings", f"They load, with the profile {profile.name}.")


def check_backends() -> Iterator[Finding]:
    found = backends.survey()
    for name, identity in found.items():
        if isinstance(identity, EngineError):
            cause = str(identity).partition(" Run `bordergate doctor`")[0]
            mend = _GPU_MEND if name in backends.ON_GPU else "Reinstall bordergate."
            yield Finding.failed(f"back end {name}", cause, mend)
        else:
            yield Finding.ok(f"back end {name}", f"{identity}.")
    if any(sign.exists() for sign in _GPU_SIGNS) and not found.keys() & backends.ON_GPU:
        yield Finding.warning(
            "back end", "There is an NVIDIA GPU, and no back end for it.", _GPU_MEND
        )


def check_engines(home: Home, store: EngineStore) -> Iterator[Finding]:
    for role in (role for role in (*matching.ROLES, *liveness.ROLES) if role not in store.models):
        mend = "Install a bundle with it." if home.has_bundle else "Run `bordergate models fetch`."
        yield Finding.failed(f"model {role}", "Not installed, so nobody is admitted.", mend)
    records = [selection.recorded(model, store.cache_dir) for model in store.models.values()]
    if not all(record and record.checked_on == "tasks" for record in records):
        yield Finding.warning("engines", "Not built for these models on this unit.", _BUILD)
        return
    gpus, on_cpu = backends.usable(backends.ON_GPU), []
    for role, record in zip(store.models, filter(None, records), strict=True):
        if gpus and all(each.fault for each in record.trials if each.variant.backend in gpus):
            on_cpu.append(role)
    if on_cpu:
        detail = f"Nothing on the GPU has passed for {', '.join(on_cpu)}."
        yield Finding.warning("engines", detail, f"{_BUILD} It gives the reasons.")
    else:
        yield Finding.ok("engines", "Built and checked on this unit.")


def _latest_known_time(home: Home) -> tuple[datetime, str]:
    known = [(_EARLIEST, "this version was written")]
    with suppress(OSError, BordergateError):
        known.append((Signed.unpacked_in(home.site).manifest.created, "the bundle was made"))
    # Opening an emptied log would start it afresh, and hide that.
    if home.audit_db.exists() and home.audit_db.stat().st_size:
        with suppress(AuditError, ValueError, TypeError), AuditLog(home.audit_db) as log:
            for record in log.records(last=1):
                at = datetime.fromisoformat(record.at).astimezone(UTC)
                known.append((at, "the last audit record was written"))
    return max(known)


def is_clock_disciplined() -> bool:
    """As the kernel has it, whichever service sets the time. With zeros, adjtimex only reads."""
    return (
        0
        <= int(ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(_TIMEX_BYTES)))
        < _TIME_ERROR
    )


def check_clock(home: Home, now: datetime) -> Finding:
    told = f"It is {now.astimezone():%Y-%m-%d %H:%M %Z}"
    latest, event = _latest_known_time(home)
    if now + _CLOCK_SLACK < latest:
        return Finding.failed(
            "clock",
            f"{told}, before {event} ({latest:%Y-%m-%d %H:%M} UTC). Expired documents could pass.",
            "Set it with `timedatectl`, and fit the board's clock battery.",
        )
    if not is_clock_disciplined():
        mend = "Check it against a watch. Name the site's time server in timesyncd.conf."
        return Finding.warning("clock", f"{told}, and nothing keeps it right.", mend)
    return Finding.ok("clock", f"{told}, and synchronised.")


def _file_system(path: Path) -> str:
    mounts = [m for m in psutil.disk_partitions(all=True) if path.is_relative_to(m.mountpoint)]
    return max(reversed(mounts), key=lambda mount: len(mount.mountpoint)).fstype if mounts else ""


def check_disk(home: Home) -> Finding:
    try:
        with TemporaryFile(dir=home.path) as file:
            os.write(file.fileno(), bytes(4096))
            os.fsync(file.fileno())
    except OSError as error:
        mend = "Free some space, mount it for writing, and give it to this user."
        return Finding.failed("disk", f"{home.path} cannot be written: {error.strerror}.", mend)
    free = shutil.disk_usage(home.path).free
    detail, mend = f"{free / 1e9:.1f} GB are free.", "Free some space: a full disk admits nobody."
    if free < _LEAST_FREE_BYTES:
        return Finding.failed("disk", detail, mend)
    if (kind := _file_system(home.path.resolve())) in _FORGETFUL_FILE_SYSTEMS:
        detail = f"{home.path} is on {kind}, so the audit log may not last."
        return Finding.warning("disk", detail, "Put it on a disk; in a container, on a volume.")
    return (
        Finding.warning("disk", detail, mend)
        if free < _AMPLE_FREE_BYTES
        else Finding.ok("disk", detail)
    )


def check_trust(home: Home, profile: Profile | None) -> Finding:
    files = [path for path in home.trust.rglob("[!.]*") if not path.is_dir()]
    for path in files:
        if not (path.is_file() and os.access(path, os.R_OK) and path.stat().st_size):
            mend = "Install the bundle again, or replace the file."
            return Finding.failed("trust store", f"{path} is empty or cannot be read.", mend)
    held = f"It holds {len(files)} file{'s' * (len(files) != 1)}" if files else "It is empty"
    if profile is None or "chip_chain" not in profile.required:
        return Finding.ok("trust store", f"{held}, and no profile in force needs it.")
    return Finding.warning(
        "trust store",
        f"{held}. This version checks no chip, so the profile {profile.name} refers everyone.",
        "Plan for an officer to see every traveller.",
    )


def check_audit(home: Home) -> Finding:
    if not home.audit_db.exists():
        if not home.has_bundle:
            return Finding.ok("audit log", "No records yet.")
        detail = "It is gone, though installing the bundle wrote to it."
        return Finding.failed("audit log", detail, "Put it back, or tell the site's auditor.")
    mend = "Stop the daemon, move audit.db* aside as evidence, and tell the site's auditor."
    if not home.audit_db.stat().st_size:
        return Finding.failed("audit log", f"{home.audit_db} has been emptied.", mend)
    if not os.access(home.audit_db, os.R_OK | os.W_OK):
        detail = f"{home.audit_db} cannot be written, so nobody is admitted."
        return Finding.failed("audit log", detail, "Give it to this user, with chown.")
    try:
        with AuditLog(home.audit_db) as log:
            verdict = log.verify()
    except AuditError as error:
        return Finding.failed("audit log", str(error), mend)
    if not verdict.valid:
        return Finding.failed("audit log", f"The chain is broken. {verdict.error}", mend)
    return Finding.ok("audit log", f"The chain is intact: {verdict.records} records.")
