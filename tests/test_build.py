"""`engines build`: what passes, what does not, and what is then in use."""

from datetime import date

import numpy as np
import onnxruntime
import pytest

from appliance.document.mrz.layouts import ALPHABET
from appliance.images.encode import jpeg
from appliance.unit.home import Home
from engines import backends, nvml, selection
from engines.backends import onnxruntime_gpu
from engines.engine import Engine
from engines.errors import EngineError
from engines.trials import Trial, Verdict
from engines.variant import Variant
from export.fetch.catalogue import read_catalogue
from export.qualify import build
from export.qualify.cases import site_pictures, specimens
from export.qualify.jury import Jury
from export.synth import travellers
from export.synth.specimen import Holder, passport_page
from tests.support import cli


class Bent(Engine):
    """The reference, with one output changed."""

    def __init__(self, engines, role, name, bend):
        super().__init__(engines.models[role], Variant("bent", "fp32"))
        self._true = backends.load(self.model, backends.REFERENCE, engines.cache_dir)
        self._name, self._bend = name, bend

    def _run(self, views):
        [outputs] = self._true.run(views)
        outputs[self._name] = self._bend(outputs[self._name])
        return {name: array[None] for name, array in outputs.items()}


@pytest.fixture(scope="module")
def jury(engines):
    return Jury(engines, specimens()[:3])


# A direction that the matcher takes out, so that no score changes with it.
UNHEEDED = np.array(read_catalogue()["face"]["face_embedder"].common_directions[0])


def swap_m_and_n(classes):
    m, n = ALPHABET.index("M"), ALPHABET.index("N")
    classes[[m, n]] = classes[[n, m]]
    return classes


@pytest.mark.parametrize(
    ("role", "name", "bend", "fault"),
    [
        ("mrz_reader", "classes", swap_m_and_n, "holder: other characters"),
        ("mrz_reader", "classes", lambda x: x * np.nan, "NaN or infinity"),
        ("mrz_locator", "heat", lambda x: x - 50, "holder: another verdict on the MRZ"),
        ("mrz_reader", "classes", lambda x: x * 1.1, "differ from the reference by 10%"),
        ("face_embedder", "fc1", lambda x: x[::-1], "face_match scores"),
        ("face_embedder", "fc1", lambda x: x + 3 * UNHEEDED, "a cosine drift of"),
        ("liveness_near", "classes", lambda x: x[[1, 0, 2]], "holder: liveness scores"),
    ],
)
def test_an_engine_that_changes_a_task_output_is_refused(engines, jury, role, name, bend, fault):
    if role not in engines.models:
        pytest.skip("its weights could not be had")
    assert jury.judge({role: Bent(engines, role, name, lambda x: x)}).fault is None
    assert fault in jury.judge({role: Bent(engines, role, name, bend)}).fault


def test_the_fastest_that_passed_wins_within_the_named_back_end():
    trials = [
        Trial(backends.REFERENCE, 0, 9),
        Trial(Variant("openvino", "fp32"), 0, 5),
        Trial(Variant("tensorrt", "fp32"), 0, 2),
        Trial(Variant("tensorrt", "fp16"), fault="NaN"),
        Trial(Variant("onnxruntime", "int8"), 0.01, 4),
    ]
    names = (None, "openvino", "onnxruntime")
    assert [selection.winner("m", trials, name).ms for name in names] == [2, 5, 9]
    with pytest.raises(EngineError, match="tensorrt fp16: it cannot run m: NaN"):
        selection.winner("m", trials[3:], "tensorrt")
    with pytest.raises(
        EngineError, match=r"not built for this unit\. Run `bordergate engines build`"
    ):
        selection.winner("m", trials, "onnxruntime-gpu")


@pytest.mark.skipif("openvino" not in backends.present(), reason="no OpenVINO here")
def test_of_winners_that_fail_together_the_furthest_from_the_reference_gives_way(engines):
    class Strict:
        def judge(self, given):
            return Verdict(
                fault=None if backends.REFERENCE in [e.variant for e in given.values()] else "no"
            )

    quick = Variant("openvino", "fp32")
    results = {
        role: [Trial(backends.REFERENCE, 0, 9), Trial(quick, drift, 1)]
        for role, drift in (("outline", 0.01), ("mrz_reader", 0.02))
    }
    build.settle(engines, Strict(), results)
    winners = {role: selection.winner(role, each, None).variant for role, each in results.items()}
    assert winners == {"outline": quick, "mrz_reader": backends.REFERENCE}


