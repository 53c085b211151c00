"""`models fetch`, against a local server and local folders."""

import pickle
import shutil
import socket
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import onnx
import pytest

from appliance.errors import BordergateError
from appliance.unit.home import Home
from engines.pack import OWN_PACK, installed_models, read_pack
from export.fetch.catalogue import read_catalogue
from export.fetch.checkpoint import read_checkpoint
from export.fetch.install import install
from export.fetch.sources import Makers, folder_source
from tests.support import cli

FACE = read_catalogue()["face"]
EMBEDDER = FACE["face_embedder"].file


class Handler(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        return super().translate_path(path.removeprefix("/cut"))

    def copyfile(self, source, output):
        output.write(source.read(1000 if self.path.startswith("/cut") else -1))


@pytest.fixture
def server(weights, face_pack):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=weights)) as http:
        Thread(target=partial(http.serve_forever, 0.02)).start()
        yield f"http://127.0.0.1:{http.server_port}"
        http.shutdown()


def hosted_at(*folders):
    return {"face": {r: o.model_copy(update={"folders": folders}) for r, o in FACE.items()}}


def contents(folder):
    return [path.name for path in folder.iterdir() if path.name != ".lock"]


def test_a_download_tries_the_next_address_and_reports_progress(server, tmp_path):
    seen = {}
    makers = Makers(lambda name, done, total: seen.update({name: done / total}))
    assert install(hosted_at(f"{server}/absent", f"{server}/cut", server), makers, tmp_path) == {}
    assert set(read_pack(tmp_path / "face")) == {"face_detector", "face_embedder"}
    assert seen == {origin.file: 1 for origin in FACE.values()}


def test_a_broken_download_or_a_silent_host_installs_nothing(server, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        catalogue = hosted_at(f"{server}/cut", f"http://127.0.0.1:{silent.getsockname()[1]}")
        cause = install(catalogue, Makers(lambda *_: None, patience_s=1), tmp_path)["face"]
    assert "broke off" in cause
    assert "did not answer" in cause
    assert contents(tmp_path) == []


def test_an_interrupted_fetch_installs_nothing_and_the_next_one_works(weights, face_pack, tmp_path):
    def interrupted(origin):
        if origin.converter == "minifasnet":
            assert (tmp_path / ".staging/face/pack.toml").exists()
            assert installed_models(tmp_path) == read_pack(OWN_PACK)
            raise KeyboardInterrupt
        return folder_source(weights)(origin)

    with pytest.raises(KeyboardInterrupt):
        install(read_catalogue(), interrupted, tmp_path)
    assert contents(tmp_path) == []
    (tmp_path / ".staging/face").mkdir(parents=True)  # as a power cut would leave it
    assert install({"face": FACE}, folder_source(weights), tmp_path) == {}
    assert contents(tmp_path) == ["face"]


def test_a_host_that_sends_other_bytes_installs_nothing(server, tmp_path):
    catalogue = hosted_at(server)
    catalogue["face"]["face_embedder"] = catalogue["face"]["face_embedder"].model_copy(
        update={"sha256": "0" * 64}
    )
    assert "wrong sha256" in install(catalogue, Makers(lambda *_: None), tmp_path)["face"]
    assert contents(tmp_path) == []


def test_a_threshold_that_a_release_changes_reaches_the_pack(weights, face_pack, tmp_path):
    for threshold in (0.6, 0.7):
        origin = FACE["face_detector"].model_copy(update={"calibration": {"threshold": threshold}})
        install({"face": {"face_detector": origin}}, folder_source(weights), tmp_path)
        assert read_pack(tmp_path / "face")["face_detector"].entry.calibration == origin.calibration


def test_a_wrong_hash_installs_nothing(weights, face_pack, tmp_path):
    shutil.copytree(weights, tmp_path / "files", copy_function=shutil.copyfile)
    with (tmp_path / "files" / EMBEDDER).open("ab") as file:
        file.write(b"\0")
    with pytest.raises(BordergateError, match=f"{EMBEDDER}: wrong sha256"):
        install(read_catalogue(), folder_source(tmp_path / "files"), tmp_path / "models")
    assert contents(tmp_path / "models") == []


def test_the_command_installs_what_it_can_names_the_rest_and_mends_damage(
    weights, face_pack, tmp_path
):
    home = Home(tmp_path / "home")
    for origin in FACE.values():
        shutil.copyfile(weights / origin.file, tmp_path / origin.file)
    for _ in range(2):
        done = cli(home, "models", "fetch", "--from", tmp_path, "--json")
        assert (done.returncode, [row["installed"] for row in done.rows]) == (
            2,
            [True, False, True],
        )
        assert "2.7_80x80_MiniFASNetV2.pth is not in" in done.rows[1]["error"]
        read_pack(home.models / "face")["face_detector"].checked_path().write_bytes(b"damaged")


def test_every_graph_is_plain_and_of_fixed_shape(engines):
    for model in engines.models.values():
        graph = onnx.load(model.checked_path()).graph
        [source] = graph.input
        assert (
            tuple(d.dim_value for d in source.type.tensor_type.shape.dim) == model.entry.input.shape
        )
        assert not {"DequantizeLinear", "Dropout"} & {node.op_type for node in graph.node}


def test_a_checkpoint_cannot_name_code():
    with pytest.raises(pickle.UnpicklingError, match=r"builtins\.print"):
        read_checkpoint(pickle.dumps(print))


@pytest.mark.slow
def test_checkpoints_are_read_as_torch_reads_them(weights, liveness_pack):
    torch = pytest.importorskip("torch")
    for origin in read_catalogue()["liveness"].values():
        ours = read_checkpoint((weights / origin.file).read_bytes())
        # torch reads this old format only as a whole pickle. The pack has checked its sha256.
        theirs = torch.load(weights / origin.file, map_location="cpu", weights_only=False)
        assert [f"module.{name}" for name in ours] == list(theirs)
        assert all((ours[name[7:]] == tensor.numpy()).all() for name, tensor in theirs.items())
