"""Public-domain and CC0 photographs that come with installed packages."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

from numpy.random import Generator

from appliance.errors import BordergateError
from appliance.images.decode import decode
from appliance.images.file import ImageFile
from engines import geometry
from engines.frame import Frame, Pixels, View

_THINGS = ("coffee.png", "chelsea.png", "rocket.jpg", "brick.png", "grass.png", "gravel.png")


def photograph(package: str, file: str) -> Pixels:
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise BordergateError(
            f"The sample portraits come from {package}, which is not installed. "
            "Reinstall bordergate."
        )
    return decode(ImageFile.read(Path(spec.origin).parent / file)).pixels


@cache
def _things() -> list[Frame]:
    return [Frame(photograph("skimage", f"data/{name}")) for name in _THINGS]


def detail(rng: Generator, width: int, height: int) -> Pixels:
    """Any part of a photograph with no person in it, any way up."""
    frame = _things()[rng.integers(len(_THINGS))]
    part = (
        geometry.translation(*rng.uniform(0.3, 0.7, 2) * frame.size)
        @ geometry.rotation(rng.integers(4) * 1.571 + rng.normal(0, 0.15))
        @ geometry.scaling(rng.uniform(0.2, 0.7) * min(frame.size) / max(width, height))
        @ geometry.translation(-width / 2, -height / 2)
    )
    return View(frame, part).render((width, height), border="edge")
