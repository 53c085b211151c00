"""Passive authentication against one face embedding on ONNX Runtime, in one run; and in a lane."""

from dataclasses import replace
from datetime import date
from functools import partial

from appliance.audit.log import AuditLog
from appliance.chip.authentication import authenticate, chip_checks
from appliance.chip.files import ChipFiles
from appliance.chip.trust.keeping import import_source, read_root
from appliance.chip.trust.sources import read_source, source_of
from appliance.chip.trust.store import TrustStore, open_store
from appliance.document.mrz.parse import parse
from appliance.document.scan import Scan
from appliance.images.encode import png
from appliance.images.file import ImageFile
from appliance.images.footage import Stills
from appliance.lane.offline import OfflineLane
from appliance.unit.acceptance.stages import summarise
from appliance.unit.home import Home
from appliance.unit.settings import Settings
from benchmarks.data import data_folder, median_ms
from bordergate.output import say, table
from bordergate.scratch import running_daemon, scratch_home
from export.synth import barcodes, chips, travellers
from export.synth.pki import Utopia, new_key
from export.synth.queue import demo_queue

# The keys of a country signer and of its document signer.
KEYS = [
    ("RSA4096", "RSA2048"),
    ("RSA6144", "RSA3072"),
    ("BrainpoolP384R1", "BrainpoolP256R1"),
    ("BrainpoolP512R1", "BrainpoolP384R1"),
    ("BrainpoolP512R1", "BrainpoolP512R1"),
]
TODAY = date(2026, 12, 1)
STAGES = ("seal", "chip", "chip_portrait", "boarding_pass", "match", "total")


def examine(files: ChipFiles, store: TrustStore, lines: list[str]) -> None:
    checks = chip_checks(files, authenticate(files, store, TODAY), parse(lines, TODAY))
    assert [check.name for check in checks if check.result != "passed"] == ["chip_clone"]


def whole_verifications(home: Home) -> None:
    today = date.today()
    utopia = Utopia(today, new_key("BrainpoolP512R1"))
    (holder, chip), *_ = demo_queue(today, utopia.document_signer)
    import_source(home, source_of(utopia.trusted()), today)
    ticket = png(barcodes.symbol(barcodes.boarding_pass("SPECIMEN/ANNA", today).encode(), "PDF417"))
    live = Stills.of([ImageFile("frame", frame) for frame in holder.frames])
    page, rows = Scan([ImageFile("page", holder.document)]), []
    with_chip = replace(page, chip=ChipFiles.of(chip.items(), None))
    cases = [
        ("Page", page, {}),
        ("And chip", with_chip, {"chip": chip}),
        (
            "And pass",
            replace(with_chip, boarding_pass=ImageFile("pass", ticket)),
            {"chip": chip, "boarding_pass": ticket},
        ),
    ]
    with AuditLog(home.audit_db) as log, running_daemon(home, "--profile", "demo") as (client, _):
        lane = OfflineLane(home, Settings(profile="demo"), log)
        for name, scan, more in cases:
            answers = [lane.verify(scan, live, today)[0] for _ in range(30)]
            assert {answer.decision for answer in answers} == {"admit"}
            times = {each.stage: f"{each.p50_ms:.1f}" for each in summarise(answers)}
            remote = median_ms(partial(client.verify, [holder.document], holder.frames, **more), 30)
            rows.append([name, *(times.get(stage, "") for stage in STAGES), f"{remote:.1f}"])
    table(["Given", *STAGES, "By gRPC"], rows)


def main() -> None:
    lists, lines = (
        data_folder() / "chip_and_seals/csca-master-lists",
        travellers.valid_holder(TODAY).mrz,
    )
    face = chips.dg2(chips.portrait_file(travellers.holder_portrait()))
    with scratch_home(Home()) as home:
        german = read_source(lists / "DE_ML_2026-05-28-08-28-45.ml")
        import_source(home, german, TODAY, read_root(lists / "DE_ROOT_CA_CSCA07.cer"))
        embedder, rows = home.engines("onnxruntime").warm("face_embedder")["face_embedder"], []
        for root_key, signer_key in KEYS:
            utopia = Utopia(TODAY, new_key(root_key))
            import_source(home, source_of(utopia.trusted()), TODAY)
            signer = utopia.root.certify(utopia.terms("DS"), new_key(signer_key))
            files = ChipFiles.of(chips.chip_files(lines, face, signer, TODAY).items(), None)
            ours = median_ms(partial(examine, files, open_store(home.trust), lines), 200)
            theirs = median_ms(embedder.infer, 50)
            rows.append(
                [root_key, signer_key, *(f"{x:.2f}" for x in (ours, theirs, ours / theirs))]
            )
        say("With the German list loaded, and no signer or verdict cached; medians in ms")
        table(["Country signer", "Document signer", "Authentication", "Embedding", "Ratio"], rows)
        whole_verifications(home)


if __name__ == "__main__":
    main()
