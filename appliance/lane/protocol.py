"""The worker sends its Equipment once warm, then Steps and a Finished for each Request."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from appliance.document.scan import Scan
from appliance.images.file import ImageFile
from appliance.report import Report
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
    """Its answer is one Finished, with the report."""

    scan: Scan
    today: date
    profile: Profile
    template: str | None = None


@dataclass(frozen=True)
class Finished:
    error: str | None = None
    report: Report | None = None
