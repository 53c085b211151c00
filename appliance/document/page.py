"""A picture of one side of a document."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from appliance.document.mrz.locate import Line
from appliance.document.mrz.reading import Reading
from appliance.document.mrz.zone import is_a_zone
from appliance.document.outline.find import Outline, find_outline
from appliance.images import limits
from appliance.images.decode import decode_pages
from appliance.images.file import ImageFile
from engines.frame import Floats, Frame
from engines.store import EngineStore


class Page:
    """Its outline is found when a stage first asks for it, and only once."""

    def __init__(self, engines: EngineStore, frame: Frame) -> None:
        self._engines, self.frame = engines, frame
        self.zones: list[Reading] = []  # each MRZ on this page alone, once `read_mrz` has run

    @property
    def mrz_lines(self) -> list[Line]:
        """Of those zones that are one, and not a table's row that looks like one from afar."""
        sightings = (zone.sighting for zone in self.zones if zone.sighting)
        return [line for each in sightings if is_a_zone(each.grids[0]) for line in each.lines]

    def is_in_the_mrz(self, point: Floats) -> bool:
        return any(
            (np.abs(line.offset(point)) < (line.length_px / line.pitch_px / 2, 0.7)).all()
            for line in self.mrz_lines
        )

    @cached_property
    def outline(self) -> Outline | None:
        return find_outline(self._engines, self.frame)


def open_pages(engines: EngineStore, files: Sequence[ImageFile]) -> list[Page]:
    limits.check_page_count(len(files))
    pages: list[Page] = []
    for file in files:
        pages += [Page(engines, frame) for frame in decode_pages(file)]
        limits.check_page_count(len(pages))
        limits.check_document_pixels(sum(math.prod(page.frame.size) for page in pages))
    return pages
