"""Whole verifications with a chip, a seal or a pass. Each changes one thing of one that admits."""

from dataclasses import replace
from datetime import date, timedelta

import grpc
import numpy as np
import pytest

from appliance.api.client import LaneError
from appliance.audit.log import AuditLog
from appliance.chip.files import ChipFiles
from appliance.chip.trust.keeping import import_source
from appliance.chip.trust.sources import source_of
from appliance.chip.trust.store import open_store
from appliance.images.encode import jpeg, png
from appliance.images.file import ImageFile
from appliance.lane import pipeline
from bordergate.scratch import running_daemon
from export.synth import barcodes, chips, travellers
from export.synth.pki import Utopia
from export.synth.queue import demo_queue
from export.synth.specimen import GHOST_BOX, PORTRAIT_BOX, Holder, passport_page
from rules.checks import Result
from rules.profile import CHIP_CHECKS
from tests.support import EXPIRY, TODAY, cli, letting_specimens_through, obstacles, saved, verify

HOLDER = Holder(EXPIRY)


def given(files, verdict=Result.PASSED):
    return ChipFiles.of(files.items(), verdict)


@pytest.fixture
def trusted(home, utopia):
    import_source(home, source_of(utopia.trusted()), TODAY)


@pytest.fixture
def gate(home, trusted, make_lane, liveness_pack, page, frames, chip):
    """The gate profile, but that it lets Utopia's specimens through."""
    letting_specimens_through(home, "gate", "utopia")
    lane = make_lane("utopia")
    answer = verify(lane, [page], frames, chip=given(chip))
    assert (answer.decision, obstacles(answer)) == ("admit", {})
    return lane


@pytest.fixture
def demo(trusted, make_lane, face_pack):
    return make_lane()


def stopped(answer):
    return answer.decision, {
        n: code for n, (_, code) in obstacles(answer).items() if n != "chip_clone"
    }


def test_the_shipped_gate_stops_utopia_only_as_a_specimen(gate, make_lane, page, frames, chip):
    answer = verify(make_lane("gate"), [page], frames, chip=given(chip))
    assert stopped(answer) == ("refer", {"specimen": "specimen"})


def test_the_chips_portrait_is_the_reference_and_the_printed_one_must_agree(gate, frames, chip):
    swapped = passport_page(HOLDER, travellers.impostor_portrait())
    differs = {"chip_vs_portrait": "portrait_differs"}
    assert stopped(verify(gate, [swapped], frames, chip=given(chip))) == ("refer", differs)
    impostor = travellers.camera_frames(travellers.impostor_photograph())
    answer = verify(gate, [swapped], impostor, chip=given(chip))
    assert obstacles(answer)["face_match"] == ("failed", "no_match")


@pytest.mark.parametrize("image", [b"\xff\xd8 no picture", jpeg(np.full((90, 70, 3), 99, "u1"))])
def test_the_page_never_stands_in_for_a_signed_portrait(gate, utopia, page, frames, image):
    files = chips.chip_files(HOLDER.mrz, chips.dg2(image), utopia.document_signer, TODAY)
    expected = dict.fromkeys(["face_match", "chip_vs_portrait"], "no_chip_portrait")
    assert stopped(verify(gate, [page], frames, chip=given(files))) == ("refer", expected)


def test_a_chip_in_another_passport_or_a_copied_one_is_referred(gate, page, frames, chip):
    other = passport_page(replace(HOLDER, number="L898902C4"), travellers.holder_portrait())
    answer = verify(gate, [other], frames, chip=given(chip))
    assert stopped(answer) == (
        "refer",
        {"chip_vs_mrz": "differs_from_mrz", "rules.consistency": "rule_broken"},
    )
    answer = verify(gate, [page], frames, chip=given(chip, Result.FAILED))
    assert (answer.decision, obstacles(answer)) == ("refer", {"chip_clone": ("failed", "cloned")})
    assert verify(gate, [page], frames, chip=given(chip, None)).decision == "admit"


@pytest.mark.parametrize("level", ["advisory", "log_only"])
def test_chip_files_once_given_must_pass_under_any_profile(
    home, make_lane, liveness_pack, page, frames, chip, level
):
    lenient = {"advisory": [], "log_only": ["specimen"]}
    lenient[level] += CHIP_CHECKS
    text = "".join(f"{name} = {names}\n" for name, names in lenient.items())
    text += 'required = ["mrz", "expiry", "face_match", "liveness"]'
    saved(home.profiles, {"lenient.toml": text.encode()})
    lane = make_lane("lenient")
    assert verify(lane, [page], frames).decision == "admit"
    decision, found = stopped(verify(lane, [page], frames, chip=given(chip)))
    assert (decision, found["chip_chain"]) == ("refer", "unknown_country_signer")


def test_a_forged_portrait_never_reaches_a_decoder(demo, page, frames, chip, monkeypatch):
    assert verify(demo, [page], frames, chip=given(chip)).decision == "admit"
    monkeypatch.delattr(pipeline, "face_in_dg2")
    answer = verify(demo, [page], frames, chip=given(chip | {"DG2.bin": chip["DG2.bin"][:-1]}))
    assert stopped(answer) == ("refer", {"chip_hashes": "hash_mismatch"})


