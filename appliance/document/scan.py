"""What a reader hands over for one traveller."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from appliance.chip.files import ChipFiles
from appliance.images import limits
from appliance.images.file import ImageFile


@dataclass(frozen=True)
class Scan:
    pages: Sequence[ImageFile]  # in visible light: its sides, or frames of a side
    infrared: ImageFile | None = None
    ultraviolet: ImageFile | None = None
    chip: ChipFiles | None = None
    boarding_pass: ImageFile | None = None  # a picture of it, or a scanner's text

    @classmethod
    def read(
        cls,
        pages: Sequence[Path],
        infrared: Path | None = None,
        ultraviolet: Path | None = None,
        chip: ChipFiles | None = None,
        boarding_pass: Path | None = None,
    ) -> "Scan":
        def read(path: Path | None) -> ImageFile | None:
            return ImageFile.read(path) if path else None

        limits.check_page_count(len(pages))
        files = [ImageFile.read(path) for path in pages]
        return cls(files, read(infrared), read(ultraviolet), chip, read(boarding_pass))
