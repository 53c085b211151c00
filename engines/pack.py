"""A pack is a folder of ONNX files, described by its `pack.toml`."""

import hashlib
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, FiniteFloat, PositiveInt

from engines.errors import EngineError

MANIFEST = "pack.toml"
OWN_PACK = Path(__file__).parent / "packs" / "own"


class Input(BaseModel, frozen=True, extra="forbid"):
    """Every graph takes one float picture, channels first, from 0 to 255."""

    width: PositiveInt
    height: PositiveInt
    channels: Literal["rgb", "bgr", "grey"]
    border: Literal["black", "edge"] = "black"
    antialias: bool = True

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def shape(self) -> tuple[int, int, int, int]:
        return 1, 1 if self.channels == "grey" else 3, self.height, self.width


class Entry(BaseModel, frozen=True, extra="forbid"):
    file: str
    sha256: str
    source: str
    origin: str = ""  # for a fetched model, a digest of the catalogue entry that it was made from
    licence: str
    input: Input
    calibration: dict[str, FiniteFloat] = {}
    # Orthonormal. An embedder's vectors share them whoever the face is, so they are taken out.
    common_directions: list[list[FiniteFloat]] = []
    is_batchable: bool = True
    alphabet: str = ""  # a text reader's classes, after the blank
    scripts: list[str] = []  # those that it reads, by their codes in ISO 15924


class Manifest(BaseModel, frozen=True, extra="forbid"):
    format: Literal[1]
    models: dict[str, Entry]


@dataclass(frozen=True)
class Model:
    role: str
    entry: Entry
    folder: Path

    def checked_path(self) -> Path:
        path = self.folder / self.entry.file
        if not path.is_file() or sha256(path) != self.entry.sha256:
            mend = (
                "Reinstall bordergate"
                if self.folder == OWN_PACK
                else "Run `bordergate models fetch`"
            )
            raise EngineError(f"{path}: the model is missing or damaged (wrong sha256). {mend}.")
        return path


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_pack(folder: Path) -> dict[str, Model]:
    try:
        manifest = Manifest.model_validate(tomllib.loads((folder / MANIFEST).read_text("utf-8")))
    except (OSError, ValueError) as error:
        raise EngineError(f"{folder / MANIFEST}: not a pack manifest. {error}") from error
    return {role: Model(role, entry, folder) for role, entry in manifest.models.items()}


def installed_models(models_dir: Path) -> dict[str, Model]:
    """The project's own pack, then the unit's in name order. A later pack takes over a role."""
    packs = [OWN_PACK, *sorted(path.parent for path in models_dir.glob(f"[!.]*/{MANIFEST}"))]
    return {role: model for folder in packs for role, model in read_pack(folder).items()}
