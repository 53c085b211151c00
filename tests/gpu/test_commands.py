"""The commands and the daemon on the GPU, with TensorRT stood in and with the real one."""

import os
import shutil
import subprocess
import sys
from contextlib import closing
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from pydantic import TypeAdapter

from appliance.document.scan import Scan
from appliance.face.calibration import Calibrations
from appliance.images.file import ImageFile
from appliance.images.footage import Stills
from appliance.lane.pipeline import Examination
from appliance.unit.home import Home
from bordergate.scratch import DAEMON_LOG, running_daemon
from engines import backends
from engines.selection import Record
from tests.gpu.support import FP32, STAND_IN
from tests.support import cli, eventually, obstacles


@pytest.fixture(scope="module", params=["stood in", "installed"])
def tensorrt(request, gpu):
    if request.param == "installed":
        probe = subprocess.run([sys.executable, "-c", "import tensorrt"], capture_output=True)
        if probe.returncode or gpu.name.startswith("Simulated"):
            pytest.skip("this needs a card, and TensorRT")
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "stood in":
            paths = filter(None, [str(STAND_IN), os.environ.get("PYTHONPATH")])
            patch.setenv("PYTHONPATH", os.pathsep.join(paths))
        yield request.param


@pytest.fixture(scope="module")
def built(tensorrt, unit, face_pack):
    """A unit whose first `serve` has built it."""
    with TemporaryDirectory(prefix="bordergate-") as folder:
        home = Home(Path(folder))
        home.models.symlink_to(unit.models)
        home.config.write_text('backend = "tensorrt"\nprofile = "demo"\ndeadline_ms = 60000')
        before = cli(home, "engines", "list")
        assert before.returncode == 2
        assert "not built for this unit. Run `bordergate engines build`" in before.stderr
        with running_daemon(home):
            assert "face_embedder, tensorrt fp16" in (home.path / DAEMON_LOG).read_text()
        yield home


@pytest.fixture
def home(built):
    with TemporaryDirectory(prefix="bordergate-") as folder:
        home = Home(Path(folder))
        home.models.symlink_to(built.models)
        shutil.copytree(built.engine_cache, home.engine_cache)
        shutil.copy(built.config, home.config)
        yield home


def test_every_model_agrees_with_the_reference_in_fp32_and_fp16(built):
    records = [
        TypeAdapter(Record).validate_json(p.read_bytes()) for p in built.engine_cache.glob("*.json")
    ]
    trials = [t for record in records for t in record.trials if t.variant.backend == "tensorrt"]
    assert len(trials) == 2 * len(records) >= 12
    assert [trial for trial in trials if trial.fault or trial.drift > 0.02] == []


def test_list_and_doctor_show_the_gpu(built, gpu):
    rows = cli(built, "engines", "list", "--json").rows
    assert {(row["backend"], gpu.name in row["device"], row["built"]) for row in rows} == {
        ("tensorrt", True, True)
    }
    findings = {row["check"]: row for row in cli(built, "doctor", "--json").rows}
    for row in rows:
        assert findings[f"model {row['model']}"]["result"] == "ok"
        assert "tensorrt" in findings[f"model {row['model']}"]["detail"]


def test_damaged_plans_are_rebuilt_before_the_daemon_is_ready_and_never_after(home, holder):
    for plan in home.engine_cache.glob("*.plan"):
        plan.write_bytes(plan.read_bytes()[:1000])

    def stamps():
        return {path: path.stat() for path in home.engine_cache.glob("*.plan")}

    with running_daemon(home) as (client, _):
        ready = stamps()
        answer = client.verify([holder.document], holder.frames * 2)
        assert stamps() == ready
    assert sum(stat.st_size > 1000 for stat in ready.values()) == len(ready) // 2
    assert answer.backend == "tensorrt"
    assert not obstacles(answer)


def test_a_session_takes_turns_between_the_document_and_the_frames(home, holder):
    with running_daemon(home) as (client, _), client.session() as call:
        call.send_document([holder.document])
        call.send_frames(*holder.frames)
        update = next(each for each in call if each.decision)
    assert (update.decision, update.answer.backend) == ("admit", "tensorrt")


def test_without_its_gpu_a_unit_stops_or_says_so(home):
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    done = cli(home, "serve", **hidden)
    assert done.returncode == 2
    assert "tensorrt: no CUDA device found (CUDA_ERROR_NO_DEVICE)" in done.stderr
    home.config.unlink()
    done = cli(home, "engines", "list", "--json", **hidden)
    assert "Running without the GPU. tensorrt: no CUDA device" in done.stderr
    assert "tensorrt" not in {row["backend"] for row in done.rows}
    done = cli(home, "doctor", "--json", **hidden)
    assert [row["result"] for row in done.rows if row["check"] == "back end tensorrt"] == ["failed"]


def test_another_gpu_makes_the_build_stale(home, simulator):
    done = cli(home, "engines", "list", SIMULATED_GPU="Thor")
    assert done.returncode == 2
    assert "not built for this unit" in done.stderr


def test_a_gpu_fault_refers_one_traveller_and_replaces_the_worker(
    home, holder, simulator, monkeypatch
):
    monkeypatch.setenv("SIMULATED_FAULT_FILE", str(trigger := home.path / "fault"))
    with running_daemon(home) as (client, _):
        assert not obstacles(client.verify([holder.document], holder.frames))
        trigger.touch()
        answer = client.verify([holder.document], holder.frames)
        assert (answer.decision, obstacles(answer)["mrz"]) == ("refer", ("aborted", "error"))
        eventually(lambda: "starting another" in (home.path / DAEMON_LOG).read_text())
        eventually(lambda: not client.is_ready())
        client.wait_until_ready()
        assert not obstacles(client.verify([holder.document], holder.frames))


def test_a_verification_uploads_each_picture_once_and_leaves_none_behind(
    engines, holder, simulator, tmp_path
):
    objects = simulator.simulator_objects()
    loaded = {role: backends.load(model, FP32, tmp_path) for role, model in engines.models.items()}
    scan = Scan([ImageFile("page", holder.document)])
    live = Stills.of([ImageFile("frame", frame) for frame in holder.frames])
    with closing(engines.using(loaded)) as store:
        list(Examination(store, Calibrations.in_force(store), scan, live, date.today()).steps())
        sent, allocations = (
            simulator.simulator_uploaded_bytes(),
            simulator.simulator_calls(b"cuMemAlloc"),
        )
        list(Examination(store, Calibrations.in_force(store), scan, live, date.today()).steps())
        redrawn = simulator.simulator_uploaded_bytes() - sent - 3 * (1600 * 1200 + 5 * 500 * 480)
        # The portrait and its ghost, if they were descreened.
        assert redrawn / (3 * 112 * 112) in (0, 1, 2)
        assert simulator.simulator_calls(b"cuMemAlloc") == allocations
    assert simulator.simulator_objects() == objects
