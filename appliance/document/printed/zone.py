"""The visual inspection zone, and the order in which its lines are worth reading."""

from dataclasses import dataclass

import cv2
import numpy as np

from appliance.document.mrz.reading import Reading
from appliance.document.page import Page
from appliance.document.placement import page_corners
from appliance.document.text.sheet import Sheet, rectangle
from appliance.face.detection import Face
from engines import geometry
from engines.frame import Floats

# In MRZ characters from the middle of its first line, by characters a line: left, top and right.
# The zone is tried without the portrait's column first.
_ZONES = {44: ((-14, -29.5, 25), (-25, -32, 25)), 36: ((-14, -24, 21), (-21, -25, 21))}
_ABOVE_THE_MRZ = -1
# Where a passport's fields start, in shares of its zone, and how far they stray: x, y, x, y.
_PLACES = {
    "document_number": (0.57, 0.23, 0.08, 0.04),
    "surname": (0.12, 0.32, 0.03, 0.04),
    "given_names": (0.12, 0.41, 0.03, 0.04),
    "birth_date": (0.12, 0.59, 0.1, 0.05),
    "expiry_date": (0.25, 0.81, 0.2, 0.06),
}
# A line's width in its heights: for each character, and for its margins.
_CHARACTER, _MARGINS = 0.42, 0.5
_DATE_CHARACTERS = 10
# How far, as a share, a value strays from the expected width, boldness and height.
_SPREAD = 0.16


@dataclass(frozen=True, eq=False)
class Zone:
    sheet: Sheet
    is_a_passport: bool  # its layout is Doc 9303's

    def share(self, quad: Floats) -> Floats:
        """Where a line starts."""
        return np.asarray((quad[0] + quad[3]) / 2 / self.sheet.size)


def _card_side(page: Page, face: Face, is_shared: bool) -> Floats:
    """One picture may hold both sides."""
    quad = page.frame.corners if is_shared else page_corners(page, None)
    return geometry.upright(quad, face.box[1] - face.box[0])


def zones(
    reading: Reading, bearer: Page, front: tuple[Page, Face] | None, width_px: int
) -> list[Zone]:
    """A quick view and a closer one. A card has its print on `front`, beside its portrait."""
    assert reading.mrz is not None
    line, length = reading.lines[0], len(reading.mrz.lines[-1])
    if length in _ZONES:
        frame = bearer.frame
        boxes = (rectangle(x0, y0, x1, _ABOVE_THE_MRZ) for x0, y0, x1 in _ZONES[length])
        quads = [line.centre + box @ line.axes * line.pitch_px for box in boxes]
    elif front:
        frame, quads = front[0].frame, [_card_side(*front, front[0] is bearer)] * 2
    else:
        return []
    widths_px = width_px * (1 if length in _ZONES else 1.3), width_px * 1.9
    return [
        Zone(
            Sheet.of(
                frame, quad, px / min(geometry.extent(quad)[0], 1.6 * geometry.extent(quad)[1])
            ),
            reading.mrz.format == "TD3",
        )
        for quad, px in zip(quads, widths_px, strict=True)
    ]


def boldness(zone: Zone, quads: list[Floats]) -> Floats:
    """Values are larger and blacker than their captions. About 1 for a value."""
    lightest, weights = np.maximum.reduce(cv2.split(zone.sheet.render())), []
    for quad in quads:
        (x0, y0), (x1, y1) = quad.min(axis=0).clip(0).astype(int), quad.max(axis=0).astype(int)
        core = lightest[y0 + (y1 - y0) // 4 : y1 - (y1 - y0) // 4 + 1, x0 : x1 + 1]
        weights.append(
            geometry.extent(quad)[1] * (core.std() / (core.mean() + 1) if core.size else 0)
        )
    return np.asarray(np.divide(weights, np.percentile(weights, 75) + 1e-6))


def unlikeliness(zone: Zone, quads: list[Floats], bold: Floats, field: str, value: str) -> Floats:
    """For each line, how unlike this field it looks before it is read."""
    places = np.array([zone.share(quad) for quad in quads])
    widths, heights = np.array([geometry.extent(quad) for quad in quads]).T
    count = _DATE_CHARACTERS if field.endswith("_date") else len(value)
    ratios = (
        widths / heights / (count * _CHARACTER + _MARGINS),
        bold.clip(0.05, 1),
        heights / np.percentile(heights, 70),
    )
    astray = (places - _PLACES[field][:2]) / _PLACES[field][2:] * (1 if zone.is_a_passport else 0.2)
    misfits = np.column_stack([astray, *(np.log(ratios) / _SPREAD)])
    return np.asarray(np.log1p(misfits**2 / 3).sum(axis=1))
