"""`models import`, and our pre- and post-processing against the insightface package's."""

import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from insightface.model_zoo import get_model

from appliance.errors import InputError
from appliance.face.calibration import FaceCalibration, face_history
from appliance.face.detection import detect
from appliance.face.embedding import embed, unit
from engines import graphs
from engines.frame import Frame
from engines.store import EngineStore
from export.fetch import imported
from export.synth.travellers import holder_photograph
from tests import insightface_packs as packs
from tests.support import cli


@pytest.fixture
def pack(engines, face_pack, tmp_path):
    (folder := tmp_path / "buffalo").mkdir()
    packs.scrfd_from_yunet(folder / "det.onnx", engines.models["face_detector"].checked_path())
    packs.arcface_from_sface(folder / "rec.onnx", engines.models["face_embedder"].checked_path())
    packs.landmarks(folder / "2d106det.onnx")
    return folder


@pytest.fixture(scope="module")
def frame():
    return Frame(holder_photograph()[:256, 60:380].copy())


def installed(pack):
    imported.install(pack, pack.parent / "models")
    return EngineStore(pack.parent / "models", pack.parent / "engines", "onnxruntime")


def theirs(path):
    return get_model(str(path), providers=["CPUExecutionProvider"])


@pytest.mark.parametrize("is_batched", [False, True])
def test_detection_agrees_with_insightface(pack, frame, is_batched):
    packs.random_scrfd(pack / "det.onnx", is_batched)
    detector = installed(pack)["face_detector"]
    ours = sorted(detect(detector, frame, frame.corners), key=lambda face: -face.score)
    boxes, points = theirs(pack / "det.onnx").detect(frame.pixels[..., ::-1], (320, 256))
    centres = (boxes[:, :2] + boxes[:, 2:4]) / 2
    is_inside = ((centres >= 0) & (centres <= frame.size)).all(axis=1)
    boxes, points = boxes[is_inside], points[is_inside]
    # insightface adds a pixel to each side of a box, so an overlap near the limit can differ.
    assert len(boxes) == pytest.approx(len(ours), rel=0.03)
    found = np.array([[face.score / 1.17, *face.points.ravel() - 0.5] for face in ours])
    wanted = np.column_stack([boxes[:, 4], points.reshape(-1, 10)])
    assert (np.abs(found[:, None] - wanted).max(axis=2).min(axis=0) < 0.001).mean() > 0.95


@pytest.mark.parametrize("scales_itself", [False, True])
def test_alignment_and_embedding_agree_with_insightface(pack, engines, frame, scales_itself):
    if scales_itself:
        shutil.copy(engines.models["face_embedder"].checked_path(), pack / "rec.onnx")
    store, bgr = installed(pack), frame.pixels[..., ::-1].copy()
    [face] = detect(store["face_detector"], frame, frame.corners)
    [box], [points] = theirs(pack / "det.onnx").detect(bgr, (320, 256))
    recogniser = theirs(pack / "rec.onnx")
    assert recogniser.input_std == (1 if scales_itself else 127.5)
    assert face.box[[0, 2]].ravel() == pytest.approx(box[:4], abs=0.01)
    wanted = recogniser.get(bgr, SimpleNamespace(kps=points))
    assert unit(embed(store["face_embedder"], [face], mirrored=())[0]) @ unit(wanted) > 0.9999


def test_imported_models_can_be_exported_for_a_gpu(pack):
    packs.random_scrfd(pack / "det.onnx", False)
    store = installed(pack)
    models = [store.models[role] for role in ("face_detector", "face_embedder")]
    assert [graphs.gpu_batch(model) for model in models] == [1, 6]
    assert all(graphs.export(m, "fp16", store.cache_dir, graphs.gpu_batch(m)) for m in models)


def test_a_manifest_chooses_the_files_and_their_scaling(pack, engines, frame):
    shutil.copy(engines.models["face_embedder"].checked_path(), pack / "other.onnx")
    with pytest.raises(InputError, match=r"more than one ArcFace recogniser \(other.onnx, rec"):
        installed(pack)
    recognition = {"file": "other.onnx", "preprocessing": "embedded"}
    tasks = {"detection": {"file": "det.onnx"}, "recognition": recognition}
    (pack / "manifest.json").write_text(json.dumps({"manifest_version": 2, "tasks": tasks}))
    assert installed(pack).models["face_embedder"].entry.source == "other.onnx"
    recognition["sha256"] = "0" * 64
    (pack / "manifest.json").write_text(json.dumps({"manifest_version": 2, "tasks": tasks}))
    with pytest.raises(InputError, match="does not have the sha256"):
        installed(pack)


def test_a_pack_that_cannot_be_imported_leaves_the_last_one(pack):
    before = installed(pack).models
    (pack / "rec.onnx").write_bytes((pack / "rec.onnx").read_bytes()[:9999])
    with pytest.raises(InputError, match=r"rec.onnx: it cannot be imported"):
        installed(pack)
    assert EngineStore(pack.parent / "models", pack.parent).models == before


@pytest.mark.slow
def test_a_pack_shows_its_licence_and_admits_only_once_calibrated(own_home, pack, files):
    def verified():
        [row] = cli(own_home, "verify", *files, "--backend", "onnxruntime", "--json").rows
        return row["decision"], next(c["code"] for c in row["checks"] if c["name"] == "face_match")

    assert "non-commercial research only" in cli(own_home, "models", "import", pack).stdout
    (pack / "LICENSE.md").write_text("Apache License [bold]2.0")
    archive = shutil.make_archive(pack, "zip", pack.parent, pack.name)
    assert "Apache License [bold]2.0" in cli(own_home, "models", "import", archive).stdout
    assert verified() == ("refer", "not_calibrated")
    assert cli(own_home, "calibrate", "revert", "face", 0).returncode == 2
    face_history(own_home.engines()).add(FaceCalibration(threshold=0.45, least_coherence=0.35), "")
    assert verified() == ("admit", "ok")
    assert "calibrate revert face" in cli(own_home, "models", "remove").stdout
    assert verified() == ("refer", "not_calibrated")
    cli(own_home, "calibrate", "revert", "face", 0)
    assert verified() == ("admit", "ok")
