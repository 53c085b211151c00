"""Bundles: made on one state folder, and installed on another."""

import os
import random
import shutil
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest
from cryptography.hazmat.primitives.serialization import (
    BestAvailableEncryption,
    Encoding,
    NoEncryption,
    PrivateFormat,
)

from appliance.chip.trust.keeping import import_source
from appliance.chip.trust.sources import source_of
from appliance.errors import BordergateError
from appliance.unit.bundles import archive, install, shelf
from appliance.unit.bundles.create import create
from appliance.unit.bundles.keys import Keys, parse_fingerprint
from appliance.unit.doctor.setup import check_bundle, check_daemon
from appliance.unit.home import Home
from bordergate.scratch import DAEMON_LOG, running_daemon
from engines.errors import EngineError
from engines.pack import OWN_PACK
from tests.support import TODAY, cli, eventually, records

PROFILE = 'required = ["mrz", "expiry", "face_match", "liveness"]\nlog_only = ["specimen"]\n'


@pytest.fixture
def maker(tmp_path):
    home = Home(tmp_path / "maker")
    for name, text in {
        "profiles/Terminal 2.toml": PROFILE,
        "rules/utopia/dates.toml": "# rules",
        "trust/utopia.pem": "first",
        "config.toml": 'profile = "terminal 2"\nbackend = "openvino"\n[budgets_ms]\nmrz = 40',
    }.items():
        (home.path / name).parent.mkdir(parents=True, exist_ok=True)
        (home.path / name).write_text(text)
    return home


@pytest.fixture
def gate():
    with TemporaryDirectory(prefix="bordergate-") as folder:
        yield Home(Path(folder))


def made(maker, name):
    (maker.trust / "utopia.pem").write_text(name)
    path = maker.path.with_name(f"{name}.bundle")
    return path, create(maker, path, name, None, Keys(maker.keys).own_key()).signer


def installed(maker, gate, name):
    path, signer = made(maker, name)
    install.install(Home(gate.path), path, signer, may_be_older=False)
    return path


def in_force(gate):
    path = Home(gate.path).trust / "utopia.pem"
    return path.read_text() if path.exists() else None


def rewritten(path, change):
    with zipfile.ZipFile(path) as source:
        members = {name: source.read(name) for name in source.namelist()}
    change(members)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as target:
        for name, data in members.items():
            target.writestr(name, data)


def test_a_bare_unit_verifies_a_traveller_after_one_install(
    maker, gate, unit, files, liveness_pack
):
    shutil.copytree(unit.models, maker.models)
    [bundle] = cli(maker, "bundle", "create", path := maker.path.with_name("a"), "--json").rows
    assert not [
        name for name in zipfile.ZipFile(path).namelist() if "key" in name or "lock" in name
    ]
    assert (maker.keys / "bundle-signing.pem").stat().st_mode & 0o777 == 0o600

    refused = cli(gate, "bundle", "install", path)
    assert refused.returncode == 2
    assert "does not trust its signer" in refused.stderr
    assert bundle["signer"] not in refused.stderr
    assert cli(gate, "bundle", "install", path, "--signer", bundle["signer"]).returncode == 0
    [answer] = cli(gate, "verify", *files[:4], *files[6:], "--json").rows
    assert (answer["decision"], answer["profile"]) == ("admit", "Terminal 2")
    home = Home(gate.path)
    assert (home.settings().backend, home.settings().budget_ms("mrz")) == (None, 40)
    assert (home.rules / "utopia/dates.toml").read_text() == "# rules"
    packs = {row["pack"]: row["installed"] for row in cli(gate, "models", "fetch", "--json").rows}
    assert packs == {"face": True, "liveness": True, "text": False}
    assert check_bundle(home).result == "ok"
    assert [(row["id"], row["active"]) for row in cli(gate, "bundle", "list", "--json").rows] == [
        (bundle["id"], True)
    ]

    manifest = home.models / "face/pack.toml"
    manifest.write_text(manifest.read_text().replace("threshold = 0.", "threshold = 0.0"))
    for command in (["verify", *files], ["serve"]):
        done = cli(gate, *command)
        assert (done.returncode, "face/pack.toml is missing, changed" in done.stderr) == (2, True)

    assert cli(gate, "bundle", "rollback", "--json").rows == [{"profile": "gate", "id": None}]
    kinds = [row["kind"] for row in records(gate) if row["kind"] != "change"]
    assert kinds == ["bundle_install", "verification", "bundle_rollback"]
    assert cli(gate, "audit", "list").returncode == 0


def test_rollback_goes_back_two_bundles_and_no_further(maker, gate):
    for name in "abcd":
        installed(maker, gate, name)
    assert len([path for path in gate.shelf.folder.iterdir() if path.is_dir()]) == 3
    for expected in "cb":
        assert install.rollback(Home(gate.path)).manifest.name == in_force(gate) == expected
    with pytest.raises(BordergateError, match="no earlier bundle"):
        install.rollback(Home(gate.path))


