"""Finds the holder's portrait, and tells it from a ghost image and from faces off the document."""

from dataclasses import dataclass
from datetime import date
from typing import TypeAlias

import cv2
import numpy as np

from appliance.document.mrz.locate import Line
from appliance.document.mrz.reader import read_zones
from appliance.document.mrz.reading import Reading
from appliance.document.page import Page
from appliance.face.detection import Face, detect
from appliance.face.quality import grey_patch
from engines import geometry
from engines.engine import Engine
from engines.frame import Floats
from engines.store import EngineStore

Sizes: TypeAlias = dict[Face, float]

# Doc 9303's pages, in MRZ characters (2.54 mm) around the last line: half the width, and the
# distances up and down to the edges, by characters a line.
_PAGE_EXTENTS = {44: (25.0, 32.0, 3.5), 36: (21.0, 26.5, 3.5), 30: (17.0, 19.5, 2.5)}
_PITCH_MM, _CARD_WIDTH_MM = 2.54, 85.6
# A ghost image's face is mostly smaller than this, and otherwise fainter than the portrait's.
_SMALLEST_FACE_MM = 12
# A larger one does not fit on a card, so it is a person behind the card or a snapshot.
_LARGEST_CARD_FACE_MM = 34


@dataclass(frozen=True, eq=False)
class Portrait:
    face: Face
    ghosts: tuple[Face, ...]
    rivals: tuple[Face, ...]  # those ghosts that are large and strong enough to be portraits


def _page_around(line: Line, length: int) -> Floats:
    half, up, down = _PAGE_EXTENTS[length]
    offsets = np.array([[-half, -up], [half, -up], [half, down], [-half, down]])
    return np.asarray(line.centre + offsets @ line.axes * line.pitch_px)


def _page_corners(page: Page, reading: Reading) -> Floats:
    """The outline, where it fits the MRZ; else the page that the MRZ's size and place imply."""
    assert reading.mrz is not None
    line = reading.lines[-1]
    implied = _page_around(line, len(reading.mrz.lines[0]))
    if page.outline is None:
        return implied
    found = geometry.upright(page.outline.corners, line.axes[0])
    return found if np.hypot(*(found - implied).T).max() < 0.15 * line.length_px else implied


def _card_corners(page: Page) -> Floats | None:
    """The outline or else the whole picture, if it has the shape of a card or a passport page."""
    quads = (
        [page.frame.corners] if page.outline is None else [page.outline.corners, page.frame.corners]
    )
    shapes = ((quad, np.divide(*geometry.extent(quad))) for quad in quads)
    return next((quad for quad, aspect in shapes if 1.38 < aspect < 1.72), None)


def _faces_with_mrz(detector: Engine, page: Page, reading: Reading, is_alone: bool) -> Sizes:
    """A scan of a card may hold its other side too."""
    assert reading.mrz is not None
    line, region = reading.lines[0], _page_corners(page, reading)
    if is_alone and reading.mrz.format == "TD1":
        region = geometry.upright(page.frame.corners, line.axes[0])
    return {f: f.size_px * _PITCH_MM / line.pitch_px for f in detect(detector, page.frame, region)}


def _faces_without_mrz(detector: Engine, page: Page) -> Sizes:
    """A portrait lies to one side of its card. A face in the middle of a picture is a snapshot."""
    if (region := _card_corners(page)) is None:
        return {}
    to_card = geometry.between(region, geometry.corners(1, 1))
    return {
        face: face.size_px * _CARD_WIDTH_MM / geometry.extent(region)[0]
        for face in detect(detector, page.frame, region)
        if abs(geometry.apply(to_card, face.centre)[0] - 0.5) > 0.17
    }


def find_portrait(
    detector: Engine, pages: list[Page], reading: Reading, bearer: Page
) -> Portrait | None:
    """Only a TD1 card has its portrait on another side than its MRZ."""
    is_card = reading.mrz is None or reading.mrz.format == "TD1"
    sizes_mm: Sizes = {}
    for page in pages:
        if page is bearer and reading.mrz is not None:
            sizes_mm |= _faces_with_mrz(detector, page, reading, is_alone=len(pages) == 1)
        elif is_card:
            sizes_mm |= _faces_without_mrz(detector, page)
    contrasts = {
        face: float(grey_patch(face).std())
        for face, size_mm in sizes_mm.items()
        if size_mm >= _SMALLEST_FACE_MM and not (is_card and size_mm > _LARGEST_CARD_FACE_MM)
    }
    if not contrasts:
        return None
    main = max(contrasts, key=lambda face: sizes_mm[face] * contrasts[face] ** 0.5)
    others = [face for face in sizes_mm if face is not main]
    rivals = [f for f in others if f.score > 0.85 and contrasts.get(f, 0) > 0.7 * contrasts[main]]
    return Portrait(main, tuple(others), tuple(rivals))


def is_on_a_document(engines: EngineStore, face: Face) -> bool:
    """Whether this face is a portrait above an MRZ. A passport held beside a face is no matter."""
    for reading in read_zones(engines, face.frame, face.frame.corners, date.today()):
        if reading.lines:
            line = reading.lines[-1]
            page = _page_around(line, 44).astype(np.float32)
            is_small = face.size_px * _PITCH_MM / line.pitch_px <= _LARGEST_CARD_FACE_MM
            if is_small and cv2.pointPolygonTest(page, face.centre.tolist(), False) > 0:
                return True
    return False
