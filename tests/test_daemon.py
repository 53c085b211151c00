"""The real `bordergate serve`. A stuck worker is made by stopping its process."""

import ctypes
import signal
import sqlite3
import stat
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import closing

import grpc
import psutil
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from appliance.api.client import Client, LaneError
from appliance.api.messages import address
from appliance.unit.home import Home
from bordergate.scratch import DAEMON_LOG, running_daemon, scratch_home
from engines.pack import OWN_PACK
from tests.support import cli, eventually, obstacles, records, verdict_on


def worker_of(daemon):
    [worker] = psutil.Process(daemon.pid).children()
    return worker


def refusal(call, *arguments, **options):
    with pytest.raises(LaneError) as caught:
        call(*arguments, **options)
    return caught.value.code.name, str(caught.value)


def codes(answer):
    return [(check.name, check.code) for check in answer.checks]


def record_count(home):
    assert verdict_on(home).valid
    return len(records(home, "verification"))


@pytest.fixture(scope="module")
def shared(unit):
    with scratch_home(unit) as home:
        home.config.write_text('profile = "demo"\nqueue_length = 1\ndeadline_ms = 60000')
        with running_daemon(home) as (client, daemon):
            yield home, client, daemon


def test_the_holder_is_admitted_and_on_record(shared, holder, liveness_pack):
    home, client, _ = shared
    answer = client.verify([holder.document], holder.frames)
    assert (answer.decision, answer.profile, obstacles(answer)) == ("admit", "demo", {})
    assert answer.audit_id == records(home)[-1]["audit_id"]


def test_health_and_reflection_are_standard_and_the_socket_is_private(shared):
    home, *_ = shared
    with grpc.insecure_channel(address(home.socket)) as channel:
        reply = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert reply.status == health_pb2.HealthCheckResponse.SERVING
        descriptors = ProtoReflectionDescriptorDatabase(channel)
        assert "bordergate.v1.Lane" in descriptors.get_services()
        [lane] = descriptors.FindFileContainingSymbol("bordergate.v1.Lane").service
        assert [method.name for method in lane.method] == ["Verify", "Examine", "Session"]
    assert stat.S_IMODE(home.socket.stat().st_mode) == 0o600


def test_infrared_and_ultraviolet_pictures_reach_their_checks(shared, holder):
    _, client, _ = shared
    page, frames = holder.document, holder.frames
    answer = client.verify([page], frames, infrared=page, ultraviolet=page)
    lights = {c.name: c.code for c in answer.checks if c.stage == "lights"}
    assert (answer.decision, lights) == ("refer", {"infrared": "ok", "ultraviolet": "bright_paper"})
    code, message = refusal(client.verify, [page], frames, infrared=b"")
    assert (code, "infrared: the file is empty" in message) == ("INVALID_ARGUMENT", True)


def test_bad_input_is_invalid_argument_with_the_cause(shared, holder, face_pack):
    home, client, _ = shared
    page, frame, before = holder.document, holder.frames[0], record_count(home)
    for documents, frames, cause in [
        ([b"hello"], [frame], "documents[0]: not an image"),
        ([page[:9000]], [frame], "documents[0]: the JPEG is truncated"),
        ([page], [frame, b""], "frames[1]: the file is empty"),
        ([page], [frame, frame[:2000]], "frames[1]: the JPEG is truncated"),
        ([], [frame], "0 pages"),
        ([page] * 13, [frame], "13 pages"),
        ([page], [], "0 live frames"),
        ([page], [b"x"] * 1001, "1001 live frames"),
    ]:
        code, message = refusal(client.verify, documents, frames)
        assert code == "INVALID_ARGUMENT"
        assert cause in message
    assert record_count(home) == before


def test_a_clients_deadline_refers_and_the_late_result_reaches_nobody(shared, holder):
    _, client, daemon = shared
    worker = worker_of(daemon)
    worker.suspend()
    try:
        late = client.verify([holder.document], holder.frames, timeout_s=3)
        waiting = refusal(client.verify, [holder.document], holder.frames, timeout_s=0.5)
    finally:
        worker.resume()
    assert (late.decision, {check.code for check in late.checks}) == ("refer", {"deadline"})
    assert waiting[0] == "DEADLINE_EXCEEDED"
    following = client.verify([holder.frames[0]], holder.frames)
    assert (obstacles(following)["mrz"], following.audit_id) == (
        ("undetermined", "no_mrz"),
        late.audit_id + 1,
    )
    assert worker_of(daemon) == worker


def test_a_full_queue_refuses_at_once_and_serves_those_in_it(shared, holder):
    _, client, daemon = shared
    worker = worker_of(daemon)
    worker.suspend()
    with ThreadPoolExecutor(3) as pool:
        calls = [pool.submit(client.verify, [holder.document], holder.frames) for _ in range(3)]
        [refused], held = wait(calls, return_when=FIRST_COMPLETED)
        assert client.is_ready()
        worker.resume()
    assert refusal(refused.result)[0] == "RESOURCE_EXHAUSTED"
    assert [call.result().checks[0].result for call in held] == ["passed"] * 2


