"""The back ends by name. Each is a module that keeps the `Backend` protocol."""

from contextlib import suppress
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

from engines.errors import EngineError
from engines.variant import Variant

if TYPE_CHECKING:
    from engines.engine import Engine
    from engines.pack import Model

ON_CPU = ("onnxruntime", "openvino")
ON_GPU = ("tensorrt", "onnxruntime-gpu")
NAMES = (*ON_CPU, *ON_GPU)
REFERENCE = Variant("onnxruntime", "fp32")


class Backend(Protocol):
    def precisions(self) -> list[str]: ...

    def identity(self) -> str:
        """The library's version and its device. Raises EngineError if it cannot run here."""

    def load(self, model: "Model", variant: Variant, cache_dir: Path) -> "Engine": ...


def package_version(name: str) -> str | None:
    with suppress(PackageNotFoundError):
        return version(name)
    return None


def present() -> list[str]:
    """Those that are installed. One for a GPU may still have no device."""
    return [name for name in NAMES if (package_version if "-" in name else find_spec)(name)]


def backend(name: str) -> Backend:
    if name not in (installed := present()):
        cause = "not installed" if name in NAMES else "this version has no such back end"
        choices = " or ".join(f"--backend {other}" for other in installed)
        raise EngineError(f"{name}: {cause}. Choose {choices}.")
    try:
        return cast(Backend, import_module(f"{__name__}.{name.replace('-', '_')}"))
    except ImportError as error:
        raise EngineError(
            f"{name}: it cannot be loaded ({error}). Run `bordergate doctor`."
        ) from error


def survey(names: tuple[str, ...] = NAMES) -> dict[str, str | EngineError]:
    """Each installed back end's identity, or why it cannot run."""
    found: dict[str, str | EngineError] = {}
    for name in (name for name in present() if name in names):
        try:
            found[name] = backend(name).identity()
        except EngineError as error:
            found[name] = error
    return found


def load(model: "Model", variant: Variant, cache_dir: Path) -> "Engine":
    return backend(variant.backend).load(model, variant, cache_dir)


def usable(names: tuple[str, ...] = NAMES) -> dict[str, str]:
    return {name: found for name, found in survey(names).items() if isinstance(found, str)}
