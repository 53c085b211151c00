"""Each thing that the doctor looks at: sound, and then broken in one way."""

import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from appliance.audit.log import AuditLog
from appliance.unit.doctor import camera, machine, setup
from appliance.unit.home import Home
from bordergate.scratch import running_daemon
from export.qualify.known_answers import known_answers
from tests.support import cli

LATER = datetime(2040, 1, 1, tzinfo=UTC)


def failures(findings):
    return {finding.check: finding.detail for finding in findings if finding.result == "failed"}


def test_a_sound_unit_passes_and_a_broken_one_is_told_how_to_mend_each_fault(
    own_home, liveness_pack
):
    done = cli(own_home, "doctor", "--json")
    assert done.returncode == 0
    assert {"camera", "clock", "disk", "trust store", "audit log"} < {r["check"] for r in done.rows}
    assert [r["result"] for r in done.rows if r["check"].startswith("model ")] == ["ok"] * 11
    assert not own_home.audit_db.exists()

    own_home.config.write_text("profil = 1")
    own_home.audit_db.write_text("not a database" * 99)
    shutil.rmtree(own_home.models / "liveness")
    done = cli(own_home, "doctor", "--camera", "/dev/null", "--json")
    failed = [row for row in done.rows if row["result"] == "failed"]
    assert done.returncode == 1
    assert [row["check"] for row in failed] == [
        *("settings", "model liveness_near", "model liveness_wide", "camera", "audit log")
    ]
    assert all(row["mend"] for row in failed)


def test_with_no_face_models_the_document_ones_are_still_tried(tmp_path):
    findings = list(known_answers(Home(tmp_path).engines("onnxruntime")))
    assert [finding.result for finding in findings] == ["ok"] * 7


def test_a_threshold_that_lets_the_impostor_in_fails_the_known_answers(own_home, face_pack):
    manifest = own_home.models / "face/pack.toml"
    manifest.write_text(manifest.read_text().replace("threshold = 0.3", "threshold = -0.3"))
    assert failures(known_answers(own_home.engines("onnxruntime"))) == {
        "model face_embedder": "With onnxruntime fp32, it cannot match the holder alone."
    }


def test_an_engine_that_has_gone_wrong_is_the_only_one_blamed(home, monkeypatch):
    store = home.engines("onnxruntime")
    sound = store["mrz_reader"].infer
    monkeypatch.setattr(store["mrz_reader"], "infer", lambda: {k: -v for k, v in sound().items()})
    assert list(failures(known_answers(store))) == ["model mrz_reader"]


def test_a_damaged_model_is_named(own_home, face_pack):
    (own_home.models / "face/face_embedder.onnx").write_bytes(b"")
    done = cli(own_home, "doctor", "--backend", "onnxruntime", "--json")
    assert done.returncode == 1
    assert any(
        "face_embedder.onnx: the model is missing or damaged" in r["detail"] for r in done.rows
    )


def test_a_clock_behind_the_software_or_the_log_fails(home, monkeypatch):
    monkeypatch.setattr(machine, "is_clock_disciplined", lambda: True)
    assert machine.check_clock(home, LATER).result == "ok"
    assert machine.check_clock(home, datetime(1970, 1, 1, tzinfo=UTC)).result == "failed"
    monkeypatch.setattr(machine.clock, "EARLIEST", datetime(2000, 1, 1, tzinfo=UTC))
    yesterday = datetime.now(UTC) - timedelta(1)
    assert machine.check_clock(home, yesterday).result == "ok"
    with AuditLog(home.audit_db) as log:
        log.append("test", {})
    assert (
        "before the last audit record" in failures([machine.check_clock(home, yesterday)])["clock"]
    )
    monkeypatch.setattr(machine, "is_clock_disciplined", lambda: False)
    assert machine.check_clock(home, LATER).result == "warning"


@pytest.mark.parametrize(
    ("free", "kind", "result"),
    [
        (9e9, "ext4", "ok"),
        (1e9, "ext4", "warning"),
        (1e8, "ext4", "failed"),
        (9e9, "tmpfs", "warning"),
    ],
)
def test_a_full_or_forgetful_disk_is_noticed(home, monkeypatch, free, kind, result):
    mounts = [("/", "overlay"), (str(home.path.resolve()), kind), ("/elsewhere/far/away", "tmpfs")]
    partitions = [SimpleNamespace(mountpoint=point, fstype=each) for point, each in mounts]
    monkeypatch.setattr(machine.psutil, "disk_partitions", lambda all: partitions)
    monkeypatch.setattr(machine.shutil, "disk_usage", lambda _: SimpleNamespace(free=free))
    assert machine.check_disk(home).result == result


def test_a_changed_or_emptied_log_fails(home):
    with AuditLog(home.audit_db) as log:
        log.append("test", {"n": 1})
    assert setup.check_audit(home).result == "ok"
    with closing(sqlite3.connect(home.audit_db, isolation_level=None)) as database:
        database.execute("UPDATE records SET body = '{}'")
    assert "Record 1 was changed" in setup.check_audit(home).detail
    home.audit_db.write_bytes(b"")
    machine.check_clock(home, LATER)
    assert "emptied" in setup.check_audit(home).detail


def test_the_trust_store_is_judged_by_the_profile(home):
    assert setup.check_trust(home, home.profile("demo")).result == "ok"
    assert setup.check_trust(home, home.profile("gate")).result == "warning"
    home.trust.mkdir()
    (home.trust / "copied in.pem").touch()
    assert "is not trusted" in setup.check_trust(home, home.profile("demo")).detail
    (home.trust / "store.json").write_text('{"format": 1, "entr')
    assert setup.check_trust(home, home.profile("demo")).result == "failed"


@pytest.mark.parametrize(
    ("change", "result", "detail"),
    [
        (lambda frames: frames, "ok", "500×480"),
        (lambda frames: [frame // 40 for frame in frames], "failed", "black or white"),
        (lambda frames: frames[:1] * 5, "failed", "repeats one frame"),
        (lambda frames: [frame[:240] for frame in frames], "warning", "only 500×240"),
        (lambda frames: [], "failed", "no run of frames"),
    ],
)
def test_a_dark_frozen_or_small_camera_is_noticed(frames, monkeypatch, change, result, detail):
    monkeypatch.setattr(camera, "_device_frames", lambda _: iter(change(frames)))
    finding = camera.check_camera(camera.Path("/dev/null"))
    assert (finding.result, detail in finding.detail) == (result, True)


def test_a_recording_stands_for_a_camera_and_a_named_one_must_exist(frames, tmp_path):
    video = cv2.VideoWriter(
        str(path := tmp_path / "a.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (500, 480)
    )
    assert camera.check_camera(tmp_path / "video9").result == "failed"
    for frame in frames:
        video.write(np.ascontiguousarray(frame[..., ::-1]))
    video.release()
    assert camera.check_camera(path).detail == "The recording gives moving pictures of 500×480."


def test_health_follows_the_daemon(home):
    assert cli(home, "health").returncode == 1
    with running_daemon(home):
        assert cli(home, "health").returncode == 0
