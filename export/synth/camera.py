"""What light, a lens and a codec do to a picture."""

import cv2
import numpy as np
from numpy.random import Generator

from engines.frame import Floats, Pixels
from export.synth.textures import clouds


def lighting(rng: Generator, width: int, height: int) -> Floats:
    """A gain for each pixel: uneven light, at times dim, at times with hard shadows."""
    gain = np.exp(clouds(rng, width, height, 3, 2) * rng.uniform(0, 0.22))
    if rng.random() < 0.2:
        across, down = rng.integers(2, 10, 2)
        edge = clouds(rng, width, height, across, down) * rng.uniform(2, 25)
        gain *= 1 - edge.clip(0, 1) * rng.uniform(0.15, 0.65)
    exposure = rng.uniform(0.1, 0.6) if rng.random() < 0.15 else rng.uniform(0.7, 1.1)
    return gain * exposure


def blur(rng: Generator, picture: Floats, sigma_px: float) -> Floats:
    """Defocus, or shake of the same spread."""
    if sigma_px < 0.3:
        return picture
    if rng.random() < 0.75:
        return cv2.GaussianBlur(picture, (0, 0), sigma_px)
    reach = int(sigma_px * 1.7) + 1
    streak = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    angle = rng.uniform(0, np.pi)
    dx, dy = round(reach * np.cos(angle)), round(reach * np.sin(angle))
    cv2.line(streak, (reach - dx, reach - dy), (reach + dx, reach + dy), 1)
    return cv2.filter2D(picture, -1, streak / streak.sum())


def record(rng: Generator, picture: Floats) -> Pixels:
    """Sharpening, sensor noise and JPEG."""
    if rng.random() < 0.25:
        picture = picture + rng.uniform(0, 1.5) * (picture - cv2.GaussianBlur(picture, (0, 0), 1.2))
    level = float(picture[::4, ::4].mean()) / 180
    noise = rng.standard_normal(picture.shape[:2], np.float32) * (rng.exponential(2.5) * level)
    noisy = picture + (noise if picture.ndim == 2 else noise[..., None])
    pixels: Pixels = noisy.clip(0, 255).astype(np.uint8)
    if rng.random() < 0.6:
        quality = int(rng.integers(25 if level > 0.5 else 70, 96))
        encoded = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
        return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED))
    return pixels
