"""The pins, and the image itself: built with buildah on a base that debootstrap makes."""

import json
import os
import shutil
import ssl
import subprocess
import sys
import tomllib
from pathlib import Path

import psutil
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from appliance.api.client import Client
from tests.support import cli, eventually

ROOT = Path(__file__).parent.parent
PINS = ROOT / "deploy/constraints.txt"


def run(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout.strip()


def test_every_dependency_of_a_unit_is_pinned_within_its_bounds():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = [Requirement(line) for line in PINS.read_text().splitlines()]
    for need in map(Requirement, project["dependencies"] + project["optional-dependencies"]["gpu"]):
        versions = [str(p.specifier)[2:] for p in pins if p.name == canonicalize_name(need.name)]
        assert versions and all(v in need.specifier for v in versions), f"{need}: run `make pins`"


@pytest.mark.slow
@pytest.mark.parametrize("machine", ["aarch64", "x86_64"])
def test_the_pins_resolve_to_wheels_for_ubuntu_24_04(machine):
    uv = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--extra=gpu", "-c", PINS]
    target = ["--python-version=3.12", f"--python-platform={machine}-manylinux_2_39"]
    resolved = run(
        *uv, *target, "--only-binary=:all:", "--no-header", "--no-annotate", cwd=ROOT
    ).split()
    assert set(resolved) <= set(PINS.read_text().split())
    assert any(line.startswith("cuda-bindings==") for line in resolved)


@pytest.fixture(scope="module")
def buildah(tmp_path_factory):
    if os.geteuid() or not (shutil.which("buildah") and shutil.which("debootstrap")):
        pytest.skip("this needs root, buildah and debootstrap")
    folder = tmp_path_factory.mktemp("buildah")
    command = ["buildah", "--storage-driver=vfs", f"--root={folder}/a", f"--runroot={folder}/b"]
    if not (root := ROOT / ".cache/debian").exists():
        run("debootstrap", "--variant=minbase", "trixie", folder / "debian")
        shutil.move(folder / "debian", root)
    base = run(*command, "from", "scratch")
    run(*command, "add", base, root, "/")
    # So that pip trusts what this machine trusts.
    run(*command, "copy", base, ssl.get_default_verify_paths().cafile, "/etc/trusted.pem")
    run(
        *command, "config", "--env=PIP_CERT=/etc/trusted.pem", "--env=PATH=/usr/sbin:/usr/bin", base
    )
    run(*command, "commit", "--rm", "--format=docker", base, "localhost/base")
    yield command
    shutil.rmtree(folder)


def built(buildah, target):
    options = [
        "--isolation=chroot",
        "--pull-never",
        "--format=docker",
        "--build-arg=BASE=localhost/base",
    ]
    run(
        *buildah,
        "build",
        *options,
        "-f=Dockerfile.jetson",
        f"--target={target}",
        f"-t={target}",
        ROOT,
    )
    return run(*buildah, "from", "--pull-never", target)


@pytest.mark.slow
def test_the_image_starts_turns_healthy_and_verifies_a_traveller(
    buildah, own_home, home, holder, tmp_path, liveness_pack
):
    container = built(buildah, "cpu")
    config = json.loads(run(*buildah, "inspect", "--type=image", "cpu"))["Docker"]["config"]
    assert list(config["Volumes"]) == ["/var/lib/bordergate"]
    # buildah mounts a declared volume and a given one at the same place in either order.
    run(*buildah, "config", "--volume=/var/lib/bordergate-", container)
    creating = ("bundle", "create", tmp_path / "site.bundle", "--profile", "demo", "--json")
    [bundle] = cli(own_home, *creating).rows
    (state := home.path / "volume").mkdir(mode=0o700)
    os.chown(state, 10001, 10001)
    tmp_path.chmod(0o755)
    mounts = [f"-v={state}:/var/lib/bordergate", f"-v={tmp_path}:/media:ro"]
    inside = [*buildah, "run", "--isolation=chroot", *mounts, container, "--"]
    bordergate, check = [*inside, *config["Entrypoint"]], config["Healthcheck"]["Test"][1:]

    def is_healthy():
        return subprocess.run([*inside, *check], capture_output=True).returncode == 0

    assert run(*inside, "id", "-u") == "10001"
    writable = ["-xdev", "-writable", "!", "-type", "l", "-prune", "-print"]
    pruned = ["(", "-path", "/proc", "-o", "!", "-readable", ")", "-prune", "-o"]
    assert set(run(*inside, "find", "/", *pruned, *writable).split()) <= {
        *("/dev", "/run/lock", "/tmp", "/var/tmp", "/var/lib/bordergate")
    }
    run(*bordergate, "bundle", "install", "/media/site.bundle", "--signer", bundle["signer"])
    run(*bordergate, "engines", "build")
    run(*bordergate, "doctor")
    assert not is_healthy()
    with subprocess.Popen([*bordergate, *config["Cmd"]]) as daemon:
        try:
            eventually(is_healthy)
            with Client(state / "bordergate.sock") as lane:
                assert lane.verify([holder.document], holder.frames).decision == "admit"
        finally:
            for process in psutil.Process(daemon.pid).children(recursive=True):
                if process.name() == "bordergate":
                    process.terminate()
    assert daemon.returncode == 0
    assert "is intact" in run(*bordergate, "audit", "verify")


@pytest.mark.slow
def test_the_jetson_images_own_layers_compile_the_kernel(buildah):
    program = "from engines.cuda import runner, warp; print(len(warp.compile_for('sm_87')))"
    container = built(buildah, "build-jetson")
    assert int(run(*buildah, "run", "--isolation=chroot", container, "--", "python", "-c", program))
