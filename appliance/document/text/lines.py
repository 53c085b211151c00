"""Finds lines of print, with PP-OCR's detector, on a sheet of any size."""

import math
from itertools import pairwise

import cv2
import numpy as np

from appliance.document.text.sheet import Sheet
from engines import geometry
from engines.engine import Engine
from engines.frame import Floats, View

DETECTOR = "text_detector"
# The detector sees poorly this near a tile's edge, so tiles overlap.
_RIM_PX = 16
# It marks a line's core. The line reaches this many times area over perimeter further.
_GROWTH = 1.6
_THINNEST_PX = 2.5
MOST_LINES = 2000


def _tiles(length: int, tile: int) -> list[tuple[int, int]]:
    """Where each starts, and how much of it the one before sees better."""
    count = max(math.ceil((length - 2 * _RIM_PX) / (tile - 2 * _RIM_PX)), 1)
    starts = [round(start) for start in np.linspace(0, max(length - tile, 0), count)]
    return [(0, 0), *((start, (before + tile - start) // 2) for before, start in pairwise(starts))]


def _cores(detector: Engine, sheet: Sheet) -> Floats:
    """For each pixel of the sheet, how likely it is to be in the core of a line."""
    (width, height), (across, down) = map(round, sheet.size), detector.size
    cores = np.zeros((max(height, down), max(width, across)), np.float32)
    for y, top in _tiles(height, down):
        for x, left in _tiles(width, across):
            [maps] = detector.run([View(sheet.frame, sheet.transform @ geometry.translation(x, y))])
            cores[y + top : y + down, x + left : x + across] = maps["text"][0, top:, left:]
    return cores[: max(height, 1), : max(width, 1)]


def _grown(contour: Floats) -> Floats | None:
    centre, sides, degrees = cv2.minAreaRect(contour)
    width, height = sides[0] + 1, sides[1] + 1
    if min(width, height) < _THINNEST_PX:
        return None
    # A short word's own slant says nothing of its line's.
    if max(width, height) < 2 * min(width, height):
        x, y, width, height = cv2.boundingRect(contour)
        centre, degrees = (x + (width - 1) / 2, y + (height - 1) / 2), 0
    reach = _GROWTH * width * height / (width + height)
    quad = cv2.boxPoints((centre, (width + reach, height + reach), degrees)) + 0.5
    return geometry.upright(quad.astype(float), np.array([1.0, 0]))


def find_lines(detector: Engine, sheet: Sheet) -> list[Floats]:
    """Quadrilaterals on the sheet, from the top down. Each starts at its top left."""
    cores = _cores(detector, sheet)
    marked = (cores > detector.calibration["threshold"]).astype(np.uint8)
    lines = []
    for contour in cv2.findContours(marked, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(contour)
        place = np.s_[y : y + height, x : x + width]
        is_sure = cv2.mean(cores[place], marked[place])[0] >= detector.calibration["least_score"]
        if is_sure and (quad := _grown(contour)) is not None:
            lines.append(quad)
    return sorted(lines, key=lambda quad: quad[:, 1].mean())
