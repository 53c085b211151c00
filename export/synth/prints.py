"""A photograph as a document prints it and a reader scans it."""

import cv2
import numpy as np
from numpy.random import Generator

from engines.frame import Floats, Pixels
from export.synth.textures import clouds, colour, guilloche, stamp

# Figures are reported on this seed. Tune on any other.
TEST_SEED = 19794
# A 35 by 45 mm portrait at 400 dpi.
_PRINT_SIZE = (550, 708)


def halftone(rng: Generator, tones: Floats, pitch_px: float) -> Floats:
    """Round dots on a turned grid. Tones run from 0 to 1."""
    ys, xs = np.indices(tones.shape[:2], np.float32) * np.float32(2 * np.pi / pitch_px)
    angles = rng.uniform(0, np.pi / 2) + np.radians([0, 30, 60])[: tones.shape[2]]
    turned = [(xs * np.cos(a) + ys * np.sin(a), ys * np.cos(a) - xs * np.sin(a)) for a in angles]
    screen = np.dstack([0.5 + (np.cos(u) + np.cos(v)) / 4 for u, v in turned])
    return np.asarray(((tones - screen) * 4 + 0.5).clip(0, 1), np.float32)


def _inked(rng: Generator, photograph: Pixels) -> Pixels:
    is_grey = rng.random() < 0.7
    grey = cv2.cvtColor(photograph, cv2.COLOR_RGB2GRAY)[..., None].astype(np.float32)
    tones = (grey if is_grey else grey + (photograph - grey) * rng.uniform(0.4, 1)) / 255
    tones = tones ** rng.uniform(0.7, 1.3)
    if rng.random() < 0.5:
        # Of 65 to 130 lines an inch.
        tones += (halftone(rng, tones, rng.uniform(3, 6)) - tones) * rng.uniform(0.4, 0.9)
    ink, paper = np.array(colour(rng, 15, 70, 5)), np.array(colour(rng, 205, 245, 6))
    return np.asarray(ink + (paper - ink) * tones).astype(np.uint8)


def printed(rng: Generator, photograph: Pixels) -> Pixels:
    """Mostly grey, often halftoned, under guilloche and a hologram's sheen, then scanned."""
    height, width = photograph.shape[:2]
    margin = max(width - height * _PRINT_SIZE[0] // _PRINT_SIZE[1], 0) // 2
    page = _inked(rng, cv2.resize(photograph[:, margin : width - margin], _PRINT_SIZE))
    lines = cv2.resize(guilloche(rng, *(side // 2 for side in _PRINT_SIZE)), _PRINT_SIZE)
    shade = colour(rng, 40, 110, 20) if rng.random() < 0.6 else colour(rng, 200, 255, 20)
    stamp(page, (lines * rng.uniform(0.3, 0.7)).astype(np.uint8), 0, 0, shade)
    sheen = clouds(rng, *_PRINT_SIZE, 4, 5).clip(0)[..., None] * rng.uniform(0, 14, 3)
    seen = cv2.GaussianBlur((page + sheen).astype(np.float32), (0, 0), rng.uniform(0.8, 2.4))
    scale = rng.uniform(0.35, 0.75)
    seen = cv2.resize(seen, None, None, scale, scale, cv2.INTER_AREA)
    pixels = (seen + rng.normal(0, rng.uniform(1, 4), seen.shape)).clip(0, 255).astype(np.uint8)
    scan = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 85))])[1]
    return np.asarray(cv2.imdecode(scan, cv2.IMREAD_COLOR))
