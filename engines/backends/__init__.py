"""The back ends by name. Each is a module with `precisions()` and `load(model, variant)`."""

from importlib import import_module
from importlib.util import find_spec
from typing import Protocol, cast

from engines.engine import Engine, Variant
from engines.errors import EngineError
from engines.pack import Model

NAMES = ("onnxruntime", "openvino")
REFERENCE = Variant("onnxruntime", "fp32")


class Backend(Protocol):
    def precisions(self) -> list[str]: ...

    def load(self, model: Model, variant: Variant) -> Engine: ...


def present() -> list[str]:
    return [name for name in NAMES if find_spec(name)]


def require(name: str) -> None:
    if name not in present():
        cause = "not installed" if name in NAMES else "this version has no such back end"
        choices = " or ".join(f"--backend {other}" for other in present())
        raise EngineError(f"{name}: {cause}. Choose {choices}.")


def backend(name: str) -> Backend:
    return cast(Backend, import_module(f"{__name__}.{name}"))
