"""Training samples for the outline network and the MRZ locator: a page, scanned or photographed."""

from collections.abc import Callable
from typing import Generic, TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from engines import geometry
from engines.frame import Floats, Frame, Pixels, View
from export.synth import camera
from export.synth.pages import Page, both_sides, identity_page, letter_page
from export.synth.textures import colour, scatter_shapes, surface

LOCATOR_CROP_PX = 192
OUTLINE_SIZE = (256, 192)
_SURFACE_PX = 512
T = TypeVar("T")


class _Stock(Generic[T]):
    """Things that are slow to draw, each used several times before a new one takes its place."""

    def __init__(self, rng: Generator, make: Callable[[], T]) -> None:
        self._rng, self._make = rng, make
        self._items: list[T] = []

    def pick(self) -> T:
        if len(self._items) < 20 or self._rng.random() < 0.06:
            self._items = [*self._items[-400:], self._make()]
        return self._items[self._rng.integers(len(self._items))]


def _polygon(points: Floats) -> Floats:
    """Fixed-point vertices, for OpenCV's drawing with `shift=4`."""
    return ((points - 0.5) * 16).round().astype(np.int32)


class Scenes:
    def __init__(self, rng: Generator) -> None:
        self._rng = rng
        self._identities = _Stock(rng, lambda: self._framed(identity_page(rng)))
        self._letters = _Stock(rng, lambda: self._framed(letter_page(rng)))
        self._surfaces = _Stock(rng, lambda: surface(rng, _SURFACE_PX))

    @staticmethod
    def _framed(page: Page) -> tuple[Page, Frame]:
        return page, Frame(page.pixels)

    def _pose(self, frame: Frame, anchor: Floats, place: Floats, scale: float) -> Floats:
        """Page to picture, with `anchor` landing on `place`, at any turn and some tilt."""
        rng = self._rng
        angle = rng.integers(4) * np.pi / 2 + rng.normal(0, rng.choice([0.01, 0.1, 0.6]))
        corners = geometry.corners(*frame.size)
        tilted = corners + rng.normal(0, rng.choice([0.002, 0.02, 0.05]) * frame.size[0], (4, 2))
        pose = (
            geometry.rotation(angle) @ geometry.scaling(scale) @ geometry.between(corners, tilted)
        )
        return np.asarray(geometry.translation(*(place - geometry.apply(pose, anchor))) @ pose)

    def _background(self, size: tuple[int, int]) -> Pixels:
        rng = self._rng
        if rng.random() < 0.12:
            return np.full((size[1], size[0], 3), rng.choice([255, 255, 240, 20]), np.uint8)
        angle = rng.integers(4) * 90 + rng.normal(0, rng.choice([3, 20]))
        turn: Floats = cv2.getRotationMatrix2D((256, 256), angle, rng.uniform(0.35, 1.2))
        turn[:, 2] -= rng.uniform(60, 240, 2)
        return cv2.warpAffine(self._surfaces.pick(), turn, size, borderMode=cv2.BORDER_REFLECT)

    def _lay(self, canvas: Pixels, frame: Frame, pose: Floats) -> Pixels:
        """Put a page on the canvas, and return where it lies."""
        rng, size = self._rng, (canvas.shape[1], canvas.shape[0])
        mask = np.zeros(canvas.shape[:2], np.uint8)
        quad = geometry.apply(pose, geometry.corners(*frame.size))
        if rng.random() < 0.4:
            shadow = _polygon(quad + rng.normal(0, 1.2, 2))
            cv2.fillConvexPoly(canvas, shadow, colour(rng, 20, 160, 3), cv2.LINE_AA, 4)
        cv2.fillConvexPoly(mask, _polygon(quad), 255, cv2.LINE_AA, 4)
        page = View(frame, np.linalg.inv(pose)).render(size, border="edge")
        cover = mask.astype(np.float32) / 255
        canvas[:] = cv2.blendLinear(page, canvas, cover, 1 - cover)
        return mask

    def _photograph(self, canvas: Pixels) -> Pixels:
        rng, (height, width) = self._rng, canvas.shape[:2]
        gain = camera.lighting(rng, width, height)
        if canvas.ndim == 3:
            cast = np.exp(rng.normal(0, rng.choice([0.03, 0.2]), 3))
            gain = cv2.merge([gain * float(channel) for channel in cast])
        return camera.record(rng, camera.blur(rng, canvas * gain, min(rng.exponential(0.35), 1.3)))

    def locator_sample(self) -> tuple[Pixels, Floats]:
        """A grey crop; and at half its resolution, the line axes and the log of the pitch."""
        rng, side = self._rng, LOCATOR_CROP_PX
        page, frame = (self._letters if rng.random() < 0.06 else self._identities).pick()
        pitch = np.exp(rng.uniform(np.log(2.6), np.log(18)))
        anchor = rng.uniform(0, frame.size)
        if len(page.lines) and rng.random() < 0.8:
            anchor = rng.uniform(page.lines[0, 0], page.lines[-1, 1])
        pose = self._pose(frame, anchor, rng.uniform(25, side - 25, 2), pitch / page.pitch_px)
        canvas = self._background((side, side))
        self._lay(canvas, frame, pose)
        scatter_shapes(rng, canvas, int(rng.random() < 0.1), 40)
        grey = self._photograph(cv2.cvtColor(canvas, cv2.COLOR_RGB2GRAY))

        target = np.zeros((2, side // 2, side // 2), np.float32)
        ys, xs = np.mgrid[1:side:2, 1:side:2].astype(np.float32)
        for line in page.lines:
            start, end = geometry.apply(pose, line)
            length = float(np.linalg.norm(end - start))
            dx, dy = (end - start) / length
            pitch = page.pitch_px * length / (line[1, 0] - line[0, 0])
            along = (xs - start[0]) * dx + (ys - start[1]) * dy
            across = np.hypot(
                (ys - start[1]) * dx - (xs - start[0]) * dy, along - along.clip(0, length)
            )
            heat = np.exp(-0.5 * (across / max(0.3 * pitch, 1.25)) ** 2)
            target[1][heat > target[0]] = np.log(pitch)
            target[0] = np.maximum(target[0], heat)
        return grey[None], target

    def _neighbour(self, canvas: Pixels, frame: Frame, pose: Floats) -> None:
        """A sheet of paper under the page, or a booklet's facing page above it."""
        rng, (width, height) = self._rng, frame.size
        if rng.random() < 0.65:
            low, high = -rng.uniform(0.03, (0.4, 1.2)), 1 + rng.uniform(0.03, (0.4, 1.6))
        else:
            low, high = np.array([0, -1]), np.array([1, 0])
        sheet = (low + geometry.corners(*(high - low))) * (width, height)
        shade = colour(rng, 190, 255, 5)
        cv2.fillConvexPoly(canvas, _polygon(geometry.apply(pose, sheet)), shade, cv2.LINE_AA, 4)

    def outline_sample(self) -> tuple[Pixels, Floats]:
        """A letterboxed picture; and at half its resolution, the page's mask and its x axis."""
        rng, (full_width, full_height) = self._rng, OUTLINE_SIZE
        is_letter, is_scan = rng.random() < 0.28, rng.random() < 0.22
        _, frame = (self._letters if is_letter else self._identities).pick()
        if is_scan and not is_letter and rng.random() < 0.25:
            frame = Frame(both_sides(rng, frame.pixels, self._identities.pick()[0].pixels))
        corners = frame.corners
        if is_scan:
            turn = geometry.rotation(
                (2 * rng.integers(2) + (frame.size[1] > frame.size[0])) * np.pi / 2
            )
            turned = geometry.apply(turn, corners)
            extent = np.ptp(turned, axis=0)
            margin = extent * rng.uniform(-0.02, rng.choice([0.001, 0.06]), 2)
            scale = min(OUTLINE_SIZE / (extent + 2 * margin))
            pose = geometry.scaling(scale) @ geometry.translation(*(margin - turned.min(0))) @ turn
            width, height = ((extent + 2 * margin) * scale).astype(int)
        else:
            width, height = [(256, 144), (256, 144), (256, 192), (256, 172), (192, 192)][
                rng.integers(5)
            ]
            pose = self._pose(frame, corners.mean(axis=0), np.zeros(2), 1)
            extent = np.ptp(geometry.apply(pose, corners), axis=0)
            scale = min((width, height) / extent) * rng.uniform(0.36, 1.03)
            slack = np.abs((width, height) - extent * scale) / 2 + 3
            place = np.array([width, height]) / 2 + rng.uniform(-slack, slack)
            pose = geometry.translation(*place) @ geometry.scaling(scale) @ pose
        canvas = self._background((width, height))
        if not is_letter and not is_scan and rng.random() < 0.35:
            self._neighbour(canvas, frame, pose)
        mask = np.zeros((full_height, full_width), np.uint8)
        if rng.random() > 0.04:
            mask[:height, :width] = self._lay(canvas, frame, pose)
        if not is_scan and rng.random() < 0.4:
            scatter_shapes(rng, canvas, int(rng.integers(1, 12)), rng.uniform(25, 70))
        if rng.random() < 0.3:
            canvas = cv2.cvtColor(cv2.cvtColor(canvas, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
        picture = np.zeros((full_height, full_width, 3), np.uint8)
        picture[:height, :width] = (
            canvas if is_scan and rng.random() < 0.6 else self._photograph(canvas)
        )

        coverage = cv2.resize(mask, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) / 255
        quad = geometry.apply(pose, corners)
        axis = quad[1] + quad[2] - quad[0] - quad[3]
        axis_maps = [np.full_like(coverage, part) for part in axis / np.linalg.norm(axis)]
        return picture.transpose(2, 0, 1), np.stack([coverage, *axis_maps]).astype(np.float32)
