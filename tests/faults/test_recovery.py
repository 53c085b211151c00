"""Each fault, against the real daemon: no admit, a clear status, and service once it has gone."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest

from appliance.api.client import LaneError
from appliance.images.encode import jpeg
from appliance.unit.home import Home
from export.synth.specimen import Holder, passport_page
from export.synth.travellers import holder_portrait
from tests.lanes import TECHNICIAN, RunningLane, queue_held, until
from tests.logs import write
from tests.support import cli, eventually, obstacles, records, saved, verdict_on

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("liveness_pack")]
NOT_RECORDED = {"audit": ("aborted", "not_recorded")}


def verified(lane, holder, **options):
    return lane.client.verify([holder.document], holder.frames, **options)


def assert_serves(lane, holder):
    lane.client.wait_until_ready()
    answer = verified(lane, holder)
    assert (answer.decision, verdict_on(lane.home).error) == ("admit", None)
    assert answer.audit_id in [row["audit_id"] for row in lane.records()]


def assert_closed(lane, cause, told):
    eventually(lambda: lane.overview().closed == cause and not lane.client.is_ready())
    assert told in lane.console.health(TECHNICIAN).to_do[0]
    assert f'bordergate_fault{{cause="{cause}"}} 1.0' in lane.console.metrics(TECHNICIAN)
    with pytest.raises(LaneError, match=cause):
        list(lane.client.session())


def worker_of(lane):
    [worker] = psutil.Process(lane.process.pid).children()
    return worker


@contextmanager
def present(path):
    path.touch()
    yield
    path.unlink()


def test_a_full_disk(unit, holder, request):
    if not os.environ.get("HAS_OWN_MOUNTS"):
        if subprocess.run(["unshare", "-rm", "true"]).returncode:
            pytest.skip("this system allows no user namespace")
        again = ["unshare", "-rm", sys.executable, "-m", "pytest", "-q", request.node.nodeid]
        assert not subprocess.run(again, env=os.environ | {"HAS_OWN_MOUNTS": "1"}).returncode
        return
    with TemporaryDirectory() as outside, TemporaryDirectory() as small:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=20m", "small", small], check=True)
        home = Home(Path(small, "home"))
        home.models.symlink_to(unit.models)
        (home.path / "daemon.log").symlink_to(Path(outside, "log"))
        with RunningLane(home) as lane:
            assert_serves(lane, holder)
            with suppress(OSError):
                Path(small, "filler").write_bytes(bytes(21_000_000))
            assert obstacles(verified(lane, holder)) == NOT_RECORDED
            assert_closed(lane, "audit", "disk is full")
            Path(small, "filler").unlink()
            assert_serves(lane, holder)
            eventually(lambda: [row["reason"] for row in records(home, "outage")] == ["audit"])
        subprocess.run(["umount", small], check=True)


def _overwritten(at, length):
    def spoil(path):
        with path.open("r+b") as file:
            file.seek(at)
            file.write(b"\xa5" * length)

    return spoil


_SPOILERS = {
    "read-only": lambda path: path.chmod(0o400),
    "not a database": _overwritten(0, 100),
    "damaged": _overwritten(20 * 4096, 4096),
    "emptied": lambda path: os.truncate(path, 0),
    "No such file": lambda path: path.rename(path.with_name("moved")),
}


def test_a_database_that_is_read_only_damaged_or_gone(home, holder):
    write(home, 40, filler="x" * 3000)
    with RunningLane(home) as lane:
        for number, (told, spoil) in enumerate(_SPOILERS.items(), 1):
            assert_serves(lane, holder)
            eventually(lambda n=number: len(records(home, "outage")) == n - 1)
            whole = home.audit_db.read_bytes()
            spoil(home.audit_db)
            assert obstacles(verified(lane, holder)) == NOT_RECORDED, told
            assert_closed(lane, "audit", told)
            if told == "read-only":
                home.audit_db.chmod(0o600)
            elif home.audit_db.exists():
                home.audit_db.write_bytes(whole)
            else:
                (home.path / "moved").rename(home.audit_db)
        assert_serves(lane, holder)
        assert lane.story() == [("verification", "admit")] * (len(_SPOILERS) + 1)


def test_damage_from_before_the_start_is_found(home, holder):
    write(home, 40, filler="x" * 3000)
    _SPOILERS["damaged"](home.audit_db)
    environment = os.environ | {"BORDERGATE_HOME": str(home.path)}
    command = [sys.executable, "-m", "bordergate", "serve", "--no-pages", "--profile", "demo"]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as daemon:
        told = next(line for line in daemon.stderr if "nobody is admitted" in line)
        assert ("damaged" in told, cli(home, "health").returncode) == (True, 1)
        daemon.terminate()


def test_a_deleted_journal_loses_no_record(home, holder):
    with RunningLane(home) as lane:
        verified(lane, holder)
        (home.path / "audit.db-wal").unlink()
        assert_serves(lane, holder)
        lane.process.kill()
    assert (lane.story(), verdict_on(home).valid) == ([("verification", "admit")] * 2, True)


def test_a_damaged_or_missing_model(own_home, holder):
    pack, aside = own_home.models / "face", own_home.path / "aside"
    shutil.copytree(pack, aside)
    with RunningLane(own_home) as lane:
        assert_serves(lane, holder)
        _overwritten(5000, 4)(pack / "face_embedder.onnx")
        worker_of(lane).kill()
        assert_closed(lane, "models", "face_embedder.onnx: the model is missing or damaged")
        with pytest.raises(LaneError, match=r"UNAVAILABLE.*damaged"):
            verified(lane, holder)
        shutil.rmtree(pack)
        lane.client.wait_until_ready()
        answer = verified(lane, holder)
        assert (answer.decision, obstacles(answer)["face_match"][1]) == ("refer", "no_model")
        assert "Models are missing (face)" in lane.console.health(TECHNICIAN).to_do[0]
        aside.rename(pack)
        eventually(lambda: len(records(own_home, "start")) == 3)
        assert_serves(lane, holder)


def test_nan_from_any_engine_that_a_decision_rests_on(home, holder, injecting):
    roles = ("mrz_locator", "mrz_reader", "face_detector", "face_embedder", "liveness_near", "eyes")
    with RunningLane(home) as lane:
        for role in roles:
            with present(home.path / f"nan-{role}"):
                answer = verified(lane, holder)
            reasons = " ".join(check.reason for check in answer.checks if check.code == "error")
            assert (answer.decision, f"{role}: " in reasons, "NaN" in reasons) == ("refer", 1, 1)
            assert_serves(lane, holder)


def test_a_hung_stage(home, holder, injecting):
    with RunningLane(home, deadline_ms=3000) as lane:
        assert_serves(lane, holder)
        stuck = worker_of(lane)
        with present(home.path / "hang-face_embedder"):
            answer = verified(lane, holder)
            assert (answer.decision, obstacles(answer)["face_match"][1]) == ("refer", "deadline")
            eventually(lambda: not (stuck.is_running() or lane.client.is_ready()))
        assert_serves(lane, holder)


def test_a_dead_camera(home, holder, tmp_path):
    frames = saved(tmp_path / "frames", {f"{n}.jpg": f for n, f in enumerate(holder.frames)})
    with RunningLane(home, devices={"camera": str(frames)}) as lane:
        eventually(lambda: not lane.overview().closed)
        with lane.client.session() as call:
            until(call, "document")
            frames.rename(tmp_path / "unplugged")
            eventually(lambda: lane.overview().closed == "camera")
            call.send_document([holder.document])
            until(call, "face")
            call.send_action("leave")
            assert not until(call, "cleared").decision
        with pytest.raises(LaneError, match="camera"):
            list(lane.client.session())
        (tmp_path / "unplugged").rename(frames)
        eventually(lambda: not lane.overview().closed)
        with lane.client.session() as call:
            call.send_document([holder.document])
            assert until(call, "passage").decision == "admit"
        assert lane.story()[:2] == [("abandoned", "cancelled"), ("verification", "admit")]


_VANISHING = """
import sys, time
from appliance.api.client import Client
from pathlib import Path
call = Client(sys.argv[1]).session()
call.send_document([Path(sys.argv[2]).read_bytes()])
print(next(update.phase for update in call if update.phase == "face"), flush=True)
time.sleep(600)
"""


def test_a_client_that_vanishes(home, holder, tmp_path):
    (page := tmp_path / "page.jpg").write_bytes(holder.document)
    with RunningLane(home, queue_length=0, lane={"walk_away_s": 3}) as lane:
        program = [sys.executable, "-c", _VANISHING, home.socket, page]
        with subprocess.Popen(program, stdout=subprocess.PIPE, text=True) as client:
            assert client.stdout.readline() == "face\n"
            client.kill()
        eventually(lambda: lane.story() == [("abandoned", "walked_away")])
        with queue_held(lane, 1), pytest.raises(LaneError, match="RESOURCE_EXHAUSTED"):
            verified(lane, holder)
        assert_serves(lane, holder)


def test_a_clock_that_jumps_back(home, holder, injecting):
    page = jpeg(passport_page(Holder(date.today() + timedelta(10)), holder_portrait()))
    with RunningLane(home) as lane:
        assert lane.client.verify([page], holder.frames).decision == "admit"
        with present(home.path / "days=-1"):
            assert obstacles(verified(lane, holder)) == {"clock": ("failed", "clock_behind")}
            assert_closed(lane, "clock", "gone back")
        assert_serves(lane, holder)
        with present(home.path / "days=20"):
            assert set(obstacles(lane.client.verify([page], holder.frames))) == {"expiry"}
        assert set(obstacles(lane.client.verify([page], holder.frames))) == {"expiry", "clock"}
        assert_closed(lane, "clock", "accept-clock")
        assert cli(home, "audit", "accept-clock").returncode == 0
        assert_serves(lane, holder)
