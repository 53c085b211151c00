"""Liveness on disjoint five-frame windows of the webcam recordings, and OULU-NPU's protocols."""

import subprocess
from collections import defaultdict
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from appliance.face.calibration import Calibrations, LivenessCalibration
from appliance.face.detection import subject
from appliance.face.eyes import are_shut
from appliance.face.liveness.evidence import Evidence
from appliance.face.liveness.fusion import fuse
from appliance.face.liveness.networks import minifasnet, scene
from appliance.unit.home import Home
from benchmarks.data import data_folder, picture, rows
from bordergate.output import say, table
from bordergate.scratch import COMMAND
from engines.frame import Floats
from engines.store import EngineStore
from export.calibrate.liveness import available_signals, held_out_scores, usable_captures
from export.evaluate.cache import Cache
from export.evaluate.pad_scores import fused_scores, measure_signals
from export.evaluate.pad_sets import PadSet
from export.synth.oulu import write_oulu

WINDOW = 5
_RECORDING = itemgetter("subject", "species")
_FITTED = [["texture"], *(["minifasnet", "scene", *more] for more in ([], ["texture"], ["motion"]))]


def windows(folder: Path, first: int = 0, length: int = WINDOW) -> PadSet:
    found = []
    labels = sorted(rows(folder / "labels.csv"), key=_RECORDING)
    for (person, species), recording in groupby(labels, _RECORDING):
        paths = [folder / row["path"] for row in recording]
        for start in range(first, len(paths) - length + 1, length):
            found.append((person, species.replace("none", ""), paths[start : start + length]))
    people, species, footage = zip(*found, strict=True)
    return PadSet(folder, np.array(species), {"subject": np.array(people)}, footage)


def scores_by_method(engines: EngineStore, samples: PadSet) -> dict[str, Floats]:
    """All under one quality gate, with NaN for a retry. What is fitted leaves the subject out."""
    with Cache(engines, None) as cache:
        measured, _ = measure_signals(cache, samples, available_signals(engines))
    alone = {
        name: LivenessCalibration(threshold=0.5, weights={name: 1})
        for name in ("minifasnet", "scene")
    }
    fixed = alone | {"the default": Calibrations.in_force(engines).liveness}
    scores = {name: fused_scores(measured, calibration) for name, calibration in fixed.items()}
    captures = usable_captures(samples, measured)
    for signals in _FITTED:
        fitted = scores["the default"].copy()
        fitted[np.isfinite(fitted)] = held_out_scores(captures, signals)
        scores[f"fitted: {', '.join(signals)}"] = fitted
    return scores


def counts(samples: PadSet, scores: Floats) -> tuple[int, int, int]:
    """Attacks passed, false alarms and retries."""
    passed, alarms = (scores < 0.5) & samples.is_attack, (scores >= 0.5) & ~samples.is_attack
    return int(passed.sum()), int(alarms.sum()), int(np.isnan(scores).sum())


def press_photographs(engines: EngineStore, data: Path) -> None:
    """Real people in real places. Most have black corners, from the set's alignment."""
    folder, default = data / "faces/lfw", Calibrations.in_force(engines).liveness
    alone, counted = (
        LivenessCalibration(threshold=0.5, weights={"minifasnet": 1}),
        defaultdict(list),
    )
    for row in rows(folder / "labels.csv"):
        frame = picture(folder / row["path"])
        face, rim = subject(engines["face_detector"], frame), np.ones(frame.size, bool)
        rim[3:-3, 3:-3] = False
        logits = {"minifasnet": minifasnet(engines, [face]), "scene": scene(engines, [face])}
        alarms = [fuse(Evidence(1, logits, None, False), c).score >= 0.5 for c in (alone, default)]
        has_border = (frame.pixels[rim].max(axis=1) < 6).mean() >= 0.03
        counted[has_border].append([1, *alarms, are_shut(engines["eyes"], face)])
    table(
        ["LFW, black border", "Pictures", "MiniFASNet's alarms", "The default's", "Eyes shut"],
        ([str(key), *map(str, np.sum(each, axis=0))] for key, each in counted.items()),
    )


def protocols(engines: EngineStore, data: Path) -> None:
    paths = sorted((data / "faces/london/neutral_front").glob("*.jpg"))
    users = [*range(1, 9), *range(21, 27), *range(36, 42)]
    faces = (subject(engines["face_detector"], picture(path)) for path in paths)
    with TemporaryDirectory() as folder:
        write_oulu(Path(folder), dict(zip(users, faces, strict=False)))
        options = ["--method", "lbp", "--protocol", "all", "--no-cache"]
        subprocess.run([*COMMAND, "eval", "pad", folder, *options], check=True)


def main() -> None:
    engines, data = Home().engines(), data_folder()
    for length in (WINDOW, 1):
        samples = windows(data / "pad/webcam", length=length)
        say(f"{length} frames each: {samples.is_attack.sum()} attacks in {len(samples.species)}")
        scores = scores_by_method(engines, samples)
        results = ([name, *map(str, counts(samples, each))] for name, each in scores.items())
        table(["Signals", "Attacks passed", "False alarms", "Retries"], results)
        say(f"Retries of bona fide: {np.isnan(scores['scene'][~samples.is_attack]).sum()}")
    press_photographs(engines, data)
    protocols(engines, data)


if __name__ == "__main__":
    main()
