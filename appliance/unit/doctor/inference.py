"""The back ends, and whether every model is there and built."""

from collections.abc import Iterator
from pathlib import Path

from appliance.face import matching
from appliance.face.calibration import SIGNAL_ROLES, Calibrations
from appliance.unit.finding import Finding
from appliance.unit.home import Home
from engines import backends, selection
from engines.errors import EngineError
from engines.store import EngineStore

_BUILD = "Run `bordergate engines build`."
_GPU_MEND = (
    "Install the NVIDIA driver, TensorRT and the `gpu` extra, and put this user in the groups "
    "video and render. A container needs the NVIDIA runtime."
)
_GPU_SIGNS = (Path("/dev/nvidiactl"), Path("/etc/nv_tegra_release"))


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


def check_calibrations(store: EngineStore) -> Iterator[Finding]:
    in_force = Calibrations.in_force(store)
    for kind, values in (("face", in_force.face), ("liveness", in_force.liveness)):
        name, number = f"calibration {kind}", in_force.versions[kind]
        if values:
            source = f"Version {number}" if number else "The packs' own"
            yield Finding.ok(name, f"{source}, with the threshold {values.threshold:.4g}.")
        elif "face_embedder" in store.models:
            detail = "None is for the installed models, so nobody is admitted."
            yield Finding.failed(name, detail, f"Run `bordergate calibrate {kind}`.")


def check_engines(home: Home, store: EngineStore) -> Iterator[Finding]:
    liveness = Calibrations.in_force(store).liveness
    wanted = [
        *matching.ROLES,
        *(() if liveness and liveness.trusts_scene else SIGNAL_ROLES["minifasnet"]),
    ]
    for role in (role for role in wanted if role not in store.models):
        mend = "Install a bundle with it." if home.has_bundle else "Run `bordergate models fetch`."
        yield Finding.failed(f"model {role}", "Not installed, so nobody is admitted.", mend)
    records = [selection.recorded(model, store.cache_dir) for model in store.models.values()]
    if not all(record and record.is_built for record in records):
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
