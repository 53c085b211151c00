import os
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest

from engines import backends, geometry, selection, trials
from engines.errors import EngineError, MissingModelError
from engines.frame import Frame, View
from engines.pack import OWN_PACK, read_pack
from engines.store import EngineStore
from engines.variant import Variant

READER = read_pack(OWN_PACK)["mrz_reader"]
needs_openvino = pytest.mark.skipif("openvino" not in backends.present(), reason="no OpenVINO here")


def test_a_view_samples_where_its_transform_says():
    pixels = np.random.default_rng(0).integers(256, size=(64, 96, 3), dtype=np.uint8)
    frame = Frame(pixels)
    assert np.array_equal(
        View(frame, geometry.translation(5, 7)).render((20, 10)), pixels[7:17, 5:25]
    )
    quarter = pixels.reshape(16, 4, 24, 4, 3).mean(axis=(1, 3))
    assert np.abs(View(frame, geometry.scaling(4)).render((24, 16)) - quarter).max() <= 1
    plain = View(frame, geometry.scaling(4)).render((24, 16), antialias=False)
    assert np.abs(plain - cv2.resize(pixels, (24, 16)).astype(int)).max() <= 1


@pytest.mark.parametrize("name", backends.usable(backends.ON_CPU))
def test_every_back_end_agrees_with_the_reference_and_owns_no_output(name, engines):
    for model in engines.models.values():
        views = trials.probes(model.entry.input.size, 2)
        reference = backends.load(model, backends.REFERENCE, engines.cache_dir).run(views)
        results = backends.load(model, Variant(name, "fp32"), engines.cache_dir).run(views)
        assert trials.drift(results, reference) < 1e-3
        first, second = results
        assert not any(np.shares_memory(first[key], second[key]) for key in first)
        assert trials.drift([first], [second]) > 1e-3


@needs_openvino
def test_a_back_end_that_disagrees_is_not_chosen_however_fast(tmp_path, monkeypatch):
    from engines.backends.openvino import _OpenVinoEngine

    wrong = {"classes": np.zeros((1, 39, 176)), "placement": np.zeros((1, 3, 176))}
    monkeypatch.setattr(_OpenVinoEngine, "infer", lambda _: wrong)
    assert selection.choose(READER, tmp_path, None) == backends.REFERENCE
    with pytest.raises(EngineError, match="differ from the reference"):
        selection.choose(READER, tmp_path, "openvino")


def test_trials_are_kept_until_the_model_changes_or_their_file_is_damaged(tmp_path, monkeypatch):
    runs = []
    monkeypatch.setattr(
        selection,
        "quick_trials",
        lambda m, _: runs.append(m) or [trials.Trial(backends.REFERENCE, 0, 1)],
    )
    assert selection.choose(READER, tmp_path, None) == selection.choose(READER, tmp_path, None)
    assert len(runs) == 1
    next(tmp_path.iterdir()).write_text("[{")
    selection.choose(READER, tmp_path, None)
    selection.choose(
        replace(READER, entry=READER.entry.model_copy(update={"sha256": "0"})), tmp_path, None
    )
    assert len(runs) == 3


def test_a_missing_back_end_or_model_is_an_error(tmp_path, monkeypatch):
    with pytest.raises(MissingModelError, match="models fetch"):
        EngineStore(tmp_path, tmp_path)["face_detector"]
    monkeypatch.setattr(backends, "present", lambda: ["onnxruntime"])
    with pytest.raises(
        EngineError, match=r"openvino: not installed\. Choose --backend onnxruntime"
    ):
        EngineStore(tmp_path, tmp_path, "openvino")


def test_a_changed_model_file_is_never_loaded(tmp_path):
    (tmp_path / READER.entry.file).write_bytes(READER.checked_path().read_bytes() + b"\0")
    with pytest.raises(EngineError, match="damaged"):
        backends.load(replace(READER, folder=tmp_path), backends.REFERENCE, tmp_path)


def test_loading_every_back_end_starts_no_telemetry_and_no_torch(tmp_path):
    program = """
import os, sys
sys.addaudithook(lambda event, _: event.startswith(("socket.", "urllib.")) and os._exit(3))
from engines import backends
import export.fetch.install, export.qualify.checkup, appliance.lane.pipeline
[backends.backend(name).precisions() for name in backends.present()]
print(os.environ["ORT_DISABLE_TELEMETRY"], *(n for n, m in sys.modules.items() if m and ("telemetry" in n or n == "torch")))
"""  # noqa: E501
    environment = {key: value for key, value in os.environ.items() if key != "CI"}
    environment |= {"HOME": str(tmp_path), "ORT_DISABLE_TELEMETRY": "0"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment).split() == [
        b"1"
    ]
    assert list(tmp_path.iterdir()) == []
