"""Our pre- and post-processing against OpenCV's, which the models' makers wrote."""

import cv2
import pytest

from appliance.face.detection import detect
from appliance.face.matching import embed
from engines.frame import Frame
from export.synth.travellers import holder_photograph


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
    assert embed(embedder, [face])[0] @ theirs > 0.999