def test_a_signer_is_trusted_until_its_file_is_deleted(maker, gate):
    installed(maker, gate, "a")
    path, signer = made(maker, "b")
    install.install(Home(gate.path), path, None, may_be_older=False)
    (gate.keys / "bundle-signers" / signer).unlink()
    with pytest.raises(BordergateError, match="does not trust"):
        install.install(Home(gate.path), made(maker, "c")[0], None, may_be_older=False)
    for step in (install.rollback, Home.check_bundle):
        with pytest.raises(BordergateError, match="no longer trusts"):
            step(Home(gate.path))
    assert in_force(gate) == "b"


def test_another_signers_bundle_is_refused_even_beside_the_right_fingerprint(maker, gate):
    _, signer = made(maker, "a")
    shutil.rmtree(maker.keys)
    with pytest.raises(BordergateError, match="not the one that --signer names"):
        install.install(gate, made(maker, "b")[0], signer, may_be_older=False)
    assert (in_force(gate), Keys(gate.keys).trusted()) == (None, set())


def test_an_older_bundle_needs_asking_for(maker, gate):
    older = installed(maker, gate, "a")
    installed(maker, gate, "b")
    with pytest.raises(BordergateError, match="older than the active"):
        install.install(Home(gate.path), older, None, may_be_older=False)
    install.install(Home(gate.path), older, None, may_be_older=True)
    assert in_force(gate) == "a"
    assert install.rollback(Home(gate.path)).manifest.name == "b"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda m: m.update({"trust/utopia.pem": b"x"}), "utopia.pem was changed"),
        (lambda m: m.update({"bundle.json": m["bundle.json"] + b" "}), "changed after it was"),
        (lambda m: m.update({"bundle.sig": b""}), "changed after it was"),
        (lambda m: m.pop("bundle.sig"), "not a bundle"),
        (lambda m: m.pop("config.toml"), "not a bundle"),
    ],
)
def test_a_changed_bundle_changes_nothing(maker, gate, change, cause):
    installed(maker, gate, "a")
    before = sorted(gate.shelf.folder.iterdir())
    rewritten(path := made(maker, "b")[0], change)
    with pytest.raises(BordergateError, match=cause):
        install.install(Home(gate.path), path, None, may_be_older=False)
    assert (in_force(gate), sorted(gate.shelf.folder.iterdir())) == ("a", before)


def test_what_the_manifest_does_not_name_is_never_unpacked(maker, gate):
    path, signer = made(maker, "a")
    extra = {"trust/rogue.pem": b"x", "../../keys/x": b"x", "trust/utopia.pem": b"a" + bytes(10**8)}
    rewritten(path, lambda members: members.update(extra))
    install.install(gate, path, signer, may_be_older=False)
    assert in_force(gate) == "a"
    assert check_bundle(Home(gate.path)).result == "ok"


@pytest.mark.parametrize("name", ["../audit.db", "/etc/x", "trust/../../x", "keys/x", "trust//x"])
def test_not_even_a_signed_manifest_reaches_outside_the_site(name):
    fields = {"format": 1, "name": "", "created": "2030-01-01T00:00:00Z", "bordergate": ""}
    assert archive.Manifest(**fields, files={"trust/x": {"size": 0, "sha256": ""}})
    with pytest.raises(ValueError, match="cannot hold"):
        archive.Manifest(**fields, files={name: {"size": 0, "sha256": ""}})


def test_any_damaged_byte_is_refused_or_harmless(maker, gate, monkeypatch):
    monkeypatch.setattr(install, "check_usable", lambda *_: None)
    path, signer = made(maker, "a")
    sound, rng, refusals = path.read_bytes(), random.Random(0), 0
    for _ in range(400):
        data = bytearray(sound)
        data[rng.randrange(len(data))] ^= rng.randrange(1, 256)
        path.write_bytes(data[: rng.choice([None, None, None, rng.randrange(len(data))])])
        try:
            install.install(Home(gate.path), path, signer, may_be_older=False)
        except BordergateError:
            refusals += 1
        assert in_force(gate) in (None, "a")
        assert check_bundle(Home(gate.path)).result == "ok"
    assert refusals > 300