def test_a_store_that_is_damaged_in_service_admits_no_chip(demo, home, page, frames, chip):
    assert verify(demo, [page], frames, chip=given(chip)).decision == "admit"
    (home.trust / "store.json").write_text("{")
    answer = verify(demo, [page], frames, chip=given(chip))
    assert (answer.decision, obstacles(answer)["chip_chain"]) == ("refer", ("aborted", "error"))


@pytest.mark.parametrize("place", [np.asarray, travellers.on_a_desk, np.rot90])
def test_a_seal_on_the_page_is_found_and_held_against_the_mrz(demo, utopia, page, frames, place):
    def outcome(holder):
        seal = barcodes.seal({2: "".join(holder.mrz)}, utopia.seal_signer, TODAY)
        sealed, symbol = page.copy(), barcodes.symbol(seal)
        sealed[130 : 130 + len(symbol), GHOST_BOX[0] : GHOST_BOX[0] + len(symbol)] = symbol
        answer = verify(demo, [place(sealed)], frames)
        return answer.decision, [check.code for check in answer.checks if check.name == "seal"]

    assert outcome(HOLDER) == ("admit", ["ok"])
    assert outcome(replace(HOLDER, sex="M")) == ("refer", ["differs_from_mrz"])


def test_a_boarding_pass_once_given_must_be_the_travellers_and_todays(demo, page, frames):
    def outcome(data):
        return stopped(verify(demo, [page], frames, boarding_pass=ImageFile("pass", data)))

    own = barcodes.boarding_pass("SPECIMEN/ANNAMRS", TODAY).encode()
    another = barcodes.boarding_pass("SPECIMEN/OTTO MR", TODAY).encode()
    late = barcodes.boarding_pass("SPECIMEN/ANNAMRS", TODAY - timedelta(1)).encode()
    assert outcome(png(barcodes.symbol(own, "Aztec"))) == ("admit", {})
    assert outcome(another + b"\n" + own) == ("admit", {})
    assert outcome(another) == ("refer", {"boarding_pass": "another_name"})
    assert outcome(late) == ("refer", {"boarding_pass": "another_day"})
    assert outcome(png(page[: PORTRAIT_BOX[1]])) == ("retry", {"boarding_pass": "no_boarding_pass"})


def test_the_commands_take_chip_files_and_the_record_names_no_one(
    home, trusted, face_pack, files, chip, tmp_path
):
    folder, ticket = saved(tmp_path / "chip", chip), tmp_path / "pass.txt"
    ticket.write_text(barcodes.boarding_pass("SPECIMEN/ANNA", TODAY))
    more = ["--chip", folder, "--boarding-pass", ticket, "--report", tmp_path / "report.html"]
    [row] = cli(home, "verify", *files, *more, "--json").rows
    results = {check["name"]: check["result"] for check in row["checks"]}
    assert (row["decision"], results["chip_clone"]) == ("admit", "not_supported")
    assert {results[name] for name in (*CHIP_CHECKS, "boarding_pass")} == {"passed"}
    assert "The portrait in DG2" in (tmp_path / "report.html").read_text()
    with AuditLog(home.audit_db) as log:
        body = [*log.records()][-1].body
    assert open_store(home.trust).sha256 in body
    assert not any(word in body for word in ("ANNA", "L898902C3", "SPECMN"))

    done = cli(home, "chip", folder, "--today", TODAY, "--json")
    assert (done.returncode, done.rows[0]["lines"]) == (0, HOLDER.mrz)
    other = "|".join(replace(HOLDER, sex="M").mrz)
    done = cli(home, "chip", folder, "--today", TODAY, "--mrz", other)
    assert (done.returncode, "differ in: sex" in done.stdout) == (1, True)


def test_the_daemon_takes_chips_and_heeds_a_crl_with_no_restart(home, face_pack):
    today = date.today()
    utopia = Utopia(today)
    (holder, chip), *_ = demo_queue(today, utopia.document_signer)
    import_source(home, source_of(utopia.trusted()), today)
    ticket = barcodes.boarding_pass("SPECIMEN/ANNA", today, today + timedelta(1)).encode()
    with running_daemon(home, "--profile", "demo") as (client, _):

        def ask(**more):
            return client.verify([holder.document], holder.frames, **more)

        answer = ask(chip=chip, clone_check="passed", boarding_pass=ticket)
        assert (answer.decision, obstacles(answer)) == ("admit", {})
        assert {"chip_clone", "boarding_pass"} < {check.name for check in answer.checks}
        for bad in ({"clone_check": "failed"}, {"chip": chip | {"DG3": bytes(1_000_001)}}):
            with pytest.raises(LaneError) as refusal:
                ask(**bad)
            assert refusal.value.code is grpc.StatusCode.INVALID_ARGUMENT
        with pytest.raises(ValueError, match="not a valid Result"):
            ask(chip=chip, clone_check=False)
        crl = utopia.root.crl(today, [utopia.document_signer], 2)
        import_source(home, source_of(crl), today)
        revoked = dict.fromkeys(["chip_chain", "chip_revocation"], "revoked")
        assert stopped(ask(chip=chip)) == ("refer", revoked)
