"""Four travellers, made from two public-domain photographs in installed packages."""

from dataclasses import dataclass
from datetime import date, timedelta

import cv2
import numpy as np

from appliance.images.encode import jpeg
from engines import geometry
from engines.frame import Frame, Pixels, View
from export.synth.photographs import photograph
from export.synth.specimen import PAGE_SIZE, Holder, passport_page
from export.synth.textures import wash

_FRAMES = 5
DESK_CORNERS = np.array([[205, 190], [1420, 150], [1480, 1040], [170, 1060]])


@dataclass(frozen=True)
class Traveller:
    name: str
    story: str
    document: bytes
    frames: list[bytes]


def holder_photograph() -> Pixels:
    return photograph("skimage", "data/astronaut.png")


def holder_portrait() -> Pixels:
    return holder_photograph()[15:225, 143:307]


def impostor_photograph() -> Pixels:
    return photograph("matplotlib", "mpl-data/sample_data/grace_hopper.jpg")


def impostor_portrait() -> Pixels:
    return impostor_photograph()[20:430, 105:425]


def on_a_desk(page: Pixels) -> Pixels:
    """The page as a camera above a desk would see it, slightly askew."""
    desk = wash(np.random.default_rng(1), 1600, 1200, (105, 80, 60), 3)
    pose = geometry.between(geometry.corners(*PAGE_SIZE), DESK_CORNERS)
    return cv2.warpPerspective(page, pose, (1600, 1200), desk, borderMode=cv2.BORDER_TRANSPARENT)


def camera_frames(still: Pixels) -> list[Pixels]:
    """A still that sways by a few pixels, with a sensor's noise."""
    rng, frames = np.random.default_rng(2), []
    for _ in range(_FRAMES):
        sway = geometry.translation(*rng.integers(0, 12, 2))
        pixels = View(Frame(still), sway).render((500, 480), border="edge")
        frames.append((pixels + rng.normal(0, 2.5, pixels.shape)).clip(0, 255).astype(np.uint8))
    return frames


def widescreen(picture: Pixels) -> Pixels:
    """In the middle of a webcam's 1280×720, with its edges drawn out to the sides."""
    height, width = picture.shape[:2]
    step = max(width / 1280, height / 720)
    middle = geometry.translation(width / 2 - 640 * step, height / 2 - 360 * step)
    return View(Frame(picture), middle @ geometry.scaling(step)).render((1280, 720), border="edge")


def on_a_screen(frame: Pixels) -> Pixels:
    """A phone held up to the camera: bezel, raised blacks, a blue cast and moiré."""
    shown = cv2.GaussianBlur(frame[:330, 120:330], (0, 0), 1.1) * (0.78, 0.82, 0.9) + (35, 40, 50)
    ys, xs = np.mgrid[: shown.shape[0], : shown.shape[1]]
    shown *= 1 + 0.06 * np.sin((1.1 * xs + 0.4 * ys)[..., None] + np.array([0, 2, 4]))
    scene = wash(np.random.default_rng(3), 500, 480, (130, 125, 115), 3)
    scene[45:435, 130:370] = 12
    scene[75:405, 145:355] = shown.clip(0, 255)
    return scene


def valid_holder(today: date) -> Holder:
    return Holder(today + timedelta(5 * 365))


def expired_holder(today: date) -> Holder:
    return Holder(today - timedelta(30))


def travellers(today: date) -> list[Traveller]:
    valid, expired = (
        jpeg(on_a_desk(passport_page(holder, holder_portrait())))
        for holder in (valid_holder(today), expired_holder(today))
    )
    holder, impostor = camera_frames(holder_photograph()), camera_frames(impostor_photograph())
    return [
        Traveller(name, story, document, [jpeg(frame) for frame in frames])
        for name, story, document, frames in [
            ("holder", "the passport's holder", valid, holder),
            ("impostor", "another person with the same passport", valid, impostor),
            ("replay", "the holder on a simulated phone screen", valid, map(on_a_screen, holder)),
            ("expired", "the holder, with a passport that expired last month", expired, holder),
        ]
    ]
