"""Finds barcodes, with zxing-cpp."""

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
EVERY_FORMAT = zxingcpp.BarcodeFormats(_FORMAT.AllReadable)
PASS_FORMATS = zxingcpp.BarcodeFormats(
    [_FORMAT.PDF417, _FORMAT.Aztec, _FORMAT.QRCode, _FORMAT.DataMatrix]
)
_SEAL_FORMAT = zxingcpp.BarcodeFormats(_FORMAT.DataMatrix)
# A page at this size has about three pixels a millimetre, and a seal is a dark block on it.
_GLANCE_PX, _SMALLEST_SEAL_PX, _QUIET_PX = (400, 280), 21, 8
_LARGEST_CROP_PX = 1200


def _read(pixels: Pixels, formats: zxingcpp.BarcodeFormats, *, may_be_negative: bool) -> list[Code]:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    found = zxingcpp.read_barcodes(grey, formats, try_invert=may_be_negative)
    return [Code(each.symbology.name, each.bytes) for each in found]


def codes_in(file: ImageFile, formats: zxingcpp.BarcodeFormats) -> tuple[list[Code], list[Frame]]:
    """Of a picture, with its pages; or of a file that holds a scanner's text."""
    try:
        pages = decode_pages(file)
    except NotAnImageError:
        if len(file.data) <= LONGEST_TEXT_BYTES and (codes := scanned(file.data)):
            return codes, []
        cause = "not an image, nor the text of a boarding pass, a driving licence or a seal."
        raise NotAnImageError(cause, file.name) from None
    found = (code for page in pages for code in _read(page.pixels, formats, may_be_negative=True))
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
    for block in _dark_blocks(frame, page):
        extent = np.array(geometry.extent(block))
        width, height = (extent * min(1, _LARGEST_CROP_PX / extent.max())).astype(int).clip(1)
        found += _read(squared(frame, block, (width, height)), _SEAL_FORMAT, may_be_negative=False)
    return [code for code in found if code.kind is Kind.SEAL]