def test_a_power_cut_before_the_switch_leaves_the_old_bundle_whole(maker, gate, monkeypatch):
    installed(maker, gate, "a")
    path, _ = made(maker, "b")
    for owner, name in ((archive, "sync"), (install, "check_usable"), (shelf, "write_atomically")):
        if not (child := os.fork()):
            monkeypatch.setattr(install, "check_usable", lambda *_: None)
            monkeypatch.setattr(owner, name, lambda *_: os._exit(9))
            try:
                install.install(Home(gate.path), path, None, may_be_older=False)
            finally:
                os._exit(0)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
        assert (in_force(gate), check_bundle(Home(gate.path)).result) == ("a", "ok")
    install.install(Home(gate.path), path, None, may_be_older=False)
    assert in_force(gate) == "b"
    assert len([path for path in gate.shelf.folder.iterdir() if path.is_dir()]) == 2


def test_the_doctor_sees_a_changed_file_and_installing_again_mends_it(maker, gate):
    path = installed(maker, gate, "a")
    (Home(gate.path).trust / "rogue.pem").write_text("x")
    assert "trust/rogue.pem" in check_bundle(Home(gate.path)).detail
    install.install(Home(gate.path), path, None, may_be_older=False)
    assert check_bundle(Home(gate.path)).result == "ok"
    assert len(gate.shelf.history()) == 2


def test_a_leftover_profile_never_overrides_the_bundles(maker, gate):
    gate.config.write_text('profile = "demo"')
    with pytest.raises(BordergateError, match="Remove its `profile` line"):
        installed(maker, gate, "a")
    assert in_force(gate) is None
    gate.config.write_text("[budgets_ms]\nmatch = 7")
    installed(maker, gate, "b")
    assert Home(gate.path).settings().budgets_ms == {"mrz": 40, "match": 7}
    assert Home(gate.path).overridden() == ["budgets_ms"]


def test_what_would_not_work_or_is_secret_is_not_bundled(maker):
    shutil.copytree(OWN_PACK, maker.models / "own")
    made(maker, "a")
    (maker.models / "own/outline.onnx").write_bytes(b"")
    with pytest.raises(EngineError, match="damaged"):
        made(maker, "b")
    shutil.rmtree(maker.models)
    key = Keys(maker.keys).own_key()
    for encoding in (Encoding.PEM, Encoding.DER):
        for wrapping in (NoEncryption(), BestAvailableEncryption(b"secret")):
            data = key.private_bytes(encoding, PrivateFormat.PKCS8, wrapping)
            (maker.trust / "site.cer").write_bytes(data)
            with pytest.raises(BordergateError, match="private key"):
                made(maker, "b")
    assert not maker.path.with_name("b.bundle").exists()


def test_a_running_daemon_keeps_to_one_bundle_even_when_its_worker_is_replaced(maker, gate, holder):
    gate.config.write_text('backend = "onnxruntime"')
    installed(maker, gate, "a")
    with running_daemon(gate) as (client, daemon):
        shutil.copytree(OWN_PACK, maker.models / "own")
        manifest = maker.models / "own/pack.toml"
        manifest.write_text(manifest.read_text().replace("models.outline_edges", "models.extra"))
        assert check_daemon(Home(gate.path), None).result == "ok"
        for name in "bcd":
            installed(maker, gate, name)
        assert check_daemon(Home(gate.path), None).result == "failed"
        psutil.Process(daemon.pid).children()[0].kill()
        eventually(lambda: "starting another" in (gate.path / DAEMON_LOG).read_text())
        eventually(lambda: not client.is_ready())
        client.wait_until_ready()
        client.verify([holder.document], holder.frames)
    record = records(gate, "verification")[-1]
    assert "extra" in Home(gate.path).engines().models
    assert "extra" not in record["versions"]["models"]


def test_a_fingerprint_is_taken_as_people_type_it():
    wanted = "00ff-1a2b-3c4d-5e6f-7081-92a3-b4c5-d6e7"
    for text in (
        wanted,
        f" {wanted.upper()} ",
        *(wanted.replace("-", c) for c in ("", ":", " ", "–")),
    ):
        assert parse_fingerprint(text) == wanted
    with pytest.raises(BordergateError, match="32 digits"):
        parse_fingerprint(wanted[:-1])


def test_no_change_of_bundle_undoes_a_revocation_unless_it_is_meant(maker, gate, utopia):
    import_source(maker, source_of(utopia.trusted()), TODAY)
    installed(maker, gate, "before")
    kept = (maker.trust / "store.json").read_bytes()
    import_source(maker, source_of(utopia.root.crl(TODAY, [utopia.document_signer], 2)), TODAY)
    installed(maker, gate, "revoking")
    with pytest.raises(BordergateError, match="undo revocations by UT"):
        install.rollback(Home(gate.path))
    (maker.trust / "store.json").write_bytes(kept)
    with pytest.raises(BordergateError, match="undo revocations by UT"):
        installed(maker, gate, "forgetful")
    assert in_force(gate) == "revoking"
    install.install(
        Home(gate.path), maker.path.with_name("forgetful.bundle"), None, may_be_older=True
    )
    assert in_force(gate) == "forgetful"