def test_a_locked_log_refers_within_the_clients_deadline(shared, holder):
    home, client, _ = shared
    before = record_count(home)
    with closing(sqlite3.connect(home.audit_db)) as other:
        other.execute("BEGIN IMMEDIATE")
        answer = client.verify([holder.document], holder.frames, timeout_s=3)
    assert (answer.decision, obstacles(answer)["audit"]) == ("refer", ("aborted", "not_recorded"))
    assert record_count(home) == before


def test_a_worker_that_cannot_be_started_is_tried_again(home, holder):
    with running_daemon(home) as (client, daemon):
        supervisor = psutil.Process(daemon.pid)
        limits = supervisor.rlimit(psutil.RLIMIT_NOFILE)
        supervisor.rlimit(psutil.RLIMIT_NOFILE, (3, limits[1]))
        worker_of(daemon).kill()
        eventually(lambda: "no worker could be started" in (home.path / DAEMON_LOG).read_text())
        supervisor.rlimit(psutil.RLIMIT_NOFILE, limits)
        client.wait_until_ready()
        assert client.verify([holder.document], holder.frames).audit_id


def test_a_second_daemon_leaves_the_first_alone(shared):
    home, client, _ = shared
    done = cli(home, "serve")
    assert (done.returncode, "a daemon is serving here" in done.stderr) == (2, True)
    assert client.is_ready()


def test_a_stuck_or_dead_worker_admits_nobody_and_is_replaced(home, holder):
    home.config.write_text("deadline_ms = 2000")
    with running_daemon(home, "--profile", "demo") as (client, daemon):
        before = client.verify([holder.document], holder.frames)
        worker_of(daemon).suspend()
        stuck = client.verify([holder.document], holder.frames)
        assert (stuck.decision, {check.code for check in stuck.checks}) == ("refer", {"deadline"})
        eventually(lambda: not client.is_ready())
        client.wait_until_ready()
        worker_of(daemon).kill()
        eventually(lambda: not client.is_ready())
        worker_of(daemon).suspend()
        assert refusal(client.verify, [holder.document], holder.frames)[0] == "UNAVAILABLE"
        worker_of(daemon).resume()
        client.wait_until_ready()
        assert codes(client.verify([holder.document], holder.frames)) == codes(before)
    assert record_count(home) == 3


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT])
def test_shutdown_answers_the_traveller_in_hand_and_leaves_nothing_behind(home, holder, ending):
    home.config.write_text("queue_length = 0\ndeadline_ms = 60000")
    with running_daemon(home) as (client, daemon), ThreadPoolExecutor(2) as pool:
        worker = worker_of(daemon)
        worker.suspend()
        # The refusal of one call shows that the other is in hand.
        calls = [pool.submit(client.verify, [holder.document], holder.frames) for _ in range(2)]
        _, [call] = wait(calls, return_when=FIRST_COMPLETED)
        daemon.send_signal(ending)
        eventually(lambda: not client.is_ready())
        worker.resume()
        assert (call.result().checks[0].result, record_count(home)) == ("passed", 1)
        assert daemon.wait() == 0
    assert not home.socket.exists()
    assert not worker.is_running()


def test_a_killed_daemon_loses_no_record_and_starts_again(home, holder):
    with running_daemon(home) as (client, daemon):
        worker = worker_of(daemon)
        assert client.verify([holder.document], holder.frames).audit_id
        daemon.kill()
    eventually(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
    with running_daemon(home) as (client, _):
        assert client.verify([holder.document], holder.frames).audit_id
    assert record_count(home) == 2


def test_a_state_folder_may_have_an_awkward_name(home, holder):
    awkward = Home(home.path / "lane #1 100%?")
    awkward.engine_cache.symlink_to(home.engine_cache)
    with running_daemon(awkward) as (client, _):
        assert client.verify([holder.document], holder.frames).audit_id


def test_a_daemon_that_cannot_run_says_why_and_exits(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("lane"))
    done = cli(home, "serve", "--backend", "tensorrt")
    assert (done.returncode, "tensorrt: " in done.stderr) == (2, True)
    (home.models / "site").mkdir(parents=True)
    (home.models / "site/pack.toml").write_text((OWN_PACK / "pack.toml").read_text())
    done = cli(home, "serve")
    assert (done.returncode, "missing or damaged" in done.stderr) == (2, True)
    with Client(home.socket) as client:
        assert refusal(client.verify, [b"x"], [b"x"])[0] == "UNAVAILABLE"


def test_a_stop_signal_that_lands_on_another_thread_still_stops_the_daemon(home):
    with running_daemon(home) as (_, daemon):
        eventually(lambda: "models:" in (home.path / DAEMON_LOG).read_text())
        other = next(t.id for t in psutil.Process(daemon.pid).threads() if t.id != daemon.pid)
        assert ctypes.CDLL(None).tgkill(daemon.pid, other, int(signal.SIGTERM)) == 0
        assert daemon.wait(90) == 0
