"""A page among other things, scanned or photographed."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from engines import geometry
from engines.frame import Floats, Pixels, View
from export.synth import camera, clutter
from export.synth.pages import Page, facing_page, identity_page
from export.synth.papers import full_page
from export.synth.surfaces import SIDE_PX, surface
from export.synth.textures import colour, wash

_ARC = np.linspace(0, np.pi / 2, 4)


class _Stock[T]:
    """Things that are slow to draw, each used several times before a new one takes its place."""

    def __init__(self, rng: Generator, make: Callable[[Generator], T]) -> None:
        self._rng, self._make = rng, make
        self._items: list[T] = []

    def pick(self) -> T:
        if len(self._items) < 12 or self._rng.random() < 0.06:
            self._items = [*self._items[-250:], self._make(self._rng)]
        return self._items[self._rng.integers(len(self._items))]


def _fill(canvas: Pixels, points: Floats, shade: tuple[int, ...]) -> None:
    vertices = ((points - 0.5) * 16).clip(-1e6, 1e6).round().astype(np.int32)
    cv2.fillConvexPoly(canvas, vertices, shade, cv2.LINE_AA, 4)


def coverage(size: tuple[int, int], points: Floats) -> Floats:
    """How much of each pixel a convex polygon covers. OpenCV's own edges come out too wide."""
    fine: Pixels = np.zeros((size[1] * 4, size[0] * 4), np.uint8)
    vertices = ((points * 4 - 0.5) * 16).clip(-1e6, 1e6).round().astype(np.int32)
    cv2.fillConvexPoly(fine, vertices, 255, cv2.LINE_8, 4)
    for _ in range(2):
        fine = cv2.resize(fine, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return fine.astype(np.float32) / 255


def _rim(page: Page) -> Floats:
    radius, signs = page.corner_radius_px, np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    angles = np.pi + np.arange(4)[:, None] * np.pi / 2 + _ARC
    arcs = np.dstack([np.cos(angles), np.sin(angles)]) * radius
    return np.asarray((page.frame.corners - signs * radius)[:, None] + arcs).reshape(-1, 2)


class Scenes:
    """A `pose` takes a point of the page to the picture."""

    def __init__(self, rng: Generator) -> None:
        self.rng = rng
        self.identities, self.full_pages = _Stock(rng, identity_page), _Stock(rng, full_page)
        self._facing, self._surfaces = _Stock(rng, facing_page), _Stock(rng, surface)

    def background(self, size: tuple[int, int], is_scan: bool = False) -> Pixels:
        rng = self.rng
        if is_scan:
            return wash(rng, *size, (int(rng.choice([255, 255, 250, 235, 20])),) * 3, 0.7)
        angle = rng.integers(4) * 90 + rng.normal(0, rng.choice([2, 20]))
        middle = SIDE_PX / 2
        turn: Floats = cv2.getRotationMatrix2D((middle, middle), angle, rng.uniform(0.35, 1.1))
        turn[:, 2] -= rng.uniform(60, 240, 2)
        canvas = cv2.warpAffine(self._surfaces.pick(), turn, size, borderMode=cv2.BORDER_REFLECT)
        if rng.random() < 0.3:
            # The table ends, or a magazine lies on it.
            box = (tuple(rng.uniform(0, size)), tuple(rng.uniform(60, 400, 2)), -angle)
            where = np.zeros(canvas.shape[:2], np.uint8)
            cv2.fillConvexPoly(where, cv2.boxPoints(box).astype(np.int32), 1)
            cv2.copyTo(cv2.resize(self._surfaces.pick(), size), where, canvas)
        return canvas

    def lay(self, canvas: Pixels, page: Page, pose: Floats, is_printed: bool = False) -> None:
        """A page that is printed on what lies under it only darkens that, and casts no shadow."""
        rng, size = self.rng, (canvas.shape[1], canvas.shape[0])
        rim = geometry.apply(pose, _rim(page))
        pixels = View(page.frame, np.linalg.inv(pose)).render(size, border="edge")
        if rng.random() < (0.7 if is_printed else 0.15):
            pixels = cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
        if is_printed:
            # A printer may leave pale paper as white as its sheet.
            pale = np.percentile(page.frame.pixels[::16, ::16, 1], 70)
            gain = rng.uniform(0.85, 1.05) if rng.random() < 0.5 else rng.uniform(230, 256) / pale
            pixels = cv2.multiply(cv2.convertScaleAbs(pixels, alpha=gain), canvas, scale=1 / 255)
        elif rng.random() < 0.55:
            shadow, depth = canvas.copy(), rng.uniform(0.05, 0.6)
            _fill(shadow, rim + rng.normal(0, 0.7, 2) + rng.normal(0, 0.15, rim.shape), (0, 0, 0))
            cv2.addWeighted(shadow, depth, canvas, 1 - depth, 0, canvas)
        cover = coverage(size, rim)
        canvas[:] = cv2.blendLinear(pixels, canvas, cover, 1 - cover)

    def _on_a_sheet(self, canvas: Pixels, page: Page, pose: Floats) -> Floats:
        """A copy, which is often near a corner of its sheet. Gives the sheet's corners."""
        rng = self.rng
        near = np.exp(rng.uniform(np.log(0.025), np.log(0.35), 2))
        far = rng.uniform((0.08, 0.5), (0.9, 2.2))
        low, high = np.where(rng.random(2) < 0.7, [near, far], [far, near])
        sheet = (geometry.corners(*(1 + low + high)) - low) * page.frame.size
        sheet = geometry.apply(pose, sheet + rng.normal(0, 2.5, (4, 2)))
        if cv2.isContourConvex(sheet.astype(np.float32)):
            _fill(canvas, sheet, colour(rng, 200, 255, 4))
        self.lay(canvas, page, pose, is_printed=rng.random() < 0.85)
        return sheet

    def in_a_booklet(self, canvas: Pixels, page: Page, pose: Floats) -> None:
        rng, (width, height) = self.rng, page.frame.size
        facing, lift = self._facing.pick(), rng.choice([0, rng.uniform(0, 0.12)]) * width
        top = -height * (1 - 3 * lift / width)
        leaf = np.array([[-lift, top], [width + lift, top], [width, 0], [0, 0]])
        if rng.random() < 0.5:
            cover = geometry.corners(width, height - top) + np.array([0, top])
            cover += np.sign(cover - cover.mean(axis=0)) * rng.uniform(0, 12, 2)
            _fill(canvas, geometry.apply(pose, cover), colour(rng, 10, 100, 35))
        self.lay(canvas, facing, pose @ geometry.between(facing.frame.corners, leaf))
        spine = geometry.apply(pose, geometry.corners(width, rng.uniform(1, 7)) * (1, -1))
        if rng.random() < 0.7:
            _fill(canvas, spine, colour(rng, 70, 210, 4))
        self.lay(canvas, page, pose)

    def _on_a_pile(self, canvas: Pixels, page: Page, pose: Floats) -> None:
        rng, middle = self.rng, np.array(page.frame.size) / 2
        for _ in range(rng.integers(1, 4)):
            askew = geometry.rotation(rng.normal(0, 0.08)) @ geometry.translation(*-middle)
            askew = geometry.translation(*rng.normal(middle, 18)) @ askew
            shade = page.frame.pixels[3, 3] * rng.uniform(0.93, 1.01)
            _fill(canvas, geometry.apply(pose @ askew, page.frame.corners), tuple(shade))
        self.lay(canvas, page, pose)

    def arrange(self, size: tuple[int, int], page: Page, pose: Floats, is_scan: bool) -> Pixels:
        rng, canvas = self.rng, self.background(size, is_scan)
        held, kind = geometry.apply(pose, page.frame.corners), rng.random()
        quad, is_office = held, not is_scan and not page.is_identity and rng.random() < 0.35
        is_busy = not is_scan and rng.random() < (0.75 if is_office else 0.25)
        if is_office:
            # White paper on a white desk.
            red, green, blue = page.frame.pixels[3, 3] * rng.normal(rng.uniform(0.8, 1), 0.04, 3)
            canvas = wash(rng, *size, (red, green, blue), 3)
        for _ in range(rng.integers(3) * (is_busy or rng.random() < 0.1)):
            clutter.packet(rng, canvas)
        if is_busy and rng.random() < 0.5:
            clutter.desk_things(rng, canvas, geometry.corners(*size))
        if page.is_identity and kind < 0.15:
            self.in_a_booklet(canvas, page, pose)
        elif page.is_identity and kind < 0.52 and not is_scan:
            held = self._on_a_sheet(canvas, page, pose)
        elif not page.is_identity and kind < (0.5 if is_office else 0.1) and not is_scan:
            self._on_a_pile(canvas, page, pose)
        else:
            self.lay(canvas, page, pose)
        if is_busy and rng.random() < 0.8:
            clutter.desk_things(rng, canvas, quad)
        if not is_scan and rng.random() < 0.25 and np.abs(held).max() < 2000:
            clutter.hand(rng, canvas, held)
        if not is_scan and rng.random() < 0.06:
            clutter.near_the_lens(rng, canvas)
        return canvas

    def photograph(self, canvas: Pixels, is_scan: bool = False) -> Pixels:
        rng = self.rng
        if is_scan and rng.random() < 0.7:
            return canvas
        lit = camera.illuminate(rng, canvas)
        return camera.record(rng, camera.blur(rng, lit, min(rng.exponential(0.3), 1.5)))
