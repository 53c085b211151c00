"""Finds barcodes, with zxing-cpp."""

import math
from collections.abc import Iterator

import cv2
import numpy as np
import zxingcpp

from appliance.document.barcodes.payloads import LONGEST_TEXT_BYTES, Code, Kind, scanned
from appliance.document.placement import squared
from appliance.images.decode import NotAnImageError, decode_pages
from appliance.images.file import ImageFile
from engines import geometry
from engines.frame import Floats, Frame, Pixels

_FORMAT = zxingcpp.BarcodeFormat
_TRAVEL = [_FORMAT.PDF417, _FORMAT.Aztec, _FORMAT.QRCode, _FORMAT.DataMatrix]
PASS_FORMATS = zxingcpp.BarcodeFormats(_TRAVEL)
# ITF and Codabar are left out: with no check character, they are "found" in other symbols.
EVERY_FORMAT = zxingcpp.BarcodeFormats(
    [*_TRAVEL, _FORMAT.Code39, _FORMAT.Code93, _FORMAT.Code128, _FORMAT.EANUPC]
)
_SEAL_FORMAT = zxingcpp.BarcodeFormats(_FORMAT.DataMatrix)
# A page at this size has about three pixels a millimetre, and a seal is a dark block on it.
_GLANCE_PX, _SMALLEST_SEAL_PX, _QUIET_PX = (400, 280), 21, 8
# That gives the smallest module of Doc 9303 four pixels.
_CLOSEST_LOOK = 4
_SKEW_PX, _LARGEST_CANVAS = 1200, 3
_UNMOVED = np.eye(2, 3)


def _read(grey: Pixels, formats: zxingcpp.BarcodeFormats, back: Floats = _UNMOVED) -> list[Code]:
    """`back` takes a point of `grey` to the picture that it was made from."""
    codes = []
    for each in zxingcpp.read_barcodes(grey, formats, try_invert=False):
        at = each.position
        points = [
            (p.x, p.y, 1) for p in (at.top_left, at.top_right, at.bottom_right, at.bottom_left)
        ]
        corners = tuple(map(tuple, (points @ back.T).tolist()))
        codes.append(Code(each.symbology.name, each.bytes, corners))
    return codes


def _straightened(grey: Pixels) -> tuple[Pixels, Floats]:
    """Turned so that its commonest edges are level or upright; and the way back."""
    scale = min(_SKEW_PX / max(grey.shape), 1)
    size = [max(round(side * scale), 1) for side in grey.shape[::-1]]
    small = cv2.GaussianBlur(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), (0, 0), 1)
    across, down = (cv2.Scharr(small, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    strength, degrees = cv2.cartToPolar(across, down, angleInDegrees=True)
    is_edge = strength > strength.max() / 4
    votes = np.bincount((degrees[is_edge] + 0.5).astype(int) % 90, strength[is_edge] ** 2, 90)
    skew = int((np.roll(votes, -1) + 2 * votes + np.roll(votes, 1)).argmax())
    turn = cv2.getRotationMatrix2D((0, 0), skew, 1)
    corners = geometry.corners(*grey.shape[::-1]) @ turn[:, :2].T
    # Turned, a long strip would need a canvas many times its own area.
    shrink = min(math.sqrt(_LARGEST_CANVAS * grey.size / np.ptp(corners, axis=0).prod()), 1)
    turn, corners = turn * shrink, corners * shrink
    turn[:, 2] = -corners.min(axis=0)
    size = np.ptp(corners, axis=0).clip(1).astype(int).tolist()
    return cv2.warpAffine(grey, turn, size), cv2.invertAffineTransform(turn)


def codes_on(page: Frame, formats: zxingcpp.BarcodeFormats) -> list[Code]:
    """zxing-cpp reads PDF417 only if it is nearly level, and not as a dark screen shows it."""
    grey = cv2.cvtColor(page.pixels, cv2.COLOR_RGB2GRAY)
    found = _read(grey, formats)
    if all(code.kind is Kind.OTHER for code in found):
        level, back = _straightened(grey)
        found += _read(level, formats, back) or _read(255 - level, formats, back)
    return found


def codes_in(file: ImageFile, formats: zxingcpp.BarcodeFormats) -> tuple[list[Code], list[Frame]]:
    """Of a picture, with its pages; or of a file that holds a scanner's text."""
    try:
        pages = decode_pages(file)
    except NotAnImageError:
        if len(file.data) <= LONGEST_TEXT_BYTES and (codes := scanned(file.data)):
            return codes, []
        cause = "not an image, nor the text of a boarding pass, a driving licence or a seal."
        raise NotAnImageError(cause, file.name) from None
    found = (code for page in pages for code in codes_on(page, formats))
    return list(dict.fromkeys(found)), pages


def _dark_blocks(frame: Frame, page: Floats) -> Iterator[Floats]:
    glance = cv2.cvtColor(squared(frame, page, _GLANCE_PX), cv2.COLOR_RGB2GRAY)
    paper = cv2.dilate(cv2.blur(glance, (3, 3)), np.ones((121, 121), np.uint8))
    is_dark = (cv2.blur(glance, (9, 9)) < paper * np.float32(0.8)).astype(np.uint8)
    blocks = cv2.morphologyEx(is_dark, cv2.MORPH_OPEN, np.ones((_SMALLEST_SEAL_PX,) * 2, np.uint8))
    to_frame = geometry.between(geometry.corners(*_GLANCE_PX), page)
    for contour in cv2.findContours(blocks, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(contour)
        box = geometry.corners(width + 2 * _QUIET_PX, height + 2 * _QUIET_PX)
        yield geometry.apply(to_frame, box + np.array([x, y]) - _QUIET_PX)


def seals_on(frame: Frame, page: Floats) -> list[Code]:
    """Searching all of a page's print would take zxing-cpp several times as long."""
    found = []
    across_px = min(geometry.extent(page)[0], _CLOSEST_LOOK * _GLANCE_PX[0])
    for block in _dark_blocks(frame, page):
        size = np.array(geometry.extent(block)) * across_px / geometry.extent(page)[0]
        width, height = size.clip(1, 2 * across_px).astype(int)
        crop = squared(frame, block, (width, height))
        found += _read(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY), _SEAL_FORMAT)
    return [code for code in found if code.kind is Kind.SEAL]
