"""`make test-gpu` runs these on a card, and `make test` on the simulated driver."""

import ctypes
import sys

import pytest

from engines.cuda.device import first_gpu
from engines.errors import EngineError
from tests.gpu.support import STAND_IN

# Within this process TensorRT is always stood in. The real one is tried through the commands.
sys.path.insert(0, str(STAND_IN))


@pytest.fixture(scope="session", autouse=True)
def gpu():
    try:
        return first_gpu()
    except EngineError as error:
        pytest.exit(f"These tests need a card. {error}", 1)


@pytest.fixture
def simulator(gpu):
    if not gpu.name.startswith("Simulated"):
        pytest.skip("only the simulated driver counts calls and injects faults")
    library = ctypes.CDLL("libcuda.so.1")
    for name in ("objects", "uploaded_bytes", "calls", "device_bytes", "fail"):
        getattr(library, f"simulator_{name}").restype = ctypes.c_long
    library.simulator_fail.argtypes = ctypes.c_long, ctypes.c_int
    return library
