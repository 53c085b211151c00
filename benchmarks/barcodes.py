"""Simulated photos of barcodes, against one plain call of zxing-cpp; and seals on real pages."""

from collections import defaultdict
from datetime import date
from functools import partial
from statistics import median

import cv2
import numpy as np
import zxingcpp

from appliance.document.barcodes.find import EVERY_FORMAT, codes_in, seals_on
from appliance.document.mrz.reader import read_mrz
from appliance.document.page import Page
from appliance.document.placement import page_corners
from appliance.images.decode import decode
from appliance.images.encode import jpeg
from appliance.images.file import ImageFile
from appliance.unit.home import Home
from benchmarks.data import data_folder, median_ms, picture, rows
from bordergate.output import say, table
from engines import geometry
from engines.frame import Frame, Pixels
from export.synth import barcodes, travellers
from export.synth.pki import Utopia
from export.synth.textures import wash

TODAY, SEED, PHOTOS = date(2026, 12, 1), 792, 50


def laid(symbol: Pixels, scene: Pixels, quad: np.ndarray, rng: np.random.Generator) -> Pixels:
    """As grey ink on paper, slightly blurred."""
    ink = cv2.GaussianBlur(symbol, (0, 0), rng.uniform(1, 2.2)) * 0.7 + 35
    pose = geometry.between(geometry.corners(*symbol.shape[1::-1]), quad)
    size, border = scene.shape[1::-1], cv2.BORDER_TRANSPARENT
    return cv2.warpPerspective(ink.astype(np.uint8), pose, size, scene.copy(), borderMode=border)


def photo(symbol: Pixels, rng: np.random.Generator) -> ImageFile:
    """At any angle and in slight perspective, with three to five pixels a module."""
    card = np.pad(symbol, [(60,), (60,), (0,)], "maximum")
    points = (geometry.corners(*card.shape[1::-1]) - np.array(card.shape[1::-1]) / 2) @ [1, 1j]
    points *= rng.uniform(3, 5) / 8 * np.exp(1j * rng.uniform(0, 2 * np.pi))
    quad = np.stack([points.real, points.imag], 1) + rng.normal(0, 6, (4, 2)) + (960, 540)
    scene = laid(card, wash(rng, 1920, 1080, (120, 100, 80), 3), quad, rng)
    return ImageFile(
        "photo", jpeg((scene + rng.normal(0, 3, scene.shape)).clip(0, 255).astype("u1"))
    )


def plain(file: ImageFile) -> list[bytes]:
    return [each.bytes for each in zxingcpp.read_barcodes(decode(file).pixels)]


def ours(file: ImageFile) -> list[bytes]:
    return [each.payload for each in codes_in(file, EVERY_FORMAT)[0]]


def photos(rng: np.random.Generator) -> None:
    payload, results = barcodes.boarding_pass("SPECIMEN/ANNA", TODAY, TODAY).encode(), []
    for symbology in ("PDF417", "Aztec", "QRCode", "DataMatrix"):
        files = [photo(barcodes.symbol(payload, symbology, 8), rng) for _ in range(PHOTOS)]
        results.append([symbology])
        for read in (ours, plain):
            ms = median(median_ms(partial(read, file), 1) for file in files)
            results[-1] += [str(sum(payload in read(file) for file in files)), f"{ms:.0f}"]
    say(f"{PHOTOS} simulated 1080p photos of each; median ms, with decoding")
    table(["Symbology", "Read", "ms", "Plain zxing-cpp", "ms"], results)


def sealed_pages(rng: np.random.Generator) -> None:
    lines, signer = travellers.valid_holder(TODAY).mrz, Utopia(TODAY).seal_signer
    payload = barcodes.seal({2: "".join(lines)}, signer, TODAY)
    symbol = np.pad(barcodes.symbol(payload, module_px=8), [(12,), (12,), (0,)], "maximum")
    engines, folder, found = Home().engines(), data_folder() / "documents", defaultdict(list)
    for row in rows(folder / "mrz.csv"):
        page = Page(engines, picture(folder / row["path"]))
        reading, _ = read_mrz(engines, [page], TODAY)
        # Under three pixels a module, no reader would find a seal.
        if reading.gap or reading.lines[-1].pitch_px < 19:
            continue
        quad = page_corners(page, reading)
        extent, side = np.array(geometry.extent(quad)), 7.5 * reading.lines[-1].pitch_px
        box = geometry.corners(side, side) + rng.uniform(0.05, (0.7, 0.3)) * extent
        place = geometry.apply(geometry.between(geometry.corners(*extent), quad), box)
        frame = Frame(laid(symbol, page.frame.pixels, place, rng))
        whole = partial(zxingcpp.read_barcodes, frame.pixels, zxingcpp.BarcodeFormat.DataMatrix)
        found["ours"].append(
            (bool(seals_on(frame, quad)), median_ms(partial(seals_on, frame, quad), 3))
        )
        found["zxing-cpp, whole"].append(
            (payload in [e.bytes for e in whole()], median_ms(whole, 3))
        )
    say(f"A 19 mm seal laid on {len(found['ours'])} specimen pages; median ms")
    cells = ([name, *zip(*each, strict=True)] for name, each in found.items())
    table(
        ["Search", "Found", "ms"],
        ([n, str(sum(hits)), f"{median(ms):.1f}"] for n, hits, ms in cells),
    )


if __name__ == "__main__":
    photos(np.random.default_rng(SEED))
    sealed_pages(np.random.default_rng(SEED))
