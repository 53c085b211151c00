"""Matching on LFW, and liveness over disjoint five-frame windows of the webcam recordings."""

from collections import Counter, defaultdict
from itertools import groupby
from pathlib import Path

import numpy as np

from appliance.face.liveness import score_liveness
from appliance.face.presentation import capture
from appliance.unit.home import Home
from benchmarks.data import data_folder, picture, rows
from engines.store import EngineStore
from export.evaluate.pairs import Rates, error_rates, read_pairs, score_pairs
from rules.face_checks import check_liveness

WINDOW = 5


def lfw_rates(engines: EngineStore, data: Path) -> tuple[Rates, float]:
    """Also the accuracy with each fold's threshold set on the other folds."""
    path = data / "faces/lfw/pairs.csv"
    pairs, folds = read_pairs(path), np.array([row["fold"] for row in rows(path)])
    scores, same = score_pairs(engines, pairs, iter), np.array([pair.same for pair in pairs])
    right = 0
    for held_out in (folds == fold for fold in set(folds)):
        threshold = error_rates(scores[~held_out], same[~held_out], 0).best_threshold
        right += np.sum((scores[held_out] >= threshold) == same[held_out])
    rates = error_rates(scores, same, engines["face_embedder"].calibration["threshold"])
    return rates, float(right / len(pairs))


def liveness_results(engines: EngineStore, folder: Path) -> dict[str, Counter[str]]:
    results: dict[str, Counter[str]] = defaultdict(Counter)
    labels = sorted(rows(folder / "labels.csv"), key=lambda row: (row["subject"], row["species"]))
    for (_, species), recording in groupby(labels, lambda row: (row["subject"], row["species"])):
        paths = [folder / row["path"] for row in recording]
        for start in range(0, len(paths) - WINDOW + 1, WINDOW):
            faces = capture(engines["face_detector"], map(picture, paths[start : start + WINDOW]))
            result = check_liveness(score_liveness(engines, faces)).result
            results["bona fide" if species == "none" else species][result.value] += 1
    return results


def main() -> None:
    engines, data = Home().engines(), data_folder()
    rates, held_out = lfw_rates(engines, data)
    print(f"LFW: {rates}\nLFW accuracy with held-out thresholds: {held_out:.4f}")
    for species, counts in liveness_results(engines, data / "pad/webcam").items():
        print(f"liveness, {species}: {dict(counts)}")


if __name__ == "__main__":
    main()
