"""Face matching against the stock pipeline: on LFW, on London, and on London as printed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import onnx
from scipy.stats import spearmanr

from appliance.face.calibration import Calibrations
from appliance.face.detection import Face, detect, second_look, subject
from appliance.face.embedding import embed, stacked, unit
from appliance.face.matching import embed_printed
from appliance.unit.home import Home
from benchmarks.data import data_folder, picture, rows
from bordergate.output import say, table
from engines.frame import Floats, Frame, View
from engines.store import EngineStore
from export.calibrate.adapter import try_adapter
from export.evaluate.match_rates import Comparisons
from export.evaluate.pair_scores import as_rows, score_pairs
from export.evaluate.pair_sets import PairSet, every_pair, read_pair_set
from export.synth.attacks import filmed, washed_out
from export.synth.prints import TEST_SEED, printed
from export.synth.sitters import jitter, relit, spectacles

PRINTS_EACH = 10
Embedding = Callable[[EngineStore, Face], Floats]


def stock(engines: EngineStore, face: Face) -> Floats:
    return stacked(engines["face_embedder"].run([View(face.frame, face.alignment)]))[0]


def ours(engines: EngineStore, face: Face) -> Floats:
    return embed_printed(engines, [face])[0]


def undescreened(engines: EngineStore, face: Face) -> Floats:
    return embed(
        engines["face_embedder"], [face], [second_look(engines["face_detector"], face) or face]
    )[0]


METHODS = {"stock": stock, "ours without descreening": undescreened, "ours": ours}


def faces_in(
    engines: EngineStore, frames: Iterable[Frame], *, looks_once: bool = False
) -> list[Face | None]:
    """A stock pipeline looks once, and takes the largest face."""
    detector = engines["face_detector"]
    return [
        next(iter(detect(detector, frame, frame.corners)), None)
        if looks_once
        else subject(detector, frame)
        for frame in frames
    ]


def vectors_of(engines: EngineStore, method: Embedding, faces: Sequence[Face | None]) -> Floats:
    return as_rows([face and method(engines, face).tolist() for face in faces])


@dataclass(frozen=True, eq=False)
class Scored:
    """Nothing that is shipped was fitted on the `unseen` people, nor its threshold set on them."""

    pairs: PairSet
    vectors: Floats
    is_unseen: Floats  # of each picture

    def among(self, half: str = "all", more: Floats | bool = True) -> Comparisons:
        chosen = {"seen": ~self.is_unseen, "unseen": self.is_unseen}.get(half)
        within = True if chosen is None else chosen[self.pairs.a] & chosen[self.pairs.b]
        return Comparisons.of(
            self.pairs, score_pairs(None, self.vectors, self.pairs), within & more
        )


def london_rows(data: Path) -> list[dict[str, str]]:
    return rows(data / "faces/london/labels.csv")


def is_even(labels: Sequence[dict[str, str]]) -> Floats:
    return np.array([int(row["identity"]) % 2 == 0 for row in labels])


def printed_london(data: Path, each: int, seed: int = TEST_SEED):
    """Each neutral portrait, printed several times, against every smiling one as it is."""
    folder, rng, labels, pictures = data / "faces/london", np.random.default_rng(seed), [], []
    for row in london_rows(data):
        frame = picture(folder / row["path"])
        is_portrait = row["view"] == "neutral_front"
        frames = (
            [Frame(printed(rng, frame.pixels)) for _ in range(each)] if is_portrait else [frame]
        )
        pictures += frames
        labels += [row] * len(frames)
    columns = {name: [row[name] for row in labels] for name in labels[0]}
    kinds = [view == "neutral_front" for view in columns["view"]]
    pairs = every_pair(folder, [folder] * len(labels), columns["identity"], columns, kinds)
    return pairs, pictures, is_even(labels)


def common_directions(engines: EngineStore, data: Path) -> Floats:
    """The catalogue's: SFace's own last shift, and the mean of badly filmed London faces."""
    rng, embedder, spoiled = np.random.default_rng(0), engines["face_embedder"], []
    odd = [data / "faces/london" / r["path"] for r in london_rows(data) if int(r["identity"]) % 2]
    for face in [face.cut_out() for face in faces_in(engines, map(picture, odd))] * 12:
        lit = relit(
            rng, View(face.frame, jitter(rng, (56, 66), 0.7)).render(embedder.size, border="edge")
        )
        if rng.random() < 0.35:
            spectacles(rng, lit, face.points[:2])
        scene = cv2.convertScaleAbs(lit)
        scene = washed_out(rng, scene) if rng.random() < 0.5 else scene
        seen = cv2.resize(filmed(rng, scene, (int(rng.integers(45, 112)),) * 2), embedder.size)
        spoiled.append(stock(engines, face.cut_out(seen)))
    weights = onnx.load(embedder.model.checked_path()).graph.initializer
    shift = next(onnx.numpy_helper.to_array(each) for each in weights if each.name == "fc1_beta")
    return np.linalg.qr(np.column_stack([shift.ravel(), unit(np.array(spoiled)).mean(axis=0)]))[0].T


def thresholds(engines: EngineStore, data: Path) -> None:
    lfw, london = (read_pair_set(data / f"faces/{name}/labels.csv") for name in ("lfw", "london"))
    standard = read_pair_set(data / "faces/lfw/pairs.csv")
    places = [lfw.paths.index(path) for path in standard.paths]
    faces = [faces_in(engines, map(picture, each.paths)) for each in (lfw, london)]
    shipped, results = Calibrations.in_force(engines).face.threshold, []
    for name in ("stock", "ours"):
        vectors = [vectors_of(engines, METHODS[name], each) for each in faces]
        wild = Scored(lfw, vectors[0], lfw.people % 2 == 0)
        studio = Scored(london, vectors[1], is_even(london_rows(data)))
        listed = Scored(standard, vectors[0][places], wild.is_unseen[places])
        found = max(
            wild.among("seen").at_fmr(1e-4).threshold, studio.among("seen").at_fmr(1e-3).threshold
        )
        threshold = shipped if name == "ours" else found
        say(f"{name}: half of the people need {found:.4f}; reported at {threshold:.4f}")
        for half in ("unseen", "all"):
            fmrs = [each.among(half).at(threshold).fmr for each in (studio, wild)]
            results.append([name, half, *map(str, [*fmrs, listed.among(half).at(threshold).fnmr])])
        every, lengths = listed.among(), np.linalg.norm(listed.vectors, axis=1)
        shorter = np.minimum(lengths[standard.a], lengths[standard.b])[standard.same]
        say(f"  LFW accuracy {every.best()[0]:.2%}, EER {every.equal_error()}")
        say(f"  Length against score: {spearmanr(shorter, every.genuine.scores)[0]:.2f}")
    table(["Matcher", "People", "FMR, London", "FMR, LFW", "FNMR, LFW's pairs"], results)


def prints(engines: EngineStore, data: Path) -> None:
    pairs, frames, is_unseen = printed_london(data, PRINTS_EACH)
    calibration, results = Calibrations.in_force(engines).face, []
    for name, method in METHODS.items():
        faces = faces_in(engines, frames, looks_once=method is stock)
        say(f"{name}: no face in {faces.count(None)} prints")
        scored = Scored(pairs, vectors_of(engines, method, faces), is_unseen)
        fnmrs = [scored.among(half).at_fmr(1e-3).fnmr for half in ("unseen", "all")]
        trial = try_adapter(calibration, scored.vectors, pairs, 1e-3)
        adapter = (
            f"{trial.before.fnmr} to {trial.after.fnmr}, {'kept' if trial.helps else 'dropped'}"
        )
        results.append([name, *map(str, fnmrs), adapter])
    table(["FNMR at FMR 0.1%", "Unseen people", "All", "With an adapter"], results)
    groups = [("all", True), *pairs.groups("gender"), *pairs.groups("ethnicity")]
    points = [(v, scored.among("all", among)) for v, among in groups]
    table(
        ["At the default threshold", "People", "FMR", "FNMR"],
        (
            [v, str(len(c.genuine.scores) // PRINTS_EACH), str(p.fmr), str(p.fnmr)]
            for v, c in points
            for p in [c.at(calibration.threshold)]
        ),
    )


def main() -> None:
    engines, data = Home().engines(), data_folder()
    shipped = engines["face_embedder"].model.entry.common_directions
    agreement = np.vecdot(shipped, common_directions(engines, data)).round(3)
    say(f"The catalogue's common directions against fresh ones: cosines {agreement}")
    thresholds(engines, data)
    prints(engines, data)


if __name__ == "__main__":
    main()
