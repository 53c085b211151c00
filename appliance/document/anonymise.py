"""Blacks out whatever on a page could tell whose it is. In doubt, it goes."""

from collections.abc import Iterable, Iterator, Sequence

import cv2
import numpy as np

from appliance.document.barcodes.payloads import Code
from appliance.document.mrz.boxes import characters
from appliance.document.page import Page
from appliance.document.placement import inset
from appliance.document.printed.captions import is_all_caption
from appliance.document.templates.alignment import Fit
from appliance.document.templates.extraction import field_boxes
from appliance.document.templates.pieces import bounds, is_within
from appliance.document.text.reading import Text
from appliance.document.text.sheet import Sheet, rectangle
from appliance.document.text.transcript import Transcript, is_level
from appliance.face.detection import Face
from engines.frame import Floats, Pixels

# In the sheet's pixels: a ruled line is longer than the first, and a speck smaller than the second.
_RULE_PX, _SPECK_PX = 90, 10
_WIDEST_STROKE_PX = 21
# Ink is darker than this share of the paper around it. Security backgrounds are paler.
_INK = 0.68


def _captions(page: Transcript, fit: Fit | None) -> list[Text]:
    """The print that stays: a template's keywords, and lines of nothing but the usual captions."""
    usual = (line for line in page.lines if page.is_legible(line) and is_all_caption(line.text))
    return [*(fit.found.values() if fit else ()), *filter(is_level, usual)]


def _print(page: Transcript, captions: Sequence[Text]) -> Iterator[Floats]:
    kept = [bounds([each.quad]) for each in captions]
    for line in page.lines:
        words = line.words()
        free = [word for word in words if not any(is_within(word.centre, box) for box in kept)]
        yield from (text.quad for text in ([line] if len(free) == len(words) else free))


def _other_ink(sheet: Sheet, known: Iterable[Floats]) -> Iterator[Floats]:
    """Signatures, handwriting, stamps, and barcodes that could not be decoded."""
    grey = cv2.cvtColor(sheet.render(), cv2.COLOR_RGB2GRAY)
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((_WIDEST_STROKE_PX,) * 2, np.uint8))
    ink = (grey < paper * np.float32(_INK)).astype(np.uint8)
    thick = cv2.dilate(ink, np.ones((2, 2), np.uint8))
    for shape in ((1, _RULE_PX), (_RULE_PX, 1)):
        ruled = cv2.morphologyEx(thick, cv2.MORPH_OPEN, np.ones(shape, np.uint8))
        # Bars that stand close together are a barcode's.
        is_dense = cv2.blur(ruled * 255, (31, 31)) > 80
        ink[(cv2.dilate(ruled, np.ones((5, 5), np.uint8)) > 0) & ~is_dense] = 0
    for quad in known:
        cv2.fillConvexPoly(ink, quad.round().astype(np.int32), 0)
    marks = cv2.dilate(ink, np.ones((9, 13), np.uint8))
    for contour in cv2.findContours(marks, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(contour)
        is_a_frame = width * height > 0.25 * ink.size
        if not is_a_frame and cv2.countNonZero(ink[y : y + height, x : x + width]) > 2 * _SPECK_PX:
            yield cv2.convexHull(contour)[:, 0] + 0.5


def anonymised(
    page: Page,
    transcript: Transcript,
    fit: Fit | None,
    faces: Sequence[Face],
    codes: Sequence[Code],
) -> Pixels:
    captions, sheet = _captions(transcript, fit), transcript.sheet
    on_sheet = [*_print(transcript, captions)]
    on_sheet += _other_ink(sheet, [*on_sheet, *(inset(each.quad, -0.03) for each in captions)])
    on_sheet += (rectangle(*box.ravel()) for box in (field_boxes(fit).values() if fit else ()))
    lines = (line for zone in page.zones for line in zone.lines)
    pixels = np.zeros_like(page.frame.pixels)
    # Whatever lies around a photographed page was not examined.
    seen = np.zeros(pixels.shape[:2], np.uint8)
    cv2.fillConvexPoly(seen, sheet.corners.round().astype(np.int32), 1)
    for quad in (
        *map(sheet.in_frame, on_sheet),
        *(characters(line, -1, line.length_px / line.pitch_px + 1, 1.1) for line in lines),
        *(inset(face.box, -0.3) for face in faces),
        *(
            inset(cv2.boxPoints(cv2.minAreaRect(np.array(c.corners, np.float32))), -0.06)
            for c in codes
        ),
    ):
        cv2.fillConvexPoly(seen, quad.round().astype(np.int32), 0)
    return cv2.copyTo(page.frame.pixels, seen, pixels)
