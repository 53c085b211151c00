"""What can be fetched, and from where."""

import hashlib
import tomllib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, TypeAdapter

from engines.pack import Input


class Origin(BaseModel, frozen=True, extra="forbid"):
    file: str
    sha256: str
    folders: list[str] = []
    package: str = ""  # or the folder, within one that is installed with bordergate
    licence: str
    converter: Literal["onnx", "minifasnet", "ppocr_detector", "ppocr_reader"]
    input: Input
    calibration: dict[str, float]
    common_directions: list[list[float]] = []
    scripts: list[str] = []

    @property
    def address(self) -> str:
        return f"{self.package or self.folders[0]}/{self.file}"

    @property
    def digest(self) -> str:
        """Changes when a release pins another file, input or threshold."""
        pinned = self.model_dump_json(include={"sha256", "input", "calibration"})
        pinned += ",".join(map(str, self.common_directions))
        return hashlib.sha256(pinned.encode()).hexdigest()


type Catalogue = dict[str, dict[str, Origin]]


def read_catalogue() -> Catalogue:
    text = Path(__file__).with_suffix(".toml").read_text("utf-8")
    return TypeAdapter(Catalogue).validate_python(tomllib.loads(text))
