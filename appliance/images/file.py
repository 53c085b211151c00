"""An image's bytes, not yet decoded, with the name that its errors will carry."""

from dataclasses import dataclass, field
from pathlib import Path

from appliance.errors import InputError
from appliance.images import limits


def _check_size(name: object, size: int) -> None:
    if size > limits.FILE_BYTES:
        raise InputError(f"larger than {limits.FILE_BYTES // 10**6} MB. Save it as a JPEG.", name)


@dataclass(frozen=True)
class ImageFile:
    name: str
    data: bytes = field(repr=False)

    def __post_init__(self) -> None:
        if not self.data:
            raise InputError("the file is empty. Capture it again.", self.name)
        _check_size(self.name, len(self.data))

    @classmethod
    def read(cls, path: Path) -> "ImageFile":
        try:
            size = path.stat().st_size
            _check_size(path, size)
            with path.open("rb") as file:
                # A pipe has no size.
                return cls(str(path), file.read(size or limits.FILE_BYTES + 1))
        except OSError as error:
            raise InputError(f"{error.strerror}. Give the path of an image.", path) from error
