"""The worker sends its Equipment once warm, then Steps and a Finished for each Request."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from appliance.document.scan import Scan
from appliance.images.file import ImageFile


@dataclass(frozen=True)
class Request:
    scan: Scan
    frames: Sequence[ImageFile]
    today: date
    depth: ImageFile | None = None


@dataclass(frozen=True)
class Finished:
    error: str | None = None
