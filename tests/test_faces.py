"""Embedding, and our pre- and post-processing against OpenCV's, which the models' makers wrote."""

import cv2
import numpy as np
import pytest

from appliance.face.detection import detect, subject
from appliance.face.embedding import descreened, embed, stacked
from appliance.face.embedding import unit as unit_vector
from appliance.face.matching import embed_printed, pooled
from appliance.images.encode import jpeg
from engines.frame import Frame, View
from export.synth.prints import printed
from export.synth.travellers import holder_photograph, holder_portrait
from tests.support import cli


def test_detection_and_embedding_agree_with_opencv(unit, face_pack):
    engines, frame = unit.engines("onnxruntime"), Frame(holder_photograph()[:256, 60:380].copy())
    detector, embedder = engines["face_detector"], engines["face_embedder"]
    [face] = detect(detector, frame, frame.corners)

    bgr = cv2.cvtColor(frame.pixels, cv2.COLOR_RGB2BGR)
    finder = cv2.FaceDetectorYN.create(str(detector.model.checked_path()), "", frame.size, 0.6)
    recogniser = cv2.FaceRecognizerSF.create(str(embedder.model.checked_path()), "")
    [found] = finder.detect(bgr)[1]
    theirs = cv2.normalize(recogniser.feature(recogniser.alignCrop(bgr, found)), None)[0]

    assert face.points.ravel() - 0.5 == pytest.approx(found[4:14], abs=0.01)
    assert unit_vector(stacked(embedder.run([View(frame, face.alignment)]))[0]) @ theirs > 0.999


def test_a_face_and_its_mirror_image_have_one_vector(engines, face_pack):
    face = subject(engines["face_detector"], Frame(holder_photograph())).cut_out()
    both = [face, face.cut_out(face.frame.pixels[:, ::-1].copy())]
    summed, plain = (unit_vector(embed(engines["face_embedder"], both, n)) for n in (both, ()))
    assert summed[0] @ summed[1] > 0.9999 > 0.99 > plain[0] @ plain[1]


def test_descreening_brings_a_print_nearer_its_photograph_and_leaves_that_alone(engines, face_pack):
    rng, detector, embedder = (
        np.random.default_rng(0),
        engines["face_detector"],
        engines["face_embedder"],
    )
    live = subject(detector, Frame(holder_photograph()))
    prints = [
        subject(detector, Frame(printed(rng, holder_photograph()[:300, 76:376]))) for _ in range(12)
    ]
    prints = list(filter(None, prints))
    clean, wanted = (
        embed_printed(engines, prints),
        unit_vector(embed(embedder, [live]))[0],
    )
    before, after = (unit_vector(each) @ wanted for each in (embed(embedder, prints), clean))
    assert after.mean() > before.mean() + 0.02
    assert descreened(engines["descreener"], [live]) == [live]


def test_a_clear_frame_outweighs_an_unclear_one():
    portrait, frames = np.array([1.0, 0]), np.array([[3.0, 0], [0, 1]])
    assert pooled(None, portrait, frames) == pytest.approx(0.9)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_selfie_matches_any_way_up(home, face_pack, frames, tmp_path, turns):
    paths = tmp_path / "portrait.jpg", tmp_path / "selfie.jpg"
    for path, pixels in zip(paths, (holder_portrait(), np.rot90(frames[0], turns)), strict=True):
        path.write_bytes(jpeg(np.ascontiguousarray(pixels)))
    [row] = cli(home, "face", "match", *paths, "--json").rows
    assert row["match"]
    assert row["score"] > 0.85
