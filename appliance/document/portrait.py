"""Finds the holder's portrait, and tells it from a ghost image and from faces off the document."""

from dataclasses import dataclass, replace
from datetime import date

import cv2
import numpy as np

from appliance.document.mrz.reader import read_zones
from appliance.document.mrz.reading import Reading
from appliance.document.outline.shape import measured_aspect
from appliance.document.page import Page
from appliance.document.placement import page_around, page_corners
from appliance.document.quality import fault_of
from appliance.face.detection import Face, detect, detect_softened
from appliance.face.quality import grey_patch
from engines import geometry
from engines.engine import Engine
from engines.frame import Floats
from engines.store import EngineStore

type Sizes = dict[Face, float]

_PITCH_MM, _CARD_WIDTH_MM = 2.54, 85.6
# A ghost image's face is mostly smaller than this, and otherwise fainter than the portrait's.
_SMALLEST_FACE_MM = 12
# A larger one does not fit on a card, so it is a person behind the card or a snapshot.
_LARGEST_CARD_FACE_MM = 34
CLEAR_FACE = 0.85


@dataclass(frozen=True, eq=False)
class Portrait:
    face: Face
    ghosts: tuple[Face, ...]
    rivals: tuple[Face, ...]  # those ghosts that are large and strong enough to be portraits


def _card_corners(page: Page, narrowest: float) -> Floats | None:
    """The outline or else the whole picture, if it has the shape of a card."""
    quads = [*([page.outline.corners] if page.outline else []), page.frame.corners]
    return next((q for q in quads if narrowest < measured_aspect(page.frame, q) < 1.72), None)


def _faces_in(detector: Engine, page: Page, region: Floats) -> list[Face]:
    return detect(detector, page.frame, region) or detect_softened(detector, page.frame, region)


def _faces_with_mrz(detector: Engine, page: Page, reading: Reading, is_alone: bool) -> Sizes:
    """A scan of a card may hold its other side too."""
    assert reading.mrz is not None
    line, region = reading.lines[-1], page_corners(page, reading)
    if is_alone and reading.mrz.format == "TD1":
        region = geometry.upright(page.frame.corners, line.axes[0])
    return {f: f.size_px * _PITCH_MM / line.pitch_px for f in _faces_in(detector, page, region)}


def _faces_without_mrz(detector: Engine, page: Page, narrowest: float) -> Sizes:
    """A portrait lies to one side of its card. A face in the middle of a picture is a snapshot."""
    if (region := _card_corners(page, narrowest)) is None:
        return {}
    to_card = geometry.between(region, geometry.corners(1, 1))
    return {
        face: face.size_px * _CARD_WIDTH_MM / geometry.extent(region)[0]
        for face in _faces_in(detector, page, region)
        if abs(geometry.apply(to_card, face.centre)[0] - 0.5) > 0.17
    }


def _portrait(
    detector: Engine, pages: list[Page], reading: Reading, bearer: Page
) -> Portrait | None:
    """Only a TD1 card has its portrait on another side than its MRZ."""
    is_card = reading.mrz is None or reading.mrz.format == "TD1"
    sizes_mm: Sizes = {}
    for page in pages:
        if page is bearer and reading.mrz is not None:
            sizes_mm |= _faces_with_mrz(detector, page, reading, is_alone=len(pages) == 1)
        elif is_card and (reading.mrz is None or not page.mrz_lines):
            # A passport's page is too narrow to be the other side of a card.
            sizes_mm |= _faces_without_mrz(detector, page, 1.48 if reading.mrz else 1.38)
    contrasts = {
        face: float(grey_patch(face).std())
        for face, size_mm in sizes_mm.items()
        if size_mm >= _SMALLEST_FACE_MM and not (is_card and size_mm > _LARGEST_CARD_FACE_MM)
    }
    if not contrasts:
        return None
    main = max(contrasts, key=lambda face: sizes_mm[face] * contrasts[face] ** 0.5)
    others = [face for face in sizes_mm if face is not main]
    rivals = [
        f for f in others if f.score > CLEAR_FACE and contrasts.get(f, 0) > 0.7 * contrasts[main]
    ]
    return Portrait(main, tuple(others), tuple(rivals))


def find_portrait(
    detector: Engine, pages: list[Page], reading: Reading, bearer: Page
) -> Portrait | None:
    """The portraits beside other frames' MRZs never stand in for it, but must be of its person."""
    if (portrait := _portrait(detector, pages, reading, bearer)) is None:
        return None
    frames = [(page, zone) for page in pages if page is not bearer for zone in page.zones[:1]]
    others = (
        _portrait(detector, [page], zone, page)
        for page, zone in frames
        if zone.mrz and not fault_of(page, zone)
    )
    rivals = [other.face for other in others if other and other.face.score > CLEAR_FACE]
    return replace(portrait, rivals=(*portrait.rivals, *rivals))


def is_on_a_document(engines: EngineStore, face: Face) -> bool:
    """Whether this face is a portrait above an MRZ. A passport held beside a face is no matter."""
    for reading in read_zones(engines, face.frame, face.frame.corners, date.today()):
        if reading.mrz or len(reading.lines) > 1:
            line = reading.lines[-1]
            page = page_around(line, 44).astype(np.float32)
            is_small = face.size_px * _PITCH_MM / line.pitch_px <= _LARGEST_CARD_FACE_MM
            if is_small and cv2.pointPolygonTest(page, face.centre.tolist(), False) > 0:
                return True
    return False
