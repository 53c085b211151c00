"""Wrong MRZ reads that are called valid, when the specimens are covered, blurred or shrunk."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date

import cv2
import numpy as np

from appliance.document.mrz.locate import Line
from appliance.document.mrz.reader import read_mrz
from appliance.document.mrz.reading import Reading
from appliance.document.page import Page
from appliance.unit.home import Home
from benchmarks.data import data_folder, picture, rows
from engines.frame import Frame, Pixels

SEED = 11
COVERS = {
    "glare on the name": ((255, 255, 255), 0.33),
    "finger on the name": ((190, 140, 120), 0.05),
}


def damaged(rng: np.random.Generator, pixels: Pixels, name: Line) -> Iterator[tuple[str, Pixels]]:
    pitch = name.pitch_px
    for kind, (shade, softness) in COVERS.items():
        for radius in np.array([0.4, 0.7, 1.5]) * pitch:
            centre = name.start + [rng.uniform(5, 22), rng.normal(0, 0.5)] @ name.axes * pitch
            cover = np.zeros(pixels.shape[:2], np.float32)
            cv2.circle(cover, centre.astype(int).tolist(), max(int(radius), 1), 1, -1)
            cover = cv2.GaussianBlur(cover, (0, 0), radius * softness)
            yield kind, cv2.blendLinear(np.full_like(pixels, shade), pixels, cover, 1 - cover)
    for sigma in (0.12, 0.17, 0.22, 0.28):
        yield "blur", cv2.GaussianBlur(pixels, (0, 0), sigma * pitch)
    for scale in np.array([5, 6.1, 6.5, 7]) / pitch:
        small = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        saved = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 75])[1]
        yield "5 to 7 pixels a character", cv2.imdecode(saved, cv2.IMREAD_COLOR)


def main() -> None:
    engines, folder = Home().engines(), data_folder() / "documents"
    rng, counts = np.random.default_rng(SEED), defaultdict(Counter)

    def read(frame: Frame) -> Reading:
        return read_mrz(engines, [Page(engines, frame)], date.today())[0]

    for row in rows(folder / "mrz.csv"):
        frame = picture(folder / row["path"])
        if (clean := read(frame)).valid:
            name = clean.lines[-1 if row["format"] == "TD1" else 0]
            for kind, pixels in damaged(rng, frame.pixels, name):
                reading = read(Frame(pixels))
                is_right = reading.valid and reading.mrz.lines == clean.mrz.lines
                counts[kind]["right" if is_right else "WRONG" if reading.valid else "declined"] += 1
    for kind, outcomes in counts.items():
        print(f"{kind}: {dict(outcomes)}")


if __name__ == "__main__":
    main()
