"""Compiles and launches `warp.cu`."""

import ctypes
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from cuda.bindings import driver as cu
from cuda.bindings import nvrtc

from engines.cuda.driver import call
from engines.errors import EngineError
from engines.frame import View
from engines.pack import Input

NAME = "warp"
SOURCE = Path(__file__).with_suffix(".cu")
JOB = np.dtype(
    [
        ("pixels", "u8"),
        ("stride", "i4"),
        ("blocks", "i4", 2),
        ("block", "i4", 2),
        ("matrix", "f4", 9),
    ]
)
_CHANNELS = ("rgb", "bgr", "grey")
_THREADS = (32, 8)


def _nvrtc(function: Callable[..., tuple[Any, ...]], *arguments: object) -> Any:
    try:
        status, *results = function(*arguments)
    except RuntimeError as error:
        raise EngineError(
            "tensorrt: NVRTC cannot be loaded. Install bordergate with its `gpu` extra."
        ) from error
    if status != nvrtc.nvrtcResult.NVRTC_SUCCESS:
        raise EngineError(f"tensorrt: {function.__name__} failed with {status.name}.")
    return results[0] if results else None


def _fetched(program: Any, size: Callable[..., Any], content: Callable[..., Any]) -> bytes:
    buffer = bytearray(_nvrtc(size, program))
    _nvrtc(content, program, buffer)
    return bytes(buffer)


@cache
def compile_for(architecture: str) -> bytes:
    """To machine code: a driver that is older than NVRTC would refuse its PTX."""
    program = _nvrtc(nvrtc.nvrtcCreateProgram, SOURCE.read_bytes(), b"warp.cu", 0, [], [])
    try:
        options = [f"--gpu-architecture={architecture}".encode()]
        try:
            _nvrtc(nvrtc.nvrtcCompileProgram, program, len(options), options)
        except EngineError as error:
            log = _fetched(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog)
            cause = log.rstrip(b"\0").decode().strip()
            raise EngineError(f"{error} For {architecture}: {cause}") from error
        return _fetched(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN)
    finally:
        _nvrtc(nvrtc.nvrtcDestroyProgram, program)


def job(view: View, address: int, wanted: Input) -> tuple[object, ...]:
    """A row of `JOB`, for a frame at this address on the device."""
    level, matrix = view.sampling(wanted.size, wanted.antialias)
    # Halving stops where a side is down to one pixel.
    block = [1 << min(level, side.bit_length() - 1) for side in view.frame.size]
    blocks = [side // step for side, step in zip(view.frame.size, block, strict=True)]
    return address, view.frame.size[0], blocks, block, matrix.ravel()


def launch(kernel: Any, jobs: int, target: int, batch: int, wanted: Input, stream: Any) -> None:
    grid = (-(-side // threads) for side, threads in zip(wanted.size, _THREADS, strict=True))
    options = _CHANNELS.index(wanted.channels), int(wanted.border == "edge")
    values = (jobs, target, *wanted.size, *options)
    types = (*[ctypes.c_void_p] * 2, *[ctypes.c_int] * 4)
    call(cu.cuLaunchKernel, kernel, *grid, batch, *_THREADS, 1, 0, stream, (values, types), 0)
