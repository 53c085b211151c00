"""The liveness signals, their fusion, and who may rely on which."""

import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.audit.log import AuditLog
from appliance.face.calibration import LivenessCalibration
from appliance.face.detection import subject
from appliance.face.liveness import motion, texture
from appliance.face.liveness.evidence import Evidence
from appliance.face.liveness.fusion import fuse
from appliance.images.encode import jpeg
from appliance.lane.offline import OfflineLane
from appliance.unit.settings import Settings
from bordergate.scratch import running_daemon
from engines import geometry
from engines.frame import Frame
from export.synth.travellers import on_a_screen
from tests.support import cli, obstacles, records, verify

DEFAULT = LivenessCalibration(
    threshold=0.5, weights={"minifasnet": 1, "scene": 1}, trusts_scene=False
)
LOGITS = st.floats(-30, 30)


def fused(calibration=DEFAULT, **logits):
    return fuse(Evidence(5, logits, None, False), calibration).score


@given(
    LOGITS, LOGITS, st.floats(0, 30), st.sampled_from(["minifasnet", "scene", "motion", "depth"])
)
def test_no_signal_makes_a_face_safer_by_looking_more_like_an_attack(first, second, more, name):
    logits = {"minifasnet": first, "scene": second, "motion": first, "depth": second}
    every = DEFAULT.model_copy(update={"weights": {**DEFAULT.weights, "motion": 0.5}})
    assert 0 <= fused(every, **logits) <= fused(every, **logits | {name: logits[name] + more}) <= 1


@given(st.floats(1, 30), LOGITS)
def test_the_second_opinion_cannot_overrule_a_clear_alarm(alarm, opinion):
    assert fused(minifasnet=alarm, scene=opinion) >= 0.5


@given(LOGITS, st.floats(0, 30), st.floats(0.01, 0.99))
def test_a_flat_face_fails_at_any_threshold_and_relief_earns_nothing(other, depth, threshold):
    calibration = DEFAULT.model_copy(update={"threshold": threshold})
    seen = {"minifasnet": other, "scene": other}
    assert fused(calibration, **seen, depth=depth) >= threshold
    assert fused(calibration, **seen, depth=-depth - 0.01) == fused(calibration, **seen)


@pytest.fixture(scope="module")
def face(engines, face_pack, frames):
    return subject(engines["face_detector"], Frame(frames[0]))


def head_mm(face):
    """How far a head stands out: an ovoid, with a nose and eye sockets of usual sizes."""
    pixels = np.dstack(np.indices(face.frame.size[::-1])[::-1])
    x, y = geometry.apply(np.linalg.inv(face.alignment), pixels).transpose(2, 0, 1)

    def bump(across, down, wide, tall):
        return np.exp(-(((x - across) / wide) ** 2) - ((y - down) / tall) ** 2)

    ovoid = 80 * np.sqrt((1 - ((x - 56) / 44) ** 2 - ((y - 60) / 64) ** 2).clip(0))
    return ovoid + 22 * bump(56, 69, 8, 13) - 9 * (bump(39, 52, 10, 7) + bump(73, 52, 10, 7))


def depth_file(distances_mm):
    noisy = distances_mm + np.random.default_rng(0).normal(0, 2, distances_mm.shape)
    return cv2.imencode(".png", noisy.clip(0).round().astype(np.uint16))[1].tobytes()


def test_a_depth_frame_stops_a_flat_or_curved_face_and_passes_a_head(home, face, holder):
    head, across = head_mm(face), np.arange(face.frame.size[0]) - face.centre[0]
    sheet = 600 + 0.5 * across + 0 * head
    cases = [
        (600 - head, "ok"),
        ((600 - head)[::2, ::2], "ok"),
        (sheet, "attack_suspected"),
        (sheet + across**2 / 80, "attack_suspected"),
        (sheet + np.abs(across) * 0.6, "attack_suspected"),
        (0 * head, "no_depth"),
        ((600 - head)[:300], "no_depth"),
    ]
    with running_daemon(home, "--profile", "demo") as (client, _):
        for distances, code in cases:
            answer = client.verify([holder.document], holder.frames, depth=depth_file(distances))
            [check] = (check for check in answer.checks if check.name == "liveness")
            assert check.code.replace("second_opinion_only", "ok") == code
            assert (answer.decision == "admit") == (code == "ok")
            assert code == "no_depth" or (check.signals["depth"] < 0.5) == (code == "ok")


def test_a_picture_is_not_taken_for_a_depth_frame(home, face_pack, files, frames, tmp_path):
    (tmp_path / "depth.jpg").write_bytes(jpeg(frames[0]))
    done = cli(home, "verify", *files, "--depth", tmp_path / "depth.jpg")
    assert (done.returncode, "depth.jpg: not a depth frame" in done.stderr) == (2, True)


def test_a_plane_that_moves_is_told_from_a_head_that_turns(engines, face):
    pixels, (ys, xs) = face.frame.pixels, np.indices(face.frame.pixels.shape[:2], np.float32)
    tilt = np.array([[1, 0.03, 14], [0.02, 1, 6], [1e-4, 0, 1]])
    plane = cv2.warpPerspective(pixels, tilt, face.frame.size)
    head = cv2.remap(pixels, xs - np.float32(head_mm(face) * 0.2 + 5), ys, cv2.INTER_LINEAR)

    def planarity(later):
        return motion.planarity([face, subject(engines["face_detector"], Frame(later))])

    assert planarity(plane) > 0
    assert planarity(plane) > planarity(head) + 3
    assert planarity(pixels) is None


def test_a_plain_face_has_one_pattern_in_each_of_six_channels(face):
    plain = replace(face, frame=Frame(np.full_like(face.frame.pixels, 128)))
    shares = texture.histogram([plain]).reshape(6, 59) ** 2
    assert shares.max(axis=1) == pytest.approx(1)
    assert (texture.histogram([face]).reshape(6, 59) ** 2).sum(axis=1) == pytest.approx(1)


def test_each_signal_reaches_the_officer_and_the_log(make_lane, liveness_pack, home, page, frames):
    [check] = (c for c in verify(make_lane(), [page], frames).checks if c.name == "liveness")
    assert list(check.signals) == ["minifasnet", "scene"]
    assert all(f"{name} {score:.2f}" in check.reason for name, score in check.signals.items())
    [record] = records(home, "verification")
    assert [c["signals"] for c in record["checks"] if c["name"] == "liveness"] == [check.signals]


def test_only_the_demo_admits_on_the_second_opinion_and_says_so(own_home, face_pack, page, frames):
    shutil.rmtree(own_home.models / "liveness", ignore_errors=True)
    own_home.profiles.mkdir()
    required = 'required = ["mrz", "expiry", "face_match", "liveness"]\nlog_only = ["specimen"]'
    (own_home.profiles / "site.toml").write_text(required)
    with AuditLog(own_home.audit_db) as log:
        demo, site = (
            OfflineLane(own_home, Settings(profile=name, backend="onnxruntime"), log)
            for name in ("demo", "site")
        )
        admitted = verify(demo, [page], frames)
        [check] = (check for check in admitted.checks if check.name == "liveness")
        assert (admitted.decision, check.code) == ("admit", "second_opinion_only")
        assert "Only the demo profile" in check.reason
        assert obstacles(verify(site, [page], frames)) == {
            "liveness": ("not_supported", "no_model")
        }
        replayed = verify(demo, [page], map(on_a_screen, frames))
        assert obstacles(replayed) == {"liveness": ("failed", "attack_suspected")}
