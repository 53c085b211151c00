"""What engines are tried on: synthetic travellers, and a site's own pictures."""

from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from appliance.errors import InputError
from appliance.images.encode import jpeg
from appliance.images.file import ImageFile
from appliance.images.footage import pictures_among, spread
from export.synth import travellers
from export.synth.specimen import Holder, passport_page

# Known answers must not depend on a clock that may be wrong.
TODAY = date(2030, 6, 15)
FEWEST_PICTURES, MOST_PICTURES = 20, 200
# Between them every letter and digit, each at a scale and a number of quarter turns.
_HARDER_PAGES = [
    (Holder(date(2036, 7, 9), "SPECIMEN", "JACKY BLOWZ FUG VEXD", "0O1I2Z5S8"), 0.45, 2),
    (Holder(date(2031, 12, 28), "SPECIMEN", "QUARTZ NYMPH", "B3Q4G67D9", sex="M"), 0.6, 1),
]


@dataclass(frozen=True)
class Case:
    name: str
    page: ImageFile | Path
    frames: list[ImageFile | Path]


@cache
def specimens() -> list[Case]:
    """The holder comes first."""
    cases = [
        Case(
            each.name,
            ImageFile("page", each.document),
            [ImageFile("frame", f) for f in each.frames],
        )
        for each in travellers.travellers(TODAY)
    ]
    for number, (holder, scale, turns) in enumerate(_HARDER_PAGES, 1):
        desk = travellers.on_a_desk(passport_page(holder, travellers.holder_portrait()))
        small = cv2.resize(desk, None, None, scale, scale, cv2.INTER_AREA)
        page = ImageFile("page", jpeg(np.ascontiguousarray(np.rot90(small, turns))))
        cases.append(Case(f"small page {number}", page, cases[0].frames[:1]))
    return cases


def site_pictures(folder: Path) -> tuple[list[Case], list[Case]]:
    """Half to calibrate on, and half to check on. Each is taken as a page and as a live frame."""
    if not folder.is_dir():
        raise InputError("no such folder. Give a folder of pages and camera frames.", folder)
    paths = pictures_among(folder.rglob("*"))
    if len(paths) < FEWEST_PICTURES:
        raise InputError(
            f"{len(paths)} pictures are too few to calibrate on. "
            f"Give {FEWEST_PICTURES} or more, of pages and of faces at the camera.",
            folder,
        )
    # A fault is stored with its case's name, and a file's name could be a traveller's.
    numbered = spread(list(enumerate(paths, 1)), MOST_PICTURES)
    cases = [Case(f"picture {number}", path, [path]) for number, path in numbered]
    return cases[::2], cases[1::2]