def in_use(rows):
    return [(row["model"], row["backend"], row["precision"]) for row in rows]


@pytest.mark.slow
def test_build_records_winners_that_list_then_shows(own_home):
    assert not any(row["built"] for row in cli(own_home, "engines", "list", "--json").rows)
    built = cli(own_home, "engines", "build", "--json")
    assert built.returncode == 0
    assert "] mrz_reader, onnxruntime fp32" in built.stderr
    for row in built.rows:
        assert row["ms"] == min(trial["ms"] for trial in row["trials"] if not trial["fault"])
        assert "int8" not in [trial["precision"] for trial in row["trials"]]
    listed = cli(own_home, "engines", "list", "--json").rows
    assert in_use(listed) == in_use(built.rows)
    assert all(row["built"] for row in listed)
    assert cli(own_home, "engines", "build", "--if-stale", "--json").rows == []


@pytest.mark.slow
def test_int8_is_kept_only_where_it_holds_on_pictures_that_it_was_not_calibrated_on(tmp_path):
    home, folder = Home(tmp_path / "home"), tmp_path / "pictures"
    (folder / "pages").mkdir(parents=True)
    for number in range(20):
        holder = Holder(date(2032, 1, 1 + number), number=f"K{number:02}7Q4Z18")
        page = travellers.on_a_desk(passport_page(holder, travellers.holder_portrait()))
        (folder / f"pages/{number}.JPG").write_bytes(jpeg(page))
    rows = cli(home, "engines", "build", "--calibration", folder, "--json").rows
    tried = [trial for row in rows for trial in row["trials"] if trial["precision"] == "int8"]
    assert any(trial["fault"] is None and 0.005 < trial["drift"] < 0.06 for trial in tried)
    assert sum(path.stat().st_size for path in home.engine_cache.iterdir()) < 50_000

    exported = cli(home, "engines", "export", "--out", tmp_path, "--calibration", folder, "--json")
    outcomes = [row for row in exported.rows if row["precision"] == "int8"]
    assert all(bool(row["path"]) != bool(row["fault"]) for row in outcomes)
    assert len(list(tmp_path.glob("*-int8.onnx"))) == sum(not row["fault"] for row in outcomes) > 0

    for path in home.engine_cache.glob("*.ranges"):
        path.unlink()
    listed = cli(home, "engines", "list", "--json").rows
    # With no face pack, the face networks saw no picture, and had no ranges to lose.
    calibrated = [row for row in listed if row["model"].startswith(("outline", "mrz"))]
    assert not any(row["built"] or row["precision"] == "int8" for row in calibrated)


def test_a_sites_pictures_are_halved_and_lose_their_names(tmp_path):
    for number in range(300):
        (tmp_path / f"Eriksson {number:03}.jpg").touch()
    first, second = site_pictures(tmp_path)
    assert len({case.page for case in first} ^ {case.page for case in second}) == 200
    assert [case.name for case in first[:2]] == ["picture 1", "picture 4"]


def test_too_small_a_calibration_folder_is_refused(home, tmp_path):
    (tmp_path / "one.jpg").touch()
    done = cli(home, "engines", "build", "--calibration", tmp_path)
    assert done.returncode == 2
    assert "Give 20 or more" in done.stderr


@pytest.mark.filterwarnings("ignore:Specified provider")
@pytest.mark.skipif("onnxruntime-gpu" in backends.usable(), reason="it can run here")
def test_onnxruntime_gpu_never_drops_to_the_cpu(engines, monkeypatch):
    with pytest.raises(EngineError, match=r"on the GPU|on the CPU"):
        onnxruntime_gpu.load(engines.models["outline"], Variant("onnxruntime-gpu", "fp32"), None)
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CPUExecutionProvider"])
    with pytest.raises(EngineError, match="overwritten"):
        onnxruntime_gpu.identity()
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    monkeypatch.setattr(nvml, "gpu_name", lambda: None)
    with pytest.raises(EngineError, match="no CUDA device"):
        onnxruntime_gpu.identity()
