"""A machine's load, heat and power: from psutil, NVML, and the files that Jetson Linux keeps."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from engines import nvml

# A sensor that is switched off reads as -256 °C, or 0 K.
_PLAUSIBLE_C = (-40, 150)
# The second is where deploy/compose.yaml mounts the first.
_BOARD_MODELS = ("proc/device-tree/model", "etc/board-model")
# Of the hwmon sensors, only processors count: a disk or a radio has other limits.
_PROCESSOR_SENSORS = ("coretemp", "k10temp")
_JETSON_GPU_LOADS = ("sys/devices/platform/gpu.0/load", "sys/devices/platform/bus@0/*.gpu/load")
_JETSON_RAILS = "sys/bus/i2c/drivers/ina3221/*/hwmon/hwmon*/in[1-3]_label"


@dataclass(frozen=True)
class Reading:
    """None where the machine has no such sensor."""

    cpu_percent: float  # of all cores, since the reading before
    memory_mb: float  # resident, of the daemon and its worker
    temperature_c: float | None  # the hottest
    gpu_percent: float | None
    power_w: float | None


def _text(path: Path) -> str:
    """A sensor of a part that is asleep fails to read."""
    with suppress(OSError), path.open("rb", buffering=0) as file:
        return (file.read(1 << 16) or b"").decode(errors="replace").strip("\0\n ")
    return ""


def _thousandths(path: Path) -> float | None:
    with suppress(ValueError):
        return int(_text(path)) / 1000
    return None


class Sensors:
    def __init__(self, root: Path = Path("/")) -> None:
        self._root = root
        psutil.cpu_percent()

    def _thermometers(self) -> Iterator[tuple[str, float | None]]:
        yield "GPU", nvml.temperature_c()
        # psutil reads the thermal zones only where there is no hwmon, and a Jetson has both.
        for path in self._root.glob("sys/class/thermal/thermal_zone*/temp"):
            yield _text(path.with_name("type")) or path.parent.name, _thousandths(path)
        for path in self._root.glob("sys/class/hwmon/*/temp*_input"):
            if (name := _text(path.with_name("name"))) in _PROCESSOR_SENSORS:
                yield name, _thousandths(path)

    def temperatures_c(self) -> dict[str, float]:
        """The hottest of each name."""
        low, high = _PLAUSIBLE_C
        read = [(name, c) for name, c in self._thermometers() if c and low < c < high]
        return dict(sorted(read))

    def temperature_c(self) -> float | None:
        return max(self.temperatures_c().values(), default=None)

    def gpu_percent(self) -> float | None:
        for path in (path for pattern in _JETSON_GPU_LOADS for path in self._root.glob(pattern)):
            if (share := _thousandths(path)) is not None:
                return 100 * share
        return nvml.load_percent()

    def power_w(self) -> float | None:
        """A Jetson's whole module, or else the GPU alone."""
        rails = {}
        for label in self._root.glob(_JETSON_RAILS):
            channel = label.name[2]
            volts, amperes = (
                _thousandths(label.with_name(f"{kind}{channel}_input")) for kind in ("in", "curr")
            )
            if volts is not None and amperes is not None:
                rails[_text(label)] = volts * amperes
        # Orin Nano and NX meter their input. On AGX Orin the memory's rail is part of another.
        parts = sum(watts for name, watts in rails.items() if not name.startswith("VDDQ"))
        return rails.get("VDD_IN", parts) if rails else nvml.power_w()

    def power_mode(self) -> str:
        if status := re.search(r"pmode:(\d+)", _text(self._root / "var/lib/nvpmodel/status")):
            number, modes = int(status[1]), _text(self._root / "etc/nvpmodel.conf")
            name = re.search(rf"^<\s*POWER_MODEL\s+ID={number}\s+NAME=([^\s>]+)", modes, re.M)
            return name[1] if name else f"nvpmodel {number}"
        governor = _text(self._root / "sys/devices/system/cpu/cpu0/cpufreq/scaling_governor")
        limit_w = nvml.power_limit_w()
        parts = [governor and f"CPU {governor}", limit_w and f"GPU {limit_w:.0f} W"]
        return ", ".join(str(part) for part in parts if part) or "unknown"

    def board(self) -> str:
        name = re.search(r"^model name\s*: (.*)", _text(self._root / "proc/cpuinfo"), re.M)
        models = (_text(self._root / path) for path in _BOARD_MODELS)
        model = next(filter(None, models), name[1] if name else "")
        cores = f"{psutil.cpu_count()} cores"
        return ", ".join(part for part in (model, cores, nvml.gpu_name()) if part)

    def read(self, daemon: psutil.Process) -> Reading:
        resident = 0
        with suppress(psutil.Error):
            for process in (daemon, *daemon.children(recursive=True)):
                resident += process.memory_info().rss
        return Reading(
            psutil.cpu_percent(),
            round(resident / 1e6, 1),
            self.temperature_c(),
            self.gpu_percent(),
            self.power_w(),
        )
