"""The public test data, and timing, as the benchmarks and the tests use them."""

import csv
import os
import sys
import time
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np

from appliance.document.mrz.reader import read_mrz
from appliance.document.page import Page
from appliance.document.portrait import Portrait, find_portrait
from appliance.face.detection import Face, subject
from appliance.images.decode import decode
from appliance.images.file import ImageFile
from engines import geometry
from engines.frame import Frame, Pixels, View
from engines.store import EngineStore

Work = Callable[[], object]


def data_folder() -> Path:
    folder = os.environ.get("BORDERGATE_TEST_DATA")
    return Path(folder) if folder else sys.exit("Set BORDERGATE_TEST_DATA: see docs/figures.md.")


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def picture(path: Path) -> Frame:
    return decode(ImageFile.read(path))


def portrait_on(engines: EngineStore, frame: Frame) -> Portrait | None:
    page = Page(engines, frame)
    return find_portrait(engines["face_detector"], [page], *read_mrz(engines, [page], date.today()))


def pasted(face: Face, places: Sequence[Face]) -> Pixels:
    """The picture that these places are in, with the face over each."""
    pixels = places[0].frame.pixels.copy()
    for place in places:
        head = geometry.apply(place.alignment, geometry.corners(140, 160) - (14, 26))
        left, top = head.min(0).clip(0).astype(int)
        right, bottom = np.minimum(head.max(0), place.frame.size).astype(int)
        to_face = face.alignment @ np.linalg.inv(place.alignment) @ geometry.translation(left, top)
        size = (right - left, bottom - top)
        pixels[top:bottom, left:right] = View(face.frame, to_face).render(size, border="edge")
    return pixels


def with_portrait(engines: EngineStore, document: Path, photograph: Path) -> Pixels:
    """A specimen, with the face in the photograph pasted over its portrait and its ghosts."""
    portrait = portrait_on(engines, picture(document))
    face = subject(engines["face_detector"], picture(photograph))
    assert portrait and face
    return pasted(face, [portrait.face, *portrait.ghosts])


def median_ms(work: Work, runs: int) -> float:
    work()
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return median(times) * 1000


def floor_ms(engines: EngineStore, work: Work, files: list[ImageFile], runs: int = 15) -> float:
    """Decoding the files, and as many bare inferences as the work makes."""
    calls: list[Work] = [partial(decode, file) for file in files]
    engine_type = {type(engine) for engine in engines.loaded.values()}
    spies = [
        patch.object(each, "infer", autospec=True, side_effect=each.infer) for each in engine_type
    ]
    mocks = [spy.start() for spy in spies]
    work()
    patch.stopall()
    calls += [call.args[0].infer for mock in mocks for call in mock.call_args_list]
    return median_ms(lambda: [call() for call in calls], runs)
