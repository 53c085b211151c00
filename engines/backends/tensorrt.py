"""TensorRT, on a Jetson or any other NVIDIA GPU."""

from contextlib import ExitStack, closing
from pathlib import Path

import tensorrt

from engines.cuda.device import Device, first_gpu
from engines.cuda.plan_cache import PlanCache
from engines.cuda.plans import DamagedPlanError, Plan
from engines.cuda.runner import Runner
from engines.engine import Engine
from engines.errors import EngineError
from engines.pack import Model
from engines.variant import Variant

_EARLIEST = [10, 3]


def precisions() -> list[str]:
    return ["fp32", "fp16", "int8"]


def identity() -> str:
    version = tensorrt.__version__
    if [int(part) for part in version.split(".")[:2]] < _EARLIEST:
        raise EngineError(f"tensorrt: version {version} is too old. Install 10.3 or later.")
    gpu = first_gpu()
    return f"TensorRT {version} on {gpu.name} ({gpu.architecture})"


def load(model: Model, variant: Variant, cache_dir: Path) -> Engine:
    cache = PlanCache(tensorrt, cache_dir, identity())
    with ExitStack() as owned:
        device = owned.enter_context(Device.shared())
        try:
            plan = Plan(tensorrt, cache.plan(model, variant.precision))
        except DamagedPlanError:
            plan = Plan(tensorrt, cache.plan(model, variant.precision, afresh=True))
        return Runner(model, variant, device, owned.enter_context(closing(plan)), owned)
