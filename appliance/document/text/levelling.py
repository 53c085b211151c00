"""Turns a page so that its lines lie level and the right way up."""

import math

import numpy as np
from scipy.ndimage import gaussian_filter1d

from appliance.document.page import Page
from appliance.document.text.lines import DETECTOR, find_lines
from appliance.document.text.readers import general_readers
from appliance.document.text.reading import Look, read_lines
from appliance.document.text.sheet import Sheet
from engines import geometry
from engines.frame import Floats
from engines.store import EngineStore

# An A4 page at the larger has 137 dpi, at which the detector finds six-point print.
_FEWEST_PIXELS, _MOST_PIXELS = 600_000, 1_800_000
_LONGEST_SIDE_PX = 8000
_FINE_DEGREES = np.linspace(-2, 2, 81)
# Past this, lines are found again on the turned page, where they keep apart better.
_FAR_DEGREES = 1.5
_SAMPLE_LINES, _FEWEST_TO_LINE_UP = 4, 20
_LONG_HEIGHTS = 3


def _scaled(page: Page, quad: Floats) -> Sheet:
    width, height = geometry.extent(quad)
    scale = math.sqrt(np.clip(width * height, _FEWEST_PIXELS, _MOST_PIXELS) / (width * height))
    return Sheet.of(page.frame, quad, min(scale, _LONGEST_SIDE_PX / max(width, height)))


def _moved(quads: list[Floats], source: Sheet, target: Sheet) -> list[Floats]:
    transform = np.linalg.inv(target.transform) @ source.transform
    return [geometry.apply(transform, quad) for quad in quads]


def _slant(quads: list[Floats]) -> tuple[float, float]:
    """The commonest direction of the long lines, and how far they stray from it. In radians."""
    lying = np.array([geometry.lying_down(quad) for quad in quads])
    lengths, heights = np.array([geometry.extent(quad) for quad in lying]).T
    weights = np.minimum(lengths / heights, 12) * (lengths > _LONG_HEIGHTS * heights) + 1e-3
    along = lying[:, 1] - lying[:, 0]
    angles = np.arctan2(along[:, 1], along[:, 0])
    apart = np.abs(np.sin(angles[:, None] - angles)).clip(max=0.1) @ weights / weights.sum()
    return float((angles[apart.argmin()] + np.pi / 2) % np.pi - np.pi / 2), float(apart.min())


def _fine_slant(quads: list[Floats]) -> float:
    """At which the lines' centres and left ends line up best, as they do in a table."""
    centres = np.array([quad.mean(axis=0) for quad in quads])
    starts = np.array([(quad[0] + quad[3]) / 2 for quad in quads])

    def crowding(places: Floats) -> float:
        counts = np.bincount((4 * (places - places.min())).astype(int) + 40, minlength=1)
        return float(np.square(gaussian_filter1d(np.append(counts, [0.0] * 40), 6)).sum())

    def sharpness(radians: float) -> float:
        cos, sin = math.cos(radians), math.sin(radians)
        lined_up = crowding(centres @ (-sin, cos)) + crowding(starts @ (cos, sin)) / 4
        return lined_up * (1 - abs(radians))

    return float(max(np.radians(_FINE_DEGREES), key=sharpness))


def _turned(sheet: Sheet, radians: float) -> Sheet:
    turn = geometry.rotation(radians)
    corners = geometry.apply(turn.T, geometry.corners(*sheet.size))
    transform = sheet.transform @ turn @ geometry.translation(*corners.min(axis=0))
    width, height = np.ptp(corners, axis=0)
    return Sheet(sheet.frame, transform, (width, height))


def _is_upside_down(engines: EngineStore, sheet: Sheet, quads: list[Floats]) -> bool:
    """By which way up a few lines of middling length read better."""
    sample = sorted(quads, key=lambda quad: abs(np.divide(*geometry.extent(quad)) - 6))[
        :_SAMPLE_LINES
    ]

    def merit(turns: int) -> float:
        turned = [np.roll(quad, turns, axis=0) for quad in sample]
        readings = (read_lines(engines[r], sheet, turned, Look()) for r in general_readers(engines))
        return max(sum(float((each.chances**4).sum()) for each in texts) for texts in readings)

    return merit(2) > 1.15 * merit(0)


def _upright(quads: list[Floats]) -> list[Floats]:
    turned = (geometry.upright(quad, np.array([1.0, 0])) for quad in quads)
    return sorted(turned, key=lambda quad: quad[:, 1].mean())


def level(engines: EngineStore, page: Page) -> tuple[Sheet, list[Floats]]:
    """The whole picture, or a photographed page within it; and its lines."""
    sheet = first = _scaled(page, page.frame.corners)
    if not (quads := find_lines(engines[DETECTOR], sheet)):
        return sheet, []
    slant, stray = _slant(quads)
    if (outline := page.outline) and outline.is_clear and not outline.is_flat:
        flattened = _scaled(page, outline.corners)
        within = _moved(quads, sheet, flattened)
        is_inside = [((q.mean(0) > 0) & (q.mean(0) < flattened.size)).all() for q in within]
        # A table's frame can pass for a page's edge, but leaves much of the print outside.
        flat_slant, flat_stray = _slant(within)
        if np.mean(is_inside) > 0.95 and flat_stray < stray + 0.002:
            sheet, slant = flattened, flat_slant
    is_far = sheet is not first or abs(math.degrees(slant)) > _FAR_DEGREES
    sheet = _turned(sheet, slant)
    if _is_upside_down(engines, sheet, _upright(_moved(quads, first, sheet))):
        sheet, is_far = _turned(sheet, math.pi), True
    quads = (
        find_lines(engines[DETECTOR], sheet) if is_far else _upright(_moved(quads, first, sheet))
    )
    fine = _turned(sheet, _fine_slant(quads)) if len(quads) >= _FEWEST_TO_LINE_UP else sheet
    return fine, _upright(_moved(quads, sheet, fine))
