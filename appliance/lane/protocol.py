"""The worker sends its Equipment once warm, then Steps and a Finished for each request."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

from appliance.document.scan import Scan
from appliance.images.file import ImageFile
from rules.facts import Gap
from rules.findings import Box
from rules.profile import Profile


@dataclass(frozen=True)
class Request:
    scan: Scan
    frames: Sequence[ImageFile]
    today: date
    depth: ImageFile | None = None
    reads_print: bool = False


@dataclass(frozen=True)
class ExamineRequest:
    """The reply is a Report."""

    scan: Scan
    today: date
    profile: Profile
    template: str | None = None


@dataclass(frozen=True)
class Glance:
    """Is a document, or a pass, held up to the camera? The reply is a Sighting."""

    frame: ImageFile
    today: date
    seeks_pass: bool


@dataclass(frozen=True)
class Begin:
    """One attempt of a session. The worker keeps what it finds until Forget, or the next Begin."""

    scan: Scan
    today: date
    reads_print: bool
    is_held_up: bool  # to the camera that takes the face


@dataclass(frozen=True)
class ReadOn:
    """A few more of the document's steps. The reply is whether they were the last."""


@dataclass(frozen=True)
class Look:
    """The reply is a Sighting."""

    frame: ImageFile


@dataclass(frozen=True)
class Conclude:
    """The steps that need the face."""


@dataclass(frozen=True)
class Illustrate:
    """The reply is the Pictures of a case."""

    boxes: Sequence[tuple[str, Box]]
    with_frames: bool


@dataclass(frozen=True)
class Forget:
    pass


type VisitRequest = ReadOn | Look | Conclude | Illustrate
type AnyRequest = Request | ExamineRequest | Glance | Begin | VisitRequest | Forget


@dataclass(frozen=True)
class Sighting:
    gap: Gap | None
    is_enough: bool = False  # to judge by


@dataclass(frozen=True)
class Picture:
    kind: Literal["live", "chip", "printed", "page", "frame"]
    jpeg: bytes = field(repr=False)


@dataclass(frozen=True)
class Finished:
    error: str | None = None
    reply: Any = None
