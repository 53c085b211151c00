"""Finds the holder's portrait, and tells it from a ghost image and from faces off the document."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from appliance.document.mrz.locate import Line
from appliance.document.mrz.reading import Reading
from appliance.document.page import Page
from appliance.face.detection import Face, detect
from appliance.face.quality import grey_patch
from engines import geometry
from engines.engine import Engine
from engines.frame import Floats

# Doc 9303's pages, in MRZ characters (2.54 mm) around the last line: half the width, and the
# distances up and down to the edges, by characters a line.
_PAGE_EXTENTS = {44: (25.0, 32.0, 3.5), 36: (21.0, 26.5, 3.5), 30: (17.0, 19.5, 2.5)}
_PITCH_MM, _CARD_WIDTH_MM = 2.54, 85.6
# A ghost image's face is mostly smaller than this, and otherwise fainter than the portrait's.
_SMALLEST_FACE_MM = 12


@dataclass(frozen=True, eq=False)
class Portrait:
    face: Face
    ghosts: tuple[Face, ...]


def _page_around(line: Line, length: int) -> Floats:
    half, up, down = _PAGE_EXTENTS[length]
    offsets = np.array([[-half, -up], [half, -up], [half, down], [-half, down]])
    return np.asarray(line.centre + offsets @ line.axes * line.pitch_px)


def page_corners(page: Page, reading: Reading) -> Floats:
    """The outline, where it fits the MRZ; else the page that the MRZ's size and place imply."""
    assert reading.mrz is not None
    line = reading.lines[-1]
    implied = _page_around(line, len(reading.mrz.lines[0]))
    if page.outline is None:
        return implied
    found = geometry.upright(page.outline.corners, line.axes[0])
    return found if np.hypot(*(found - implied).T).max() < 0.15 * line.length_px else implied


def _regions(pages: list[Page], reading: Reading, bearer: Page) -> Iterator[tuple[Page, Floats]]:
    """Only a TD1 card has its portrait on another side than its MRZ."""
    if reading.mrz is not None:
        yield bearer, page_corners(bearer, reading)
        if reading.mrz.format != "TD1":
            return
        if len(pages) == 1:
            yield bearer, geometry.upright(bearer.frame.corners, reading.lines[0].axes[0])
    for page in pages:
        if page is not bearer or reading.mrz is None:
            yield page, page.frame.corners if page.outline is None else page.outline.corners


def _contrast(face: Face) -> float:
    return float(cv2.meanStdDev(grey_patch(face))[1][0, 0])


def find_portrait(
    detector: Engine, pages: list[Page], reading: Reading, bearer: Page
) -> Portrait | None:
    sizes_mm: dict[Face, float] = {}
    for page, region in _regions(pages, reading, bearer):
        if page is bearer and reading.mrz is not None:
            mm_per_px = _PITCH_MM / reading.lines[0].pitch_px
        else:
            mm_per_px = _CARD_WIDTH_MM / geometry.extent(region)[0]
        sizes_mm |= {f: f.size_px * mm_per_px for f in detect(detector, page.frame, region)}
    large = [face for face, size_mm in sizes_mm.items() if size_mm >= _SMALLEST_FACE_MM]
    if not large:
        return None
    main = max(large, key=lambda face: sizes_mm[face] * _contrast(face) ** 0.5)
    return Portrait(main, tuple(face for face in sizes_mm if not face.is_same_place(main)))
