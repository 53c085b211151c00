"""The files that a passport reader hands over, under the names that readers give them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from appliance.errors import InputError
from rules.checks import Result

FILE_BYTES = 1_000_000
MOST_FILES = 64
_NAME = re.compile(
    r"(?:.*[ ._-])?(?:ef)?(?:(sod|com)|(?:dg|data[ _-]?group)[ _-]?(\d\d?)|01([01][0-9a-f]))"
    r"(?:\.(?:bin|dat|der|ber|raw|tlv))?",
    re.I | re.A,
)
# A file's identifier on the chip is 01, then this or a data group's number.
_IDENTIFIERS = {0x1D: "SOD", 0x1E: "COM"}


def _usual_name(name: str) -> str | None:
    """SOD, COM, or DG1 to DG16."""
    if name.startswith(".") or len(name) > 255 or not (found := _NAME.fullmatch(name)):
        return None
    word, decimal, hexadecimal = found.groups()
    if word:
        return word.upper()
    number = int(decimal) if decimal else int(hexadecimal, 16)
    return f"DG{number}" if 1 <= number <= 16 else hexadecimal and _IDENTIFIERS.get(number)


@dataclass(frozen=True)
class ChipFiles:
    contents: Mapping[str, bytes] = field(repr=False)  # by usual name
    clone_check: Result = Result.NOT_SUPPORTED  # the reader's own

    @property
    def groups(self) -> dict[int, bytes]:
        return {int(name[2:]): data for name, data in self.contents.items() if name[:2] == "DG"}

    @classmethod
    def of(
        cls, files: Iterable[tuple[str, bytes]], clone_check: Result | None, where: object = "chip"
    ) -> "ChipFiles":
        """Other files are passed over, as are the empty ones that a reader leaves for DG3."""
        contents: dict[str, bytes] = {}
        for count, (name, data) in enumerate(files):
            if count == MOST_FILES:
                raise InputError(f"more than {MOST_FILES} files. Give those of one chip.", where)
            if not (data and (usual := _usual_name(name))):
                continue
            if len(data) > FILE_BYTES:
                raise InputError(f"{usual} is larger than 1 MB, which no chip holds.", where)
            if contents.setdefault(usual, data) != data:
                raise InputError(f"two different files are {usual}. Give one chip's.", where)
        if not contents:
            raise InputError("no chip files, such as EF_SOD.bin, DG1.bin and DG2.bin.", where)
        return cls(contents, clone_check or Result.NOT_SUPPORTED)

    @classmethod
    def read(cls, folder: Path, clone_check: Result | None = None) -> "ChipFiles":
        def start_of(path: Path) -> bytes:
            with path.open("rb") as file:
                return file.read(min(path.stat().st_size, FILE_BYTES + 1))

        try:
            paths = (path for path in folder.iterdir() if _usual_name(path.name) and path.is_file())
            return cls.of(((path.name, start_of(path)) for path in paths), clone_check, folder)
        except OSError as error:
            cause = f"{error.strerror}. Give the folder that holds the chip's files."
            raise InputError(cause, error.filename or folder) from error
