"""What NVIDIA's management library says of the first GPU. Without one, each answer is None."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import pynvml


@cache
def _handle() -> Any:
    with suppress(pynvml.NVMLError):
        pynvml.nvmlInit()
        # NVML does not go by this variable itself. Its order is that of the PCI bus.
        first = os.environ.get("CUDA_VISIBLE_DEVICES", "0").partition(",")[0].strip()
        if first.isdecimal():
            return pynvml.nvmlDeviceGetHandleByIndex(int(first))
        return pynvml.nvmlDeviceGetHandleByUUID(first)
    return None


def _ask(question: Callable[..., Any], *arguments: object) -> Any:
    """A Jetson supports only some of the questions."""
    with suppress(pynvml.NVMLError):
        return None if _handle() is None else question(_handle(), *arguments)
    return None


def _watts(milliwatts: int | None) -> float | None:
    return None if milliwatts is None else milliwatts / 1000


def gpu_name() -> str | None:
    name: str | None = _ask(pynvml.nvmlDeviceGetName)
    return name


def temperature_c() -> float | None:
    degrees: int | None = _ask(pynvml.nvmlDeviceGetTemperature, pynvml.NVML_TEMPERATURE_GPU)
    return degrees


def load_percent() -> float | None:
    rates = _ask(pynvml.nvmlDeviceGetUtilizationRates)
    return None if rates is None else float(rates.gpu)


def power_w() -> float | None:
    return _watts(_ask(pynvml.nvmlDeviceGetPowerUsage))


def power_limit_w() -> float | None:
    return _watts(_ask(pynvml.nvmlDeviceGetEnforcedPowerLimit))
