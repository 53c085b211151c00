"""MRZ reads, outlines and portraits on the specimen documents."""

from collections import Counter
from datetime import date
from pathlib import Path

import cv2
import numpy as np

from appliance.document.mrz.reader import read_mrz
from appliance.document.outline import find_outline
from appliance.document.page import Page
from appliance.document.portrait import find_portrait
from appliance.unit.home import Home
from benchmarks.data import data_folder, picture, rows
from engines.store import EngineStore


def mrz_counts(engines: EngineStore, folder: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for row in rows(folder / "mrz.csv") + rows(folder / "no_valid_mrz.csv"):
        pages = [Page(engines, picture(folder / row["path"]))]
        reading, bearer = read_mrz(engines, pages, date.today())
        is_exact = bool(reading.mrz) and "|".join(reading.mrz.lines) == row.get("lines")
        counts["with an MRZ" if "lines" in row else "with no valid MRZ"] += 1
        counts["read exactly"] += is_exact
        counts["read exactly, and valid"] += is_exact and reading.valid
        counts["wrongly valid"] += reading.valid and not is_exact
        if (
            row.get("format") in ("TD2", "TD3", "MRV-A", "MRV-B")
            and "face_detector" in engines.models
        ):
            counts["with a portrait by their format"] += 1
            found = find_portrait(engines["face_detector"], pages, reading, bearer)
            counts["portrait found"] += found is not None
    return counts


def outline_scores(engines: EngineStore, folder: Path) -> tuple[list[float], int]:
    """Each photo's IoU, and how many have their corners in the right order."""
    overlaps, in_order = [], 0
    for row in rows(folder / "corners.csv"):
        truth = np.array([[row[f"x{n}"], row[f"y{n}"]] for n in "1234"], np.float32)
        outline = find_outline(engines["outline"], picture(folder / row["path"]))
        if outline is None:
            overlaps.append(0.0)
            continue
        found = outline.corners.astype(np.float32)
        shared, _ = cv2.intersectConvexConvex(found, truth)
        overlaps.append(shared / (cv2.contourArea(found) + cv2.contourArea(truth) - shared))
        in_order += np.argmin([np.abs(np.roll(found, n, 0) - truth).sum() for n in range(4)]) == 0
    return overlaps, int(in_order)


def main() -> None:
    engines, folder = Home().engines(), data_folder() / "documents"
    for name, count in mrz_counts(engines, folder).items():
        print(f"{name:34}{count:4}")
    overlaps, in_order = outline_scores(engines, folder)
    print(f"outline IoU: mean {np.mean(overlaps):.3f}, median {np.median(overlaps):.3f}")
    print(f"corners in the right order: {in_order} of {len(overlaps)}")


if __name__ == "__main__":
    main()
